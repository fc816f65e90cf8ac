"""Running the plan of an allowed command. No text reaches a shell.

The stages of a pipeline run one after another, and a program never sees a secret: a file that holds one is replaced
by a redacted copy, and what flows through a pipe is redacted too. Otherwise `cut` or `tr` could disguise a secret
before the filter on the output saw it.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import anyio

from ..memory.draft import Draft
from ..policies.secrets.filter import redact
from ..policies.shell.commands import CommandPolicy
from ..policies.shell.plan import Operand, Stage, Step
from ..policies.shell.programs import RULES
from ..policies.shell.searches import searched_folders
from ..policies.verdict import Denied
from ..settings.messages import say
from .files import Files
from .git.run import run_git
from .kernel.job import Job, Wall
from .kernel.process import MAX_OUTPUT, Result, run_job
from .kernel.wall import find_program
from .searches import file_types, with_files

MAX_BINARY = 64 * 1024
"""Binary data is slow to scan for secrets."""


class Shell:
    def __init__(self, policy: CommandPolicy, wall: Wall, files: Files, draft: Draft, seconds: float) -> None:
        self._policy, self._wall, self._files, self._draft, self._seconds = policy, wall, files, draft, seconds

    async def run(self, command: str) -> str:
        plan = self._policy.plan(command)
        for step in plan:  # so that a denial never comes after a part of the command took effect
            self._targets(step.stages[0])
        shown: list[str] = []
        status = 0
        with anyio.move_on_after(self._seconds) as deadline, tempfile.TemporaryDirectory() as copies:
            for step in plan:
                if step.joint == ";" or (status == 0) == (step.joint == "&&"):
                    status = await self._pipeline(step, Path(copies).resolve(), shown)
                if sum(map(len, shown)) > MAX_OUTPUT:
                    break
        text = "".join(shown)
        if deadline.cancelled_caught:
            return text + say("read.slow", seconds=self._seconds)
        if status:
            return (text.removesuffix("\n") + "\n" + say("shell.exit", status=status)).lstrip("\n")
        return text

    async def _pipeline(self, step: Step, copies: Path, shown: list[str]) -> int:
        flowing = None
        for stage in step.stages:
            try:
                result = await self._stage(stage, flowing, copies)
            except (Denied, OSError) as problem:  # a file that is missing, binary or too large
                result = Result(2, errors=f"{stage.rule}: {problem}\n")
            output, errors = redact(result.output), redact(result.errors)
            flowing = errors + output if stage.errors == "merge" else output
            if stage.errors == "show":
                shown.append(errors)
            if result.overflowed:
                shown.append(say("shell.overflow", limit=MAX_OUTPUT) + "\n")
        shown.append(flowing or "")
        return result.status

    async def _stage(self, stage: Stage, stdin: str | None, copies: Path) -> Result:
        scope, name = self._policy.scope, stage.words[0]
        if name == "cd":  # the plan has followed it
            return Result(0)
        if name == "rm":
            return self._remove(stage)
        program = find_program(name, untrusted=(scope.checkout, scope.project, scope.memory))
        if program is None:
            return Result(127, errors=say("shell.not_installed", program=name) + "\n")
        if name == "git":
            return await run_git(program, self._wall, scope, self._files, stage)
        if stage.stdin and stage.stdin.path:
            stdin, _ = self._files.text(stage.stdin.path, stage.stdin.word, MAX_BINARY)
        argv = [program, *RULES[name].always]
        if folders := searched_folders(stage, piped=stdin is not None):
            stage = await with_files(stage, folders, scope, self._files, await file_types(stage, program, self._wall))
            if all(operand.role == "pattern" for operand in stage.operands):
                return Result(1)  # with no file, it would search this folder or its input
            argv.append("-H")
        return await self._program(argv, stage, stdin, _Inputs(self._files, copies))

    async def _program(self, argv: list[str], stage: Stage, stdin: str | None, inputs: "_Inputs") -> Result:
        flags = [word for flag in stage.flags for word in flag.words(inputs.word(flag.value) if flag.value else None)]
        operands = [inputs.word(operand) for operand in stage.operands]
        knows_dashes = RULES[stage.rule].style not in ("text", "find")
        arguments = [*flags, "--", *operands] if knows_dashes else [*operands, *flags]
        job = Job([*argv, *arguments], stage.cwd, reads=inputs.reads, lists=self._policy.scope.roots)
        result = await run_job(self._wall, job, stdin)
        errors = "".join(f"{stage.rule}: {problem}\n" for problem in inputs.problems)
        errors += inputs.with_names(result.errors.replace(f"{argv[0]}:", f"{stage.rule}:"))
        status = 2 if inputs.problems else result.status
        return replace(result, status=status, output=inputs.with_names(result.output), errors=errors)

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
        """What to pass for an operand: its own word, or the path of a redacted copy."""
        path = operand.path
        if path is None or operand.role == "name" or not path.is_file():
            return operand.word
        text = None if operand.role == "measured" else self._stand_in(path, operand)
        if text is None:
            self.reads.append(path)
            return operand.word
        copy = Path(tempfile.mkdtemp(dir=self._copies), Path(operand.word).name)
        copy.write_bytes(text.encode(errors="surrogateescape"))
        self.reads.append(copy)
        self._names[str(copy)] = operand.word
        return str(copy)

    def with_names(self, output: str) -> str:
        for copy, name in self._names.items():
            output = output.replace(copy, name)
        return output

    def _stand_in(self, path: Path, operand: Operand) -> str | None:
        """The text to give in the file's place, if it may not be read as it is."""
        try:
            text, held_a_secret = self._files.text(path, operand.word, MAX_BINARY)
        except Denied as problem:
            if operand.role == "plain":
                raise
            self.problems.append(problem)
            return ""
        return text if held_a_secret else None
