"""From an error to a failed run, and from a failed run to what another try can be expected to bring."""

import re
import sqlite3

from ..memory.run import Run
from ..memory.store import Memory
from ..policies.secrets.filter import redact
from ..settings.errors import DreamwardError

_TOO_LONG = re.compile(r"(?i)HTTP 413|context.(?:length|window|size)|too (?:long|large|many tokens)")
_LIMITS = ("model.limit", "model.ended_length", "model.ended_content_filter", "faults.too_long")
_UNANSWERED = (
    *("model.refused", "model.not_operations", "model.empty_reply", "model.bad_reply"),
    *("faults.huge_reply", "faults.truncated", "jobs.crashed"),
)
_MAY_PASS = (
    *("model.server", "model.rate", "model.unreachable", "model.bad_reply", "model.empty_reply", "model.ended_error"),
    *("model.not_operations", "model.program_failed", "faults.huge_reply"),
    *("faults.state_busy", "memory.stale", "memory.busy"),
    *("contexts.bad_evidence", "contexts.too_many"),
)


def as_known(error: Exception) -> DreamwardError:
    """Only the system's own errors are quoted. Another's text might hold a piece of the conversation."""
    if isinstance(error, OSError | sqlite3.Error):
        return DreamwardError("cli.system_error", cause=error)
    return error if isinstance(error, DreamwardError) else DreamwardError("jobs.crashed", cause=type(error).__name__)


def failed_run(helper: str, error: Exception) -> Run:
    known = as_known(error)
    return Run(helper, reason=redact(str(known)), cause=known.key)


def record_failure(memory: Memory, helper: str, error: Exception) -> Run:
    run = failed_run(helper, error)
    return memory.settle(run, "failed", run.reason)


def may_pass(run: Run) -> bool:
    """Whether a try in a few seconds may go better. A bad key or setting is not mended so soon."""
    return run.cause in _MAY_PASS or hit_a_limit(run)


def hit_a_limit(run: Run) -> bool:
    """It is the batch that is too much, for us or for the model, so the next batch may do well."""
    is_refusal = run.cause in ("model.refused", "model.program_failed")
    return run.cause in _LIMITS or (is_refusal and bool(_TOO_LONG.search(run.reason)))


def went_unanswered(run: Run) -> bool:
    """The batch may be to blame, or the model may be out of order. Only its answer to another batch can tell."""
    is_silent = run.cause == "model.limit" and not run.usage["input_tokens"]
    return is_silent or (run.cause in _UNANSWERED and not hit_a_limit(run))
