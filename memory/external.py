"""Edits by other programs, recorded afterwards as runs, so that they too are explained and can be undone.

A copy of the folder as it was last seen is kept beside the ledger. Our own runs since then are replayed on it, and
whatever else differs is somebody else's work.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from ..policies.secrets.filter import find_secrets, redact
from ..settings.messages import say
from .folder import Snapshot
from .okf.entry import is_generated
from .review.holds import drop_limit
from .review.losses import find_losses
from .run import Change, Run
from .state.seen import FILE, Seen
from .store import Memory

HELPER = "external"
DROPPED_MUCH = "scopes.external_dropped"


def record_external(memory: Memory, afresh: bool = False) -> list[Run]:
    """The first sight of a folder is its baseline, and no run."""
    with memory.locked(), Seen.of(memory) as seen:
        now, ours = memory.snapshot(), seen.runs_since()
        now.problems |= {path: "" for path, text in now.files.items() if is_generated(path, text)}
        # A purge rewrites the runs that would be replayed, and what it took would come back as somebody's deletion.
        is_baseline = afresh or seen.time is None or any(run.helper == "forget" for run in ours)
        files = {} if is_baseline else dict(seen.files)
        before = {path: text for path, text in files.items() if text is not None}
        runs = [] if is_baseline else [_run_of(before, changes) for changes in _grouped(_edits(files, ours, now))]
        with memory.ledger.transaction():
            for run in runs:
                memory.ledger.save(run)
        unread = {path: text for path, text in files.items() if _is_below(path, now.problems)}
        seen.keep(dict.fromkeys(now.problems) | unread | now.files)
    return runs


@contextmanager
def forgetting(memory: Memory) -> Iterator[None]:
    """Around `forget`. What only our copy holds goes to the ledger, where a purge finds it; then the copy is new."""
    if not (memory.state / FILE).exists():
        yield
        return
    record_external(memory)
    try:
        yield
    finally:
        record_external(memory, afresh=True)


def _edits(files: dict[str, str | None], ours: list[Run], now: Snapshot) -> Iterator[Change]:
    """Oldest first. Brings `files` up to date with our runs on the way."""
    unread = {path for path, text in files.items() if text is None}
    for change in (change for run in ours for change in run.changes):
        if files.get(change.path) != change.before and not _is_below(change.path, unread):
            yield Change(change.path, files.get(change.path), change.before)
        files[change.path] = change.after
    unread |= now.problems.keys()
    for path in sorted({*files, *now.files}):
        if files.get(path) != now.files.get(path) and not _is_below(path, unread):
            yield Change(path, files.get(path), now.files.get(path))


def _grouped(edits: Iterator[Change]) -> list[list[Change]]:
    """One run, unless a file was edited both before and after a run of ours."""
    groups: list[dict[str, Change]] = []
    for edit in edits:
        if not groups or edit.path in groups[-1]:
            groups.append({})
        groups[-1][edit.path] = edit
    return [list(group.values()) for group in groups]


def _run_of(folder: Mapping[str, str], changes: list[Change]) -> Run:
    """It counts as the person's: it has happened, and takes nothing from what the helpers may drop."""
    changed = {change.path for change in changes}
    others = {path: text for path, text in folder.items() if path not in changed}
    before = others | {change.path: change.before for change in changes if change.before is not None}
    after = others | {change.path: change.after for change in changes if change.after is not None}
    losses = find_losses(before, after, changes)
    run = Run(HELPER, status="committed", reason=say("scopes.external"), changes=changes, by_person=True)
    run.dropped, run.moved = losses.redacted(), losses.moved
    if run.dropped and len(run.dropped) > drop_limit(losses):
        run.cause, run.reason = DROPPED_MUCH, say(DROPPED_MUCH, count=len(run.dropped), total=losses.total())
    for path, old, new in ((change.path, change.before or "", change.after or "") for change in changes):
        for secret in (secret for secret in find_secrets(new) if new[secret.start : secret.end] not in old):
            line = new.count("\n", 0, secret.start) + 1
            run.notes.append(redact(say("memory.holds_secret", path=path, line=line, kind=secret.kind)))
    return run


def _is_below(path: str, unread: Iterable[str]) -> bool:
    return any(path == other or path.startswith(f"{other}/") for other in unread)
