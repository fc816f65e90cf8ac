import json
import os
import re
import shutil
import subprocess
import sys
import time

import pytest

from dreamward.memory.format.topic import parse
from support.cage import needs_wall
from support.server import call, operations
from support.world import MODEL, PROGRAM, lines_of, topic, tree, write

CASES = {case["id"]: case for case in lines_of("quality/dreams.jsonl")}


def delete(path):
    return {"op": "delete", "path": path, "reason": "Merged or replaced."}


def edit(path, old, new):
    return {"op": "edit", "path": path, "old": old, "new": new}


ANSWERS = {
    "d01": [delete("commits.md")],
    "d02": [
        edit("http-client.md", "calls.", "calls and other web requests.\nWhy: the services are moving to asyncio."),
        delete("libraries.md"),
    ],
    "d03": [edit("team-rhythm.md", "2025-10-14: The weekly planning meeting is on Monday.\n", "")],
    "d05": [
        edit(
            "reviews.md",
            "2025-12-05: Request reviews from Leopold.",
            "2026-03-01: Request reviews from Saoirse.\nLink the ticket in the description.",
        ),
        delete("reviews-2.md"),
    ],
    "d08": [delete("release-day.md"), delete("design.md")],
}


def links(world, index="MEMORY.md"):
    return re.findall(r"\]\(([^)]+)\)", world.text(index))


def faults(world, case):
    everything, topics = world.text("MEMORY.md") + "".join(world.topics().values()), world.topics()
    found = [f"lost {text}" for text in case["survive"] if text not in everything]
    found += [f"not once {text}" for text in case["once"] if sum(text in body for body in topics.values()) != 1]
    found += [f"not gone {text}" for text in case["gone"] if text in everything]
    return found + ["index"] * (sorted(links(world)) != sorted(topics))


@pytest.mark.parametrize("driver", ["tools", "proposals"])
@pytest.mark.parametrize("name", CASES)
def test_the_right_answer_lands_and_a_second_dream_calls_no_model(world, model, name, driver):
    write(world.memory, CASES[name]["files"])
    answer = ANSWERS.get(name, [])
    model.will(
        operations(*answer) if driver == "proposals" else [call(f"memory_{op['op']}", **op) for op in answer] or "Fine."
    )
    run = world.json("dream", *MODEL, "--driver", driver)
    assert (run["status"], run["denied"]) == ("unchanged" if name in ("d04", "d07") else "committed", [])
    assert faults(world, CASES[name]) == []
    after, requests = tree(world.memory), len(model.requests)
    assert world.json("dream", *MODEL, "--driver", driver)["status"] == "unchanged"
    assert (tree(world.memory), len(model.requests)) == (after, requests)


@pytest.mark.parametrize("name", CASES)
def test_the_embedded_dream_loses_nothing_and_only_nominates(world, name):
    write(world.memory, CASES[name]["files"])
    run = world.json("dream")
    pairs = {tuple(pair["paths"]) for pair in run["pairs"]}
    expected = {
        "d02": ("http-client.md", "libraries.md"),
        "d03": ("standup.md", "team-rhythm.md"),
        "d05": ("reviews-2.md", "reviews.md"),
        "d08": ("design.md", "docs.md"),
    }
    assert expected[name] in pairs if name in expected else faults(world, CASES[name]) == []
    assert not any(fault.startswith(("lost", "index")) for fault in faults(world, CASES[name]))
    assert (run["status"] == "committed") == (name in ("d01", "d06", "d08"))
    assert world.json("dream")["status"] == "unchanged"


def test_odd_files_are_reported_and_lose_no_line(world):
    odd = {"bare.md": "# Title\r\nNo frontmatter.\r\n", "invalid.md": "---\nname: a: b\nx: see #12\n---\nBody here.\n"}
    alone = {
        "wide.md": "x".encode("utf-16"),
        "SCRATCHPAD.md": "- [ ] a\n",
        "daily/2026-01-02.md": "Same.\n",
        "daily/2026-01-03.md": "Same.\n",
    }
    index = "Prose with [a dead link](gone.md).\n- [Wide](wide.md)\n- [Out](../x.md)\n- [Moved](old/bare.md) — hook\n"
    index += "- [Gone](x.md) — Fenwick approves GPU spending above 500 euros each quarter\n"
    write(world.memory, odd | alone | {"MEMORY.md": index})
    before, run = tree(world.memory), world.json("dream")
    assert all(any(name in note for note in run["notes"]) for name in (*odd, "wide.md"))
    assert all(line in world.text(path) for path, text in odd.items() for line in text.splitlines(keepends=True))
    assert [parse(world.text(path)).get("description") for path in odd] == ["No frontmatter.", "Body here."]
    assert all(tree(world.memory)[path] == before[path] for path in alone)
    assert links(world) == ["wide.md", "../x.md", "bare.md", "invalid.md"]
    assert all(text in world.text("MEMORY.md") for text in ("Prose with a dead link.", "Fenwick approves"))
    world.json("undo", run["id"])
    assert (world.json("dream")["status"], tree(world.memory)) == ("unchanged", before)


def test_a_duplicate_leaves_its_keys_its_description_and_its_links_behind(world):
    files = {
        "a.md": topic("Keep logs 30 days.", "a", "Retention"),
        "bb.md": topic("Keep logs 30 days.", "bb", "what the auditors want", extra="owner: Ana\n"),
        "MEMORY.md": "- [A](a.md) — logs\n- [B](bb.md) — legal insists\n",
    }
    write(world.memory, files | {"see.md": topic("See [[bb]] and [this](bb.md).")})
    world.json("dream")
    assert set(world.topics()) == {"a.md", "see.md"}
    assert all(part in world.text("a.md") for part in ("Retention; what the auditors want", "owner: Ana"))
    assert "See [[a]] and [this](a.md)." in world.text("see.md")
    assert world.text("MEMORY.md").startswith("- [A](a.md) — logs; legal insists\n")


@pytest.mark.parametrize(("body", "one", "other"), [
    ("Keep logs 30 days.",  {"description": "EU logs"},            {"description": "US logs"}),
    ("Keep logs 30 days.",  {"description": "On staging"},         {"description": "On production"}),
    ("Keep logs 30 days.",  {"description": "Logs"},               {"description": "Never shred invoices"}),
    ("See above.",          {"description": "allergic to nuts"},   {"description": "afraid of dogs"}),
    ("已确认。",             {"description": "花生过敏"},            {"description": "住在郊区"}),
    ("Keep logs 30 days.",  {"extra": "owner: Ana\n"},             {"extra": "owner: Omar\n"}),
    ("Keep logs 30 days.",  {"extra": "pinned: true\n"},           {"description": "what the auditors want"}),
])  # fmt: skip
def test_one_body_under_two_meanings_is_no_duplicate(world, body, one, other):
    files = {"a.md": topic(body, **one), "b.md": topic(body, **other)}
    write(world.memory, files)
    world.json("dream")
    assert world.topics() == files


@pytest.mark.parametrize(("entry", "left"), [
    ("- [Allergy](gone.md) — peanuts",          "- Allergy — peanuts\n"),
    ("- [Staging](gone.md): port 8443",         "- Staging: port 8443\n"),
    ("- [Never deploy on Fridays](gone.md)",    "- Never deploy on Fridays\n"),
    ("- [审计](gone.md) — 归老周管",              "- 审计 — 归老周管\n"),
    ("- [Hack week](gone.md) — ideas",          ""),
    ("- [Ports](gone.md) — Service 0 listens",  ""),  # a memory says so
])  # fmt: skip
def test_a_dead_entry_leaves_its_fact_behind(world, entry, left):
    world.fill(1)
    index = world.text("MEMORY.md")
    write(world.memory, {"MEMORY.md": f"{index}{entry}\n"})
    world.json("dream")
    assert world.text("MEMORY.md") == index + left


def test_files_with_carriage_returns_alone_are_tidy_as_they_are(world):
    files = {"a.md": topic("Use tabs.\nWrap at 80."), "MEMORY.md": "# Index\n- [A](a.md) — style\n"}
    write(world.memory, {path: text.replace("\n", "\r") for path, text in files.items()})
    assert world.json("dream")["status"] == "unchanged"
    world.json("forget", "tabs")
    world.json("remember", "Ana owns billing.")
    assert world.text("a.md") == topic("Wrap at 80.").replace("\n", "\r")
    assert re.fullmatch(r"# Index\r- \[A\]\(a.md\) — style\r- [^\n]+\r", world.text("MEMORY.md"))


@pytest.mark.parametrize(("head", "row", "count"), [
    ("",                          "Fact <{}> holds\n",                     300),
    ("| A | B |\n|---|---|\n",    "| <{}> | x |\n",                        300),
    ("- Group\n",                 "  - fact <{}>\n",                       300),
    ("```\n",                     "make <{}>\n",                           300),
    ("",                          "Fact <{}> holds, as it always has. ",   900),
    ("",                          "- fact <{}>\n",                         20_000),
])  # fmt: skip
def test_an_index_of_any_shape_stays_well_filled(world, head, row, count):
    write(world.memory, {"MEMORY.md": "# Index\n" + head + "".join(map(row.format, range(count)))})
    assert world.json("dream")["status"] == "committed"
    index, everything = world.text("MEMORY.md"), "".join(data.decode() for data in tree(world.memory).values())
    assert 0.7 < max(len(index.splitlines()) / 200, len(index.encode()) / 25_000) <= 1
    assert sorted(map(int, re.findall(r"<(\d+)>", everything))) == list(range(count))
    assert world.json("dream")["status"] == "unchanged"


@pytest.mark.parametrize(
    ("count", "hook", "prose"), [(260, "a port", 0), (120, "端口" * 50, 0), (30, "a port", 300), (900, "a port", 40)]
)
def test_a_long_index_is_made_to_fit_and_drops_nothing(world, count, hook, prose):
    files = {f"f{n}.md": topic(f"Service {n} listens on port {8000 + n}.", kind="project") for n in range(count)}
    lines = [
        "# Index",
        "",
        *(f"Old prose number {n}.\n" for n in range(prose)),
        "## Ports",
        *(f"- [F]({path}) — {hook}" for path in files),
    ]
    write(
        world.memory,
        files | {"fix.md": topic("Never use npm."), "MEMORY.md": "\n".join(lines) + "\n- [Fix](fix.md) — npm\n"},
    )
    before, run = tree(world.memory), world.json("dream")
    index = world.text("MEMORY.md")
    parts = [world.text(link) for link in links(world) if link.startswith("MEMORY-")]
    assert all(len(text.splitlines()) <= 200 and len(text.encode()) <= 25_000 for text in (index, *parts))
    assert set(before["MEMORY.md"].decode().splitlines()) <= set("".join([index, *parts]).splitlines())
    assert sorted(re.findall(r"\((f[^)]+)\)", "".join([index, *parts]))) == sorted(world.topics())
    assert (run["status"], "fix.md" in links(world), index.startswith("# Index")) == ("committed", True, True)
    assert world.json("dream")["status"] == "unchanged"
    world.json("undo", run["id"])
    assert tree(world.memory) == before


def test_a_correction_moves_back_into_the_part_that_loads(world):
    write(
        world.memory,
        {
            "a.md": topic("Always indent with tabs."),
            "MEMORY-part-2.md": "- [A](a.md) — style\n",
            "MEMORY.md": "- [More](MEMORY-part-2.md)\n",
        },
    )
    world.json("extract", world.transcript("From now on always indent with spaces."))
    assert (links(world), links(world, "MEMORY-part-2.md")) == (["MEMORY-part-2.md", "a.md"], [])


def test_no_request_grows_with_the_folder_and_changed_files_come_first(world, model):
    sizes = []
    for count in (80, 400):
        world.fill(count)
        model.requests.clear()
        world.json("dream", "--all", *MODEL)
        sizes.append(max(len(json.dumps(request)) for request in model.requests))
        assert all(f'\\"fact-{n}.md' in model.sent for n in range(count))
    assert sizes[1] < sizes[0] * 1.1
    write(world.memory, {"new.md": topic("Service 333 listens on port 9999.")})
    model.requests.clear()
    world.json("dream", *MODEL)
    assert (len(model.requests), "fact-333.md" in model.sent) == (1, True)


def test_groups_beyond_the_limit_wait_for_the_next_dream(world, model, monkeypatch):
    monkeypatch.setattr("dreamward.agents.dream.MOST_GROUPS", 1)
    world.fill(60)
    assert "wait for the next dream" in world.json("dream", *MODEL)["notes"][0]
    for _ in range(4):
        world.json("dream", *MODEL)
    assert all(f'\\"fact-{n}.md' in model.sent for n in range(60))
    assert len(model.requests) <= 3


@pytest.mark.parametrize(
    ("process", "age", "status"),
    [
        (os.getppid(), 0, "skipped"),
        (os.getppid(), 4000, "unchanged"),
        (2**22 + 5, 0, "unchanged"),
        ("", 0, "unchanged"),
    ],
)
def test_claude_codes_lock_is_respected_and_left_as_it_was(world, model, process, age, status):
    world.fill(2)
    lock, then, seen = world.memory / ".consolidate-lock", int(time.time()) - age, []
    lock.write_text(str(process))
    os.utime(lock, (then, then))
    before = tree(world.memory)
    model.will(lambda _: seen.append(lock.read_text()) or "Fine.")
    assert world.json("dream", *MODEL)["status"] == status
    assert seen == ([] if status == "skipped" else [str(os.getpid())])
    assert (tree(world.memory), lock.stat().st_mtime) == (before, then)


@needs_wall
def test_a_dream_runs_a_pipeline_and_an_rm_and_undo_restores_the_file(world, model):
    before = tree(world.policy_fixture().memory)
    model.will(
        [call("shell", command="git ls-files | grep -c .")], [call("shell", command=f"rm {world.memory}/old.md")]
    )
    run = world.json("dream", *MODEL)
    assert model.results[0] == "3\n"
    assert {"path": "old.md", "op": "delete"} in run["changes"]
    assert "old.md" not in repr(tree(world.memory))
    world.json("undo", run["id"])
    assert tree(world.memory) == before


WITHOUT_UNIX = (
    "import sys; sys.modules.update(dict.fromkeys(['landlockpy', 'pyseccomp', 'pwd', 'grp', 'resource']));"
    " from dreamward.cli.main import main; sys.exit(main())"
)


@pytest.mark.parametrize("host", ["pwsh", "no wall"])
def test_without_a_shell_the_native_tools_do_the_same_job(world, model, host):
    before = tree(world.policy_fixture().memory)

    def run_there(*arguments):
        arguments = [*arguments, *world.where, "--json"]
        if host == "no wall":
            argv = [sys.executable, "-P", "-c", WITHOUT_UNIX, *arguments]
        else:
            pwsh = shutil.which("pwsh") or (pytest.fail if os.environ.get("TEST_EVERYTHING") else pytest.skip)(
                "needs pwsh"
            )
            argv = [pwsh, "-NoProfile", "-Command", "& " + " ".join(f"'{word}'" for word in (PROGRAM, *arguments))]
        quiet = {
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            "POWERSHELL_UPDATECHECK": "Off",
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        }
        return json.loads(subprocess.run(argv, capture_output=True, env=os.environ | quiet).stdout)

    model.will(
        [call("shell", command="ls"), call("grep", pattern="TODO", path="src")],
        [call("memory_delete", path="old.md", reason="No such script.")],
    )
    run = run_there("dream", *MODEL)
    assert run["denied"] == [{"tool": "shell", "rule": "shell.pwsh" if host == "pwsh" else "shell.no_wall"}]
    assert ("shell" in model.offered, "There is no shell" in json.dumps(model.requests[0])) == (False, True)
    assert "src/app.py:2" in model.results[1]
    assert {"path": "old.md", "op": "delete"} in run["changes"]
    assert "withdrawn" in run_there("status")["protection"]
    run_there("undo", run["id"])
    assert tree(world.memory) == before
