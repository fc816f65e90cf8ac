"""The structure of a command, from bashlex: lists of pipelines of simple commands, and nothing else.

This is the only file that imports bashlex.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import bashlex

from ..verdict import Denied
from .plan import Errors, Joint
from .quoting import Scanned, Word, scan

_RESERVED = r"if|then|elif|else|fi|case|esac|for|select|while|until|do|done|in|function|time|coproc|[{}!]|\[\[|\]\]"
_TOKEN = re.compile(
    rf"""(?P<kept>  [ ;&|<>]+                                   # what stands between words
                  | (?:{_RESERVED}|\d+|-) (?![^ ;&|<>]) )       # a whole word that may be syntax, as in 2>&-
       | (?P<assignment> (?=\w+\+?=) )? [^ ;&|<>]+              # any other word""",
    re.VERBOSE,
)
_WordAt = Callable[[int], Word]


@dataclass(frozen=True)
class Simple:
    words: list[Word]
    stdin: Word | None
    errors: Errors


def parse(command: str) -> list[tuple[Joint, list[Simple]]]:
    shape, word_at = _shape(scan(command))
    if not shape.strip():
        raise Denied("shell.empty")
    try:
        tree = _tree(shape.rstrip())
    except Exception:  # bashlex raises many kinds, and each means that the command is not a plain one
        raise Denied("shell.syntax") from None
    pipelines: list[tuple[Joint, list[Simple]]] = []
    joint: Joint = ";"
    for node in tree.parts if tree.kind == "list" else [tree]:
        if node.kind != "operator":
            pipelines.append((joint, _pipeline(node, word_at)))
        elif node.op in (";", "&&", "||"):
            joint = node.op
        else:
            raise Denied("shell.operator", text=node.op)
    return pipelines


def _shape(scanned: Scanned) -> tuple[str, _WordAt]:
    """The skeleton with each ordinary word as one letter, and the way back. bashlex is slow, and shapes repeat."""
    shape, spans = "", {}
    for found in _TOKEN.finditer(scanned.skeleton):
        spans[len(shape)] = found.span()
        if found["kept"]:
            shape += found["kept"]
        else:
            shape += "x" if found["assignment"] is None else "x="
    return shape, lambda start: scanned.word(*spans[start])


@lru_cache(maxsize=1024)
def _tree(shape: str) -> Any:
    [tree] = bashlex.parse(shape)
    return tree


def _pipeline(node: Any, word_at: _WordAt) -> list[Simple]:
    commands = []
    for part in node.parts if node.kind == "pipeline" else [node]:
        if part.kind == "command":
            commands.append(_simple(part, word_at))
        elif part.kind != "pipe":
            raise Denied("shell.compound")
        elif part.pipe != "|":
            raise Denied("shell.operator", text=part.pipe)
    return commands


def _simple(node: Any, word_at: _WordAt) -> Simple:
    words: list[Word] = []
    stdin = None
    errors: Errors = "show"
    for part in node.parts:
        if part.kind == "word":
            words.append(word_at(part.pos[0]))
        elif part.kind != "redirect":
            raise Denied("shell.assignment")
        else:
            target = word_at(part.output.pos[0]) if hasattr(part.output, "pos") else Word(str(part.output), "")
            form = (part.input, part.type, target.text)
            if form == (2, ">", "/dev/null"):
                errors = "drop"
            elif form == (2, ">&", "1"):
                errors = "merge"
            elif part.type == "<" and part.input in (None, 0) and stdin is None and not target.glob:
                stdin = target
            else:
                raise Denied("shell.redirection", text=f"{part.input or ''}{part.type}{target.text}")
    if not words:
        raise Denied("shell.empty")
    return Simple(words, stdin, errors)
