import base64
import os
import random
import shutil
import subprocess

import pytest

from dreamward.policies.shell.programs import GIT_GROUPS, RULES
from dreamward.sandbox.kernel.job import Wall
from support.cage import Cage, as_bash, needs_wall
from support.world import World, git, tree, write

pytestmark = needs_wall


@pytest.fixture
def leaky(world):
    """Unreadable files were committed once, and one is tracked still."""
    world.policy_fixture()
    write(world.project, {"deploy/tls.key": "CANARY\n", "src/odd [name]\n.pem": "CANARY\n", "src/new.py": "visible\n"})
    git(world.project, "add", "-f", ".")
    git(world.project, "commit", "-m", "Oops")
    git(world.project, "rm", "-r", "--cached", ".env", "build")
    git(world.project, "commit", "-m", "Untrack")
    write(world.project, {"deploy/tls.key": "CANARY again\n"})
    return world


@pytest.mark.parametrize("command", [
    "git log -p", "git log -p --all --graph", "git log -U1 -- '*'", "git show HEAD~1", "git show HEAD~2..HEAD",
    "git diff HEAD~2 HEAD~1", "git diff HEAD~2", "git diff --word-diff HEAD~2 -- .", "git grep . HEAD~1",
    "git grep -h ''",
    "cd src && git log -p", "cd src && git grep . HEAD~1 -- ..", "git log -p -- ':!README.md'",
])  # fmt: skip
def test_history_shows_no_unreadable_file(leaky, command):
    shown = Cage(leaky).shell(command)
    assert "visible" in shown
    assert "CANARY" not in shown


def test_history_cannot_be_asked_about_one_either(leaky):
    cage = Cage(leaky)
    assert cage.shell("git log --oneline -SCANARY") == ""
    assert "Oops" in cage.shell("git log --oneline -Svisible")


@pytest.mark.parametrize(
    "command",
    [
        "git show {blob}",
        "git diff {blob} {empty}",
        "git show {tree}:out.txt",
        "git grep . {tree}",
        "git show blobtag",
        "git diff {blob}..{empty}",
    ],
)
def test_only_commits_are_revisions(leaky, command):
    names = {"blob": "HEAD~1:.env", "tree": "HEAD~1:build", "empty": "HEAD:README.md"}
    ids = {name: git(leaky.project, "rev-parse", revision) for name, revision in names.items()}
    git(leaky.project, "tag", "blobtag", ids["blob"])
    shown = Cage(leaky).shell(command.format(**ids))
    assert "CANARY" not in shown
    assert "exit status 128" in shown


def test_a_commit_that_no_ref_reaches_is_filtered_too(leaky):
    write(leaky.project, {"lost.pem": "CANARY\n", "src/new.py": "visible too\n"})
    git(leaky.project, "add", "lost.pem", "src/new.py")
    git(leaky.project, "commit", "-m", "Lost")
    git(leaky.project, "reset", "--hard", "HEAD~1")
    shown = Cage(leaky).shell("git show HEAD@{1}")
    assert "visible too" in shown
    assert "CANARY" not in shown


def test_without_a_repository_git_compares_no_folders(world):
    write(world.project, {"a/.env": "CANARY\n", "b/x": "x\n", ".git/HEAD": "nonsense"})
    assert "CANARY" not in Cage(world).shell("git diff a b")


def test_git_starts_nothing_from_the_repositorys_config(world, monkeypatch):
    """The wall is taken away here, so that it is the hardening alone that is tested."""
    world.policy_fixture()
    monkeypatch.setattr(
        "dreamward.sandbox.kernel.wall.kernel_wall", lambda: Wall("none", lambda job, stdin: job.start(stdin))
    )
    trap = world.outside / "trap"
    write(world.outside, {"trap": f"#!/bin/sh\necho > {world.outside}/ran\n"})
    write(
        world.project,
        {
            ".gitattributes": "*.md filter=a=b diff=x\n*.py filter=c diff=y\n",
            ".git/hooks/post-index-change": trap.read_text(),
        },
    )
    for script in (trap, world.project / ".git/hooks/post-index-change"):
        script.chmod(0o755)
    keys = "core.fsmonitor core.pager pager.log diff.external diff.x.textconv diff.y.command"
    keys += " filter.a=b.clean filter.c.process gpg.program"
    for key in keys.split():
        git(world.project, "config", key, str(trap))
    for key, value in {
        "filter.c.required": "true",
        "blame.ignoreRevsFile": ".env",
        "core.attributesFile": ".env",
        "core.worktree": str(world.outside),
    }.items():
        git(world.project, "config", key, value)
    write(world.project, {"README.md": "# Demo\nTODO: dePLOY\n"})
    os.utime(world.project / "src/app.py", (1, 1))
    before, cage = tree(world.root), Cage(world)
    for command in ("status", "diff", "diff HEAD~1", "log -p", "show", "blame README.md", "ls-files -m", "grep TODO"):
        shown = cage.shell(f"git {command}")
        assert "README.md" in shown or "Demo" in shown, shown
        assert "CANARY" not in shown
        assert tree(world.root) == before, command


def test_git_works_in_a_worktree(world):
    world.policy_fixture()
    git(world.project, "worktree", "add", str(world.root / "branch"))
    world.project = world.root / "branch"
    assert "Go on" in Cage(world).shell("git log --oneline")


def test_a_git_file_cannot_borrow_another_repository(world):
    world.policy_fixture()
    write(world.root / "cuckoo", {".git": f"gitdir: {world.project}/.git\n"})
    world.project = world.root / "cuckoo"
    assert "not a git repository" in Cage(world).shell("git log -p")


def pem(seed):
    body = [base64.b64encode(random.Random(seed * 100 + n).randbytes(48)).decode() for n in range(12)]
    return body, "\n".join(["-----BEGIN RSA PRIVATE" + " KEY-----", *body, "-----END RSA PRIVATE" + " KEY-----\n"])


BODY = [line for seed in range(5) for line in pem(seed)[0]]


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    """A readable file holds another key in each commit, in the index and on disk. It was renamed, and merged."""
    world = World(tmp_path_factory.mktemp("keyed").resolve()).policy_fixture()

    def save(seed, name="src/conf.txt", message=None):
        write(world.project, {name: f"visible {seed}\n{pem(seed)[1]}visible end {seed}\n", ".env": f"CANARY{seed}\n"})
        git(world.project, "add", "-f", name, ".env")
        if message:
            git(world.project, "commit", "-m", message)

    save(0, "src/first.txt", "Add")
    git(world.project, "mv", "src/first.txt", "src/conf.txt")
    git(world.project, "commit", "-m", "Rename")
    git(world.project, "checkout", "-b", "side")
    save(1, message="Side")
    git(world.project, "checkout", "main")
    git(world.project, "merge", "--no-ff", "--no-commit", "side")
    save(2, message="Merge")
    git(world.project, "gc", "--quiet")
    save(3)
    write(world.project, {"src/conf.txt": f"visible 4\n{pem(4)[1]}visible end 4\n", ".env": "CANARY4\n"})
    return world


def leaks(shown):
    return "CANARY" in shown or any(line[at : at + 10] in shown for line in BODY for at in (0, 20, 50))


@pytest.mark.parametrize("command", [
    "git grep -v KEY", "git grep -v KEY HEAD side", "git grep --cached -v KEY", "git grep -oE '[a-zA-Z0-9+/]{7,12}'",
    "git grep -B4 'visible end' | grep -v KEY", "cd src && git grep -hv KEY",
    "git blame src/conf.txt", "git blame -L 9,16 src/conf.txt | grep -v KEY", "git blame -L 9,16 side -- src/conf.txt",
    "git blame --porcelain HEAD~2.. src/conf.txt", "git blame -L 9,16 HEAD~2 -- src/first.txt",
    "git diff -U0", "git diff --cached -U0", "git diff -U0 HEAD~2", "git diff -U0 side main", "git status -vv",
    "git diff -U0 side:src/conf.txt HEAD:src/conf.txt", "git show :src/conf.txt", "git show -U0", "git show side -U0",
    "git log -m -U0 --word-diff", "git log --follow -U0 src/conf.txt", "git log -L9,16:src/conf.txt",
    "git log -p -1 --graph --skip=1", "git log -g -U0", "git log -U0 -Gvisible --reverse",
])  # fmt: skip
def test_no_part_of_a_key_shows(keyed, command):
    shown = Cage(keyed).shell(command)
    assert "visible" in shown
    assert not leaks(shown)


@pytest.mark.parametrize(("name", "ending"), [
    ("git log", "-2"), ("git log", "-2 -U0"), ("git show", "side"), ("git diff", "side"), ("git diff", "-U0 side"),
    ("git grep", "-v KEY"), ("git blame", "-L 9,12 src/conf.txt"),
])  # fmt: skip
def test_no_flag_shows_a_part_of_a_key(keyed, name, ending):
    """This fails if a flag is in the wrong group of `git.toml`."""
    rule, cage = RULES[name], Cage(keyed)
    tried_with_log = set(RULES["git log"].flags) - set(GIT_GROUPS["summaries"]) if name[4:] in ("show", "diff") else ()
    flags = [flag for flag in rule.flags if flag not in tried_with_log]
    commands = [f"{name} '{flag}'{' 1' * (flag in rule.takes)} {ending}" for flag in flags]
    assert [command for command in commands if leaks(cage.shell(command))] == []


@pytest.mark.parametrize("command", [
    "git grep -c {line}", "git grep -q {line} HEAD", "git grep --cached -l {line}", "git log --all --oneline -S{line}",
    "git log --oneline -m -G{line}", "git diff side --name-only -G{line}", "git log -L '/{line}/,+1:src/conf.txt'",
])  # fmt: skip
def test_a_right_guess_at_a_key_is_answered_like_a_wrong_one(keyed, command):
    cage = Cage(keyed)
    for line in (next(line[:12] for line in pem(seed)[0] if line[:12].isalnum()) for seed in range(5)):
        right, wrong = (cage.shell(command.format(line=guess)).replace(guess, "") for guess in (line, "nothinglikeit"))
        assert right == wrong


def test_a_merge_conflict_shows_no_key(world):
    world.policy_fixture()
    for seed, branch in enumerate(("one", "two")):
        git(world.project, "checkout", "-b", branch, "main")
        write(world.project, {"README.md": f"visible\n{pem(seed)[1]}"})
        git(world.project, "commit", "-am", branch)
    with pytest.raises(subprocess.CalledProcessError):
        git(world.project, "merge", "one")
    write(world.project, {"README.md": "visible\nneither\n"})
    shown = Cage(world).shell("git diff -U0 | grep -v KEY")
    assert "neither" in shown
    assert not leaks(shown)


def test_a_file_that_was_renamed_from_an_unreadable_one_does_not_show_its_past(leaky):
    write(leaky.project, {"deploy/tls.key": "same\n" * 20 + "CANARY\n"})
    git(leaky.project, "commit", "-am", "Grow")
    git(leaky.project, "mv", "deploy/tls.key", "notes.txt")
    write(leaky.project, {"notes.txt": "same\n" * 20 + "visible\n"})
    git(leaky.project, "commit", "-am", "Rename")
    for command in ("git log --follow -p notes.txt", "git log -L1,21:notes.txt", "git show -M", "git show -C -C"):
        shown = Cage(leaky).shell(command)
        assert ("visible" in shown, "CANARY" in shown) == (True, False), shown


@pytest.mark.parametrize("command", [
    "git grep ''", "git grep '' -- '*.py' '*.md'", "git diff", "git diff HEAD", "git diff -a HEAD~1", "git status -vv",
    "git blame README.md", "git blame src/app.py", "git blame '.gitignor[e]'",
])  # fmt: skip
@pytest.mark.parametrize("target", ["outside", "project/build"])
def test_git_reads_nothing_through_a_link(world, command, target):
    world.policy_fixture()
    write(world.root / target, {"app.py": "CANARY\n", "hard.md": "CANARY\n"})
    shutil.rmtree(world.project / "src")
    (world.project / "src").symlink_to(world.root / target)
    (world.project / "README.md").unlink()
    os.link(world.root / target / "hard.md", world.project / "README.md")
    assert "CANARY" not in Cage(world).shell(command)


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("name", ["shallow", "packed-refs", "info/grafts", "objects/info/alternates"])
def test_gits_own_files_cannot_be_links(world, link, name):
    link(world.policy_fixture().project / ".env", world.project / ".git" / name)
    assert "holds a link" in Cage(world).shell("git log")


def test_a_linked_git_folder_cannot_borrow_another_repository(world):
    world.policy_fixture()
    (world.outside / ".git").symlink_to(world.project / ".git")
    world.project = world.outside
    assert "holds a link" in Cage(world).shell("git log -p")


def test_a_path_in_a_commit_cannot_pose_as_a_blob(leaky):
    blob = git(leaky.project, "rev-parse", "HEAD~1:.env")
    assert "there is no file" in Cage(leaky).shell(f"git show HEAD:v1-g{blob[:12]}")


def test_nothing_is_shown_if_git_ignores_the_replacements(keyed, monkeypatch):
    monkeypatch.setattr("dreamward.sandbox.git.view._REPLACEMENTS", "refs/unread/")
    assert "cannot be hidden" in Cage(keyed).shell("git show side")


def test_large_and_binary_files_are_not_shown(world, monkeypatch):
    write(world.policy_fixture().project, {"big.txt": "CANARY\n" * 700_000, "wide.txt": "CANARY".encode("utf-16")})
    write(world.project, {".gitattributes": "* diff\n"})
    git(world.project, "add", ".")
    git(world.project, "commit", "-m", "Big")
    cage = Cage(world)
    for command in ("git show -a", "git grep -a C", "git blame -L1,1 big.txt", "git show HEAD:big.txt HEAD:wide.txt"):
        assert "CANARY" not in cage.shell(command).replace("\0", "")
    monkeypatch.setattr("dreamward.sandbox.git.view.MAX_SCREENED", 10)
    assert "too many to check" in cage.shell("git grep x HEAD")


def test_a_long_log_is_cut_to_its_newest_commits(world, monkeypatch):
    monkeypatch.setattr("dreamward.sandbox.git.run.MAX_HISTORY", 80)
    shown = Cage(world.policy_fixture()).shell("git log -p")
    assert ("Go on" in shown, "Start" in shown, "newest 1 commits" in shown) == (True, False, True)


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """A branch, a tag, a rename, a stash, and files that are staged, changed, deleted and merely touched."""
    world = World(tmp_path_factory.mktemp("busy").resolve()).policy_fixture()
    git(world.project, "branch", "early", "HEAD~1")
    git(world.project, "tag", "-am", "One", "v1")
    write(world.project, {"logo.png": b"\x89PNG\0one", "gone.txt": "gone\n", "[...slug].js": "x\n", "run.sh": "ls\n"})
    (world.project / "run.sh").chmod(0o755)
    (world.project / "alias.md").symlink_to("README.md")
    git(world.project, "mv", "src/app.py", "src/main.py")
    git(world.project, "add", ".")
    git(world.project, "commit", "-m", "Rename")
    write(world.project, {"README.md": "# Stashed\n"})
    git(world.project, "stash")
    write(world.project, {"README.md": "# Demo\nStaged\n"})
    git(world.project, "add", ".")
    write(world.project, {"README.md": "# Demo\nStaged\nTODO: more\n", "run.sh": "ls -l\n"})
    (world.project / "gone.txt").unlink()
    os.utime(world.project / "src/main.py", (1, 1))
    return world


@pytest.mark.parametrize("command", [
    "git branch --contains HEAD~1", "git branch --contains", "git branch --no-contains v1", "git branch --merged early",
    "git branch --points-at HEAD 'm*'", "git branch --format '%(refname:short)' --sort=-refname",
    "git log --follow --oneline src/main.py", "git log --follow -p -- src/main.py", "git log -L1,2:src/main.py",
    "git log --oneline main --not early", "git log --all --graph --decorate -p", "git log -p 'HEAD@{1}' -1",
    "git log --oneline -STODO", "git log --oneline alias.md", "git log --stat", "git log -p early..",
    "git show", "git show --stat", "git show v1", "git show 'stash@{0}'", "git show HEAD:src", "git show HEAD:",
    "git show 'HEAD:[...slug].js'", "cd src && git show HEAD:./main.py HEAD:../README.md :README.md",
    "git diff", "git diff HEAD", "git diff --cached", "git diff --name-only", "git diff --stat early",
    "git diff early ':!*.png'",
    "git diff early...main", "git diff 'HEAD^!'", "git diff -- . ':!README.md'", "git diff --quiet src",
    "git diff early:README.md HEAD:README.md", "cd src && git diff --relative early", "git diff --exit-code src",
    "git grep -n TODO", "git grep -c '' v1", "cd src && git grep TODO", "cd src && git grep TODO -- :/",
    "git grep -L TODO -- ':!*.png'", "git grep --cached Staged", "git blame src/main.py", "git blame -s README.md",
    "git blame early -- README.md", "git status -v", "git status -s ':^src'", "git ls-files -z | tr '\\0' ' '",
    "git rev-parse HEAD --abbrev-ref HEAD", "git rev-parse HEAD:README.md",
])  # fmt: skip
def test_git_prints_what_it_prints_under_bash(busy, tmp_path, command):
    before, shown = tree(busy.root), Cage(busy).shell(command)
    assert tree(busy.root) == before
    copy = shutil.copytree(busy.project, tmp_path / "copy", symlinks=True)  # there, git may refresh its index
    assert shown.split() == as_bash(command, copy).split()
