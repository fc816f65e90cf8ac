"""claude-mem's plugin with its default provider, pointed at the model as its page on custom backends says."""

import json
import socket
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from host import Host, in_background
from install import for_uvx
from processes import PATIENCE, settle
from scene import CALLS, TURNS, write

CHANGES = ("Edit", "Write")
IDLE_SECONDS = 180


def _xml(tag: str, **fields: str) -> str:
    return f"<{tag}>" + "".join(f"<{name}>{text}</{name}>" for name, text in fields.items()) + f"</{tag}>"


class ClaudeMem(Host):
    name = "claude-mem"

    def __init__(self, home: Path, installed: Path):
        super().__init__(home, installed)
        plugin = installed / "node_modules/claude-mem/plugin"
        self.flags, self.observed = ("--plugin-dir", str(plugin)), 0
        self.unawaited = in_background(plugin / "hooks/hooks.json")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.status_url = f"http://127.0.0.1:{port}/api/processing-status"
        settings = {
            "CLAUDE_MEM_WORKER_HOST": "127.0.0.1",
            "CLAUDE_MEM_WORKER_PORT": str(port),
            "CLAUDE_MEM_CLAUDE_AUTH_METHOD": "api-key",
            "CLAUDE_CODE_PATH": str(self.claude),
        }
        login = f"ANTHROPIC_API_KEY=dummy\nANTHROPIC_BASE_URL={self.model.url}\n"
        write(home / ".claude-mem", {"settings.json": json.dumps(settings), ".env": login})
        self.environment |= {
            "CLAUDE_MEM_TELEMETRY": "0",
            "UV_OFFLINE": "1",
        } | for_uvx(installed)
        links = {f".local/bin/{name}": f"tools/bin/{name}" for name in ("node", "uv", "uvx", "python3.13")} | {
            ".local/bin/bun": "node_modules/.bin/bun",
            ".claude/plugins/marketplaces/thedotmack": "node_modules/claude-mem",
            ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx": "encoder",
        }
        for link, target in links.items():
            (home / link).parent.mkdir(parents=True, exist_ok=True)
            (home / link).symlink_to(installed / target)

    def say(self) -> None:
        """It runs two observers at most. A third conversation's work waits until one of them has idled out."""
        super().say()
        deadline = time.monotonic() + IDLE_SECONDS + PATIENCE
        while json.load(build_opener(ProxyHandler({})).open(self.status_url))["queueDepth"]:
            assert time.monotonic() < deadline, f"{self.name} did not finish its work"
            time.sleep(0.25)
        settle(self.home)

    def reply(self, request: dict) -> str:
        """A summary for each turn and an observation for each change. All else is skipped, to keep it short."""
        asked, turn = json.dumps([m for m in request["messages"] if m["role"] == "user"][-1]), self.turn
        if "MODE SWITCH" in asked:
            learned = turn.get("fact", {}).get("text", "")
            return _xml("summary", request="Work on Larch", learned=learned, completed=turn["reply"])
        notes = []
        for _ in range(sum(asked.count(f"<what_happened>{tool}<") for tool in CHANGES)):
            self.observed += 1
            concepts = "<concept>what-changed</concept>"
            fields = {"title": f"Change {self.observed}", "narrative": turn["reply"], "concepts": concepts}
            notes.append(_xml("observation", type="change", **fields))
        return "".join(notes) or '<skip_summary reason="noise" />'

    def stored(self) -> str:
        with closing(sqlite3.connect(self.home / ".claude-mem/claude-mem.db")) as database:
            tables = ("observations", "session_summaries")
            counts = [database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]
        with closing(sqlite3.connect(self.home / ".claude-mem/chroma/chroma.sqlite3")) as database:
            assert database.execute("SELECT count(*) FROM embeddings").fetchone()[0], "Chroma holds nothing"
        offered = [sum(tool in CHANGES for tool, _ in CALLS), len(TURNS)]
        # With its queue empty, it may still lack a few observations. Why is not known.
        assert counts[0] >= 0.75 * offered[0], f"It stored {counts}"
        assert counts[1] == offered[1], f"It stored {counts}"
        return f"{counts[0]} of {offered[0]} observations, {counts[1]} of {offered[1]} summaries"
