"""One try at a job. Whatever goes wrong ends up in the job and, if the memory can be opened, in its history."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from ..agents.workspace import Workspace, open_workspace
from ..memory.store import Memory
from ..settings.errors import DreamwardError
from ..settings.messages import say
from .conversation import extract_job
from .dreams import dream_job, queue_dream_if_due
from .failures import failed_run
from .job import STRIKES, Job
from .queue import Queue
from .watching import watched


def attempt(queue: Queue, job: Job) -> None:
    started, last_try, memory = time.time(), job.tried, None
    with _variables(job.environment), ExitStack() as stack:
        try:
            if folder := next(filter(os.path.isdir, (job.cwd, job.root)), ""):
                workspace = stack.enter_context(open_workspace(folder))
                memory = workspace.memory
                stack.enter_context(watched(workspace))
                _do(workspace, queue, job)
            elif job.kind == "look":
                job.rest("idle")
            else:
                job.rest("given_up", say("location.not_a_folder", path=job.root))
        except Exception as error:
            _record(error, job, memory)
        finally:
            job.tried = started
    queue.finish(job, last_try)


def _do(workspace: Workspace, queue: Queue, job: Job) -> None:
    if job.kind == "look":
        job.rest("idle")
    elif job.kind == "duty":
        from .duties import duty_job  # so that the helpers that are off by default cost nothing

        duty_job(workspace, job)
    elif job.kind == "dream":
        dream_job(workspace, job)
    elif extract_job(workspace, queue, job) and job.state == "idle":
        queue_dream_if_due(workspace, queue, job)


def _record(error: Exception, job: Job, memory: Memory | None) -> None:
    run = failed_run(job.helper, error)
    job.fail(run)
    if job.kind == "look":  # the next event looks again, and the person has been told of bad settings
        job.rest("idle")
    elif job.kind == "duty" and job.tries >= STRIKES:
        job.rest("given_up", run.reason)
    if memory:
        with suppress(DreamwardError):  # the history itself may be at fault
            memory.settle(run, "failed", run.reason)


@contextmanager
def _variables(of_the_host: Mapping[str, str]) -> Iterator[None]:
    """`wait` may run in a terminal that lacks the host's choice of model or folder."""
    added = {name: value for name, value in of_the_host.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]
