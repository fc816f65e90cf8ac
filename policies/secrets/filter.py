"""Finding secrets in text, hiding them, and refusing to store new ones.

Two finders name the secret values in a text: our rules (`rules`) and a scanner (`scanner`).
This file shows them the text without its disguises, and then locates every occurrence of those values.
"""

import base64
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from ..verdict import Denied
from . import rules, scanner
from .scanner import scanner_name

__all__ = ["MARKER", "Secret", "check_no_new_secret", "find_secrets", "redact", "scanner_name"]

MARKER = re.compile(r"\[REDACTED:[\w.-]+\]")

# A marker whose kind reads like one of ours. Any other is scanned, or a token could pose as a kind.
_OWN_MARKER = re.compile(r"\[REDACTED:(?:[a-z.-]{0,60}+[0-9]){0,3}[a-z.-]{0,60}\]")
# Terminal colours, controls other than white space, lone surrogates, and characters without a glyph.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    r"\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef](?:(?<=\x1b)\[[0-9;]*[mK])?"
)
_BASE64 = re.compile(r"(?<![\w+/-])[\w+/-]{24,}={0,2}", re.ASCII)
_WITHIN_A_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


@dataclass(frozen=True)
class Secret:
    """Where a secret stands in a text. The value itself is never carried around."""

    kind: str
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """The secrets in `text`, in order and without overlaps."""
    text = _OWN_MARKER.sub(lambda marker: "*" * len(marker[0]), text)
    # An invisible character may separate two words or split one, so the text is read both ways.
    spaced = _INVISIBLE.sub(lambda hidden: " " * len(hidden[0]), text)
    values = _values(spaced)
    if spaced == text:
        return _merged(list(_occurrences(values, text)))
    joined = _INVISIBLE.sub("", text)
    values = _values(joined) | values
    return _merged([*_occurrences(values, spaced), *_placed_in(text, _occurrences(values, joined))])


def redact(text: str) -> str:
    """`text` with a marker in place of each line of each secret."""
    while secrets := find_secrets(text):  # hiding a long value can bring another within reach of a keyword
        parts, done = [], 0
        for secret in secrets:
            hidden = _WITHIN_A_LINE.sub(f"[REDACTED:{secret.kind}]", text[secret.start : secret.end])
            parts += [text[done : secret.start], hidden]
            done = secret.end
        text = "".join([*parts, text[done:]])
    return text


def secret_lines(text: str) -> dict[str, str]:
    """Each line of each secret, with its marker."""
    lines = (
        (line.strip(), s.kind) for s in find_secrets(text) for line in _WITHIN_A_LINE.findall(text[s.start : s.end])
    )
    return {line: f"[REDACTED:{kind}]" for line, kind in lines if line}


def redact_part(part: str, lines: dict[str, str]) -> str:
    """For a sentence cut from a text with these secret lines. The middle of a key looks like nothing by itself."""
    for line, marker in lines.items():
        part = marker if part in line else part.replace(line, marker)
    return redact(part)


def check_no_new_secret(before: str, after: str) -> None:
    """Deny a file's new text if it holds a secret that the old text did not, or one more redaction marker."""
    if len(MARKER.findall(after)) > len(MARKER.findall(before)):
        raise Denied("secret.marker")
    if secrets := find_secrets(after):
        known = {before[secret.start : secret.end] for secret in find_secrets(before)}
        for secret in secrets:
            if after[secret.start : secret.end] not in known:
                raise Denied("secret.new", kind=secret.kind, line=after.count("\n", 0, secret.start) + 1)


def _values(text: str, *, decode: bool = True) -> dict[str, str]:
    """Each secret value in `text`, with its kind. A run of base64 that decodes to a secret is one too."""
    values: dict[str, str] = {}
    for kind, value in (*rules.find(text), *scanner.find(text)):
        if any(map(str.isalnum, value)):  # more than blanked markers, so every round of `redact` makes progress
            values.setdefault(value, kind)
    if decode:
        for run in dict.fromkeys(_BASE64.findall(text)):
            if (plain := _decoded(run)) and (inner := _values(plain, decode=False)):
                values.setdefault(run, next(iter(inner.values())))
    return values


def _decoded(run: str) -> str:
    try:
        standard = run.replace("-", "+").replace("_", "/")  # it may be in either alphabet
        return _INVISIBLE.sub(" ", base64.b64decode(standard + "==").decode())
    except ValueError:
        return ""


def _occurrences(values: dict[str, str], text: str) -> Iterator[Secret]:
    for value, kind in values.items():
        end = 0
        while (start := text.find(value, end)) >= 0:
            end = start + len(value)
            neighbours = text[start - 1 : start] + text[end : end + 1]
            if not (value.isdigit() and any(map(str.isdigit, neighbours))):  # a PIN is in many numbers by chance
                yield Secret(kind, start, end)


def _placed_in(text: str, secrets: Iterator[Secret]) -> Iterator[Secret]:
    """Translate places in the text without its invisible characters to places in `text`."""
    cuts, removed = [0], [0]
    for hidden in _INVISIBLE.finditer(text):
        cuts.append(hidden.start() - removed[-1])
        removed.append(removed[-1] + len(hidden[0]))
    for secret in secrets:
        first, last = (at + removed[bisect_right(cuts, at) - 1] for at in (secret.start, secret.end - 1))
        yield Secret(secret.kind, first, last + 1)


def _merged(secrets: list[Secret]) -> list[Secret]:
    merged: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: (secret.start, -secret.end)):
        if merged and secret.start < merged[-1].end:
            merged[-1] = Secret(merged[-1].kind, merged[-1].start, max(merged[-1].end, secret.end))
        else:
            merged.append(secret)
    return merged
