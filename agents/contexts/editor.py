"""What the person, or the conversation's own model, does to its contexts. Each call is one run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...memory.cards.card import CONTEXTS, id_from
from ...memory.cards.contexts import ACTIVE, is_passing
from ...memory.cards.operations import Operation, check_size
from ...memory.cards.staging import Staging
from ...memory.draft import Draft, Evidence
from ...memory.format.statements import shorten
from ...memory.locations.scopes import conversation_folder
from ...memory.run import Run
from ...memory.store import Memory
from ...policies.injection import find_instructions
from ...policies.secrets.filter import redact
from ...policies.verdict import Denied
from ...settings.errors import DreamwardError, InputError
from ...settings.messages import say
from ...settings.schema import Settings
from ..main_model import as_the_model
from ..person.by_hand import as_person
from .conversations import check_on, conversations

HELPER = "contexts"


@contextmanager
def memory_of(settings: Settings, conversation: str, root: Path | None = None) -> Iterator[Memory]:
    """The folder is named in a run of its own, so that no later one depends on a run that is held or undone."""
    with Memory(conversation_folder(conversation), settings.hold_all) as memory:

        def begin(draft: Draft) -> None:
            staging = Staging(draft, settings.first_context)
            staging.enter(conversation, staging.contexts.active, project=id_from(str(root)) if root else "")

        with memory.locked():
            if not (memory.folder / ACTIVE).exists() and (run := as_person(memory, HELPER, begin)).status == "failed":
                raise DreamwardError("person.denied", why=run.reason)
        yield memory


def kept_reason(reason: str) -> str:
    """A model's reason, as the history may keep it."""
    return shorten(redact(reason.encode(errors="replace").decode()), 300)


@dataclass(frozen=True)
class Editor:
    settings: Settings
    conversation: str
    tool: str = ""
    """The one that the model called. Without it the person acts, and reaches both contexts directly."""
    create_only: bool = False
    root: Path | None = None
    """Of the project at work."""

    def switch(self, context: str, note: str = "", reason: str = "") -> Run:
        def fill(staging: Staging) -> None:
            check_size("note", note.strip())
            if context == staging.contexts.active and not note and not staging.contexts.problems:
                staging.draft.run.reason = say("contexts.already", context=context.title())
            else:
                staging.enter(self.conversation, context, note)

        return self._run(fill, reason)

    def change(self, operation: Operation, context: str | None = None) -> Run:
        def fill(staging: Staging) -> None:
            active = staging.contexts.active
            is_direct = not self.tool or context in (None, active)
            (staging.apply if is_direct else staging.send)(context or active, operation)

        return self._run(fill)

    def resolve(self, pending: str, applies: bool, instead: Operation | None = None, reason: str = "") -> Run:
        """Apply a write that waits in the bridge, as it is or in other words, or dismiss it."""

        def fill(staging: Staging) -> None:
            taken = staging.take(pending, *((staging.contexts.active,) if self.tool else CONTEXTS))
            if applies:
                staging.apply(taken.context, instead or taken.operation)

        return self._run(fill, reason)

    def inherit(self, source: str) -> Run:
        """Copy another conversation's contexts and bridge."""
        check_on(self.settings)
        others = [one for one in conversations(self.settings) if one.conversation != self.conversation]
        parent = next((one for one in others if source == one.conversation and not one.contexts.is_empty), None)
        if parent is None:
            raise InputError("contexts.no_such_source" if source else "contexts.no_source", source=source)
        with Memory(parent.folder) as memory:
            snapshot = memory.snapshot()

        def fill(staging: Staging) -> None:
            draft = staging.draft
            if draft.files.keys() - {ACTIVE}:
                raise Denied("contexts.not_empty", conversation=self.conversation)
            for path in sorted(snapshot.files.keys() - {ACTIVE}):
                try:
                    draft.write(path, snapshot.files[path])
                except Denied as denial:
                    draft.run.notes.append(say("location.not_brought", path=path, why=denial))
            staging.enter(self.conversation, parent.contexts.active, parent.contexts.note)
            draft.run.notes += snapshot.problems.values()
            draft.run.reason = say("contexts.inherited", source=parent.conversation)

        return self._run(fill)

    def _run(self, stage: Callable[[Staging], None], reason: str = "") -> Run:
        def fill(draft: Draft) -> None:
            draft.run.conversation = self.conversation
            stage(Staging(draft, self.settings.first_context))
            if note := kept_reason(reason):
                draft.run.notes.append(note)
            if self.tool:
                self._check_model(draft)

        check_on(self.settings)
        with memory_of(self.settings, self.conversation, self.root) as memory:
            if self.tool:
                return as_the_model(memory, self.tool, self.conversation, fill)
            return as_person(memory, HELPER, fill)

    def _check_model(self, draft: Draft) -> None:
        """Nothing backs the model's words. So those that read like an injection wait for the person."""
        for change in (change for change in draft.changes() if change.before and not is_passing(change.path)):
            if self.create_only:
                raise Denied("mcp.create_only", path=change.path)
            if change.after is None and not self.settings.delete:
                raise Denied("contexts.no_delete")
        new = {change.path: change.after for change in draft.changes() if change.after}
        draft.evidence = Evidence({path: text for path, text in new.items() if find_instructions(text)})
