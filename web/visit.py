"""One request, as a view sees it, and what a view can answer."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from ..agents.workspace import Workspace
from ..jobs.dreaming import Dreaming
from ..jobs.reports.overview import MAIN, Scopes
from ..memory.locations.project import Location
from ..memory.run import Run
from ..settings.errors import DreamwardError, InputError


@dataclass(frozen=True)
class Notice:
    text: str
    tone: str = "good"
    run: Run | None = None
    scope: str = MAIN


@dataclass
class Site:
    """What outlasts a request."""

    folder: Path
    named: Location | None
    notices: list[Notice] = field(default_factory=list)
    """For the next page that is shown."""
    dreams: dict[Path, Dreaming] = field(default_factory=dict)


@dataclass(frozen=True)
class Page:
    template: str
    values: Mapping[str, Any]
    status: int = 200


@dataclass(frozen=True)
class Paging:
    number: int
    size: int
    total: int

    @property
    def last(self) -> int:
        return max(1, math.ceil(self.total / self.size))

    @property
    def part(self) -> slice:
        return slice((self.number - 1) * self.size, self.number * self.size)


@dataclass
class Visit:
    site: Site
    view: str
    query: Mapping[str, str]
    form: Mapping[str, str]
    scopes: Scopes = field(default_factory=dict)

    def __getitem__(self, name: str) -> str:
        return self.form.get(name, self.query.get(name, ""))

    @property
    def workspace(self) -> Workspace:
        return self.scopes[MAIN]

    @property
    def key(self) -> str:
        return self["scope"] or MAIN

    @property
    def scope(self) -> Workspace:
        """The one memory that is meant."""
        if self.key not in self.scopes:
            raise InputError("page.no_scope")
        return self.scopes[self.key]

    @property
    def chosen(self) -> Scopes:
        """A list shows every memory, unless one is named."""
        return {self.key: self.scope} if self["scope"] else self.scopes

    def number(self, name: str) -> int:
        return int(self[name][:9]) if self[name].isdecimal() else 0

    def paging(self, size: int, total: int) -> Paging:
        """A page that is not there, as after its last entry was decided, is the nearest that is."""
        return Paging(max(1, min(self.number("page"), Paging(1, size, total).last)), size, total)

    def link(self, view: str, /, **values: object) -> str:
        """Relative, so that it holds no token. The project stays."""
        wanted = {name: value for name, value in {"project": self.query.get("project"), **values}.items() if value}
        return f"./{view}?{urlencode(wanted, errors='replace')}".removesuffix("?")

    def here(self, **values: object) -> str:
        return self.link(self.view, **{**self.query, **values})

    def tell(self, text: str, tone: str = "good") -> None:
        self.site.notices.append(Notice(text, tone))

    def tell_of(self, run: Run, done: str, key: str = "") -> None:
        """`done` is said if the run landed. Otherwise its reason is."""
        tone = {"committed": "good", "failed": "bad"}.get(run.status, "plain")
        self.site.notices.append(Notice(done if tone == "good" else run.reason, tone, run, key or self.key))

    def require(self, run: Run, done: str, key: str = "") -> None:
        """As `tell_of`, for a form with typed text. A failure is raised, so that the form is shown again."""
        if run.status == "failed":
            raise DreamwardError("page.not_saved", why=run.reason)
        self.tell_of(run, done, key)


View = Callable[[Visit], Page]
Action = Callable[[Visit], Page | str | None]
"""It answers with a page, with the link to go to, or with nothing, to stay."""
