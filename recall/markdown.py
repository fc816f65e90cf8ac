"""What an instruction file says: its text without block comments, its imports, and a rule's paths."""

import re
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from ..memory.format.topic import Field, parse
from ..settings.files import UnfitError, load_yaml

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

PATHS_CHARACTERS = 20_000

_OPENING = re.compile(r"`+|<!--")
_TICKS = re.compile("`+")
_IMPORT = re.compile(r"(?:^|(?<=\s))@((?:\\ |[^\s\\]|\\(?=\S))+)")
_ITEM = re.compile(r"""(?:"([^"]*)"|'([^']*)'|((?:\{(?:[^{}]|\{[^{}]*+\})*+\}|[^,\n])++))""")


def read_markdown(text: str) -> tuple[str, list[str]]:
    """The text to show, and the paths after `@`. Code is left as it is, and imports nothing."""
    if "@" not in text and "<!--" not in text:
        return text.strip(), []
    lines, imports = [f"{line}\n" for line in text.split("\n")], []
    for token in _parser().parse(text):
        prose = token.content if token.type in ("inline", "html_block") else ""
        imports += [found.replace("\\ ", " ") for found in _IMPORT.findall(_without_spans(prose))]
        if token.type == "html_block" and token.map and token.content.lstrip().startswith("<!--"):
            start, end = token.map
            closed, last, after = "".join(lines[start:end]).rpartition("-->")
            rest = re.sub(r"(?s)<!--.*?-->", "", closed + last) + after
            lines[start:end] = [rest if rest.strip() else "", *[""] * (end - start - 1)]
    return "".join(lines).strip(), imports


def _without_spans(prose: str) -> str:
    """A backtick takes the place of each code span and comment. What is never closed is mere text."""
    last = {len(run[0]): run.start() for run in re.finditer("`+", prose)} | {0: prose.rfind("-->") - 3}
    kept, at, copied = [], 0, 0
    while opening := _OPENING.search(prose, at):
        at, ticks = opening.end(), opening[0].count("`")
        if last.get(ticks, 0) > opening.start():
            ends = (run.end() for run in _TICKS.finditer(prose, at) if len(run[0]) == ticks)
            kept.append(prose[copied : opening.start()])
            at = copied = next(ends) if ticks else prose.index("-->", at) + 3
    return "`".join([*kept, prose[copied:]])


def paths_of(text: str) -> list[str]:
    """A rule's globs. One without any always loads."""
    field = parse(text).field("paths")
    globs = [glob.strip().removeprefix("./").lstrip("/") for glob in (_items(field) if field else ())]
    return [] if all(glob in ("", "**") for glob in globs) else list(filter(None, globs))


def _items(field: Field) -> list[str]:
    """People leave globs unquoted, which YAML refuses if they start with a star or a brace."""
    written = "\n".join([field.lines[0].partition(":")[2], *field.lines[1:]])
    if len(written) > PATHS_CHARACTERS:
        raise UnfitError("wildcards")
    with suppress(UnfitError):
        value = load_yaml(f"paths: {written}")["paths"]
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return value
        written = value if isinstance(value, str) else written if value else ""
    written = re.sub(r"(?m)^[ \t]*+-\s+|(?<!\s)\s++#.*$|\A\s*\[(?=[\s\S]*\]\s*\Z)", "", written)
    written = written.rstrip()[:-1] if written.count("]") > written.count("[") else written
    return ["".join(groups) for groups in _ITEM.findall(re.sub(r"""(^|,|(?<!\n)\n)\s++(?=["'])""", r"\1", written))]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # the host waits, and most files need no parsing

    return MarkdownIt("commonmark").disable("inline")
