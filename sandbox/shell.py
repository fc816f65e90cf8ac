"""Running the plan of an allowed command. No text reaches a shell.

The stages of a pipeline run one after another, and a program never sees a secret: a file that holds one is replaced
by a redacted copy, and what flows through a pipe is redacted too. Otherwise `cut` or `tr` could disguise a secret
before the filter on the output saw it.
"""

import os
import tempfile
from dataclasses import replace
from itertools import islice
from pathlib import Path

import anyio
import anyio.lowlevel

from ..memory.draft import Draft
from ..policies.secrets.filter import redact
from ..policies.shell.commands import CommandPolicy
from ..policies.shell.plan import Operand, Stage, Step
from ..policies.shell.programs import RULES
from ..policies.shell.searches import GLOBS, MAX_FILES, files_to_search, searched_folders
from ..policies.verdict import Denied
from ..settings.messages import say
from .files import Files
from .git.run import run_git
from .kernel.job import Job, Wall
from .kernel.process import MAX_OUTPUT, Result, run_job
from .kernel.wall import find_program

MAX_BINARY = 64 * 1024
"""Binary data is slow to scan for secrets."""

# The sandbox has applied these when it made the list of files.
_FILTERS = {"rg": GLOBS, "grep": ("-d", "-r", "--directories", "--exclude-dir", "--recursive")}


class Shell:
    def __init__(self, policy: CommandPolicy, wall: Wall, files: Files, draft: Draft, seconds: float) -> None:
        self._policy, self._wall, self._files, self._draft, self._seconds = policy, wall, files, draft, seconds

    async def run(self, command: str) -> str:
        verdict = self._policy.judge(command)
        if not verdict.allowed:
            raise Denied.of(verdict)
        for step in verdict.plan:  # so that a denial never comes after a part of the command took effect
            self._targets(step.stages[0])
        shown: list[str] = []
        status = 0
        with anyio.move_on_after(self._seconds) as deadline, tempfile.TemporaryDirectory() as copies:
            for step in verdict.plan:
                if step.joint == ";" or (status == 0) == (step.joint == "&&"):
                    status = await self._pipeline(step, Path(copies).resolve(), shown)
                if sum(map(len, shown)) > MAX_OUTPUT:
                    break
        if deadline.cancelled_caught:
            shown.append(say("read.slow", seconds=self._seconds))
        elif status:
            shown.append("\n" * (not "".join(shown).endswith("\n")) + say("shell.exit", status=status))
        return "".join(shown).lstrip("\n") if status else "".join(shown)

    async def _pipeline(self, step: Step, copies: Path, shown: list[str]) -> int:
        flowing = None
        for stage in step.stages:
            try:
                result = await self._stage(stage, flowing, copies)
            except (Denied, OSError) as problem:  # a file that is missing, binary or too large
                result = Result(2, errors=f"{stage.rule}: {problem}\n")
            output, errors = redact(result.output), redact(result.errors)
            flowing = errors + output if stage.errors == "merge" else output
            shown += [errors] * (stage.errors == "show")
            shown += [say("shell.overflow", limit=MAX_OUTPUT) + "\n"] * result.overflowed
        shown.append(flowing or "")
        return result.status

    async def _stage(self, stage: Stage, stdin: str | None, copies: Path) -> Result:
        scope = self._policy.scope
        if stage.rule in ("cd", "rm"):
            return self._remove(stage)
        program = find_program(stage.words[0], scope.roots)
        if program is None:
            return Result(127, errors=say("shell.not_installed", program=stage.words[0]) + "\n")
        if stage.words[0] == "git":
            return await run_git(program, self._wall, scope, self._files, stage)
        if stage.stdin and stage.stdin.path:
            stdin = self._files.text(stage.stdin.path, stage.stdin.word, MAX_BINARY)[0]
        inputs, rule = _Inputs(self._files, copies), RULES[stage.rule]
        argv = [program, *rule.always]
        if folders := searched_folders(stage, piped=stdin is not None):
            argv.append("-H")
            stage = await self._with_files(stage, folders, program)
            if not any(operand.role != "pattern" for operand in stage.operands):
                return Result(1)
            stage = replace(stage, flags=tuple(flag for flag in stage.flags if flag.name not in _FILTERS[rule.name]))
        flags = [word for flag in stage.flags for word in flag.words(inputs.word(flag.value) if flag.value else None)]
        operands = [inputs.word(operand) for operand in stage.operands]
        argv += [*operands, *flags] if rule.name in ("echo", "find") else [*flags, "--", *operands]
        result = await run_job(self._wall, Job(argv, stage.cwd, inputs.reads, scope.roots), stdin)
        errors = "".join(f"{rule.name}: {problem}\n" for problem in inputs.problems)
        errors += inputs.with_names(result.errors.replace(f"{program}:", f"{rule.name}:"))
        status = 2 if inputs.problems else result.status
        return replace(result, status=status, output=inputs.with_names(result.output), errors=errors)

    async def _with_files(self, stage: Stage, folders: list[Operand], program: str) -> Stage:
        """The search with each folder replaced by its readable text files."""
        types = {}
        if stage.rule == "rg" and stage.has("-t", "--type", "-T", "--type-not"):
            added = [
                word for flag in stage.flags if flag.name in ("--type-add", "--type-clear") for word in flag.words()
            ]
            listing = await run_job(self._wall, Job([program, "--no-config", *added, "--type-list"], stage.cwd))
            types = {
                line.partition(": ")[0]: line.partition(": ")[2].split(", ") for line in listing.output.split("\n")
            }
        found = (file for folder in folders for file in files_to_search(stage, folder, self._policy.scope, types))
        if len(files := list(islice(found, MAX_FILES + 1))) > MAX_FILES:
            raise Denied("read.too_many", limit=MAX_FILES)
        operands = [operand for operand in stage.operands if operand not in folders]
        for file in files:
            assert file.path
            await anyio.lowlevel.checkpoint()
            try:
                if not stage.has("--files"):
                    self._files.text(file.path, file.word)
            except Denied:
                continue
            operands.append(replace(file, role="name") if stage.has("--files") else file)
        return replace(stage, operands=tuple(operands))

    def _targets(self, stage: Stage) -> list[str]:
        """The files of the draft that an rm names. Raises if one of them may not be deleted."""
        paths = [self._draft.path(str(operand.path)) for operand in stage.operands if operand.role == "target"]
        return [self._draft.check_delete(path) if path in self._draft.files else path for path in paths]

    def _remove(self, stage: Stage) -> Result:
        errors = ""
        for path in self._targets(stage):
            if path in self._draft.files:
                self._draft.delete(path, say("shell.rm_reason"))
            elif not stage.has("-f"):
                errors += say("shell.rm_missing", path=path) + "\n"
        return Result(1 if errors else 0, errors=errors)


class _Inputs:
    """The files that one program is given. The kernel lets it read these, and no others."""

    def __init__(self, files: Files, copies: Path) -> None:
        self._files, self._copies = files, copies
        self._names: dict[str, str] = {}
        self.reads: list[Path] = []
        self.problems: list[Denied] = []
        """Why some were given as empty files, so that the program still reads the others."""

    def word(self, operand: Operand) -> str:
        path = operand.path
        if path is None or operand.role == "name" or not path.is_file():
            return operand.word
        if operand.role != "measured":
            try:
                text, differs = self._files.text(path, operand.word, MAX_BINARY)
            except Denied as problem:
                if operand.role == "plain":
                    raise
                text, differs = "", True
                self.problems.append(problem)
            if differs:
                path = Path(tempfile.mkdtemp(dir=self._copies), Path(operand.word).name)
                path.write_bytes(text.encode(errors="surrogateescape"))
                self._names[str(path)] = operand.word
        self.reads.append(path)
        return os.fspath(path) if str(path) in self._names else operand.word

    def with_names(self, output: str) -> str:
        for copy, name in self._names.items():
            output = output.replace(copy, name)
        return output
