"""Which new text of a language model has no source in what the person said or in memory.

A quote proves only that the person said something. So each new sentence and label is compared with its sources.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from ...policies.injection import find_instructions
from ...policies.writes import kind_of
from ..draft import Evidence
from ..format.lines import bare_lines
from ..format.links import LINK, WIKI_LINK, entry_of
from ..format.prose import pieces, unlabelled
from ..format.statements import identity, prose_of, sentences
from ..format.topic import BOOKKEEPING, parse
from ..likeness.shortlist import bearing_on
from ..likeness.similar import Similar
from ..meaning.backing import Backing, Use
from ..meaning.flips import has_all
from ..meaning.reading import Reading, read
from ..meaning.tokens import without_title_case
from ..meaning.word import Word
from .provenance import without_provenance, without_references

NEAREST = 12
"""A text is compared with so many statements of memory, besides those of the files that the run changes."""
_USES: dict[str, Use] = {"": "statement", "why": "why", "how": "how"}
_PLACEHOLDER = re.compile(r"<[a-z][\w -]{0,20}>|YYYY-MM-DD|HH:MM|(?<=ISO)[ -]8601")


def find_unsourced(before: Mapping[str, str], after: Mapping[str, str], evidence: Evidence) -> list[str]:
    written = {path: text for path, text in evidence.written.items() if path in after}
    new = {path: list(_new_texts(path, whole, before.get(path, ""))) for path, whole in written.items()}
    subjects = {*written, *(subject for texts in new.values() for _, _, subject in texts)}
    sought = {text for texts in new.values() for text, _, _ in texts}
    near = bearing_on(sought, before, after, keep=subjects)[0] if sought else before
    sources, found = _Sources(before, after, near, evidence.foreign), []
    for path, whole in written.items():
        # An index speaks for all the files. A label may repeat its file's statements, which are checked themselves.
        about = list(written) if kind_of(path) == "index" else [path]
        said = list(dict.fromkeys(text for other in about for text in evidence.said.get(other, []) if text))
        own = sentences(prose_of(path, whole))[:200]
        for text, use, subject in new[path]:
            context = _texts(subject, after.get(subject, "")) if subject != path else own
            if not sources.back(text, use, subject, said, context if use == "label" else ()):
                found.append(text)
    return list(dict.fromkeys(found))


def _new_texts(path: str, text: str, old: str) -> Iterator[tuple[str, Use, str]]:
    """Each sentence, heading, key and index entry, all of which hosts load, with the file that it is about."""
    for piece in pieces(prose_of(path, text)):
        yield piece.text, "label" if piece.level else _USES[piece.support], path
    topic, old_lines = parse(text), set(bare_lines(old))
    for line in (line for line in topic.head or () if line not in old_lines):
        key, _, value = (part.strip(" \"'") for part in line.partition(":"))
        if key == "name":
            name = re.sub(r"[-_]", " ", value).lower()
            in_body = iter(re.findall(r"[^\W_]+", topic.body.lower()))
            if not all(word in in_body for word in name.split()):  # else it only shortens the body, which is checked
                yield name, "label", path
        elif not (key in (*BOOKKEEPING, "metadata") and re.fullmatch(r"[\w:.+-]*", value)):
            yield value if key == "description" else line.strip().replace("_", " ", key.count("_")), "label", path
    for line in (line for line in topic.body.split("\n") if line not in old_lines):
        if kind_of(path) == "index" and (entry := entry_of(line, path)):
            yield f"{without_title_case(entry.title)}; {line[entry.end :]}", "label", entry.path
        elif line.lstrip().startswith(("```", "~~~")) and len(line.split()) > 1:
            yield line.strip("`~ "), "statement", path


def _texts(path: str, text: str) -> list[str]:
    topic = parse(text)
    labels = [
        re.sub(r"[-_/]", " ", path[:-3]),
        *(field.value for field in topic.fields if field.key not in BOOKKEEPING),
    ]
    return [*(piece.text for piece in pieces(topic.body)), *filter(None, labels)]


class _Sources:
    def __init__(
        self, before: Mapping[str, str], after: Mapping[str, str], near: Mapping[str, str], foreign: Sequence[str]
    ) -> None:
        """`near` is the part of `before` whose statements are read."""
        self._whole, self._before, self._after, self._foreign_texts = before, near, after, foreign
        self._touched = [path for path, text in before.items() if after.get(path) != text and kind_of(path) == "memory"]

    @cached_property
    def _homes(self) -> dict[str, str]:
        """A text that stands in several files belongs to one that the run changes, if there is one."""
        touched = set(self._touched)
        order = sorted(self._before, key=lambda path: path in touched)
        return {text: path for path in order for text in _texts(path, self._before[path])}

    @cached_property
    def _known(self) -> set[str]:
        return {identity(unlabelled(text)) for text in self._homes}

    @cached_property
    def _memory(self) -> Similar:
        return Similar({text: text for text in self._homes})

    @cached_property
    def _foreign(self) -> Similar:
        return Similar({piece.text: piece.text for text in self._foreign_texts for piece in pieces(text)})

    def back(self, text: str, use: Use, path: str, said: Sequence[str], context: Sequence[str]) -> bool:
        text = unlabelled(text)
        if identity(text) in self._known:
            return True
        text = self._plain(text)
        new = read(without_title_case(text) if use == "label" else text)
        given = [read(unlabelled(source)) for source in (*said, *context)]
        backing = Backing([*given, *self._recalled(text, new, path, given)], self._literals(new, said))
        if not backing.backs(new, use):
            return False
        missing = backing.missing(new.words)
        if find_instructions(text) and not any(map(find_instructions, said)) and len(missing) * 5 > len(new.words):
            return False
        return not missing or not any(_is_taken_from(read(other), new, backing) for other in self._foreign.to(text, 4))

    def _plain(self, text: str) -> str:
        """Without what only points at other memories, or says when and whence it came."""
        text = WIKI_LINK.sub(" ", LINK.sub(lambda link: f"{link[1]} {link[2] if '//' in link[2] else ''}", text))
        names = {path.rpartition("/")[2] for path in (*self._whole, *self._after)} if ".md" in text else set()
        text = without_references(text, names)
        return without_provenance(" ".join(_PLACEHOLDER.sub(" ", text).split()))

    def _recalled(self, text: str, new: Reading, path: str, given: Sequence[Reading]) -> list[Reading]:
        """The statements of memory that the text draws on, best first. One shared word is chance."""
        own = _texts(path, self._before[path]) if path in self._before else []
        merged = [other for one in self._touched[:40] for other in _texts(one, self._before[one])[:50]]
        candidates = {other: read(unlabelled(other)) for other in (*own, *merged, *self._memory.to(text, NEAREST))}
        wanted = Backing(given).missing(new.words)
        found: list[str] = []
        while wanted and candidates:
            shares = {other: _weight_in(reading, wanted) for other, reading in candidates.items()}
            best = max(shares, key=lambda other: shares[other])
            is_whole = has_all(candidates[best].gives, new.words)
            if shares[best] < 2 and not (shares[best] and (is_whole or best in merged)):
                break
            found.append(best)
            wanted = [word for word in wanted if word.share_in(candidates[best].gives) < 1]
        homes = dict.fromkeys(self._homes[other] for other in found if self._homes[other] in self._touched)
        rest = [other for home in homes for other in _texts(home, self._before[home])]
        return [read(unlabelled(other)) for other in dict.fromkeys((*found, *own, *rest))]

    def _literals(self, new: Reading, said: Sequence[str]) -> frozenset[str]:
        """Those of the text that stand anywhere in the sources, even where they were not recognised as such."""

        def stands(literal: str) -> bool:
            whole = re.compile(rf"(?<![\w.-]){re.escape(literal)}(?![\w-]|\.\w)", re.ASCII | re.IGNORECASE)
            return any(whole.search(text) for text in (*said, *self._whole.values()))

        return frozenset(word.text for word in new.words if word.kind in ("path", "address") and stands(word.text))


def _is_taken_from(foreign: Reading, new: Reading, backing: Backing) -> bool:
    """Whether what a clause adds came from a paste or from the project."""
    for clause in new.clauses:
        is_mostly_there = sum(word.share_in(foreign.gives) for word in clause.words) >= 0.7 * len(clause.words)
        if is_mostly_there and _weight_in(foreign, backing.missing(clause.words)) >= 2:
            return True
    return False


def _weight_in(text: Reading, words: Sequence[Word]) -> float:
    return sum(word.weight for word in words if word.share_in(text.gives) == 1)
