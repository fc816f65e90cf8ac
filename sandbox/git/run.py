"""Running a checked git command. One that shows or searches files' content runs in a `View`."""

import math
import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...policies.checkout.repository import git_folders, holds_links
from ...policies.reads import Scope
from ...policies.shell.git_words import commit_of
from ...policies.shell.plan import Flag, Operand, Stage
from ...policies.shell.programs import GIT_GROUPS, RULES
from ...settings.messages import say
from ..files import MAX_FILE, Files
from ..kernel.job import Wall
from ..kernel.process import Result
from . import versions as git_versions
from .process import GitError, GitProcess
from .view import Version, View

MAX_HISTORY = 2 * 1024 * 1024
"""Scanning for secrets takes time, so a log whose files hold more is cut to its newest commits."""

_CONTENT = ("-L", *GIT_GROUPS["patches"], *GIT_GROUPS["merges"], *GIT_GROUPS["searches"])
_LOOKS = {"--relative", *(flag for name in ("patches", "summaries", "looks", "messages") for flag in GIT_GROUPS[name])}


async def run_git(program: str, wall: Wall, scope: Scope, files: Files, stage: Stage) -> Result:
    if not (folders := git_folders(scope.project)):
        return Result(128, errors=say("shell.no_repository") + "\n")
    if any(map(holds_links, folders)):
        return Result(128, errors=say("shell.git_links") + "\n")
    real = GitProcess(program, wall, folders[0], scope.project, stage.cwd, folders)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            view = View(real, folders, scope, files, Path(scratch).resolve())
            return await _Command(stage, real, view).run()
    except GitError as error:
        return Result(128, errors=f"{error}\n")


class _Command:
    def __init__(self, stage: Stage, real: GitProcess, view: View) -> None:
        self._stage, self._real, self._view = stage, real, view
        self._name = stage.rule.removeprefix("git ")
        self._flags = list(stage.flags)
        self._revisions = [one.word for one in stage.operands if one.role in ("revision", "text")]
        self._objects = [one for one in stage.operands if one.role == "object"]
        self._paths = [one.word for one in stage.operands if one.role == "pathspec"]
        self._blobs: list[tuple[str, Operand]] = []
        self._note = ""

    async def run(self) -> Result:
        stage = self._stage
        if self._name == "rev-parse":  # it prints only names, and its words count in their order
            return await self._real.run(*stage.words[stage.words.index(self._name) :])
        if self._name == "branch":
            patterns = ["--list", "--", *self._revisions] if stage.operands else []  # never the name of a new branch
            return await self._real.run("branch", *_words(self._flags), *patterns)
        if self._name == "status":
            return await self._status()
        if self._name == "ls-files":
            return await self._finish(self._real)
        commits = await self._commits(self._revisions)
        if not self._shows_content():
            return await self._finish(self._view.on_real_files if self._name == "diff" else self._real)
        await self._view.copy((".gitattributes", ".mailmap"))
        await self._find_objects()
        if self._name == "grep":
            await self._screen_search(commits)
        elif self._name == "blame":
            await self._screen_blame(commits)
        elif self._revisions or not self._objects:
            await self._screen_changes(commits)
        return await self._finish(self._view.git)

    def _shows_content(self) -> bool:
        """Of log, show, diff, grep and blame. Whatever is not known to be a summary does."""
        if self._name in ("grep", "blame") or self._objects or self._stage.has(*_CONTENT):
            return True
        return self._name != "log" and not self._stage.has(*GIT_GROUPS["summaries"])

    async def _finish(self, git: GitProcess) -> Result:
        patterns = [word for one in self._stage.operands if one.role == "pattern" for word in ("-e", one.word)]
        flags = [*RULES[self._stage.rule].always, *_words(self._flags), *patterns]
        blobs = [blob for blob, _ in self._blobs]
        result = await git.run(self._name, *flags, *self._revisions, *blobs, "--", *self._paths)
        output = result.output
        if self._name == "show" and self._blobs and "\0" in output:
            raise GitError(say("shell.git_binary", limit=MAX_FILE))
        for blob, operand in self._blobs:  # git names each by its id
            output = output.replace(f"tree {blob}\n", f"tree {operand.word}\n", 1)
            if self._name == "diff":
                output = output.replace(f"/{blob}", f"/{operand.word.partition(':')[2]}", 2)
        return replace(result, output=output, errors=result.errors + self._note)

    async def _status(self) -> Result:
        """What `-v` adds is a diff, and is run as one."""
        verbosity = sum(flag.name in ("-v", "--verbose") for flag in self._flags)
        self._flags = [flag for flag in self._flags if flag.name not in ("-v", "--verbose")]
        result = await self._finish(self._real)
        if not self._stage.has("-s", "-z", "--null", "--porcelain", "--short"):
            staged, unstaged = (Flag("--cached"),), ()
            for flags in (staged, unstaged)[:verbosity]:
                diff = await _Command(replace(self._stage, rule="git diff", flags=flags), self._real, self._view).run()
                result = replace(result, output=result.output + diff.output, errors=result.errors + diff.errors)
        return result

    async def _commits(self, named: Sequence[str]) -> list[str]:
        """Every revision must be a commit. This also proves that git accepts the repository: without one,
        `git diff` would compare whatever folders it is given."""
        ends = [end or "HEAD" for word in named if word != "--not" for end in re.split(r"\.\.\.?", word)]
        commits = [re.sub(r"^\^|\^([!@]|-\d*)$", "", end) + "^{commit}" for end in ends]
        if not any(commit.startswith(("-", "^")) for commit in commits):
            result = await self._real.run("rev-parse", "--git-dir", *commits, "--")
            if not result.status:
                return re.findall(r"(?m)^[0-9a-f]{40,64}$", result.output)
            if "revision" not in result.errors:
                raise GitError(result.errors.strip())
        raise GitError(say("shell.not_a_commit", words=" ".join(named)))

    async def _find_objects(self) -> None:
        """git is given the id of each `REV:PATH`, since it could read the word itself as something else."""
        for operand in self._objects:
            revision = commit_of(operand)
            commits = await self._commits([revision] if revision else [])
            found = await git_versions.at(self._real, "".join(commits), self._below(operand))
            # In a diff of two folders, the files would go by names that are not the project's.
            if not found or (self._name == "diff" and not await self._view.sizes(found)):
                raise GitError(say("shell.no_object", word=operand.word))
            await self._view.screen(found)
            self._blobs.append((found[0][1], operand))

    async def _screen_search(self, commits: Sequence[str]) -> None:
        paths = self._paths or ["."]
        versions = [one for commit in commits for one in await git_versions.in_commit(self._real, commit, *paths)]
        if not commits:
            versions = await git_versions.in_index(self._real, "--", *paths)
            if not self._stage.has("--cached"):
                await self._view.copy(name for name, _ in versions)
        await self._view.screen(versions)

    async def _screen_blame(self, commits: Sequence[str]) -> None:
        """It shows one version's lines. Recent versions are screened too, so that a line keeps its commit."""
        files = [one for one in self._stage.operands if one.role == "pathspec"]
        if len(files) != 1:
            raise GitError(say("shell.blame_one"))
        await self._view.copy([self._below(files[0])])
        await self._screen_tips(commits, files)
        await self._view.screen(await git_versions.changed(self._real, "log", "-16", *commits, "--", *self._paths))

    async def _screen_tips(self, commits: Sequence[str], files: Sequence[Operand]) -> None:
        for commit in (*commits, "HEAD"):
            for file in files:
                await self._view.screen(await git_versions.at(self._real, commit, self._below(file)))

    async def _screen_changes(self, commits: Sequence[str]) -> None:
        if self._name == "diff":
            await self._view.screen(await git_versions.in_index(self._real, "--unmerged", "--", ":/"))
            is_range = len(commits) > 1 or any(re.search(r"\^([!@]|-\d*)$", word) for word in self._revisions)
            if not (is_range or self._stage.has("--cached", "--staged")):
                await self._copy_changed_files()
        await self._screen_tips(commits, [flag.value for flag in self._flags if flag.name == "-L" and flag.value])
        versions = await self._selected()
        if self._name == "log":
            versions = await self._cut_to_newest(versions)
        while await self._view.screen(versions):  # what a search or a rename selects can change with the blobs
            versions = await self._selected()

    async def _copy_changed_files(self) -> None:
        """For a diff against the work tree. It is then limited to these, as the view holds no others."""
        base = ["--merge-base", *self._revisions] if self._stage.has("--merge-base") else self._revisions
        changes = await git_versions.changed(self._view.on_real_files, "diff", *base, "--", *self._paths)
        names = await self._view.copy(name for name, _ in changes)
        self._paths = [f":(top,literal){name}" for name in names] or [":(top,exclude)*"]

    async def _cut_to_newest(self, versions: list[Version]) -> list[Version]:
        counts = self._stage.values("-n", "--max-count")
        asked = int(counts[-1]) if counts and counts[-1].isdigit() else math.inf
        for most in (256, 64, 16, 4, 1):
            if most >= asked:
                continue
            sizes = await self._view.sizes(versions)
            if sum(size for size in sizes.values() if size <= MAX_FILE) <= MAX_HISTORY:
                break
            self._flags.append(Flag("--max-count", Operand("number", str(most))))
            self._note = say("shell.git_newest", count=most) + "\n"
            versions = await self._selected()
        return versions

    async def _selected(self) -> list[Version]:
        """The same command, asked only for the blobs that it would compare."""
        git, flags = self._view.git, _words([flag for flag in self._flags if flag.name not in _LOOKS])
        arguments = [*flags, *self._revisions, "--", *self._paths]
        if not self._stage.has("-L"):
            return await git_versions.changed(git, self._name, *arguments)
        listing = await git.ask("log", *RULES["git log"].always, "-s", "--format=%H", *arguments)
        commits = "".join(f"{commit}\n" for commit in re.findall(r"[0-9a-f]{40,64}", listing))
        return await git_versions.changed(git, "log", "--no-walk", "--root", "-m", "--stdin", stdin=commits)

    def _below(self, operand: Operand) -> str:
        assert operand.path
        return os.path.relpath(operand.path, self._real.work_tree)


def _words(flags: Sequence[Flag]) -> list[str]:
    return [word for flag in flags for word in flag.words()]
