"""Finding the words that the person wants forgotten: whole words, in any case, spacing or emphasis."""

import re
from collections.abc import Callable

from ...policies.quotes import CJK, fold_text

Matches = Callable[[str], bool]

_LETTER = rf"[^\W_{CJK}]"


def containing(words: str) -> Matches:
    """`npm` is not in "pnpm", nor 3.1 in "3.12". Chinese has no spaces, so there any stretch matches."""
    wanted = _folded(words).strip(" .。")
    if not wanted:
        return lambda _: False
    before = rf"(?<!{_LETTER})(?!(?<=\d\.)\d)" if re.match(_LETTER, wanted) else ""
    after = rf"(?!{_LETTER}|'t\b|(?<=\d)\.\d)" if re.match(_LETTER, wanted[-1]) else ""
    pattern = re.compile(before + r"[\s_-]+".join(map(re.escape, wanted.split())) + after)
    return lambda text: pattern.search(_folded(text)) is not None


def _folded(text: str) -> str:
    text = fold_text(re.sub(r"(?m)^[ \t>]+|[*`]", "", text))
    return re.sub(rf"(?<=[{CJK}]) | (?=[{CJK}])", "", text)
