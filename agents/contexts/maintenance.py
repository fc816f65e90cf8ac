"""Reconciling the contexts with the conversation: one run for each batch, in order."""

from collections.abc import Iterator

from ...memory.cards.captured import CURSOR, Captured, Message
from ...memory.cards.staging import Staging
from ...memory.draft import Draft
from ...memory.folder import Snapshot
from ...memory.review.refusals import Refusals
from ...memory.run import Run
from ...memory.store import Memory
from ...settings.errors import DreamwardError
from ...settings.messages import say
from ...settings.schema import Settings
from ..models.choice import EMBEDDED, Request, choose, model_name
from ..occasion import Occasion
from ..switches import paused, writing_off
from ..workspace import Workspace
from .chat_turns import said_in_chat
from .editor import memory_of
from .evidence import capture, next_batch

HELPER = "maintenance"


def maintain(
    workspace: Workspace, occasion: Occasion, model: str | None = None, again: bool = False, skip: bool = False
) -> Iterator[Run]:
    """It ends after a run that failed or was capped.

    With `again`, turns that were reconciled are read once more. With `skip`, the oldest batch is given up unread.
    """
    settings, conversation, request = workspace.settings, occasion.conversation, Request(model)
    model = model_name(request, settings, settings.maintenance_model)
    if reason := _why_not(workspace, conversation, model):
        yield workspace.memory.settle(Run(HELPER, model=model), "skipped", reason)
        return
    with memory_of(settings, conversation) as memory, Captured() as captured:
        if (batch := next_batch(captured.sweep(conversation, memory))) and skip:
            reason = say("contexts.given_up", count=len(batch))
            run = memory.settle(Run(HELPER, by_person=True), "skipped", reason, _draft(memory, Run(HELPER), batch))
            captured.sweep(conversation, memory)
            yield run
        capture(captured, conversation, occasion.turns, said_in_chat(settings, occasion.turns, False), again)
        if not next_batch(captured.messages(conversation)):
            yield memory.settle(Run(HELPER, model=model), "skipped", say("helper.nothing_new"))
        while batch := next_batch(captured.messages(conversation)):
            with memory.running(Run(HELPER, model=model, conversation=conversation)) as run:
                choose(request, settings, settings.maintenance_model)
                _run_batch(memory, captured, run, batch, settings)
            captured.sweep(conversation, memory)
            yield run
            if run.cause:
                return


def _why_not(workspace: Workspace, conversation: str, model: str) -> str:
    if not workspace.settings.contexts:
        return say("contexts.needs_contexts")
    if reason := writing_off(workspace.settings) or paused(workspace.project.root, conversation):
        return reason
    return say("contexts.needs_model") if model == EMBEDDED else ""


def _draft(memory: Memory, run: Run, batch: list[Message]) -> Draft:
    draft = memory.draft(run)
    draft.cursor, draft.handles = CURSOR, [message.key for message in batch]
    return draft


def _persons_edits(memory: Memory, now: Snapshot) -> dict[str, float]:
    """When the person changed or removed each file, by a command or by hand, if no model has done so since."""
    latest = {path: (when, run) for when, run, path in reversed(memory.ledger.latest_changes(-1))}
    by_hand = {
        path: now.modified[path]
        for path, text in now.files.items()
        if path not in latest or memory.ledger.change(latest[path][1], path).after != text
    }
    return {path: when for path, (when, run) in latest.items() if memory.ledger.record(run).by_person} | by_hand


def _run_batch(memory: Memory, captured: Captured, run: Run, batch: list[Message], settings: Settings) -> None:
    from .reconciling import Reconciling  # this imports pydantic-ai, which takes a second

    memory.check_writable()
    draft = _draft(memory, run, batch)
    draft.refusals = Refusals(memory.ledger.turned_down())
    Reconciling(Staging(draft, settings.first_context), batch, _persons_edits(memory, draft.base), settings).fill()
    with memory.locked():
        # The operations rest on every card that was shown, also on those that they leave alone.
        now, before = memory.snapshot().files, draft.base.files
        if changed := sorted(path for path in {*now, *before} if now.get(path) != before.get(path)):
            raise DreamwardError("memory.stale", path=changed[0])
        if not set(batch) <= set(captured.messages(run.conversation)):  # it was purged, or another process had it
            raise DreamwardError("memory.stale", path=captured.file.name)
        if memory.commit(draft).status == "held":
            captured.hold(batch, run.id)
