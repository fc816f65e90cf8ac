"""Reading a job's log, which the host may still be writing."""

import os
import time
from pathlib import Path

from ..agents.extraction.hearing import new_turns
from ..agents.workspace import Workspace
from ..settings.errors import InputError
from ..transcripts.read import Transcript
from ..transcripts.turn import Turn
from .job import Job
from .spool import reply_mark

LATE_SECONDS = 3
"""A host may say that a turn has ended before its reply is in the log."""


def read_log(workspace: Workspace, job: Job, handled: set[str]) -> Transcript:
    while True:
        is_late = not 0 <= time.time() - job.turn_ended < LATE_SECONDS
        try:
            read = new_turns(workspace.project, Path(job.log), handled, with_chat=job.duty == "maintenance")
            if is_late or not read.turns or not job.reply or any(_is_answered(turn, job) for turn in read.turns):
                return read
        except InputError:
            if is_late:
                raise
        time.sleep(0.2)


def ended_turns(workspace: Workspace, job: Job) -> tuple[Turn, ...]:
    """A compaction may come in the middle of a turn, which is then left for its end."""
    if not os.path.lexists(job.log):
        return ()
    turns = [turn for turn in read_log(workspace, job, set()).turns if not is_under_way(turn, job)]
    if turns and job.is_mid_turn and turns[-1].time and turns[-1].time.timestamp() > job.turn_ended:
        turns.pop()
    return tuple(turn for turn in turns if not turn.is_read_only and (not job.is_read_only or was_writable(turn, job)))


def was_writable(turn: Turn, job: Job) -> bool:
    return not turn.is_read_only and turn.time is not None and turn.time.timestamp() <= job.writable_until


def is_under_way(turn: Turn, job: Job) -> bool:
    """It was typed after the event. An event of its own will come."""
    return turn.time is not None and job.heard < turn.time.timestamp() <= time.time()


def _is_answered(turn: Turn, job: Job) -> bool:
    return reply_mark(turn.reply, job.reply[0]) == job.reply
