"""A conversation that grows, with the hook called as a host would call it."""

import json
import os
import subprocess
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from dreamward.jobs import spool

from .world import PROGRAM, run_cli

HOOK = f"{PROGRAM}-hook"


def call_hook(payload, host="claude-code", **variables):
    sent = payload if isinstance(payload, bytes) else json.dumps(payload, ensure_ascii=False).encode()
    done = subprocess.run([HOOK, host], input=sent, capture_output=True, env=os.environ | variables)
    assert done.returncode == 0
    return json.loads(done.stdout or "{}")


def workers_in(folder):
    """The process ids of the workers for a project."""
    listed = subprocess.run(["ps", "-eww", "-o", "pid=,args="], capture_output=True, text=True).stdout
    return [int(line.split()[0]) for line in listed.splitlines() if f"dreamward.jobs.worker {folder}" in line]


def until(condition):
    while not condition():  # pytest-timeout ends a wait that would never end
        time.sleep(0.05)


class Talk:
    """Its log is Claude Code's. `ends` goes past the hook, so that no worker starts and `wait` does the work."""

    def __init__(self, world):
        self.world, self.id, self.last = world, str(uuid.uuid4()), None
        self.log = Path.home() / ".claude/projects/p" / f"{self.id}.jsonl"
        self.log.parent.mkdir(parents=True, exist_ok=True)

    def add(self, kind, content, when=None, **fields):
        record = {"type": kind, "uuid": str(uuid.uuid4()), "parentUuid": self.last, "sessionId": self.id}
        record |= {"cwd": str(self.world.project), "timestamp": when or datetime.now(UTC).isoformat()}
        with self.log.open("a", encoding="utf-8") as file:
            file.write(json.dumps(record | {"message": {"role": kind, "content": content}} | fields) + "\n")
        self.last = record["uuid"]

    def says(self, text, when=None, output=""):
        self.add("user", text, when, promptSource="typed")
        if output:
            self.add("user", [{"type": "tool_result", "tool_use_id": "1", "content": output}], when)
        self.add("assistant", [{"type": "text", "text": "Understood."}], when)
        return self

    def hook(self, event="Stop", host="claude-code", variables=None, **fields):
        payload = {"cwd": str(self.world.project), "session_id": self.id, "transcript_path": str(self.log)}
        return call_hook(payload | {"hook_event_name": event} | fields, host, **variables or {})

    def command(self, prompt, host="claude-code", **fields):
        return self.hook("UserPromptSubmit", host, prompt=prompt, **fields).get("reason")

    def ends(self, kind="turn", **fields):
        event = {"kind": kind, "conversation": self.id, "log": str(self.log), "size": self.log.stat().st_size}
        spool.drop(str(self.world.project), event | fields)
        return self

    def cli(self, *arguments, code=0):
        outcome = run_cli(*arguments, "--project", self.world.project, "--json")
        assert outcome.code == code, outcome
        return outcome.json

    @property
    def runs(self):
        return [(run["helper"], run["status"]) for run in reversed(self.cli("log"))]
