"""A scripted model on loopback. It speaks Anthropic Messages, OpenAI Chat Completions and OpenAI Responses.

Each reply of the script is a text, a list of tool calls, an `Http` reply, or a function of the request that gives one
of those. When the script is used up, the model says that it is done.
"""

import itertools
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .streams import as_stream

PROVIDERS = ["anthropic:claude-haiku-4-5", "openai:local", "openai-chat:local", "ollama:qwen3"]


@dataclass
class Http:
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


class CutOff(str):
    """A text that ended at the length limit."""


def call(tool, /, **arguments):
    return tool, arguments


def operations(*items):
    return json.dumps({"operations": list(items)})


class ScriptedModel:
    def __init__(self):
        self.script, self.requests, self.numbers = [], [], itertools.count()
        self.released = threading.Event()
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["content-length"])))
                reply = model.answer(self.path, request)
                body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
                self.send_response(reply.status)
                headers = {"content-type": "application/json", "retry-after-ms": "1", "content-length": len(body)}
                for name, value in (headers | reply.headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *_: None  # a client that gave up
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.released.set()
        self.server.shutdown()
        self.server.server_close()

    @property
    def environment(self):
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OLLAMA_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_API_KEY": "dummy",
            "OPENAI_API_KEY": "dummy",
        }

    def will(self, *replies):
        self.script[:] = replies

    @property
    def sent(self):
        """All that the model was sent, as one text."""
        return json.dumps(self.requests, ensure_ascii=False)

    @property
    def results(self):
        """The tool results in the last request, which must be a chat completion."""
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]

    @property
    def offered(self):
        return [tool.get("function", tool)["name"] for tool in self.requests[-1].get("tools", [])]

    def answer(self, path, request):
        self.requests.append(request)
        reply = self.script.pop(0) if self.script else "Done."
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Http):
            return reply
        calls = [] if isinstance(reply, str) else reply
        calls = [(f"call_{next(self.numbers)}", name, arguments) for name, arguments in calls]
        shape = _messages if "/messages" in path else _responses if "/responses" in path else _chat
        body = {"id": f"reply_{len(self.requests)}", "model": request["model"]} | shape(None if calls else reply, calls)
        if request.get("stream"):
            return Http(200, as_stream(path, body), {"content-type": "text/event-stream"})
        return Http(200, body)


def _dumped(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _messages(text, calls):
    uses = [{"type": "tool_use", "id": key, "name": name, "input": arguments} for key, name, arguments in calls]
    return {
        "type": "message",
        "role": "assistant",
        "content": uses or [{"type": "text", "text": text}],
        "stop_reason": "tool_use" if calls else "max_tokens" if isinstance(text, CutOff) else "end_turn",
        "usage": {"input_tokens": 100, "output_tokens": 10},
    }


def _chat(text, calls):
    uses = [{"id": key, "type": "function", "function": {"name": n, "arguments": _dumped(a)}} for key, n, a in calls]
    message = {"role": "assistant", "content": text} | ({"tool_calls": uses} if calls else {})
    reason = "tool_calls" if calls else "length" if isinstance(text, CutOff) else "stop"
    return {
        "object": "chat.completion",
        "created": 1_790_000_000,
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


def _responses(text, calls):
    uses = [
        {"type": "function_call", "id": f"fc_{k}", "call_id": k, "arguments": _dumped(a)}
        | dict(zip(("name", "namespace"), n.split(".")[::-1], strict=False))
        for k, n, a in calls
    ]
    content = [{"type": "output_text", "text": text, "annotations": []}]
    cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    return {
        "object": "response",
        "created_at": 1_790_000_000,
        "status": "completed",
        "output": uses
        or [{"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": content}],
        "usage": {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110},
    } | (cut if isinstance(text, CutOff) else {})
