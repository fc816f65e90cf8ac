"""Numbers with their units, reduced so that "two weeks", "14 days" and "十四天" are one value."""

import re
from collections.abc import Callable
from dataclasses import replace

from .lexicon import senses
from .numerals import CHINESE, DIGITS, ENGLISH, number, shown
from .word import Kind, Word

Read = Callable[[re.Match[str]], Word | None]
Reader = tuple[str, Read]

_DAY = 86_400
_UNITS: dict[str, tuple[str, float]] = {
    "ms|msecs?|milliseconds?|毫秒": ("s", 0.001),
    "s|secs?|seconds?|秒钟?": ("s", 1),
    "mins?|minutes?|分钟": ("s", 60),
    "h|hrs?|hours?|个?小时|个?钟头": ("s", 3600),
    "d|(?:business |working )?days?|天|个?工作日|日": ("s", _DAY),
    "wks?|weeks?|周|个?星期|个?礼拜": ("s", 7 * _DAY),
    "fortnights?": ("s", 14 * _DAY),
    "months?|个月": ("s", 30 * _DAY),
    "yrs?|years?|年": ("s", 360 * _DAY),
    "decades?": ("s", 3600 * _DAY),
    "bytes?|个?字节": ("B", 1),
    "ki?b|kilobytes?": ("B", 2**10),
    "mi?b|megabytes?|megs?|兆": ("B", 2**20),
    "gi?b?|gigabytes?|gigs?": ("B", 2**30),
    "ti?b|terabytes?": ("B", 2**40),
    "%|percent|per cent|pct": ("%", 1),
    r"\$|usd|dollars?|bucks|美元|美金": ("USD", 1),
    "€|eur|euros?|欧元": ("EUR", 1),
    "£|gbp|pounds?|英镑": ("GBP", 1),
    "¥|rmb|cny|yuan|元|块钱?": ("CNY", 1),
    "lines?|loc|行": ("lines", 1),
    "chars?|characters?|cols?|columns?|个?字符|列|个?字": ("characters", 1),
    "words?|个?单词": ("words", 1),
    "files?|个文件": ("files", 1),
    "spaces?|个?空格": ("spaces", 1),
    "tabs?": ("tabs", 1),
    "px|pixels?|像素": ("px", 1),
    "km|kilomet(?:er|re)s?|公里": ("km", 1),
    "miles?|英里": ("miles", 1),
    "kg|kilos?|公斤": ("kg", 1),
}
_UNIT = rf"(?:[ -]?(?:多|余)?({'|'.join(_UNITS)})(?![a-z])(?: (?:long|wide|old)\b)?)"
_ORDINALS = ("second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_MEASURE = "[个位名次遍条份台种人层级轮张项倍页核票步句段套道家批组期]"
_NO_NUMBER = "(?<![统唯万同单专逐之])(?!一[律直起下些定致般样旦切点共向贯并]|十分(?!钟)|一次性)"
_ONE = re.compile(r"(?i)(?<!no )(?<!the )one (?!(?:of|more|another|is|was|that|to|in|on|for|at|by|and|or)\b)[a-z]|一次")


def quantity(amount: float, unit: str | None = None, is_vague: bool = False) -> Word:
    """A vague one, such as "a week" or the "one" of "one more", vouches for a number and needs nothing itself."""
    bare = f"#{shown(amount)}"
    kind: Kind = "general" if is_vague else "value"
    if not unit:
        year = frozenset({"relative", "dated"} if 2020 <= amount < 2045 else ())
        return Word(bare, kind, frozenset({bare}), frozenset({bare, f"{bare} bare"}), year)
    name, factor = next(value for pattern, value in _UNITS.items() if re.fullmatch(pattern, unit, re.I))
    exact = f"#{shown(amount * factor)} {name}"
    return Word(exact, kind, frozenset({exact}), frozenset({exact, bare}), frozenset({f"{bare} bare"}))


def _counted(found: re.Match[str]) -> Word:
    amount = number(found[1])
    if amount > 1 or found[2] or found[1][0].isdigit():
        return quantity(amount, found[2])
    return _one() if _ONE.match(found.string, found.start()) else quantity(amount, is_vague=True)


def _one() -> Word:
    return replace(quantity(1), senses=frozenset({"#1"}) | senses("single"))


def _version(found: re.Match[str]) -> Word:
    """3.10 is not 3.1, and "Python 3.12" has a "Python 3"."""
    parts = found[1].split(".")
    shorter = {f"#{'.'.join(parts[:length])}" for length in range(1, len(parts) + 1)}
    own = frozenset({f"#{found[1]}", f"#{re.sub(r'(?<![.]0)([.]0)+$', '', found[1])}"})
    return Word(f"#{found[1]}", "value", own, own | shorter)


def _ordinal(amount: float) -> Word:
    """It may be a day of the month."""
    word = quantity(amount)
    return Word(word.text, "value", word.senses | {f"day {shown(amount)}"}, word.gives | {f"day {shown(amount)} bare"})


READERS: list[Reader] = [
    (rf"(?<![a-z\d.])v?(\d{{1,9}}(?:\.\d{{1,9}}){{2,5}}|\d{{1,9}}\.\d{{0,8}}0(?!\d|{_UNIT}))", _version),
    (rf"([$€£¥]|\b(?:usd|eur|gbp|rmb|cny) ?)({DIGITS})", lambda m: quantity(number(m[2]), m[1].strip())),
    (rf"百分之(百|{CHINESE}|{DIGITS})", lambda m: quantity(number(m[1]), "%")),
    (r"([一二三四五六七八九])成(?![功员本为])", lambda m: quantity(10 * number(m[1]), "%")),
    (rf"(?:\bhalf(?: an?)?|半){_UNIT}", lambda m: quantity(0.5, m[1])),
    (r"\ban? (decade|fortnight)\b", lambda m: quantity(1, m[1])),
    (r"(?<!once )(?<!twice )(?<!times )\ban? (minute|hour|week|month|year)\b", lambda m: quantity(1, m[1], True)),
    (r"\b(?:twice|a couple of|a pair of)\b", lambda _: quantity(2)),
    (r"\bonce(?= ?(?:[.,;!]|$))|(?<=only )once\b", lambda _: _one()),
    (rf"(?<![\w-])({'|'.join(_ORDINALS)})\b(?![ -]party)", lambda m: _ordinal(_ORDINALS.index(m[1].lower()) + 2)
     if not re.search(r"(?i)(per|a|each|every) $", m.string[: m.start()]) else None),
    (rf"(?<![a-z\d])(\d{{1,3}})(?:st|nd|rd|th|号)(?![a-z])|第(\d{{1,4}}|{CHINESE})(?!方)",
     lambda m: _ordinal(number(m[1] or m[2])) if m[2] != "一" else quantity(1, is_vague=True)),
    (rf"(?<![a-z\d])v?({DIGITS})\+?{_UNIT}?(?:x\b)?(?![a-z\d])", _counted),
    (rf"({ENGLISH}){_UNIT}?", _counted),
    (rf"{_NO_NUMBER}({CHINESE})(?:{_UNIT}|多?{_MEASURE}|(?<=[零〇一二两三四五六七八九十百千万]{{2}}))", _counted),
]  # fmt: skip
