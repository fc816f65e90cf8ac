"""Taking a memory out of the folder, by its path or by words in it."""

import re
from collections.abc import Callable

from ..policies.quotes import fold_text
from ..policies.writes import kind_of
from ..settings.messages import say
from .draft import Draft
from .lines import conform, plain, split_lines
from .links import entry_of
from .naming import name_for
from .statements import sentences, statements_of, summary
from .topic import parse, set_field, with_head

Matches = Callable[[str], bool]

_LEFTOVER = re.compile(r"(?m)^[ \t>]*(?:(?:[-*+•]|\d+[.)])[ \t]+(?:\[.\] )?)?[ \t\0]*\0[ \t]*(?:\n|\Z)")
_SUPPORT = re.compile(r"[*_\s]*(why|how to apply|原因|如何应用)[*_\s]*[:：]", re.IGNORECASE)


def containing(words: str) -> Matches:
    wanted = fold_text(words)
    return lambda text: wanted in fold_text(text)


def forget_text(draft: Draft, matches: Matches) -> None:
    """Drop each statement that matches. A file goes when only its reasons are left, or only its labels matched."""
    for path, text in list(draft.files.items()):
        if not (matches(text) or matches(path)):
            continue
        new = without(path, text, matches)
        left = statements_of(path, new)
        if kind_of(path) != "memory":
            draft.write(path, new)
        elif parse(new).body == parse(text).body or not left or _SUPPORT.match(left[0]):
            if parse(new).body != parse(text).body or matches(parse(text).get("description")) or matches(path):
                draft.delete(path, say("person.forgotten"))
            else:
                draft.write(path, new)
        else:
            _keep_the_rest(draft, path, new, matches)


def _keep_the_rest(draft: Draft, path: str, text: str, matches: Matches) -> None:
    """The description and the file's name must not go on saying what was forgotten."""
    old = parse(draft.files[path])
    if old.get("description") and (not parse(text).get("description") or old.get("description") == summary(old.body)):
        text = set_field(text, "description", summary(parse(text).body))
    new_path = f"{name_for(statements_of(path, text)[0])}.md"
    if matches(path) and new_path not in draft.files:
        draft.delete(path, say("person.forgotten"))
        path, text = new_path, set_field(text, "name", new_path[:-3])
    draft.write(path, text)


def without(path: str, text: str, matches: Matches) -> str:
    """A file's text minus the statements, frontmatter keys, headings and index entries that match."""
    topic = parse(text)
    if keys := [field for field in topic.fields if matches(" ".join(field.lines))]:
        gone = {field.start + offset for field in keys for offset in range(len(field.lines))}
        text = with_head(text, [line for number, line in enumerate(topic.head or ()) if number not in gone])
    head, body = plain(text).removesuffix(topic.body), topic.body
    if kind_of(path) == "index":
        body = "".join(line for line in split_lines(body) if not (entry_of(line, path) and matches(line)))
    for statement in filter(matches, sentences(body)):
        for spelling in (statement, statement.strip("`")):
            body, found = re.subn(r"\s+".join(map(re.escape, spelling.split())) + "[ \t]*", "\0", body, count=1)
            if found:
                break
    body = re.sub(r"[ \t]*\0+(?=\n|\Z)|\0", "", _LEFTOVER.sub("", body))
    return conform(text, head + "".join(line for line in split_lines(body) if not matches(line)))
