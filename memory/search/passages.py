"""A file in pieces that a model can read whole, and the piece to show for a query."""

import re

from .index import Entry
from .words import pairs, runs, script_of, stems_of

LENGTH = 600
MOST = 200
SNIPPET = 240

_SENTENCE = re.compile(r".+?(?:[.!?](?=\s)|[。！？]|$)|\n\n", re.MULTILINE)


def passages(entry: Entry) -> list[str]:
    """The description leads the first. Of a huge file, the two ends."""
    is_repeated = entry.description.rstrip(".…。") in entry.body
    pieces = _cut(entry.body if is_repeated else f"{entry.description}\n{entry.body}", LENGTH)
    return (pieces if len(pieces) <= MOST else pieces[: MOST // 2] + pieces[-MOST // 2 :]) or [
        entry.title or entry.path
    ]


def nearest(pieces: list[str], query: str) -> str:
    """The first piece of those that hold most of the query's words. A word that few of them hold counts more."""
    if len(pieces) < 2:
        return "".join(pieces)
    worded = [[word for run in runs(text) for word in pairs(run)] for text in (query, *pieces)]
    stems = stems_of([word for words in worded for word in words])
    wanted, *held = ({stems[word] for word in words} for words in worded)
    holders = {stem: sum(stem in stems for stems in held) for stem in wanted}
    scores = [sum(len(stem) / holders[stem] for stem in sorted(wanted & stems)) for stems in held]
    return pieces[scores.index(max(scores))]


def snippet(text: str, query: str) -> str:
    return nearest(_cut(text, SNIPPET), query)


def is_foreign(text: str) -> bool:
    """Whether an English model would miss much of it. A name or a quoted word does not make it so."""
    if text.isascii():
        return False
    letters = [letter for letter in text if letter.isalpha()]
    accented = sum("\x7f" < letter < "\u0250" or "\u1e00" <= letter <= "\u1eff" for letter in letters)
    others = sum(3 if script_of(letter) else 1 for letter in letters if letter > "\x7f") - accented
    return others > 0.2 * len(letters) or accented > 2 + 0.01 * len(letters)


def _cut(text: str, length: int) -> list[str]:
    """Between sentences where it can. An ideograph counts as three letters."""
    pieces, room = list[str](), 0
    for sentence in (" ".join(found.split()) for found in _SENTENCE.findall(text)):
        if not sentence and room < length / 2:  # a paragraph's end
            room = 0
        step = length if sentence.isascii() else length * len(sentence) // len(sentence.encode(errors="replace"))
        for part in (sentence[at : at + step] for at in range(0, len(sentence), step)):
            if (size := len(part.encode(errors="replace")) + 1) > room:
                pieces.append(part)
                room = length
            else:
                pieces[-1] += f" {part}"
            room -= size
    return pieces
