"""Printing. Whatever is shown is redacted first, and cannot steer the terminal."""

import difflib
import json
import re
import shlex
from collections.abc import Iterable, Iterator
from datetime import datetime

import click

from ..jobs.reports.news import headline
from ..memory.format.lines import bare_lines
from ..memory.format.statements import shorten, statements_of
from ..memory.run import Change, Run
from ..policies.secrets.filter import redact
from ..policies.writes import kind_of
from ..settings.messages import say

COLOURS = {"committed": "green", "held": "yellow", "proposed": "cyan", "failed": "red"}
_SIGNS = {"create": ("+", "green"), "update": ("~", "yellow"), "delete": ("-", "red")}
_CONTROLS = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")


def harmless(text: str) -> str:
    """For our own rules, whose names of credential files would be taken for secrets."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def visible(text: str) -> str:
    return harmless(redact(text))


def line(text: str = "", colour: str | None = None, bold: bool = False) -> None:
    click.secho(visible(text), fg=colour, bold=bold or None)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode())


def print_error(message: str) -> None:
    click.echo(f"dreamward: {' '.join(visible(message).splitlines())}", err=True)


def print_notes(notes: Iterable[str], most: int = 12) -> None:
    notes = list(dict.fromkeys(notes))
    for note in notes[:most]:
        line(f"{say('cli.note')} {note}", "yellow")
    if len(notes) > most:
        line(say("cli.more_notes", count=len(notes) - most))


def _same_place() -> str:
    """The options with which the next command finds this run."""
    given = click.get_current_context().params
    options = {"--project": given.get("project"), "--memory-dir": given.get("memory_dir")}
    return "".join(f" {name} {shlex.quote(value)}" for name, value in options.items() if value not in (None, "."))


def finish(run: Run, as_json: bool, notes: Iterable[str] = (), can_undo: bool = True) -> int:
    """Print the run that a command made, and give the command's exit code."""
    notes = [*notes, *run.notes]
    if as_json:
        print_json(run.to_json() | {"notes": [redact(note) for note in notes]})
    if run.status == "failed":
        print_error(run.reason)
        return 1
    if not as_json:
        line(headline(run), COLOURS.get(run.status), bold=True)
        for change in run.changes[:30]:
            _print_change(change)
        if len(run.changes) > 30:
            line("  " + say("cli.more_changes", count=len(run.changes) - 30))
        if run.denied:
            line(say("cli.denials", count=len(run.denied), run=run.id))
        print_pairs(run)
        print_notes(notes)
        if run.status == "held" or (run.status == "committed" and can_undo):
            line(say(f"cli.next_{run.status}", run=run.id + _same_place()))
    return 0


def when(run: Run) -> str:
    return f"{datetime.fromtimestamp(run.started):%Y-%m-%d %H:%M}"


def print_pairs(run: Run) -> None:
    if run.pairs:
        line(say("dream.pairs"))
    for first, second, kind in run.pairs:
        line("  " + say(f"dream.{kind}", first=first, second=second))


def print_details(run: Run) -> None:
    line(headline(run), COLOURS.get(run.status), bold=True)
    price = "" if run.cost is None else f", ${run.cost:.4f}"
    line(f"{when(run)}  {run.model}  {say('cli.usage_line', **run.usage)}{price}" if run.model else when(run))
    if run.undone_by:
        line(say("cli.undone_by", run=run.undone_by), "yellow")
    for change in run.changes:
        line()
        for text in diff_of(change):
            heading = text.startswith(("--- ", "+++ "))
            line(text, None if heading else {"+": "green", "-": "red", "@": "cyan"}.get(text[:1]), bold=heading)
        for quote in (quote for path, quote in run.quotes if path == change.path):
            line(say("cli.quote", quote=quote), "cyan")
        if change.path in run.reasons:
            line(say("cli.deleted_because", reason=run.reasons[change.path]), "cyan")
    sections = {
        "dropped": list(filter(None, run.dropped)),
        "denied": [f"{denial['tool']} [{denial['rule']}] {denial['reason']}" for denial in run.denied],
    }
    for name, items in sections.items():
        if items:
            line("\n" + say(f"cli.{name}"), bold=True)
            line("\n".join(f"  {item}" for item in items))
    print_pairs(run)
    print_notes(run.notes, most=len(run.notes))


def diff_of(change: Change) -> Iterator[str]:
    """Whole files are redacted before they are compared, as a secret may be known only by the lines around it."""
    before, after = (bare_lines(redact(text or "")) for text in (change.before, change.after))
    old = "/dev/null" if change.before is None else f"a/{change.path}"
    new = "/dev/null" if change.after is None else f"b/{change.path}"
    yield from list(difflib.unified_diff(before, after, old, new, lineterm="")) or [f"--- {old}", f"+++ {new}"]


def _print_change(change: Change) -> None:
    sign, colour = _SIGNS[change.op]
    line(f"  {sign} {change.path}", colour)
    if kind_of(change.path) != "index":
        before, after = (statements_of(change.path, redact(text or "")) for text in (change.before, change.after))
        moves = [f"- {s}" for s in before if s not in after] + [f"+ {s}" for s in after if s not in before]
        for text in moves[:4] + ["…"] * (len(moves) > 4):
            line(f"      {shorten(text, 160)}")
