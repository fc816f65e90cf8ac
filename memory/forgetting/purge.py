"""Clearing what was forgotten out of our state: every run's copies and quotes, held drafts, the search index,
and the conversations that were captured for maintenance.
"""

import re
from dataclasses import replace

from ...policies.quotes import fold_text
from ...policies.writes import kind_of
from ...settings.messages import say
from ..cards.captured import Captured
from ..format.lines import bare_lines
from ..format.links import links_in
from ..format.prose import pieces
from ..format.statements import identity, prose_of
from ..format.topic import parse, set_field
from ..likeness.words import content_words
from ..meaning.reading import read
from ..meaning.word import EXACT
from ..run import Change, Run
from ..search.find import erase
from ..state.retention import EXPIRED
from ..store import Memory
from .forget import is_emptied, is_named_for, without
from .matching import Matches, containing


def purge(memory: Memory, paths: set[str], matches: Matches, dry_run: bool = False) -> int:
    """Clear the files `paths`, and the text that matches. Returns how many runs and captured turns held some of it."""
    with memory.locked():
        runs, files = memory.ledger.newest(), memory.snapshot().files
        scrubber = _Scrubber(runs, files, paths, matches)
        touched = [run for run in runs if scrubber.scrub(run)]
        if not dry_run:
            with memory.ledger.transaction():
                for run in touched:
                    memory.ledger.save(run, settle=False)
            memory.ledger.compact()
            erase(memory)
        if not Captured.exists():
            return len(touched)
        with Captured() as captured:
            return len(touched) + captured.purge(scrubber.is_told_in, dry_run)


def telling(memory: Memory, paths: set[str]) -> Matches:
    """Whether a message tells what these deleted files held. After their purge, nothing knows that any more."""
    return _Scrubber(memory.ledger.newest(), memory.snapshot().files, paths, containing("")).is_told_in


def _said_in(path: str, text: str) -> set[str]:
    return {piece.text for piece in pieces(prose_of(path, text))} | {parse(text).get("description")} - {""}


def _effects(run: Run) -> list[Change]:
    """Its changes, with only those lines of an index that go or come."""
    effects = []
    for change in run.changes:
        if kind_of(change.path) == "index":
            old, new = set(bare_lines(change.before or "")), set(bare_lines(change.after or ""))
            change = Change(change.path, "\n".join(sorted(old - new)), "\n".join(sorted(new - old)))
        effects.append(change)
    return effects


class _Scrubber:
    def __init__(self, runs: list[Run], files: dict[str, str], paths: set[str], matches: Matches) -> None:
        copies = {(c.path, text) for run in runs for c in run.changes for text in (c.before, c.after) if text}
        topics = {(path, text): without(path, text, matches) for path, text in copies if kind_of(path) == "memory"}
        paths = paths | {
            path
            for (path, text), rest in topics.items()
            if path not in files and (is_named_for(path, "", matches) or (rest != text and is_emptied(text, rest)))
        }
        for run in runs:  # newest first, so that a chain of merges is followed back to its start
            paths |= {source for source, target in run.moved if target in paths and source not in files}
        said = set[str]()
        for (path, text), rest in topics.items():
            said |= _said_in(path, text) - (set() if path in paths else _said_in(path, rest))
        self._standing = fold_text(re.sub(r"[*`]", "", "\n".join(files.values())))
        said = {statement for statement in said if identity(statement) not in self._standing}
        self._gone = set(map(identity, said))
        self._ideas = [words for statement in said if (words := content_words(statement))]
        telling = {word.text for s in said for word in read(s).words if word.kind in (*EXACT, "opener", "rare")}
        self._telltales = {
            w for word in telling if len((w := word.lstrip("#")).encode()) > 3 and w not in self._standing
        }
        """The names, numbers and rare words that went with it."""
        self._paths, self._matches = paths - set(files), matches
        self._quotes = {fold_text(quote) for run in runs for path, quote in run.quotes if path in self._paths}

    def scrub(self, run: Run) -> bool:
        """Returns whether the run held some of it."""
        before = replace(run)
        is_bare = run.cause == EXPIRED  # no copy shows what its quotes were for
        changes = [self._change(change) for change in run.changes if change.path not in self._paths]
        touched = {change.path for change in run.changes if change not in changes}
        run.changes = [change for change in changes if change.before != change.after]
        if any(source in self._paths and target not in self._paths for source, target in run.moved):
            run.changes = []  # undoing what is left would take the moved text away, and put it back nowhere
        run.quotes = [[path, q] for path, q in run.quotes if not self._echoes(path, q, path in touched or is_bare)]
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
        is_named = any(map(self._names, prose))
        if run == before and not is_named:
            return False
        # A model may have put it into any words, so all of the run's free text goes.
        run.notes, run.reasons = [], {}
        run.denied = [{"tool": "-", "rule": denial["rule"], "reason": ""} for denial in run.denied]
        if run.status == "held" and not is_named and self._is_bystander(before, run):
            return True
        run.reason = say("person.purged_run")
        if run.status == "held":
            run.status, run.changes, run.quotes = "rejected", [], []
        return True

    def _is_bystander(self, before: Run, after: Run) -> bool:
        """Whether it stood only in a copy of an index, on lines that the run leaves alone."""
        effects = _effects(after)
        if (before.quotes, before.dropped, _effects(before)) != (after.quotes, after.dropped, effects):
            return False
        return not any(self.is_told_in(change.after or "") for change in effects)

    def is_told_in(self, message: str) -> bool:
        return self._matches(message) or any(self._echoes("", piece.text, True) for piece in pieces(message))

    def _change(self, change: Change) -> Change:
        def is_gone(text: str) -> bool:
            return self._holds(text) or any(link.path in self._paths for link in links_in(text, change.path))

        before, after = (text and without(change.path, text, is_gone) for text in (change.before, change.after))
        before, after = (
            set_field(text, "name", change.path[:-3]) if text and self._matches(parse(text).get("name")) else text
            for text in (before, after)
        )
        return replace(change, before=before, after=after)

    def _holds(self, text: str) -> bool:
        """Also in other words, as a held draft or an older version may have put it."""
        folded = identity(text)
        if self._matches(text) or any(gone == folded or (len(gone) >= 12 and gone in folded) for gone in self._gone):
            return True
        return self._tells(folded) and self._is_alike(text) and folded not in self._standing

    def _tells(self, folded: str) -> bool:
        return any(word in folded for word in self._telltales)

    def _is_alike(self, text: str) -> bool:
        return any(len(words & content_words(text)) * 2 >= len(words) for words in self._ideas)

    def _names(self, text: str) -> bool:
        return self._holds(text) or any(path in text for path in self._paths)

    def _echoes(self, path: str, quote: str, is_touched: bool) -> bool:
        """One message may be quoted for several memories, and is seldom worded as they are. So any sign will do."""
        folded = fold_text(quote)
        return (
            path in self._paths
            or self._holds(quote)
            or self._tells(folded)
            or any(other in folded for other in self._quotes)
            or (self._is_alike(quote) and (is_touched or any(folded in other for other in self._quotes)))
        )
