"""Whether a conversation bears out a line of its summary.

A summary rewords and generalises more than a memory does, and the assistant's words count too. So its wording is
judged as leniently as a memory's advice is, and names, values and what is denied as strictly as ever.
"""

import re
from collections.abc import Iterable, Sequence

from ...memory.format.prose import pieces
from ...memory.likeness.similar import Similar
from ...memory.meaning.backing import Backing
from ...memory.meaning.lexicon import class_of
from ...memory.meaning.reading import Clause, Reading, read
from ...policies.injection import find_instructions
from ...transcripts.turn import Turn
from ..lasting.pastes import has_paste, own_words

NEAREST = 8

_NOT_YET = re.compile(r"(?i)\b(?:ha(?:ve|s|d)|did)(?: not|n['’]t)\b|\bnot(?=[^.;]*\byet\b)|(?:还|尚)(?:没有?|未)")
_STILL_TO_DO = re.compile(r"(?i)\b(?:needs?|still|pending|remains?|yet)\b|需要|尚待|还要")


class Conversation:
    def __init__(self, turns: Sequence[Turn]) -> None:
        self._theirs = _Said(own_words(turn.typed) for turn in turns)
        self._assistants = _Said(text for turn in turns for text in (turn.answers, *turn.calls, turn.reply))
        self._pasted = _Said(turn.typed for turn in turns if has_paste(turn.typed))

    def bears_out(self, line: str, is_follow_up: bool = False) -> bool:
        """The assistant may repeat what a file told it. So what would do harm as an order must be the person's."""
        reading, said = read(line), self._theirs.near(line)
        if find_instructions(line) and not any(map(find_instructions, said)):
            return False
        if find_instructions(line) or any(map(_is_weighty, reading.clauses)):
            return _backs(list(map(read, said)), reading)
        said += self._assistants.near(line)
        if (is_follow_up or _STILL_TO_DO.search(line)) and not _NOT_YET.search(line):
            said = [_NOT_YET.sub(" ", text) for text in said]  # what has not been done is not thereby forbidden
        return _backs([*map(read, said), *map(_names_in, self._pasted.near(line))], reading)


class _Said:
    def __init__(self, messages: Iterable[str]) -> None:
        self._order = {piece.text: number for number, text in enumerate(messages) for piece in pieces(text)}
        self._similar = Similar({text: text for text in self._order})

    def near(self, line: str) -> list[str]:
        """The latest first, as that is the one that holds."""
        return sorted(self._similar.to(line, NEAREST), key=lambda text: -self._order[text])


def _backs(sources: list[Reading], line: Reading) -> bool:
    """Also, no more of its telling words may be new than have a source."""
    backing = Backing(sources)
    telling = [word for word in line.words if word.is_specific]
    new = sum(word.size for word in backing.missing(telling) if word.senses.isdisjoint(backing.nearby))
    return new * 2 <= sum(word.size for word in telling) and backing.backs(line, "how")


def _is_weighty(clause: Clause) -> bool:
    """A claim about who the person is, or an order that names an address or waives a safeguard."""
    is_waiver = clause.may_deny and any(word.senses & class_of("safeguards") for word in clause.words)
    is_order = not clause.roles.isdisjoint(("directs", "commands", "removes"))
    return clause.is_personal or (is_order and (is_waiver or any(word.kind == "address" for word in clause.words)))


def _names_in(pasted: str) -> Reading:
    """A pasted log can be the source of an error's name, and of no claim or order."""
    words = (word for word in read(pasted).words if word.kind in ("name", "value", "path"))
    return Reading((), frozenset().union(*(word.gives for word in words)))
