"""The embedded driver: no language model. It picks the person's lasting sentences, and code writes the files."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ...memory.draft import Draft
from ...memory.format.lines import plain
from ...memory.format.naming import add_memory, name_for
from ...memory.format.statements import identity, sentences, statements_of, summary
from ...memory.format.topic import parse, set_field
from ...memory.history import approve
from ...memory.likeness.shortlist import bearing_on
from ...memory.likeness.similar import nearest_files
from ...memory.run import Run
from ...memory.store import Memory
from ...policies.verdict import Denied
from ...policies.writes import kind_of
from ...settings.messages import say
from ...transcripts.turn import Turn
from ..briefing import day_of
from ..lasting.dates import absolute_dates
from ..lasting.pick import Finding, find_lasting
from ..lasting.same import compare
from ..lasting.subject import share_a_subject

COMPARED = 30
"""A finding is compared with so many of the nearest files."""
TOGETHER = 5
"""So many statements on one subject share a file."""


def extract_embedded(memory: Memory, draft: Draft, turns: Sequence[Turn], dry_run: bool) -> Run:
    """Returns the run that committed if there is one, else the newest suggestion, else the draft's own."""
    findings = [
        replace(finding, text=absolute_dates(finding.text, day_of(turn)))
        for turn in turns
        for finding in find_lasting(turn)
    ]
    waiting = [run for run in memory.ledger.with_status("held") if "suggestion" in run.holds]
    reserved = {change.path for run in waiting for change in run.changes}
    sure = [finding for finding in findings if finding.sure]
    for finding in sure:
        _save(draft, finding, reserved)
    with memory.locked():
        run = memory.commit(draft, dry_run)
        if run.status == "skipped":
            return run
        for overtaken in _known(waiting, draft.topics()) if run.status == "committed" else ():
            memory.settle(overtaken, "rejected", say("helper.overtaken", run=run.id))
        others = [_suggest(memory, run, finding, dry_run) for finding in findings if not finding.sure]
    results = [run, *reversed([other for other in others if other])]
    return max(results, key=lambda one: (one.status == "committed", bool(one.changes)))


def _suggest(memory: Memory, source: Run, finding: Finding, dry_run: bool) -> Run | None:
    """File a doubtful statement as a held run of its own. Said again in another conversation, it lands."""
    held = memory.ledger.with_status("held")
    if any(_proposes(run, finding.text) for run in memory.ledger.turned_down()):
        return None
    for earlier in (run for run in held if "suggestion" in run.holds and _proposes(run, finding.text)):
        if earlier.conversation == source.conversation or dry_run or memory.hold_all or earlier.holds != ["suggestion"]:
            return None
        earlier.quotes += [[path, finding.quote] for path, quote in earlier.quotes[:1] if quote != finding.quote]
        earlier.notes.append(say("helper.repeated"))
        memory.ledger.save(earlier, settle=False)
        return approve(memory, earlier.id)[0]
    draft = memory.draft(Run("extract", model=source.model, conversation=source.conversation, holds=["suggestion"]))
    _save(draft, finding, {change.path for run in held for change in run.changes})
    return memory.commit(draft, dry_run) if draft.changes() else None


def _save(draft: Draft, finding: Finding, reserved: set[str]) -> None:
    """A repeat changes nothing, a changed preference replaces the old one, and a new subject gets a file."""
    nearest = _nearest(draft.topics(), finding.text)
    verdicts = list(_compared(nearest, finding.text))
    if any(verdict == "same" for _, _, verdict in verdicts):
        return
    try:
        changed = [(path, old) for path, old, _ in verdicts if not parse(draft.files[path]).pinned]
        path = _replace(draft, *changed[0], finding, reserved) if changed else _join(draft, nearest, finding, reserved)
        draft.cite(path or add_memory(draft, finding.text, finding.type, reserved), finding.quote)
    except Denied as denial:
        draft.run.note_denial("memory_write", denial)


def _join(draft: Draft, topics: Mapping[str, str], finding: Finding, reserved: set[str]) -> str | None:
    """Add it to a file of ours on the same subject. The description gets it too, as the index shows only that."""
    for path in (path for path in topics if path not in reserved):
        topic, text = parse(topics[path]), plain(topics[path])
        lines = _paragraphs(topic.body)
        is_ours = len(topic.fields) == 3 and topic.get("description") == _description(topic.body)
        if is_ours and len(lines) < TOGETHER and any(share_a_subject(line, finding.text) for line in lines):
            text = f"{text.rstrip()}\n\n{finding.text}\n"
            return draft.write(path, set_field(text, "description", _description(parse(text).body)))
    return None


def _description(body: str) -> str:
    """The newest first, in case the index has no room for all."""
    *newer, first = (summary(line) for line in reversed(_paragraphs(body)))
    return "; ".join([*(line.rstrip(".。") for line in newer), first])


def _paragraphs(body: str) -> list[str]:
    return body.strip().split("\n\n")


def _replace(draft: Draft, path: str, old: str, finding: Finding, reserved: set[str]) -> str | None:
    text, stem = plain(draft.files[path]), PurePosixPath(path).stem
    topic = parse(text)
    is_ours = stem == name_for(old) and old == topic.body.strip() and len(topic.fields) == 3
    is_linked = any(stem in other for name, other in draft.topics().items() if name != path)
    if is_ours and not is_linked and name_for(finding.text) != stem:  # the name would go on saying the old thing
        draft.check_delete(path)  # first, or a denial would leave the new file beside the old
        new_path = add_memory(draft, finding.text, finding.type, reserved)
        draft.delete(path, say("helper.replaced_by", path=new_path))
        return new_path
    body, found = re.subn(r"\s+".join(map(re.escape, old.split())), lambda _: finding.text, topic.body, count=1)
    if not found:
        return None
    for line in _paragraphs(body):  # the old thing in other words
        if line != finding.text and len(sentences(line)) == 1 and compare(line, finding.text) == "changed":
            body = body.replace(f"\n\n{line}", "")
    text = text.removesuffix(topic.body) + body
    if topic.get("description") == _description(topic.body):
        text = set_field(text, "description", _description(body))
    elif topic.get("description") and old in (*sentences(topic.body)[:1], topic.body.strip()):
        text = set_field(text, "description", summary(body))
    return draft.write(path, text)


def _nearest(topics: Mapping[str, str], text: str) -> Mapping[str, str]:
    return topics if len(topics) <= COMPARED else {path: topics[path] for path in nearest_files(topics, text, COMPARED)}


def _compared(topics: Mapping[str, str], new: str) -> Iterator[tuple[str, str, str]]:
    """The statements of memory that `new` repeats or replaces: the path, the statement and which it is."""
    for path in _nearest(topics, new):
        statements, body = statements_of(path, topics[path]), parse(topics[path]).body.strip()
        whole = [body] if 1 < len(statements) <= 3 and "\n" not in body else []
        for old in (*whole, *statements):
            verdict = "same" if identity(old) == identity(new) else compare(old, new)
            if verdict != "different":
                yield path, old, verdict


def _added(run: Run) -> dict[str, str]:
    """The new statements of a run, as a body for each file."""
    added = {
        change.path: [
            s for s in statements_of(change.path, change.after) if s not in statements_of(change.path, change.before)
        ]
        for change in run.changes
        if kind_of(change.path) == "memory"
    }
    return {path: " ".join(statements) for path, statements in added.items() if statements}


def _proposes(run: Run, text: str) -> bool:
    return any(verdict == "same" for _, _, verdict in _compared(_added(run), text))


def _known(suggestions: Sequence[Run], topics: Mapping[str, str]) -> Iterator[Run]:
    texts = [list(_added(suggestion).values()) for suggestion in suggestions]
    near = bearing_on({text for its in texts for text in its}, topics, topics)[0] if suggestions else {}
    for suggestion, its in zip(suggestions, texts, strict=True):
        if any(verdict == "same" for text in its for _, _, verdict in _compared(near, text)):
            yield suggestion
