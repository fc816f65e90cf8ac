"""Each reason to hold a run, on drafts that never meet the disk."""

import time

import pytest

from dreamward.memory.draft import Draft, Evidence
from dreamward.memory.folder import Snapshot
from dreamward.memory.review.backdating import find_backdated
from dreamward.memory.review.holds import dropped_lately, review
from dreamward.memory.review.provenance import without_provenance, without_references
from dreamward.memory.review.refusals import Refusals
from dreamward.memory.run import Change, Run
from dreamward.memory.state.ledger import Ledger
from dreamward.memory.state.receipts import RESTORED
from dreamward.policies.secrets.filter import redact
from dreamward.settings.messages import say
from support.world import token

HOUR, DAY = 3600, 24 * 3600
MARCH = 1_773_000_000  # 8 March 2026


@pytest.fixture
def ledger():
    with Ledger("test") as ledger:
        yield ledger


@pytest.fixture
def draft(tmp_path):
    files = {"ports.md": "".join(f"Service {n} listens on port {8000 + n}.\n" for n in range(40))}
    return Draft(Snapshot(tmp_path, files), Run("dream"))


def drop(draft, count):
    draft.files["ports.md"] = "".join(draft.files["ports.md"].splitlines(keepends=True)[count:])


def held_for(draft, ledger, hold_all=False):
    draft.run.changes = draft.changes()
    reasons = review(draft, ledger, hold_all)
    return dict(zip(draft.run.holds, reasons, strict=True))


@pytest.mark.parametrize(("earlier", "count", "is_held"), [
    (0, 4, False), (0, 5, True), (3, 1, False), (3, 2, True), (9, 0, False),
])  # fmt: skip
def test_drops_are_added_to_the_weeks(draft, ledger, earlier, count, is_held):
    ledger.save(Run("dream", status="committed", dropped=["Gone."] * earlier))
    drop(draft, count)
    reason = say("review.drops", count=count, earlier=earlier, limit=4)
    assert held_for(draft, ledger) == ({"drops": reason} if is_held else {})
    assert len(draft.run.dropped) == count


@pytest.mark.parametrize(("run", "age", "count"), [
    ({},                        7 * DAY - 1, 3),
    ({},                        7 * DAY + 1, 1),
    ({"status": "held"},        DAY,         1),
    ({"by_person": True},       DAY,         1),
    ({"undone_by": "0badc0de"}, DAY,         1),
    ({"id": "putback"},         DAY,         1),
    ({"holds": ["drops"]},      0,           0),  # approved, so the count starts again
    ({"holds": ["unsourced"]},  0,           3),
])  # fmt: skip
def test_which_earlier_drops_count(ledger, monkeypatch, run, age, count):
    ledger.save(restore := Run("restore", status="committed", by_person=True))
    ledger.mark_handled(RESTORED, [f"{restore.id} putback"])
    for fields, seconds_ago in (({"dropped": ["One."]}, HOUR), ({"dropped": ["Two.", "Three."]} | run, age)):
        monkeypatch.setattr(time, "time", lambda then=MARCH - seconds_ago: then)
        ledger.save(Run("dream", **{"status": "committed"} | fields))
    monkeypatch.setattr(time, "time", lambda: MARCH)
    assert dropped_lately(ledger) == count


def test_every_reason_is_given_and_none_binds_the_person(draft, ledger):
    text = f"The key is {token()} " + "and so on " * 30
    draft.run.holds, draft.unsourced = ["suggestion"], [text, "More."]
    drop(draft, 5)
    assert held_for(draft, ledger, hold_all=True) == {
        "suggestion": say("review.suggestion"),
        "drops": say("review.drops", count=5, earlier=0, limit=4),
        "unsourced": say("review.unsourced", count=2, text=redact(text)[:160].rpartition(" ")[0] + "…"),
        "all": say("review.all"),
    }
    draft.run = Run("forget", by_person=True)
    assert (held_for(draft, ledger, hold_all=True), len(draft.run.dropped)) == ({}, 5)


def test_a_models_text_is_checked_against_its_evidence(draft, ledger):
    draft.files["a.md"] = "Ana owns billing. Likes hiking."
    draft.evidence = Evidence({"a.md": draft.files["a.md"]}, {"a.md": ["ana owns billing"]})
    assert held_for(draft, ledger) == {"unsourced": say("review.unsourced", count=1, text="Likes hiking.")}


def test_text_that_is_meant_to_be_replaced_is_no_drop(draft, ledger):
    draft.passing = lambda path: path == "ports.md"
    drop(draft, 40)
    assert (held_for(draft, ledger), draft.run.dropped) == ({}, [])


def test_the_run_notes_where_text_went_and_shows_no_secret(tmp_path, ledger):
    files = {"a.md": "Ana owns billing.\nWe ship weekly.\n", "key.md": f"The key is {token()}\n"}
    draft = Draft(Snapshot(tmp_path, files), Run("dream"))
    draft.files = {"b.md": files["a.md"]}
    assert held_for(draft, ledger) == {}
    assert (draft.run.moved, draft.run.dropped) == ([["a.md", "b.md"]], [redact(files["key.md"]).strip()])


@pytest.mark.parametrize("by_person", [True, False])
def test_only_the_person_may_name_a_wholly_new_text_as_the_heir(tmp_path, ledger, by_person):
    run = Run("edit", by_person=by_person, moved=[["a.md", "b.md"]])
    draft = Draft(Snapshot(tmp_path, {"a.md": "Ana owns billing."}), run)
    draft.files = {"b.md": "We ship weekly."}
    assert (held_for(draft, ledger), run.moved) == ({}, [["a.md", "b.md"]] if by_person else [])


@pytest.mark.parametrize(("length", "shown"), [(160, "x" * 160), (161, "x" * 159 + "…")], ids=["whole", "cut"])
def test_a_reason_quotes_160_characters(draft, ledger, length, shown):
    draft.unsourced = ["x" * length]
    assert held_for(draft, ledger) == {"unsourced": say("review.unsourced", count=1, text=shown)}


@pytest.mark.parametrize("bystanders", [0, 201], ids=["small folder", "large folder"])
@pytest.mark.parametrize(("is_correction", "dropped", "is_held"), [
    (True, "new.md", False), (False, "new.md", True), (False, "old.md", False),
])  # fmt: skip
def test_only_a_correction_may_drop_the_newer_statement(tmp_path, ledger, bystanders, is_correction, dropped, is_held):
    files = {"new.md": "Planning is on Thursday.", "old.md": "Planning is on Monday."}
    files |= {f"{n}.md": "Up." for n in range(bystanders)}
    draft = Draft(Snapshot(tmp_path, files, {"new.md": MARCH, "old.md": MARCH - DAY}), Run("dream"))
    draft.is_correction = is_correction
    del draft.files[dropped]
    reason = say("faults.backdated", newer=files["new.md"], older=files["old.md"])
    assert held_for(draft, ledger) == ({"backdated": reason} if is_held else {})


THURSDAY, MONDAY, FRIDAY, SUNDAY = (f"Planning is on {day}." for day in ("Thursday", "Monday", "Friday", "Sunday"))


@pytest.mark.parametrize(("dropped", "kept", "is_backdated"), [
    # how many seconds older each kept statement's file is
    (THURSDAY, {MONDAY: HOUR + 1},                                                   True),
    (THURSDAY, {MONDAY: HOUR},                                                       False),
    (THURSDAY, {MONDAY: -DAY},                                                       False),
    (THURSDAY, {MONDAY: DAY, FRIDAY: DAY},                                           True),
    (THURSDAY, {MONDAY: DAY, FRIDAY: -DAY},                                          False),
    (THURSDAY, {MONDAY: DAY, FRIDAY: DAY, SUNDAY: DAY},                              False),  # a list of facts
    # what is alike
    (THURSDAY, {"Ana owns billing.": DAY},                                           False),
    (THURSDAY, {"It is so.": DAY},                                                   False),
    (THURSDAY, {"Planning needs Ana, Omar.": DAY},                                   True),
    (THURSDAY, {"Planning needs Ana, Omar, Ines.": DAY},                             False),
    ("Planning needs Ana, Omar.", {"Planning takes Ines.": DAY},                     False),
    ("Thursday.", {"Thursday, Monday.": DAY},                                        True),
    ("It is so.", {"It is not.": DAY},                                               False),
    ("Use pnpm.", {"Use npm.": DAY},                                                 True),
    ("Use pnpm.", {"Use tabs.": DAY},                                                False),
    ("Use pnpm for builds.", {"Use npm for publishing.": DAY},                       False),
    # the day on which it was said beats its file's
    (f"2026-02-27: {THURSDAY}", {f"2025-10-14: {MONDAY}": -DAY},                     True),
    (f"2026-02-27: {THURSDAY}", {f"2026-02-26: {MONDAY}": -DAY},                     True),
    (f"2026-02-27: {THURSDAY}", {f"2026-02-28: {MONDAY}": 90 * DAY},                 False),
    (f"2025-10-14: {THURSDAY}", {MONDAY: DAY},                                       False),
    (THURSDAY,                  {f"2025-10-14: {MONDAY}": -DAY},                     False),
    ("2026-02-27: Planning 2026 is on Thursday.", {f"2025-10-14: {MONDAY}": -DAY}, True),
    (f"2026-13-45: {THURSDAY}", {MONDAY: DAY},                                       True),  # no such day
    ("The freeze begins on 2026-05-01.", {"The freeze begins on 2026-04-01.": -DAY}, False),
])  # fmt: skip
def test_keeping_the_older_of_two_statements(tmp_path, dropped, kept, is_backdated):
    after = {f"{n}.md": text for n, text in enumerate(kept)} | {"SCRATCHPAD.md": "Planning is on Tuesday."}
    modified = {path: MARCH - kept.get(text, 0) for path, text in after.items()} | {"gone.md": MARCH}
    found = find_backdated(Snapshot(tmp_path, after | {"gone.md": dropped}, modified), after, {dropped})
    assert list(found) == ([(dropped, next(iter(kept)))] if is_backdated else [])


def test_files_of_unknown_age_are_of_one_age(tmp_path):
    base = Snapshot(tmp_path, {"a.md": THURSDAY, "b.md": MONDAY})
    assert list(find_backdated(base, {"b.md": MONDAY}, {THURSDAY})) == []


EARLIER = [
    Run("dream", "adds", changes=[Change("a.md", None, "One. Two."), Change("MEMORY.md", "", "- [A](a.md) — one\n")]),
    Run("dream", "drops", changes=[Change("b.md", "Three. Four.", "Three.")]),
    Run("dream", "edits", changes=[Change("c.md", "Five.", "**Five.**"), Change("empty.md", None, "")]),
    Run("dream", "lists", changes=[Change("sub/MEMORY.md", "- [D](d.md)\nOld prose.\n", "New prose.\n")]),
    Run("dream", "links", changes=[Change("e.md", None, "- [Wiki](w.md) — ask Ana\n")]),
    Run("dream", "prose", changes=[Change("MEMORY.md", "", "eight\n")]),
]


@pytest.mark.parametrize(("changes", "run"), [
    ([("a.md", None, "One. Two.")],                                    "adds"),
    ([("other.md", "Six.", "Six. two")],                               "adds"),  # in another file, in other case
    ([("a.md", None, "One. Seven.")],                                  ""),
    ([("b.md", "Four.", None)],                                        "drops"),
    ([("other.md", "Four.", None)],                                    ""),
    ([("b.md", "Three. Four.", None)],                                 ""),
    ([("b.md", "Three.", "Three. Four.")],                             ""),
    ([("c.md", "Five.", "**Five.**")],                                 "edits"),
    ([("c.md", "Five.", "*Five.*")],                                   ""),
    ([("c.md", "five", "**Five.**")],                                  ""),
    ([("empty.md", None, "")],                                         "edits"),
    ([("MEMORY.md", None, "- [Other words](a.md) — two\n")],           "adds"),
    ([("MEMORY.md", "", "- [Z](z.md)\n")],                             ""),
    ([("sub/MEMORY.md", "* [Dee](../sub/d.md)\n", None)],              "lists"),
    ([("sub/MEMORY.md", "", "New prose.\n")],                          "lists"),
    ([("sub/MEMORY.md", "", "Other prose.\n")],                        ""),
    ([("f.md", None, "- [Wiki](w.md) — ask Ana\n")],                   "links"),  # only in an index is it an entry
    ([("f.md", None, "Eight.")],                                       "prose"),
    ([("a.md", None, "One."), ("MEMORY.md", "", "- [Z](z.md)\n")],     "adds"),
    ([("a.md", None, "One."), ("b.md", "Four.", "")],                  "adds"),
    ([("a.md", None, "One."), ("z.md", None, "Seven.")],               ""),
    ([],                                                               ""),
])  # fmt: skip
def test_which_run_proposed_it_before(changes, run):
    assert Refusals(EARLIER).of_all([Change(*change) for change in changes]) == run


@pytest.mark.parametrize(("text", "rest"), [
    ("2026-03-10: Use pnpm.",                       ": Use pnpm."),
    ("Use pnpm, the user said on 2026-03-10.",      "Use pnpm, the user said on ."),
    ("The freeze begins on 2026-03-10.",            "The freeze begins on 2026-03-10."),
    ("Consolidated from notes/x.md and y.md",       "merged from and y.md"),
    ("See docs/y.md",                               "See docs/y.md"),
    ("Consolidated from y.md",                      "Consolidated from y.md"),
])  # fmt: skip
def test_remarks_on_when_and_whence_claim_nothing(text, rest):
    assert without_provenance(without_references(text, {"x.md"})).split() == rest.split()
