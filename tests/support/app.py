"""An application with memory, for the tests of the library."""

import asyncio

from pydantic_ai import Agent, ModelResponse, TextPart
from pydantic_ai.models.function import FunctionModel

import dreamward
from dreamward.jobs.users.homes import key_of

from .server import call
from .world import topic, tree

SEAT = "From now on, always book me an aisle seat."
TEA = "From now on, never put sugar in my tea."


def saves(said, path="note.md"):
    """A helper's script for the model on loopback."""
    return [call("memory_write", path=path, content=topic(said), quote=said)], "Done."


def stored(folder):
    return b"".join(data for data in tree(folder).values() if isinstance(data, bytes))


class App:
    """Its model gives the `replies`, which are lists of parts, and then says OK."""

    def __init__(self, root, remember=None, agent=None, **given):
        self.root, self.seen, self.offered, self.replies = root, [], [], []
        self.memories = dreamward.Memories(root, **{"model": "embedded"} | given)
        self.model = FunctionModel(self._answer, stream_function=self._stream)
        capability = dreamward.Remember(self.memories, **remember or {})
        self.agent = Agent(self.model, capabilities=[capability], **agent or {})

    def say(self, text, user=None, **more):
        async def turn():
            result = await self.agent.run(text, user_id=user, **more)
            await self.memories.drain()
            return result

        return asyncio.run(turn())

    def text(self, user=""):
        return "".join(self.memories.of(user).export_sync()["memories"].values())

    def home(self, user=""):
        return self.root / "users" / key_of(user)[:2] / key_of(user)

    @property
    def shown(self):
        return str([getattr(part, "content", "") for message in self.seen[-1] for part in message.parts])

    async def _answer(self, messages, info):
        self.seen.append(messages)
        self.offered = [tool.name for tool in info.function_tools]
        return ModelResponse(self.replies.pop(0) if self.replies else [TextPart("OK")])

    async def _stream(self, messages, info):
        self.seen.append(messages)
        for piece in "OK":
            yield piece
