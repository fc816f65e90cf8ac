"""Printing. Whatever is shown is redacted first, and cannot steer the terminal."""

import difflib
import json
import re
from collections.abc import Iterable
from datetime import datetime

import click

from ..memory.format.lines import bare_lines
from ..memory.run import Change, Run
from ..policies.secrets.filter import redact
from ..settings.messages import say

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


def print_diff(lines: Iterable[str], indent: str = "") -> None:
    for text in lines:
        if text.startswith(("--- ", "+++ ")):
            line(indent + text, bold=True)
        else:
            line(indent + text, {"+": "green", "-": "red", "@": "cyan"}.get(text[:1]))


def diff_of(change: Change) -> list[str]:
    """Whole files are redacted before they are compared, as a secret may be known only by the lines around it."""
    before, after = (bare_lines(redact(text or "")) for text in (change.before, change.after))
    old = "/dev/null" if change.before is None else f"a/{change.path}"
    new = "/dev/null" if change.after is None else f"b/{change.path}"
    return list(difflib.unified_diff(before, after, old, new, lineterm="")) or [f"--- {old}", f"+++ {new}"]


def when(run: Run) -> str:
    return f"{datetime.fromtimestamp(run.started):%Y-%m-%d %H:%M}"
