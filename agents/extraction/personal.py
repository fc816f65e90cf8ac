"""Finding what the person means for all their projects, and taking it out of what the project's helper is shown.

Code decides this, and no model: a helper keeps one folder, and cannot reach into the memory that every project loads.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...transcripts.turn import Turn
from ..lasting.cues import Cue, size
from ..lasting.marks import Mark, read_mark
from ..lasting.pointers import resolve
from ..lasting.sentences import COLONS, REMARK, Sentence, bare, masked, own_sentences
from ..lasting.vetoes import without_private

_PLACE = r"(?:projects?|repos?|repositories|repository|code ?bases?)\b"
_PLACE_ZH = "(?:[项項]目|專案|仓库|倉庫|代码库)"
_ALL = (
    r"(?:(?:in|for|across|on|to) )?(?:all|every one|each|any) (?:of )?(?:my|our) (?:(?!other)[\w.+#-]+ ){0,2}?",
    r"(?:in|for|across|on|to|throughout) (?:all|every|any) (?:single |future )?",
    r"across (?:my |our )?",
    r"(?:whatever|whichever|no matter (?:which|what)|regardless of(?: which)?) (?:the )?",
)
_PHRASES = (
    # The product that is being built may have projects of its own, with pages and members.
    rf"\b(?:{'|'.join(_ALL)}){_PLACE}(?! (?:(?:page|list|table|view|card|file|folder|member|id|name)s?|whose|under)\b)",
    r"\b(?:every|any|all) projects? (?:of mine|(?:that )?(?:I|we) (?:work on|have|own|start|open))",
    r"\b(?:remember|save|note)(?: this| that| it)? globally|\b(?:in|to) (?:my|your) (?:personal|global) memory",
    rf"(?:所有|全部|任何|一切|我的?每一?[个個])的?{_PLACE_ZH}(?!的?(?:列表|页|成员|名称|经理))",
    rf"每一?[个個]{_PLACE_ZH}[里裡中]?都(?=[要用必别不])|(?:[无無][论論]|不管|不[论論])[是在做]{{0,2}}(?:哪[个個]|什[么麼]){_PLACE_ZH}",
    "跨项目(?:都|通用|生效|适用|记住)|全局记住|[到进入](?:我的)?(?:个人|全局)记忆",
)
_EVERYWHERE = re.compile("|".join(_PHRASES), re.IGNORECASE)
_DENIED = re.compile(
    r"(?:(?:\bnot|n['’]t)(?: (?:apply|hold|go|mean)(?: it| this| that)?)?|\bunlike|\brather than|\binstead of)"
    r"(?: (?:in|for|to|across))? $|(?:不是|并非|不适用于|不针对|不像|而非)(?:针对|对|在)?我?的?$",
    re.IGNORECASE,
)
_HERE = re.compile(
    r"(?P<also>(?:\bnot (?:just|only)|\bincluding|\bbeyond) (?:\w+ )?|(?:不[只仅止光]是?|包括)在?)?"
    r"(?:\b(?:this|the current) (?:project|repo|repository|code ?base|monorepo|workspace|solution)\b"
    rf"|(?:[这這][个個]|(?<![脚版基成文])本|当前|(?<![因从如])此)(?:{_PLACE_ZH}|工作区|解决方案))",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"[;；]\s*|[,，]\s*(?=but\b|while\b|whereas\b|though\b|and\b|但|而|不过)", re.IGNORECASE)
_POINTS = re.compile(r"^(?:this|that|these|those|it|same|the same)\b|^(?:这|那|以上|上面|同样)", re.IGNORECASE)
_CHORE = Cue("marks", "chore")
_BELONGS = [Cue("signs", name) for name in ("reason", "dangles")]
_LIMITS = [Cue("signs", name) for name in ("once", "for_now")]


def split(turn: Turn) -> tuple[Turn | None, Turn]:
    """The personal part of a turn if it has one, and the rest, in which nothing may be left that was typed."""
    if not _EVERYWHERE.search(turn.typed):
        return None, turn
    parts, rest, done = [], [], 0
    for start, end in _spans(turn.typed):
        rest.append(turn.typed[done:start])
        parts.append(turn.typed[start:end])
        done = end
    if not parts:
        return None, turn
    pieces = (piece.strip(" \n,，;；") for piece in (*rest, turn.typed[done:]))
    left = "\n".join(piece for piece in pieces if any(map(str.isalnum, piece)))
    return replace(turn, typed="\n".join(parts)), replace(turn, typed=left)


def _spans(typed: str) -> list[tuple[int, int]]:
    """Neighbours are cut out together, so that a list stays a list and a quote stays verbatim."""
    sentences = [clause for sentence in without_private(own_sentences(typed)) for clause in _clauses(sentence)]
    marks = resolve(sentences)
    chosen = {j for i, one in enumerate(sentences) if _is_personal(one.text) for j in _around(sentences, marks, i)}
    spans: list[tuple[int, int]] = []
    end = 0
    for i, sentence in enumerate(sentences):
        if (start := typed.find(sentence.text, end)) < 0:
            continue
        follows = bool(spans) and spans[-1][1] == end and not any(map(str.isalpha, typed[end:start]))
        end = start + len(sentence.text)
        if i in chosen:
            spans.append((spans.pop()[0] if follows else start, end))
    return spans


def _clauses(sentence: Sentence) -> list[Sentence]:
    """A sentence is parted where it turns from this project to all, or back."""
    clauses = list(filter(None, _CLAUSE.split(sentence.text)))
    turns = any(_EVERYWHERE.match(bare(clause)) for clause in clauses[1:]) and not _EVERYWHERE.search(clauses[0])
    if turns or (_EVERYWHERE.search(sentence.text) and _is_local(sentence.text)):
        return [replace(sentence, text=clause) for clause in clauses]
    return [sentence]


def _is_personal(text: str) -> bool:
    view = masked(text)
    found = (match for match in _EVERYWHERE.finditer(view) if not _DENIED.search(view[: match.start()]))
    return any(found) and not _is_local(view) and not _CHORE(bare(view))


def _is_local(text: str) -> bool:
    return any(not match["also"] for match in _HERE.finditer(text))


def _around(sentences: list[Sentence], marks: list[Mark], i: int) -> Iterator[int]:
    """The sentence, what it heads or points at, and the remarks that would mean something else if left behind."""
    text, first, last = sentences[i].text, i, i
    is_heading = text.rstrip("* ").endswith(COLONS)
    points = not marks[i].statement or (_POINTS.match(bare(text)) and size(_EVERYWHERE.sub("", text)) < REMARK)
    if i + 1 < len(sentences) and (is_heading or (points and not i)):
        last += 1
        while last + 1 < len(sentences) and is_heading and _is_next_item(sentences[last], sentences[last + 1]):
            last += 1
    elif points and i:
        first -= 1
    if first and _leads_in(sentences[first - 1].text, is_first=first == 1):
        first -= 1
    while last + 1 < len(sentences) and _follows_up(sentences[last], sentences[last + 1], marks[last + 1]):
        last += 1
    yield from (j for j in range(first, last + 1) if not _is_local(sentences[j].text))


def _is_next_item(item: Sentence, after: Sentence) -> bool:
    return after.listed if item.listed else after.line - item.line <= 1


def _leads_in(text: str, is_first: bool) -> bool:
    mark = read_mark(text)
    return _is_limit(text) or (bool(mark.force) and not mark.statement and (is_first or text.endswith(COLONS)))


def _follows_up(sentence: Sentence, after: Sentence, mark: Mark) -> bool:
    if after.text.endswith(COLONS):
        return False
    is_about_it = after.line == sentence.line and any(cue(after.text) for cue in _BELONGS)
    return is_about_it or not mark.statement or _is_limit(after.text)


def _is_limit(text: str) -> bool:
    return size(text) < REMARK and any(cue(text) for cue in _LIMITS)
