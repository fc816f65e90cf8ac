"""The help is enough to use a command, and a mistake is answered with what was meant."""

import shlex

import click
import pytest

from dreamward.agents.imports.importing import KINDS
from dreamward.cli.main import COMMANDS, program
from dreamward.cli.usage import OTHER_WORDS
from support.world import run_cli, topic, write


def leaves(group):
    for command in group.commands.values():
        yield from leaves(command) if isinstance(command, click.Group) else [command]


def test_each_row_of_the_table_loads_the_command_that_it_names():
    assert list(program().commands) == [name for name, *_ in COMMANDS]
    assert set(OTHER_WORDS) - set(program().commands) == {"--version"}


@pytest.mark.parametrize("example", [example for command in leaves(program()) for example in command.examples])
def test_each_example_is_valid_usage(example):
    command, words = program(), shlex.split(example.partition(" > ")[0])
    while isinstance(command, click.Group):
        command = command.commands[words.pop(0)]
    assert example in command.examples
    command.make_context("dreamward", words).close()


@pytest.mark.parametrize(("command", "said"), [
    ("undo",          ["Arguments:", "RUN", "`last`", "dreamward undo last"]),
    ("install",       ["HOST", "claude-code, codex"]),
    ("import",        KINDS),
    ("config",        ["set KEY VALUE"]),
    ("policy check",  ["COMMAND", "in quotes"]),
])  # fmt: skip
def test_the_help_explains_the_arguments(command, said):
    text = run_cli(*command.split(), "--help").out
    assert [words for words in said if words not in " ".join(text.split())] == []
    assert run_cli("help", *command.split()).out == text


@pytest.mark.parametrize(("typed", "answer"), [
    ("stauts",                 "Did you mean status?"),
    ("ls",                     "Did you mean list?"),
    ("history",                "Did you mean log?"),
    ("policy chek",            "Did you mean check? See `dreamward policy --help`"),
    ("help drem",              "Did you mean dream?"),
    ("xyzzy",                  "There is no command xyzzy. See"),
    ("status --jsn",           "Did you mean --json?"),
    ("--project . status",     "--project goes after the command's name"),
    ("config set modle x",     "Did you mean model?"),
    ("install",                "HOST is missing. The coding agent: claude-code"),
    ("install claude",         "HOST must be one of claude-code"),
    ("log -n 0",               "--limit must be a whole number from 1"),
    ("status now",             "more than the command takes: now"),
    ("import --from pi",       "--from has too few or too many values. See `dreamward import --help`"),
    ("pause --scope personal", "There is no option --scope"),  # it would pause the project
    ("show a.md",              "dreamward why a.md"),
])  # fmt: skip
def test_a_mistake(world, monkeypatch, typed, answer):
    monkeypatch.chdir(world.project)
    outcome = run_cli(*typed.split())
    assert (outcome.code, outcome.out, answer in outcome.err) == (2, "", True), outcome.err
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    assert not run_cli(*typed.split()).err.isascii()


@pytest.mark.parametrize("typed", ["deplyo-day.md", "deploy_day", "on Tuesdays"])
def test_why_names_the_memory_that_was_meant(world, typed):
    write(world.memory, {"deploy-day.md": topic("We ship on Tuesdays."), "tabs.md": topic("Use tabs.")})
    outcome = world.cli("why", typed)
    assert (outcome.code, "Did you mean deploy-day.md?" in outcome.err) == (2, True)
