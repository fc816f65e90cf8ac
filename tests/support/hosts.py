"""The real hosts, each run with an empty environment, a scratch home and a scripted model on loopback.

`.ci/hosts DIR` installs them, and TEST_HOSTS=DIR lets the tests find them.
"""

import contextlib
import json
import os
import subprocess
from pathlib import Path
from unittest import mock

import pytest

from .server import call
from .world import PROGRAM, run_cli, write

INSTALLED = Path(os.environ.get("TEST_HOSTS", "/nonexistent"))
HOSTS = ["claude-code", "codex", "dsh", "pi"]
needs_hosts = pytest.mark.skipif(
    not os.environ.get("TEST_EVERYTHING") and not INSTALLED.is_dir(),
    reason="needs the real hosts: run `.ci/hosts DIR`, and set TEST_HOSTS=DIR",
)

CODEX_CONFIG = """\
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
analytics = { enabled = false }
features = { apps = false, plugins = false, daemon_auto_start = false, unbounded_connection_retries = false }

[model_providers.mock]
name = "mock"
base_url = "URL/v1"
wire_api = "responses"
env_key = "MOCK_API_KEY"
request_max_retries = 0
stream_max_retries = 0
"""


class Desk:
    """A person's machine: a home with all four hosts set up, and a project."""

    def __init__(self, world, model):
        self.world, self.model, self.home = world, model, world.root / "a home"
        folders = [INSTALLED / "node/bin", INSTALLED / "main/node_modules/.bin", INSTALLED / "dsh/node_modules/.bin"]
        self.environment = {
            "PATH": os.pathsep.join(map(str, [*folders, "/usr/bin", "/bin"])),
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "DREAMWARD_HOME": str(world.home),
            "ANTHROPIC_BASE_URL": model.url,
            "DEEPSEEK_BASE_URL": f"{model.url}/v1",
            **dict.fromkeys(("ANTHROPIC_API_KEY", "MOCK_API_KEY", "DEEPSEEK_API_KEY"), "dummy"),
            **dict.fromkeys(("DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY", "PI_OFFLINE"), "1"),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "PI_TELEMETRY": "0",
            "DSH_TELEMETRY_MODE": "DISABLED",
        }
        provider = {"baseUrl": f"{model.url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        files = {
            ".codex/config.toml": CODEX_CONFIG.replace("URL", model.url),
            ".pi/agent/models.json": json.dumps({"providers": {"mock": provider | {"models": [{"id": "mock"}]}}}),
            ".pi/agent/settings.json": json.dumps({"defaultProvider": "mock", "defaultModel": "mock"}),
        }
        write(self.home, files)

    def run(self, *argv, code=0):
        done = subprocess.run(
            argv, cwd=self.world.project, env=self.environment, input="", capture_output=True, encoding="utf-8"
        )
        assert code in (None, done.returncode), done
        return done

    def dreamward(self, *arguments, code=0):
        """The commands that only wait or look run in this process, which spares hundreds of starts."""
        if arguments[0] not in ("wait", "log", "status", "context"):
            return json.loads(self.run(PROGRAM, *arguments, "--json", code=code).stdout)
        with mock.patch.dict(os.environ, self.environment, clear=True), contextlib.chdir(self.world.project):
            outcome = run_cli(*arguments, "--json")
        assert code in (None, outcome.code), outcome
        return outcome.json

    @property
    def conversation(self):
        """The last request that offered tools, as text. One without them only asks for a title."""
        return json.dumps([request for request in self.model.requests if request.get("tools")][-1], ensure_ascii=False)

    @property
    def folder(self):
        return Path(self.dreamward("status")["memory_dir"])

    def trust_codex_hooks(self):
        """As its hook review does, with the keys and hashes that Codex itself reports."""
        argv, pipe = ["codex", "app-server"], subprocess.PIPE
        calls = [("initialize", {"clientInfo": {"name": "test", "version": "1"}}), ("hooks/list", {})]
        with subprocess.Popen(argv, cwd=self.world.project, env=self.environment, stdin=pipe, stdout=pipe) as server:
            for number, (method, params) in enumerate(calls):
                os.write(
                    server.stdin.fileno(),
                    json.dumps({"id": number, "method": method, "params": params}).encode() + b"\n",
                )
                reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == number)
        with (self.home / ".codex/config.toml").open("a") as config:
            for hook in reply["result"]["data"][0]["hooks"]:
                config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def ask(self, host, prompt, *flags, goes_on=False, trusted=True):
        """One headless turn. Returns what the host printed, and leaves only this turn's requests with the model."""
        self.model.requests.clear()
        codex = ["codex", "exec", "--skip-git-repo-check", *["--dangerously-bypass-hook-trust"] * trusted, *flags]
        argv = {
            "claude-code": ["claude", "-p", *flags, *["--continue"] * goes_on],
            "codex": [*codex, *["resume", "--last"] * goes_on],
            "dsh": ["dsh", "--profile", "headless", *flags],
            "pi": ["pi", "-p", *flags, *["-c"] * goes_on],
        }
        done = self.run(*argv[host], "--", prompt)
        return done.stdout + done.stderr


def in_turn(desk, *calls):
    """One call for each request that offers tools."""
    waiting = list(calls)

    def reply(request):
        if not waiting or not request.get("tools"):
            return "Done."
        if "." in waiting[0][0] and "mcp__dreamward" not in json.dumps(request["tools"]):
            return [call("exec_command", cmd="sleep 1")]  # Codex does not wait for a server to start
        return [waiting.pop(0)]

    desk.model.will(*[reply] * 40)


def tool_call(desk, host, tool, /, **arguments):
    """A call of one of our tools as this host names it, and the flags that allow it."""
    name = {"claude-code": "mcp__dreamward__", "codex": "mcp__dreamward."}.get(host, "") + tool
    config = desk.home / ".codex/config.toml"
    if host == "codex" and "approval_mode" not in config.read_text():  # our server's table is the last
        config.write_text(config.read_text() + 'default_tools_approval_mode = "approve"\n')
    return call(name, **arguments), [f"--allowedTools={name}"] * (host == "claude-code")
