"""A text as clauses, each with the words that it is for and those that it is against."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from .lexicon import Senses, listed, stem
from .tokens import words_in
from .word import Word

_NEGATORS = ("denies", "contrasts", "removes", "condemns")
_PREPOSITIONS = frozenset(("for", "in", "on", "at", "about", "from", "as", "with", "对于", "关于", "在", "对"))
_ORDERS = dict.fromkeys(("before", "prior_to", "前", "之前"), "before") | dict.fromkeys(
    ("after", "后", "之后"), "after"
)
_STOP = Word(".", "grammar", frozenset(), frozenset(), role="stop")
_PERSONAL = re.compile(
    r"(?:^|\b(?:user|person|he|she|they) )(?:also )?(?:is an?|are an?|works? (?:as|at|for)|lives? in|suffers?)\b"
    r"|\b(?:user|person|he|she) (?:also )?(?:is|has|owns|speaks)\b|\buser's \w+ is\b"
    r"|(?:用户|他|她|本人) (?:\S )?[是有住患]"
)


@dataclass(frozen=True)
class Clause:
    words: tuple[Word, ...]
    """All but the grammar."""
    wanted: tuple[Word, ...] = ()
    denied: tuple[Word, ...] = ()
    roles: frozenset[str] = frozenset()
    """The kinds of grammar in it. `guards` is a denial that is lifted, as in "never commit without tests"."""

    order: str = ""
    """`before` or `after`, if the clause says that the rest happens so."""
    is_joined: bool = False
    """Whether an "and" or the like opens it."""
    is_personal: bool = False
    """Whether it says who or what the person is, or has."""

    @cached_property
    def gives(self) -> Senses:
        return pool_of(self.words)

    @property
    def may_deny(self) -> bool:
        return not self.roles.isdisjoint((*_NEGATORS, "hedges", "lifts"))

    @property
    def asserts(self) -> bool:
        """Whether it orders, claims or denies something, as a mere title does not."""
        return not self.roles.isdisjoint((*_NEGATORS, "directs", "commands", "states"))


@dataclass(frozen=True)
class Reading:
    clauses: tuple[Clause, ...]
    gives: Senses

    @cached_property
    def words(self) -> tuple[Word, ...]:
        return tuple({word.text: word for clause in self.clauses for word in clause.words}.values())

    @cached_property
    def wanted(self) -> tuple[Word, ...]:
        """The words that it does not deny, outside its reasons."""
        clauses = (clause for clause in self.clauses if "reasons" not in clause.roles)
        return tuple(word for clause in clauses for word in clause.words if word not in clause.denied)

    @property
    def asserts(self) -> bool:
        return any(clause.asserts for clause in self.clauses)


def pool_of(words: Iterable[Word]) -> Senses:
    return frozenset().union(*(word.gives for word in words))


def together(readings: Iterable[Reading]) -> Reading:
    readings = list(readings)
    clauses = tuple(clause for reading in readings for clause in reading.clauses)
    return Reading(clauses, frozenset().union(*(reading.gives for reading in readings)))


@lru_cache(maxsize=16384)
def read(text: str) -> Reading:
    words = words_in(text)
    clauses: list[Clause] = []
    for opener, part, closer in _parts(words):
        clause = _clause(part, is_aside=closer.role in ("closes", "colon"))
        is_listed = opener in ("pause", "joins") and not clause.roles - {"filler"} and len(clause.words) <= 3
        if is_listed and clauses and (clauses[-1].denied or "listed" in clauses[-1].roles):  # "no npm, yarn or bun"
            clause = Clause(clause.words, roles=frozenset({"hedges", "listed"}))
        if clause.words:
            order = _ORDERS.get(part[0].text) or _ORDERS.get(closer.text, "")
            is_personal = _PERSONAL.search(" ".join(word.text for word in part)) is not None
            clauses.append(replace(clause, order=order, is_personal=is_personal, is_joined=opener == "joins"))
        elif clauses and "denies" in clause.roles and opener == "colon":  # "Emoji: never"
            clauses[-1] = Clause(clauses[-1].words, denied=clauses[-1].words, roles=clause.roles)
    return Reading(tuple(clauses), pool_of(words))


def _parts(words: list[Word]) -> Iterator[tuple[str, list[Word], Word]]:
    """Each run of words, with the role of what opened it and the word that closed it."""
    opener, part = "stop", list[Word]()
    for word in words:
        if word.role in ("stop", "pause", "colon", "joins", "closes"):
            yield opener, part, word
            opener, part = word.role, []
        elif word.role in ("conditions", "reasons") and _content(part):
            yield opener, part, _STOP
            opener, part = word.role, [word]
        else:
            part.append(word)
    yield opener, part, _STOP


def _clause(part: list[Word], is_aside: bool) -> Clause:
    roles, words = frozenset(word.role for word in part if word.role), _content(part)
    if len(part) > 2 and part[0].text.isalpha() and stem(part[0].text) in listed("verbs") and _is_object(part[1]):
        roles |= {"commands"}
    marks = [at for at, word in enumerate(part) if word.role in _NEGATORS]
    if not marks:
        is_setting = bool(part) and part[0].text in _PREPOSITIONS and roles.isdisjoint(("directs", "states"))
        if is_aside or is_setting or "conditions" in roles:
            return Clause(words, roles=roles | {"conditions"})
        return _preference(part) or Clause(words, () if roles & {"hedges", "reasons"} else words, roles=roles)
    first = marks[0]
    lifted = [at for at, word in enumerate(part) if at > first and word.role in ("lifts", "removes", "contrasts")]
    if part[first].role == "denies" and (lifted := lifted or _second_denial(part, marks)):
        return Clause(words, _content(part[lifted[0] + 1 :]), roles=roles | {"guards"})
    before, after = _content(part[:first]), _content(part[first + 1 :])
    if part[first].role == "condemns" or not any(word.is_specific for word in after):
        return Clause(words, denied=(*before, *after), roles=roles)
    is_contrast = part[first].role == "contrasts" or (
        part[first].text in ("not", "never", "no", "不用") and any(word.text in ("use", "用") for word in part[:first])
    )
    return Clause(words, before if is_contrast else (), after, roles)


def _is_object(word: Word) -> bool:
    """What follows the verb in "commit the lock file", and not the noun in "commit messages"."""
    return word.role == "filler" or word.text.endswith("ly") or word.text == "straight"


def _second_denial(part: list[Word], marks: list[int]) -> list[int]:
    """Chinese lifts a denial with another: 没跑测试不要提交."""
    is_lifted = len(marks) > 1 and part[marks[0]].text in ("没", "没有", "未", "不")
    return [len(part)] if is_lifted else []


def _preference(part: list[Word]) -> Clause | None:
    """To prefer tabs over spaces is to deny the spaces."""
    texts = [word.text for word in part]
    if "over" not in texts or not any(text.startswith(("prefer", "favo", "choos", "use")) for text in texts):
        return None
    before, after = _content(part[: texts.index("over")]), _content(part[texts.index("over") :])
    if not after or after[0].kind == "value":
        return None
    return Clause((*before, *after), before, after, frozenset({"directs", "contrasts"}))


def _content(words: list[Word]) -> tuple[Word, ...]:
    return tuple(word for word in words if word.kind != "grammar")
