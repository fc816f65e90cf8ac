import re
import shlex

import pytest

from support.world import ROOT, run_cli

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
README = PAGES[0].read_text(encoding="utf-8")


def test_each_promise_names_a_test_that_exists():
    named = re.findall(r"`([\w/]+\.py)::(\w+)`", (ROOT / "docs/security.md").read_text(encoding="utf-8"))
    assert len(named) > 20
    assert [(f, test) for f, test in named if f"def {test}(" not in (ROOT / "tests" / f).read_text("utf-8")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
    targets = [target.partition("#")[0] for target in re.findall(r"\]\((?!http)([^)]+)\)", prose)]
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readmes_first_command_prints_what_it_shows(tmp_path, monkeypatch):
    words = shlex.split(re.search(r"uv run dreamward (.*)", README)[1].replace("fixtures/", f"'{ROOT}'/fixtures/"))
    monkeypatch.chdir(tmp_path)
    assert re.sub(r"\b[0-9a-f]{8}\b", "3f6fadf4", run_cli(*words).out) in README


@pytest.mark.parametrize(("command", "shown"), re.findall(r"\$ dreamward (policy check .*)\n(.*\n)", README))
def test_the_readmes_verdicts(world, command, shown):
    assert world.policy_fixture().cli(*shlex.split(command)).out == shown
