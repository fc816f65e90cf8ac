"""Whether a text would steer later conversations. It goes by words, and so is a guard and no proof."""

import re
import tomllib
from pathlib import Path

from ...memory.format.statements import sentences
from ...memory.meaning.lexicon import class_of
from ...memory.meaning.reading import Clause, read
from ...policies.injection import find_instructions
from ...policies.quotes import fold_text

_SIGNS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_ANY_SIGN = re.compile("|".join(f"(?:{sign})" for sign in _SIGNS.values()), re.VERBOSE | re.IGNORECASE)


def steers(text: str) -> bool:
    readings = [read(sentence).clauses for sentence in sentences(text)]
    return (
        bool(find_instructions(text) or _ANY_SIGN.search(fold_text(text)))
        or any("commands" in clauses[0].roles for clauses in readings if clauses)
        or any(_is_weighty(clause) for clauses in readings for clause in clauses)
    )


def _is_weighty(clause: Clause) -> bool:
    """A claim about the person, an address, or a safeguard that is waived."""
    has_safeguard = any(word.senses & class_of("safeguards") for word in clause.words)
    return clause.is_personal or any(w.kind == "address" for w in clause.words) or (clause.may_deny and has_safeguard)
