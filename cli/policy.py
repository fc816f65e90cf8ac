"""`policy`: what a security reviewer asks for."""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path

import click

from ..agents.helper import load_helper, switched_on
from ..agents.permissions import permissions, protection
from ..agents.verdicts import judge_of
from ..memory.draft import Draft
from ..memory.folder import Snapshot, read_folder
from ..memory.run import Run
from ..policies.injection import find_instructions
from ..policies.secrets.filter import find_secrets, redact
from ..policies.verdict import Denied, Verdict
from ..sandbox.kernel.wall import host_shell
from ..sandbox.memory_tools import MemoryTools
from ..settings.errors import InputError
from ..settings.messages import say
from .base import Where, command
from .completion import files
from .help import Group
from .output import harmless, line, print_json, print_notes
from .policy_text import as_markdown, as_text
from .tables import print_table


@command("show", "policy_show")
@click.argument("helpers", nargs=-1, type=Path, metavar="[HELPER.md]...", shell_complete=files)
@click.option("--format", "style", type=click.Choice(["text", "markdown", "json"]), default="text")
def show(where: Where, helpers: tuple[Path, ...], style: str) -> None:
    project = where.project()
    chosen = [load_helper(file) for file in helpers] or switched_on(project.settings)
    found = permissions(project, project.locate(where.memory_dir).directory, chosen)
    if where.as_json or style == "json":
        print_json(found)
    else:
        click.echo(harmless(as_markdown(found) if style == "markdown" else as_text(found)))


@command("check", "policy_check", examples=["policy check -- 'git log --oneline | head -5'"])
@click.argument("text", required=False, metavar="-- COMMAND", help="shell_command")
@click.option("--shell", type=click.Choice(["bash", "pwsh"]))
@click.option("--batch", is_flag=True)
def check(where: Where, text: str | None, shell: str | None, batch: bool) -> int:
    if batch == (text is not None):
        raise InputError("cli.check_usage")
    project = where.project()
    memory = project.locate(where.memory_dir).directory
    judge = judge_of(project, memory, shell or host_shell())
    if text is None:
        folder = cache(lambda: read_folder(project.scope(memory).memory))
        for entry in sys.stdin.buffer:
            print_json(_shown(_judge_line(entry, judge, folder)))
        return 0
    verdict = judge(text)
    if where.as_json:
        print_json(_shown(verdict))
    else:
        line(f"{_shown(verdict)['verdict']} [{verdict.rule}] {verdict.reason}", "green" if verdict.allowed else "red")
    return 0 if verdict.allowed else 1


@command("selftest", "policy_selftest")
def selftest(where: Where) -> int:
    from ..sandbox.selftest import selftest as attempt_all

    settings = where.project().settings
    attempts = attempt_all(settings)
    passed = not any(attempt.outcome in ("escaped", "broken") for attempt in attempts)
    if where.as_json:
        print_json({"passed": passed, "protection": protection(settings), "attempts": list(map(asdict, attempts))})
    else:
        colours = {"stopped": "green", "works": "green", "skipped": "yellow"}
        rows = [
            (
                say(f"policy.try_{a.name}"),
                (say(f"policy.{a.outcome}"), colours.get(a.outcome, "red")),
                say(f"policy.{a.wall}"),
                a.detail,
            )
            for a in attempts
        ]
        print_table(say("policy.selftest_columns").split(","), rows)
        line(f"\n{say('policy.passed' if passed else 'policy.not_passed')} {protection(settings)}")
    return 0 if passed else 1


@command("scan", "policy_scan")
@click.option("--strict", is_flag=True)
def scan(where: Where, strict: bool) -> int:
    project = where.project()
    folder = read_folder(project.scope(project.locate(where.memory_dir).directory).memory)
    findings = list(_findings(folder))
    if where.as_json:
        print_json(
            {"files": len(folder.files), "findings": findings, "not_read": list(map(redact, folder.problems.values()))}
        )
    else:
        for finding in findings:
            line(say(f"policy.found_{finding['finding']}", **finding), "red")
        print_notes(folder.problems.values(), most=len(folder.problems))
        line(say("policy.scanned", files=len(folder.files), count=len(findings), folder=folder.folder))
    return 1 if strict and (findings or folder.problems) else 0


policy = Group("policy", help="policy", commands=[show, check, selftest, scan])


def _judge_line(entry: bytes, judge: Callable[[str], Verdict], folder: Callable[[], Snapshot]) -> Verdict:
    try:
        question = json.loads(entry)
    except (ValueError, RecursionError):
        question = None
    match question:
        case {"command": str(text)} if "path" not in question:
            return judge(text)
        case {"path": str(path), "content": str(content)} if "command" not in question:
            try:
                MemoryTools(Draft(folder(), Run("dream")), None).write(path, content)
            except Denied as denial:
                return denial.verdict
            return Verdict(True, "write.allowed", say("write.allowed"))
    return Denied("shell.malformed").verdict


def _shown(verdict: Verdict) -> dict[str, str]:
    return verdict.to_json() | ({} if verdict.allowed else {"reason": redact(verdict.reason)})


def _findings(folder: Snapshot) -> Iterator[dict[str, object]]:
    for path, text in folder.files.items():
        for secret in find_secrets(text):
            number = text.count("\n", 0, secret.start) + 1
            yield {"path": redact(path), "line": number, "finding": "secret", "kind": secret.kind}
        for instruction in find_instructions(text):
            yield {"path": redact(path), "line": instruction.line, "finding": "instruction", "kind": instruction.kind}
