"""A file's text for an editor: each secret is behind a marker, and comes back when the text is saved."""

import hashlib
import re
import secrets

from ..policies.secrets.filter import find_secrets
from ..policies.verdict import Denied
from ..policies.writes import check_secrets_stay_hidden
from .format.lines import plain

_KEY = secrets.token_bytes(16)
"""Without a key, a short password could be guessed from its marker."""
_LETTERS = str.maketrans("0123456789", "ghjkmnpqrs")
_REMAINS = re.compile(r"REDACTED:|hidden-[a-s]{10}\b")


def version_of(text: str | None) -> str:
    """Equal for equal texts while this process lives. A missing file's is empty."""
    if text is None:
        return ""
    return hashlib.blake2b(text.encode(errors="replace"), key=_KEY, digest_size=5).hexdigest().translate(_LETTERS)


def masked(text: str) -> str:
    return _mask(text)[0]


def unmasked(edited: str, old: str) -> str:
    """`edited` with the secrets of `old` in place of their markers. A deleted marker takes its secret along."""
    for marker, value in reversed(_mask(old)[1].items()):
        edited = edited.replace(marker, value)
    if len(_REMAINS.findall(edited)) > len(_REMAINS.findall(old)):
        raise Denied("page.broken_marker")
    check_secrets_stay_hidden(plain(old), edited)
    return edited


def _mask(text: str) -> tuple[str, dict[str, str]]:
    """A marker depends on its secret alone, so it also holds in a version that someone else has saved since."""
    text, values = plain(text), {}
    while found := find_secrets(text):
        for secret in reversed(found):
            value = text[secret.start : secret.end]
            values[marker := f"[REDACTED:hidden-{version_of(value)}]"] = value
            text = text[: secret.start] + marker + text[secret.end :]
    return text, values
