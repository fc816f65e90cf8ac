"""One memory, and all that an application can do with it."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import anyio.to_thread

from ..agents.helper import load_helper
from ..agents.workspace import Project
from ..jobs.users.inbox import as_json
from ..memory.search.find import MODES
from ..policies.secrets.filter import redact
from ..settings import places
from ..settings.errors import InputError
from .messages import Messages, turns_of
from .reach import OfProject, OfUser
from .results import Hit, Run, Verdict
from .twins import sync

if TYPE_CHECKING:
    from pydantic_ai.models import Model


class Memory:
    """Get one from `Memories.of` or `Memory.of_project`. It holds nothing open.

    A helper that fails gives a `failed` run. Input that makes no sense raises `DreamwardError`.
    Each method has a blocking twin whose name ends in `_sync`.
    """

    def __init__(self, reach: OfUser | OfProject) -> None:
        if not isinstance(reach, OfUser | OfProject):
            raise InputError("library.how_to_open")
        self._reach = reach

    @classmethod
    def of_project(
        cls, project: str | Path = ".", *, memory_dir: str | Path | None = None, model: "Model | str | None" = None
    ) -> Self:
        """A project's own memory as the commands see it, under the settings of whoever runs this process."""
        folder = None if memory_dir is None else places.real(memory_dir)
        return cls(OfProject(Project.at(project).start, folder, checked_model(model)))

    async def extract(self, messages: Messages, *, conversation: str = "", dry_run: bool = False) -> Run:
        """Save what the messages teach, now. Those that were handled before are passed over.

        They are pydantic-ai's, or mappings with a `role`, a `content` and perhaps a `timestamp`, or one string.
        """
        return await self._run("extract", turns=await _turns(messages, conversation), dry_run=dry_run)

    async def dream(self, *, dry_run: bool = False) -> Run:
        """Merge, correct and tidy, now."""
        return await self._run("dream", dry_run=dry_run)

    async def run(self, helper: str | Path, messages: "Messages | None" = None, *, dry_run: bool = False) -> Run:
        """Run the helper that a Markdown file defines."""
        definition = asdict(await anyio.to_thread.run_sync(load_helper, Path(helper)))
        turns = None if messages is None else await _turns(messages)
        return await self._run("run", helper=definition, turns=turns, dry_run=dry_run)

    async def retry(self) -> list[Run]:
        """Extract the turns that the queue set aside after three failures. Those that fail again stay aside."""
        return [Run._of(run) for run in await self._reach.call("retry", {})]

    async def search(
        self, query: str, *, mode: Literal["keyword", "semantic", "deep"] = "keyword", limit: int = 5
    ) -> list[Hit]:
        """Best first."""
        if mode not in MODES:
            raise InputError("search.bad_mode", mode=mode, modes=", ".join(MODES))
        safe = await anyio.to_thread.run_sync(redact, _text(query, "query"))
        found = await self._reach.call("search", {"query": safe, "mode": mode, "limit": _count(limit)})
        for note in found["notes"]:
            logging.getLogger("dreamward").warning(note)
        return [Hit(**hit) for hit in found["hits"]]

    async def history(self, *, limit: int = 50) -> list[Run]:
        """Newest first."""
        return [Run._of(run) for run in await self._reach.call("log", {"limit": _count(limit)})]

    async def held(self) -> list[Run]:
        """The runs that wait for `approve` or `reject`, oldest first."""
        return [Run._of(run) for run in await self._reach.call("held", {})]

    async def approve(self, run: Run | str) -> Run:
        """Land a held run. If its files have changed since, this raises and it stays held."""
        return await self._run("approve", run=_id_of(run))

    async def reject(self, run: Run | str) -> Run:
        """Drop a held run. It is not proposed again."""
        return await self._run("reject", run=_id_of(run))

    async def undo(self, run: Run | str) -> Run:
        """Revert a run, as a new run. That one is `failed` if the files have changed since."""
        return await self._run("undo", run=_id_of(run))

    async def judge(self, command: str, *, shell: Literal["bash", "pwsh"] = "bash") -> Verdict:
        """Whether the dream helper's shell would take the command. Nothing is run."""
        if shell not in ("bash", "pwsh"):
            raise InputError("library.bad_argument", name="shell", expects="bash | pwsh")
        return Verdict(**await self._reach.call("judge", {"command": _text(command, "command"), "shell": shell}))

    async def export(self) -> dict[str, Any]:
        """All that is kept, ready for `json.dumps`: `memories`, `runs`, the turns `waiting`, and `notes`."""
        return dict(await self._reach.call("export", {}))

    async def erase(self) -> None:
        """Remove an end user for good: memories, history, index, spend and waiting turns."""
        await self._reach.erase()

    extract_sync = sync(extract)
    dream_sync = sync(dream)
    run_sync = sync(run)
    retry_sync = sync(retry)
    search_sync = sync(search)
    history_sync = sync(history)
    held_sync = sync(held)
    approve_sync = sync(approve)
    reject_sync = sync(reject)
    undo_sync = sync(undo)
    judge_sync = sync(judge)
    export_sync = sync(export)
    erase_sync = sync(erase)

    async def _run(self, operation: str, **arguments: object) -> Run:
        return Run._of(await self._reach.call(operation, arguments))


def checked_model(model: "Model | str | None") -> "Model | str | None":
    if not (model is None or isinstance(model, str) or hasattr(model, "request_stream")):
        raise InputError("library.bad_argument", name="model", expects="str | pydantic_ai.models.Model")
    return model


async def _turns(messages: Messages, conversation: str = "") -> list[dict[str, Any]]:
    return list(map(as_json, await anyio.to_thread.run_sync(turns_of, messages, _text(conversation, "conversation"))))


def _id_of(run: Run | str) -> str:
    return run.id if isinstance(run, Run) else _text(run, "run")


def _text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise InputError("library.bad_argument", name=name, expects="str")
    return value.encode(errors="replace").decode()


def _count(limit: object) -> int:
    if type(limit) is not int or not 0 <= limit < 2**31:
        raise InputError("library.bad_argument", name="limit", expects="int >= 0")
    return limit
