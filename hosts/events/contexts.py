"""A conversation's contexts for the person: which conversation they mean, and the words after `/memory`."""

import os
from pathlib import Path

from ...agents.contexts.conversations import Listed, captured_count, check_on, conversations, read_contexts
from ...agents.contexts.editor import Editor
from ...agents.workspace import Project
from ...jobs.intake import take_in
from ...jobs.queue import Queue
from ...jobs.reports.news import headline
from ...memory.cards.card import CONTEXTS, SECTIONS, id_from
from ...memory.cards.contexts import Contexts
from ...memory.locations.scopes import conversation_folder
from ...recall.contexts import card_line, pending_line
from ...settings.errors import InputError
from ...settings.messages import say


def latest_conversation(project: Project) -> str:
    """The one that a host reported last in this project or, failing that, whose contexts changed last in it."""
    check_on(project.settings)
    heard = [name for name, root in _heard() if root == str(project.root)]
    if not (known := heard or [one.conversation for one in _of_project(project)]):
        raise InputError("contexts.no_conversation")
    return known[0]


def latest_source(project: Project, heir: str) -> str:
    """The project's other conversation whose contexts changed last, or nothing."""
    others = (one for one in _of_project(project) if one.conversation != heir and not one.contexts.is_empty)
    return next((one.conversation for one in others), "")


def _of_project(project: Project) -> list[Listed]:
    """A host's word counts for more than where the first card was set."""
    roots = {name: id_from(root) for name, root in reversed(_heard())}
    ours = id_from(str(project.root))
    return [one for one in conversations(project.settings) if roots.get(one.conversation, one.contexts.project) == ours]


def _heard() -> list[tuple[str, str]]:
    """Each conversation that a host reported, with its project's root. The latest comes first."""
    with Queue() as queue:
        take_in(queue)
        return [(job.conversation, job.root) for job in reversed(queue.conversations())]


def log_of(conversation: str) -> Path | None:
    with Queue() as queue:
        take_in(queue)
        logs = [job.log for job in reversed(queue.conversations()) if job.conversation == conversation]
    return next(map(Path, filter(os.path.isfile, logs)), None)


def described(conversation: str, contexts: Contexts, *shown: str) -> str:
    """Counts for both contexts, and the cards of those that are `shown`."""
    counts = {context: len(cards) for context, cards in contexts.cards.items()} | {"bridge": len(contexts.bridge)}
    lines = [say("contexts.summary", conversation=conversation, context=contexts.active.title(), **counts)]
    if contexts.note:
        lines.append(say("contexts.note", note=contexts.note))
    if count := captured_count(conversation):
        lines.append(say("contexts.captured", count=count))
    lines += [f"{say('cli.note')} {problem}" for problem in contexts.problems]
    for context in shown:
        lines += ["", f"# {context.title()}"]
        if not contexts.cards[context]:
            lines.append(say("contexts.no_cards"))
        for section in SECTIONS:
            cards = [card_line(card) for card in contexts.cards[context] if card.section == section]
            lines += [say(f"contexts.{section}"), *cards] if cards else []
        if waiting := contexts.waiting_for(context):
            lines += [say("contexts.waiting"), *map(pending_line, waiting)]
    if shown and (folder := conversation_folder(conversation)).is_dir():
        lines += ["", say("contexts.folder", folder=folder)]
    return "\n".join(lines)


def answer(project: Project, conversation: str, word: str, rest: str) -> str:
    """To `/memory chat`, `work`, `inherit` and `cards`; to any other word, the counts and these four."""
    settings = project.settings
    check_on(settings)
    if not conversation:
        raise InputError("hook.bad_payload")
    if word not in (*CONTEXTS, "inherit"):
        contexts = read_contexts(settings, conversation)
        if word == "cards":
            return described(conversation, contexts, contexts.active)
        return f"{described(conversation, contexts)}\n{say('contexts.commands')}"
    editor = Editor(settings, conversation, root=project.root)
    if word == "inherit":
        run = editor.inherit(rest or latest_source(project, conversation))
    else:
        run = editor.switch(word, rest)
    if run.status != "committed":
        return headline(run)
    lines = [run.reason, *run.notes, described(conversation, read_contexts(settings, conversation))]
    return "\n".join(filter(None, [*lines, say("contexts.told_next"), say("cli.next_committed", run=run.id)]))
