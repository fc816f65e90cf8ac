"""`contexts`: a conversation's Chat and Work. The person's command reaches both directly, without the bridge."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import click

from ..agents.contexts.conversations import captured_count, conversations, read_contexts
from ..agents.contexts.editor import Editor
from ..agents.contexts.maintenance import maintain
from ..agents.extraction.hearing import new_turns
from ..agents.occasion import Occasion
from ..hosts.events.contexts import described, latest_conversation, latest_source, log_of
from ..memory.cards.card import CONTEXTS, SECTIONS, SINGLE
from ..memory.cards.operations import Operation, Verb
from ..memory.locations.scopes import conversation_folder
from ..policies.verdict import Denied
from ..settings.errors import DreamwardError, InputError
from ..settings.messages import say
from .base import Function, Where, command
from .completion import files
from .help import Group
from .helpers import model_names
from .output import line, print_json
from .runs import finish
from .tables import print_table

contexts = Group("contexts", help="contexts")
_section = click.argument("section", type=click.Choice(SECTIONS), metavar="SECTION")
_context = click.option("--context", type=click.Choice(CONTEXTS))


def _of_a_conversation(name: str, *examples: str) -> Callable[[Function], click.Command]:
    def decorate(function: Function) -> click.Command:
        option = click.option("--conversation", metavar="ID", help="contexts_conversation")
        made = command(name, f"contexts_{name}", examples, has_scopes=False)(option(function))
        contexts.add_command(made)
        return made

    return decorate


@command("list", "contexts_list", has_scopes=False)
def list_(where: Where) -> None:
    listed = conversations(where.project().settings)
    rows = [
        {
            "conversation": one.conversation,
            "changed": datetime.fromtimestamp(one.changed).astimezone().isoformat(timespec="seconds"),
            "active": one.contexts.active,
            **{context: len(cards) for context, cards in one.contexts.cards.items()},
            "bridge": len(one.contexts.bridge),
            "captured": captured_count(one.conversation),
        }
        for one in listed
    ]
    if where.as_json:
        print_json([row | {"memory_dir": str(one.folder)} for row, one in zip(rows, listed, strict=True)])
    elif rows:
        print_table(say("contexts.columns").split(","), [list(map(str, row.values())) for row in rows])
    else:
        line(say("contexts.none"))


contexts.add_command(list_)


@_of_a_conversation("show")
@_context
@click.option("--all", "both", is_flag=True, help="contexts_all")
def show(where: Where, conversation: str | None, context: str | None, both: bool) -> None:
    name = _named(where, conversation)
    found = read_contexts(where.project().settings, name)
    shown = CONTEXTS if both else (context or found.active,)
    if where.as_json:
        facts = {"conversation": name, "memory_dir": str(conversation_folder(name)), "captured": captured_count(name)}
        print_json(facts | found.to_json(*shown))
    else:
        line(described(name, found, *shown))


@_of_a_conversation("switch")
@click.argument("context", type=click.Choice(CONTEXTS, case_sensitive=False), metavar="chat|work")
@click.option("--note", default="", metavar="TEXT")
def switch(where: Where, conversation: str | None, context: str, note: str) -> int:
    return finish(_editor(where, conversation).switch(context, note), where.as_json)


@_of_a_conversation(
    "set",
    'contexts set requirements Style "Answer briefly."',
    'contexts set people Ana --information "Runs the database."',
)
@_section
@click.argument("words", nargs=-1, metavar="[WORDS]", help="card_words")
@_context
@click.option("--id", "card", default="", metavar="ID")
@click.option("--information", metavar="TEXT")
@click.option("--preference", metavar="TEXT")
@click.option("--relationship", metavar="TEXT")
def set_(
    where: Where,
    conversation: str | None,
    section: str,
    words: tuple[str, ...],
    context: str | None,
    card: str,
    **fields: str | None,
) -> int:
    title, text = ("", words) if section in SINGLE else ("".join(words[:1]), words[1:])
    is_about_a_person = any(value is not None for value in fields.values())
    if section == "people":
        usage, fits = "NAME --information TEXT", not text
    else:
        usage, fits = "TEXT" if section in SINGLE else "CATEGORY TEXT", bool(text) and not is_about_a_person
    if not fits:
        raise InputError("contexts.wrong_words", section=section, usage=f"set {section} {usage}")
    operation = _operation("set", section, card, title, text=" ".join(text), **fields)
    return finish(_editor(where, conversation).change(operation, context), where.as_json)


@_of_a_conversation("remove")
@_section
@click.argument("card", nargs=-1, metavar="[ID|CATEGORY|NAME]")
@_context
def remove(where: Where, conversation: str | None, section: str, card: tuple[str, ...], context: str | None) -> int:
    operation = _operation("remove", section, " ".join(card), "")
    return finish(_editor(where, conversation).change(operation, context), where.as_json)


@_of_a_conversation("apply")
@click.argument("pending", metavar="ID")
def apply(where: Where, conversation: str | None, pending: str) -> int:
    return finish(_editor(where, conversation).resolve(pending, applies=True), where.as_json)


@_of_a_conversation("dismiss")
@click.argument("pending", metavar="ID")
def dismiss(where: Where, conversation: str | None, pending: str) -> int:
    return finish(_editor(where, conversation).resolve(pending, applies=False), where.as_json)


@_of_a_conversation("inherit")
@click.argument("source", default="", metavar="[SOURCE]", help="other_conversation")
def inherit(where: Where, conversation: str | None, source: str) -> int:
    editor = _editor(where, conversation)
    return finish(editor.inherit(source or latest_source(where.project(), editor.conversation)), where.as_json)


@_of_a_conversation("maintain")
@click.argument("transcript", type=Path, required=False, shell_complete=files)
@click.option("--model", metavar="MODEL", shell_complete=model_names)
@click.option("--again", is_flag=True)
@click.option("--skip", is_flag=True)
def maintain_(
    where: Where, conversation: str | None, transcript: Path | None, model: str | None, again: bool, skip: bool
) -> int:
    with where.working("reading"), where.workspace() as workspace:
        if not transcript:
            conversation = _named(where, conversation)
            transcript = log_of(conversation)
        turns = new_turns(workspace.project, transcript, set(), with_chat=True).turns if transcript else ()
        name = _named(where, turns[-1].conversation if turns and conversation is None else conversation)
        occasion = Occasion("compaction", name, tuple(turn for turn in turns if not turn.is_read_only))
        runs = list(maintain(workspace, occasion, model, again, skip))
    if where.as_json:
        print_json([run.to_json() for run in runs])
        return int(runs[-1].status == "failed")
    return max([finish(run, as_json=False) for run in runs])


def _named(where: Where, conversation: str | None) -> str:
    if conversation is not None and not conversation.strip():
        raise InputError("contexts.no_conversation")
    return conversation or latest_conversation(where.project())


def _editor(where: Where, conversation: str | None) -> Editor:
    project = where.project()
    return Editor(project.settings, _named(where, conversation), root=project.root)


def _operation(verb: Verb, section: str, card: str, title: str, **texts: str | None) -> Operation:
    try:
        return Operation.of(verb, section, card, title, **texts)
    except Denied as denial:
        raise DreamwardError("person.denied", why=denial) from None
