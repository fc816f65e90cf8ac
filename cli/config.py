"""`config`: reading and setting the user's settings."""

import json
import shutil

import click

from ..agents.person.preferences import change_settings
from ..settings import places
from ..settings.edit import unset_option
from ..settings.errors import InputError
from ..settings.messages import say
from ..settings.schema import OPTIONS, option
from .base import Where, command
from .completion import offering
from .helpers import KEYLESS_MODELS
from .output import line, print_json, print_notes

ACTIONS = ("list", "path", "get", "set", "unset")
EXAMPLES = ["config set model anthropic:claude-haiku-4-5", "config get limits.daily_requests", "config unset model"]


@offering
def _next_words(ctx: click.Context) -> dict[str, str]:
    match ctx.params["words"] or ():
        case ():
            return dict.fromkeys(ACTIONS, "")
        case ("get" | "set" | "unset",):
            return {key: entry.help for key, entry in OPTIONS.items()}
        case ("set", key) if key in OPTIONS:
            if OPTIONS[key].is_model:
                return KEYLESS_MODELS
            is_switch = isinstance(OPTIONS[key].default, bool)
            return dict.fromkeys(("true", "false") if is_switch else OPTIONS[key].choices, "")
    return {}


@command("config", examples=EXAMPLES, has_scopes=False)
@click.argument("words", nargs=-1, metavar="[ACTION]", shell_complete=_next_words)
def config(where: Where, words: tuple[str, ...]) -> None:
    if words and words[0] not in ACTIONS:
        words = ("get" if len(words) == 1 else "set", *words)  # as in `git config KEY [VALUE]`
    match words:
        case () | ("list",):
            _list(where)
        case ("path",):
            _print(where, {"path": str(places.user_settings())}, str(places.user_settings()))
        case ("get", key):
            value = where.project().settings.get(option(key, "config get").key)
            _print(where, {"key": key, "value": value}, _as_text(value))
        case ("set", key, value):
            change_settings(where.folder, {key: value})
            _print_changed(where, key)
        case ("unset", key):
            unset_option(key)
            _print_changed(where, key)
        case _:
            raise InputError("cli.config_usage")


def _list(where: Where) -> None:
    loaded = where.project().loaded
    if where.as_json:
        print_json({key: loaded.settings.get(key) for key in OPTIONS})
        return
    width = min(shutil.get_terminal_size().columns, 110)
    for key, entry in OPTIONS.items():
        setting = f"{key} = {json.dumps(loaded.settings.get(key), ensure_ascii=False)}"
        if key in loaded.origins:
            line(f"{setting}  ({say('cli.set_in', file=loaded.origins[key])})", "green", bold=True)
        else:
            line(setting, bold=True)
        meaning = f"{entry.help} ({' | '.join(entry.choices)})" if entry.choices else entry.help
        line(click.wrap_text(meaning, width, "    ", "    "))
    print_notes(loaded.notes)


def _print_changed(where: Where, key: str) -> None:
    """The value now in force. A misspelt key that was taken out has none."""
    if key not in OPTIONS:
        _print(where, {"key": None, "value": None}, "")
        return
    value = where.project().settings.get(key)
    _print(where, {"key": key, "value": value}, f"{key} = {_as_text(value)}")
    if OPTIONS[key].is_model and places.variable("DREAMWARD_MODEL") and not where.as_json:
        print_notes([say("cli.overruled")])


def _print(where: Where, value: object, text: str) -> None:
    if where.as_json:
        print_json(value)
    else:
        line(text)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
