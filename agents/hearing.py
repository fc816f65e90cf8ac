"""The turns of a transcript that a helper may be shown: those not handled before, and not said during a pause."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..settings.errors import InputError
from ..settings.messages import say
from ..transcripts.read import Transcript, read_transcript
from ..transcripts.turn import Turn
from .pauses import Pauses, Scope
from .workspace import Project


def new_turns(project: Project, transcript: Path, handled: set[str], paused_counts: bool = False) -> Transcript:
    """With `paused_counts`, all that is new during a pause is taken to have been said during it."""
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
        turns = tuple(_without(pauses, secret, turn) for turn in read.turns if turn not in secret)
    return replace(read, turns=turns, notes=(*read.notes, *[say("helper.withheld", count=len(secret))] * bool(secret)))


def inherit_pause(pauses: Pauses, transcript: Path, conversation: str) -> None:
    """A fork of a paused conversation is paused too. It repeats the ids of its parent's turns."""
    if (parents := pauses.paused_at_fork(conversation)) and (ours := _ids(transcript)):
        for log, since in parents:
            with suppress(InputError):
                if ours & _ids(log):
                    pauses.pause(conversation, str(transcript), since)
        pauses.forget_fork(conversation)


def _without(pauses: Pauses, secret: list[Turn], turn: Turn) -> Turn:
    """The first turn after a pause answers a reply from within it."""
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
