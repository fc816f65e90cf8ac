"""Telling what the person wrote from what they pasted.

Four passes: delimited blocks, whole documents, lines of output or code, then quotations inside a line.
"""

import re

from .cues import Cue, size

_MACHINE = Cue("pastes", "machine")
_NOT_THEIRS = Cue("pastes", "not_theirs")
_ANNOUNCES = Cue("pastes", "announces")
_SOURCED = Cue("pastes", "sourced")
_OWNS = Cue("pastes", "owns")
_POINTS_BACK = Cue("pastes", "points_back")
_LETTER = Cue("pastes", "letter")
_SIGNS_OFF = Cue("pastes", "signs_off")
_CONTINUES = Cue("pastes", "continues")
_RESUMES = Cue("pastes", "resumes")
_REPORTS = Cue("pastes", "reports")
_PERSONAL = Cue("pastes", "personal")
_RUNS = Cue("pastes", "runs")

_OPENER = re.compile(r"`{3,}|~{3,}|\"\"\"|'''|<!--|<([A-Za-z][\w-]{0,40})(?: [^<>\n]{0,300})?>")
_HOST_PASTE = re.compile(r"<pasted_content( [^<>\n]{0,300})>")
_COMMAND = re.compile(r"(?:\w{0,12}\r?\n)?[ \t]{0,8}((?:\$ )?[a-z./][^\n]{0,160}?)\s{0,9}")
_QUOTATION = re.compile(
    r'(?<![A-Za-z\d])"[^"]{1,2000}"(?![A-Za-z\d])|“[^“”]{1,2000}”|「[^「」]{1,2000}」|(?<!\w)\'[^\'\n]{1,400}\'(?!\w)'
)
_HEADING = re.compile(r"#{1,4} \S")
_RULER = re.compile(r"[-=_*]{3,}")
_SHOUTED = re.compile(
    r"\W{0,8}(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|FAIL(?:ED)?|PASS(?:ED)?|NOTICE"
    r"|CREATE TABLE|INSERT INTO|SELECT .{1,200} FROM|\w{1,60} (?:VARCHAR|BIGINT|INT|DATETIME|DECIMAL))\b"
)
_STOP = re.compile(r": |：|(?<=[a-z])\. ")
_GAP = "\0"
"""A line that stands where something was cut."""
_LONG_LOG = 6
"""From this many lines of output, blank lines no longer end it."""
_GLANCE = 400
"""How much of a line is looked at."""


def has_paste(typed: str) -> bool:
    return own_words(typed) != typed.strip()


def own_words(typed: str) -> str:
    """The message without pasted logs, code and documents. Each line that remains is a verbatim part of it."""
    lines = _without_blocks(_without_host_pastes(typed.replace(_GAP, "\n"))).split("\n")
    text = _without_quotations("\n".join(_without_output(_without_documents(lines))))
    return re.sub(r"\n{3,}", "\n\n", text.replace(_GAP, "")).strip()


def _without_host_pastes(text: str) -> str:
    """Cut what Claude Code marks as pasted. Its closing tag repeats the id, so a paste cannot close itself."""
    kept, done = [], 0
    while opener := _HOST_PASTE.search(text, done):
        closer = f"</pasted_content{opener[1]}>"
        end = text.find(closer, opener.end())
        kept += [text[done : opener.start()].rstrip(), f"\n{_GAP}\n"]
        if end < 0:
            closer = "</pasted_content>"
            end = text.rfind(closer, opener.end())
        done = len(text) if end < 0 else end + len(closer)
    return "".join([*kept, text[done:]])


def _without_blocks(text: str) -> str:
    """Cut fences, triple quotes and tagged blocks. A fence that is never closed runs to the end."""
    last_close = {match[1]: match.start() for match in re.finditer(r"</([\w-]{1,41})>", text)}
    kept, done = [], 0
    for opener in _OPENER.finditer(text):
        start, tag = opener.start(), opener[1]
        in_code = text[start - 1 : start] == "`"
        if start < done or in_code or (tag and last_close.get(tag, -1) < start):
            continue
        closer = _closer(opener)
        end = text.find(closer, opener.end())
        if end < 0 and text[start - 1 : start] == " " and text[opener.end() : opener.end() + 1] == " ":
            continue  # the delimiter is being talked about
        end = len(text) if end < 0 else end
        before = text[done:start]
        command = _stated_command(before, text[opener.end() : end]) if closer.startswith("`") else ""
        kept += [before.rstrip(), f"\n{command or _GAP}\n"]
        done = end + len(closer)
    return "".join([*kept, text[done:]])


def _closer(opener: re.Match[str]) -> str:
    if tag := opener[1]:
        return f"</{tag}>"
    return "-->" if opener[0] == "<!--" else opener[0]


def _stated_command(before: str, fenced: str) -> str:
    """The one short command in a fence, if the person's words lead up to it."""
    lead = before.rstrip()[-_GLANCE:].rpartition("\n")[2]
    command = _COMMAND.fullmatch(fenced)
    if not command or not _RUNS(lead) or _announces(lead) or command[1].count(" ") > 12:
        return ""
    return "" if _MACHINE(line := command[1].removeprefix("$ ")) else line


def _without_quotations(text: str) -> str:
    """Cut quoted passages, and quoted sentences that are reported as someone else's."""

    def cut(match: re.Match[str]) -> str:
        quoted = match[0]
        lead = text[max(0, match.start() - 80) : match.start()].rstrip("\n").rpartition("\n")[2]
        if size(quoted) < 22 or (quoted.isascii() and quoted.count(" ") < 3):
            return quoted
        foreign = size(quoted) > 240 or "\n" in quoted or _REPORTS(lead)
        return f"\n{_GAP}\n" if foreign and not _OWNS(lead) else quoted

    return _QUOTATION.sub(cut, text)


def _announces(line: str) -> bool:
    line = line.strip()[-_GLANCE:]
    return (_ANNOUNCES(line) or _SOURCED(line)) and not _OWNS(line)


def _is_output(line: str) -> bool:
    return bool(_SHOUTED.match(line)) or _MACHINE(line if len(line) <= _GLANCE else line[:_GLANCE] + "…")


def _without_documents(lines: list[str]) -> list[str]:
    """Cut prose that is someone else's: announced, shaped like a letter, or laid out under headings."""
    filled = [i for i, line in enumerate(lines) if line.strip()]
    if len(filled) > 1 and len(last := lines[filled[-1]]) < 200 and _POINTS_BACK(last.strip()):
        return [last]
    headings = [i for i in filled if _HEADING.match(lines[i])]
    titled = len(headings) > 1 and not _OWNS(lines[headings[0]][:_GLANCE])
    rulers = sum(bool(_RULER.fullmatch(lines[i].strip())) for i in filled)
    kept, resume = list(lines), 0
    for at, i in enumerate(filled):
        if i < resume:
            continue
        line, start = lines[i].strip()[:_GLANCE], None
        following = lines[filled[at + 1]] if at + 1 < len(filled) else _GAP
        if (titled and i == headings[0]) or (following != _GAP and _LETTER(line)) or (at and _LETTER(line)):
            start = i
        elif _is_output(line):
            continue
        elif lead := _announcing_lead(lines[i]):
            kept[i], start = lead, i + 1
            if not lines[min(start, len(lines) - 1)].strip():
                continue  # the quotation ended with its line
        elif _is_prose(following) and (_announces(line) or (rulers > 1 and _rules_off(line, following))):
            start = i + 1
        if start is not None:
            resume = _document_end(lines, start, filled[-1])
            kept[start:resume] = [_GAP] * (resume - start)
    return kept


def _announcing_lead(line: str) -> str:
    """The start of a line whose rest is the announced text, as in "Dana wrote: ..."."""
    stop = _STOP.search(line, 0, 160)
    if not stop or not line[stop.end() :].strip():
        return ""
    lead = line[: stop.end()].rstrip()
    return lead if (_SOURCED(lead) if lead.endswith(".") else _announces(lead)) else ""


def _is_prose(line: str) -> bool:
    """Whether a document could start here. Other pastes show their own end."""
    return line != _GAP and line[0] != ">" and not _is_output(line) and not _CONTINUES(line[:_GLANCE])


def _rules_off(line: str, following: str) -> bool:
    return bool(_RULER.fullmatch(following.strip())) and not _OWNS(line)


def _document_end(lines: list[str], start: int, last: int) -> int:
    """Where the person takes over again: past a closing ruler or a signature, or in a last remark."""
    seen, ruled = False, False
    for i in range(start, len(lines)):
        line = lines[i].strip()[:_GLANCE]
        if _RULER.fullmatch(line):
            if ruled:
                return i + 1
            ruled = not seen
        elif seen and _SIGNS_OFF(line):
            return next((j for j in range(i, len(lines)) if not lines[j].strip()), len(lines))
        elif seen and i == last and not lines[i - 1].strip() and _RESUMES(line):
            return i
        seen = seen or bool(line)
    return len(lines)


def _without_output(lines: list[str]) -> list[str]:
    """Cut what programs printed, with whatever stands between or is indented under such lines."""
    kept, printed = list(lines), []
    previous = None
    for i, line in enumerate(lines):
        if not line.strip() or line == _GAP:
            previous = None
        elif line.lstrip().startswith(">") or _NOT_THEIRS(line[:_GLANCE]):
            kept[i] = _GAP
        elif _is_output(line) or (previous is not None and line[0] in " \t"):
            start = i if previous is None else previous
            kept[start : i + 1] = [_GAP] * (i + 1 - start)
            printed.append(i)
            previous = i
    if len(printed) >= _LONG_LOG:
        for i in range(printed[0], printed[-1]):
            if kept[i] != _GAP and not _PERSONAL(kept[i][:_GLANCE]):
                kept[i] = _GAP
    return kept
