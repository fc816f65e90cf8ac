"""The part of a dream that needs no judgement. It loses no statement, and a second pass changes nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from ...policies.secrets.filter import MARKER, redact
from ...policies.verdict import Denied
from ...settings.messages import say
from ..draft import Draft
from ..format.index import Indexes, entry_for, hook_in
from ..format.labels import entry_has_fact
from ..format.links import is_sole_entry, link_to, same_name
from ..format.statements import identity, summary
from ..format.topic import parse, set_field
from ..health import is_unclosed, some_of
from .duplicates import merged
from .redirect import redirected
from .spill import spill
from .strays import is_dangling, unlisted

RIVALS = 10
"""A file is compared with so many others that have its body."""


def tidy(draft: Draft) -> None:
    if draft.vault_project:  # its own tools keep its index
        return
    _on_indexes(draft, _repair_dangling)
    _drop_duplicates(draft)
    _describe(draft)
    draft.sync_index()
    for repair in (_merge_entries, _list_unlisted, spill):
        _on_indexes(draft, repair)


def _on_indexes(draft: Draft, repair: Callable[[Draft, Indexes], None]) -> None:
    indexes = Indexes(draft.files, draft.base.index)
    repair(draft, indexes)
    with _all_or_nothing(draft):
        for path, text in indexes.edited().items():
            draft.write(path, text, tidying=True)


@contextmanager
def _all_or_nothing(draft: Draft) -> Iterator[None]:
    """A repair that meets a pin, a secret or an earlier refusal is left out, and the run says so."""
    files, reasons = dict(draft.files), dict(draft.run.reasons)
    try:
        yield
    except Denied as denial:
        draft.files, draft.run.reasons = files, reasons
        draft.run.denied.append({"tool": "tidy", "rule": denial.verdict.rule, "reason": str(denial)})


def _drop_duplicates(draft: Draft) -> None:
    copies = defaultdict(list)
    for path, text in draft.topics().items():
        # Indentation can carry meaning; blank lines and trailing spaces cannot.
        if body := tuple(line.rstrip() for line in parse(text).body.strip().split("\n") if line.strip()):
            copies[body].append(path)
    listed = Indexes(draft.files, draft.base.index).listed()
    heirs: dict[str, str] = {}
    for paths in (paths for paths in copies.values() if len(paths) > 1):
        paths.sort(key=lambda p: (not parse(draft.files[p]).pinned, same_name(p) not in listed, len(p), p))
        kept = paths[:1]
        for copy in paths[1:]:
            merges = ((path, merged(draft.files[path], draft.files[copy])) for path in kept[-RIVALS:])
            heir, text = next(((path, text) for path, text in merges if text), (copy, ""))
            if not text:
                kept.append(copy)
                continue
            with _all_or_nothing(draft):
                draft.write(heir, text)
                draft.delete(copy, say("dream.duplicate_of", path=heir))
                heirs[copy] = heir
    for path, text in redirected(draft, heirs).items():
        with _all_or_nothing(draft):
            draft.write(path, text, tidying=True)


def _describe(draft: Draft) -> None:
    were_bare = []
    for path, text in draft.topics().items():
        topic = parse(text)
        if topic.get("description") or topic.pinned or is_unclosed(text):  # a second head would bury the first
            continue
        if hook := summary(parse(redact(text)).body):
            new = set_field(text, "description", MARKER.sub("…", hook).partition("[REDACTED")[0])
            with _all_or_nothing(draft):
                draft.write(path, new if topic.head is not None else set_field(new, "name", PurePosixPath(path).stem))
                if topic.head is None:
                    were_bare.append(path)
    if were_bare:
        draft.run.notes.append(say("health.given_frontmatter", paths=some_of(were_bare)))


def _repair_dangling(draft: Draft, indexes: Indexes) -> None:
    """A link to a file that was moved, or respelt in another case, follows it. Other dead links go."""
    by_name = defaultdict(list)
    for path in draft.files:
        by_name[same_name(PurePosixPath(path).name)].append(path)
    linked, dead = {link.path for _, _, link in indexes.links()}, set()
    for file, number, link in reversed(indexes.links()):
        if not is_dangling(link.path, draft.files, draft.base):
            continue
        moved = [path for path in by_name[same_name(PurePosixPath(link.path).name)] if path not in linked]
        if len(moved) == 1:
            line, target = indexes.lines[file][number], "../" * file.count("/") + moved[0]
            indexes.lines[file][number] = line[: link.start] + link_to(link.title, target) + line[link.end :]
        else:
            dead.add(link.path)
    known = identity("\n".join(draft.topics().values())) if dead else ""
    indexes.unlink(dead, lambda title, hook: entry_has_fact(title, hook) and identity(hook or title) not in known)


def _merge_entries(_: Draft, indexes: Indexes) -> None:
    """A file gets one entry. What a second one says goes into the first."""
    first: dict[str, tuple[str, int]] = {}
    repeats = []
    for file, number, link in indexes.links():
        line = indexes.lines[file][number]
        is_entry = is_sole_entry(line, link, file) and "#" not in line[link.start : link.end]
        if is_entry and (place := first.setdefault(link.path, (file, number))) != (file, number):
            hook, kept = hook_in(line, link), indexes.lines[place[0]][place[1]]
            indexes.lines[place[0]][place[1]] = kept if hook in kept else f"{kept}; {hook}"
            repeats.append((file, number))
    for file, number in reversed(repeats):
        del indexes.lines[file][number]


def _list_unlisted(draft: Draft, indexes: Indexes) -> None:
    indexes.lines[indexes.main] += [entry_for(path, draft.files[path]) for path in unlisted(draft.files, indexes)]
