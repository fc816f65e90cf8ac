"""What a person does with their own memory, through an application."""

from datetime import UTC, datetime

import pytest

from dreamward import InputError, Memory
from dreamward.jobs.users.homes import Homes
from dreamward.jobs.users.inbox import Inbox
from dreamward.transcripts.turn import Turn
from support.app import SEAT, TEA, App, saves, stored
from support.world import token, topic, tree, write

WINDOW = "Always book me a window seat."


@pytest.fixture
def app(tmp_path):
    return App(tmp_path / "root")


@pytest.fixture(params=["a user's", "a project's"])
def memory(request, app, world):
    return (
        app.memories.of() if request.param == "a user's" else Memory.of_project(world.project, memory_dir=world.memory)
    )


def test_remember_show_edit_forget_and_undo(memory):
    assert memory.topics_sync() == []
    assert memory.remember_sync("I take my tea black.").status == "committed"
    (tea,) = memory.topics_sync()
    assert (tea.body, tea.description, tea.modified.utcoffset().seconds) == ("I take my tea black.",) * 2 + (0,)
    assert memory.edit_sync(tea.path, tea.body).status == "unchanged"

    edited = memory.edit_sync(tea.path, "I drink coffee now.")
    (coffee,) = memory.topics_sync()
    assert (edited.helper, coffee.body) == ("edit", "I drink coffee now.")
    assert "tea" not in str(memory.export_sync()["memories"])

    forgotten = memory.forget_sync(coffee.path)
    assert memory.topics_sync() == []
    undone = memory.undo_sync(forgotten)
    memory.undo_sync(edited)
    assert [(one.path, one.body) for one in memory.topics_sync()] == [(tea.path, tea.body)]
    assert {run.id: run.undone_by for run in memory.history_sync()}[forgotten.id] == undone.id


@pytest.mark.parametrize(
    ("old", "body", "kept"),
    [
        ("---\nname: seat\ndescription: Aisle\npinned: true  # mine\n---\nAisle.\n", WINDOW, "pinned: true  # mine"),
        ("\ufeff---\r\nname: seat\r\ndescription: Aisle\r\n---\r\nAisle.\r\n", WINDOW, "name: seat\r\n"),
        ("Aisle, and no frontmatter.", WINDOW, "seat"),
        ("---\nname: seat\n---\nAisle.\n", f"---\na: b\n---\n{WINDOW}", "name: seat"),
    ],
)
def test_an_edit_keeps_a_chosen_name_and_the_other_fields(app, old, body, kept):
    write(app.home() / "memory", {"seat.md": old})
    memory = app.memories.of()
    assert memory.edit_sync("seat.md", body).status == "committed"
    assert [(one.path, one.body.splitlines()) for one in memory.topics_sync()] == [("seat.md", body.splitlines())]
    assert kept in app.text()
    assert "Aisle" not in app.text()


def test_the_agent_is_told_only_the_corrected_memory(app):
    app.say(SEAT)
    memory = app.memories.of()
    memory.edit_sync(memory.topics_sync()[0].path, WINDOW)
    app.say("Book a seat.")
    assert ("window" in app.shown, "aisle" in app.shown) == (True, False)


def test_a_secret_is_neither_saved_nor_shown(app):
    memory = app.memories.of()
    write(app.home() / "memory", {"a.md": topic("Plain.")})
    runs = [memory.remember_sync(f"My key is {token()}"), memory.edit_sync("a.md", f"My key is {token()}")]
    assert [(run.status, len(run.denied)) for run in runs] == [("failed", 1)] * 2
    assert token().encode() not in stored(app.root)
    write(app.home() / "memory", {"b.md": topic(f"It is {token()}")})
    assert token() not in str(memory.topics_sync())


@pytest.mark.parametrize("is_forgotten_first", [False, True])
def test_a_purge_leaves_no_copy(app, is_forgotten_first):
    app.say(SEAT)
    app.say(TEA)
    memory = app.memories.of()
    (seat,) = memory.search_sync("aisle")
    if is_forgotten_first:
        memory.forget_sync(seat.path)
    assert memory.forget_sync(seat.path, purge=True).status != "failed"
    assert (b"aisle seat" in stored(app.root), "sugar" in app.text()) == (False, True)


@pytest.mark.parametrize("is_set_aside", [False, True])
def test_a_purge_reaches_the_turns_that_wait(app, is_set_aside):
    app.say(SEAT)
    memory, homes = app.memories.of(), Homes(app.root)
    turns = [
        Turn("typed", SEAT),
        Turn("replied", "Book Lisbon.", reply="I will always book you an aisle seat."),
        Turn("called", "Book Porto.", calls=("book(note='always an aisle seat')",)),
        Turn("answering", TEA, answers="I will always book you an aisle seat."),
    ]
    homes.accept(memory.user_key, turns)
    if is_set_aside:
        with homes.inside(memory.user_key):
            Inbox().set_aside(turns)
    write(app.home() / "state" / "inbox", {"1-cut.damaged": f'{{"typed": "{SEAT}'})
    memory.forget_sync(memory.topics_sync()[0].path, purge=True)
    assert b"aisle seat" not in stored(app.root)
    assert [turn["typed"] for turn in memory.export_sync()["waiting"]] == [TEA]
    homes.work(memory.user_key, insist=True)
    memory.retry_sync()
    assert ("aisle" in app.text(), "sugar" in app.text()) == (False, True)


def test_a_purge_reaches_what_a_topic_said_before_an_edit_renamed_it(app):
    memory = app.memories.of()
    memory.remember_sync("My doctor is Quillfeather.")
    memory.edit_sync(memory.topics_sync()[0].path, "I see somebody in Lisbon now.")
    memory.forget_sync(memory.topics_sync()[0].path, purge=True)
    assert b"uillfeather" not in stored(app.root)


@pytest.mark.parametrize(("path", "old", "is_renamed"), [
    ("tea.md",        "Tea.", True),
    ("tea-b.md",      "Tea.", True),
    ("team.md",       "Tea.", False),
    ("tea-habits.md", "Tea.", False),
    ("tea/mine.md",   "Tea.", False),
    ("notes.md",      "",     False),
])  # fmt: skip
def test_an_edit_renames_only_what_was_named_after_its_text(app, path, old, is_renamed):
    write(app.home() / "memory", {path: f"---\nname: mine\n---\n{old}\n"})
    memory = app.memories.of()
    memory.edit_sync(path, WINDOW)
    assert [one.path != path for one in memory.topics_sync()] == [is_renamed]


def test_links_follow_a_topic_that_an_edit_renames(app):
    write(app.home() / "memory", {"tea.md": topic("Tea."), "drinks.md": topic("See [this](tea.md).")})
    app.memories.of().edit_sync("tea.md", "Coffee.")
    assert "[this](coffee.md)" in app.text()


@pytest.mark.parametrize("method", ["edit", "remember"])
def test_a_turn_that_waited_does_not_overrule_the_persons_later_word(app, model, method):
    write(app.home() / "memory", {"seat.md": topic("Any seat.")})
    memory, homes = app.memories.of(), Homes(app.root, {"model": "openai-chat:local"})
    homes.accept(memory.user_key, [Turn("1", SEAT, time=datetime.now(UTC))])
    run = memory.edit_sync("seat.md", WINDOW) if method == "edit" else memory.remember_sync(WINDOW)
    model.will(*saves(SEAT, run.changes[0].path))
    homes.work(memory.user_key)
    assert (WINDOW in app.text(), [one.rule for one in memory.history_sync()[0].denied]) == (True, ["memory.newer"])


def test_a_topic_that_cannot_be_deleted_is_not_taken_for_words(app):
    odd = "a\u200bb.md"
    write(app.home() / "memory", {odd: topic("Odd."), "other.md": topic(f"See {odd} for more.")})
    before = tree(app.home() / "memory")
    assert app.memories.of().forget_sync(odd).status == "failed"
    assert tree(app.home() / "memory") == before


@pytest.mark.parametrize("purge", ["false", 1, None])
def test_only_true_purges(app, purge):
    write(app.home() / "memory", {"a.md": topic("Plain.")})
    with pytest.raises(InputError, match="purge"):
        app.memories.of().forget_sync("a.md", purge=purge)


@pytest.mark.parametrize("path", ["aisle", "aisle seat.md", "MEMORY.md", "../../x.md", "", "\0"])
def test_only_the_path_of_a_topic_is_taken(app, path):
    app.say(SEAT)
    memory, before = app.memories.of(), tree(app.home() / "memory")
    for change in (lambda: memory.edit_sync(path, TEA), lambda: memory.forget_sync(path, purge=True)):
        with pytest.raises(InputError, match=r"topics\(\)"):
            change()
    assert tree(app.home() / "memory") == before


@pytest.mark.parametrize(
    "call", [("edit", "a.md", "A"), ("forget", "a.md"), ("undo", "abcd"), ("approve", "abcd"), ("reject", "abcd")]
)
def test_a_late_click_makes_no_home_for_an_erased_user(app, call):
    with pytest.raises(InputError):
        getattr(app.memories.of(), f"{call[0]}_sync")(*call[1:])
    assert not app.root.exists()
