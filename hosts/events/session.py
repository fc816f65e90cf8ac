"""Giving a conversation its context: all of it at the start, and from then on only what it lacks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from filelock import FileLock

from ...agents.extraction.hearing import inherit_pause
from ...agents.models.choice import paused
from ...agents.pauses import Pauses
from ...agents.workspace import Workspace, open_workspace
from ...jobs.reports.news import news
from ...recall.context import Context, Situation, context_for
from ...recall.parts import Part, Section, harmless, not_given, packed
from ...settings import places
from ...settings.hosts import HOSTS, NO_HOST
from ...settings.messages import say
from . import ongoing
from .outlook import shelves_of, version_of
from .trouble import speak_their_language

NOTES_SHOWN = 5


@dataclass
class Conversation:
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
    host: str
    conversation: Conversation = field(default_factory=Conversation)
    name: str = ""
    agent: str = ""
    here: str = ""
    """Where the host's shell has gone, if that is below the project's folder."""
    notes: list[str] = field(default_factory=list)

    def open(self, tell_news: bool = True, once: bool = True) -> tuple[str, str]:
        """The text for the model, and the news in it. What does not fit gets a second chance with the next prompt."""
        is_on = self.workspace.settings.memory_enabled and not self.pause()
        line = news(self.workspace.memory, once) if tell_news and is_on else ""
        self.conversation.has_started = True
        text = self.catch_up(ongoing.room_in(self.host) - len(line.encode()) - 2, is_last_chance=False)
        return "\n\n".join(filter(None, (text, line))), line

    def catch_up(self, room: float, is_last_chance: bool = True) -> str:
        known, context, is_paused = self.conversation, self.context(), bool(self.pause())
        known.watched = {str(file): ongoing.stamp_of(str(file)) for one in context.living for file in one.watched}
        known.expires, parts = min((one.expires for one in context.living if one.expires), default=None), context.parts
        # A pause takes no index line back, so that its end need not give them again.
        kept = {part.key for part in parts} | {key for key in known.given if is_paused and _is_memory(key)}
        gone = [key for key in known.given if key not in kept]
        text, left = packed(
            [
                *_notices(gone, self.workspace.settings.memory_enabled),
                *_marked(not_given(parts, known.given), known.given),
            ],
            room,
        )
        # Each of the journal's parts fits a prompt by itself, so its turn comes.
        waits = {part.key for part in left if not is_last_chance or part.key.startswith("journal ")}
        known.given = {key: digest for key, digest in known.given.items() if key in kept}
        known.given |= {part.key: part.digest for part in parts if part.key not in waits}
        known.version = [] if waits else [version_of(self.workspace), is_paused, self.here]
        return text

    def touch(self, files: Sequence[str], room: float) -> str:
        """Only what these files bring. Any other change waits for a checkpoint."""
        known, before = self.conversation, {part.key for part in replace(self, here="").context(False).parts}
        known.touched += files
        parts = not_given((part for part in self.context(False).parts if part.key not in before), known.given)
        known.given |= {part.key: part.digest for part in parts}
        return packed(parts, room)[0]

    def context(self, with_memory: bool = True) -> Context:
        project, known = self.workspace.project, self.conversation
        known.launched = known.launched or str(project.start)
        now = Situation(
            HOSTS.get(self.host, NO_HOST),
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
def session_of(host: str, payload: dict[str, str]) -> Iterator[Session]:
    """A host may run several hooks at once, one for each tool call."""
    speak_their_language()
    file = ongoing.conversation_file(payload)
    places.private_folder("state", "hook")
    with FileLock(f"{file}.lock", timeout=10, mode=0o600), open_workspace(payload["cwd"]) as workspace:
        known = Conversation(**ongoing.load(file))
        name, agent, here = (payload.get(key, "") for key in ("session_id", "agent_type", "here"))
        yield (session := Session(workspace, host, known, name, agent, here))
        ongoing.save(file, asdict(session.conversation))


def greet(host: str, payload: dict[str, str]) -> dict[str, object]:
    source = payload.get("source", "")
    with session_of(host, payload) as session:
        goes_on = source in ("resume", "fork")
        has_inherited = source == "fork" and not session.conversation.has_started
        if goes_on and not session.conversation.has_started:
            with Pauses() as pauses:
                pauses.note_fork(session.name)
                inherit_pause(pauses, Path(payload.get("transcript_path", "")), session.name)
        session.conversation.launched = str(session.workspace.project.start)
        if not goes_on:
            session.conversation = Conversation(session.conversation.launched)
            Path(ongoing.file_of("recalled", session.name)).unlink(missing_ok=True)
        session.conversation.hosts_skills = payload["skills"].split() if "skills" in payload else None
        text, line = session.open(tell_news=not goes_on and source != "compact")
        notes = [*filter(None, [session.pause()]), *session.notes]
    ongoing.outlook_for(payload)  # now, so that the first prompt finds it
    told = [f"dreamward: {note}" for note in notes[:NOTES_SHOWN] if source != "compact"]
    told += [say("recall.more_notes", count=len(notes) - NOTES_SHOWN)] * (len(told) == NOTES_SHOWN < len(notes))
    return ongoing.answer("SessionStart", [] if has_inherited else [text], harmless("\n".join([line, *told]).strip()))


def _is_memory(key: str) -> bool:
    return key in ("guidance", "no-writing") or key.startswith("index ")


def _notices(gone: list[str], is_on: bool) -> list[Part]:
    """A host cannot take back what it was given, so the model is told."""
    names = [name for kind, _, name in (key.partition(" ") for key in gone) if kind in ("file", "skill")]
    lines = sum(key.startswith("index ") for key in gone)
    texts = [say("guidance.withdrawn", names=", ".join(names))] * bool(names)
    texts += [say("guidance.writing_on")] * ("no-writing" in gone and is_on)
    if "context" in gone:
        texts.append(say("contexts.withdrawn"))
    if "guidance" in gone:
        texts.append(say("guidance.memory_off"))
    else:
        texts += [say("guidance.pause_over")] * ("pause" in gone) + [say("guidance.lines_gone", count=lines)] * bool(
            lines
        )
    return [Part(f"notice {number}", Section("changes"), harmless(text)) for number, text in enumerate(texts)]


def _marked(parts: list[Part], given: dict[str, str]) -> list[Part]:
    return [
        replace(part, text=f"{say('guidance.replaces')} {part.text}") if part.key in given else part for part in parts
    ]
