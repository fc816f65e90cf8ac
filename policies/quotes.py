"""The proof that a memory rests on something the person typed."""

import re
import unicodedata
from collections.abc import Sequence

from .verdict import Denied

CJK = "\u1100-\u11ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"

_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--", "\u200b\u200c\u200d\u2060\ufeff\u00ad")


def fold_text(text: str) -> str:
    """Text with the differences removed that copying it can bring in."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).casefold().split())


def find_quote(quote: str, messages: Sequence[str]) -> int:
    """The position of the last message that holds `quote`."""
    wanted = fold_text(quote)
    if not wanted:
        raise Denied("write.quote_missing")
    long_enough = len(wanted) >= 12 or len(re.findall(f"[{CJK}]", wanted)) >= 4
    rule = "write.quote_not_found"
    for position in reversed(range(len(messages))):
        message = fold_text(messages[position])
        if wanted == message or (long_enough and wanted in message):
            return position
        if wanted in message:
            rule = "write.quote_short"
    raise Denied(rule)
