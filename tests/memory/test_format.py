"""Topic files and indexes as they really are: read whole, and changed only where they must be."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dreamward.memory.format.lines import LineConflictError, conform, replay
from dreamward.memory.format.links import link_to, links_in
from dreamward.memory.format.statements import statements_of
from dreamward.memory.format.topic import compose, parse
from support.cage import Cage
from support.world import RULE, SAMPLE, tree, write

VARIANTS = [
    ('---\nname: a\ndescription: "See #12"\nmetadata:\n  type: user\n---\nBody.\n',          "See #12", "user"),
    ("---\nname: a\ndescription: See #12 too\ntype: user\n---\nBody.\n",                     "See #12 too", "user"),
    ("---\ndescription: Rule: be brief\nmetadata: \n    type: user\n    x: 1\n---\nBody.",   "Rule: be brief", "user"),
    ("---\ndescription: >-\n  Two\n  lines\noriginSessionId: 7\ntags:\n- a\n---\nBody.\n",   "Two lines", ""),
    ("---\ndescription: 'it''s'\n# a comment\ntype: user\n---\n\nBody.\n",                   "it's", "user"),
    ('---\ndescription: "Quoted" and more\n---\nBody.\n',                                    '"Quoted" and more', ""),
    ("\ufeff---\r\ndescription: 简短\r\nmetadata:\r\n  type: user\r\n---\r\nBody.\r\n",      "简短", "user"),
    ("---\n---\nBody.\n",                                                                    "", ""),
    ("Body.\n",                                                                              "", ""),
]  # fmt: skip

INDEX = """# Notes

Prose that stands nowhere else, with [a dead link](gone.md) and [one that leaves](../x.md).

| Topic | Where |
|---|---|
| Two | [a](a.md), [b](b.md) |

* [A](./a.md): in my own words  
"""  # noqa: W291


@pytest.mark.parametrize(("text", "description", "kind"), VARIANTS)
def test_variants_are_read(text, description, kind):
    assert (parse(text).get("description"), parse(text).get("type"), statements_of("a.md", text)) == (
        description,
        kind,
        ("Body.",),
    )


@pytest.mark.parametrize("text", [variant[0] for variant in VARIANTS])
def test_an_edit_changes_only_its_own_bytes(world, text):
    write(world.memory, {"a.md": text})
    cage = Cage(world)
    cage("memory_edit", path="a.md", old="Body.", new="Soul.")
    assert cage.draft.files["a.md"] == text.replace("Body.", "Soul.")


@pytest.mark.parametrize("text", [variant[0] for variant in VARIANTS])
def test_a_rewrite_keeps_the_keys_that_it_leaves_out(world, text):
    write(world.memory, {"a.md": text})
    cage = Cage(world)
    cage("memory_write", path="a.md", content="---\nname: new\nmetadata:\n  node_type: memory\n---\nSoul.\n")
    after = parse(cage.draft.files["a.md"])
    assert {field.key: field.value for field in after.fields} == {
        field.key: field.value for field in parse(text).fields
    } | {"name": "new", "node_type": "memory"}
    assert after.valid == parse(text).valid


@pytest.mark.parametrize(
    "value", ["Fixes #12 for good", "Rule: be brief", "@team owns it", "`pnpm` only", '"a" or "b"']
)
def test_values_that_a_model_writes_are_quoted_where_yaml_needs_it(world, value):
    cage = Cage(world)
    cage("memory_write", path="a.md", content=f"---\nname: a\ndescription: {value}\n---\nBody.\n")
    assert yaml.safe_load(cage.draft.files["a.md"].split("---")[1]) == {"name": "a", "description": value}


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1))
def test_what_we_write_is_read_back_by_any_parser(value):
    text = compose("a", value, "user", "Body.")
    assert yaml.safe_load("\n".join(parse(text).head))["description"] == " ".join(value.split())


@pytest.mark.parametrize("index", [INDEX, "\ufeff" + INDEX.replace("\n", "\r\n"), INDEX.rstrip("\n"), ""])
def test_an_index_only_gains_a_line_and_undo_restores_every_byte(world, index):
    write(
        world.memory,
        {"MEMORY.md": index, "a.md": VARIANTS[2][0], "b.md": VARIANTS[6][0], "unlisted.md": "x", "bad.md": b"\xff"},
    )
    before = tree(world.memory)
    run = world.json("extract", SAMPLE)
    added = world.text("MEMORY.md").removeprefix(index).lstrip("\n")
    assert added.startswith("- [")
    assert RULE in added.lower()
    assert added.count("\n") == 1
    assert added.endswith("\r\n") == ("\r\n" in index)
    assert [change["op"] for change in run["changes"]] == ["create", "update"]
    world.json("undo", run["id"])
    assert tree(world.memory) == before


@pytest.mark.parametrize("line", ["- [Old](old.md) — a note\n", "- [Old](old.md) — " + "长" * 60 + "\n"])
def test_a_new_memory_loads_though_the_index_is_full(world, line):
    write(world.memory, {"MEMORY.md": "# Index\n" + line * 215, "old.md": "Old."})
    run = world.json("extract", SAMPLE)
    assert "pnpm" in world.text("MEMORY.md").split("\n")[1]
    assert world.text("MEMORY.md").count(line) == 215
    assert "old.md" in run["notes"][0]
    assert "too long" in world.cli("status").out


@pytest.mark.parametrize("path", ["a b.md", "50% (new).md", "用户#1.md", "sub/a.md"])
def test_a_link_that_we_write_leads_to_its_file(path):
    assert [link.path for link in links_in(f"- {link_to('A [title]', path)} — x")] == [path]


@pytest.mark.parametrize(("before", "after", "current", "result"), [
    ("a",    "ab",   "ax",    "axb"),
    ("ab",   "a",    "xaby",  "xay"),
    ("abc",  "aXc",  "cba",   "cXa"),  # the line was moved
    ("ac",   "abc",  "xac",   "xabc"),
    ("a",    "ab",   "ab",    "ab"),  # someone added the same line
    ("ab",   "a",    "aB",    None),
    ("ab",   "a",    "a",     None),
])  # fmt: skip
def test_index_changes_replay_line_by_line(before, after, current, result):
    texts = ["".join(f"{line}\n" for line in text) for text in (before, after, current)]
    if result is None:
        with pytest.raises(LineConflictError):
            replay(*texts)
    else:
        assert replay(*texts).replace("\n", "") == result


def test_mixed_line_endings_stay():
    assert conform("a\r\nb\nc\r\n", "a\nb\nnew\nc\n") == "a\r\nb\nnew\r\nc\r\n"


@pytest.mark.parametrize(("path", "text", "count"), [
    ("a.md",       "# Title\n\nOne. Two, e.g. this! Three?\n- four\n1. five",                        5),
    ("a.md",       "用 pnpm。不要用 npm！",                                                           2),
    ("a.md",       "A long sentence that goes on and on, well past the width of the page and\nwraps.", 1),
    ("a.md",       "Run:\n```sh\nmake a\nmake b. c\n```\n**Why:**\n---",                             3),
    ("MEMORY.md",  "# Index\n- [A](a.md) — one. two.\nProse with [a link](a.md).",                   1),
])  # fmt: skip
def test_statements(path, text, count):
    assert len(statements_of(path, text)) == count
