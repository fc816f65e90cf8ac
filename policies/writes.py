"""Which files of a memory folder may be written or deleted."""

import os
import re
import stat
import sys
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Literal

from ..settings.environment import is_spelt_in_utf8
from ..settings.files import DEEPEST
from .secrets.filter import check_no_new_secret, find_secrets
from .verdict import Denied

INDEX = "MEMORY.md"
MAX_BYTES = 102_400
MAX_LIST_BYTES = 4 * 1024 * 1024
"""For an index or a journal, which code and people add to. A larger file would not be read again."""
INDEX_GROWTH = 4096
UNSEEN_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")
"""Unicode's controls, format marks, surrogates and line separators."""

Kind = Literal["memory", "index", "journal"]

_INDEX = re.compile(r"(.*/)?memory(-part-\d+)?\.md")
_JOURNAL = re.compile(r"scratchpad\.md|daily/\d{4}-\d\d-\d\d\.md|logs/(\d+/)*\d{4}-\d\d-\d\d\.md")
# Hosts obey these wherever they find them, so a memory by such a name would be an order.
_INSTRUCTIONS = re.compile(r"(.*/)?((claude|agents|gemini)(\.local|\.override)?|skill)\.md")
# Separators, streams, drives, wildcards, devices, endings that Windows strips, and short names such as MEMORY~1.MD.
_WINDOWS_TRAP = re.compile(r'[/\\:<>"|?*]|^(con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(\.|$)|[. ]$|^ |~\d')
_INVISIBLE = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0]")


def fold(path: str) -> str:
    """Equal for two names that some file system takes for the same file."""
    return unicodedata.normalize("NFKC", path).upper().casefold()


@lru_cache(maxsize=16384)
def kind_of(path: str) -> Kind:
    name = fold(path)
    if _INDEX.fullmatch(name):
        return "index"
    return "journal" if _JOURNAL.fullmatch(name) else "memory"


def is_link(status: os.stat_result) -> bool:
    """A symbolic link or, on Windows, any reparse point, which includes junctions."""
    attributes = getattr(status, "st_file_attributes", 0)
    return stat.S_ISLNK(status.st_mode) or bool(attributes & stat.FILE_ATTRIBUTE_REPARSE_POINT)


def memory_path(folder: Path, given: str) -> str:
    """The `/` path, relative to the real `folder`, of a file that may be changed. It need not exist yet."""
    if not given or _INVISIBLE.search(given) or any(unicodedata.category(c) in UNSEEN_CATEGORIES for c in given):
        raise Denied("write.characters", path=ascii(given[:200]))
    if len(given) > 1024 or any(len(part.encode()) > 255 for part in given.split("/")):
        raise Denied("write.too_long")
    if ".." in given.split("/") or given.startswith("~"):
        raise Denied("write.outside", path=given)
    parts = _below(folder, given) if os.path.isabs(given) else PurePosixPath(given).parts
    if len(parts) > DEEPEST + 1:  # it would not be read again
        raise Denied("write.too_long")
    path = "/".join(parts)
    is_there = sys.platform != "win32" and os.path.isfile(folder / path)  # somebody else has named it so
    for part in map(fold, parts):
        if part.startswith("."):
            raise Denied("write.hidden", path=given)
        if not is_there and _WINDOWS_TRAP.search(part):
            raise Denied("write.windows", path=given)
    if not path.lower().endswith(".md") or given.endswith(("/", "/.")):
        raise Denied("write.not_markdown", path=given)
    if not is_spelt_in_utf8(path):
        raise Denied("files.locale", path=path)
    _check_on_disk(folder, parts)
    return path


def check_new_name(path: str, taken: Iterable[str]) -> None:
    """Deny a new file that would be mistaken for another file, or for a host's instructions."""
    _check_not_instructions(path)
    if find_secrets(path):
        raise Denied("write.secret_name")
    parts, folded = path.split("/"), fold(path).split("/")
    for other in (*taken, INDEX):
        others = other.split("/")
        for depth, (mine, theirs) in enumerate(zip(parts, others, strict=False)):
            if folded[depth] != fold(theirs):
                break
            file_against_folder = (depth + 1 == len(parts)) != (depth + 1 == len(others))
            if mine != theirs or file_against_folder:
                raise Denied("write.twin", path=path, other="/".join(others[: depth + 1]))


def check_text(path: str, before: str, after: str) -> None:
    """Deny a file's new text if it is too large, is not text, or holds a new secret."""
    if re.search("[\0\ud800-\udfff]", after):
        raise Denied("write.not_text", path=path)
    limit = MAX_BYTES if kind_of(path) == "memory" else MAX_LIST_BYTES
    _check_size(path, after, max(limit, len(before.encode())))
    check_no_new_secret(before, after)


def check_helper_text(path: str, before: str, after: str) -> None:
    """The same for a helper, which has one limit for every name. It may add a little to an index that is over it."""
    _check_not_instructions(path)  # one that is already there too, as when the folder is also a project's
    growth = INDEX_GROWTH if kind_of(path) == "index" else 0
    _check_size(path, after, max(MAX_BYTES, len(before.encode()) + growth))
    check_text(path, before, after)


def is_blank(text: str) -> bool:
    return all(c.isspace() or unicodedata.category(c) == "Cf" or _INVISIBLE.match(c) for c in text)


def check_secrets_stay_hidden(before: str, after: str) -> None:
    """Deny an edit that takes away the words by which a secret is recognised, and leaves its value readable."""
    values = {before[secret.start : secret.end] for secret in find_secrets(before)}
    if not values:
        return
    visible = after
    for secret in reversed(find_secrets(after)):
        visible = visible[: secret.start] + visible[secret.end :]
    if any(value in visible for value in values):
        raise Denied("write.unmasks")


def check_helper_deletes(path: str) -> None:
    if (kind := kind_of(path)) != "memory":
        raise Denied(f"write.{kind}", path=path)


def _check_not_instructions(path: str) -> None:
    if _INSTRUCTIONS.fullmatch(fold(path)):
        raise Denied("write.instructions", path=path)


def _check_size(path: str, text: str, limit: int) -> None:
    if (size := len(text.encode(errors="replace"))) > limit:
        raise Denied("write.too_large", path=path, size=size, limit=limit)


def _below(folder: Path, absolute: str) -> tuple[str, ...]:
    """The folder may be reached through links. Nothing below it is resolved."""
    path = Path(absolute)
    for parent in reversed(path.parents):
        if Path(os.path.realpath(parent)) == folder:
            return path.relative_to(parent).parts
    raise Denied("write.outside", path=absolute)


def _check_on_disk(folder: Path, parts: tuple[str, ...]) -> None:
    """An early answer for the helper. The commit checks again, in a way that a swap cannot outrun."""
    for depth in range(1, len(parts) + 1):
        path = "/".join(parts[:depth])
        try:
            status = os.lstat(folder / path)
        except OSError:
            return
        if is_link(status):
            raise Denied("write.link", path=path)
        is_last = depth == len(parts)
        if not (stat.S_ISREG(status.st_mode) if is_last else stat.S_ISDIR(status.st_mode)):
            raise Denied("write.not_a_file", path=path)
        if is_last and status.st_nlink > 1:
            raise Denied("write.hard_link", path=path)
