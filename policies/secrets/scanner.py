"""betterleaks, a maintained scanner that knows several hundred vendors' tokens. It runs offline, in this process."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from types import ModuleType
from typing import Any

from .values import qualifies

_ALLOW_COMMENT = re.compile(r"leaks:allow")  # would silence the scanner on its line
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_CLAUSE_END = re.compile(r"[,.!?)*|](?=[\s*]|\Z)")
_MAY_HOLD_A_TOKEN = re.compile(r"[A-Za-z0-9+_=%\\-]{14}")  # text without such a run is spared the scanner's cost
_ADDRESS_SPACE = 3 << 30  # its runtime reserves over half of this, and ends the whole process if it cannot
_PIECE, _OVERLAP = 64_000, 4_000  # its time grows with findings times length, so it is given pieces


def scanner_name() -> str:
    """The scanner and its version, or "" where it cannot be loaded and our own rules serve alone."""
    scanner = _scanner()
    return f"betterleaks {scanner.__version__}" if scanner else ""


def find(text: str) -> Iterator[tuple[str, str]]:
    """The kind and value of each secret in `text`, which must hold no NUL: the scan would end there."""
    if not _MAY_HOLD_A_TOKEN.search(text) or not (scanner := _scanner()):
        return
    for start in range(0, len(text), _PIECE):
        piece = text[start : start + _PIECE + _OVERLAP]
        # Most of its patterns want white space or a quote after a token. Every change here keeps the length.
        plain = _CLAUSE_END.sub(" ", _NOT_ASCII.sub(" ", _ALLOW_COMMENT.sub("leaks allow", piece)))
        for finding in scanner.scan_string(plain):
            parts = [part for group in finding.component_sets for part in group["components"]]
            for part in (finding.raw, *parts):  # an AWS secret key is reported only as a part of its key id
                kind, value = part["rule_id"], part["match"]["value"]
                # Its generic rules add false alarms, even behind our filter, and find nothing that ours miss.
                if not kind.startswith("generic") and qualifies(value, "token"):
                    yield re.sub(r"[^a-z0-9.]+", "-", kind.lower()), _as_written(part, plain, piece)


def _as_written(part: dict[str, Any], plain: str, piece: str) -> str:
    """The text behind a finding: its value, or its whole lines if the scanner decoded the value."""
    value = part["match"]["value"]
    if (start := plain.find(value)) >= 0:
        return piece[start : start + len(value)]
    return "\n".join(piece.split("\n")[part["location"]["start_line"] - 1 : part["location"]["end_line"]])


def _scanner() -> ModuleType | None:
    """Its Go runtime does not survive a fork: a child that called it could hang for good."""
    process, scanner = _loaded()
    return scanner if process == os.getpid() else None


@cache
def _loaded() -> tuple[int, ModuleType | None]:
    return os.getpid(), _load()


def _load() -> ModuleType | None:
    if sys.platform != "win32":
        with suppress(ImportError):
            import resource

            if 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] < _ADDRESS_SPACE:
                return None
    try:
        import betterleaks
    except ImportError:
        return None
    try:
        betterleaks.scan_string("")
    except (OSError, betterleaks.BetterleaksError):  # its library was built for another system
        return None
    return betterleaks
