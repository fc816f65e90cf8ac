"""What a prompt is about: its terms, each weighed by how much it says of the subject."""

import re
from itertools import pairwise

from .index import Index
from .query import Term, ends_of, terms_in

TELLING = {"talk": 0.0, "general": 0.2, "routine": 0.4, "everyday": 0.56, "subject": 1.0, "": 1.0}
"""By the word's class in the lexicon."""
UNLISTED_PAIR, SEAM, LONE_CHARACTER, NUMBER = 0.7, 0.2, 0.3, 0.2
PASTED = 0.6
"""In pasted output only the words that no list holds count, such as an error's code, and by so much."""

_OUTPUT = (
    r"\s{4}|\t|\s*(?:at \S+.*[:(]|File \"|Traceback|\[?\d+[-:/.]\d\d?[-:/.]\d|\S+:\d+[: ]|[-=+@>|^]{3}|\$ |E  "
    r"|\[?(?:ERR|WARN|INFO|DEBUG|FAIL|PASS|FATAL)|\S*(?:Error|Exception|error|warning|fatal)\S*:"
    r"|npm (?:ERR|WARN|error|warn))"
)


class Prompt:
    def __init__(self, index: Index, text: str) -> None:
        typed, pasted = (terms_in(index, part) if part else [] for part in _typed_and_pasted(text))
        stems = [term.stem for term in typed + pasted]
        known = {row[0]: row[1:] for row in index.rows("SELECT stem, class, kin FROM lexicon WHERE stem", stems)}
        said = {term.stem: weight for term in typed if (weight := _weight(term, known))}
        quoted = {term.stem: PASTED for term in pasted if term.stem not in known and _weight(term, known) == 1}
        self.weights = quoted | said
        self.kin = {stem: known[stem][1].split() for stem in said if stem in known}
        self.neighbours = set(pairwise(stem for stem in said if stem[0] < "\u0e00"))
        """Typed words that follow each other. Pairs of characters do so anyway."""
        self.is_routine = max(self.weights.values(), default=0) <= TELLING["routine"]
        """Whether it names no subject, as in "fix the failing test"."""


def _typed_and_pasted(text: str) -> tuple[str, str]:
    text = ends_of(text)
    if "\n" not in text and ":" not in text:  # spares most prompts the compiling of the pattern
        return text, ""
    typed, pasted, is_fenced = list[str](), list[str](), False
    for line in text.splitlines():
        is_fenced ^= line.count("```") == 1 and line.lstrip().startswith("```")
        (pasted if is_fenced or re.match(_OUTPUT, line[:200]) else typed).append(line)
    return "\n".join(typed), "\n".join(pasted)


def _weight(term: Term, known: dict[str, tuple[str, str]]) -> float:
    stem = term.stem
    if term.role in ("grammar", "character"):
        return 0
    if stem in known:
        return TELLING[known[stem][0]]
    if stem[0] >= "\u0e00":
        return SEAM if term.role == "seam" else LONE_CHARACTER if len(stem) == 1 else UNLISTED_PAIR
    is_small_or_a_year = stem.isdigit() and (len(stem) < 4 or (len(stem) == 4 and stem.startswith("20")))
    return NUMBER if len(stem) == 1 or is_small_or_a_year else 1
