"""Whether a value that stands where a secret might is one. The vaguer its context, the more a rule `needs` of it."""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from itertools import takewhile
from pathlib import Path

LOOK_ALIKES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

_PIECES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_UNSAYABLE = re.compile(
    r"^.{0,2}$|^[^aeiouy]*$|[^aeiouy]{5}|q(?![ul]|$)|[jvz][^aeiouyzs]|[^aeinou][xz]|[cfgkmpvw][jqv]"
)
_KEY = re.compile(r"[\w+/=.~:|%-]{16,}", re.ASCII)
_SYMBOL = re.compile(r"[!@#$%^&*?~]")
_BRACKET = re.compile(r"[][(){}<>|\\]")
_LONG_RUN = re.compile(r"[A-Za-z0-9]{20}")
_DIGIT = re.compile(r"[0-9]")
_JOINER = re.compile(r"add|all|and|as|at|by|for|get|has|id|in|is|new|of|on|set|to|use")


def qualifies(value: str, needs: str) -> bool:
    return len(value) >= 4 and _NEEDS[needs](value) and not looks_like("placeholder", value)


def needs_met(value: str) -> set[str]:
    """All that a cue may need and `value` meets. Each step is tried only if the one before it holds."""
    ladders = (("mixed", "simple", "strong", "striking", "complex"), ("key", "random"))
    if not qualifies(value, "credential"):
        return set()
    return {needs for ladder in ladders for needs in takewhile(lambda needs: _NEEDS[needs](value), ladder)}


def looks_like(what: str, value: str) -> bool:
    return bool(_look_alike(what).fullmatch(value))


def _literal(value: str) -> bool:
    """Anything but a reference, a name or words that describe a password: `my_dog_rex`."""
    if any(looks_like(what, value) for what in ("reference", "description", "technical", "code")):
        return False
    return _scrambled(value) or not looks_like("name", value)


def _word(value: str) -> bool:
    """Not a variable either: `swordfish`."""
    return _literal(value) and (_scrambled(value) or not looks_like("identifier", value))


def _mixed(value: str) -> bool:
    """More than letters: `hunter2`."""
    made_up = _DIGIT.search(value) or _SYMBOL.search(value.strip("*?")) or _scrambled(value)
    return bool(made_up) and len(value) >= 6 and " " not in value and _word(value)


def _simple(value: str) -> bool:
    """At least words and a number, or a short random run: `blue-tiger-42`."""
    generated = value.isalnum() and 8 <= len(value) <= 32 and not value.isdigit() and _gibberish(value)
    plain = generated or (looks_like("simple", value) and not looks_like("resource", value))
    return (plain and _mixed(value) and not looks_like("id", value)) or _strong(value)


def _strong(value: str) -> bool:
    """Unlike anything else in a technical sentence: `Summer2024!`."""
    if len(value) < 6 or _BRACKET.search(value) or value.upper() == value.lower():
        return False
    unusual = (_SYMBOL.search(value) and _DIGIT.search(value)) or looks_like("chosen", value) or _scrambled(value)
    return bool(unusual) and _word(value) and not looks_like("id", value) and " " not in value


def _striking(value: str) -> bool:
    """Unlike a user's name or a record's id, too."""
    generated = value.isalnum() and len(value) <= 40 and _scrambled(value)
    return (generated or looks_like("complex", value)) and _strong(value)


def _key(value: str) -> bool:
    """Long and made by a machine, hexadecimal and UUIDs included."""
    return bool(_KEY.fullmatch(value)) and not looks_like("tagged", value) and _gibberish(value) and _word(value)


def _random(value: str) -> bool:
    """A key that cannot be taken for a hash or an id."""
    dense = not value.islower() or _LONG_RUN.search(value)
    return bool(dense) and _key(value) and not looks_like("id", value)


def _gibberish(value: str) -> bool:
    """Whether words that one can say make up little of it."""
    pieces = _PIECES.findall(value)
    words = [piece for piece in pieces if not _UNSAYABLE.search(piece.lower())]
    # Three random letters often sound like a word, so they count for half. A date is no odder than a short number.
    size = sum(min(len(piece), 3) if piece.isdigit() else len(piece) for piece in pieces)
    is_name = all(len(piece) > 3 or _JOINER.fullmatch(piece.lower()) for piece in pieces)  # such as getUserById
    return sum(len(word) if len(word) > 3 or is_name else 1.5 for word in words) < 0.58 * size


def _scrambled(value: str) -> bool:
    """Whether case and digits change as often as in a random string, and unlike in camelCase."""
    if value.islower() or value.isupper() or len(value) < (10 if value.isalpha() else 8):
        return False
    pieces = [piece for run in re.findall(r"[A-Za-z0-9]+", value) for piece in _PIECES.findall(run)[1:]]
    return len(pieces) >= max(2, len(value) / 5) and _gibberish(value)


@cache
def _look_alike(what: str) -> re.Pattern[str]:
    return re.compile(LOOK_ALIKES[what]["pattern"], re.VERBOSE | re.ASCII)


_NEEDS: dict[str, Callable[[str], bool]] = {
    "token": lambda value: True,
    "prefixed": lambda value: _gibberish(value) or bool(re.search("[A-Za-z0-9]{24}", value)),
    "credential": lambda value: _key(value) or _mixed(value),
    "literal": _literal,
    "word": _word,
    "mixed": _mixed,
    "simple": _simple,
    "strong": _strong,
    "complex": lambda value: looks_like("complex", value) and _strong(value),
    "striking": _striking,
    "key": lambda value: _key(value) or _strong(value),
    "random": _random,
}
