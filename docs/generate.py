"""Write the generated halves of commands.md and settings.md from the program itself. A test fails if they are stale."""

import json
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import click

from dreamward.cli.main import program
from dreamward.settings.messages import say, use_language
from dreamward.settings.schema import OPTIONS, Option

MARK = "<!-- The rest of this page is written by: uv run docs/generate.py -->\n"
SHARED = {"--project", "--memory-dir", "--scope", "--agent", "--json"}


def commands() -> Iterator[str]:
    group = program()
    for section, names in groupby(group.commands, group.sections.get):
        yield f"\n## {say(section).rstrip(':')}\n"
        for name in names:
            helps = "\n\n".join(_helps(group.commands[name], f"dreamward {name}"))
            yield f"\n### {name}\n\n```text\n{helps}\n```\n"


def _helps(command: click.Command, path: str) -> Iterator[str]:
    """What `--help` prints, without the options that all commands share."""
    if isinstance(command, click.Group):
        for name, member in command.commands.items():
            yield from _helps(member, f"{path} {name}")
        return
    command.params = [param for param in command.params if SHARED.isdisjoint(param.opts)]
    text = command.get_help(click.Context(command, info_name=path, terminal_width=110))
    lines = text.removeprefix("Usage: ").splitlines()
    first, *rest = [line for line in lines if line.strip() and not line.lstrip().startswith(("--help ", "Options:"))]
    yield "\n".join([first, *(f"  {line}" for line in rest)])


def settings() -> Iterator[str]:
    yield "\n## Every setting\n\nA repository may make those marked † stricter.\n"
    by_table: dict[str, list[Option]] = {}
    for option in OPTIONS.values():
        by_table.setdefault(option.key.rpartition(".")[0], []).append(option)
    for table, options in by_table.items():
        yield f"\n### {table or 'General'}\n\n| Key | Default | Means |\n|---|---|---|\n"
        yield from map(_row, options)


def _row(option: Option) -> str:
    choices = f" One of {', '.join(f'`{choice}`' for choice in option.choices)}." if option.choices else ""
    means = option.help.replace("|", r"\|").replace("<", "&lt;").replace("*", r"\*")
    return f"| `{option.key}`{' †' if option.narrow else ''} | `{json.dumps(option.default)}` | {means}{choices} |\n"


def main(only_check: bool) -> int:
    use_language("en")
    stale = []
    for name, generated in {"commands.md": commands, "settings.md": settings}.items():
        page = Path(__file__).with_name(name)
        old = page.read_text(encoding="utf-8")
        new = old.partition(MARK)[0] + MARK + "".join(generated())
        if new != old and only_check:
            stale.append(name)
        elif new != old:
            page.write_text(new, encoding="utf-8", newline="\n")
    for name in stale:
        print(f"docs/{name} no longer matches the program. Run: uv run docs/generate.py")
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main(only_check="--check" in sys.argv[1:]))
