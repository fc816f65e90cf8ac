import pytest

from dreamward.agents.extraction.personal import split
from dreamward.agents.workspace import open_workspace
from dreamward.hosts.tools.call import call_tool
from dreamward.jobs.reports.news import news
from dreamward.memory.locations.scopes import personal_folder
from dreamward.transcripts.turn import Turn
from support.server import Http, call, operations
from support.world import MODEL, run_cli, topic

EVERYWHERE, HERE = "In all my projects, always indent with tabs.", "From now on always use pnpm, never npm."
WHOLE = object()


@pytest.mark.parametrize(("typed", "personal", "rest"), [
    (EVERYWHERE,                                              WHOLE,                        ""),
    ("I prefer tabs across all of my Python repos",           WHOLE,                        ""),
    ("All my projects use pnpm.",                             WHOLE,                        ""),
    ("Whatever the project, keep answers short.",             WHOLE,                        ""),
    ("Use tabs in every project, not just this repo.",        WHOLE,                        ""),
    ("所有项目都用中文写注释。",                               WHOLE,                        ""),
    ("在我所有的專案裡，一律用 uv",                            WHOLE,                        ""),
    ("不管哪个项目，回答都要简短",                             WHOLE,                        ""),
    ("Use tabs. That goes for all my projects.",              WHOLE,                        ""),
    ("注释用中文。这条适用于所有项目。",                       WHOLE,                        ""),
    ("Remember this. In all my projects use uv.",             WHOLE,                        ""),
    ("In all my projects use uv. Remember that.",             WHOLE,                        ""),
    ("Use uv in all my projects. Just for today.",            WHOLE,                        ""),
    (f"{HERE} {EVERYWHERE} Fix the footer.",                  EVERYWHERE,                   f"{HERE}\nFix the footer."),
    ("For all my projects:\n- use uv\n- no emoji\n\nFix it.", "For all my projects:\n- use uv\n- no emoji", "Fix it."),
    ("In all my repos use uv, but in this repo pip.",         "In all my repos use uv",     "but in this repo pip."),
    ("Fix the footer, and in all my repos never use emoji",   "and in all my repos never use emoji", "Fix the footer"),
    ("所有项目都用 uv；这个项目用 pip。",                      "所有项目都用 uv",             "这个项目用 pip。"),
    (HERE,                                                    None,                         WHOLE),
    ("bump lodash in all my projects",                        None,                         WHOLE),
    ("把所有项目的 lodash 升级一下",                           None,                         WHOLE),
    ("Use pip here, not in all my projects.",                 None,                         WHOLE),
    ("Use pip. This doesn't apply to all my projects.",       None,                         WHOLE),
    ("Unlike all my other projects, we use pip.",             None,                         WHOLE),
    ("Always enable nullable in all projects in this solution.", None,                      WHOLE),
    ("Always sort by date in all project lists.",             None,                         WHOLE),
    ("The dashboard must always show all projects.",          None,                         WHOLE),
    ('Always label the button "In all my projects".',         None,                         WHOLE),
    ("所有项目列表都要分页。",                                 None,                         WHOLE),
    ("这个规则不适用于所有项目。",                             None,                         WHOLE),
    (f"{EVERYWHERE} Don't remember that.",                    None,                         WHOLE),
    (f"What does this do?\n```\n{EVERYWHERE}\n```",           None,                         WHOLE),
])  # fmt: skip
def test_what_is_meant_for_all_projects(typed, personal, rest):
    part, left = split(Turn("1", typed))
    assert [part and part.typed, left.typed] == [typed if one is WHOLE else one for one in (personal, rest)]


def cli(world, *arguments, code=0):
    outcome = run_cli(*arguments, "--project", world.project, "--json")
    assert outcome.code == code, outcome
    return outcome.json


def kept(folder):
    text = "".join(file.read_text() for file in folder.rglob("*.md"))
    return [word for word in ("tabs", "pnpm") if word in text]


def saving(driver, *sentences):
    """A model that tries to save all of these in every folder."""
    writes = [{"path": f"n{len(s)}.md", "content": topic(s, description=s), "quote": s} for s in sentences]
    if driver == "tools":
        return [[call("memory_write", **one) for one in writes], "Done."]
    return [operations(*({"op": "write"} | one for one in writes))]


@pytest.mark.parametrize("driver", ["embedded", "tools", "proposals"])
def test_each_statement_lands_in_one_memory(world, model, driver):
    model.will(*saving(driver, EVERYWHERE, HERE) * 2)
    options = () if driver == "embedded" else (*MODEL, "--driver", driver)
    transcript = world.transcript(f"{HERE} {EVERYWHERE}")
    assert cli(world, "extract", transcript, *options)["status"] == "committed"
    assert (kept(personal_folder()), kept(world.home / "projects")) == (["tabs"], ["pnpm"])
    assert cli(world, "extract", transcript, *options)["status"] == "skipped"


@pytest.mark.parametrize(("settings", "options"), [
    ("memory.personal = false",       ""),
    ("memory.directory = '{memory}'", ""),
    ("",                              "--memory-dir {memory}"),
])  # fmt: skip
def test_one_named_folder_gets_everything(world, settings, options):
    world.settings(world.filled_in(settings))
    cli(world, "extract", world.transcript(EVERYWHERE), *world.filled_in(options).split())
    assert (kept(personal_folder()), kept(world.root)) == ([], ["tabs"])


@pytest.mark.parametrize(("scope", "status"), [
    ("project",   "committed"),  # it now holds for more projects
    ("personal",  "unchanged"),  # a repeat in other words
])  # fmt: skip
def test_only_the_personal_memory_makes_a_statement_for_all_projects_a_repeat(world, scope, status):
    cli(world, "remember", "I like tabs.", "--scope", scope)
    assert cli(world, "extract", world.transcript("In all my projects, indent with tabs."))["status"] == status
    assert kept(personal_folder()) == ["tabs"]


def test_a_dry_run_leaves_the_turn_new(world):
    transcript = world.transcript(EVERYWHERE)
    assert (cli(world, "extract", transcript, "--dry-run")["status"], kept(world.root)) == ("proposed", [])
    run = cli(world, "extract", transcript)
    assert (run["status"], "--scope personal" in run["notes"][0]) == ("committed", True)


@pytest.mark.parametrize("failing", [0, 1])
def test_a_failure_in_either_folder_loses_and_repeats_nothing(world, model, failing):
    script = [*saving("proposals", EVERYWHERE), *saving("proposals", HERE)]
    model.will(*script[:failing], Http(401), *script[failing:])
    command = ("extract", world.transcript(EVERYWHERE, HERE), *MODEL, "--driver", "proposals")
    cli(world, *command, code=1)
    cli(world, *command)
    assert (kept(personal_folder()), kept(world.home / "projects"), len(model.requests)) == (["tabs"], ["pnpm"], 3)


def test_a_failure_in_the_personal_memory_counts_once(world, talk, model):
    model.will(Http(401))
    failed = cli(world, "extract", world.transcript(EVERYWHERE), *MODEL, code=1)
    assert cli(world, "status")["failed"] == 1
    assert cli(world, "show", failed["id"])["status"] == "failed"
    with open_workspace(world.project) as workspace:
        assert news(workspace).count("1 failed") == 1


def test_the_worker_routes_too_and_a_held_run_is_news(world, talk):
    world.settings("review.hold_all = true")
    talk.says(EVERYWHERE).ends().cli("wait")
    with open_workspace(world.project) as workspace:
        assert "dreamward review --scope personal" in news(workspace)
        assert news(workspace) == ""
    talk.cli("approve", talk.cli("review", "--scope", "personal")[0]["id"])
    assert (kept(personal_folder()), kept(world.home / "projects")) == (["tabs"], [])


@pytest.mark.parametrize(("name", "arguments", "is_saved"), [
    ("mcp__dreamward__memory_write", {"path": "a.md"},                       True),
    ("mcp__dreamward__memory_write", {"path": "/a.md", "scope": "personal"}, True),
    ("memory_write",                 {"path": "a.md"},                       True),
    ("mcp__dreamward__memory_write", {"path": "../a.md"},                    False),  # it was refused
    ("mcp__dreamward__memory_read",  {"path": "a.md"},                       False),  # another conversation saved
])  # fmt: skip
def test_a_turn_that_saved_by_the_tools_is_not_saved_again(world, talk, name, arguments, is_saved):
    world.settings("")
    talk.says("From now on always squash commits.").add("user", f"{HERE} {EVERYWHERE}", promptSource="typed")
    talk.add("assistant", [{"type": "tool_use", "id": "1", "name": name, "input": arguments}])
    call_tool(str(world.project), "memory_write", arguments | {"content": "Noted."})
    talk.ends().cli("wait")
    assert kept(world.home) == ([] if is_saved else ["tabs", "pnpm"])
    assert list(world.home.glob("projects/*/*squash*.md"))
