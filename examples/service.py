"""A web service with a memory for each user. It needs no key: python examples/service.py

That serves it on a free port of this machine, and calls it. To serve it for good, give `build(folder)` to uvicorn.
"""

import asyncio
import json
import socket
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any

import uvicorn
from pydantic_ai import Agent, ModelMessage, ModelResponse, TextPart, UserPromptPart
from pydantic_ai.models.function import AgentInfo, FunctionModel
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

import dreamward


@dataclass
class Session:
    user: str


def stand_in(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
    """In place of a real model. It repeats what it was reminded of."""
    shown = [str(part.content) for part in messages[-1].parts if isinstance(part, UserPromptPart)]
    recalled = [text.splitlines()[-2] for text in shown if "<dreamward-recall>" in text]
    return ModelResponse([TextPart(f"You told me: {recalled[0]}" if recalled else "Nothing comes to mind.")])


def build(folder: str) -> Starlette:
    # To move to Temporal, change only this line: dreamward.Memories(dreamward.Fleet(address))
    memories = dreamward.Memories(folder, model="embedded", settings={"limits.daily_requests": 50})
    remember = dreamward.Remember[Session](memories, user=lambda ctx: ctx.deps.user)
    agent = Agent(FunctionModel(stand_in), deps_type=Session, capabilities=[remember])

    def user_of(request: Request) -> str:
        return request.headers["x-user"]  # a real service takes this from its own sign-in

    async def chat(request: Request) -> Response:
        result = await agent.run(await request.json(), deps=Session(user_of(request)))
        return JSONResponse(result.output)

    async def show(request: Request) -> Response:
        topics = await memories.of(user_of(request)).topics()
        return JSONResponse({topic.path: topic.body for topic in topics})

    async def edit(request: Request) -> Response:
        run = await memories.of(user_of(request)).edit(request.path_params["path"], await request.json())
        return JSONResponse(run.reason or run.status, 409 if run.status == "failed" else 200)

    async def export(request: Request) -> Response:
        return JSONResponse(await memories.of(user_of(request)).export())

    async def erase(request: Request) -> Response:
        await memories.of(user_of(request)).erase()
        return JSONResponse("erased")

    async def bad_input(request: Request, error: Exception) -> Response:
        return JSONResponse(str(error), 400)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        await memories.drain(seconds=10)  # what is left stays queued for the next start

    routes = [
        Route("/chat", chat, methods=["POST"]),
        Route("/memories", show),
        Route("/memories/{path:path}", edit, methods=["PUT"]),
        Route("/me", export),
        Route("/me", erase, methods=["DELETE"]),
    ]
    app = Starlette(routes=routes, lifespan=lifespan, exception_handlers={dreamward.InputError: bad_input})
    app.state.memories = memories
    return app


def visit(port: int, memories: dreamward.Memories) -> None:
    def ask(user: str, method: str, path: str, text: str = "") -> Any:
        connection = HTTPConnection("127.0.0.1", port)
        connection.request(method, path, json.dumps(text), {"x-user": user, "connection": "close"})
        with connection.getresponse() as response:
            return json.load(response)

    ask("user-1", "POST", "/chat", "From now on, always book me an aisle seat.")
    ask("user-2", "POST", "/chat", "From now on, always book me a window seat.")
    memories.drain_sync()  # only because the next conversations begin at once
    for user in ("user-1", "user-2"):
        print(f"{user}:", ask(user, "POST", "/chat", "Book a seat to Lisbon."))

    (path,) = ask("user-1", "GET", "/memories")
    ask("user-1", "PUT", f"/memories/{path}", "Book me a seat in the front row.")
    print("after edit:", ask("user-1", "POST", "/chat", "Book a seat to Lisbon."))
    print("export:", sorted(ask("user-1", "GET", "/me")["memories"]))
    ask("user-1", "DELETE", "/me")
    print("after erase:", ask("user-1", "POST", "/chat", "Book a seat to Lisbon."))


async def main(folder: str) -> None:
    app = build(folder)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        try:
            await asyncio.to_thread(visit, listener.getsockname()[1], app.state.memories)
        finally:
            server.should_exit = True
            await serving


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(scratch))
