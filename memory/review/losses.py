"""Which statements a draft drops. Text that was moved, merged or honestly reworded is not dropped."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ...policies.secrets.filter import redact_part, secret_lines
from ...policies.writes import kind_of
from ..format.labels import facts_in_labels, hooks_in, says_more
from ..format.prose import pieces, shown, unlabelled
from ..format.statements import identity, prose_of, statements_of
from ..format.topic import parse
from ..likeness.shortlist import bearing_on
from ..likeness.similar import Similar
from ..meaning.reading import Reading, read, together
from ..meaning.survival import survives
from ..run import Change
from .provenance import without_provenance

REWORDED = 0.5
"""The share of a statement's words, weighted by rarity, that new text must keep."""
ALREADY_SAID = 0.8
"""The same for text that was there before, which may well be a look-alike and no duplicate."""
RUN_ON = 40
"""A sentence of more words is a list in disguise, and each part of it between commas counts."""


@dataclass
class Losses:
    before: Mapping[str, str]
    dropped: list[str] = field(default_factory=list)
    moved: list[list[str]] = field(default_factory=list)
    sources: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each statement that is dropped, the file that it stood in and the one that it is about."""

    def redacted(self) -> list[str]:
        """Either file may be the only one to show that a word of the statement is a secret."""
        paths = {path for pair in self.sources.values() for path in pair}
        secrets = {path: secret_lines(self.before.get(path, "")) for path in paths}
        known = {text: secrets[path] | secrets[about] for text, (path, about) in self.sources.items()}
        return [redact_part(text, known[text]) for text in self.dropped]

    def drop(self, path: str, about: str, statements: list[str]) -> None:
        self.dropped += statements
        self.sources |= dict.fromkeys(statements, (path, about))

    def total(self, most: int | None = None) -> int:
        """The statements that the folder held, counted no further than `most`. An index, which is long, comes last."""
        paths = (path for kind in ("memory", "index") for path in self.before if kind_of(path) == kind)
        return sum(1 for _ in islice((s for path in paths for s in statements_of(path, self.before[path])), most))


def find_losses(before: Mapping[str, str], after: Mapping[str, str], changes: Sequence[Change]) -> Losses:
    losses = Losses(before)
    leaving = {change.path: _leaving(change) for change in changes if change.before}
    labels = [(c.path, about, fact) for c in changes for about, fact in _leaving_labels(c, before, changes)]
    if not labels and not any(leaving.values()):
        return losses
    gone = [statement for statements in leaving.values() for statement in statements]
    sought = {*gone, *(part for statement in gone for part in _parts(statement)), *(fact for _, _, fact in labels)}
    heirs = _Heirs(*bearing_on(sought, before, after), gone)
    bereft = set()
    for path, statements in leaving.items():
        for statement in statements:
            heir = heirs.of(statement)
            if heir is None:
                lost = [part for part in _parts(statement) if part == statement or not heirs.of(part)]
                losses.drop(path, path, lost)
                bereft.add(path)
            elif heir != path and [path, heir] not in losses.moved:
                losses.moved.append([path, heir])
    # A label may only have summed up the statements that went, so one of a file's comes free with them.
    for path, about, fact in labels:
        if not heirs.of(fact):
            if about not in bereft:
                losses.drop(path, about, _parts(fact))
            bereft.discard(about)
    return losses


def _leaving(change: Change) -> list[str]:
    """To comment a statement out, or to strike it through, is to drop it."""
    path, before, after = change.path, change.before or "", change.after or ""
    leaving: dict[str, str] = {}
    for old, new in ((shown(before), shown(after)), (before, after)):
        staying = set(map(identity, statements_of(path, new)))
        leaving |= {identity(s): s for s in statements_of(path, old) if identity(s) not in staying}
    return list(leaving.values())


def _leaving_labels(change: Change, before: Mapping[str, str], changes: Sequence[Change]) -> Iterator[tuple[str, str]]:
    """Each with the memory that it is about. A hook stays if it goes to another index."""
    if not change.before or kind_of(change.path) == "journal":
        return
    after = shown(change.after or "")
    for fact in facts_in_labels(change.path, change.before):
        if fact not in after:
            yield change.path, fact
    gone = [(path, hook) for path, hook in hooks_in(change.path, change.before, after) if hook not in after]
    if not gone:
        return
    others = (other for other in changes if other is not change)
    elsewhere = {hook for other in others for _, hook in hooks_in(other.path, shown(other.after or ""))}
    for path, hook in gone:
        if hook not in elsewhere and says_more(hook, before.get(path, "")):
            yield path, hook


def _parts(statement: str) -> list[str]:
    parts = [part.strip() for part in re.split(r", |[，、|]| [/—] ", statement) if part.strip()]
    return parts if len(parts) > 7 and len(re.findall(r"[!-~]+|\S", statement)) > RUN_ON else [statement]


def _texts(path: str, text: str) -> list[str]:
    """All that a reader of the file sees, in order."""
    text = shown(text)
    parts = (parse(text).get("description"), prose_of(path, text), *(hook for _, hook in hooks_in(path, text)))
    return [piece.text for part in parts for piece in pieces(part)]


class _Heirs:
    def __init__(self, before: Mapping[str, str], after: Mapping[str, str], leaving: Sequence[str]) -> None:
        self._before, self._leaving = before, leaving
        order = sorted((p for p in after if kind_of(p) != "journal"), key=lambda p: before.get(p) != after[p])
        self._changed = [path for path in order if before.get(path) != after[path]]
        self._texts = {path: _texts(path, after[path]) for path in order}
        self._homes = {identity(text): path for path in order for text in self._texts[path]}
        self._similar: Similar | None = None
        self._counts: Counter[str] = Counter()
        self._new: dict[str, list[tuple[str, Reading]]] = defaultdict(list)

    def of(self, statement: str) -> str | None:
        """The file in which the statement lives on."""
        if home := self._homes.get(identity(statement)):
            return home
        self._similar = self._similar or self._prepare()
        old = read(unlabelled(statement))
        undated = read(without_provenance(unlabelled(statement)))  # of two stamped copies, one stamp may stay
        weights = {word.text: max(self._counts[word.text] - 1, 1) ** -0.75 for word in old.words}
        holders = sorted((self._new[sense] for word in old.words for sense in word.senses & self._new.keys()), key=len)
        for path, new in (heir for some in holders[:6] for heir in some[:40]):
            if survives(undated if "dated" in new.gives else old, new, weights, REWORDED):
                return path
        others = self._similar.to(statement, 8)
        kept = (text for text in others if survives(old, read(unlabelled(text)), weights, ALREADY_SAID))
        return next((self._homes[identity(text)] for text in kept), None)

    def _prepare(self) -> Similar:
        """A rewording may split a sentence in two or three, or move its subject into a heading."""
        self._counts.update(word.text for statement in self._leaving for word in read(statement).words)
        for path in self._changed:
            old = set(map(identity, _texts(path, self._before.get(path, ""))))
            fresh = [read(unlabelled(text)) for text in self._texts[path] if identity(text) not in old]
            runs = [fresh[at : at + size] for size in (1, 2, 3) for at in range(len(fresh) - size + 1)]
            for heir in map(together, runs):
                for sense in heir.gives:
                    self._new[sense].append((path, heir))
        return Similar({text: text for texts in self._texts.values() for text in texts})
