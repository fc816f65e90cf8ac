"""What the helpers of all projects and processes have spent each day, and the cap on it."""

from dataclasses import dataclass
from datetime import date

from ...memory.state.database import Database
from ...settings.errors import CappedError
from ...settings.schema import Settings

_SCHEMA = """
CREATE TABLE IF NOT EXISTS days (
    day TEXT PRIMARY KEY, requests INTEGER NOT NULL DEFAULT 0, tokens INTEGER NOT NULL DEFAULT 0, cost REAL);
"""


@dataclass(frozen=True)
class Spent:
    requests: int = 0
    tokens: int = 0
    cost: float | None = None
    """In US dollars, of the requests whose price is known."""

    def share_of_cap(self, settings: Settings) -> float:
        return max(self.requests / settings.daily_requests, self.tokens / settings.daily_tokens)


class Spend(Database):
    def __init__(self) -> None:
        super().__init__(_SCHEMA, "spend.db")

    def today(self) -> Spent:
        row = self._database.execute("SELECT requests, tokens, cost FROM days WHERE day = ?", (_today(),)).fetchone()
        return Spent(*row or ())

    def days(self, count: int) -> dict[str, Spent]:
        """The latest days on which anything was spent, by their ISO date, oldest first."""
        query = "SELECT day, requests, tokens, cost FROM days ORDER BY day DESC LIMIT ?"
        return {day: Spent(*spent) for day, *spent in reversed(self._database.execute(query, (count,)).fetchall())}

    def check(self, settings: Settings) -> None:
        spent = self.today()
        if spent.requests >= settings.daily_requests:
            raise CappedError("model.capped", key="daily_requests", limit=settings.daily_requests)
        if spent.tokens >= settings.daily_tokens:
            raise CappedError("model.capped", key="daily_tokens", limit=settings.daily_tokens)

    def take_request(self, settings: Settings) -> None:
        """Count a request before it is made, so that two processes cannot both make the last one."""
        with self.transaction():
            self.check(settings)
            self._add(1, 0, None)

    def add(self, tokens: int, cost: float | None) -> None:
        self._add(0, tokens, cost)

    def _add(self, requests: int, tokens: int, cost: float | None) -> None:
        self._database.execute(
            "INSERT INTO days VALUES (?, ?, ?, ?) ON CONFLICT (day) DO UPDATE SET"
            " requests = requests + excluded.requests, tokens = tokens + excluded.tokens,"
            " cost = coalesce(cost + excluded.cost, cost, excluded.cost)",
            (_today(), requests, tokens, cost),
        )


def _today() -> str:
    return date.today().isoformat()
