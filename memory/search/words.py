"""Cutting text into the words that are indexed. The prompt hook runs this, so it imports and compiles little."""

import re
import sqlite3

_TOKEN = re.compile(r"\w+(?:\+\+|#(?!\w))?")
_CONTRACTION = re.compile(r"(?<=\w)(?:n't|'(?:s|re|ve|ll|d|m))\b")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_MARK = re.compile(r"(?<![\w#&/])#(\w[\w/-]*)|\[\[([^\[\]|#\n]{1,100})[^\[\]\n]{0,100}\]\]")
_SCRIPTS = (
    ("\u3005", "\u3007", "han"),
    ("\u3040", "\u309f", "hiragana"),
    ("\u30a0", "\u30ff", "katakana"),
    ("\u3400", "\u9fff", "han"),
    ("\uac00", "\ud7af", "hangul"),
    ("\U00020000", "\U000323af", "han"),
    ("\u0e00", "\u0eff", "thai"),
)
LONGEST = 60


def script_of(character: str) -> str:
    """The name of a script in which spaces do not part the words from their neighbours or endings, or ""."""
    if character >= "\u0e00":
        for first, last, name in _SCRIPTS:
            if first <= character <= last:
                return name
    return ""


def runs(text: str) -> list[str]:
    """Lower-case words, and unbroken runs of the scripts above. An identifier comes whole, and then in its parts."""
    found = []
    for token in _TOKEN.findall(_CONTRACTION.sub("", _folded(text))):
        for run in [token] if token.isascii() else _by_script(token):
            if run.isalpha() and (run.islower() or script_of(run[0])):
                found.append(run if script_of(run[0]) else run[:LONGEST])
                continue
            parts = _PART.findall(run) if run.isascii() else run.split("_")
            whole = run.replace("_", "").replace("++", "pp").replace("#", "sharp")
            found += [word.lower()[:LONGEST] for word in (whole, *(parts if len(parts) > 1 else ())) if word]
    return found


def pairs(run: str) -> list[str]:
    """A word itself; of a run without spaces, each two neighbouring characters."""
    return [run[at : at + 2] for at in range(len(run) - 1)] if len(run) > 2 and script_of(run[0]) else [run]


def singles(run: str) -> list[str]:
    """The characters of a run that can be words alone: any ideograph, and a Korean syllable before its endings."""
    script = script_of(run[0]) if len(run) > 1 else ""
    return list(run) if script == "han" else [run[0]] if script == "hangul" else []


def marks(text: str) -> list[str]:
    """One term for each `#tag` and `[[link]]`, which no ordinary word equals."""
    found = _MARK.findall(_folded(text)) if "#" in text or "[[" in text else []
    return [f"tag0{_joined(tag)}0" if tag else link_mark(link) for tag, link in found]


def link_mark(target: str) -> str:
    return f"link0{_joined(_folded(target).rpartition('/')[2].removesuffix('.md'))}0"


def _joined(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))[:LONGEST]


def _folded(text: str) -> str:
    """Without accents and differences of width."""
    if text.isascii():
        return text
    import unicodedata

    apart = unicodedata.normalize("NFKD", text.replace("’", "'").replace("ß", "ss"))
    return unicodedata.normalize("NFC", apart.translate(dict.fromkeys(range(0x300, 0x370))))


def _by_script(token: str) -> list[str]:
    scripts = list(map(script_of, token))
    starts = [at for at in range(len(token)) if not at or scripts[at] != scripts[at - 1]]
    return [token[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def stems_of(words: list[str]) -> dict[str, str]:
    """Each word's stem, by SQLite's Porter stemmer."""
    stems = {word: word for word in words}
    english = [word for word in stems if word.isascii() and word.isalpha()]
    database = sqlite3.connect(":memory:")
    try:
        database.execute("CREATE VIRTUAL TABLE said USING fts5(words, tokenize='porter ascii', content='')")
        database.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(said, instance)")
        database.execute("INSERT INTO said VALUES (?)", (" ".join(english),))
        for at, stem in database.execute("SELECT offset, term FROM stems"):
            stems[english[at]] = (
                stem[:-1] + "i" if stem[2:].endswith("y") else stem
            )  # or deployment would not meet deploy
        return stems
    finally:
        database.close()
