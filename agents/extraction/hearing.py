"""The turns of a transcript that a helper may be shown: those that are new, and not said in a pause or in Chat."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...memory.cards.captured import Captured
from ...settings.errors import InputError
from ...settings.messages import say
from ...transcripts.read import Transcript, read_transcript
from ...transcripts.turn import Turn
from ..pauses import Pauses, Scope
from ..workspace import Project


def new_turns(
    project: Project, transcript: Path, handled: set[str], paused_counts: bool = False, with_chat: bool = False
) -> Transcript:
    """With `paused_counts`, all that is new during a pause is taken to have been said during it.

    Only maintenance asks `with_chat`, as it keeps the two contexts apart by itself.
    """
    with Pauses() as pauses:
        for number, log, start, end in pauses.stretches():  # of every log, for this one may be a fork of it
            with suppress(InputError):
                pauses.withhold(_ids(log, end) - _ids(log, start), number)
        withheld = pauses.withheld()
        read = read_transcript(transcript, handled - withheld)
        for conversation in {turn.conversation for turn in read.turns}:
            inherit_pause(pauses, transcript, conversation)
        roots = {project.root, _root_of(read.cwd, project)}

        def is_paused(turn: Turn) -> bool:
            scopes: list[Scope] = [turn.conversation, *roots]
            was_paused = turn.time is not None and pauses.is_paused(*scopes, at=turn.time.timestamp())
            return was_paused or (paused_counts and pauses.is_paused(*scopes))

        fresh = {turn.id for turn in read.turns if turn.id not in withheld and is_paused(turn)}
        pauses.withhold(fresh)
        secret = [turn for turn in read.turns if turn.id in withheld or turn.id in fresh]
        in_chat = _said_in_chat(project, read.turns)
        chat = [turn for turn in read.turns if turn.id in in_chat and not with_chat]
        hidden = {turn.id: turn for turn in (*secret, *chat)}
        turns = tuple(_without(pauses, hidden.values(), turn) for turn in read.turns if turn.id not in hidden)
    counts = {"helper.withheld": len(secret), "contexts.chat_withheld": len(chat)}
    return replace(read, turns=turns, notes=(*read.notes, *(say(key, count=n) for key, n in counts.items() if n)))


def inherit_pause(pauses: Pauses, transcript: Path, conversation: str) -> None:
    """A fork of a paused conversation is paused too. It repeats the ids of its parent's turns."""
    if (parents := pauses.paused_at_fork(conversation)) and (ours := _ids(transcript)):
        for log, since in parents:
            with suppress(InputError):
                if ours & _ids(log):
                    pauses.pause(conversation, str(transcript), since)
        pauses.forget_fork(conversation)


def _said_in_chat(project: Project, turns: Sequence[Turn]) -> set[str]:
    if not (project.settings.contexts or Captured.exists()):
        return set()
    from ..contexts.chat_turns import said_in_chat

    return said_in_chat(project.settings, turns)


def _without(pauses: Pauses, secret: Iterable[Turn], turn: Turn) -> Turn:
    """The first turn after a pause, or after Chat, answers a reply from within it."""
    is_secret = any(turn.answers in other.reply for other in secret)
    if turn.answers_time and turn.time:
        is_secret = is_secret or pauses.ended_between(turn.answers_time.timestamp(), turn.time.timestamp())
    return replace(turn, answers="") if is_secret else turn


def _ids(transcript: Path, size: int | None = None) -> set[str]:
    try:
        return {turn.id for turn in read_transcript(transcript, size=size).turns}
    except InputError as error:
        if error.key == "transcript.unreadable":
            raise
        return set()  # so short a start of it is no transcript yet


def _root_of(cwd: str, project: Project) -> Path:
    with suppress(InputError, ValueError):
        return Project.at(cwd).root if cwd else project.root
    return project.root
