"""The public surface, found by asking the program, against the list in surface.txt.

A line that the program no longer gives is a broken promise. A new one is a new promise: make it on purpose, with
`PIN_SURFACE=1 pytest tests/release/test_surface.py`, which only ever adds lines.
"""

import dataclasses
import inspect
import os
import re
from importlib.metadata import distribution
from pathlib import Path

import click
import pytest
from pydantic_ai import Agent

import dreamward
from dreamward.cli.main import program
from dreamward.hosts.tools.call import tool_specs
from dreamward.sandbox.tools import TOOLS
from dreamward.settings.schema import OPTIONS, Settings
from dreamward.web.app import ACTIONS, VIEWS
from support.surface_json import json_of_every_command, key_paths
from support.world import MODEL, ROOT

PINNED = Path(__file__).with_name("surface.txt")
MADE_BY_USERS = ("Cage", "Fleet", "Memories", "Remember")  # the constructors of the other classes are no promise


def commands(command=None, path=""):
    command = command or program()
    yield path, command
    for name, member in getattr(command, "commands", {}).items():
        yield from commands(member, f"{path} {name}".strip())


def parameters(name, function):
    """Positional ones with their place, so that none can be moved, renamed or made required."""
    yield name + (" async" if inspect.iscoroutinefunction(function) else "")
    own = [one for one in inspect.signature(function).parameters.values() if one.name not in ("self", "cls")]
    for place, one in enumerate(own):
        where = "keyword" if one.kind is one.KEYWORD_ONLY else f"#{place}"
        yield f"{name} {where} {one.replace(annotation=one.empty)}"


def members(name, exported):
    """What our own classes define. What they inherit from a library is that library's to keep."""
    ours = [base for base in exported.__mro__ if base.__module__.startswith("dreamward.")]
    fields = [field.name for field in dataclasses.fields(exported)] if dataclasses.is_dataclass(exported) else []
    inherited = {member for base in exported.__mro__ if base not in ours for member in dir(base)}
    defined = {member for base in ours for member in (*vars(base), *inspect.get_annotations(base))} | {*fields}
    for member in defined - inherited | defined & {"__enter__", "__aenter__"}:
        if member.startswith("_") and member not in ("__enter__", "__aenter__"):
            continue
        found = getattr(exported, member, None)
        yield from parameters(f"{name}.{member}", found) if callable(found) else [f"{name}.{member}"]


def python(**_):
    for name in dreamward.__all__:
        exported = getattr(dreamward, name)
        yield from parameters(name, exported) if name in MADE_BY_USERS else [name]
        yield from members(name, exported)


def package(**_):
    installed = distribution("dreamward")
    yield from (f"program {script.name}" for script in installed.entry_points)
    yield from (f"extra {extra}" for extra in installed.metadata.get_all("Provides-Extra"))


def command(**_):
    for path, found in commands():
        name = path or "dreamward"
        shown = [one for one in found.params if not getattr(one, "hidden", False)]
        arguments = [one for one in shown if isinstance(one, click.Argument)]
        yield name
        for one in shown:
            if one in arguments:
                names = [f"{name} #{arguments.index(one)}" + ("..." if one.nargs < 0 else "")]
            else:
                names = [f"{name} {flag}" + ("" if one.is_flag else "=") for flag in (*one.opts, *one.secondary_opts)]
            yield from (f"{each} required" if one.required else each for each in names)
            if "--scope" not in one.opts or path == "status":  # it is the same option everywhere
                yield from (f"{names[0]} takes {choice}" for choice in getattr(one.type, "choices", ()))


def setting(**_):
    for key, option in OPTIONS.items():
        yield f"{key} {type(option.default).__name__}"
        yield from (f"{key} takes {choice}" for choice in option.choices)


def variable(**_):
    """Those that the manual names, as long as the source reads them."""
    named = set(re.findall(r"`(DREAMWARD_\w+)`", (ROOT / "docs/settings.md").read_text(encoding="utf-8")))
    rooms = [room for room in Path(dreamward.__file__).parent.iterdir() if room.is_dir()]
    source = "".join(file.read_text(encoding="utf-8") for room in rooms for file in room.resolve().rglob("*.py"))
    yield from (name for name in named if f'"{name}"' in source)


def arguments_of(tool, schema):
    yield tool
    for name, shape in schema.get("properties", {}).items():
        yield f"{tool} {name} {shape.get('type', '')}" + (" required" if name in schema.get("required", ()) else "")
        yield from (f"{tool} {name} takes {choice}" for choice in shape.get("enum", ()))


def tool(world, model, **_):
    for name, described in TOOLS.items():
        yield f"helper {name}"
        yield from (f"helper {name} {parameter}" for parameter in described.get("parameters", {}))
    for profile in OPTIONS["tools.profile"].choices:
        settings = Settings(profile=profile, journal=profile == "dreamward", contexts=profile == "dreamward")
        for spec in tool_specs(settings):
            yield from arguments_of(f"{profile} {spec['name']}", spec["input_schema"])
    memories = dreamward.Memories(world.root / "users", model="embedded")
    Agent(MODEL[1], capabilities=[dreamward.Remember(memories)]).run_sync("Hello.")
    memories.drain_sync()
    for offered in model.requests[0]["tools"]:
        yield from arguments_of(f"library {offered['function']['name']}", offered["function"]["parameters"])


def route(**_):
    yield from (f"GET /{view}" for view in VIEWS)
    yield from (f"POST do={action}" for action in ACTIONS)


def json(talk, model, **_):
    printed = json_of_every_command(talk, model)
    with_json = {path for path, found in commands() if any("--json" in one.opts for one in found.params)}
    assert with_json - {name for name, _ in printed} == {"mcp", "ui"}, "Add the new command to support/surface_json.py."
    for name, value in printed:
        yield from key_paths(name, value, run_keys=dict(printed)["remember"].keys())


@pytest.mark.parametrize("kind", [python, package, command, setting, variable, tool, route, json])
def test_the_public_surface_is_as_promised(kind, world, talk, model):
    found = {f"{kind.__name__} {line}" for line in kind(world=world, talk=talk, model=model)}
    everything = set(PINNED.read_text(encoding="utf-8").splitlines())
    if os.environ.get("PIN_SURFACE"):
        everything |= found
        PINNED.write_text("".join(f"{line}\n" for line in sorted(everything)), encoding="utf-8", newline="\n")
    promised = {line for line in everything if line.startswith(f"{kind.__name__} ")}
    assert sorted(promised - found) == [], "Programs rely on these, so they must keep working."
    assert sorted(found - promised) == [], "These are new. Hide them, or promise them with PIN_SURFACE=1."
