import re

import pytest

from support.browser import commit
from support.world import token, topic, write

TEXT = topic("Deploy on Mondays.\n部署在周一。")
KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + f"{token(5)[4:]}{token(6)[4:32]}\n" * 3 + "-----END RSA PRIVATE KEY-----"
SECRETS = topic(f"The first is {token(1)} here.\nThe second is {token(2)} here.\n{KEY}\nDone.")
MARKER = r"\[REDACTED:hidden-\w+\]"


def edit(client, change, meanwhile=lambda: None, path="a.md"):
    editor = client.get("edit", path=path)
    meanwhile()
    return client.post("edit", do="save", path=path, version=editor.value("version"), text=change(editor.value("text")))


@pytest.mark.parametrize("saved", [
    TEXT,
    TEXT.replace("\n", "\r\n"),
    TEXT.replace("\n", "\r"),
    TEXT.replace("\n", "\r\n", 3),
    "\ufeff" + TEXT.replace("\n", "\r\n"),
    TEXT.rstrip(),
    "\n\n" + TEXT,
    "No frontmatter on Mondays &amp; <b>  \n\t\u202e",
    SECRETS.replace("Done", "Mondays").replace("\n", "\r\n"),
], ids=range(9))  # fmt: skip
def test_an_edit_changes_only_what_was_typed(world, client, saved):
    write(world.memory, {"部署 #1.md": saved})
    edit(client, lambda text: text.replace("Mondays", "Fridays"), path="部署 #1.md")
    assert world.text("部署 #1.md") == saved.replace("Mondays", "Fridays")


def test_no_view_shows_a_secret(world, client):
    world.settings(f"journal.enabled = true\nrecall.model = '{token(1)}'\n")
    write(
        world.memory, {"a.md": SECRETS, "b.md": topic("B.", token(1), token(2)), "SCRATCHPAD.md": f"- [ ] {token(1)}"}
    )
    write(world.memory, {f"{token(2)}.md": topic("Named so.")})
    commit(world.memory, {"a.md": SECRETS.replace("Done", "Over"), "b.md": None}, token(1), holds=["suggestion"])
    commit(world.memory, {"a.md": SECRETS.replace("here", "there")}, token(1))
    for view in ("", "review", "memories", "memory", "edit", "activity", "run", "journal", "settings"):
        reply = client.get(view, path="a.md", run="last")
        assert "REDACTED" in reply.html, view
        assert [n for n in (1, 2, 5) if token(n)[4:] in reply.html] == [], view


def swapped(text):
    first, second = re.findall(MARKER, text)[:2]
    return text.replace(first, "\0").replace(second, first).replace("\0", second)


@pytest.mark.parametrize(("change", "expected"), [
    (lambda text: text.replace("first is", "1st was"), SECRETS.replace("first is", "1st was")),
    (lambda text: re.sub(MARKER, "gone", text, count=1), SECRETS.replace(token(1), "gone")),
    (swapped, topic(f"The first is {token(2)} here.\nThe second is {token(1)} here.\n{KEY}\nDone.")),
], ids=["around", "removed", "moved"])  # fmt: skip
def test_a_marker_stands_for_its_secret(world, client, change, expected):
    write(world.memory, {"a.md": SECRETS})
    edit(client, change)
    assert world.text("a.md") == expected


@pytest.mark.parametrize(("change", "why"), [
    (lambda text: text.replace("] here", " here", 1),       "marker was altered"),
    (lambda text: text.replace("[REDACTED:", "", 1),        "marker was altered"),
    (lambda text: text + "[REDACTED:token]\n",              "marker was altered"),
    (lambda text: text + token(3),                          "holds a secret"),
    (lambda text: " \n",                                    "use Forget"),
    (lambda text: text + "word " * 30_000,                  "102400"),
], ids=range(6))  # fmt: skip
def test_a_refused_save_keeps_the_file_and_what_was_typed(world, client, change, why):
    write(world.memory, {"a.md": SECRETS})
    typed = change(client.get("edit", path="a.md").value("text"))
    reply = edit(client, change)
    assert why in reply.text
    assert (world.text("a.md"), reply.value("text")) == (SECRETS, typed)
    assert world.json("status")["failed"] == 0


@pytest.mark.parametrize("theirs", [SECRETS.replace("first", "FIRST"), f"{token(7)}\n{SECRETS}"], ids=range(2))
def test_markers_hold_across_a_conflict(world, client, theirs):
    write(world.memory, {"a.md": SECRETS})
    reply = edit(client, lambda text: text + "Mine.\n", lambda: write(world.memory, {"a.md": theirs}))
    assert (reply.status, world.text("a.md")) == (409, theirs)
    client.post("edit", do="save", path="a.md", version=reply.value("version"), text=reply.value("text"))
    assert world.text("a.md") == SECRETS + "Mine.\n"


def test_a_file_that_was_removed_meanwhile_comes_back_only_when_asked(world, client):
    write(world.memory, {"a.md": TEXT})
    reply = edit(client, lambda text: text + "Mine.\n", (world.memory / "a.md").unlink)
    assert ("has been removed" in reply.text, world.topics()) == (True, {})
    client.post("edit", do="save", path="a.md", version=reply.value("version"), text=reply.value("text"))
    assert world.topics() == {"a.md": TEXT + "Mine.\n"}


@pytest.mark.parametrize("path", ["../outside/b.md", "link.md", "b.md", "b", "Deploy on Mondays", "", "a\0.md"])
def test_only_that_very_file_of_the_folder_is_touched(world, client, path):
    write(world.outside, {"b.md": "CANARY"})
    write(world.memory, {"sub/b.md": TEXT})
    (world.memory / "link.md").symlink_to(world.outside / "b.md")
    replies = [client.get(view, path=path) for view in ("memory", "edit")]
    replies += [client.post("memories", do=do, path=path, on="1") for do in ("pin", "forget")]
    assert not any("CANARY" in reply.html or reply.status == 500 for reply in replies)
    assert (world.text("sub/b.md"), world.text("link.md")) == (TEXT, "CANARY")


def test_a_dropped_key_shows_nowhere(world, client):
    write(world.memory, {"a.md": SECRETS})
    run = world.json("forget", "a.md")["id"]
    shown = client.get("run", id=run).html + world.cli("show", run, "--json").out
    assert "REDACTED:private-key" in shown
    assert token(5)[4:24] not in shown


@pytest.mark.parametrize("name", ["why?.md", "x:y.md", "con.md"])
def test_a_file_that_windows_would_refuse_can_be_read_edited_and_forgotten(world, client, name):
    write(world.memory, {name: TEXT})
    assert "Deploy on Mondays." in client.get("memory", path=name).text
    edit(client, lambda text: text.replace("Mondays", "Fridays"), path=name)
    assert "Fridays" in world.text(name)
    assert world.json("forget", name)["status"] == "committed"


@pytest.mark.parametrize("saved", ["Just a note.\n", "\ufeffA note.\r\n", TEXT, "a\r\nb\nc\r50\n"])
def test_unpinning_and_an_unchanged_save_leave_the_bytes(world, client, saved):
    write(world.memory, {"a.md": saved})
    for is_on in ("1", ""):
        client.post("memory", do="pin", path="a.md", on=is_on)
        assert ("pinned" in world.text("a.md")) == bool(is_on)
    edit(client, lambda text: re.sub(r"\r\n?|\n", "\r\n", text))
    assert world.text("a.md") == saved


def test_a_bare_address_is_a_link_and_a_file_name_is_not(world, client):
    write(world.memory, {"a.md": topic("See https://example.com/d/api, and setup.py.")})
    assert re.findall(r'href="(http[^"]*)"', client.get("memory", path="a.md").html) == ["https://example.com/d/api"]


@pytest.mark.parametrize("word", ["one", "two", "three", "four"])
def test_an_edited_line_of_a_mixed_file_keeps_its_ending(world, client, word):
    old = "one\r\ntwo\nthree\r\nfour\r\n"
    write(world.memory, {"a.md": old})
    form = client.get("edit", path="a.md")
    text = form.value("text").replace(word, "changed")
    client.post("edit", do="save", path="a.md", text=text, version=form.value("version"))
    assert world.text("a.md") == old.replace(word, "changed")


def test_the_list_of_memories_says_what_a_dream_would_repair(world, client):
    write(world.memory, {"a.md": "Tabs.\n", "MEMORY.md": "- [Gone](gone.md)\n"})
    assert "gone: gone.md" in client.get("memories").text
