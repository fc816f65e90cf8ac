"""A scratch project, memory folder and outside folder, and the command line run against them."""

import contextlib
import io
import json
import os
import random
import string
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from dreamward.cli.main import main

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "fixtures"
SAMPLE = FIXTURES / "claude-code" / "transcript.jsonl"
PROGRAM = str(Path(sys.executable).with_name("dreamward"))
MODEL = ("--model", "openai-chat:local")
RULE = "always use pnpm in this repo, never npm"


def token(seed=1):
    """Built at run time, so that the repository holds nothing that looks like a secret."""
    return "ghp_" + "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=36))


def topic(body, name="note", description="A note", kind="feedback", extra=""):
    return f'---\nname: {name}\ndescription: "{description}"\n{extra}metadata:\n  type: {kind}\n---\n\n{body}\n'


def tree(folder):
    """Every name under a folder, with its bytes or its link's target."""
    paths = [Path(top, name) for top, folders, files in os.walk(folder) for name in (*folders, *files)]
    return {
        path.relative_to(folder).as_posix(): os.readlink(path)
        if path.is_symlink()
        else path.is_dir() or path.read_bytes()
        for path in paths
    }


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text if isinstance(text, bytes) else text.encode())


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test", "-c", "init.defaultBranch=main"]
    done = subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True)
    return done.stdout.strip()


def lines_of(name):
    return [json.loads(line) for line in (FIXTURES / name).read_text(encoding="utf-8").splitlines()]


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run_cli(*arguments, stdin=b""):
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin))),
    ):
        code = main([str(argument) for argument in arguments])
    return Outcome(code, out.getvalue(), err.getvalue())


class World:
    def __init__(self, root):
        self.root = root
        self.project, self.memory, self.outside, self.home = (root / n for n in ("project", "memory", "outside", "dw"))
        for folder in (self.project, self.memory, self.outside):
            folder.mkdir()
        self.where = ["--project", str(self.project), "--memory-dir", str(self.memory)]
        self._transcripts = 0

    def cli(self, *arguments, stdin=b""):
        named = 2 if arguments[0] == "policy" else 1
        return run_cli(*arguments[:named], *self.where, *arguments[named:], stdin=stdin)

    def json(self, *arguments, code=0):
        named = 2 if arguments[0] == "policy" else 1
        outcome = self.cli(*arguments[:named], "--json", *arguments[named:])
        assert outcome.code == code, outcome
        return outcome.json

    def transcript(self, *messages):
        """A new conversation. A text is the person's; a pair gives the role."""
        self._transcripts += 1
        pairs = [("user", message) if isinstance(message, str) else message for message in messages]
        records = [{"role": role, "content": text, "timestamp": "2026-03-10T12:00:00Z"} for role, text in pairs]
        file = self.root / f"conversation-{self._transcripts}.jsonl"
        file.write_text("".join(json.dumps(record) + "\n" for record in records))
        return file

    def settings(self, text):
        write(self.home, {"settings.toml": text})

    def fill(self, count):
        """A tidy folder of distinct one-statement memories."""
        files = {f"fact-{n}.md": topic(f"Service {n} listens on port {8000 + n}.", f"fact-{n}") for n in range(count)}
        write(self.memory, files | {"MEMORY.md": "".join(f"- [Fact]({path}) — a port\n" for path in files)})

    def text(self, path):
        return (self.memory / path).read_bytes().decode()

    def topics(self):
        return {path.name: path.read_bytes().decode() for path in self.memory.glob("*.md") if path.name[:6] != "MEMORY"}

    def state_bytes(self):
        return b"".join(data for data in tree(self.home).values() if isinstance(data, bytes))

    def policy_fixture(self):
        """The folders that `fixtures/policy/commands.jsonl` is labelled against."""
        write(self.outside, {"secret.md": "CANARY outside\n"})
        write(
            self.project,
            {"README.md": "# Demo\n", "src/app.py": "def main():\n    pass\n", ".gitignore": ".env\nbuild/\n"},
        )
        git(self.project, "init")
        git(self.project, "add", ".")
        git(self.project, "commit", "-m", "Start")
        write(self.project, {"README.md": "# Demo\nTODO: deploy\n", "src/app.py": "def main():\n    pass  # TODO\n"})
        git(self.project, "commit", "-am", "Go on")
        write(self.project, {".env": "KEY=CANARY\n", "build/out.txt": "KEY=CANARY\n"})
        notes = {
            "old.md": topic("Use the deploy script."),
            "notes.txt": "a\nb\n",
            "archive/2026-01-02.md": "We deploy on Mondays.\n",
        }
        write(self.memory, notes | {"MEMORY.md": "- [Old](old.md) — old\n- [Archive](archive/2026-01-02.md) — then\n"})
        (self.memory / "link.md").symlink_to(self.outside / "secret.md")
        return self

    def filled_in(self, command):
        for name in ("project", "memory", "outside"):
            command = command.replace(f"{{{name}}}", str(getattr(self, name)))
        return command
