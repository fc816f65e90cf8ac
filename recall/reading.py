"""Reading a file for a conversation. A cloned repository must not use that to show a model the person's other files."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..policies.reads import CREDENTIAL_FILES, Scope
from ..settings import places
from ..settings.messages import say
from ..settings.schema import Settings

MOST_BYTES = 4 * 1024 * 1024


@dataclass
class Reader:
    settings: Settings = field(default_factory=Settings)
    notes: list[str] = field(default_factory=list)
    """For the person, on each file that was left out."""
    _scopes: dict[Path, Scope] = field(default_factory=dict)

    def may_read(self, file: Path, bound: Path | None) -> bool:
        """`bound` is the folder that it must not lead out of. The person's own files have none."""
        real = places.real(file)
        if not bound:
            return True
        if bound not in self._scopes:
            self._scopes[bound] = Scope(bound, places.home(), replace(self.settings, read_project=True))
        scope, is_folder = self._scopes[bound], os.path.isdir(real)
        if scope.is_denied(real, is_folder):
            self.notes.append(say("recall.left_out", file=file, problem=say("recall.denied")))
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
        if not os.path.isfile(file):
            return ""
        try:
            if any(_is_credential(path, bound) for path in (file, places.real(file))):
                problem = say("recall.credential")
            elif not self.may_read(file, bound):
                return ""
            elif file.stat().st_size > MOST_BYTES:
                problem = say("recall.too_large")
            elif "\0" not in (text := file.read_text(encoding="utf-8-sig")):
                return text
            else:
                problem = say("recall.not_utf8")
        except UnicodeError:
            problem = say("recall.not_utf8")
        except OSError as error:
            problem = f"{error.strerror}."
        self.notes.append(say("recall.left_out", file=file, problem=problem))
        return ""

    def markdown_under(self, top: Path, bound: Path | None) -> Iterator[Path]:
        """In the order of their names. Links are followed, and each folder is entered once."""
        entered: set[Path] = set()
        for folder, folders, names in os.walk(top, followlinks=True):
            if places.real(folder) in entered or not self.may_read(Path(folder), bound):
                folders.clear()
                continue
            entered.add(places.real(folder))
            folders.sort()
            yield from (Path(folder, name) for name in sorted(names) if name.lower().endswith(".md"))


def _is_credential(file: Path, bound: Path | None) -> bool:
    """Markdown is written to be read, even in a skill that is called `secrets`."""
    parts = file.relative_to(bound).parts if bound and file.is_relative_to(bound) else file.parts[1:]
    entries = [*("/".join(parts[:end]) + "/" for end in range(1, len(parts))), "/".join(parts)]
    return file.suffix.lower() != ".md" and any(CREDENTIAL_FILES.match_file(entry.lower()) for entry in entries)
