"""Taking entries out, and putting them back. The recovery id is the run's, and the ledger holds the only copy."""

import re
from collections.abc import Iterator, Mapping
from datetime import date

from ...memory.draft import Draft
from ...memory.forgetting.forget import is_emptied, leave_only
from ...memory.forgetting.matching import Matches
from ...memory.format.lines import bare, bare_lines, plain, split_lines
from ...memory.format.links import entry_of
from ...memory.format.stamps import STAMP
from ...memory.format.statements import summary
from ...memory.format.topic import parse, set_field
from ...memory.journal.entries import Entry, appended, entries_of, without_entries
from ...memory.journal.log import day_of, log_of, log_path
from ...memory.journal.long_term import Standing, add_entry, body_of, sections_of
from ...memory.run import Run
from ...memory.state.ledger import Ledger
from ...memory.state.receipts import RESTORED, give_receipts, receipts
from ...memory.state.retention import RECOVERABLE, RESHAPED
from ...policies.secrets.filter import redact
from ...policies.verdict import Denied
from ...policies.writes import kind_of
from ...settings.messages import say


def forget_in_log(draft: Draft, words: str, day: date) -> None:
    log = log_of(draft.base, day)
    if gone := [entry for entry in entries_of(log) if entry.holds(words)]:
        draft.write(log_path(day), without_entries(log, gone))
    _recoverable(draft)


def forget_long_term(draft: Draft, ledger: Ledger, words: str) -> None:
    gone = {}
    for path, text in draft.topics().items():
        if Entry("", body := body_of(text)).holds(words):
            gone[path] = [entry for entry in entries_of(body, _is_reshaped(ledger, path)) if entry.holds(words)]
    _take_out(draft, gone, lambda label: Entry("", re.sub("[-_]", " ", label)).holds(re.sub("[-_]", " ", words)))
    _recoverable(draft)


def overwrite(draft: Draft, content: str) -> list[str]:
    """The entries that the content repeats stay where they are. The others go. Returns what is new in it."""
    rest = "\n".join(line.rstrip() for line in re.sub(STAMP, "\0", content).split("\n"))
    repeated, gone, staying = Standing([rest]), {}, list[str]()
    for path, text in draft.topics().items():
        entries = entries_of(body := body_of(text))
        gone[path] = [entry for entry in entries if Entry("", redact(entry.text)) not in repeated]
        if gone[path] and not parse(text).pinned and is_emptied(text, without_entries(body, gone[path])):
            gone[path] = entries
        staying += [redact(entry.text) for entry in entries if entry.text and entry not in gone[path]]
    for text in sorted(staying, key=len, reverse=True):
        lines = (re.escape(line.strip()) for line in text.split("\n") if line.strip())
        rest = re.sub(r"(?m)^[^\S\n]*" + r"\n\s*".join(lines) + "$", "\0", rest)
    _take_out(draft, gone, lambda _: False)
    _recoverable(draft)
    return [section for stretch in rest.split("\0") for section in sections_of(stretch)]


def restore(draft: Draft, ledger: Ledger, name: str) -> None:
    if name not in ledger.handled(RECOVERABLE):
        raise Denied("journal.unknown_recovery", id=ascii(name[:40]))
    if (forgetting := ledger.get(name)).status != "committed":
        raise Denied("journal.not_forgotten", id=name, status=forgetting.status)
    if name in receipts(ledger, RESTORED) or forgetting.undone_by:
        draft.run.reason = say("journal.restored_already", id=name)
        return
    standing = Standing.of(draft.topics())
    for path, gone in removed_by(forgetting).items():
        if day := day_of(path):
            log = log_of(draft.base, day)
            there = entries_of(log)
            missing = [e for e in gone if (e not in there if e.stamp else e not in Standing([log]))]
            draft.write(path, appended(log, *missing))
        elif missing := [entry for entry in gone if entry not in standing]:
            _put_back(draft, path, ledger.change(name, path).before or "", missing)
    draft.run.reason = "" if draft.changes() else say("journal.nothing_missing")
    give_receipts(draft, RESTORED, [name])


def removed_by(run: Run) -> dict[str, list[Entry]]:
    """The entries that a run took out of each file."""
    left = Standing(body_of(change.after) for change in run.changes if change.after and not day_of(change.path))

    def removed(path: str, before: str, after: str | None) -> Iterator[Entry]:
        if day_of(path):
            staying = set(entries_of(after or ""))
            return (entry for entry in entries_of(before) if entry not in staying)
        fine = entries_of(body_of(before), finely=True)
        is_whole = after is None and not any(entry in left for entry in fine)
        return (entry for entry in (entries_of(body_of(before)) if is_whole else fine) if entry not in left)

    changes = (change for change in run.changes if change.before and kind_of(change.path) != "index")
    return {c.path: [entry for entry in removed(c.path, c.before or "", c.after) if entry.text] for c in changes}


def _take_out(draft: Draft, gone: Mapping[str, list[Entry]], matches: Matches) -> None:
    rests = {}
    for path, entries in gone.items():
        if entries and parse(draft.files[path]).pinned and not draft.run.by_person:
            draft.run.notes.append(say("write.pinned", path=path))
        elif entries:
            rests[path] = _with_body(draft.files[path], without_entries(body_of(draft.files[path]), entries))
    for path, rest in rests.items():
        if rest and matches(parse(rest).get("description")):
            rests[path] = set_field(rest, "description", summary(parse(rest).body))
    if index := draft.files.get(draft.base.index):  # a line that goes is written afresh, if its file stays
        stale = [
            line for line in bare_lines(index) if (link := entry_of(line)) and link.path in rests and matches(line)
        ]
        lines = (line for line in split_lines(plain(index)) if bare(line) not in stale)
        draft.write(draft.base.index, "".join(lines))
    leave_only(draft, rests, matches)


def _with_body(text: str, body: str) -> str:
    """Nothing, if there is no body."""
    old = parse(text).body
    head = plain(text).removesuffix(old.lstrip("\n"))
    return head + body.rstrip("\n") + "\n" if body.strip() else ""


def _put_back(draft: Draft, path: str, before: str, missing: list[Entry]) -> None:
    """Into its old file if that is free to take it. A file that is gone gets its frontmatter back."""
    if path not in draft.files:
        is_whole = missing == entries_of(body_of(before)) or not parse(before).body.strip()
        draft.write(path, before if is_whole else _with_body(before, appended("", *missing)))
    elif parse(draft.files[path]).pinned or draft.files[path] != draft.base.files.get(path):
        for entry in missing:
            add_entry(draft, entry)
    else:
        draft.write(path, appended(draft.files[path], *missing))


def _is_reshaped(ledger: Ledger, path: str) -> bool:
    """After a merge, what stands below a stamp need no longer be one entry."""
    for _, name in ledger.changers_of(path):
        if ledger.operations(name)[path] == "update" or ledger.record(name).model:
            return True
    return path in ledger.handled(RESHAPED)


def _recoverable(draft: Draft) -> None:
    if draft.changes():
        draft.cursor, draft.handles = RECOVERABLE, [draft.run.id]
    else:
        draft.run.reason = say("journal.no_entry")
