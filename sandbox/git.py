"""Running git so that it starts no program of the repository's, writes nothing, and shows no unreadable file."""

import os
import re
from collections.abc import Sequence

from ..policies.plan import Stage
from ..policies.programs import GIT_CONFIG, RULES
from ..policies.reads import Scope
from ..policies.repository import git_folders
from ..settings.messages import say
from .job import Job, Wall
from .process import Result, run_job

_ENVIRONMENT = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_TERMINAL_PROMPT": "0",
}
_NAMES_LIMIT = 256 * 1024 * 1024


class GitError(Exception):
    """A question that had to be answered before the command could be run failed, so it is not run."""


class Git:
    def __init__(self, program: str, wall: Wall, scope: Scope) -> None:
        self._program, self._wall, self._scope = program, wall, scope
        self._folders = git_folders(scope.project)
        self._filters: list[str] | None = None
        self._hidden: dict[tuple[str, ...], list[str]] = {}

    async def run(self, stage: Stage) -> Result:
        if not self._folders:
            return Result(128, errors=say("shell.no_repository") + "\n")
        try:
            return await self._git(stage, await self._arguments(stage))
        except GitError as error:
            return Result(128, errors=f"{error}\n")

    async def _arguments(self, stage: Stage) -> list[str]:
        rule, command = RULES[stage.rule], stage.rule.removeprefix("git ")
        if self._filters is None:
            names = await self._ask(stage, ["config", "--list", "--name-only", "-z"])
            self._filters = sorted({name.rpartition(".")[0] for name in names if name.startswith("filter.")})
        arguments = [command, *rule.always, *(word for flag in stage.flags for word in flag.words())]
        named = [operand.word for operand in stage.operands if operand.role in ("revision", "object")]
        if command == "branch":
            return [*arguments, *(["--list", "--"] if stage.operands else []), *(o.word for o in stage.operands)]
        if command == "rev-parse":
            return [*arguments, *named]
        commits = await self._commits(stage, named)
        paths = [
            os.path.relpath(o.path, stage.cwd) if o.path else o.word for o in stage.operands if o.role == "pathspec"
        ]
        if "*" in rule.prints_content or stage.has(*rule.prints_content):
            hidden = [f":(top,exclude,literal){path}" for path in await self._hidden_paths(stage, commits)]
            paths += [":/"] * bool(hidden and not paths and command != "grep") + hidden
        patterns = [word for o in stage.operands if o.role == "pattern" for word in ("-e", o.word)]
        return [*arguments, *patterns, *named, "--", *paths]

    async def _commits(self, stage: Stage, named: Sequence[str]) -> tuple[str, ...]:
        """Every revision must be a commit. This also proves that git accepts the repository: without one,
        `git diff` would compare whatever folders it is given."""
        ends = [end for word in named for end in re.split(r"\.\.\.?", word.partition(":")[0])]
        commits = [re.sub(r"^\^|\^[!@]$", "", end) + "^{commit}" for end in ends if end]
        if any(commit.startswith("-") for commit in commits):
            raise GitError(say("shell.not_a_commit", words=" ".join(named)))
        result = await self._git(stage, ["rev-parse", "--git-dir", *commits, "--"])
        if result.status:
            raise GitError(
                say("shell.not_a_commit", words=" ".join(named)) if "revision" in result.errors else result.errors
            )
        return tuple(re.findall(r"(?m)^[0-9a-f]{40,64}$", result.output))

    async def _hidden_paths(self, stage: Stage, commits: tuple[str, ...]) -> list[str]:
        """The unreadable files, or their topmost unreadable folders, among all that the index or history holds."""
        if commits not in self._hidden:
            history = [
                "log",
                "--all",
                "--root",
                "-m",
                "--no-renames",
                "--no-relative",
                "--name-only",
                "--format=",
                "-z",
            ]
            names = await self._ask(stage, [*history, *commits, "--"])
            names += await self._ask(stage, ["ls-files", "--full-name", "-z", ":/"])
            hidden = set()
            for parts in {tuple(name.split("/")) for name in names}:
                for depth in range(1, len(parts) + 1):
                    if self._scope.rule_against(self._scope.project.joinpath(*parts[:depth]), depth < len(parts)):
                        hidden.add("/".join(parts[:depth]))
                        break
            self._hidden[commits] = sorted(hidden)
        return self._hidden[commits]

    async def _ask(self, stage: Stage, arguments: list[str]) -> list[str]:
        result = await run_job(self._wall, self._job(stage, arguments), limit=_NAMES_LIMIT)
        if result.status or result.overflowed:
            raise GitError(result.errors)
        return [name for name in result.output.split("\0") if name]

    async def _git(self, stage: Stage, arguments: list[str]) -> Result:
        return await run_job(self._wall, self._job(stage, arguments))

    def _job(self, stage: Stage, arguments: list[str]) -> Job:
        # A filter's name may hold `=`, which `-c` would misread, so these go through the environment.
        off = [
            (f"{name}.{key}", "") for name in self._filters or () for key in ("clean", "smudge", "process", "required")
        ]
        environment = _ENVIRONMENT | {"GIT_CONFIG_COUNT": str(len(off))}
        for number, (key, value) in enumerate(off):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        argv = [self._program, "--no-pager", f"--git-dir={self._folders[0]}", f"--work-tree={self._scope.project}"]
        argv += [word for setting in GIT_CONFIG for word in ("-c", setting)]
        folders = [self._scope.project, *self._folders]
        return Job([*argv, *arguments], stage.cwd, folders, folders, environment)
