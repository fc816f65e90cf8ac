"""Asking git which versions of which files a command is going to read."""

import hashlib
import re

from .process import GitProcess
from .view import Version

_RAW = ("--raw", "-z", "--no-abbrev", "--no-ext-diff", "--no-textconv", "--ignore-submodules")
_CHANGE = re.compile(r":(?:\d{6} )+((?:[0-9a-f]{40,64} )+)(?:[RC]\d+\0([^\0]*)|[A-Z]+\d*)\0([^\0]*)\0")
_ENTRY = re.compile(r"\d{6} (?:blob |tree )?([0-9a-f]{40,64})(?: \d)?\t([^\0]*)\0")


async def changed(git: GitProcess, command: str, *arguments: str, stdin: str | None = None) -> list[Version]:
    """Every side of each change that this log, show or diff selects."""
    flags = _RAW if command == "diff" else (*_RAW, "--format=")
    listing = await git.ask(command, *flags, *arguments, stdin=stdin)
    return [
        (old_name if old_name and side == 0 else name, blob)
        for blobs, old_name, name in _CHANGE.findall(listing)
        for side, blob in enumerate(blobs.split())
    ]


async def in_index(git: GitProcess, *arguments: str) -> list[Version]:
    return _entries(await git.ask("ls-files", "--stage", "--full-name", "-z", *arguments))


async def in_commit(git: GitProcess, commit: str, *paths: str) -> list[Version]:
    """All that pathspecs select, which only a diff, here against the empty tree, can tell."""
    nothing = hashlib.new("sha1" if len(commit) == 40 else "sha256", b"tree 0\0", usedforsecurity=False).hexdigest()
    return await changed(git, "diff", "--no-renames", nothing, commit, "--", *paths)


async def at(git: GitProcess, commit: str, name: str) -> list[Version]:
    """The file or folder of just this name in a commit or, without one, in the index."""
    if not commit:
        return [version for version in await in_index(git, "--", f":(top,literal){name}") if version[0] == name]
    if name == ".":
        return [(name, (await git.ask("rev-parse", "--verify", f"{commit}^{{tree}}")).strip())]
    return _entries(await git.ask("--literal-pathspecs", "ls-tree", "--full-tree", "-z", commit, "--", name))


def _entries(listing: str) -> list[Version]:
    return [(name, blob) for blob, name in _ENTRY.findall(listing)]
