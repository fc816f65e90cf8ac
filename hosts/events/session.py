"""Giving a conversation its context: all of it at the start, and from then on only what it lacks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from filelock import FileLock

from ...agents.pauses import Pauses
from ...agents.switches import paused
from ...agents.workspace import Workspace, open_workspace
from ...jobs.reports.news import news
from ...memory.locations.scopes import agent_folder, agent_scope, personal_folder
from ...recall.context import Context, Shelf, Situation, context_for
from ...recall.parts import Part, Section, digest_of, harmless, not_given, packed
from ...settings import places
from ...settings.errors import DreamwardError
from ...settings.hosts import NO_HOST, Host
from ...settings.messages import say
from . import Payload, ongoing
from .trouble import speak_their_language

NOTES_SHOWN = 5


@dataclass
class Conversation:
    """What is kept of one between its events."""

    launched: str = ""
    has_started: bool = False
    version: list[object] = field(default_factory=list)
    """Of the settings, the folder and the pause when it was last brought up to date. Empty while more is to come."""
    given: dict[str, str] = field(default_factory=dict)
    touched: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    waiting: list[tuple[str, list[str]]] = field(default_factory=list)
    skills: dict[str, str] = field(default_factory=dict)
    hosts_skills: list[str] | None = None
    watched: dict[str, list[int]] = field(default_factory=dict)
    expires: float | None = None


@dataclass
class Session:
    workspace: Workspace
    host: Host = NO_HOST
    conversation: Conversation = field(default_factory=Conversation)
    name: str = ""
    agent: str = ""
    here: str = ""
    """Where the host's shell has gone, if that is below the project's folder."""
    notes: list[str] = field(default_factory=list)

    def open(self, tell_news: bool = True, once: bool = True) -> tuple[str, str]:
        """The text for the model, and the news in it. What does not fit gets a second chance with the next prompt."""
        is_on = self.workspace.settings.memory_enabled and not self.pause()
        line = news(self.workspace, once) if tell_news and is_on else ""
        self.conversation.has_started = True
        text = self.catch_up(self.host.most_bytes - len(line.encode()) - 2, is_last_chance=False)
        return "\n\n".join(filter(None, (text, line))), line

    def catch_up(self, room: float, is_last_chance: bool = True) -> str:
        known, context, is_paused = self.conversation, self.context(), bool(self.pause())
        known.watched = {str(file): ongoing.stamp_of(str(file)) for one in context.living for file in one.watched}
        known.expires = min((one.expires for one in context.living if one.expires), default=None)
        parts = context.parts
        # A pause takes no index line back, so that its end need not give them again.
        kept = {part.key for part in parts} | {key for key in known.given if is_paused and _is_memory(key)}
        gone = [key for key in known.given if key not in kept]
        notices = _notices(gone, self.workspace.settings.memory_enabled)
        text, left = packed([*notices, *_marked(not_given(parts, known.given), known.given)], room)
        # Each of the journal's parts fits a prompt by itself, so its turn comes.
        waits = {part.key for part in left if not is_last_chance or part.key.startswith("journal ")}
        known.given = {key: digest for key, digest in known.given.items() if key in kept}
        known.given |= {part.key: part.digest for part in parts if part.key not in waits}
        known.version = [] if waits else [version_of(self.workspace), is_paused, self.here]
        return text

    def touch(self, files: Sequence[str], room: float) -> str:
        """Only what these files bring. Any other change waits for a checkpoint."""
        known = self.conversation
        before = {part.key for part in replace(self, here="").context(with_memory=False).parts}
        known.touched += files
        brought = [part for part in self.context(with_memory=False).parts if part.key not in before]
        parts = not_given(brought, known.given)
        known.given |= {part.key: part.digest for part in parts}
        return packed(parts, room)[0]

    def context(self, with_memory: bool = True) -> Context:
        project, known = self.workspace.project, self.conversation
        known.launched = known.launched or str(project.start)
        now = Situation(
            self.host,
            project.settings if with_memory else replace(project.settings, memory_enabled=False),
            project.checkout,
            start=places.real(self.here or project.start),
            launched=Path(known.launched),
            shelves=shelves_of(self.workspace, self.agent, self.notes),
            touched=list(map(Path, known.touched)),
            is_paused=bool(self.pause()),
            hosts_skills=known.hosts_skills,
            conversation=self.name,
        )
        found = context_for(now)
        known.folders, known.waiting, known.skills = found.folders, found.waiting, found.skills
        self.notes += [note for note in found.notes if note not in self.notes]
        return found

    def pause(self) -> str:
        return paused(self.workspace.project.root, self.name)


@contextmanager
def session_of(payload: Payload) -> Iterator[Session]:
    """A host may run several hooks at once, one for each tool call. So the record is read anew, under a lock."""
    speak_their_language()
    file = ongoing.conversation_file(payload.conversation, payload.subagent)
    places.private_folder("state", "hook")
    with FileLock(f"{file}.lock", timeout=10, mode=0o600), open_workspace(payload.cwd) as workspace:
        known = Conversation(**ongoing.load(file))
        session = Session(workspace, payload.host, known, payload.conversation, payload.agent_type, payload.here)
        yield session
        ongoing.save(file, asdict(session.conversation))


def greet(payload: Payload) -> tuple[str, str]:
    """The text for the model, and the message for the person."""
    goes_on, was_compacted = payload.source in ("resume", "fork"), payload.source == "compact"
    with session_of(payload) as session:
        is_new = not session.conversation.has_started
        if not goes_on:
            session.conversation = Conversation()
            Path(ongoing.file_of("recalled", session.name)).unlink(missing_ok=True)
        elif is_new:
            _note_fork(payload)
        session.conversation.launched = str(session.workspace.project.start)
        session.conversation.hosts_skills = payload.skills
        text, line = session.open(tell_news=not goes_on and not was_compacted)
        notes = [] if was_compacted else [*filter(None, [session.pause()]), *session.notes]
    if payload.source == "fork" and is_new:  # it has inherited the text
        text = ""
    told = [f"dreamward: {note}" for note in notes[:NOTES_SHOWN]]
    if len(notes) > NOTES_SHOWN:
        told.append(say("recall.more_notes", count=len(notes) - NOTES_SHOWN))
    return text, harmless("\n".join([line, *told]).strip())


def _note_fork(payload: Payload) -> None:
    """A conversation that goes on under a new id may come from one that is paused."""
    from ...agents.extraction.hearing import inherit_pause  # it brings in every log reader

    with Pauses() as pauses:
        pauses.note_fork(payload.conversation)
        inherit_pause(pauses, Path(payload.log), payload.conversation)


def version_of(workspace: Workspace) -> str:
    return digest_of(f"{workspace.project.start} {workspace.settings}")


def shelves_of(workspace: Workspace, agent: str, notes: list[str]) -> list[Shelf]:
    settings, checkout = workspace.settings, workspace.project.checkout
    shelves = [Shelf("project", workspace.memory.folder)]
    if settings.personal:
        shelves.append(Shelf("personal", places.real(personal_folder())))
    try:
        if agent and (scope := agent_scope(agent, checkout, settings)):
            shelves.append(Shelf("agent", places.real(agent_folder(agent, scope, checkout, settings)), agent))
    except DreamwardError as error:
        notes.append(str(error))
    by_folder: dict[Path, Shelf] = {}
    for shelf in shelves:
        by_folder.setdefault(shelf.folder, shelf)
    return list(by_folder.values())


def _is_memory(key: str) -> bool:
    return key in ("guidance", "no-writing") or key.startswith("index ")


def _notices(gone: list[str], is_on: bool) -> list[Part]:
    """A host cannot take back what it was given, so the model is told."""
    names = [name for kind, _, name in (key.partition(" ") for key in gone) if kind in ("file", "skill")]
    lines = sum(key.startswith("index ") for key in gone)
    texts = []
    if names:
        texts.append(say("guidance.withdrawn", names=", ".join(names)))
    if "no-writing" in gone and is_on:
        texts.append(say("guidance.writing_on"))
    if "context" in gone:
        texts.append(say("contexts.withdrawn"))
    if "guidance" in gone:
        texts.append(say("guidance.memory_off"))
    else:
        if "pause" in gone:
            texts.append(say("guidance.pause_over"))
        if lines:
            texts.append(say("guidance.lines_gone", count=lines))
    return [Part(f"notice {number}", Section("changes"), harmless(text)) for number, text in enumerate(texts)]


def _marked(parts: list[Part], given: dict[str, str]) -> list[Part]:
    return [
        replace(part, text=f"{say('guidance.replaces')} {part.text}") if part.key in given else part for part in parts
    ]
