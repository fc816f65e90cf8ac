"""One memory, and all that an application can do with it."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import anyio.to_thread

from ..agents.helper import load_helper
from ..agents.workspace import Project
from ..jobs.users.backend import Backend
from ..jobs.users.inbox import as_json
from ..jobs.users.operations import SLOW
from ..memory.search.find import MODES
from ..policies.secrets.filter import redact
from ..policies.writes import is_blank
from ..settings import places
from ..settings.errors import InputError
from .arguments import checked_count, checked_model, checked_path, checked_text, wrong
from .messages import Messages, turns_of
from .project import OwnProject
from .results import Hit, Run, Topic, Verdict, hit_of, run_of, topic_of, verdict_of
from .twins import sync
from .visits import User, check_not_in_a_cage, end_visits

if TYPE_CHECKING:
    from pydantic_ai.models import Model


class Memory:
    """One user's memory, from `Memories.of`, or a project's, from `Memory.of_project`. It holds nothing open.

    Whatever may change it returns a `Run`, which `undo` takes back. Look at its `status`: a helper that fails, or a
    write that is refused, gives a "failed" run. Input that makes no sense raises `InputError`, and storage that cannot
    be used `DreamwardError`. Each async method has a blocking twin whose name ends in `_sync`.
    """

    _backend: Backend
    _key: str

    def __init__(self, *_: object, **__: object) -> None:
        """Not made directly: see `Memories.of` and `Memory.of_project`."""
        raise InputError("library.how_to_open")

    @classmethod
    def of_project(
        cls, project: str | Path = ".", *, memory_dir: str | Path | None = None, model: "Model | str | None" = None
    ) -> Self:
        """A project's own memory as the commands see it, under the settings of whoever runs this process.

        `memory_dir` and `model` stand for the commands' --memory-dir and --model.
        """
        start = Project.at(checked_path(project, "project")).start
        folder = None if memory_dir is None else places.real(checked_path(memory_dir, "memory_dir"))
        return cls._in(OwnProject(start, folder, checked_model(model)), "")

    @property
    def user_key(self) -> str:
        """The hash that stands for this user in logs, spans, paths and Temporal. A project's memory has none."""
        return self._key

    # Reading

    async def topics(self) -> list[Topic]:
        """All that is remembered, the last changed first."""
        return list(map(topic_of, await self._call("topics")))

    async def search(
        self, query: str, *, mode: Literal["keyword", "semantic", "deep"] = "keyword", limit: int = 5
    ) -> list[Hit]:
        """Best first. The modes "semantic" and "deep" need the extra `semantic`, and download a model once."""
        if mode not in MODES:
            raise InputError("search.bad_mode", mode=mode, modes=", ".join(MODES))
        found = await self._call("search", query=await _safe(query, "query"), mode=mode, limit=checked_count(limit))
        for note in found["notes"]:
            logging.getLogger("dreamward").warning(note)
        return list(map(hit_of, found["hits"]))

    async def history(self, *, limit: int = 50) -> list[Run]:
        """The latest runs, newest first, with those that failed or changed nothing."""
        return list(map(run_of, await self._call("history", limit=checked_count(limit))))

    async def held(self) -> list[Run]:
        """The runs that wait for `approve` or `reject`, oldest first."""
        return list(map(run_of, await self._call("held")))

    async def export(self) -> dict[str, Any]:
        """All that is kept, ready for `json.dumps`.

        "memories" maps each file's path to its text, "runs" is the history, "waiting" has the turns that are not
        extracted yet, and "notes" names any file that could not be read.
        """
        return dict(await self._call("export"))

    # What the person decides. No model is asked, and nothing is held.

    async def remember(self, text: str) -> Run:
        """Save a statement at once, on the person's own word. One that holds a secret is refused."""
        return run_of(await self._call("remember", text=await _statement(text, "text")))

    async def edit(self, path: str, body: str) -> Run:
        """Replace a topic's body, and with it its description. One that was named after its old text is renamed."""
        return run_of(await self._call("edit", path=checked_text(path, "path"), body=await _statement(body, "body")))

    async def forget(self, path: str, *, purge: bool = False) -> Run:
        """Delete a topic. `purge` also clears it from the history and from the turns that wait, and cannot be undone.

        A turn that a helper is reading just then, or that has not yet reached its fleet's worker, may teach it again.
        """
        if not isinstance(purge, bool):  # a form's "false" must not destroy anything
            raise wrong("purge", "bool")
        return run_of(await self._call("forget", path=checked_text(path, "path"), purge=purge))

    async def approve(self, run: Run | str) -> Run:
        """Land a held run, or the one of that id. If its files have changed since, this raises and it stays held."""
        return run_of(await self._call("approve", run=_id_of(run)))

    async def reject(self, run: Run | str) -> Run:
        """Drop a held run, or the one of that id. It is not proposed again."""
        return run_of(await self._call("reject", run=_id_of(run)))

    async def undo(self, run: Run | str) -> Run:
        """Revert a run, or the one of that id, as a new run. That one is "failed" if the files have changed since."""
        return run_of(await self._call("undo", run=_id_of(run)))

    async def erase(self) -> None:
        """Remove an end user for good: memories, history, index, spend and waiting turns. It waits for their helper."""
        check_not_in_a_cage(self._user)
        await end_visits(self._user)
        await self._backend.erase(self._key)

    # Helpers. With `dry_run` the run is "proposed", and nothing is written.

    async def extract(self, messages: Messages, *, conversation: str = "", dry_run: bool = False) -> Run:
        """Save what the messages teach, now. Those that were handled before are passed over.

        They are pydantic-ai's, or mappings with a "role", a "content" and perhaps a "timestamp", or one string.
        `conversation` tells apart two that begin alike and have no timestamps. A `dry_run` only proposes.
        """
        return run_of(await self._call("extract", turns=await _turns(messages, conversation), dry_run=bool(dry_run)))

    async def dream(self, *, dry_run: bool = False) -> Run:
        """Merge, correct and tidy, now. A `dry_run` only proposes."""
        return run_of(await self._call("dream", dry_run=bool(dry_run)))

    async def run(self, helper: str | Path, *, messages: "Messages | None" = None, dry_run: bool = False) -> Run:
        """Run the helper that a Markdown file defines, over `messages` as `extract` takes them, or over none."""
        definition = asdict(await anyio.to_thread.run_sync(load_helper, checked_path(helper, "helper")))
        turns = None if messages is None else await _turns(messages)
        return run_of(await self._call("run", helper=definition, turns=turns, dry_run=bool(dry_run)))

    async def retry(self) -> list[Run]:
        """Extract the turns that the queue set aside after three failures. Those that fail again stay aside."""
        return list(map(run_of, await self._call("retry")))

    async def judge(self, command: str, *, shell: Literal["bash", "pwsh"] = "bash") -> Verdict:
        """Whether the dream helper's shell would take the command. Nothing is run."""
        if shell not in ("bash", "pwsh"):
            raise wrong("shell", "bash | pwsh")
        return verdict_of(await self._call("judge", command=checked_text(command, "command"), shell=shell))

    topics_sync = sync(topics)
    search_sync = sync(search)
    history_sync = sync(history)
    held_sync = sync(held)
    export_sync = sync(export)
    remember_sync = sync(remember)
    edit_sync = sync(edit)
    forget_sync = sync(forget)
    approve_sync = sync(approve)
    reject_sync = sync(reject)
    undo_sync = sync(undo)
    erase_sync = sync(erase)
    extract_sync = sync(extract)
    dream_sync = sync(dream)
    run_sync = sync(run)
    retry_sync = sync(retry)
    judge_sync = sync(judge)

    @classmethod
    def _in(cls, backend: Backend, key: str) -> Self:
        memory = object.__new__(cls)
        memory._backend, memory._key = backend, key
        return memory

    @property
    def _user(self) -> User:
        return self._backend.place, self._key

    async def _call(self, operation: str, /, **arguments: object) -> Any:
        if operation in SLOW:
            check_not_in_a_cage(self._user)
        return await self._backend.call(self._key, operation, arguments)


async def _turns(messages: Messages, conversation: str = "") -> list[dict[str, Any]]:
    turns = await anyio.to_thread.run_sync(turns_of, messages, checked_text(conversation, "conversation"))
    return list(map(as_json, turns))


async def _safe(text: str, name: str) -> str:
    """It may cross to another machine. A write that held a secret is denied there for its marker."""
    return await anyio.to_thread.run_sync(redact, checked_text(text, name))


async def _statement(text: str, name: str) -> str:
    if is_blank(checked_text(text, name)):
        raise InputError("library.blank", name=name)
    return await _safe(text, name)


def _id_of(run: Run | str) -> str:
    return run.id if isinstance(run, Run) else checked_text(run, "run")
