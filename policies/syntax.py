"""The structure of a command, from bashlex: lists of pipelines of simple commands, and nothing else.

This is the only file that imports bashlex.
"""

from dataclasses import dataclass
from typing import Any

import bashlex

from .plan import Errors, Joint
from .quoting import Scanned, Word, scan
from .verdict import Denied


@dataclass(frozen=True)
class Simple:
    words: list[Word]
    stdin: Word | None
    errors: Errors


def parse(command: str) -> list[tuple[Joint, list[Simple]]]:
    scanned = scan(command)
    if not scanned.skeleton.strip():
        raise Denied("shell.empty")
    try:
        [tree] = bashlex.parse(scanned.skeleton.rstrip())
    except Exception:  # bashlex raises many kinds, and each means that the command is not a plain one
        raise Denied("shell.syntax") from None
    pipelines: list[tuple[Joint, list[Simple]]] = []
    joint: Joint = ";"
    for node in tree.parts if tree.kind == "list" else [tree]:
        if node.kind != "operator":
            pipelines.append((joint, _pipeline(node, scanned)))
        elif node.op in (";", "&&", "||"):
            joint = node.op
        else:
            raise Denied("shell.operator", text=node.op)
    return pipelines


def _pipeline(node: Any, scanned: Scanned) -> list[Simple]:
    commands = []
    for part in node.parts if node.kind == "pipeline" else [node]:
        if part.kind == "command":
            commands.append(_simple(part, scanned))
        elif part.kind != "pipe":
            raise Denied("shell.compound")
        elif part.pipe != "|":
            raise Denied("shell.operator", text=part.pipe)
    return commands


def _simple(node: Any, scanned: Scanned) -> Simple:
    words: list[Word] = []
    stdin = None
    errors: Errors = "show"
    for part in node.parts:
        if part.kind == "word":
            words.append(scanned.word(*part.pos))
        elif part.kind != "redirect":
            raise Denied("shell.assignment")
        else:
            target = scanned.word(*part.output.pos) if hasattr(part.output, "pos") else Word(str(part.output), "")
            shape = (part.input, part.type, target.text)
            if shape in ((2, ">", "/dev/null"), (2, ">&", "1")):
                errors = "drop" if part.type == ">" else "merge"
            elif shape[:2] == (None, "<") and stdin is None and not target.glob:
                stdin = target
            else:
                raise Denied("shell.redirection", text=f"{part.input or ''}{part.type}{target.text}")
    if not words:
        raise Denied("shell.empty")
    return Simple(words, stdin, errors)
