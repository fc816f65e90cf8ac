"""Every change to the journal, by the person or by a conversation's model. Each is one run."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from ...memory.draft import Draft
from ...memory.journal import scratchpad
from ...memory.journal.entries import Entry, appended, escaped, stamp_now
from ...memory.journal.log import log_of, log_path
from ...memory.journal.long_term import Standing, add_entry
from ...memory.run import Run
from ...policies.verdict import Denied
from ...policies.writes import MAX_BYTES, check_text, is_blank
from ...recall.journal import renewal_file
from ...recall.text import seen
from ...settings.errors import InputError
from ...settings.messages import say
from ...settings.schema import Settings
from ..main_model import as_the_model
from ..person.by_hand import as_person
from ..workspace import Workspace
from . import forgetting


def check_on(settings: Settings) -> None:
    if not settings.journal:
        raise InputError("journal.off")


def add_to_log(draft: Draft, stamp: str, text: str) -> None:
    draft.opens_journal, day = True, date.today()
    draft.write(log_path(day), appended(log_of(draft.base, day), Entry(stamp, _checked(text))))


@dataclass(frozen=True)
class Keeper:
    workspace: Workspace
    tool: str = ""
    """The one that a model called. Without it, this is the person."""
    conversation: str = ""
    create_only: bool = False

    def log(self, text: str) -> Run:
        check_on(self.workspace.settings)
        _wanted(text)
        return self._run(lambda draft: add_to_log(draft, self._stamp(), text))

    def scratch(self, action: str, text: str = "") -> Run:
        """`action` is `add`, `done`, `undo` or `clear`. The two in the middle take the first item that they fit."""
        if action == "add":
            _wanted(text)
            return self._edit(lambda old: scratchpad.with_lines(old, self._stamp(), f"- [ ] {_one_line(text)}"), True)
        if action == "clear":
            return self._edit(scratchpad.cleared)
        _wanted(text)
        return self._tick(lambda item: Entry("", item.text).holds(text), action == "done")

    def tick(self, line: int, text: str, is_done: bool) -> Run:
        """One item exactly, if it still stands on that line."""
        return self._tick(lambda item: item.line == line and Entry("", item.text).holds(text), is_done)

    def remember(self, text: str) -> Run:
        def fill(draft: Draft) -> None:
            if (entry := Entry(self._stamp(), _checked(text))) in Standing.of(draft.topics()):
                draft.run.reason = say("journal.known")
            else:
                add_entry(draft, entry)

        _wanted(text)
        return self._renewing(fill)

    def overwrite(self, text: str) -> Run:
        def fill(draft: Draft) -> None:
            self._may_change()
            if say("journal.left_out") in text:
                raise Denied("journal.only_a_part")
            sections = forgetting.overwrite(draft, seen(text))
            if draft.changes():
                self._may_delete()
            stamp = self._stamp("last updated:")
            for number, section in enumerate(sections):
                add_entry(draft, Entry(stamp, _checked(section)), number)
            draft.run.reason = ""

        _wanted(text)
        return self._renewing(fill)

    def forget(self, words: str, day: date | None = None) -> Run:
        """From the log of that day or, without one, from long-term memory."""

        def fill(draft: Draft) -> None:
            self._may_change()
            self._may_delete()
            if day:
                forgetting.forget_in_log(draft, words, day)
            else:
                forgetting.forget_long_term(draft, self.workspace.memory.ledger, words)

        if day:
            check_on(self.workspace.settings)
        _wanted(words)
        return self._renewing(fill)

    def restore(self, name: str) -> Run:
        def fill(draft: Draft) -> None:
            self._may_change()
            forgetting.restore(draft, self.workspace.memory.ledger, name.strip().lower())

        return self._renewing(fill)

    def _tick(self, fits: Callable[[scratchpad.Item], bool], is_done: bool) -> Run:
        def changed(old: str) -> str:
            for item in scratchpad.items_of(old):
                if item.is_done != is_done and fits(item):
                    return scratchpad.ticked(old, item, is_done)
            raise Denied("journal.no_open_item" if is_done else "journal.no_done_item")

        return self._edit(changed)

    def _edit(self, changed: Callable[[str], str], only_adds: bool = False) -> Run:
        def fill(draft: Draft) -> None:
            if not only_adds:
                self._may_change()
            path, old = scratchpad.scratchpad_path(draft.base), scratchpad.scratchpad_of(draft.base)
            draft.passing = lambda other: other == path
            if (new := changed(old)) != old:
                draft.write(path, new)

        check_on(self.workspace.settings)
        return self._run(fill, "scratchpad")

    def _renewing(self, fill: Callable[[Draft], None]) -> Run:
        """Conversations that are under way get their context anew."""
        run = self._run(fill)
        if run.status == "committed":
            renewal_file(self.workspace.memory.folder).write_text(run.id, encoding="ascii")
        return run

    def _run(self, fill: Callable[[Draft], None], command: str = "journal") -> Run:
        def opened(draft: Draft) -> None:
            draft.opens_journal = self.workspace.settings.journal
            fill(draft)

        if self.tool:
            return as_the_model(self.workspace.memory, self.tool, self.conversation, opened)
        return as_person(self.workspace.memory, command, opened)

    def _stamp(self, kind: str = "") -> str:
        return stamp_now(self.conversation or ("model" if self.tool else "person"), kind)

    def _may_change(self) -> None:
        if self.create_only:
            raise Denied("journal.create_only")

    def _may_delete(self) -> None:
        if self.tool and not self.workspace.settings.delete:
            raise Denied("journal.no_delete")


def _wanted(text: str) -> None:
    if is_blank(seen(text)):
        raise InputError("journal.no_text")


def _checked(text: str) -> str:
    """The text of a new entry. A secret is refused even if the file holds it already."""
    if (size := len(text.encode(errors="replace"))) > MAX_BYTES:
        raise Denied("journal.too_large", size=size, limit=MAX_BYTES)
    check_text(say("journal.entry"), "", text)
    return escaped(seen(text))


def _one_line(text: str) -> str:
    return " ".join(_checked(text).split())
