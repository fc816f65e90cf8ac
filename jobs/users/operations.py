"""What an application can ask of one memory. Arguments and answers are plain JSON, so that they can cross machines."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from ...agents.custom import run_defined
from ...agents.dream import dream
from ...agents.helper import Helper
from ...agents.models.choice import Request, paused
from ...agents.verdicts import judge_of
from ...agents.workspace import Workspace
from ...memory import history
from ...memory.run import Run
from ...memory.search.find import search
from ...policies.secrets.filter import redact
from ...settings import places
from ...settings.errors import DreamwardError
from ...settings.messages import say
from ...transcripts.read import Transcript
from ..reports.news import as_known
from . import agent_tools, rounds
from .inbox import Inbox, as_json, from_json

if TYPE_CHECKING:
    from pydantic_ai.models import Model

Json = dict[str, Any]


def call(workspace: Workspace, operation: str, arguments: Mapping[str, Any], request: Request) -> Any:
    if operation not in SLOW:
        return _QUICK[operation](workspace, **arguments)
    given = dict(arguments)
    done = SLOW[operation](workspace, replace(request, dry_run=given.pop("dry_run", False)), **given)
    return described(done) if isinstance(done, Run) else list(map(described, done))


def request_for(model: "Model | str | None") -> Request:
    return Request(model) if model is None or isinstance(model, str) else Request(model.model_id, lent=model)


@contextmanager
def known_errors() -> Iterator[None]:
    try:
        yield
    except DreamwardError:
        raise
    except Exception as error:
        raise as_known(error) from error


def described(run: Run) -> Json:
    """As the commands print it, with the text of each change and the words that it rests on."""
    changes = [
        {"path": redact(c.path), "op": c.op, "before": c.before and redact(c.before)}
        | {"after": c.after and redact(c.after), "quotes": [redact(q) for path, q in run.quotes if path == c.path]}
        for c in run.changes
    ]
    return run.to_json() | {"changes": changes, "denied": run.denied}


def _extract(workspace: Workspace, request: Request, turns: list[Json]) -> Run:
    if reason := paused(workspace.project.root):
        return workspace.memory.settle(Run("extract"), "skipped", reason)
    return rounds.extract(workspace, list(map(from_json, turns)), request)


def _run(workspace: Workspace, request: Request, helper: Json, turns: list[Json] | None) -> Run:
    read = None if turns is None else Transcript(tuple(map(from_json, turns)))
    return run_defined(workspace, Helper(**helper), read, request)


def _search(workspace: Workspace, query: str, mode: str = "keyword", limit: int = 5) -> Json:
    return asdict(search(workspace.memory, query, mode, limit))


def _approve(workspace: Workspace, run: str) -> Json:
    approved, problem = history.approve(workspace.memory, run)
    if problem:
        raise DreamwardError("library.stays_held", run=approved.id, why=problem)
    return described(approved)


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


SLOW: dict[str, Callable[..., Run | list[Run]]] = {
    "extract": _extract,
    "dream": dream,
    "run": _run,
    "retry": rounds.retry,
}
READING: dict[str, Callable[[], object]] = {
    "search": lambda: {"hits": [], "notes": []},
    "log": list,
    "held": list,
    "retry": list,
    "export": lambda: {"memories": {}, "runs": [], "waiting": [], "notes": []},
}
"""With their answers for a user of whom nothing is kept."""
_QUICK: dict[str, Callable[..., object]] = {
    "tool": agent_tools.call,
    "search": _search,
    "log": lambda workspace, limit=-1: list(map(described, workspace.memory.ledger.newest(limit))),
    "held": lambda workspace: list(map(described, workspace.memory.ledger.with_status("held"))),
    "approve": _approve,
    "reject": lambda workspace, run: described(history.reject(workspace.memory, run)),
    "undo": lambda workspace, run: described(history.undo(workspace.memory, run)),
    "judge": _judge,
    "export": _export,
}
