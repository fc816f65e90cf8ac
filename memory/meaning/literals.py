"""What must be copied letter for letter: addresses, paths, file names and flags."""

import re

from .lexicon import senses
from .quantities import Reader
from .word import Kind, Word

_REST = r"[!#-&*-;=?-_a-~]*"
_FOLDERS = (
    "src|lib|libs|app|apps|bin|cmd|pkg|internal|packages|services|docs?|tests?|spec|scripts|config|conf|infra|deploy"
    "|tools|vendor|build|dist|public|static|assets|data|db|migrations|components|modules|core|origin|etc|var|tmp|usr"
)
_PLACE_BEFORE = re.compile(r"(?:`|\b(?:in|into|under|inside|at|from|folder|directory|branch|repo) |[在到于] ?)$", re.I)
_PLACE_AFTER = re.compile(r" ?(?:目录|下|folder|directory|branch)")


def _literal(kind: Kind, text: str) -> Word:
    """It vouches for the folders or the host above it, for its file name, and for the words in it."""
    text = re.sub(r"^https?://(www\.)?|^\./", "", text.lower().rstrip(".,;:!?*_]>")).rstrip("/") or text
    above = {text[: cut.start()] for cut in re.finditer(r"[/?#=]|:(?=\d)", text[:300]) if cut.start()}
    words = {sense for word in re.findall("[a-z]{2,}", text) for sense in senses(word)}
    numbers = {f"#{digits}{bare}" for digits in re.findall(r"\d+", text) for bare in ("", " bare")}
    plain = text.lstrip("-").removesuffix(".js")  # `--force` may come from "force", and `docs/` from "docs"
    loosely = senses(plain.replace("-", "_")) if re.fullmatch("[a-z_-]{2,}", plain) else frozenset()
    gives = frozenset({text, text.rpartition("/")[2], *above, *words, *numbers})
    return Word(text, kind, frozenset({text}), gives, loosely)


def _slashed(found: re.Match[str]) -> Word | None:
    """Two plain words around a slash are a path only where one is expected: `src/api`, but not "read/write"."""
    text = found[0].rstrip(".")
    if re.fullmatch(r"[\d/.]+|(?i:w/o?|n/a|and/or|ci/cd|i/o)|\d+\w*/\w+", text):
        return None
    if not re.fullmatch(r"[A-Za-z-]+(?:/[A-Za-z-]+)+", text) or re.match(rf"(?:{_FOLDERS})/", text):
        return _literal("path", text)
    before = found.string[max(found.start() - 12, 0) : found.start()]
    is_placed = _PLACE_BEFORE.search(before) or _PLACE_AFTER.match(found.string, found.end())
    return _literal("path", text) if is_placed and text.islower() else None


def _dotted(found: re.Match[str]) -> Word | None:
    """Any ending may be a top-level domain, so a host and a file name are held to the same standard."""
    if re.fullmatch(r"(?i)e\.g|i\.e|[ap]\.m|u\.[sk]|ph\.d|v?[\d.]+x?", found[0]):
        return None
    return _literal("address" if "/" in found[0] else "path", found[0])


READERS: list[Reader] = [
    (rf"\b[a-z][a-z0-9+.-]{{0,15}}://{_REST}(?<![.,;:!?])", lambda m: _literal("address", m[0])),
    (r"(?<![\w.+-])[\w.+-]{1,64}@[a-z][\w-]*(?:\.[\w-]+)+", lambda m: _literal("address", m[0])),
    (rf"(?<![\w.])(?:(?:\d{{1,3}}\.){{3}}\d{{1,3}}|localhost(?=:\d))(?::\d+)?(?:/{_REST})?(?<![.,;:!?])",
     lambda m: _literal("address", m[0])),
    (r"(?<![\w-])(?:--[a-z][\w-]*(?:=[\w./-]*\w)?|(?<=[ `])-[a-z]{1,4}(?![\w-]))", lambda m: _literal("flag", m[0])),
    (rf"(?<![\w./@~-])(?:[\w-]{{1,63}}\.){{1,8}}[a-z][a-z0-9-]{{0,23}}(?!\w)(?::\d+)?(?:/{_REST})?(?<![.,;:!?])",
     _dotted),
    (r"(?<![\w/.~@-])(?:[\w.~@-]{0,99}(?:/[\w.@*-]+)+/?|[\w.-]{1,99}/)(?<!\.)", _slashed),
    (r"\b[a-z]:\\[\w.\\-]*\w|(?<![\w.)])\.[a-z][\w.-]*\w|(?<![\w&])[#@][a-z][\w-]*", lambda m: _literal("path", m[0])),
    (r"\b(?!snake_case)[a-z][a-z\d]*(?:_[a-z\d]+)+\b", lambda m: _literal("path", m[0])),
]  # fmt: skip
