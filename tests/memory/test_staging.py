"""What a draft takes and denies, before anything is reviewed."""

import pytest

from dreamward.memory.draft import Draft
from dreamward.memory.folder import Snapshot
from dreamward.memory.review.refusals import Refusals
from dreamward.memory.run import Change, Run
from dreamward.policies.verdict import Denied
from dreamward.settings.messages import say
from support.world import token

PINNED = "---\npinned: true\n---\nStay.\n"
SOURCE = "---\nentry_type: source\n---\nAs fetched.\n"
INDEX = "- [A](a.md) — a\n- [P](pin.md) — stay\n"
FILES = {
    "a.md": "Alpha.\n",
    "pin.md": PINNED,
    "newer.md": "New.\n",
    "source.md": SOURCE,
    "secret.md": f"The token is {token()}\n",
    "SCRATCHPAD.md": "- [ ] Call\n",
    "MEMORY.md": INDEX,
}
DELETE = None


@pytest.fixture
def draft(tmp_path):
    (tmp_path / "folder.md").mkdir()
    base = Snapshot(tmp_path, dict(FILES), problems={"bad.md": "It is binary."}, others={"Folder.md", "folder.md"})
    draft = Draft(base, Run("dream"))
    draft.newer = frozenset({"newer.md"})
    draft.refusals = Refusals([Run("dream", "0badc0de", changes=[Change("old.md", None, "Turned down.\n")])])
    return draft


def stage(draft, path, text):
    return draft.delete(path, "Wrong.") if text is DELETE else draft.write(path, text)


def denial(draft, path, text):
    try:
        assert stage(draft, path, text) == path
    except Denied as denied:
        assert draft.changes() == []
        return str(denied)
    assert draft.files.get(path) == text
    return None


def told(rule, **values):
    return str(Denied(rule, **values))


@pytest.mark.parametrize(("path", "text", "rule", "values"), [
    ("pin.md",        "Go.\n",               "write.pinned",          {}),
    ("pin.md",        DELETE,                "write.pinned",          {}),
    ("a.md",          PINNED,                "write.pins",            {}),
    ("b.md",          PINNED,                "write.pins",            {}),
    ("newer.md",      "Old.\n",              "memory.newer",          {}),
    ("newer.md",      DELETE,                "memory.newer",          {}),
    ("SCRATCHPAD.md", "- [x] Call\n",        "write.journal",         {}),
    ("SCRATCHPAD.md", DELETE,                "write.journal",         {}),
    ("MEMORY.md",     DELETE,                "write.index",           {}),
    ("MEMORY.md",     "- [A](a.md) — a\n",   "write.pinned",          {"path": "pin.md"}),
    ("source.md",     "Mine.\n",             "checkpoints.immutable", {}),
    ("source.md",     DELETE,                "checkpoints.immutable", {}),
    ("b.md",          "Turned down.\n",      "write.refused_before",  {"run": "0badc0de"}),
    ("a.md",          "Alpha.\nTurned down.\n", "write.refused_before", {"run": "0badc0de"}),
])  # fmt: skip
def test_what_binds_a_helper_and_not_the_person(draft, path, text, rule, values):
    assert denial(draft, path, text) == told(rule, **{"path": path} | values)
    draft.run.by_person = True
    assert denial(draft, path, text) is None


@pytest.mark.parametrize(("path", "text", "rule", "values"), [
    ("bad.md",        "Text.\n", "write.unreadable", {"problem": "It is binary."}),
    ("gone.md",       DELETE,    "write.missing",    {}),
    ("A.md",          "Text.\n", "write.twin",       {"other": "a.md"}),
    ("BAD.md",        "Text.\n", "write.twin",       {"other": "bad.md"}),
    ("b.md",          "\0",      "write.not_text",   {}),
])  # fmt: skip
def test_what_binds_the_person_too(draft, path, text, rule, values):
    draft.run.by_person = True
    assert denial(draft, path, text) == told(rule, **{"path": path} | values)


@pytest.mark.parametrize(("path", "text"), [
    ("pin.md",        PINNED),  # as it was
    ("source.md",     SOURCE),
    ("a.md",          DELETE),
    ("secret.md",     FILES["secret.md"] + "More.\n"),  # the secret is not new
    ("MEMORY.md",     INDEX.replace("— a", "— alpha")),
    ("sub/MEMORY.md", "- [A](../a.md)\n"),
    ("b.md",          "Turned down.\nAnd more.\n"),
    ("b.md",          "See [the pin](pin.md).\n"),
    ("folder.md/b.md", "Text.\n"),
])  # fmt: skip
def test_what_a_helper_may_do(draft, path, text):
    draft.base.others.discard("Folder.md")
    assert denial(draft, path, text) is None


def test_a_name_is_checked_against_files_that_are_no_memories_and_those_just_deleted(draft):
    assert "Folder.md" in denial(draft, "folder.md/b.md", "Text.\n")
    draft.delete("a.md", "Wrong.")
    draft.write("new.md", "Text.\n")
    for twin in ("A.md", "NEW.md"):
        with pytest.raises(Denied):
            draft.write(twin, "Text.\n")


def test_a_folder_cannot_have_the_name_of_a_file_that_is_no_memory(draft):
    draft.base.others.add("notes")
    assert denial(draft, "notes/b.md", "Text.\n") == told("write.twin", path="notes/b.md", other="notes")


@pytest.mark.parametrize(("files", "path"), [({"a.md": "", "A.md": ""}, "a.md"), ({"memory.md": ""}, "memory.md")])
def test_a_name_that_is_already_there_is_not_checked_again(tmp_path, files, path):
    assert denial(Draft(Snapshot(tmp_path, files), Run("dream")), path, "Text.\n") is None


def test_only_tidying_moves_a_pins_line_and_only_the_journals_own_code_opens_it(draft):
    draft.write("MEMORY.md", "- [A](a.md) — a\n", tidying=True)
    draft.opens_journal = True
    draft.write("SCRATCHPAD.md", "- [x] Call\n")
    assert [change.path for change in draft.changes()] == ["SCRATCHPAD.md", "MEMORY.md"]


@pytest.mark.parametrize(("path", "text", "rule"), [
    ("b.md",                      "Text.\n", "checkpoints.no_entry"),
    ("a.md",                      DELETE,    "checkpoints.no_entry"),
    ("projects/app/MEMORY.md",    "Text.\n", "checkpoints.no_index"),
    ("projects/app/facts/new.md", "Text.\n", None),
])  # fmt: skip
def test_in_a_vault_a_helper_changes_entries_only(draft, path, text, rule):
    draft.vault_project = "app"
    assert denial(draft, path, text) == (rule and told(rule, path=path))
    assert "MEMORY.md" not in [change.path for change in draft.finish().changes]


def test_a_file_is_saved_as_the_old_one_was(tmp_path):
    draft = Draft(Snapshot(tmp_path, {"a.md": "\ufeffOne.\r\n"}), Run("dream"))
    draft.write("a.md", "One.\nTwo.\n")
    assert draft.read("a.md") == "\ufeffOne.\r\nTwo.\r\n"


def test_finishing_leaves_the_net_effect_on_the_run(draft):
    draft.write("z.md", "Zeta.\n")
    draft.write("passing.md", "Soon gone.\n")
    draft.delete("passing.md", "Not needed.")
    draft.delete("secret.md", "A mistake.")
    draft.write("secret.md", FILES["secret.md"])
    draft.delete("a.md", "Wrong.")
    for path in ("z.md", "z.md", "passing.md", "a.md", "pin.md"):
        draft.cite(path, "my words")
    run = draft.finish()
    assert run.changes == [
        Change("a.md", "Alpha.\n", None),
        Change("z.md", None, "Zeta.\n"),
        Change("MEMORY.md", INDEX, "- [P](pin.md) — stay\n- [Z](z.md) — Zeta.\n"),
    ]
    assert (run.quotes, run.notes) == ([["z.md", "my words"]], [])
    assert run.reasons == {"passing.md": "Not needed.", "a.md": "Wrong."}
    assert draft.topics().keys() == {"z.md", "pin.md", "newer.md", "source.md", "secret.md"}


def test_an_undo_may_leave_no_index(tmp_path):
    draft = Draft(Snapshot(tmp_path, {"MEMORY.md": INDEX}), Run("undo", undoes="0badc0de"))
    draft.files = {}
    run = draft.finish()
    assert (run.changes, run.notes) == ([Change("MEMORY.md", INDEX, None)], [])


def test_a_new_draft_handles_no_turns(draft):
    assert (draft.cursor, draft.handles) == ("", [])


@pytest.mark.parametrize(("setting", "line", "overflows"), [
    ({},                       0,   True),
    ({"is_correction": False}, 200, False),  # the index is not touched, so its length is no news
    ({"has_index": False},     200, False),
])  # fmt: skip
def test_a_corrections_line_moves_into_the_part_that_loads(tmp_path, setting, line, overflows):
    index = "".join(f"- [N](n{n}.md)\n" for n in range(201))
    draft = Draft(Snapshot(tmp_path, {"n200.md": "Old.\n", "MEMORY.md": index}), Run("extract", notes=["Earlier."]))
    vars(draft).update(setting)
    draft.write("n200.md", "New.\n")
    notes = draft.finish().notes
    assert draft.files["MEMORY.md"].splitlines().index("- [N](n200.md)") == line
    assert notes == ["Earlier.", say("memory.index_overflow", count=1, names="n199.md")][: 2 if overflows else 1]


@pytest.mark.parametrize(("name", "is_fit"), [("a.md", True), ("CLAUDE.md", False), ("con.md", False)])
def test_a_fit_name(draft, name, is_fit):
    assert draft.is_fit_name(name) is is_fit
