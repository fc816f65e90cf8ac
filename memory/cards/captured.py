"""What maintenance has yet to read, and which turns were said in Chat. It lies outside every memory folder."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass, field

from ...settings import places
from ..state.database import Database
from ..store import Memory

CURSOR = "maintenance"
FILE = "contexts.db"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS chat (turn TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS purged (turn TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS taken (conversation TEXT, turn TEXT, PRIMARY KEY (conversation, turn)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS messages (
    seq INTEGER PRIMARY KEY, conversation TEXT NOT NULL, turn TEXT NOT NULL, context TEXT NOT NULL, role TEXT NOT NULL,
    day TEXT NOT NULL, time REAL NOT NULL, text TEXT NOT NULL, own TEXT NOT NULL, answers TEXT NOT NULL,
    run TEXT NOT NULL, key TEXT UNIQUE NOT NULL);
"""


@dataclass(frozen=True)
class Message:
    """Redacted. A long one is kept in several pieces."""

    turn: str
    context: str
    role: str
    """`person` or `assistant`."""
    day: str
    time: float
    text: str
    own: str = ""
    """What the person wrote themselves, without what they pasted."""
    answers: str = ""
    """The end of the reply before it, if that was given in the same context."""
    run: str = ""
    """The held run that came of it."""
    key: str = field(default_factory=lambda: secrets.token_hex(8))


class Captured(Database):
    def __init__(self) -> None:
        super().__init__(_SCHEMA, FILE)

    @staticmethod
    def exists() -> bool:
        return (places.home() / "state" / FILE).exists()

    def said_in_chat(self) -> set[str]:
        return {turn for (turn,) in self._database.execute("SELECT turn FROM chat")}

    def note_chat(self, turns: Iterable[str]) -> None:
        """By id, so that it also holds for a fork, and once contexts are off."""
        with self.transaction():
            self._database.executemany("INSERT OR IGNORE INTO chat VALUES (?)", [(turn,) for turn in turns])

    def purged(self) -> set[str]:
        """These turns stay out, though the host's log still has them."""
        return {turn for (turn,) in self._database.execute("SELECT turn FROM purged")}

    def known(self, conversation: str, again: bool) -> set[str]:
        """The turns that were captured before or, with `again`, that still are."""
        query = (
            "SELECT turn FROM taken WHERE conversation = :name AND NOT :again"
            " UNION SELECT turn FROM messages WHERE conversation = :name"
        )
        return {turn for (turn,) in self._database.execute(query, {"name": conversation, "again": again})}

    def add(self, conversation: str, messages: Sequence[Message]) -> None:
        rows = [(conversation, *astuple(message)) for message in messages]
        self._database.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._database.executemany("INSERT OR IGNORE INTO taken VALUES (?, ?)", [row[:2] for row in rows])

    def messages(self, conversation: str | None = None) -> list[Message]:
        """In the order in which they were captured."""
        query = "SELECT * FROM messages WHERE conversation = coalesce(?, conversation) ORDER BY seq"
        return [Message(*row[2:]) for row in self._database.execute(query, (conversation,))]

    def hold(self, messages: Iterable[Message], run: str) -> None:
        with self.transaction():
            self._database.executemany("UPDATE messages SET run = ? WHERE key = ?", [(run, m.key) for m in messages])

    def sweep(self, conversation: str, memory: Memory) -> list[Message]:
        """Let go of the messages whose run has landed or was turned down, and return the others."""
        with memory.locked(), self.transaction():
            handled, held = memory.ledger.handled(CURSOR), {run for _, run in memory.ledger.moments("held")}
            done = [(m.key,) for m in self.messages(conversation) if m.key in handled and m.run not in held]
            self._database.executemany("DELETE FROM messages WHERE key = ?", done)
        return self.messages(conversation)

    def expire(self, before: float) -> None:
        """What maintenance has not read in all that time goes. What a held run rests on stays."""
        self._database.execute("DELETE FROM messages WHERE time < ? AND run = ''", (before,))

    def purge(self, tells: Callable[[str], bool], dry_run: bool) -> int:
        """A turn goes whole, as the reply may repeat a thing in other words. Returns how many do."""
        with self.transaction():
            messages = self.messages()
            turns = {message.turn for message in messages if tells(message.text) or tells(message.own)}
            gone = {m.text for m in messages if m.turn in turns}
            echoes = [m for m in messages if m.answers and (tells(m.answers) or any(m.answers in t for t in gone))]
            if not dry_run:
                self._database.executemany("INSERT OR IGNORE INTO purged VALUES (?)", [(turn,) for turn in turns])
                self._database.execute("DELETE FROM messages WHERE turn IN purged")
                self._database.executemany("UPDATE messages SET answers = '' WHERE key = ?", [(m.key,) for m in echoes])
        return len(turns) or len(echoes)
