"""From a shell command to a plan, or a denial. It runs nothing, and whatever it does not know it denies."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path

from ...settings.messages import say
from ..reads import Scope
from ..verdict import Denied, Verdict
from .arguments import sort_words
from .git_words import check_git_command
from .globs import Expander
from .operands import check_operand
from .plan import Joint, Operand, Plan, Stage, Step
from .programs import GIT_SWITCHES, Rule, rules_in_force
from .searches import check_selection
from .syntax import Simple, parse

_State = tuple[Path, bool]
"""One way in which the steps so far may have ended: in which folder, and whether well."""


class CommandPolicy:
    def __init__(self, scope: Scope, may_delete: bool, denied_programs: Sequence[str] = ()) -> None:
        self.scope, self._may_delete = scope, may_delete
        self._rules = rules_in_force(may_delete, denied_programs)

    def judge(self, command: str) -> Verdict:
        try:
            plan = self.plan(command)
        except Denied as denial:
            return denial.verdict
        rule = "shell.deletes" if any(step.stages[0].rule == "rm" for step in plan) else "shell.reads"
        return Verdict(True, rule, say(rule))

    def plan(self, command: str) -> Plan:
        """What the sandbox runs in the command's place. Raises `Denied` if there is nothing that it may run."""
        try:
            return self._steps(parse(command))
        except (OSError, ValueError) as error:  # a path that the system cannot even look at
            raise Denied("shell.unjudged", cause=getattr(error, "strerror", error)) from None

    def _steps(self, pipelines: list[tuple[Joint, list[Simple]]]) -> Plan:
        """A `cd` may be skipped, so each step is judged only if there is just one folder that it can run in."""
        steps, expander = [], Expander(self.scope)
        states: set[_State] = {(self.scope.start, True)}
        for joint, pipeline in pipelines:
            reached = {(cwd, went_well) for cwd, went_well in states if joint == ";" or went_well == (joint == "&&")}
            folders = {cwd for cwd, _ in reached or states}
            if len(folders) > 1:
                raise Denied("shell.cd_unsure")
            stages = self._pipeline(pipeline, folders.pop(), expander)
            if reached:
                states = (states - reached) | _endings(stages[0])
            steps.append(Step(joint, stages))
        return tuple(steps)

    def _pipeline(self, pipeline: list[Simple], cwd: Path, expander: Expander) -> tuple[Stage, ...]:
        stages = tuple(self._stage(simple, cwd, expander) for simple in pipeline)
        for position, stage in enumerate(stages):
            check_selection(stage, self.scope, piped=position > 0)
        if len(stages) > 1 and any(stage.rule in ("cd", "rm") for stage in stages):
            raise Denied("shell.piped")
        return stages

    def _stage(self, simple: Simple, cwd: Path, expander: Expander) -> Stage:
        rule, naming = self._rule([word.text for word in simple.words])
        if rule.name == "rm" and any(word.glob for word in simple.words):
            raise Denied("shell.rm_glob")
        expansions = [expander.expand(word, cwd) for word in simple.words[len(naming) :]]
        arguments = [text for texts in expansions for text in texts]
        among_matches = {text for texts in expansions if len(texts) > 1 for text in texts}
        flags, operands = sort_words(rule, arguments)
        if naming[0] == "git":
            check_git_command(rule.name, operands, self.scope, cwd)
        flags = [replace(f, value=check_operand(f.value, self.scope, cwd)) if f.value else f for f in flags]
        operands = [check_operand(operand, self.scope, cwd, among_matches) for operand in operands]
        stdin = check_operand(Operand("stdin", simple.stdin.text), self.scope, cwd) if simple.stdin else None
        return Stage(rule.name, (*naming, *arguments), tuple(flags), tuple(operands), cwd, stdin, simple.errors)

    def _rule(self, words: list[str]) -> tuple[Rule, list[str]]:
        """The rule, and the words that name it: `ls`, or `git --no-pager log`."""
        name, length, is_git = words[0], 1, words[0] == "git"
        if is_git:
            after_switches = list(dropwhile(lambda word: word in GIT_SWITCHES, words[1:]))
            name = " ".join(["git", *after_switches[:1]])
            length = len(words) - len(after_switches) + 1
        if name == "rm" and not self._may_delete:
            raise Denied("write.no_delete")
        if name not in self._rules or " " in words[0]:  # 'git log' in quotes is another program
            others = [other for other in self._rules if other.startswith("git ") == is_git]
            raise Denied("shell.program", program=name, programs=", ".join(others or self._rules) or "-")
        return self._rules[name], words[:length]


def _endings(stage: Stage) -> set[_State]:
    """A checked `cd` cannot fail. Anything else may."""
    if stage.rule == "cd" and (folder := stage.operands[0].path):
        return {(folder, True)}
    return {(stage.cwd, True), (stage.cwd, False)}
