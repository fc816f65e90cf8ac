"""Each way in which a run can end, and what the person can do with it afterwards."""

import os
import shutil
import time

import pytest

from dreamward.memory import history, store
from dreamward.memory.commit import disk
from dreamward.memory.commit.place import Place
from dreamward.memory.run import Change, Run
from dreamward.memory.state.retention import EXPIRED
from dreamward.memory.store import Memory
from dreamward.policies.secrets.filter import redact
from dreamward.settings.errors import CappedError, DreamwardError, InputError, ProviderError
from dreamward.settings.messages import say
from support.world import token, tree, write

START = {"a.md": "Ana owns billing.\n", "MEMORY.md": "- [A](a.md)\n"}
NEW = "Omar owns search.\n"
LOG = "daily/2026-03-10.md"


@pytest.fixture
def memory(world):
    write(world.memory, START)
    with Memory(world.memory) as memory:
        memory.ended = []
        memory.on_end = memory.ended.append
        yield memory


def drafted(memory, files=None, **fields):
    """A file without text is deleted."""
    draft = memory.draft(Run("extract", **fields))
    draft.cursor, draft.handles = "log", [draft.run.id]
    for path, text in ({"b.md": NEW} if files is None else files).items():
        if text is None:
            draft.delete(path, "Not needed.")
        else:
            draft.write(path, text)
            draft.cite(path, text.strip())
    return draft


def held(memory, files=None):
    return memory.commit(drafted(memory, files, holds=["suggestion"]))


def texts(memory):
    return {path: data.decode() for path, data in tree(memory.folder).items() if data is not True}


def error_of(work, *arguments, kind=DreamwardError):
    with pytest.raises(kind) as caught:
        work(*arguments)
    return str(caught.value)


WOULD_HOLD = say("review.suggestion") + " " + say("review.all")


@pytest.mark.parametrize(("files", "is_held", "dry_run", "status", "reason"), [
    (None, False, False, "committed", ""),
    (None, True,  False, "held",      WOULD_HOLD),
    (None, False, True,  "proposed",  say("memory.dry")),
    (None, True,  True,  "proposed",  say("memory.would_hold", why=WOULD_HOLD)),
    ({},   True,  False, "unchanged", say("memory.no_changes")),
    ({},   True,  True,  "proposed",  say("memory.no_changes")),
])  # fmt: skip
def test_how_a_commit_ends(memory, files, is_held, dry_run, status, reason):
    memory.hold_all = is_held
    run = memory.commit(drafted(memory, files, holds=["suggestion"] if is_held else []), dry_run)
    assert (run.status, run.reason, len(run.changes)) == (status, reason, 2 if files is None else 0)
    assert memory.ended == [run] == memory.ledger.newest()
    assert memory.ledger.unfinished() == []
    assert memory.ledger.handled("log") == (set() if dry_run else {run.id})
    landed = {"b.md": NEW, "MEMORY.md": "- [A](a.md)\n- [B](b.md) — Omar owns search.\n"}
    assert texts(memory) == START | (landed if status == "committed" else {})


def test_a_helper_that_changes_nothing_may_say_why(memory):
    assert memory.commit(drafted(memory, {}, reason="It is tidy.")).reason == "It is tidy."


@pytest.mark.parametrize("is_correction", [True, False])
def test_turns_that_another_run_has_handled_are_not_saved_twice(memory, is_correction):
    draft = drafted(memory)
    draft.is_correction = is_correction
    memory.ledger.mark_handled("log", draft.handles)
    run = memory.commit(draft)
    assert (run.status, run.reason) == (
        ("skipped", say("memory.handled_meanwhile")) if is_correction else ("committed", "")
    )


@pytest.mark.parametrize("is_correction", [True, False])
@pytest.mark.parametrize("is_rejected", [True, False])
def test_a_proposal_is_made_once_and_a_dreams_files_stay_open(memory, is_correction, is_rejected):
    first, second = drafts = [drafted(memory, holds=["suggestion"]) for _ in range(2)]
    first.is_correction = second.is_correction = is_correction
    memory.commit(first)
    if is_rejected:
        history.reject(memory, first.run.id)
    run = memory.commit(second)
    assert (run.status, run.reason) == ("unchanged", say("memory.proposed_before", run=first.run.id))
    assert memory.ledger.handled("log") == {draft.run.id for draft in drafts if is_correction}


@pytest.mark.parametrize("status", ["held", "proposed", "rejected", "failed", "skipped", "unchanged"])
def test_only_a_run_that_proposes_keeps_its_text(memory, status):
    texts = {
        "changes": [Change("a.md", "Old.", None)],
        "quotes": [["a.md", "words"]],
        "dropped": ["Old."],
        "moved": [["a.md", "b.md"]],
        "reasons": {"a.md": "Wrong."},
        "holds": ["all"],
    }
    run = memory.settle(Run("dream", **texts), status, f"See {token()}")
    kept = texts if status in ("held", "proposed", "rejected") else {}
    assert memory.ledger.newest() == [
        Run("dream", run.id, status, redact(f"See {token()}"), started=run.started, **kept)
    ]


@pytest.mark.parametrize(("ours", "theirs", "conflict"), [
    ({"b.md": NEW},  {"b.md": "Theirs.\n"},                    "b.md"),
    ({"b.md": NEW},  {"b.md": b"\xff\0"},                      "b.md"),  # unreadable, which is not missing
    ({"a.md": NEW},  {"a.md": "Ana owns billing.\nMore.\n"},   "a.md"),
    ({"a.md": None}, {"MEMORY.md": "- [A](a.md) — theirs\n"},  "MEMORY.md"),
])  # fmt: skip
@pytest.mark.parametrize("how", ["commit", "dry run", "approve"])
def test_an_edit_that_is_in_the_way_is_kept_and_named(memory, ours, theirs, conflict, how):
    draft, run = drafted(memory, ours), held(memory, ours)
    write(memory.folder, theirs)
    before = tree(memory.folder)
    if how == "approve":
        assert history.approve(memory, run.id) == (run, say("memory.approve_conflict", path=conflict))
    else:
        assert error_of(memory.commit, draft, how == "dry run") == say("memory.stale", path=conflict)
    assert (tree(memory.folder), memory.ledger.newest()) == (before, [run])


def entry(minute, text):
    return f"<!-- 2026-03-10 09:{minute:02}:00 [a] -->\n{text}\n"


@pytest.mark.parametrize(("path", "before", "ours", "theirs", "result"), [
    ("MEMORY.md",     "One\n",  "One\nOurs\n",    "One\nTheirs\n",    "One\nTheirs\nOurs\n"),
    ("MEMORY.md",     "One\n",  "One\nOurs\n",    "One\nOurs\n",      "One\nOurs\n"),
    ("MEMORY.md",     "One\n",  "One\nOurs\n",    None,               "Ours\n"),
    ("MEMORY.md",     None,     "Ours\n",         "Theirs\n",         "Theirs\nOurs\n"),
    ("MEMORY.md",     "One\n",  None,             "One\nTheirs\n",    "Theirs\n"),
    ("MEMORY.md",     "One\n",  None,             "One\r\n",          None),
    ("SCRATCHPAD.md", "One\n",  None,             "One\r\n",          None),
    (LOG,             None,     entry(1, "Ours"), entry(2, "Theirs"), entry(1, "Ours") + "\n" + entry(2, "Theirs")),
])  # fmt: skip
def test_the_lines_of_an_index_or_journal_are_replayed(memory, path, before, ours, theirs, result):
    (memory.folder / "MEMORY.md").unlink()
    write(memory.folder, {} if theirs is None else {path: theirs})
    run = memory.approve(Run("dream", status="held", changes=[Change(path, before, ours)]))
    assert texts(memory).get(path) == result
    assert run.changes == ([] if result == theirs else [Change(path, theirs, result)])


@pytest.mark.parametrize(("twin", "is_stale"), [({}, False), ({"a.md": "Ines owns billing.\n"}, True)])
def test_a_duplicate_goes_only_while_its_twin_stands(memory, twin, is_stale):
    write(memory.folder, {"copy.md": START["a.md"]})
    draft = drafted(memory, {"copy.md": None})
    write(memory.folder, twin)
    if is_stale:
        assert error_of(memory.commit, draft) == say("memory.stale", path="a.md")
    else:
        assert memory.commit(draft).moved == [["copy.md", "a.md"]]
    assert ("copy.md" in texts(memory)) == is_stale


@pytest.mark.parametrize("edits", [2, 3])
def test_an_editor_that_gets_in_between_costs_one_of_three_tries(memory, monkeypatch, edits):
    lines, apply = [f"Edit {n}\n" for n in range(edits)], disk.apply

    def overtaken(*arguments):
        if lines:
            write(memory.folder, {"MEMORY.md": texts(memory)["MEMORY.md"] + lines.pop()})
        apply(*arguments)

    monkeypatch.setattr(disk, "apply", overtaken)
    draft = drafted(memory)
    with memory.running(draft.run) as run:
        memory.commit(draft)
    assert run.reason == ("" if edits < 3 else say("memory.stale", path="MEMORY.md"))
    assert (texts(memory)["MEMORY.md"].count("Edit"), "b.md" in texts(memory)) == (edits, edits < 3)


@pytest.mark.parametrize(("kind", "status", "retry_after"), [
    (DreamwardError, "failed", 0), (CappedError, "skipped", 0), (ProviderError, "failed", 7),
])  # fmt: skip
def test_an_error_becomes_the_runs_outcome(memory, kind, status, retry_after):
    error = kind(cause := "memory.dry")
    error.retry_after = 7
    with memory.running(Run("dream")) as run:
        assert memory.ledger.unfinished() == [(run.id, "thinking")]
        assert {lock.stat().st_mode & 0o777 for lock in memory.state.glob("*.lock")} == {0o600}
        raise error
    assert (run.status, run.reason, run.cause, run.retry_after) == (status, str(error), cause, retry_after)
    assert (memory.ledger.newest(), list(memory.state.glob("run-*"))) == ([run], [])


@pytest.mark.parametrize("has_landed", [False, True])
@pytest.mark.parametrize(("kind", "cause"), [(KeyboardInterrupt, "cli.interrupted"), (ValueError, "")])
def test_an_interrupt_or_a_bug_is_recorded_and_goes_on(memory, has_landed, kind, cause):
    def interrupted():
        with memory.running(draft.run):
            if has_landed:
                memory.commit(draft)
            raise kind

    draft = drafted(memory)
    error_of(interrupted, kind=kind)
    [run] = memory.ledger.newest()
    assert run.cause == ("" if has_landed else cause)
    assert run.reason == ("" if has_landed else say("memory.interrupted", cause=kind.__name__))
    assert (run.status, list(memory.state.glob("run-*"))) == ("committed" if has_landed else "failed", [])


def test_no_draft_is_made_on_an_index_that_cannot_be_read(memory):
    write(memory.folder, {"MEMORY.md": b"\xff\0"})
    problem = memory.snapshot().problems["MEMORY.md"]
    assert error_of(drafted, memory) == say("memory.unreadable_index", problem=problem)


def test_a_vault_and_a_conversations_folder_get_no_index(world):
    for folder, project in ((world.memory, "app"), (world.home / "conversations" / "one", "")):
        with Memory(folder) as memory:
            memory.vault_project = project
            assert len(memory.commit(drafted(memory, by_person=True)).changes) == 1


@pytest.mark.parametrize(("path", "obstacle"), [("new/deep", None), ("file/deep", "file"), ("file", "file")])
def test_whether_a_folder_could_be_written(world, path, obstacle):
    write(world.outside, {"file": ""})
    (world.outside / "file").chmod(0o700)
    with Memory(world.outside / path) as memory:
        if obstacle is None:
            memory.check_writable()
        else:
            cause = say("memory.no_access", path=world.outside / obstacle)
            assert error_of(memory.check_writable) == say("memory.unwritable", folder=memory.folder, cause=cause)


@pytest.mark.parametrize("lacking", [os.W_OK, os.X_OK])
def test_that_takes_the_rights_to_write_and_to_enter(memory, monkeypatch, lacking):
    monkeypatch.setattr(os, "access", lambda _, wanted: not wanted & lacking)  # a mode would not bind root
    assert say("memory.no_access", path=memory.folder) in error_of(memory.check_writable)


@pytest.mark.parametrize("is_gone", [True, False])
def test_a_folder_inherits_the_history_of_another(world, memory, is_gone):
    run = memory.commit(drafted(memory))
    if is_gone:
        shutil.rmtree(memory.folder)
    assert not store.has_history(world.outside)
    with Memory(world.outside) as heir:
        heir.inherit(memory.folder)
        assert heir.ledger.newest() == [run]
    assert store.has_history(memory.folder) != is_gone


def test_a_file_that_has_not_changed_is_not_read_again_and_a_commit_reads_only_its_own(memory, monkeypatch):
    monkeypatch.setattr("dreamward.memory.folder.is_settled", lambda _: True)
    write(memory.folder, {"copy.md": START["a.md"], "other.md": NEW})
    memory.snapshot()
    names, read = set(), Place.read
    monkeypatch.setattr(Place, "read", lambda place, name, *more: names.add(name) or read(place, name, *more))
    memory.commit(drafted(memory, {"copy.md": None}))
    assert {name for name in names if name.endswith(".md")} == {"copy.md", "a.md"}


def test_an_undo_and_its_undo(memory):
    run = memory.commit(drafted(memory, {"a.md": None, "b.md": NEW}))
    after, undo = texts(memory), history.undo(memory, "last")
    assert (undo.helper, undo.by_person, undo.undoes) == ("undo", True, run.id)
    assert (undo.reason, texts(memory)) == (say("memory.undid", run=run.id), START)
    assert history.undo(memory, run.id).reason == say("memory.undone_already", run=run.id, by=undo.id)
    redo = history.undo(memory, undo.id)
    assert (texts(memory), memory.ledger.get(run.id).undone_by) == (after, "")
    again = history.undo(memory, redo.id)
    assert [memory.ledger.get(one.id).undone_by for one in (run, undo, redo)] == [undo.id, "", again.id]
    assert [name for _, name in memory.ledger.moments("committed")] == [again.id, redo.id, undo.id, run.id]


@pytest.mark.parametrize(("fields", "cause"), [
    ({"status": "held"},                                  "memory.not_committed"),
    ({},                                                  "memory.purged_run"),
    ({"cause": EXPIRED},                                  "files.cannot_undo"),
    ({"changes": [Change("a.md", None, "Other text.\n")]}, "memory.undo_conflict"),
])  # fmt: skip
def test_what_cannot_be_undone(memory, fields, cause):
    memory.ledger.save(run := Run("dream", **{"status": "committed"} | fields))
    undo = history.undo(memory, run.id)
    assert (undo.status, undo.reason) == ("failed", say(cause, run=run.id, status="held", path="a.md"))
    assert texts(memory) == START


def test_a_damaged_copy_is_not_written(memory):
    memory.ledger.save(run := Run("dream", status="committed", changes=[Change("b.md", "Om\0\0", None)]))
    reason = history.undo(memory, run.id).reason
    assert (str(memory.ledger.file) in reason, say("faults.damaged_copy", path="b.md") in reason) == (True, True)
    assert texts(memory) == START


@pytest.mark.parametrize(("decide", "status", "reason"), [
    (lambda memory, name: history.approve(memory, name)[0], "committed", "memory.approved"),
    (history.reject,                                        "rejected",  "memory.rejected"),
])  # fmt: skip
def test_a_held_run_is_decided_once(memory, decide, status, reason):
    run = decide(memory, held(memory).id)
    assert (run.status, run.reason) == (status, say(reason, why=say("review.suggestion")))
    assert (memory.ledger.newest(), memory.ended[1:]) == ([run], [run])
    assert ("b.md" in texts(memory), run.refused) == (status == "committed", status == "rejected")
    assert error_of(decide, memory, run.id, kind=InputError) == say("memory.not_held", run=run.id, status=status)


def test_an_approval_that_lands_names_no_obstacle(memory):
    assert history.approve(memory, held(memory).id)[1] == ""


@pytest.mark.parametrize(("hold", "seconds_over", "status"), [
    ("suggestion", 1, "rejected"), ("suggestion", -1, "held"), ("drops", 1, "held"),
])  # fmt: skip
def test_only_an_old_suggestion_expires(memory, monkeypatch, hold, seconds_over, status):
    memory.ledger.save(run := Run("extract", status="held", holds=[hold], started=0))
    monkeypatch.setattr(time, "time", lambda: 30 * 24 * 3600 + seconds_over)
    history.expire_suggestions(memory, 30)
    run = memory.ledger.get(run.id)
    assert (run.status, run.reason, run.refused) == (
        status,
        "" if status == "held" else say("memory.expired", days=30),
        False,
    )


def test_why_gives_the_quotes_of_the_file_as_it_is_now(memory, monkeypatch):
    memory.commit(drafted(memory))
    memory.commit(drafted(memory, {"b.md": None}))
    draft = drafted(memory, {"b.md": "Ines owns deploys.\n"})
    draft.run.quotes = [["b.md", f"Ines has {token()}"]]
    quotes = [{"run": memory.commit(draft).id, "quote": redact(f"Ines has {token()}")}]
    monkeypatch.chdir(memory.folder.parent)
    for name in ("b.md", "b", "memory/b.md", str(memory.folder / "b.md")):
        assert history.why(memory, name) == quotes
    assert history.why(memory, "a.md") == []
    for name in ("c.md", "c\0.md"):
        assert error_of(history.why, memory, name, kind=InputError) == say(
            "memory.unknown_file", file=name, folder=memory.folder
        )
