"""The settings that git would use in a checkout, includes followed, worked out without running git."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..wildcards import GitPattern
from .repository import git_folders, read_small

MAX_INCLUDES = 50

_ENTRY = re.compile(
    r"""[#;].*
    | \[ (?P<section>[\w.-]++) \s*+ (?:"(?P<subsection>(?:\\.|[^"\\\n])*+)")? \]
    | (?P<key>[a-zA-Z][\w-]*+) [ \t]*+ (?:=(?P<value>(?:"(?:\\[\s\S]|[^"\\\n])*+"|\\[\s\S]|[^"\\#;\n])*+))?""",
    re.VERBOSE,
)
_ESCAPES = {"\n": "", "n": "\n", "t": "\t", "b": "\b"}


def user_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")


def git_settings(checkout: Path) -> dict[str, str]:
    """The last value of each setting, by a name such as `core.excludesfile`."""
    files, folders = [], git_folders(checkout)
    if not os.environ.get("GIT_CONFIG_NOSYSTEM"):
        files.append(Path(os.environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig")))
    if "GIT_CONFIG_GLOBAL" in os.environ:
        files.append(Path(os.environ["GIT_CONFIG_GLOBAL"]))
    else:
        files += [user_folder() / "config", Path(os.path.expanduser("~/.gitconfig"))]
    if folders:
        files += [folders[-1] / "config", folders[0] / "config.worktree"]
    includes = iter(range(MAX_INCLUDES))  # each one takes a number, so a loop of includes ends
    return dict(entry for file in files for entry in _entries(file, folders, includes))


def _entries(file: Path, folders: list[Path], includes: Iterator[int]) -> Iterator[tuple[str, str]]:
    section = subsection = ""
    for found in _ENTRY.finditer(read_small(file).replace("\0", "")):
        if found["section"]:
            section, subsection = found["section"].lower(), _unquoted(found["subsection"] or "")
        elif key := (found["key"] or "").lower():
            value = "true" if found["value"] is None else _unquoted(found["value"].strip())
            yield ".".join(filter(None, (section, subsection, key))), value
            applies = section == "include" or (section == "includeif" and _holds(subsection, file, folders))
            if key == "path" and applies and next(includes, None) is not None:
                yield from _entries(file.parent / os.path.expanduser(value), folders, includes)


def _unquoted(value: str) -> str:
    return re.sub(r'(?s)\\(.)|"', lambda found: _ESCAPES.get(found[1], found[1] or ""), value)


def _holds(condition: str, file: Path, folders: list[Path]) -> bool:
    """Whether an `includeIf` applies."""
    kind, _, pattern = condition.partition(":")
    if not folders:
        return False
    if kind in ("gitdir", "gitdir/i"):
        if pattern.startswith(("~", "./")):
            start, _, rest = pattern.partition("/")
            pattern = f"{Path(os.path.realpath(file.parent / os.path.expanduser(start))).as_posix()}/{rest}"
        if not os.path.isabs(pattern):
            pattern = f"**/{pattern}"
        subjects = [folders[0].as_posix()]
    elif kind == "onbranch":
        subjects = re.findall(r"^ref: refs/heads/(.+)", read_small(folders[0] / "HEAD"))
    elif pattern.startswith("remote.*.url:"):
        pattern = pattern.partition(":")[2]
        entries = _entries(folders[-1] / "config", [], iter(()))
        subjects = [value for key, value in entries if re.fullmatch(r"remote\..+\.url", key)]
    else:
        return False
    if pattern.endswith("/"):
        pattern += "**"
    if kind == "gitdir/i":
        pattern, subjects = pattern.lower(), [subject.lower() for subject in subjects]
    matcher = GitPattern(f"/{_as_relative_path(pattern)}")
    return any(matcher.match_file(_as_relative_path(subject)) for subject in subjects)


def _as_relative_path(text: str) -> str:
    """In a URL's `//` there is no name for `**` to cross."""
    return text.lstrip("/").replace("//", "/")
