"""One try at a duty: the job of a built-in helper that starts at a moment of a conversation."""

from collections.abc import Callable, Iterator

from ..agents.checkpoints.digest import digest
from ..agents.contexts.maintenance import maintain
from ..agents.custom import run_on_occasion
from ..agents.helper import Helper, switched_on
from ..agents.journal.summary import summarise
from ..agents.occasion import Occasion
from ..agents.switches import paused, writing_off
from ..agents.workspace import Workspace
from ..memory.run import Run
from .job import STRIKES, Job
from .reading import ended_turns

OWN_CODE: dict[str, Callable[[Workspace, Occasion], Iterator[Run]]] = {
    "digest": digest,
    "maintenance": maintain,
    "summary": summarise,
}
"""These give a typed reply, from which code writes the files. Any other helper works the tools, like a user's."""


def duty_job(workspace: Workspace, job: Job) -> None:
    """Its batches go in order, and each has three tries. After that it waits for its next trigger."""
    helper = next((one for one in switched_on(workspace.settings) if one.name == job.duty), None)
    if helper is None:  # it was switched off while the job waited
        return job.rest("idle")
    if reason := writing_off(workspace.settings) or paused(workspace.project.root, job.conversation):
        workspace.memory.settle(Run(job.duty), "skipped", reason)
        return job.rest("idle")
    for run in _runs(workspace, helper, job):
        if run.cause == "model.capped":
            return job.rest("capped", run.reason)
        if run.status == "failed":
            job.fail(run)
            return job.rest("given_up", run.reason) if job.tries >= STRIKES else None
        job.tries = 0
    return job.rest("idle")


def _runs(workspace: Workspace, helper: Helper, job: Job) -> Iterator[Run]:
    occasion = Occasion(job.trigger, job.conversation, ended_turns(workspace, job), job.ending)
    if helper.name in OWN_CODE:
        return OWN_CODE[helper.name](workspace, occasion)
    return run_on_occasion(workspace, helper, occasion)
