"""The SDK's own client drives the real program."""

import os
import re
from datetime import date

import anyio
import pytest
from mcp import Client, StdioServerParameters

from support.hosts import needs_hosts
from support.server import call
from support.world import PROGRAM, write

PI = {
    "memory_write": ["target", "content", "mode"],
    "memory_read": ["target", "date"],
    "memory_forget": ["match", "target", "date"],
    "memory_restore": ["recoveryId"],
    "scratchpad": ["action", "text"],
    "memory_search": ["query", "mode", "limit"],
    "memory_status": [],
}


@pytest.mark.parametrize(("profile", "prefix", "recovery"), [
    ("pi-memory", "memory", "recoveryId"), ("dreamward", "journal", "recovery_id"),
])  # fmt: skip
def test_every_tool(book, world, profile, prefix, recovery):
    book.settings(profile=profile)
    steps = [
        ("_write",        {"target": "long_term", "content": "#decision 用 Postgres."}, "用 Postgres.",    False),
        ("_write",        {"target": "daily", "content": "Fixed the Kyocera."},        "Kyocera",         False),
        ("_write",        {"target": "weekly", "content": "x"},                        "long_term|daily", True),
        ("_read",         {"target": "daily"},                                         "Kyocera",         False),
        ("_read",         {"target": "daily", "date": "2020-01-01"},                   "no log",          False),
        ("_read",         {"target": "daily", "date": "../x"},                         "YYYY-MM-DD",      True),
        ("_read",         {"target": "list"},                                          str(date.today()), False),
        ("scratchpad",    {"action": "add", "text": "Order toner"},                    "- [ ] Order",     False),
        ("scratchpad",    {"action": "done", "text": "TONER"},                         "- [x] Order",     False),
        ("scratchpad",    {"action": "done"},                                          "no text",         True),
        ("scratchpad",    {"action": "undo", "text": "toner"},                         "- [ ] Order",     False),
        ("scratchpad",    {"action": "clear_done"},                                    "",                False),
        ("scratchpad",    {"action": "list"},                                          "- [ ] Order",     False),
        ("_read",         {"target": "scratchpad"},                                    "# Scratchpad",    False),
        ("memory_search", {"query": "kyocera"},                                        book.today,        False),
        ("_forget",       {"match": " "},                                              "no text",         True),
        ("_forget",       {"match": "postgres"},                                       "Recovery ID",     False),
        ("_read",         {"target": "long_term"},                                     "(empty)",         False),
        ("_restore",      None,                                                        "Done",            False),
        ("_read",         {"target": "long_term"},                                     "#decision 用",     False),
        ("_status",       {},                                                          "1 open, 0 done",  False),
    ]  # fmt: skip

    async def run():
        server = StdioServerParameters(command=PROGRAM, args=["mcp", *world.where], env=dict(os.environ))
        async with Client(server) as client:
            said = ""
            for name, arguments, wanted, fails in steps:
                arguments = {recovery: re.search(r"ID: (\w+)", said)[1]} if arguments is None else arguments
                result = await client.call_tool(prefix * name.startswith("_") + name, arguments)
                said += (text := result.content[0].text)
                assert (wanted in text, result.is_error) == (True, fails), (name, text)
            return {tool.name: list(tool.input_schema["properties"]) for tool in (await client.list_tools()).tools}

    tools = anyio.run(run)
    assert tools == PI if profile == "pi-memory" else {"memory_edit", "journal_write"} < set(tools)


@pytest.mark.parametrize("line", ["Line {n}.", "Line {n} " + "goes on and on, " * 30])
def test_previews_are_capped_and_reads_are_not(book, world, line):
    lines = [line.format(n=n) for n in range(150)]
    files = {book.today: "\n".join(lines), "all.md": "\n".join(lines), "SCRATCHPAD.md": "\n- [ ] ".join(["", *lines])}
    write(world.memory, files)
    previews = [book.save("New.", target="daily"), book.save("New."), book.tool("scratchpad", action="list")]
    for preview in (text.split("reads:\n")[-1] for text in previews):
        assert len(preview) <= 4000
        assert preview.count("\n") < 120
        assert "left out" in preview
    assert [("Line 0" in text, "New." in text) for text in previews] == [(False, True), (True, True), (True, False)]
    assert "cut short" in book.tool(
        "memory_write", fails=True, target="long_term", mode="overwrite", content=previews[1]
    )
    assert all(book.tool("memory_read", target=t).count("Line") == 150 for t in ("daily", "long_term", "scratchpad"))


@pytest.mark.parametrize(("limit", "count"), [(None, 5), (0, 1), (2.5, 2), (1000, 25)])
def test_a_searchs_limit_is_clamped(book, world, limit, count):
    world.fill(30)
    assert book.tool("memory_search", query="port", limit=limit).count("\nScore: ") == count


def test_the_profile_without_the_journal_has_long_term_memory_only(book, world):
    book.settings(on=False)
    book.save("Use bash.")
    assert "Use bash." in book.tool("memory_read", target="long_term")
    for tool, arguments in [
        ("memory_write", {"target": "daily", "content": "x"}),
        ("memory_read", {"target": "list"}),
        ("memory_forget", {"target": "daily", "match": "x"}),
        ("scratchpad", {"action": "list"}),
    ]:
        assert "journal.enabled true" in book.tool(tool, fails=True, **arguments)
    assert "memory_edit" not in (context := book.cli("context").out)
    assert "target long_term" in context


@needs_hosts
def test_a_prompt_written_for_pi_memory_works_in_pi(desk, world, model):
    world.settings("journal.enabled = true\nsummary.enabled = false\ntools.profile = 'pi-memory'")
    desk.dreamward("install", "pi", "--yes")
    calls = [
        call("memory_write", target="daily", content="Fixed the Kyocera."),
        call("scratchpad", action="add", text="Order toner"),
    ]
    model.will(calls, [call("memory_search", query="kyocera", limit=3), call("memory_status")])
    desk.ask("pi", "Note it.")
    assert set(PI) <= set(model.offered)
    assert "Score: " in desk.conversation
    assert "1 open, 0 done" in desk.conversation
    desk.ask("pi", "Where were we?")
    assert re.search(r"- \[ \] Order toner.*\[[0-9a-f]{8}\] -->\\nFixed the Kyocera", desk.conversation)
