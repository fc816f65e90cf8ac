"""Reading a file for a conversation. A cloned repository must not use that to show a model the person's other files."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..policies.reads import CREDENTIAL_FILES, Scope
from ..settings import places
from ..settings.files import DEEPEST, UnfitError, read_text
from ..settings.messages import say
from ..settings.schema import Settings

MOST_CHARACTERS = 16 << 20
"""Of all files together."""
MOST_LINES = 20_000
MOST_NAMES = 5000
"""In one folder of rules or skills."""


@dataclass
class Reader:
    settings: Settings = field(default_factory=Settings)
    notes: list[str] = field(default_factory=list)
    """For the person, on each file that was left out."""
    _scopes: dict[Path, Scope] = field(default_factory=dict)
    _characters: int = 0

    def may_read(self, file: Path, bound: Path | None) -> bool:
        """`bound` is the folder that it must not lead out of. The person's own files have none."""
        if not bound:
            return True
        real = places.real(file)
        if bound not in self._scopes:
            self._scopes[bound] = Scope(bound, places.home(), replace(self.settings, read_project=True))
        scope, is_folder = self._scopes[bound], os.path.isdir(real)
        if scope.is_denied(real, is_folder):
            self.leave_out(file, say("recall.denied"))
            return False
        # An ignored Markdown file, such as CLAUDE.local.md, is there to be read.
        is_private = not is_folder and real.suffix.lower() != ".md" and scope.rule_against(real) == "read.ignored"
        is_trusted = any(real.is_relative_to(places.real(place)) for place in self.settings.trusted if place)
        if not is_trusted and (is_private or not real.is_relative_to(bound)):
            self.notes.append(say("recall.outside", file=file, real=real))
            return False
        return True

    def text(self, file: Path, bound: Path | None) -> str:
        """Nothing if there is no such file, or it is left out."""
        if not os.path.lexists(file):
            return ""
        try:
            if any(_is_credential(path, bound) for path in (file, places.real(file))):
                problem = say("recall.credential")
            elif not self.may_read(file, bound):
                return ""
            elif self._characters > MOST_CHARACTERS:
                problem = say("files.spent", megabytes=MOST_CHARACTERS >> 20)
            else:
                text = read_text(file)
                self._characters += len(text)
                if text.count("\n") <= MOST_LINES:
                    return text
                problem = say("files.many_lines", limit=MOST_LINES)
        except UnfitError as error:
            problem = str(error)
        except OSError as error:
            problem = f"{error.strerror}."
        self.leave_out(file, problem)
        return ""

    def leave_out(self, file: Path, problem: str) -> None:
        self.notes.append(say("recall.left_out", file=file, problem=problem))

    def note_misspelt(self, folder: Path, names: Iterable[str]) -> None:
        """Windows and macOS read `CLAUDE.MD` for `CLAUDE.md`, and Notepad saves `CLAUDE.md.txt`."""
        missing = {name.lower(): name for name in names if not os.path.lexists(folder / name)}
        if not missing:
            return
        with suppress(OSError):
            for found in sorted(os.listdir(folder)):
                if name := missing.get(found.lower().removesuffix(".txt")):
                    self.leave_out(folder / found, say("files.misspelt", name=name))

    def markdown_under(self, top: Path, bound: Path | None) -> list[Path]:
        """In the order of their names. Links are followed, and each folder is entered once."""
        entered, found, count = set[Path](), list[Path](), 0
        for folder, folders, names in os.walk(top, followlinks=True):
            if places.real(folder) in entered or not self.may_read(Path(folder), bound):
                folders.clear()
                continue
            entered.add(places.real(folder))
            count += len(folders) + len(names)
            if count > MOST_NAMES:
                self.leave_out(top, say("files.too_many", limit=MOST_NAMES))
                return []
            if folders and len(Path(folder).parts) - len(top.parts) >= DEEPEST:
                self.leave_out(Path(folder, min(folders)), say("files.too_deep"))
                folders.clear()
            folders.sort()
            found += (Path(folder, name) for name in sorted(names) if name.lower().endswith(".md"))
        return found


def _is_credential(file: Path, bound: Path | None) -> bool:
    """Markdown is written to be read, even in a skill that is called `secrets`."""
    parts = file.relative_to(bound).parts if bound and file.is_relative_to(bound) else file.parts[1:]
    entries = [*("/".join(parts[:end]) + "/" for end in range(1, len(parts))), "/".join(parts)]
    return file.suffix.lower() != ".md" and any(CREDENTIAL_FILES.match_file(entry.lower()) for entry in entries)
