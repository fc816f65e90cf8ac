"""Dates, weekdays and times of day, reduced so that every way of writing one is the same value."""

import re
from contextlib import suppress
from datetime import date

from .lexicon import senses
from .numerals import CHINESE, ENGLISH, number
from .quantities import Reader, quantity
from .word import Word

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_FULL_MONTH = "january|february|april|june|july|august|september|october|november|december"
_MONTH = rf"\b({_FULL_MONTH}|march|sept|{'|'.join(_MONTHS)})\b\.?"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?\b"
_COUNT = rf"(\d{{1,4}}|{CHINESE})"
_STEPS = {"上": "last", "下": "next", "这": "this", "本": "this", "去": "last", "明": "next", "今": "this"}
_PERIODS = {"周": "week", "星期": "week", "礼拜": "week", "月": "month", "季度": "quarter", "年": "year"}
_NEAR_DAYS = {"今天": "today", "今晚": "tonight", "明天": "tomorrow", "昨天": "yesterday"}


def _date(year: str | None, month: str, day: str | None) -> Word | None:
    m = _MONTHS.index(month[:3].lower()) + 1 if month[:3].lower() in _MONTHS else int(number(month))
    y, d = (int(number(part)) if part else 0 for part in (year, day))
    if not 1 <= m <= 12 or d > 31:
        return None

    def key(y: int, d: int) -> str:
        return f"date {y}-{m}-{d}"

    vaguer = {key(0, d), key(y, 0), key(0, 0)} - {key(y, d)}
    if d:
        vaguer.add(f"day {d}")
    gives = {key(y, d), f"{key(y, d)} bare", "dated", *vaguer}
    if y:
        gives.add(f"#{y}")
    loosely = {"relative", *(f"{part} bare" for part in vaguer)}
    with suppress(ValueError):
        weekday = _WEEKDAYS[date(y, m, d).weekday()]
        gives.add(f"{weekday} dated")
        loosely.add(f"{weekday} once")
    if not y:
        loosely |= {f"{weekday} once" for weekday in _WEEKDAYS if d}
    return Word(key(y, d), "date", frozenset({key(y, d)}), frozenset(gives), frozenset(loosely))


def _slashed(found: re.Match[str]) -> Word | None:
    """3/12/2026 is in March or in December."""
    both = [word for word in (_date(found[3], found[1], found[2]), _date(found[3], found[2], found[1])) if word]
    if not both:
        return None
    one, other = both[0], both[-1]
    return Word(one.text, "date", one.senses | other.senses, one.gives | other.gives, one.loosely | other.loosely)


def _weekday(name: str, is_relative: bool, recurs: bool) -> Word:
    """One that comes once may be made into a date."""
    day = name[:3].lower() if name.isascii() else _WEEKDAYS[min("一二三四五六日天".index(name), 6)]
    if recurs:
        return Word(day, "value", frozenset({f"{day}day"}), frozenset({f"{day}day"}))
    own = {f"{day}day", "dated" if is_relative else f"{day} dated"}
    gives = {f"{day}day", "relative" if is_relative else f"{day} once"}
    return Word(day, "value", frozenset(own), frozenset(gives), frozenset({"relative"}))


def _relative(*keys: str) -> Word:
    key = " ".join(keys).lower()
    return Word(key, "date", frozenset({key, "dated"}), frozenset({key, "relative"}), frozenset({"relative"}))


def _distance(amount: str, unit: str) -> Word:
    word = quantity(1 if amount.lower() in ("a", "an") else number(amount), unit)
    return Word(word.text, "value", word.senses | {"dated"}, word.gives | {"relative"})


def _clock(hour: str, minutes: str | None, half: str | None) -> Word | None:
    """Without "am" or "pm", an hour up to twelve may be either."""
    h, m = int(number(hour)), 30 if minutes == "半" else int(number(minutes or "0"))
    if h > 24 or m > 59:
        return None
    is_late = bool(half and re.match("(?i)p|下午|晚|傍晚|中午", half))
    hours = {h % 12 + 12 * is_late} if half and h <= 12 else {h} if h > 12 or hour[0] == "0" else {h, (h + 12) % 24}
    keys = frozenset(f"at {one}:{m}" for one in hours)
    bare = frozenset({f"#{h}", f"#{h % 12}"} if not m else ())
    part = {"morning" if one < 12 else "afternoon" if one < 18 else "evening" for one in hours}
    gives = keys | bare | {sense for name in part for sense in senses(name)}
    return Word(min(keys), "value", keys, gives, frozenset(f"{key} bare" for key in bare))


READERS: list[Reader] = [
    (r"(?<![\d.])((?:19|20)\d\d)([-/.])(\d\d?)\2(\d\d?)(?!\d)(?:T[\d:.]+Z?)?", lambda m: _date(m[1], m[3], m[4])),
    (r"(?<![\d.])(\d\d?)[/.](\d\d?)[/.]((?:19|20)\d\d)(?!\d)", _slashed),
    (r"(?<![\d.])((?:19|20)\d\d)-(\d\d)(?!\d)", lambda m: _date(m[1], m[2], None)),
    (rf"(?:{_COUNT} ?年 ?)?{_COUNT} ?月份?(?: ?{_COUNT} ?[日号])?", lambda m: _date(m[1], m[2], m[3])),
    (rf"{_MONTH} (?:the )?{_DAY}(?!:)(?:,? (\d{{4}})\b)?", lambda m: _date(m[3], m[1], m[2])),
    (rf"\b{_DAY} (?:of )?{_MONTH}(?:,? (\d{{4}})\b)?", lambda m: _date(m[3], m[2], m[1])),
    (rf"{_MONTH},? (?:of )?(\d{{4}})\b", lambda m: _date(m[2], m[1], None)),
    (rf"\b({_FULL_MONTH}|march|(?<=[a-z][ -])(?-i:May))\b", lambda m: _date(None, m[1], None)),
    (r"(?<![\d./])(?:(?<=on )|(?<=by )|(?<=due )|(?<=until ))(\d\d?)/(\d\d?)(?![\d/])()", _slashed),
    (r"\b(?:(every|each)|(next|last|this|coming))? ?\b((?:mon|tues|wednes|thurs|fri|satur|sun)day"
     r"|(?-i:Mon|Tues?|Wed|Thu|Thurs?|Fri))(s)?\b", lambda m: _weekday(m[3], bool(m[2]), bool(m[1] or m[4]))),
    (r"(?:(每个?|逢)|([上下这本]个?))?(?:周|星期|礼拜)([一二三四五六日天])(?![个次])",
     lambda m: _weekday(m[3], bool(m[2]), bool(m[1]))),
    (r"\b(?:today|tonight|tomorrow|yesterday|(?<!the )(?:next|last|this) (?:week|month|quarter|year|sprint)"
     r"|end of (?:the )?(?:week|month|quarter|year)|(?:month|year)[ -]end|q[1-4])\b", lambda m: _relative(m[0])),
    (r"[今明昨]天|今晚|(?<![以之然])[前后]天|[月年][底末初]", lambda m: _relative(_NEAR_DAYS.get(m[0], m[0]))),
    (r"(?<![线以之])([上下这本])个?(周|星期|礼拜|月|季度)|([去明今])(年)",
     lambda m: _relative(_STEPS[m[1] or m[3]], _PERIODS[m[2] or m[4]])),
    (rf"\bin (\d{{1,3}}|an?|{ENGLISH}) ((?:day|week|month|year)s?)\b", lambda m: _distance(m[1], m[2])),
    (rf"\b(\d{{1,3}}|an?|{ENGLISH}) ((?:day|week|month|year)s?) (?:ago|from now)\b", lambda m: _distance(m[1], m[2])),
    (rf"{_COUNT} ?(天|周|个?星期|个月|年)[之以]?[前后](?![端台])", lambda m: _distance(m[1], m[2])),
    (rf"(?<![\w:.])(\d\d?|{ENGLISH})(?:[:.](\d\d))? ?([ap])\.?m\b\.?", lambda m: _clock(m[1], m[2], m[3])),
    (rf"(上午|早上|凌晨|中午|下午|傍晚|晚上) ?{_COUNT} ?[点时:]钟?(半|\d\d?|{CHINESE}(?=分))?分?",
     lambda m: _clock(m[2], m[3], m[1])),
    (r"(?<![\w:.])(\d\d?):(\d\d)(?![\d])", lambda m: _clock(m[1], m[2], None)),
    (rf"(?!一点){_COUNT} ?点钟?(半)?|(\d\d?|{ENGLISH}) o'clock", lambda m: _clock(m[1] or m[3], m[2], None)),
    (rf"\bhalf past (\d\d?|{ENGLISH})", lambda m: _clock(m[1], "30", None)),
    (r"\b(noon|midday|midnight)\b", lambda m: _clock("12", None, "a" if m[1].lower() == "midnight" else "p")),
]  # fmt: skip
