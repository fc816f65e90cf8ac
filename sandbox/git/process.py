"""Starting git so that it runs no program of the repository's, and writes nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...policies.shell.programs import GIT_CONFIG
from ..kernel.job import Job, Wall
from ..kernel.process import MAX_OUTPUT, Result, run_job

MAX_ANSWER = 256 * 1024 * 1024

_ENVIRONMENT = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
}


class GitError(Exception):
    """A question that had to be answered before the command could be run failed, so it is not run."""


@dataclass
class GitProcess:
    program: str
    wall: Wall
    git_folder: Path
    work_tree: Path
    cwd: Path
    reads: Sequence[Path]
    """What the kernel lets it read, besides its own two folders."""
    config: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=lambda: {"GIT_NO_REPLACE_OBJECTS": "1"})
    _filters: list[str] | None = field(default=None, init=False)

    async def run(self, *arguments: str, stdin: str | None = None, limit: int = MAX_OUTPUT) -> Result:
        if self._filters is None:
            self._filters = []
            names = (await self.ask("config", "--list", "--name-only", "-z")).split("\0")
            self._filters = sorted({name.rpartition(".")[0] for name in names if name.startswith("filter.")})
        # A filter's name may hold `=`, which `-c` would misread, so these go through the environment.
        off = [f"{name}.{key}" for name in self._filters for key in ("clean", "smudge", "process", "required")]
        environment = {**_ENVIRONMENT, **self.environment, "GIT_CONFIG_COUNT": str(len(off))}
        for number, key in enumerate(off):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
        argv = [self.program, "--no-pager", f"--git-dir={self.git_folder}", f"--work-tree={self.work_tree}"]
        argv += [word for setting in (*GIT_CONFIG, *self.config) for word in ("-c", setting)]
        folders = [self.git_folder, self.work_tree, *self.reads]
        return await run_job(self.wall, Job([*argv, *arguments], self.cwd, folders, folders, environment), stdin, limit)

    async def ask(self, *arguments: str, stdin: str | None = None) -> str:
        """An answer for our own use, which no helper sees."""
        result = await self.run(*arguments, stdin=stdin, limit=MAX_ANSWER)
        if result.status or result.overflowed:
            raise GitError(result.errors.strip())
        return result.output
