"""Cutting text into words. Literals and values come out first, so that their dots and dashes end nothing."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from ...policies.quotes import CJK
from . import literals, quantities, times
from .lexicon import is_known, is_surname, listed, role_of, senses, stem
from .word import Kind, Word

_PLAIN = str.maketrans("‘’“”–、。", "''\"\"-\x1e.", "*\0\u200b\u200c\u200d\u2060\ufeff\u00ad")
_SLOT = 0xF0000
"""A literal or value is replaced by a private character, which counts up from this one."""
_TOKEN = re.compile(
    rf"(?P<slot>[\U000f0000-\U000ffffd])|(?P<chinese>[{CJK}]+)|(?P<latin>[^\W_{CJK}]+(?:'[a-z]+|\+\+|#)?)"
    r"|(?P<stop>[.!?;\n|—]|\s-+\s|->|→|&&)|(?P<pause>[,()\x1e])|(?P<colon>:)|(?P<tick>`)"
)
_NO_ENGLISH = re.compile(r"\d|^[^aeiouy]{3,}$|[^aeiouyn]x$|q(?!u)|[jv]$")
_ENGLISH_ENDING = re.compile(
    r"..(?:ing|ed|ly|tions?|sions?|ments?|ness|ity|ities|able|ible|ive|ous|ful|less|i[sz]e|ify)$"
)
_DEED = re.compile(
    r"(?:'s)? (?:own|review|approve|lead|manage|handle|maintain|sign|prefer|want|say|run|decide)s\b| said\b"
)
_UNDONE = re.compile(r"\bun((?:review|test|check|verifi|encrypt|authenticat|ask|approv|confirm|validat)ed)\b")
_OBJECT = re.compile(r" (?:the|an?|all|any|every|each|your|it|them|this|that|to|with|up|out)\b")


def words_in(text: str) -> list[Word]:
    """Punctuation comes as words too, with the role `stop`, `pause` or `colon`."""
    text = re.sub("[\U000f0000-\U000ffffd]", " ", unicodedata.normalize("NFKC", text).translate(_PLAIN))
    text = _UNDONE.sub(r"without \1", text)
    slots: list[Word] = []
    for pattern, read in _readers():

        def take(found: re.Match[str], read: quantities.Read = read) -> str:
            if len(slots) > 0xFFF0 or (word := read(found)) is None:
                return found[0]
            slots.append(word)
            return f" {chr(_SLOT + len(slots) - 1)} "

        text = pattern.sub(take, text)
    return list(_words(re.sub(r"(?i)\b(i\.e|etc|vs)\.", " ", text.replace("e.g.", "such as")), slots))


@cache
def _readers() -> list[tuple[re.Pattern[str], quantities.Read]]:
    """Compiled on first use: a host waits for this module's import at each conversation's start."""
    readers = (*literals.READERS, *times.READERS, *quantities.READERS)
    return [(re.compile(pattern, re.I | re.A), read) for pattern, read in readers]


def without_title_case(label: str) -> str:
    """In a heading such as "Release Schedule", the capitals mark no names."""
    words = re.findall(r"[A-Za-z]{4,}", label)
    if len(words) < 2 or any(word.islower() and not role_of(word) for word in words):
        return label
    return re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0].lower(), label)


def _words(text: str, slots: list[Word]) -> Iterator[Word]:
    tokens, at, in_code, opens = list(_TOKEN.finditer(text)), 0, False, True
    among_chinese = sum(len(token["chinese"] or "") for token in tokens) > 3
    while at < len(tokens):
        token, length = tokens[at], 1
        if token["tick"]:
            in_code, found = not in_code, []
        elif token["slot"]:
            found = [slots[ord(token[0]) - _SLOT]]
        elif token["chinese"]:
            found = list(_chinese(token[0]))
        elif not token["latin"]:
            found = [Word(token[0], "grammar", frozenset(), frozenset(), role=token.lastgroup or "")]
        elif (length := _phrase_length(tokens[at : at + 4])) > 1:
            parts = [part[0].lower() for part in tokens[at : at + length]]
            word = _word("_".join(parts))
            found = [replace(word, gives=word.gives | {sense for part in parts for sense in senses(part)})]
        else:
            found = [_latin(token, opens, among_chinese)]
        yield from (replace(word, in_code=True) if in_code else word for word in found)
        opens = bool(token["stop"] or token["colon"] or token[0] == "(") or (opens and bool(token["tick"]))
        at += length


def _phrase_length(tokens: list[re.Match[str]]) -> int:
    parts = [token[0].lower() for token in tokens]
    return next((length for length in range(len(parts), 1, -1) if is_known("_".join(parts[:length]))), 1)


def _word(text: str, kind: Kind | None = None) -> Word:
    role = role_of(text)
    if kind is None:
        is_word = role in ("", "removes") or (len(senses(text)) > 1 and (role == "hedges" or text.endswith("_than")))
        kind = "common" if is_known(text) else "rare"
        kind = "name" if stem(text) in listed("names") else "general" if stem(text) in listed("general") else kind
        kind = kind if is_word and (len(text) > 1 or not text.isascii()) else "grammar"
    characters = () if text.isascii() or kind == "grammar" else text
    return Word(text, kind, senses(text), senses(text).union(characters), role="" if kind == "name" else role)


def _latin(token: re.Match[str], opens: bool, among_chinese: bool) -> Word:
    spelt, after = token[0], token.string[token.end() : token.end() + 16]
    word = _word(spelt.lower() if role_of(spelt.lower()) else spelt.lower().removesuffix("'s"))
    if spelt == "US":
        return _word("usa", "name")
    if word.kind == "grammar":
        is_name = spelt in ("Go", "IT", "Will") and not opens
        return _word(word.text, "name") if is_name else word
    if word.kind == "rare" and (among_chinese or _NO_ENGLISH.search(word.text) or not spelt[1:].islower()):
        return _word(word.text, "name") if spelt.isascii() else word
    if not spelt[0].isupper() or spelt.removesuffix("s").isupper():
        return word
    if not opens or (_DEED.match(after) and word.text not in ("team", "everyone", "staging", "production")):
        return _word(word.text, "name")
    is_unlike_a_name = word.kind != "rare" or _ENGLISH_ENDING.search(word.text) or _OBJECT.match(after)
    return word if is_unlike_a_name else _word(word.text, "opener")


def _chinese(run: str) -> Iterator[Word]:
    """The known words, longest first, the names of people, and the other characters one by one."""

    def known(at: int) -> str:
        return next((run[at:end] for end in range(min(at + 6, len(run)), at + 1, -1) if is_known(run[at:end])), "")

    at = 0
    while at < len(run):
        text, is_name = known(at), False
        if not text and run[at] in "老小阿" and is_surname(run[at + 1 : at + 2] or "-") and not known(at + 1):
            text, is_name = run[at : at + 2], True
        elif not text and is_surname(run[at]):
            end = at + 1
            while end < min(at + 3, len(run)) and not known(end) and (not is_known(run[end]) or run[end] in "小大"):
                end += 1
            text, is_name = run[at:end], end > at + 1
        elif len(text) == 2 and len(known(at + 1)) > 2:
            text = ""
        word = _word(text or run[at], "name" if is_name else None)
        yield word
        at += len(word.text)
