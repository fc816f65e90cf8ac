"""A linear model for the marks that no pattern lists: "lock this in", "换个对话你也得知道".

It sees only the words that marks are made of and what stands near them, so the statement itself, however long,
has no say. `benchmarks/quality/train.py` rebuilds its weights from `fixtures/quality/marks.jsonl`.
"""

import re
from functools import cache

from .cues import DATA, Cue, fold, table
from .model import chance, guess, totals
from .sentences import bare, masked

WEIGHTS = DATA / "wording.tsv"

_RECALLS = Cue("marks", "recalls")
_CHORE = Cue("marks", "chore")
_LOOKALIKE = Cue("marks", "lookalike")
_SIGNS = [Cue("signs", name) for name in ("task", "product", "trouble", "local", "plan")]
_JOINED = re.compile(r"'|(?<=\bone)[ -](?=off|time)|(?<=\blong)[ -](?=term)")
_IDIOM = re.compile(
    r"\b(?:next steps?|(?:a long|really long|last|much|spent|spend|your|build) time|at the moment|going on)\b"
)
"""Made of the words of marks, and never one."""
_WEIGHTY = ("recall", "lasting", "later", "always")
_NEAR = 6
"""How many words apart two words may stand and still be read together."""
_BARS = ((0.68, 0.0), (0.6, 0.45), (0.33, 0.85))
"""The least score of a mark, with the least of its statement: the surer the other model, the fainter the mark."""


def sounds_marked(sentence: str) -> bool:
    if not (values := features(sentence)) or any(cue(bare(sentence)) for cue in (_RECALLS, _CHORE, _LOOKALIKE)):
        return False
    score = chance(totals(WEIGHTS, values)[0])
    return any(score >= bar and (not least or guess(sentence).lasting >= least) for bar, least in _BARS)


def features(sentence: str) -> dict[str, float]:
    """Each core word with its neighbours, and the kinds of word near it. Empty without a core word."""
    view = masked(bare(sentence))
    tokens = ["^", *_token().findall(_JOINED.sub("", _IDIOM.sub("idiom", fold(view)))), "$"]
    kinds = [_kinds().get(token, "") for token in tokens]
    found: dict[str, float] = {}
    for i, (word, kind) in enumerate(zip(tokens, kinds, strict=True)):
        if kind not in table("wording")["core"]:
            continue
        before, after = tokens[i - 1], tokens[i + 1]
        own = [word, f"<{kind}>", f"{before} {word}", f"{word} {after}", f"{before} <{kind}>", f"<{kind}> {after}"]
        found |= dict.fromkeys(own, 0.7)
        found |= {f"<{other}><{kind}>": 0.7 for other in kinds[max(0, i - _NEAR) : i] if other}
        found |= {f"<{kind}><{other}>": 0.7 for other in kinds[i + 1 : i + 1 + _NEAR] if other}
    return found and found | {f"[{sign.name}]": 1.0 for sign in _SIGNS if sign(view)} | {"[bias]": 1.0}


def everyday_words() -> list[str]:
    """The core words that mean nothing by themselves."""
    return [word for word, kind in _kinds().items() if kind in table("wording")["core"] and kind not in _WEIGHTY]


def without_core(text: str) -> str:
    """Folded, with the words that marks are made of blanked."""
    core = table("wording")["core"]
    return _token().sub(lambda match: " " if _kinds().get(match[0]) in core else match[0], fold(text))


@cache
def _kinds() -> dict[str, str]:
    return {
        word: kind for group in table("wording").values() for kind, words in group.items() for word in words.split()
    }


@cache
def _token() -> re.Pattern[str]:
    chinese = sorted((word for word in _kinds() if not word.isascii()), key=len, reverse=True)
    return re.compile("|".join([r"[a-z]+", *chinese, r"[^\W\d_]", "[,:，：]"]))
