"""The worker: it does one project's jobs, in the environment of the host that started it, and exits when idle."""

import math
import os
import sys
import time
from contextlib import suppress

from ..agents.workspace import Project
from ..memory.locks.lease import lease
from ..settings.layers import configured_language
from ..settings.messages import use_language
from .intake import take_in
from .job import Job
from .queue import Queue

POLL_SECONDS = 0.1


def work(queue: Queue, root: str, woken: float, insist: bool = False) -> None:
    """Leaves the jobs to the process that is at them already. With `insist` it waits for that one, and goes on."""
    # A process that found the lock taken has left its event to us, so we look again after each release.
    while _next(queue, root, woken, insist):
        with lease(queue.lock_file(root)) as is_ours:
            while (is_our_turn := is_ours()) and (found := _next(queue, root, woken, insist)):
                _try_or_stay(queue, *found)
        if not is_our_turn:
            if not insist:
                return
            time.sleep(POLL_SECONDS)


def work_all(queue: Queue, woken: float) -> None:
    take_in(queue)
    for root in dict.fromkeys(job.root for job in queue.open()):
        work(queue, root, woken)


def _next(queue: Queue, root: str, woken: float, insist: bool) -> tuple[float, Job] | None:
    take_in(queue)
    jobs = queue.open(root)
    embargo = max((job.embargo for job in jobs), default=0)
    timed = [(job.ready_at(woken, embargo, insist), job) for job in jobs]
    now = time.time()
    return min((pair for pair in timed if pair[0] < math.inf), key=lambda pair: max(pair[0], now), default=None)


def _try_or_stay(queue: Queue, ready: float, job: Job) -> None:
    if ready > time.time():
        time.sleep(POLL_SECONDS)
        return
    from .attempt import attempt  # a worker that finds another at work never gets here

    attempt(queue, job)


def main(cwd: str) -> None:
    os.closerange(3, 1024)  # a host may wait for the pipes that its hook inherited
    os.chdir(os.path.abspath(os.sep))  # or the project's folder could not be removed or unmounted
    if sys.platform != "win32":
        with suppress(AttributeError, OSError):
            os.nice(5)
    use_language(configured_language())
    with Queue() as queue:
        take_in(queue)
        known = [job.root for job in queue.open() if job.cwd == cwd]
        for root in {str(Project.at(cwd).root)} if os.path.isdir(cwd) else set(known):
            work(queue, root, time.time())
        queue.prune()


if __name__ == "__main__":
    main(sys.argv[1])
