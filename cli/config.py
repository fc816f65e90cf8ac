"""`config`: reading and setting the user's settings."""

import json

import click

from ..agents.models.choice import Request, choose
from ..settings import places
from ..settings.edit import set_option, unset_option
from ..settings.errors import InputError
from ..settings.messages import say
from ..settings.schema import OPTIONS, option
from .base import Where, command
from .output import line, print_json, print_notes
from .tables import print_table


@command("config")
@click.argument("words", nargs=-1, metavar="[list | path | get KEY | set KEY VALUE | unset KEY]")
def config(where: Where, words: tuple[str, ...]) -> None:
    if words and words[0] not in ("list", "path", "get", "set", "unset"):
        words = ("get" if len(words) == 1 else "set", *words)  # as in `git config KEY [VALUE]`
    match words:
        case () | ("list",):
            _list(where)
        case ("path",):
            _print(where, {"path": str(places.user_settings())}, str(places.user_settings()))
        case ("get", key):
            _get(where, option(key, "config get").key)
        case ("set", key, value):
            if option(key, "config set").is_model and value:
                choose(Request(value), where.project().settings)
            set_option(key, value)
            _get(where, key)
        case ("unset", key):
            unset_option(key)
            _get(where, key if key in OPTIONS else None)
        case _:
            raise InputError("cli.config_usage")


def _list(where: Where) -> None:
    loaded = where.project().loaded
    if where.as_json:
        print_json({key: loaded.settings.get(key) for key in OPTIONS})
        return
    rows = []
    for key, entry in OPTIONS.items():
        origin = f" ({loaded.origins[key]})" if key in loaded.origins else ""
        rows.append((key, (_as_text(loaded.settings.get(key)), "green" if origin else ""), entry.help + origin))
    print_table(say("cli.config_columns").split(","), rows)
    print_notes(loaded.notes)


def _get(where: Where, key: str | None) -> None:
    value = where.project().settings.get(key) if key else None
    _print(where, {"key": key, "value": value}, _as_text(value) if key else "")


def _print(where: Where, value: object, text: str) -> None:
    if where.as_json:
        print_json(value)
    else:
        line(text)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
