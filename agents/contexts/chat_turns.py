"""Which turns were said in Chat. Both contexts recall the project's memory, so those turns must not reach it."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...memory.cards.captured import Captured
from ...memory.cards.contexts import ACTIVE, contexts_in
from ...memory.locations.scopes import conversation_folder
from ...memory.store import Memory
from ...settings.schema import Settings
from ...transcripts.turn import Turn

LATELY = 24 * 3600


@dataclass(frozen=True)
class _Switch:
    time: float
    context: str
    by_model: bool = False


def said_in_chat(settings: Settings, turns: Sequence[Turn], are_the_last: bool = True) -> set[str]:
    """The ids of all that are known, these among them. `are_the_last` says that no later turn has begun."""
    with Captured() as captured:
        found = captured.said_in_chat()
        for conversation in {turn.conversation for turn in turns} if settings.contexts else ():
            switches = _switches(conversation, settings.first_context)
            own = [turn for turn in turns if turn.conversation == conversation and turn.id not in found]
            starts = [_start(turn) for turn in turns if turn.conversation == conversation]
            ends = dict(pairwise([*starts, math.inf if are_the_last else starts[-1]]))
            chat = [turn for turn in own if _is_chat(_start(turn), ends[_start(turn)], switches)]
            # An old conversation without a folder may be from before contexts were on, so its verdict is not kept.
            since = -math.inf if conversation_folder(conversation).is_dir() else time.time() - LATELY
            captured.note_chat(turn.id for turn in chat if _start(turn) > since)
            found |= {turn.id for turn in chat}
    return found


def _start(turn: Turn) -> float:
    return turn.time.timestamp() if turn.time else math.inf


def _is_chat(start: float, end: float, switches: list[_Switch]) -> bool:
    """A model switches on a message that it has just read, so a turn counts if any part of it was in Chat."""
    in_force = [switch for switch in switches if switch.time <= start][-1]
    within = [switch for switch in switches if start < switch.time <= end and switch.by_model]
    return any(switch.context == "chat" for switch in (in_force, *within))


def _switches(conversation: str, first: str) -> list[_Switch]:
    """Oldest first. The history knows those of a run, and the file's time tells of one made by hand."""
    if not (folder := conversation_folder(conversation)).is_dir():
        return [_Switch(-math.inf, first)]
    with Memory(folder) as memory:
        snapshot, ledger = memory.snapshot(), memory.ledger
        now = contexts_in(snapshot.files, first)
        switches = [_Switch(-math.inf, now.began)]
        for when, run in reversed(ledger.changers_of(ACTIVE)):
            context = contexts_in({ACTIVE: ledger.change(run, ACTIVE).after or ""}, first).active
            switches.append(_Switch(when, context, not ledger.record(run).by_person))
    if switches[-1].context != now.active:
        switches.append(_Switch(max(snapshot.modified.get(ACTIVE, 0), switches[-1].time), now.active))
    return switches
