"""A real Temporal server on loopback, and real workers for it. Each has a scratch home and an empty environment."""

import asyncio
import hashlib
import os
import re
import shutil
import socket
import subprocess
import time
from collections import Counter

import pytest

from dreamward import Fleet, Memories
from dreamward.jobs.users.homes import key_of
from dreamward.transcripts.turn import Turn

from .server import ScriptedModel, operations
from .world import PROGRAM

# The server deletes a history only after these intervals, which are 30 seconds unless set.
_PROMPT = [f'history.{queue}ProcessorUpdateAckInterval="200ms"' for queue in ("transfer", "visibility")]


def needs_temporal():
    if not os.environ.get("TEST_EVERYTHING"):
        pytest.importorskip("temporalio")
    if not shutil.which("temporal"):
        (pytest.fail if os.environ.get("TEST_EVERYTHING") else pytest.skip)("needs the program temporal")


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class Cluster:
    def __init__(self, folder, environment=None):
        self.folder, self.port = folder, free_port()
        self.address = f"127.0.0.1:{self.port}"
        (folder / "home").mkdir(parents=True)
        self.environment = {"HOME": str(folder / "home"), "LANG": "C.UTF-8"} | (environment or {})
        self.server, self.workers, self._processes, self._fleets = None, [], [], []

    def start_server(self, *flags):
        argv = [shutil.which("temporal"), "server", "start-dev", "--headless", "--ip", "127.0.0.1"]
        argv += ["--port", str(self.port), *flags, *(f"--dynamic-config-value={value}" for value in _PROMPT)]
        self.server = self._start(argv, {"HOME": self.environment["HOME"]})
        self.expect(self.server, f":{self.port}")

    def worker(self, shard="0/1", root="root", *flags, settings="", program=(PROGRAM,), ready=True):
        file = self.folder / f"settings-{len(self._processes)}.toml"
        file.write_text(settings, encoding="utf-8")
        argv = [*program, "worker", "--temporal", self.address, "--shard", shard, "--root", self.folder / root]
        process = self._start([*argv, "--settings", file, *flags], self.environment)
        self.workers.append(process)
        return self.expect(process, "Serving shard") if ready else process

    def expect(self, process, text):
        while text not in self.output(process):
            assert process.poll() is None or text in self.output(process), self.output(process)
            time.sleep(0.05)
        return process

    def output(self, *processes):
        """Of all, if none is named."""
        return "".join(process.log.read_text("utf-8", "replace") for process in processes or self._processes)

    def fleet(self):
        self._fleets.append(Fleet(self.address))
        return self._fleets[-1]

    def ask(self, question):
        """`question` is an async function of a Temporal client."""
        from temporalio.client import Client

        async def connected():
            return await question(await Client.connect(self.address))

        return asyncio.run(connected())

    def workflows(self, query="WorkflowType = 'dreamward.folder'"):
        async def listed(client):
            return [found async for found in client.list_workflows(query)]

        return self.ask(listed)

    def histories(self, query=""):
        async def fetched(client):
            return [history async for history in client.list_workflows(query).map_histories()]

        return self.ask(fetched)

    def close(self):
        for fleet in self._fleets:
            fleet.close()
        for process in reversed(self._processes):
            process.kill()
            process.wait()

    def _start(self, argv, environment):
        log = self.folder / f"process-{len(self._processes)}.log"
        with log.open("wb") as file:
            process = subprocess.Popen(argv, env=environment, cwd=self.folder, stdout=file, stderr=subprocess.STDOUT)
        process.log = log
        self._processes.append(process)
        return process


class Scribe(ScriptedModel):
    """Saves each message that it is shown under a new name, so that a turn which is handled twice shows twice."""

    SETTINGS = 'model = "openai-chat:local"\ndriver = "proposals"\n'

    def __init__(self):
        super().__init__()
        self.before = lambda messages: None
        """Is given the person's messages in a request. It may wait, and may return a reply of its own."""
        self.shown, self._times = [], Counter()

    def answer(self, path, request):
        self.script.append(self._note_down)
        return super().answer(path, request)

    def batches_with(self, word):
        return [messages for messages in self.shown if word in "".join(messages)]

    def _note_down(self, request):
        messages = re.findall(r'<person on="[^"]*">\n(.*?)\n</person>', request["messages"][-1]["content"], re.DOTALL)
        self.shown.append(messages)
        return self.before(messages) or operations(*map(self._note, messages))

    def _note(self, text):
        """Review holds a name that is not made of the person's words."""
        self._times[text] += 1
        name = "-".join(re.findall(r"\w+", text.lower())[-2 - self._times[text] :])
        note = {"op": "write", "path": f"{name}.md", "type": "user"}
        return note | dict.fromkeys(("description", "content", "quote"), text)


def wishes(mark):
    """Five that have nothing in common but the mark."""
    return [
        f"From now on, always ship my parcels to locker {mark}.",
        f"Remember that my loyalty card ends in {mark}.",
        f"Never book room {mark} for me, it is too noisy.",
        f"I always take tram line {mark} on Mondays.",
        f"Remember: invoices must quote cost centre {mark}.",
    ]


def tell(fleet, user, *texts, conversation=""):
    turns = [Turn(hashlib.sha256(text.encode()).hexdigest(), text, conversation) for text in texts]
    asyncio.run(fleet._backend.submit(key_of(user), turns))


def exported(fleet, user):
    return Memories(fleet).of(user).export_sync()


def saved(fleet, user):
    """The last line of each memory."""
    files = exported(fleet, user)["memories"]
    return sorted(text.splitlines()[-1] for path, text in files.items() if path != "MEMORY.md")


def drained(fleet, seconds=60):
    return Memories(fleet).drain_sync(seconds=seconds)
