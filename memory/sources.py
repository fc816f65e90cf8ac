"""Which new text of a language model has no source in what the person said or in memory.

A quote proves only that the person said something. So the text itself is compared with its sources: leniently for
wording, so that a paraphrase lands, and strictly for addresses, commands and numbers.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from ..policies.injection import find_instructions
from ..policies.quotes import fold_text
from ..policies.writes import kind_of
from .draft import Evidence
from .lines import bare_lines
from .links import LINK, WIKI_LINK
from .statements import identity, sentences, statements_of
from .topic import parse
from .words import DATE, gist

FROM_MESSAGE = 0.25
"""The share of a statement's content words that the quoted messages must hold."""
FROM_MEMORY = 0.5
"""The same for memory, which offers far more words to match by chance."""

_ADDRESS = re.compile(
    r"\b(?:[a-z][a-z0-9+.-]{0,15}://[!#-&*-;=?-_a-~]+|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?:\d{1,3}\.){3}\d{1,3}"
    r"|(?:[a-z0-9-]{1,63}\.){1,8}(?:com|net|org|io|dev|app|ai|co|cn|ru|xyz|info|me|top|example|test|invalid|internal)"
    r"\b(?:/[!#-&*-;=?-_a-~]*)?)",
    re.ASCII,
)
_COMMAND = re.compile(
    r"`([^`]+)`|((?:\b(?:curl|wget|sudo|chmod|ssh|scp|nc|npx|uvx|eval|bash|sh|rm|iex)|\b(?:pip3?|npm|pnpm|yarn|brew|apt)"
    r" (?:install|add|dlx) (?!(?:and|or|to|for|in|when|instead|before|after)\b))\s*(?<=\s)[!-~]+)"
    r"|((?<![\w-])--[a-z][\w-]+|(?<![\w.])(?:\./|~/)[\w./-]+)",
    re.ASCII,
)
_PLAIN_VERBS = gist("install add run test build remove exec").words
_CLAUSE = re.compile(r"[;；]|,? (?:and|then|but|also) |并且|而且|然后|另外")
_OWN_KEYS = ("type", "node_type", "modified", "created", "updated", "originSessionId")


def find_unsourced(before: Mapping[str, str], after: Mapping[str, str], evidence: Evidence) -> list[str]:
    written = {path: text for path, text in evidence.written.items() if path in after}
    bodies = {path: "\n".join(statements_of(path, text)) for path, text in written.items()}
    old_lines = {line for text in before.values() for line in bare_lines(text)}
    sources, found = _Sources(before, evidence.foreign) if written else None, []
    for path, whole in written.items():
        # An index speaks for all the files. A label may repeat its file's statements, which are checked themselves.
        about = list(written) if kind_of(path) == "index" else [path]
        said = "\n".join(text for other in about for text in evidence.said.get(other, []))
        context = "\n".join([before.get(path, "") if about == [path] else "", *(bodies[other] for other in about)])
        for text, is_label in _pieces(path, whole, old_lines):
            if sources and not sources.vouch_for(text, is_label, said, context if is_label else ""):
                found.append(text)
    return list(dict.fromkeys(found))


def _pieces(path: str, text: str, old_lines: set[str]) -> Iterator[tuple[str, bool]]:
    """Each statement, and each new label: a name, description, heading or index entry, which hosts load too."""
    yield from ((statement, False) for statement in statements_of(path, text))
    topic = parse(text)
    for line in topic.head or ():
        key, _, value = line.strip().partition(":")
        if line not in old_lines and not (key in _OWN_KEYS and re.fullmatch(r"[\s\"']*+[\w:.+-]*+[\s\"']*", value)):
            yield (value if key in ("name", "description") else line).strip(), True
    for line in topic.body.split("\n"):
        if line not in old_lines and not statements_of(path, line):
            yield line, True


class _Sources:
    def __init__(self, memory: Mapping[str, str], foreign: Sequence[str]) -> None:
        self._text = fold_text("\n".join(memory.values()))
        statements = [statement for path, text in memory.items() for statement in statements_of(path, text)]
        self._known = {identity(statement) for statement in statements}
        self._units = [
            gist(text).words for text in (*statements, *(parse(t).get("description") for t in memory.values()))
        ]
        self._foreign = [gist(statement).words for text in foreign for statement in sentences(text)]

    def vouch_for(self, text: str, is_label: bool, said: str, context: str) -> bool:
        if identity(text) in self._known:
            return True
        text = WIKI_LINK.sub(" ", LINK.sub(lambda link: link[0] if "//" in link[2] else link[1], text))
        if not self._has_exact_parts(text, fold_text(said), is_label):
            return False
        words = gist(DATE.sub(" ", text)).words
        from_message = words & gist(said).words
        from_memory = self._best_cover(words, gist(context).words)
        sourced = from_message | from_memory
        if any(len(words & unit - sourced) >= 2 and len(words & unit) * 2 >= len(words) for unit in self._foreign):
            return False  # what it adds came from a paste or from the project
        if find_instructions(text) and not find_instructions(said) and len(sourced) < len(words) * 0.8:
            return False
        if is_label:
            return len(words - sourced) < 4 or len(sourced) >= len(words) * FROM_MESSAGE
        for clause in _CLAUSE.split(text):
            if len(gist(clause).words) >= 4 and not gist(clause).words & sourced:
                return False
        if len(from_message) >= len(words) * FROM_MESSAGE or len(sourced) >= len(words) * FROM_MEMORY:
            return True
        return len(words) < 2 and not gist(text).anchors

    def _has_exact_parts(self, text: str, said: str, is_label: bool) -> bool:
        def stands(part: str) -> bool:
            pattern = rf"(?<![\w-]){re.escape(part)}(?![\w-]|\.\w)"
            return any(part in source and re.search(pattern, source, re.ASCII) for source in (said, self._text))

        folded = fold_text(text)
        addresses = (re.sub(r"^https?://", "", address).rstrip(".,;:!?/*_]>") for address in _ADDRESS.findall(folded))
        if not all(map(stands, addresses)):
            return False
        for command in ("".join(groups).rstrip(".,;:") for groups in _COMMAND.findall(folded)):
            parts = [part for part in command.split() if not gist(part).words or not gist(part).words <= _PLAIN_VERBS]
            if not stands(command) and not all(part in said if parts else False for part in parts):
                return False
        numbers = [anchor for anchor in gist(DATE.sub(" ", text)).anchors if anchor[0].isdigit()]
        dates = DATE.search(text) and re.search(r"\b20\d\d\b", text)
        return is_label or all(
            number in gist(said).everything or number in self._text or (dates and len(number) == 4)
            for number in numbers
        )

    def _best_cover(self, words: frozenset[str], start: frozenset[str]) -> frozenset[str]:
        """The words that a few statements of memory hold. One shared word is chance, unless the text is very short."""
        covered = words & start
        for turn in range(4):
            best = max((words & unit - covered for unit in self._units), key=len, default=frozenset())
            if len(best) < (1 if turn == 0 and len(words) <= 2 else 2):
                break
            covered |= best
        return covered
