"""Seeing the queued work of all projects to its end, for a person or a script that needs it done."""

import time

from ..settings.messages import say
from .intake import take_in
from .job import Job
from .queue import Queue
from .worker import POLL_SECONDS, work

GRACE_SECONDS = 5
"""So long, a new job is left to the worker that its hook has started, which has the host's keys."""


def wait() -> list[str]:
    """Returns a sentence for each piece of work that is not done."""
    with Queue() as queue:
        began = time.time()
        problems = take_in(queue)
        for root in dict.fromkeys(job.root for job in queue.open()):
            while any(map(_is_fresh, queue.open(root))):
                time.sleep(POLL_SECONDS)
            work(queue, root, began, insist=True)
        for left in queue.open():
            if why := why_undone(left):
                problems.append(why)
            with queue.editing(left.root, left.log, left.duty) as job:
                if job.state == "given_up":
                    job.state = "idle"
    return list(dict.fromkeys(problems))


def why_undone(job: Job) -> str:
    """Nothing for a job that only waits for more turns, or for a pause to end."""
    if job.state == "due":
        return say("jobs.queued")
    return job.reason if job.state in ("failed", "capped", "given_up") else ""


def _is_fresh(job: Job) -> bool:
    return job.state == "due" and 0 <= time.time() - job.heard < GRACE_SECONDS
