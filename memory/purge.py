"""Clearing what was forgotten out of the history too: every run's copies and quotes, and held drafts."""

from dataclasses import replace

from ..policies.quotes import fold_text
from ..policies.writes import kind_of
from ..settings.messages import say
from .forget import Matches, without
from .links import links_in
from .run import Change, Run
from .statements import identity, statements_of
from .store import Memory
from .topic import parse
from .words import gist


def purge(memory: Memory, paths: set[str], matches: Matches) -> int:
    """Clear the files `paths`, and the text that matches. Returns how many runs held some of it."""
    with memory.locked():
        runs, files = memory.ledger.newest(), memory.snapshot().files
        scrubber = _Scrubber(runs, files, paths, matches)
        touched = [run for run in runs if scrubber.scrub(run)]
        with memory.ledger.transaction():
            for run in touched:
                memory.ledger.save(run, settle=False)
        memory.ledger.compact()
    return len(touched)


class _Scrubber:
    def __init__(self, runs: list[Run], files: dict[str, str], paths: set[str], matches: Matches) -> None:
        copies = [(c.path, text) for run in runs for c in run.changes for text in (c.before, c.after) if text]
        topics = [(path, text) for path, text in copies if kind_of(path) == "memory"]
        paths = paths | {path for path, text in topics if path not in files and (matches(path) or matches(text))}
        for run in runs:  # newest first, so that a chain of merges is followed back to its start
            paths |= {source for source, target in run.moved if target in paths and source not in files}
        said = {s for path, text in topics for s in statements_of(path, text) if path in paths or matches(s)}
        said |= {parse(text).get("description") for path, text in topics if path in paths} - {""}
        standing = fold_text("\n".join(files.values()))
        self._gone = {identity(statement) for statement in said if identity(statement) not in standing}
        self._paths, self._matches = paths - set(files), matches

    def scrub(self, run: Run) -> bool:
        before = repr(run)
        changes = [self._change(change) for change in run.changes if change.path not in self._paths]
        touched = {change.path for change in run.changes if change not in changes}
        run.changes = [change for change in changes if change.before != change.after]
        run.quotes = [[path, q] for path, q in run.quotes if not self._echoes(path, q, path in touched)]
        run.dropped = ["" if self._holds(statement) else statement for statement in run.dropped]
        run.moved, run.pairs = (
            [p for p in pairs if not self._paths.intersection(p)] for pairs in (run.moved, run.pairs)
        )
        prose = [
            run.reason,
            *run.notes,
            *run.reasons,
            *run.reasons.values(),
            *(v for d in run.denied for v in d.values()),
        ]
        if repr(run) == before and not any(map(self._names, prose)):
            return False
        # A model may have put it into any words, so all of the run's free text goes.
        run.reason, run.notes, run.reasons = say("person.purged_run"), [], {}
        run.denied = [{"tool": "-", "rule": denial["rule"], "reason": ""} for denial in run.denied]
        if run.status == "held":
            run.status, run.changes, run.quotes = "rejected", [], []
        return True

    def _change(self, change: Change) -> Change:
        def is_gone(text: str) -> bool:
            return self._holds(text) or any(link.path in self._paths for link in links_in(text, change.path))

        before, after = (text and without(change.path, text, is_gone) for text in (change.before, change.after))
        return replace(change, before=before, after=after)

    def _holds(self, text: str) -> bool:
        folded = identity(text)
        return self._matches(text) or any(gone == folded or (len(gone) >= 12 and gone in folded) for gone in self._gone)

    def _names(self, text: str) -> bool:
        return self._holds(text) or any(path in text for path in self._paths)

    def _echoes(self, path: str, quote: str, is_touched: bool) -> bool:
        """A quote is seldom worded as its memory is, so in a file that lost a statement a likeness is enough."""
        alike = (gist(gone).words for gone in self._gone if is_touched)
        return (
            path in self._paths
            or self._holds(quote)
            or any(len(w & gist(quote).words) * 2 >= len(w) > 0 for w in alike)
        )
