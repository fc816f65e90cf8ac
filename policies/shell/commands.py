"""The verdict on a shell command. It runs nothing, and whatever it does not know it denies."""

from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from ...settings.messages import say
from ..reads import Scope
from ..verdict import Denied, Verdict
from .globs import Expander
from .operands import check_operand
from .plan import Operand, Plan, Stage, Step
from .programs import GIT_SWITCHES, RULES, Rule, sort_words
from .searches import check_selection
from .syntax import Simple, parse


@dataclass(frozen=True)
class CommandPolicy:
    scope: Scope
    may_delete: bool
    denied_programs: tuple[str, ...] = ()

    def rules(self) -> dict[str, Rule]:
        """The rules in force."""
        return {name: rule for name, rule in RULES.items() if rule.in_force(self.may_delete, self.denied_programs)}

    def judge(self, command: str) -> Verdict:
        try:
            plan = self._plan(command)
        except Denied as denial:
            return denial.verdict
        except (OSError, ValueError) as error:  # a path that the system cannot even look at
            return Denied("shell.unjudged", cause=getattr(error, "strerror", error)).verdict
        rule = "shell.deletes" if any(step.stages[0].rule == "rm" for step in plan) else "shell.reads"
        return Verdict(True, rule, say(rule), plan)

    def _plan(self, command: str) -> Plan:
        """Each step is judged in the one folder that it can run in. A state is a folder, and whether all is well."""
        steps, expander = [], Expander(self.scope)
        states = {(self.scope.start, True)}
        for joint, pipeline in parse(command):
            runs = {(cwd, ok) for cwd, ok in states if joint == ";" or ok == (joint == "&&")}
            folders = {cwd for cwd, _ in runs or states}
            if len(folders) > 1:
                raise Denied("shell.cd_unsure")
            cwd = folders.pop()
            stages = tuple(self._stage(simple, cwd, expander) for simple in pipeline)
            for position, stage in enumerate(stages):
                check_selection(stage, self.scope, piped=position > 0)
            if len(stages) > 1 and any(stage.rule in ("cd", "rm") for stage in stages):
                raise Denied("shell.piped")
            if runs:
                moved = stages[0].operands[0].path if stages[0].rule == "cd" else None
                states = states - runs | ({(moved, True)} if moved else {(cwd, True), (cwd, False)})
            steps.append(Step(joint, stages))
        return tuple(steps)

    def _stage(self, simple: Simple, cwd: Path, expander: Expander) -> Stage:
        rule, used = self._rule([word.text for word in simple.words])
        if rule.name == "rm" and any(word.glob for word in simple.words):
            raise Denied("shell.rm_glob")
        expanded = [expander.expand(word, cwd) for word in simple.words[used:]]
        words = [text for texts in expanded for text in texts]
        matches = {text for texts in expanded if len(texts) > 1 for text in texts}
        flags, operands = sort_words(rule, words)
        if rule.name in ("cd", "rm") and not operands:
            raise rule.deny("shell.value", word=rule.name)
        if rule.name.startswith("git") and not (self.scope.reads_project and cwd.is_relative_to(self.scope.project)):
            raise Denied("shell.git_outside", path=cwd)
        if rule.name == "git blame" and (magic := [one.word for one in operands if one.word.startswith(":")]):
            raise Denied("shell.git_object", word=magic[0])  # it takes `:!x/../y` for the file y
        return Stage(
            rule.name,
            (*(word.text for word in simple.words[:used]), *words),
            tuple(replace(f, value=check_operand(f.value, self.scope, cwd)) if f.value else f for f in flags),
            tuple(check_operand(operand, self.scope, cwd, matches) for operand in operands),
            cwd,
            check_operand(Operand("stdin", simple.stdin.text), self.scope, cwd) if simple.stdin else None,
            simple.errors,
        )

    def _rule(self, words: list[str]) -> tuple[Rule, int]:
        """The rule, and how many words name it."""
        used = 2 + len(list(takewhile(GIT_SWITCHES.__contains__, words[1:]))) if words[0] == "git" else 1
        name = words[0] if used == 1 else f"git {''.join(words[used - 1 : used])}"
        if name == "rm" and not self.may_delete:
            raise Denied("write.no_delete")
        if name not in RULES or " " in words[0] or not RULES[name].in_force(self.may_delete, self.denied_programs):
            others = [other for other in self.rules() if other.startswith("git ") == (used > 1)]
            raise Denied("shell.program", program=name, programs=", ".join(others) or "-")
        return RULES[name], used
