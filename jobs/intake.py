"""From the spool's events to jobs. However many events a conversation sends, each helper has one job for it."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from ..agents.helper import MOMENTS, Helper, switched_on
from ..agents.pauses import Pauses
from ..agents.workspace import Project
from ..settings.errors import InputError
from ..settings.messages import say
from ..settings.schema import Settings
from . import spool
from .job import DELAYS, LOOK, QUICK_TRIES, Job
from .queue import Queue

LOCK_SECONDS = 30


@dataclass(frozen=True)
class Event:
    kind: str
    """Of a conversation `start`, `turn`, `commit`, `compaction` or `end`; `dream`; or a `probe` to be taken in."""
    cwd: str
    time: float
    host: str = ""
    conversation: str = ""
    log: str = ""
    size: int | None = None
    """None if the log is not there yet."""
    reply: list[int] = field(default_factory=list)
    is_read_only: bool = False
    ending: str = ""
    environment: dict[str, str] = field(default_factory=dict)


def take_in(queue: Queue) -> list[str]:
    """Returns why some events have to stay in the spool."""
    if not spool.names():
        return []
    try:
        lock = FileLock(queue.lock_file("spool"), mode=0o600).acquire(timeout=LOCK_SECONDS)
    except Timeout:
        return [say("faults.state_busy", file=spool.folder())]
    problems = []
    with lock:
        for name in spool.names():
            try:
                _take_file(queue, Path(spool.folder(), name))
            except InputError as error:
                problems.append(str(error))
    return list(dict.fromkeys(problems))


def _take_file(queue: Queue, file: Path) -> None:
    try:
        event = Event(**json.loads(file.read_bytes()))
    except (ValueError, TypeError):  # cut off by a power failure; the conversation's next event covers it
        file.unlink()
        return
    for root, settings in _projects(queue, event).items():
        _take(queue, event, root, settings)
    file.unlink()


def _projects(queue: Queue, event: Event) -> dict[str, Settings]:
    """By their roots. A host may remove its worktree before it says that the conversation has ended."""
    if os.path.isdir(event.cwd):
        project = Project.at(event.cwd)
        return {str(project.root): project.settings}
    roots = {job.root for job in queue.of_log(event.log) if job.cwd == event.cwd}
    return {root: Project.at(root).settings if os.path.isdir(root) else Settings() for root in roots}


def _take(queue: Queue, event: Event, root: str, settings: Settings) -> None:
    if event.kind == "start":
        _queue_look(queue, event, root)
        _note_start(queue, event, root)
    elif event.kind == "dream":
        with queue.editing(root, "") as job:
            _hear(job, event)
            job.state = "due"
    elif event.kind == "turn" and not event.log:
        _queue_look(queue, event, root)
    elif event.kind in ("turn", "commit", "compaction", "end") and event.log:
        if event.kind == "turn" or (event.kind == "end" and event.size is not None):
            _queue_extraction(queue, event, root)
        for helper in switched_on(settings):
            if helper.trigger in MOMENTS:
                _queue_duty(queue, event, root, helper)


def _queue_look(queue: Queue, event: Event, root: str) -> None:
    """Any other job looks for other programs' edits by itself."""
    with queue.editing(root, LOOK) as job:
        job.state, job.cwd, job.heard, job.environment = "due", event.cwd, event.time, event.environment


def _note_start(queue: Queue, event: Event, root: str) -> None:
    for other in queue.open(root):
        if other.state == "counting" and other.log != event.log:
            with queue.editing(root, other.log) as job:
                job.state, job.is_over = "due", True
    if event.log and not queue.of_log(event.log):  # its folder may be gone by the time of its first turn's event
        with queue.editing(root, event.log) as job:
            _hear(job, event)
            job.size = event.size or 0


def _queue_extraction(queue: Queue, event: Event, root: str) -> None:
    size = event.size or 0
    with Pauses() as pauses, queue.editing(root, event.log) as job:
        if size > job.size and pauses.is_paused(Path(root), event.conversation, at=event.time):
            pauses.note_stretch(Path(event.log), job.size, size)
        _hear(job, event)
        job.size, job.is_over = size, event.kind == "end"
        if event.kind == "turn":
            job.turn_ended, job.reply, job.is_read_only = event.time, event.reply, event.is_read_only
            if not event.is_read_only:
                job.writable_until = event.time
        if job.state == "failed":  # the person is at work, and may have put the fault right
            job.due = min(job.due, job.tried + DELAYS[QUICK_TRIES])
        else:
            job.state = "due"


def _queue_duty(queue: Queue, event: Event, root: str, helper: Helper) -> None:
    """A commit waits for the end of its turn, so that extraction comes first and the reply is whole."""
    extraction, ends_a_turn = queue.get(root, event.log), event.kind in ("turn", "end")
    with queue.editing(root, event.log, helper.name) as job:
        moment = "idle" if event.kind == "turn" and not job.trigger else event.kind
        if moment in MOMENTS[helper.trigger]:
            job.trigger = moment
        elif not (ends_a_turn and job.is_mid_turn):
            return
        job.is_mid_turn, job.ending = not ends_a_turn, event.ending
        if event.kind != "commit":
            _hear(job, event)
            job.turn_ended, job.reply = extraction.turn_ended, extraction.reply
            job.is_read_only, job.writable_until = extraction.is_read_only, extraction.writable_until
            job.state, job.tries = "due", 0


def _hear(job: Job, event: Event) -> None:
    job.cwd, job.host, job.conversation = event.cwd, event.host, event.conversation
    job.heard, job.environment = event.time, event.environment
