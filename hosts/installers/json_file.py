"""A host's JSON file that also holds the person's settings, and how it was before our part came."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...memory.run import Change
from ...recall.parts import digest_of
from ...settings import places
from ...settings.foreign import broken, read_json
from ...settings.messages import say
from . import json_text
from .files import exact_text
from .json_text import Route


@dataclass
class JsonFile:
    """We add only to the table under `key`."""

    file: Path
    key: str

    def __post_init__(self) -> None:
        if not isinstance(read_json(self.file).get(self.key, {}), dict):
            raise broken(self.file, say("settings.foreign_shape"))
        self.before = exact_text(self.file)
        self._opened = self.before if self.before and self.before.strip("\ufeff \t\r\n") else "{}\n"
        self.text = self._opened

    @property
    def table(self) -> dict[str, Any]:
        return dict(self._at([]).get(self.key, {}))

    def note_what_is_there(self) -> None:
        routes = [[self.key], *([self.key, name] for name in self.table)] if self.key in self._at([]) else []
        empty = {json.dumps(route): json_text.written(self.text, route) for route in routes if not self._at(route)}
        self._note.write_text(json.dumps({"empty": empty, "blank": None if self._at([]) else self.before}))

    def add(self, name: str, value: object) -> None:
        if self.key in self._at([]):
            self.text = json_text.appended(self.text, [self.key, name], value)
        else:
            self.text = json_text.appended(self.text, [self.key], {name: value})

    def remove(self, route: Route, *around: Route) -> None:
        """Each list or table `around` it, inmost first, goes too if it held only that and was not there before."""
        for outer in around:
            if len(self._at(route[:-1])) > 1 or json.dumps(outer) in self._noted()["empty"]:
                break
            route = outer
        self.text = json_text.removed(self.text, route)
        if not self._at(route[:-1]) and (as_it_was := self._noted()["empty"].get(json.dumps(route[:-1]))):
            self.text = json_text.replaced(self.text, route[:-1], None, as_it_was)

    def change(self) -> Change:
        after: str | None = self.text
        if self.text == self._opened:
            after = self.before
        elif not self._at([]):
            blank = self._noted()["blank"]
            after = self.text if blank is None and self.file.is_symlink() else blank
        return Change(str(self.file), self.before, after)

    def _at(self, route: Route) -> Any:
        value = json.loads(self.text.encode())
        for step in route:
            value = value[step]
        return value

    def _noted(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            return dict(json.loads(self._note.read_bytes()))
        return {"empty": {}, "blank": None}

    @property
    def _note(self) -> Path:
        return places.private_folder("state") / f"before-{digest_of(str(self.file))}.json"
