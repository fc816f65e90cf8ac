"""What an application can ask of one memory. Arguments and answers are plain JSON, so that they can cross machines."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, NoReturn

from ...agents.custom import run_defined
from ...agents.dream import dream
from ...agents.helper import Helper
from ...agents.imports import whole
from ...agents.models.choice import Request
from ...agents.switches import paused
from ...agents.verdicts import judge_of
from ...agents.workspace import Workspace
from ...memory import history
from ...memory.run import Run
from ...memory.search.find import search
from ...policies.secrets.filter import redact
from ...settings import places
from ...settings.errors import DreamwardError, InputError
from ...settings.messages import say
from ...transcripts.read import Transcript
from ..failures import as_known
from . import agent_tools, rounds, topics
from .inbox import Inbox, as_json, from_json

if TYPE_CHECKING:
    from pydantic_ai.models import Model

Json = dict[str, Any]


def call(workspace: Workspace, operation: str, arguments: Mapping[str, Any], request: Request) -> Any:
    if operation in _QUICK:
        answer = _QUICK[operation](workspace, **arguments)
    elif operation in SLOW:
        given = dict(arguments)
        answer = SLOW[operation](workspace, replace(request, dry_run=given.pop("dry_run", False)), **given)
    else:  # an application of a later release has asked
        raise DreamwardError("fleet.unknown_operation", operation=operation)
    return list(map(_plain, answer)) if isinstance(answer, list) else _plain(answer)


def _plain(answer: object) -> object:
    return described(answer) if isinstance(answer, Run) else answer


def request_for(model: "Model | str | None") -> Request:
    return Request(model) if model is None or isinstance(model, str) else Request(model.model_id, lent=model)


@contextmanager
def known_errors() -> Iterator[None]:
    try:
        yield
    except DreamwardError:
        raise
    except Exception as error:
        raise explained(error) from error


def explained(error: Exception) -> DreamwardError:
    """No command reaches an application's memories, so a fault of our own names none."""
    known = as_known(error)
    is_ours = known is not error and known.key == "jobs.crashed"
    return DreamwardError("library.crashed", cause=type(error).__name__) if is_ours else known


def described(run: Run) -> Json:
    """As the commands print it, with the text of each change and the words that it rests on."""
    changes = [
        {
            "path": redact(change.path),
            "op": change.op,
            "before": change.before and redact(change.before),
            "after": change.after and redact(change.after),
            "quotes": [redact(quote) for path, quote in run.quotes if path == change.path],
        }
        for change in run.changes
    ]
    return run.to_json() | {"changes": changes, "denied": run.denied, "cause": run.cause}


def _extract(workspace: Workspace, request: Request, turns: list[Json]) -> Run:
    if reason := paused(workspace.project.root):
        return workspace.memory.settle(Run("extract"), "skipped", reason)
    return rounds.extract(workspace, list(map(from_json, turns)), request)


def _run(workspace: Workspace, request: Request, helper: Json, turns: list[Json] | None) -> Run:
    read = None if turns is None else Transcript(tuple(map(from_json, turns)))
    return run_defined(workspace, Helper(**helper), read, request)


def _search(workspace: Workspace, query: str, mode: str = "keyword", limit: int = 5) -> Json:
    return asdict(search(workspace.memory, query, mode, limit))


def _approve(workspace: Workspace, run: str) -> Run:
    approved, problem = history.approve(workspace.memory, run)
    if problem:
        raise DreamwardError("library.stays_held", run=approved.id, why=problem)
    return approved


def _judge(workspace: Workspace, command: str, shell: str) -> Json:
    """An end user's helper that has no project has no shell, whatever the settings say."""
    verdict = judge_of(workspace.project, workspace.memory.folder, shell)(command)
    lacks_project = verdict.rule == "shell.off" and workspace.project.root == workspace.memory.folder
    reason = say("library.no_project") if lacks_project else redact(verdict.reason)
    return {"allowed": verdict.allowed, "rule": verdict.rule, "reason": reason}


def _export(workspace: Workspace) -> Json:
    inbox, memory = Inbox(), workspace.memory
    waiting = [*inbox.turns("aside"), *inbox.turns()] if places.is_apart() else []
    with memory.locked():
        folder, runs = memory.snapshot(), memory.ledger.newest()
    return {
        "memories": {redact(path): redact(text) for path, text in folder.files.items()},
        "runs": list(map(described, runs)),
        "waiting": list(map(as_json, waiting)),
        "notes": list(map(redact, folder.problems.values())),
    }


def _no_run(run: str) -> NoReturn:
    raise InputError("memory.unknown_run", run=run)


def _no_topic(path: str, **_: object) -> NoReturn:
    raise topics.unknown(path)


SLOW: dict[str, Callable[..., object]] = {
    "extract": _extract,
    "dream": dream,
    "run": _run,
    "retry": rounds.retry,
}
"""These call a model, and a user has one of them at a time."""

_QUICK: dict[str, Callable[..., object]] = {
    "tool": agent_tools.call,
    "topics": lambda workspace: topics.listed(workspace.memory),
    "search": _search,
    "history": lambda workspace, limit: workspace.memory.ledger.newest(limit),
    "held": lambda workspace: workspace.memory.ledger.with_status("held"),
    "export": _export,
    "remember": lambda workspace, text: topics.remember(workspace.memory, text),
    "edit": lambda workspace, path, body: topics.edit(workspace.memory, path, body),
    "forget": lambda workspace, path, purge: topics.forget(workspace.memory, path, purge),
    "approve": _approve,
    "reject": lambda workspace, run: history.reject(workspace.memory, run),
    "undo": lambda workspace, run: whole.undo(workspace.memory, run),
    "judge": _judge,
}

FOR_A_STRANGER: dict[str, Callable[..., object]] = {
    "search": lambda **_: {"hits": [], "notes": []},
    "export": lambda: {"memories": {}, "runs": [], "waiting": [], "notes": []},
    **dict.fromkeys(("topics", "history", "held", "retry"), lambda **_: []),
    **dict.fromkeys(("approve", "reject", "undo"), _no_run),
    **dict.fromkeys(("edit", "forget"), _no_topic),
}
"""The answers for a user of whom nothing is kept. To ask must not make them a home, least of all after an erasure."""
