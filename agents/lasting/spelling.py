"""Reading a mark through a slip of the fingers."""

import re

from .sentences import masked

_KEYS = ("remember", "always", "forward", "future", "memorize", "permanently", "whenever", "reference", "going")
_REAL = {
    "remembers", "forwards", "futures", "memorise", "memorized", "memorizes", "memoize", "wherever", "references",
    "referenced", "reverence", "gong", "goings", "goring",
}  # fmt: skip
"""Words of their own, though one letter from a key."""
_SLIPS = [
    (
        re.compile(r"(?i)(?<!\bthe\s)(?<!\ba\s)\b(?:form|frm|fron|fom|fro|from)\s?(?:now|nwo|know|noe|no)\s?on\b(?!-)"),
        "from now on",
    ),
    (re.compile(r"(?i)\b(?:rmb|rmbr|rember)(?=\s(?:that|this|to|we|i)\b|[:,])"), "remember"),
    (re.compile(r"(?i)\b(?:nevr|nver|neevr|nevre|nerver|nvr)\b"), "never"),
    (re.compile(r"已后(?![台端])|以候"), "以后"),
    (re.compile(r"^记主(?![键机题要])"), "记住"),
]
_WORD = re.compile(r"(?<![\w./@-])[A-Za-z][a-z]{3,11}(?![\w/(-]|\.\w)", re.ASCII)


def respelt(text: str) -> str:
    """With the words of a mark spelt right. Quotations, code and paths stay as they are."""
    for pattern, right in _SLIPS:
        for match in reversed(list(pattern.finditer(masked(text)))):
            if match[0].lower() != right:
                text = text[: match.start()] + right + text[match.end() :]
    for match in reversed(list(_WORD.finditer(masked(text)))):
        word = match[0].lower()
        if word not in _REAL and (key := next((key for key in _KEYS if _one_slip(word, key)), None)):
            text = text[: match.start()] + key + text[match.end() :]
    return text


def _one_slip(word: str, key: str) -> bool:
    """Whether one letter is missing, added, wrong or swapped with the next."""
    if word == key or word[0] != key[0] or abs(len(word) - len(key)) > 1:
        return False
    at = next((i for i, (a, b) in enumerate(zip(word, key, strict=False)) if a != b), min(len(word), len(key)))
    a, b = word[at:], key[at:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a == b[1::-1] + b[2:]
