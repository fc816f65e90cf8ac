"""Taking words out of the folder: each sentence that holds them goes, and all else stays."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from ...policies.writes import kind_of
from ...settings.messages import say
from ..draft import Draft
from ..format.index import hook_in
from ..format.lines import conform, plain, split_lines
from ..format.links import LINK, entry_of, link_to
from ..format.naming import free_name
from ..format.prose import Piece, pieces
from ..format.stamps import STAMP, unstamped
from ..format.statements import sentences, summary
from ..format.topic import BOOKKEEPING, TYPES, parse, set_field, with_head
from ..tidying.redirect import redirected
from .matching import Matches

_LEFTOVER = re.compile(r"(?m)^[ \t>]*+(?:(?:[-*+•]|\d+[.)]|#+)[ \t]++(?:\[.\] )?)?[ \t\0]*\0[ \t]*(?:\n|\Z)")
_EMPTIED = re.compile(rf"{STAMP}\n(?=(?:[^\0\w]|(?<=\[)[xX])*\0)(?:[-*+\s\0]|\[.\])+?(?=^<!-- |\Z)")
"""A stamp with nothing left below it."""


def forget_text(draft: Draft, matches: Matches, purging: bool = False) -> None:
    """A file goes only when nothing is left of it but reasons. A match in a name alone is no cause to touch it."""
    leave_only(draft, {path: without(path, text, matches) for path, text in draft.topics().items()}, matches, purging)
    for path, text in list(draft.files.items()):
        if kind_of(path) != "memory" and (new := without(path, text, matches)) != text:
            draft.write(path, new)


def leave_only(draft: Draft, rests: Mapping[str, str], matches: Matches, purging: bool = False) -> None:
    """Give topic files what is left of their texts, and names and descriptions that do not tell what went."""
    heirs = {}
    for path, new in rests.items():
        text = draft.files[path]
        is_named = draft.has_index and is_named_for(path, text, matches)  # a card's path gives its place
        if new != text and is_emptied(text, new):
            draft.delete(path, say("person.forgotten"))
        elif is_named and (purging or parse(new).body != parse(text).body):
            heirs[path] = _rename(draft, path, _described(text, new), matches)
        elif new != text:
            draft.write(path, _described(text, new))
        if path in draft.files and (is_named or new != text) and parse(new).body == parse(text).body:
            draft.run.notes.append(say("person.label_only", path=path))
    for path, text in redirected(draft, {old: new for old, new in heirs.items() if old != new}).items():
        draft.write(path, text)


def without(path: str, text: str, matches: Matches) -> str:
    """A file's text minus the sentences that match, wherever they stand. Its name and type stay."""
    for field in reversed(parse(text).fields):
        label = field.value if field.key == "description" else f"{field.key}: {field.value}"
        if field.key not in ("name", "pinned", *BOOKKEEPING) and matches(label):
            lines = list(parse(text).head or ())
            del lines[field.start : field.start + len(field.lines)]
            rest = _rest_of(field.value, matches) if field.key == "description" else ""
            text = set_field(text, field.key, rest) if rest else with_head(text, lines)
    lines = list(parse(text).head or ())
    if comments := [line for line in lines if line.startswith("#") and matches(line)]:
        text = with_head(text, [line for line in lines if line not in comments])
    body = parse(text).body
    head = plain(text).removesuffix(body)
    if kind_of(path) != "index":
        return conform(text, head + _cut(body, matches))
    parts = [""]
    for line in split_lines(body):
        parts += [line, ""] if entry_of(line, path) else [parts.pop() + line]
    cut = (_entry(path, part, matches) if number % 2 else _cut(part, matches) for number, part in enumerate(parts))
    return conform(text, head + "".join(cut))


def is_named_for(path: str, text: str, matches: Matches) -> bool:
    """The `feedback_` that Claude Code puts before a name is no part of it."""
    names = (path[:-3], parse(text).get("name"))
    return any(matches(re.sub(rf"^(?:{'|'.join(TYPES)})[_-]", "", name)) for name in names)


def is_emptied(old: str, new: str) -> bool:
    """Whether all that is left is a title, or the reasons for what was taken out."""
    before, after = (pieces(unstamped(parse(text).body)) for text in (old, new))
    if not before:
        return not parse(new).get("description")
    facts = [[piece for piece in side if not piece.level and not piece.support] for side in (before, after)]
    is_title = len([piece for piece in after if piece.level]) < 2
    return not after or (bool(facts[0]) and not facts[1] and is_title)


def _cut(markdown: str, matches: Matches) -> str:
    if not matches(markdown):
        return markdown
    for piece in sorted(set(_matching(pieces(unstamped(markdown)), matches)), key=lambda piece: -piece.start):
        markdown = markdown[: piece.start] + "\0" + markdown[piece.end :].lstrip(" \t")
    markdown = _EMPTIED.sub("", markdown)
    markdown = re.sub(r"(?m)^([ \t]*(?:```|~~~))(.+)", lambda fence: fence[1 if matches(fence[2]) else 0], markdown)
    return re.sub(r"(?<![ \t])[ \t]*+\0++(?=\n|\Z)|\0", "", _LEFTOVER.sub("", markdown))


def _matching(parts: Sequence[Piece], matches: Matches) -> Iterator[Piece]:
    """The pieces that match, and the shortest runs of pieces that do so only together."""

    def hit(run: Sequence[Piece]) -> bool:
        return matches(" ".join(piece.text for piece in run))

    stretches: list[list[Piece]] = [[]]
    for piece in parts:
        if hit([piece]):
            yield piece
            stretches.append([])
        else:
            stretches[-1].append(piece)
    for rest in stretches:
        while hit(rest):
            end = next(end for end in range(2, len(rest) + 1) if hit(rest[max(end - 20, 0) : end]) or end == len(rest))
            start = next(start for start in reversed(range(end)) if hit(rest[start:end]))
            yield from rest[start:end]
            rest = rest[end:]


def _rest_of(label: str, matches: Matches) -> str:
    rest = _cut("\n".join(re.split(r"(?<=[;；])", label)), matches)
    return " ".join(rest.split()).rstrip(";；")


def _entry(index: str, line: str, matches: Matches) -> str:
    """An entry that is left without a hook goes, and is written afresh if its file is still there."""
    link = entry_of(line, index)
    if link is None or not matches(LINK.sub(lambda found: found[0 if "://" in found[2] else 1], line)):
        return line
    title = PurePosixPath(link.path).stem if matches(link.title) else link.title
    hook = _rest_of(hook_in(line.rstrip("\n"), link), matches)
    rest = f"{link_to(title, link.path)} — {hook}"
    return f"{line[: link.start].replace('**', '')}{rest}\n" if hook and not matches(rest) else ""


def _described(old: str, new: str) -> str:
    """The description must not go on saying what was forgotten."""
    was, now = parse(old), parse(new)
    gone = (summary(sentence).rstrip(".。") for sentence in {*sentences(was.body)} - {*sentences(now.body)})
    is_stale = not now.get("description") or any(words in now.get("description") for words in gone)
    return set_field(new, "description", summary(now.body)) if was.get("description") and is_stale else new


def _rename(draft: Draft, path: str, text: str, matches: Matches) -> str:
    new_path = path
    if is_named_for(path, "", matches):
        new_path = f"{free_name(draft, summary(parse(text).body) or parse(text).get('description'))}.md"
        draft.delete(path, say("person.renamed", path=new_path))
    return draft.write(
        new_path, set_field(text, "name", PurePosixPath(new_path).stem) if parse(text).field("name") else text
    )
