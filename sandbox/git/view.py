"""A scratch view of a repository, in which git can find no secret and no unreadable file.

Filtering git's output is not enough: a line from the middle of a key looks like nothing. So git is given other input.
The view is laid out as a linked worktree. Its files are screened copies, and its own replacement refs make git read a
screened blob in place of each one that needs it. Commits, and so history, stay the real ones.
"""

import hashlib
import os
import shutil
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import anyio.lowlevel

from ...policies.reads import Scope
from ...policies.verdict import Denied
from ...settings.messages import say
from ..files import MAX_FILE, Files
from .process import GitError, GitProcess

MAX_SCREENED = 64 * 1024 * 1024

_REPLACEMENTS = "refs/worktree/screened/"

Version = tuple[str, str]
"""A file's path in the project, and a blob that it has held."""


class View:
    def __init__(self, real: GitProcess, folders: Sequence[Path], scope: Scope, files: Files, scratch: Path) -> None:
        self._real, self._scope, self._files = real, scope, files
        self._folder, self._tree = scratch / "git", scratch / "tree"
        self._screened: set[Version] = set()
        self._emptied: set[str] = set()
        cwd = self._tree / real.cwd.relative_to(scope.project)
        for folder in (self._folder / _REPLACEMENTS, self._folder / "screened", cwd):
            folder.mkdir(parents=True)
        for entry in folders[0].iterdir():
            if entry.name in ("HEAD", "index"):
                if entry.is_file():
                    shutil.copy2(entry, self._folder)
            elif entry.name not in ("refs", "commondir", "gitdir", "screened", "index.lock"):
                (self._folder / entry.name).symlink_to(entry)
        (self._folder / "commondir").write_bytes(bytes(folders[-1]))
        # With an index of its own, git may check whether a file with a new date has really changed.
        self.on_real_files = replace(real, git_folder=self._folder, config=["diff.autoRefreshIndex=true"])
        """For names and counts."""
        self.git = replace(
            self.on_real_files,
            work_tree=self._tree,
            cwd=cwd,
            config=[*self.on_real_files.config, "core.useReplaceRefs=true"],
            environment={
                "GIT_REPLACE_REF_BASE": _REPLACEMENTS,
                "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(self._folder / "screened"),
            },
        )
        """The kernel keeps this one from the project's own files."""

    async def copy(self, names: Iterable[str]) -> list[str]:
        """Bring files of the project into the view. Returns all names but those of unreadable files."""
        passed = []
        for name in dict.fromkeys(names):
            await anyio.lowlevel.checkpoint()
            with suppress(Denied, OSError):
                self._copy(name)
                passed.append(name)
        return passed

    async def sizes(self, versions: Iterable[Version]) -> dict[str, int]:
        """The size of each blob that the repository has."""
        blobs = "".join({f"{blob}\n" for _, blob in versions})
        listing = await self._real.ask("cat-file", "--batch-check", stdin=blobs) if blobs else ""
        return {line.split()[0]: int(line.split()[2]) for line in listing.splitlines() if " blob " in line}

    async def screen(self, versions: Iterable[Version]) -> bool:
        """Have git read these only as a helper may. Says whether any had to be replaced."""
        new = set(versions) - self._screened
        self._screened |= new
        if not (sizes := await self.sizes(new)):
            return False
        stand_ins = {}
        for name, blob in new:
            if sizes.get(blob) and self._scope.rule_against(self._scope.project / name):
                self._emptied.add(blob)
                stand_ins[blob] = b""
        readable = {blob: size for blob, size in sizes.items() if blob not in self._emptied}
        stand_ins |= {blob: b"\0" + bytes.fromhex(blob) for blob, size in readable.items() if size > MAX_FILE}
        stand_ins |= await self._scan({blob: size for blob, size in readable.items() if size <= MAX_FILE})
        if not stand_ins:
            return False
        for blob, data in stand_ins.items():
            self._replace(blob, data)
        # A repository that keeps its refs in a reftable ignores ours, so one is read back.
        blob, data = stand_ins.popitem()
        if os.fsencode(await self.git.ask("cat-file", "blob", blob)) != data:
            raise GitError(say("shell.git_unscreened"))
        return True

    async def _scan(self, sizes: dict[str, int]) -> dict[str, bytes]:
        """What git is to read in place of each of these blobs that is binary or holds a secret."""
        if sum(sizes.values()) > MAX_SCREENED:
            raise GitError(say("shell.git_too_much", limit=MAX_SCREENED))
        batch = BytesIO(os.fsencode(await self._real.ask("cat-file", "--batch", stdin="\n".join(sizes))))
        stand_ins = {}
        for blob, size in sizes.items():
            await anyio.lowlevel.checkpoint()
            _header, data, _newline = batch.readline(), batch.read(size), batch.read(1)
            if (shown := self._screened_data(data)) != data:
                stand_ins[blob] = shown
        return stand_ins

    def _copy(self, name: str) -> None:
        source, copy = self._scope.project / name, self._tree / name
        if ".." in Path(name).parts or not source.is_relative_to(self._scope.project):
            raise Denied("read.outside", path=name)
        if rule := self._scope.rule_against(source):
            raise Denied(rule, path=name)
        if os.path.realpath(source.parent) != str(source.parent) or os.path.lexists(copy):
            return  # what lies behind a linked folder is no part of the checkout
        if source.is_symlink() or source.is_file():
            copy.parent.mkdir(parents=True, exist_ok=True)
        if source.is_symlink():
            copy.symlink_to(os.readlink(source))
        elif source.is_file():
            copy.write_bytes(self._screened_data(self._files.data(source, name)))
            copy.chmod(source.stat().st_mode & 0o100 | 0o600)

    def _screened_data(self, data: bytes) -> bytes:
        """Of a binary or a very large file, git learns only whether it changed."""
        if b"\0" in data or len(data) > MAX_FILE:
            return b"\0" + hashlib.sha256(data).digest()
        return self._files.redacted(data).encode(errors="surrogateescape")

    def _replace(self, blob: str, data: bytes) -> None:
        stored = b"blob %d\0%b" % (len(data), data)
        name = hashlib.new("sha1" if len(blob) == 40 else "sha256", stored, usedforsecurity=False).hexdigest()
        (self._folder / "screened" / name[:2]).mkdir(exist_ok=True)
        (self._folder / "screened" / name[:2] / name[2:]).write_bytes(zlib.compress(stored, 1))
        (self._folder / _REPLACEMENTS / blob).write_text(f"{name}\n")
