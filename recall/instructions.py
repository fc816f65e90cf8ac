"""Instruction files and rules, broad to narrow, each followed by what it imports."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from wcmatch import glob
from wcmatch._wcparse import PatternLimitException

from ..memory.format.topic import parse
from ..settings import places
from ..settings.files import UnfitError
from ..settings.foreign import claude_codes_settings
from ..settings.messages import say
from ..settings.schema import Settings
from .markdown import paths_of, read_markdown
from .native import Native
from .parts import Part, Section, harmless
from .reading import Reader
from .sources import Source, sources
from .text import inert, size_of

HOPS = 4
MOST_IMPORTS = 1000
RANK = 2
PIECE_BYTES = 3000
_GLOBS = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
_PATHS = _GLOBS | glob.NEGATE | glob.NEGATEALL
_NOT_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".zip")


@dataclass
class Instructions:
    settings: Settings
    reader: Reader
    native: Native
    checkout: Path
    touched: Sequence[Path] = ()
    is_short_of_room: bool = False
    takes_waiting: bool = False
    """Whether a rule is taken before a file that it is for has been touched."""
    waiting: list[tuple[str, list[str]]] = field(default_factory=list)
    """For each rule that no touched file has matched: its base, and its paths as regular expressions."""
    characters: int = 0

    def parts(self, folders: Sequence[Path]) -> list[Part]:
        return [part for source, text in self.texts(folders) for part in self._parts_of(source, harmless(text))]

    def texts(self, folders: Sequence[Path]) -> list[tuple[Source, str]]:
        """Each text once, and none that the host loads by itself."""
        theirs = claude_codes_settings(self.checkout).get("claudeMdExcludes")
        excludes = [*self.settings.excludes, *map(str, theirs if isinstance(theirs, list) else ())]
        self._excludes = list(filter(_is_simple, excludes))
        self._visited: dict[tuple[Path, bool], int] = {}
        found = sources(self.settings, self.reader, self.native, self.checkout, folders)
        loaded = [pair for source in found for pair in self._with_imports(source, 0)]
        known = {_essence(text) for source, text in loaded if source.is_native}
        known |= {_essence(read_markdown(Reader().text(file, None))[0]) for file in self.native.files}
        texts = []
        for source, text in loaded:
            if text and _essence(text) not in known:
                known.add(_essence(text))
                texts.append((source, text))
        self.characters = sum(map(len, known))
        return texts

    def _parts_of(self, source: Source, text: str) -> Iterator[Part]:
        section, file = Section("instructions", say(f"guidance.{self.settings.authority}")), str(source.file)
        first, *rest = _pieces(text) if self.is_short_of_room else [text]
        heading = inert(say(f"guidance.from_{source.owner}", file=file))
        yield Part(f"file {file}", section, f"{heading}\n\n{first}", file, RANK)
        for number, piece in enumerate(rest, 1):
            heading = inert(say("guidance.continued", file=file))
            yield Part(f"piece {number} {file}", section, f"{heading}\n\n{piece}", file, RANK)

    def _with_imports(self, source: Source, hops: int) -> Iterator[tuple[Source, str]]:
        key = (places.real(source.file), source.is_native)
        if self._visited.get(key, HOPS + 1) <= hops or not os.path.lexists(source.file) or self._is_excluded(source):
            return
        # What the host reads by itself is only compared, so nothing is said about it.
        whole = Reader().text(source.file, None) if source.is_native else self.reader.text(source.file, source.bound)
        if source.is_rule:
            paths = self._paths_if_taken(source, whole)
            if paths is None:
                return
            source = replace(source, paths=paths)
        self._visited[key] = hops
        text, imports = read_markdown(parse(whole).body if source.is_rule else whole)
        yield source, text
        names = list(dict.fromkeys(imports)) if hops < HOPS else []
        if names[MOST_IMPORTS:] and not source.is_native:
            self.reader.notes.append(say("files.imports", file=source.file, limit=MOST_IMPORTS))
        for file in filter(None, (_imported(name, source.file) for name in names[:MOST_IMPORTS])):
            under = self.native.imports_under if source.is_native else None
            is_native = bool(under and (not source.bound or places.real(file).is_relative_to(under)))
            imported = replace(source, file=file, is_rule=False, is_native=is_native, is_import=True)
            yield from self._with_imports(imported, hops + 1)

    def _paths_if_taken(self, rule: Source, text: str) -> list[str] | None:
        """None for a rule that is faulty, or waits."""
        try:
            paths = paths_of(text)
            if not all(map(_is_simple, paths)):
                raise UnfitError("wildcards")
            wanted = [*paths, *(f"{path.rstrip('/')}/**" for path in paths)]
            matcher = glob.compile(wanted, flags=_PATHS, limit=2000)
        except (PatternLimitException, UnfitError) as error:
            problem = str(error) if isinstance(error, UnfitError) else say("recall.too_many_paths")
            self.reader.leave_out(rule.file, problem)
            return None
        inside = (file.relative_to(rule.base).as_posix() for file in self.touched if file.is_relative_to(rule.base))
        if not paths or self.takes_waiting or any(map(matcher.match, inside)):
            return paths
        self.waiting.append((str(rule.base), glob.translate(wanted, flags=_PATHS, limit=2000)[0]))
        return None

    def _is_excluded(self, source: Source) -> bool:
        """By its whole path, its path in the project, or its name."""
        files = (source.file, places.real(source.file))
        names = [*(file.as_posix() for file in files), source.file.name]
        names += [file.relative_to(self.checkout).as_posix() for file in files if file.is_relative_to(self.checkout)]
        patterns = [f"{pattern}**" if pattern.endswith("/") else pattern for pattern in self._excludes]
        patterns = list(map(os.path.expanduser, patterns))
        patterns += [f"/{pattern}" for pattern in patterns if pattern.startswith("**")]
        return source.owner != "managed" and bool(glob.globfilter(names, patterns, flags=_GLOBS & ~glob.BRACE, limit=0))


def _is_simple(pattern: str) -> bool:
    """Each further wildcard multiplies the ways in which a name can fail to match."""
    longest = re.sub(r"\{([^{}]*)\}", lambda set_: max(set_[1].split(","), key=lambda one: one.count("*")), pattern)
    stars = [len(re.findall(r"\*+", part)) for part in longest.split("/")]
    return (
        len(pattern) <= 1000
        and pattern.count("{") <= 20
        and max(stars) <= 4
        and sum(stars) <= 8
        and "\0" not in pattern
    )


def _imported(name: str, importer: Path) -> Path | None:
    """A token that names no file stays mere text. One at the end of a sentence may have its full stop."""
    for written in (name, name.partition("#")[0], re.split("[#。，；：）、！？]", name)[0].rstrip(".,;:!?)")):
        file = os.path.normpath(os.path.join(places.real(importer).parent, os.path.expanduser(written)))
        if "\0" not in file and os.path.isfile(file) and not file.lower().endswith(_NOT_TEXT):
            return Path(file)
    return None


def _pieces(text: str) -> list[str]:
    """Cut at blank lines outside code, so that a long file can go in two messages."""
    pieces: list[list[str]] = []
    fences = used = 0
    for paragraph in text.split("\n\n"):
        if not pieces or (not fences % 2 and used + size_of(paragraph) > PIECE_BYTES):
            pieces.append([])
            used = 0
        pieces[-1].append(paragraph)
        used += size_of(f"{paragraph}\n\n")
        fences += len(re.findall(r"(?m)^[^\S\n]*(?:```|~~~)", paragraph))
    return ["\n\n".join(paragraphs) for paragraphs in pieces]


def _essence(text: str) -> str:
    return " ".join(text.split())
