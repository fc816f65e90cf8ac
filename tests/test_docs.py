"""The docs' examples run, their links lead somewhere, and the references match the program."""

import re
import shlex
import subprocess
import sys

import pytest

from support.server import call
from support.world import ROOT, git, run_cli, topic

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text_of(page))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", text_of(page))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def replay(page):
    """Run each command of the page's console blocks, here. In what it shows, … stands for anything."""
    examples = re.findall(r"(?ms)^\$ dreamward (.*?)\n(.*?)(?=^\$ |\Z)", "".join(blocks(page, "console")))
    assert examples
    for command, shown in examples:
        printed = run_cli(*shlex.split(command)).out
        assert re.fullmatch(".*".join(map(re.escape, shown.split("…"))), printed, re.DOTALL), f"{command}\n{printed}"


@pytest.mark.parametrize(("page", "locale"), [("README.md", "C.UTF-8"), ("README.zh.md", "zh_CN.UTF-8")])
def test_the_readmes_verdicts(world, monkeypatch, page, locale):
    monkeypatch.setenv("LANG", locale)
    monkeypatch.chdir(world.policy_fixture().project)
    replay(page)


def test_the_readmes_first_command_prints_what_it_shows(tmp_path, monkeypatch):
    first = blocks("README.md", "sh")[0]
    assert first == blocks("README.zh.md", "sh")[0]
    assert first.splitlines()[0].replace("uv run --no-dev ", "") in blocks("README.md", "sh")[1]
    (tmp_path / "fixtures").symlink_to(ROOT / "fixtures")
    monkeypatch.chdir(tmp_path)
    variable, _, command = first.splitlines()[0].partition(" uv run --no-dev dreamward ")
    monkeypatch.setenv(*variable.split("="))
    printed = run_cli(*shlex.split(command)).out
    assert re.sub(r"\b[0-9a-f]{8}\b", "3f6fadf4", printed) == blocks("README.md", "text")[0]


def test_the_readmes_agent_remembers(tmp_path, model):
    said = "From now on, always book me a window seat."
    model.will("Noted.", [call("memory_write", path="seat.md", content=topic(said), quote=said)])
    (program,) = blocks("README.md", "python")
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert [said in file.read_text(encoding="utf-8") for file in tmp_path.rglob("seat.md")] == [True]


def test_getting_started(world, talk, monkeypatch):
    git(world.project, "init")
    monkeypatch.chdir(world.project)
    talk.says(re.search(r"(?m)^> (.*)", text_of("docs/getting-started.md"))[1]).hook()
    talk.cli("wait")
    replay("docs/getting-started.md")


def test_the_references_match_the_program():
    done = subprocess.run([sys.executable, "-P", ROOT / "docs/generate.py", "--check"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_each_promise_names_a_test_that_exists():
    named = re.findall(r"`([\w/]+\.py)::(\w+)`", text_of("docs/security.md"))
    assert len(named) > 20
    assert [(file, test) for file, test in named if f"def {test}(" not in text_of(f"tests/{file}")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_and_named_source_files_exist(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
    named = re.findall(r"`((?:\w+/)+[a-z_]+\.(?:py|toml))`", prose(page))
    assert [path for path in named if (ROOT / path.split("/")[0]).is_dir() and not (ROOT / path).exists()] == []


def test_the_manuals_index_lists_every_page():
    assert [
        page.name for page in (ROOT / "docs").glob("*.md") if f"({page.name})" not in text_of("docs/README.md")
    ] == ["README.md"]
