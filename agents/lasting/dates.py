"""Making relative dates absolute, in English and Chinese. A week starts on Monday."""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta

from .sentences import masked

_DAYS = {
    "the day before yesterday": -2, "yesterday": -1, "last night": -1, "today": 0, "tonight": 0, "tomorrow": 1,
    "the day after tomorrow": 2, "大前天": -3, "前天": -2, "昨天": -1, "昨晚": -1, "昨日": -1, "今天": 0, "今晚": 0,
    "明天": 1, "明早": 1, "明晚": 1, "明日": 1, "后天": 2, "大后天": 3,
}  # fmt: skip
_STEPS = {"last": -1, "this": 0, "next": 1, "上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2}
_YEARS = {"去": -1, "今": 0, "明": 1}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_DIGITS = "一二三四五六七八九"
_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year"}

_WEEKDAY = f"({'|'.join(_WEEKDAYS)})"
_COUNT = rf"(\d{{1,3}}|an?|{'|'.join(_NUMBERS)}) (day|week|month|year)s?"
_COUNT_ZH = rf"(?<![\d{_DIGITS}十几百第每])(\d{{1,3}}|[{_DIGITS}两十]{{1,3}}) ?个?(天|周|星期|礼拜|(?<=个)月|年)"
_MID_WORD = "(?!(?<=[如至])今|(?<=[以之然今最目提])[前后]|(?<=[证声表注聪])明|明天气)"
_STEP_ZH = "(?<![线以之一马晚早版基脚成文])(上上|下下|[上下这本])个?"
_DATED = re.compile(r" ?[(（]?(?:week of )?\d{4}(?:-\d\d|-Q\d|[)）])")
_RECURS = re.compile(r"(?i)\b(?:every|each|always|whenever|expires?|within|default)\b|每|默认|过期")
_SAYING = re.compile(
    r"""(?ix) \b(?:proverb|motto|saying|adage|maxim|mantra|slogan|as\ they\ say)\b
    | 俗话|常言|老话|座右铭|格言|谚语|口号
    | \b(?:never|always)\b (?![^,]*\b(?:from|starting|as\ of|since|after)\ to) [^,]*\b(?:today|tomorrow|yesterday)\b
    | \b(?:what|whatever)\ (?:you|one|we)\ (?:can|could)\b | \b(?:no\ tomorrow|born\ yesterday)\b
    | \b(?:today|tomorrow|yesterday)\ (?:is|was)\ (?:another|a\ new|a\ gift|history|a\ mystery) | tomorrow\ never
    | \b(?:today|yesterday)\b.*\b(?:beats?|saves?|becomes?|than|worth|gone)\ (?:\w+\ ){0,4}tomorrow\b
    | \btomorrow\b.*\bthan\b.*\btoday\b | \b(?:today|yesterday)'s\b.*\b(?:is|are|becomes?)\ (?:today|tomorrow)'s
    | 今[天日](?:的事|能做|不努力|的.*就是).*明[天日] | [拖留]到明[天日].*今[天日]
    | 明日复明日|明日黄花|昨日黄花|明天会更好|明天又是"""
)
"""In a proverb or a standing rule, "tomorrow" is no particular day."""

Reader = Callable[[re.Match[str], date], date | str | None]


def absolute_dates(text: str, today: date) -> str:
    """`text` with the ISO date in brackets after each relative date that has one reading."""
    view = masked(text)
    parts, done = [], 0
    found = [(match, read) for pattern, read in _READERS for match in re.finditer(pattern, view, re.IGNORECASE)]
    for match, read in sorted(found, key=lambda pair: (pair[0].start(), -pair[0].end())):
        if match.start() < done or (match[0].lower().removesuffix("'s") in _DAYS and _in_saying(match)):
            continue
        try:
            when = None if _DATED.match(text, match.end()) else read(match, today)
        except (ValueError, OverflowError, KeyError):  # no such date
            when = None
        note = "" if when is None else f" ({when})" if match[0][-1].isascii() else f"（{when}）"
        parts += [text[done : match.end()], note]
        done = match.end()
    return "".join([*parts, text[done:]])


def _number(word: str) -> int:
    if word.isdigit():
        return int(word)
    if word.isascii():
        return _NUMBERS.index(word) + 1 if word in _NUMBERS else 1
    tens, ten, ones = word.replace("两", "二").rpartition("十")
    if len(tens) > 1 or len(ones) > 1:
        raise ValueError(word)  # a range, as in 两三天
    return (10 * (_DIGITS.index(tens) + 1) if ten else 0) + (_DIGITS.index(ones) + 1 if ones else 0)


def _month(today: date, steps: int) -> date:
    year, month = divmod(today.year * 12 + today.month - 1 + steps, 12)
    return date(year, month + 1, 1)


def _month_end(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


def _monday(today: date, steps: int) -> date:
    return today + timedelta(7 * steps - today.weekday())


def _recurs(match: re.Match[str]) -> bool:
    """Whether it is part of a rule, which counts from some other day than today."""
    return _RECURS.search(match.string, max(0, match.start() - 40), match.end() + 8) is not None


def _in_saying(match: re.Match[str]) -> bool:
    before, after = match.string[max(match.start() - 200, 0) : match.start()], match.string[match.start() :][:200]
    ends = r"[.!?;。！？；\n]"
    return _SAYING.search(re.split(ends, before)[-1] + re.split(ends, after)[0]) is not None


def _distance(match: re.Match[str], today: date, sign: int) -> date | str | None:
    count, unit = sign * _number(match[1].lower()), _UNITS.get(match[2], match[2].lower())
    if _recurs(match):
        return None
    if unit in ("day", "week"):
        return today + timedelta(count * (7 if unit == "week" else 1))
    return f"{_month(today, count):%Y-%m}" if unit == "month" else str(today.year + count)


def _period(today: date, unit: str, steps: int) -> str:
    if unit == "week":
        return f"week of {_monday(today, steps)}"
    if unit == "quarter":
        month = _month(today, 3 * steps)
        return f"{month.year}-Q{(month.month + 2) // 3}"
    return f"{_month(today, steps):%Y-%m}" if unit == "month" else str(today.year + steps)


def _weekday(match: re.Match[str], today: date) -> date | None:
    """People disagree on "next Friday" while this week's is still to come, and on "last Monday" once it is past."""
    word, offset = match[1].lower(), _WEEKDAYS.index(match[2].lower()) - today.weekday()
    if word == "next":
        return today + timedelta(offset + 7) if offset <= 0 else None
    if word == "last":
        return today + timedelta(offset - 7) if offset >= 0 else None
    if word == "this":
        return today + timedelta(offset) if offset >= 0 else None
    return today + timedelta(offset % 7) if offset and not _recurs(match) else None


def _day_of_week(today: date, step: str, weekday: int) -> date:
    return _monday(today, _STEPS[step.lower()]) + timedelta(weekday)


_READERS: list[tuple[str, Reader]] = [
    (rf"(?<![a-z_./-]){_MID_WORD}({'|'.join(sorted(_DAYS, key=len, reverse=True))})(?:'s)?(?![a-z_(/志]|\.[a-z])",
     lambda m, today: None if _recurs(m) else today + timedelta(_DAYS[m[1].lower()])),
    (rf"\bin {_COUNT}\b", lambda m, today: _distance(m, today, 1)),
    (rf"\b{_COUNT} from (?:now|today)\b", lambda m, today: _distance(m, today, 1)),
    (rf"\b{_COUNT} ago\b", lambda m, today: _distance(m, today, -1)),
    (rf"(?<!the )\b(this coming|this|next|last|by|until|till|due|due on) {_WEEKDAY}\b(?! of)", _weekday),
    (rf"\b(?:(?:by|until|till|due|due on) )?{_WEEKDAY} (?:of )?(this|next|last) week\b",
     lambda m, today: _day_of_week(today, m[2], _WEEKDAYS.index(m[1].lower()))),
    (rf"\b(this|next|last) week,? (?:on )?{_WEEKDAY}\b",
     lambda m, today: _day_of_week(today, m[1], _WEEKDAYS.index(m[2].lower()))),
    (r"(?<!the )\b(this|next|last) (week|month|quarter|year)\b",
     lambda m, today: _period(today, m[2].lower(), _STEPS[m[1].lower()])),
    (r"\bend of (the|this|next) month\b",
     lambda m, today: None if _recurs(m) else _month_end(_month(today, _STEPS.get(m[1].lower(), 0)))),
    (rf"{_COUNT_ZH}[之以]?后(?![端台])", lambda m, today: _distance(m, today, 1)),
    (rf"{_COUNT_ZH}[之以]?前(?![端台])", lambda m, today: _distance(m, today, -1)),
    (rf"{_STEP_ZH}(?:周|星期|礼拜)([一二三四五六日天])(?![个些次定起直律])",
     lambda m, today: _day_of_week(today, m[1], min("一二三四五六日天".index(m[2]), 6))),
    (rf"{_STEP_ZH}(?:周|星期|礼拜)(?![期末围边报会])", lambda m, today: f"{_monday(today, _STEPS[m[1]])} 那周"),
    (rf"{_STEP_ZH}月(\d\d?|[{_DIGITS}十]{{1,3}})[号日]",
     lambda m, today: _month(today, _STEPS[m[1]]).replace(day=_number(m[2]))),
    (rf"(?:{_STEP_ZH}|(?<![\d{_DIGITS}十每个]))月[底末]",
     lambda m, today: None if _recurs(m) else _month_end(_month(today, _STEPS[m[1] or "本"]))),
    (rf"{_STEP_ZH}(月|季度)", lambda m, today: _period(today, _UNITS.get(m[2], "quarter"), _STEPS[m[1]])),
    (r"(?<![过说证])([去今明])年", lambda m, today: str(today.year + _YEARS[m[1]])),
]  # fmt: skip
