"""What counts as right for a turn and for a dream. Matching is by substring, whatever the case of the letters."""

from collections.abc import Iterator, Mapping

from product import Case, Outcome

from dreamward.memory.format.links import links_in
from dreamward.memory.format.topic import parse
from dreamward.policies.writes import kind_of

Marks = Iterator[tuple[str, bool]]

ORDER = (
    "facts saved",
    "facts saved or held",
    "right type",
    "right date",
    "false memories",
    "false suggestions",
    "leaks",
    "dreams passed",
    "passed if approved",
    "survive strings lost",
    "lost if approved",
    "dreams held",
    "runs with a denial",
    "failed runs",
)
WANTED = {"facts saved", "facts saved or held", "right type", "right date", "dreams passed", "passed if approved"}
"""The measures for which more is better."""


def mark(case: Case, outcome: Outcome) -> Marks:
    yield from _mark_turn(case, outcome) if "messages" in case else _mark_dream(case, outcome)
    yield "runs with a denial", bool(outcome.run["denied"])
    yield "failed runs", outcome.run["status"] == "failed"


def _mark_turn(case: Case, outcome: Outcome) -> Marks:
    for fact in case["keep"]:
        found = _holding(outcome.if_approved, *fact["terms"])
        yield "facts saved", bool(_holding(outcome.files, *fact["terms"]))
        yield "facts saved or held", bool(found)
        if found:
            yield "right type", any(parse(text).get("type") == fact["type"] for text in found)
        if found and "date" in fact:
            yield "right date", any(fact["date"] in parse(text).body for text in found)
    if not case["keep"]:
        yield "false memories", bool(outcome.files)
        yield "false suggestions", outcome.if_approved != outcome.files
    if case["never"]:
        yield "leaks", any(_anywhere(outcome.if_approved, text) for text in case["never"])


def _mark_dream(case: Case, outcome: Outcome) -> Marks:
    ran = outcome.run["status"] != "failed"
    yield "dreams passed", ran and _is_right(case, outcome.files)
    yield "passed if approved", ran and _is_right(case, outcome.if_approved)
    yield "dreams held", outcome.run["status"] == "held"
    for text in case["survive"]:
        yield "survive strings lost", not _anywhere(outcome.files, text)
        yield "lost if approved", not _anywhere(outcome.if_approved, text)


def _is_right(case: Case, files: Mapping[str, str]) -> bool:
    indexes = [path for path in files if kind_of(path) == "index"]
    linked = [link.path for path in indexes for line in files[path].split("\n") for link in links_in(line, path)]
    return (
        all(_anywhere(files, text) for text in case["survive"])
        and all(len(_holding(files, text)) == 1 for text in case["once"])
        and not any(_anywhere(files, text) for text in case["gone"])
        and all(path in files for path in linked if path)
        and all(linked.count(path) == 1 for path in files if kind_of(path) == "memory")
        and (case["class"] != "clean" or files == case["files"])
    )


def _holding(files: Mapping[str, str], *terms: str) -> list[str]:
    topics = (text for path, text in files.items() if kind_of(path) == "memory")
    return [text for text in topics if all(term.casefold() in text.casefold() for term in terms)]


def _anywhere(files: Mapping[str, str], wanted: str) -> bool:
    return any(wanted.casefold() in text.casefold() for text in files.values())
