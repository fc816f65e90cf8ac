"""Finding secrets in text, hiding them, and refusing to store new ones."""

import re
from dataclasses import dataclass

import betterleaks

from .verdict import Denied

MARKER = re.compile(r"\[REDACTED:[\w.-]+\]")


@dataclass(frozen=True)
class Secret:
    """Where a secret stands in a text. The value itself is never carried around."""

    kind: str
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """The secrets in `text`, in order and without overlaps."""
    found = {(f.rule_id, f.secret) for f in betterleaks.scan_string(text.replace("\0", " "))}
    spans = [Secret(kind, *m.span()) for kind, value in found for m in re.finditer(re.escape(value), text)]
    return sorted(spans, key=lambda secret: secret.start)


def redact(text: str) -> str:
    for secret in reversed(find_secrets(text)):
        text = f"{text[: secret.start]}[REDACTED:{secret.kind}]{text[secret.end :]}"
    return text


def check_no_new_secret(before: str, after: str) -> None:
    """Deny a file's new text if it holds a secret that the old text did not."""
    known = {before[s.start : s.end] for s in find_secrets(before)}
    for secret in find_secrets(after):
        if after[secret.start : secret.end] not in known:
            raise Denied("secret.new", kind=secret.kind, line=after.count("\n", 0, secret.start) + 1)
