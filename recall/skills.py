"""Claude Code's skills, listed for a host that does not read them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..memory.format.statements import shorten, summary
from ..memory.format.topic import Topic, parse
from ..settings import places
from ..settings.messages import say
from .native import Native
from .parts import Part, Section, harmless
from .reading import MOST_NAMES, Reader
from .sources import bound_of
from .text import inert

RANK = 3
DESCRIPTION_CHARACTERS = 1024


@dataclass(frozen=True)
class Skill:
    name: str
    file: Path
    topic: Topic

    @property
    def names(self) -> set[str]:
        """Those by which it can be called."""
        return {self.name, self.file.parent.name if self.file.name == "SKILL.md" else self.file.stem}

    def says(self, key: str, value: str) -> bool:
        return self.topic.get(key).partition("#")[0].strip().lower() == value


def skills_for(reader: Reader, native: Native, folders: Sequence[Path], checkout: Path) -> list[Skill]:
    """The nearest of a name wins, and the host's own wins over all. Claude Code itself reads no flat file."""
    roots = {places.claude_home() / "skills": None} | {f / ".claude/skills": bound_of(f, checkout) for f in folders}
    found = {skill.name: skill for root, bound in roots.items() for skill in _skills_in(root, reader, bound)}
    theirs = {
        skill.name
        for root in native.skills
        for skill in _skills_in(root, Reader(), None)
        if skill.file.parent != root or root not in roots
    }
    return [skill for name, skill in sorted(found.items()) if name not in (*theirs, *native.skill_names)]


def skill_parts(skills: Sequence[Skill]) -> list[Part]:
    section, parts = Section("skills", say("guidance.skills"), "\n"), []
    for skill in skills:
        if skill.says("disable-model-invocation", "true"):
            continue
        description = skill.topic.get("description") or summary(skill.topic.body)
        what = " ".join(filter(None, [description, skill.topic.get("when_to_use")]))
        line = f"- {harmless(skill.name)}: {shorten(harmless(what), DESCRIPTION_CHARACTERS)} ({inert(str(skill.file))})"
        root = skill.file.parent.parent if skill.file.name == "SKILL.md" else skill.file.parent
        parts.append(Part(f"skill {skill.name}", section, line, str(root), RANK))
    return parts


def _skills_in(root: Path, reader: Reader, bound: Path | None) -> Iterator[Skill]:
    _, folders, files = next(os.walk(root), ("", [], []))
    if len(folders) + len(files) > MOST_NAMES:
        reader.leave_out(root, say("files.too_many", limit=MOST_NAMES))
        return
    for name in sorted(folders):
        reader.note_misspelt(root / name, ["SKILL.md"])
    flat = [(name[:-3], root / name) for name in files if name.lower().endswith(".md") and name.lower() != "readme.md"]
    for name, file in (*sorted(flat), *((name, root / name / "SKILL.md") for name in sorted(folders))):
        if text := reader.text(file, bound):
            topic = parse(text)
            yield Skill(topic.get("name") or name, file, topic)
