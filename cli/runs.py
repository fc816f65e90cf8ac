"""A run as the terminal shows it: in short after the command that made it, and in full for `show` and `review`."""

import shlex
from collections.abc import Iterable

import click

from ..jobs.reports.news import headline
from ..memory.format.index import Indexes
from ..memory.format.links import links_in, same_name
from ..memory.format.statements import shorten
from ..memory.format.topic import parse
from ..memory.health import some_of
from ..memory.run import Change, Run
from ..memory.timeline import gist_of
from ..policies.secrets.filter import redact
from ..policies.writes import kind_of
from ..settings.messages import say
from .output import diff_of, line, print_diff, print_error, print_json, print_notes, when

COLOURS = {"committed": "green", "held": "yellow", "proposed": "cyan", "failed": "red"}
SIGNS = {"create": "+", "update": "~", "delete": "-"}
_SIGN_COLOURS = {"create": "green", "update": "yellow", "delete": "red"}
MOST_CHANGES, MOST_STATEMENTS, MOST_PAIRS = 30, 4, 8
"""In the short form."""


def finish(run: Run, as_json: bool, notes: Iterable[str] = (), can_undo: bool = True) -> int:
    """Print the run that a command made, and give the command's exit code."""
    notes = [*notes, *run.notes]
    if as_json:
        print_json(run.to_json() | {"notes": [redact(note) for note in notes]})
    if run.status == "failed":
        print_error(run.reason)
        return 1
    if not as_json:
        _print_short(run)
        print_notes(notes)
        if run.status == "held" or (run.status == "committed" and can_undo):
            line(say(f"cli.next_{run.status}", run=run.id + _same_place()))
    return 0


def print_changes(changes: list[Change], run: Run) -> None:
    for change in changes:
        line(f"  {SIGNS[change.op]} {change.path}", _SIGN_COLOURS[change.op])
        for text in _explained(change, run):
            line(f"      {text}")


def print_suggestion(run: Run) -> None:
    """All that it would say, without the frontmatter and index line that go with it."""
    line(headline(run), COLOURS[run.status], bold=True)
    line(when(run))
    for change in run.changes:
        if kind_of(change.path) != "index":
            gist = gist_of(change)
            line(f"\n{change.path}", bold=True)
            print_diff([*(f"- {text}" for text in gist.removed), *(f"+ {text}" for text in gist.added)], "  ")
            _print_quotes(run, change.path)


def print_details(run: Run) -> None:
    line(headline(run), COLOURS.get(run.status), bold=True)
    facts = [when(run), run.model]
    if run.usage["requests"]:
        facts.append(say("cli.usage_line", **run.usage) + ("" if run.cost is None else f", ${run.cost:.4f}"))
    line("  ".join(facts).rstrip())
    if run.undone_by:
        line(say("cli.undone_by", run=run.undone_by), "yellow")
    for change in run.changes:
        line()
        print_diff(diff_of(change))
        _print_quotes(run, change.path)
        if change.path in run.reasons:
            line(say("cli.deleted_because", reason=run.reasons[change.path]), "cyan")
    _print_list("cli.dropped", list(filter(None, run.dropped)))
    _print_list("cli.denied", [f"{denial['tool']} [{denial['rule']}] {denial['reason']}" for denial in run.denied])
    _print_pairs(run.pairs)
    print_notes(run.notes, most=len(run.notes))


def in_full(run: Run) -> dict[str, object]:
    return run.to_json() | {
        "diff": "".join(f"{text}\n" for change in run.changes for text in diff_of(change)),
        "quotes": [{"path": path, "quote": redact(quote)} for path, quote in run.quotes],
        "deleted_because": run.reasons,
        "dropped": run.dropped,
        "denials": run.denied,
    }


def status_of(run: Run) -> str:
    return say("cli.status_undone" if run.undone_by else f"cli.status_{run.status}")


def _print_short(run: Run) -> None:
    line(headline(run), COLOURS.get(run.status), bold=True)
    print_changes(run.changes[:MOST_CHANGES], run)
    _print_rest(run, len(run.changes) - MOST_CHANGES)
    if run.denied:
        line(say("cli.denials", count=len(run.denied), run=run.id + _same_place()))
    _print_pairs(run.pairs[:MOST_PAIRS])
    _print_rest(run, len(run.pairs) - MOST_PAIRS)


def _explained(change: Change, run: Run) -> list[str]:
    if kind_of(change.path) == "index":
        return _index_repairs(run) if change.path.upper() == "MEMORY.MD" else []
    gist = gist_of(change)
    moves = [*(f"- {text}" for text in gist.removed), *(f"+ {text}" for text in gist.added)]
    shown = [shorten(text, 160) for text in moves[:MOST_STATEMENTS]]
    if len(moves) > MOST_STATEMENTS:
        shown.append("…")
    if change.before and change.after and parse(change.before).body.strip() == parse(change.after).body.strip():
        shown.append(say("cli.only_frontmatter"))
    if change.path in run.reasons and not run.by_person:
        shown.append(say("cli.deleted_because", reason=run.reasons[change.path]))
    return shown


def _index_repairs(run: Run) -> list[str]:
    """The links that came or went, other than with their files. A move to another part of the index is neither."""
    indexes = [change for change in run.changes if kind_of(change.path) == "index"]
    before = Indexes({change.path: change.before or "" for change in indexes}, "MEMORY.md")
    after = Indexes({change.path: change.after or "" for change in indexes}, "MEMORY.md")
    expected = {change.path for change in run.changes if change.op != "update"}
    moves = {"cli.now_listed": _linked_only_in(after, before), "cli.not_listed": _linked_only_in(before, after)}
    repairs = {key: sorted(paths - expected) for key, paths in moves.items()}
    return [say(key, count=len(paths), paths=some_of(paths)) for key, paths in repairs.items() if paths]


def _linked_only_in(one: Indexes, other: Indexes) -> set[str]:
    """Only lines that differ are read for their links, as an index may have thousands."""
    paths: set[str] = set()
    for file, lines in one.lines.items():
        for text in set(lines).difference(other.lines.get(file, ())):
            paths.update(link.path for link in links_in(text, file) if link.path)
    listed = other.listed(paths)
    return {path for path in paths if same_name(path) not in listed}


def _print_rest(run: Run, count: int) -> None:
    if count > 0:
        line("  " + say("cli.more_in_show", count=count, run=run.id + _same_place()))


def _print_quotes(run: Run, wanted: str) -> None:
    for path, quote in run.quotes:
        if path == wanted:
            line(say("cli.quote", quote=quote), "cyan")


def _print_list(heading: str, items: list[str]) -> None:
    if items:
        line("\n" + say(heading), bold=True)
        line("\n".join(f"  {item}" for item in items))


def _print_pairs(pairs: list[list[str]]) -> None:
    if pairs:
        line(say("dream.pairs"))
    for first, second, kind in pairs:
        line("  " + say(f"dream.{kind}", first=first, second=second))


def _same_place() -> str:
    """The options with which the next command finds this run."""
    given = click.get_current_context().params
    options = {"--project": given.get("project"), "--memory-dir": given.get("memory_dir")}
    return "".join(f" {name} {shlex.quote(value)}" for name, value in options.items() if value not in (None, "."))
