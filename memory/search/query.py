"""The terms of a query or a prompt. Its text is only ever cut into words, so none of it is syntax."""

from .index import Index
from .words import marks, pairs, runs, script_of, singles, stems_of

MOST_CHARACTERS = 8000
MOST_TERMS = 600


class Term:
    def __init__(self, stem: str, role: str, place: int) -> None:
        self.stem, self.place = stem, place
        """Neighbours in the text have neighbouring places."""
        self.role = role
        """`word`, `mark`, `grammar`, `seam` (two characters, of which one is grammar) or `character`."""


def ends_of(text: str) -> str:
    """Of a very long text, only the two ends are read."""
    half = MOST_CHARACTERS // 2
    return f"{text[:half]}\n{text[-half:]}" if len(text) > MOST_CHARACTERS else text


def terms_in(index: Index, text: str) -> list[Term]:
    """In their order, each once."""
    text = ends_of(text)
    said = runs(text)
    pieces = {piece for run in said for piece in (*pairs(run), *(run if script_of(run[0]) else ()))}
    grammar = {word for (word,) in index.rows("SELECT word FROM grammar WHERE word", list(pieces))}
    stems = stems_of([run for run in said if not script_of(run[0])])
    found = [Term(mark, "mark", -2) for mark in marks(text)]
    place = 0
    for run in said:
        if run in stems:
            found.append(Term(stems[run], "grammar" if run in grammar else "word", place))
        else:
            found += _unspaced(run, grammar, place)
        place += 1 if run in stems else len(run) + 1
    terms: dict[str, Term] = {}
    for term in found:
        if term.stem not in terms or (term.role == "word" and terms[term.stem].role != "word"):
            terms[term.stem] = term
    kept = list(terms.values())
    return kept if len(kept) <= MOST_TERMS else kept[: MOST_TERMS // 2] + kept[-MOST_TERMS // 2 :]


def _unspaced(run: str, grammar: set[str], place: int) -> list[Term]:
    """Without a dictionary, the little words are all that shows where the others begin and end."""
    is_little = [character in grammar or script_of(character) == "hiragana" for character in run]
    for at in range(len(run) - 1):
        if run[at : at + 2] in grammar:
            is_little[at] = is_little[at + 1] = True
    terms = []
    for at, pair in enumerate(pairs(run)):
        little = is_little[at : at + 2]
        terms.append(Term(pair, "grammar" if all(little) else "seam" if any(little) else "word", place + at))
    for at, character in enumerate(singles(run)):
        if not is_little[at]:
            is_alone = all(is_little[max(at - 1, 0) : at] + is_little[at + 1 : at + 2])
            terms.append(Term(character, "word" if is_alone else "character", place + at))
    return terms
