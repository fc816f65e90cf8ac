"""Finding a mark that runs into its statement with no punctuation: "new house rule no tabs", "别改主分支这是底线"."""

import re

from .cues import Cue, has_cjk
from .marks import content
from .model import guess
from .sentences import bare, masked
from .wording import without_core

_FIRM = Cue("marks", "firm")
_ADDRESSES = Cue("marks", "addresses")
_NOT_A_MARK = [Cue("marks", name) for name in ("recalls", "chore", "lookalike", "tool_rule")]
_NOT_LASTING = [Cue("signs", name) for name in ("task", "product", "trouble", "plan", "for_now")]

_BREAK = re.compile(r" |(?<![ -~])|(?![ -~])")
_BAR = 0.35
"""The score that the rest must have by itself."""
_REACH = 12
"""How many words, or Chinese characters, the mark may have."""


def runs_on(sentence: str) -> bool:
    """Whether it starts or ends with words that say nothing but that it is to last."""
    view = masked(bare(sentence)).rstrip(".!。！")
    if not _FIRM(view) or any(cue(view) for cue in _NOT_A_MARK):
        return False
    cuts = [match.start() for match in _BREAK.finditer(view)]
    parts = [(view[:at], view[at:]) for at in cuts[:_REACH]] + [(view[at:], view[:at]) for at in cuts[-_REACH:]]
    statements = (rest for run, rest in parts if _is_a_mark(run.strip()) and content(rest))
    return any(guess(rest).lasting >= _BAR for rest in statements) and not any(cue(view) for cue in _NOT_LASTING)


def _is_a_mark(run: str) -> bool:
    is_long = len(run) >= 4 if has_cjk(run) else run.count(" ") >= 1
    return is_long and _FIRM(run) and _ADDRESSES(run) and not content(without_core(run))
