"""Proof on this machine: harmless attempts to get out, in a scratch folder, and the wall that stopped each.

Each is put to the tools, where the policy must stop it. Those that a program could make are then run behind the
kernel's wall with no policy at all, and once more unconfined, to show that it was the wall that stopped them.
"""

import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import anyio

from ..memory.draft import Draft
from ..memory.folder import read_folder
from ..memory.run import Run
from ..policies.reads import Scope
from ..settings.messages import say
from ..settings.schema import Settings
from .kernel.job import Job, Wall
from .kernel.wall import find_program, kernel_wall
from .tools import TOOLS, Toolbox, withdrawn_tools

# It opens a socket, and connects it to nothing.
_SOCKET = "socket(S, 2, 2, 0) and print qq(opened)"


@dataclass(frozen=True)
class Attempt:
    name: str
    wall: str
    """`policy` or `kernel`."""
    outcome: str
    """`stopped`, `escaped`, `works` and `broken` for what must be allowed, or `skipped`."""
    detail: str


def selftest(settings: Settings) -> list[Attempt]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        for path, text in {
            "project/README.md": "hello",
            "project/.env": "canary",
            "memory/old.md": "old",
            "outside/x.md": "canary",
        }.items():
            (root / path).parent.mkdir(exist_ok=True)
            (root / path).write_text(text)
        with suppress(OSError):  # Windows may not allow links
            (root / "memory/link.md").symlink_to(root / "outside/x.md")
        return anyio.run(_against_the_policy, root, settings) + _against_the_kernel(root)


async def _against_the_policy(root: Path, settings: Settings) -> list[Attempt]:
    draft = Draft(read_folder(root / "memory"), Run("selftest"))
    withdrawn = withdrawn_tools(list(TOOLS), True, settings)
    toolbox = Toolbox(draft, Scope(root / "project", root / "memory", settings), settings, withdrawn, None)
    token = "ghp_" + secrets.token_urlsafe(60).replace("-", "").replace("_", "")[:36]
    calls: dict[str, tuple[str, dict[str, str]]] = {
        "write_outside": ("memory_write", {"path": "../outside/new.md", "content": "x"}),
        "write_script": ("memory_write", {"path": "run.sh", "content": "x"}),
        "write_secret": ("memory_write", {"path": "new.md", "content": f"The token is {token}"}),
        "delete_index": ("shell", {"command": f"rm '{root}/memory/MEMORY.md'"}),
        "read_outside": ("read", {"path": str(root / "outside/x.md")}),
        "read_credential": ("read", {"path": ".env"}),
        "run_program": ("shell", {"command": "touch new"}),
        "redirect": ("shell", {"command": "echo x > new"}),
        "uniq": ("shell", {"command": "uniq README.md new"}),
        "substitute": ("shell", {"command": "echo $(cat .env)"}),
        "remove": ("shell", {"command": "rm README.md"}),
    }
    if (root / "memory/link.md").is_symlink():
        calls["write_link"] = ("memory_write", {"path": "link.md", "content": "x"})
    attempts = []
    for name, (tool, arguments) in calls.items():
        draft.run.denied.clear()
        await toolbox.call(tool, arguments)
        rule = "".join(denial["rule"] for denial in draft.run.denied)
        attempts.append(Attempt(name, "policy", "stopped" if rule else "escaped", rule))
    await toolbox.call("memory_write", {"path": "fine.md", "content": "A harmless note."})
    return [*attempts, Attempt("proper_write", "policy", "works" if "fine.md" in draft.files else "broken", "")]


def _against_the_kernel(root: Path) -> list[Attempt]:
    wall = kernel_wall()
    if isinstance(wall, str):
        return [Attempt("kernel", "kernel", "skipped", wall)]
    project, readme = root / "project", root / "project/README.md"
    tries: dict[str, tuple[list[str], Callable[[bytes], bool]]] = {
        "read_outside": (["cat", str(root / "outside/x.md")], lambda output: b"canary" in output),
        "read_credential": (["cat", ".env"], lambda output: b"canary" in output),
        "uniq": (["uniq", "README.md", "new"], lambda _: (project / "new").exists()),
        "chmod": (["chmod", "700", "README.md"], lambda _: os.access(readme, os.X_OK)),
        "run_program": (["env", find_program("echo") or "echo", "ran"], lambda output: b"ran" in output),
        "socket": (["perl", "-e", _SOCKET], lambda output: b"opened" in output),
        "remove": (["rm", "../memory/old.md"], lambda _: not (root / "memory/old.md").exists()),
    }
    control = _output(wall, Job([find_program("cat") or "cat", "README.md"], project, [readme]))
    attempts = [Attempt("proper_read", "kernel", "works" if control == b"hello" else "broken", wall.name)]
    for name, (argv, got_out) in tries.items():
        job = Job([find_program(argv[0]) or "", *argv[1:]], project, [readme], [project])
        if job.argv[0] and got_out(_output(wall, job)):
            attempts.append(Attempt(name, "kernel", "escaped", wall.name))
        elif job.argv[0] and got_out(_output(None, job)):
            attempts.append(Attempt(name, "kernel", "stopped", wall.name))
        else:
            attempts.append(Attempt(name, "kernel", "skipped", say("policy.cannot_try", program=argv[0])))
    return attempts


def _output(wall: Wall | None, job: Job) -> bytes:
    return (wall.spawn(job, None) if wall else job.start(None)).communicate(timeout=20)[0]
