"""The summary at a conversation's end. The model gives sentences, and code writes the entry."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace

from ...memory.draft import Draft
from ...memory.format.statements import shorten
from ...memory.journal.entries import stamp_now
from ...memory.run import Run
from ...policies.secrets.filter import MARKER, redact
from ...policies.verdict import Denied
from ...recall.text import seen
from ...settings.errors import DreamwardError
from ...settings.messages import say
from ...transcripts.turn import Turn
from ..briefing import conversation_texts, today
from ..helper import built_in
from ..models.choice import EMBEDDED, Request, choose
from ..occasion import Occasion
from ..workspace import Workspace
from .borne_out import Conversation
from .keeper import add_to_log

HELPER = CURSOR = "summary"
HEADINGS = {"decisions": "Decisions", "lessons": "Lessons Learned", "notes": "Notes", "follow_ups": "Follow-ups"}
"""They are part of the log's format, and so are not translated."""
MOST_BATCHES, MOST_ITEMS, MOST_CHARACTERS, REPLY_TOKENS = 3, 20, 600, 4096

Item = tuple[str, str]
"""A key of `HEADINGS`, and a sentence."""


@dataclass
class Reply:
    decisions: list[str] = field(default_factory=list)
    lessons: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    follow_ups: list[str] = field(default_factory=list)


def summarise(workspace: Workspace, occasion: Occasion) -> Iterator[Run]:
    """Of the turns that have no summary yet. What they do not bear out waits for the person, as a run of its own."""
    memory, settings = workspace.memory, workspace.settings
    handled = memory.ledger.handled(CURSOR)
    if not (turns := [turn for turn in occasion.turns if turn.id not in handled]):
        return
    run, doubted = Run(HELPER, conversation=occasion.conversation), None
    with memory.running(run):
        run.model = choose(Request(), settings, settings.summary_model).model
        if run.model == EMBEDDED:
            memory.settle(run, "skipped", say("journal.needs_model"), _draft(workspace, run, turns))
        else:
            memory.check_writable()
            doubted = _land(workspace, occasion, run, turns, _asked(workspace, run, turns))
    yield from filter(None, (run, doubted))


def _land(workspace: Workspace, occasion: Occasion, run: Run, turns: list[Turn], items: list[Item]) -> Run | None:
    """The log is read only now, as it may have grown while the model thought."""
    conversation = Conversation(occasion.turns)
    doubts = [item for item in items if not conversation.bears_out(item[1], item[0] == "follow_ups")]
    sure = [item for item in items if item not in doubts]

    def commit(draft: Draft, chosen: list[Item]) -> Run:
        draft.unsourced = [text for key, text in chosen if (key, text) in doubts]
        draft.run.reason = "" if chosen else say("journal.nothing_to_sum_up")
        try:
            if chosen:
                add_to_log(draft, stamp_now(occasion.conversation), _entry(chosen, occasion.reason))
        except Denied as denial:
            draft.run.note_denial(HELPER, denial)
        return workspace.memory.commit(draft)

    with workspace.memory.locked():
        if commit(_draft(workspace, run, turns), sure or doubts).status == "skipped" or not (sure and doubts):
            return None
        return commit(workspace.memory.draft(Run(HELPER, model=run.model, conversation=run.conversation)), doubts)


def _asked(workspace: Workspace, run: Run, turns: Sequence[Turn]) -> list[Item]:
    from ..drivers.one_call import ask  # this imports pydantic-ai, which takes a second

    settings, helper = workspace.settings, built_in(HELPER)
    batches, limits, items = list(conversation_texts(turns, settings.batch_characters)), helper.limits(settings), []
    if len(batches) > MOST_BATCHES:
        run.notes.append(say("journal.only_the_end"))
    seconds = min(limits.seconds, settings.summary_seconds)
    deadline = time.monotonic() + seconds
    for batch in batches[-MOST_BATCHES:]:
        left = replace(limits, seconds=deadline - time.monotonic())
        try:
            reply = ask(run, settings, helper.prompt, f"{today()}\n\n{batch}", Reply, left, REPLY_TOKENS)
        except DreamwardError as error:
            if error.key == "model.limit" and time.monotonic() >= deadline:
                raise DreamwardError("journal.too_slow", seconds=seconds) from None
            raise
        items += [(key, _line(run, text)) for key, texts in asdict(reply).items() for text in texts[:MOST_ITEMS]]
    return [item for item in dict.fromkeys(items) if item[1].strip(".。").lower() not in ("", "none", "n/a", "无")]


def _line(run: Run, text: str) -> str:
    """One line, which starts no list or heading of its own."""
    text = " ".join(seen(text.encode(errors="replace").decode()).split())
    if MARKER.search(redact(text)):
        run.notes.append(say("journal.secret_line"))
        return ""
    return shorten(re.sub(r"^(?:(?:[-*+•]|#+|\[[ xX]\]) )+", "", text), MOST_CHARACTERS)


def _entry(items: list[Item], reason: str) -> str:
    reason = reason if re.fullmatch(r"[\w/+-]{1,30}", reason) else "session-end"
    lines = [f"## Session Summary (auto, exit: {reason})"]
    for key, heading in HEADINGS.items():
        lines += ["", f"### {heading}", *([f"- {text}" for of, text in items if of == key] or ["- None."])]
    return "\n".join(lines)


def _draft(workspace: Workspace, run: Run, turns: Sequence[Turn]) -> Draft:
    draft = workspace.memory.draft(run)
    draft.cursor, draft.handles = CURSOR, [turn.id for turn in turns]
    return draft
