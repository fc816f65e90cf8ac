"""Numbers as digits, as English words and as Chinese numerals."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), start=2)}
_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0, "俩": 2}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "k": 1000, "million": 10**6, "billion": 10**9}
_SCALES |= {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}

_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_SCALE = "dozen|hundred|thousand|million|billion"
CHINESE = "[零〇一二两俩三四五六七八九十][零〇一二两三四五六七八九十百千万亿]{0,11}"
ENGLISH = rf"\b(?:{_WORD}|(?:a )?(?:{_SCALE}))(?:(?:[ -]|(?<=hundred) and )(?:{_WORD}|{_SCALE})){{0,6}}\b"
DIGITS = rf"(?:\d{{1,3}}(?:[,_]\d{{3}}){{1,5}}(?!\d)|\d{{1,30}})(?:\.\d{{1,12}})?(?:k\b| ?[百千万亿]| (?:{_SCALE})\b)?"


def number(text: str) -> float:
    """The value of a match of one of the three patterns."""
    parts = re.findall(r"\d+(?:\.\d+)?|[a-z]+|\w", re.sub(r"[,_]|\band\b|\ba\b", "", text.lower()), re.I)
    if len(parts) > 1 and all(part in _DIGITS for part in parts):  # read digit by digit, as in 二〇二六
        return float("".join(str(_DIGITS[part]) for part in parts))
    done = group = last = 0.0
    for part in parts:
        scale = _SCALES.get(part, 0)
        if not scale:
            last += _WORDS[part] if part in _WORDS else _DIGITS[part] if part in _DIGITS else float(part)
        elif scale >= (1000 if part.isascii() else 10**4):
            done, group, last = done + ((group + last) or 1) * scale, 0, 0
        else:
            group, last = group + (last or 1) * scale, 0
    if len(parts) > 2 and parts[-1] in _DIGITS and parts[-2] in "百千万":  # 两百五 is 250
        last *= _SCALES[parts[-2]] / 10
    return done + group + last


def shown(value: float) -> str:
    return f"{value:.15g}"
