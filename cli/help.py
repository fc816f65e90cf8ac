"""Commands whose help comes from the catalogue, in the person's language.

A command's text is `commands.NAME`, an option's `flags.NAME` and an argument's `arguments.NAME`, unless its `help`
gives another name.
"""

from collections.abc import Mapping, Sequence
from itertools import groupby

import click
from click.shell_completion import CompletionItem

from ..settings.messages import say


class SharedOption(click.Option):
    """One that most commands have. The help lists it after a command's own."""


class _Described(click.Command):
    examples: Sequence[str] = ()
    """What follows `dreamward`."""

    def get_short_help_str(self, limit: int = 0) -> str:
        return say(f"commands.{self.help}").partition("\n")[0]

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        usage = " ".join(self.collect_usage_pieces(ctx)).replace("[OPTIONS]", say("cli.options_piece"))
        formatter.write_usage(ctx.command_path, usage, prefix=say("cli.usage") + " ")
        formatter.write_paragraph()
        formatter.write_text(say(f"commands.{self.help}"))
        for heading, rows in self._tables(ctx).items():
            if rows:
                with formatter.section(say(heading)):
                    formatter.write_dl(rows, col_max=24)
        if self.examples:
            with formatter.section(say("cli.examples")):
                formatter.write("".join(f"  dreamward {example}\n" for example in self.examples))  # never wrapped

    def _tables(self, ctx: click.Context) -> dict[str, list[tuple[str, str]]]:
        """The rows below each heading."""
        tables: dict[str, list[tuple[str, str]]] = {"cli.arguments": [], "cli.options": [], "cli.shared_options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Argument):
                tables["cli.arguments"].append((name_of(parameter), meaning_of(parameter)))
            elif isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                heading = "cli.shared_options" if isinstance(parameter, SharedOption) else "cli.options"
                tables[heading].append((record[0], _explained(parameter)))
        return tables

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            error.ctx = error.ctx or ctx  # so that the error points to this command's help
            raise

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        options = [parameter for parameter in self.get_params(ctx) if isinstance(parameter, click.Option)]
        by_flag = {flag: option for option in options for flag in (*option.opts, *option.secondary_opts)}
        items = super().shell_complete(ctx, incomplete)
        for item in items:
            if item.value in by_flag:
                item.help = _explained(by_flag[item.value])
        return items


class Command(_Described):
    allow_extra_args = True  # they are refused below, in the catalogue's words

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if (extra := super().parse_args(ctx, args)) and not ctx.resilient_parsing:
            raise click.UsageError(say("cli.extra_words", words=" ".join(extra)), ctx)
        return extra


class Group(_Described, click.Group):
    sections: Mapping[str, str] = {}
    """For each command, the catalogue's key of its heading in the help."""

    def _tables(self, ctx: click.Context) -> dict[str, list[tuple[str, str]]]:
        tables = {}
        for heading, names in groupby(self.commands, lambda name: self.sections.get(name, "cli.commands")):
            tables[heading] = [(name.ljust(10), self.commands[name].get_short_help_str()) for name in names]
        return tables | super()._tables(ctx)


def name_of(parameter: click.Parameter) -> str:
    """As the usage line spells it, less its brackets."""
    if isinstance(parameter, click.Option):
        return max(parameter.opts, key=len)
    return parameter.human_readable_name.removesuffix("...").replace("[", "").replace("]", "").removeprefix("-- ")


def meaning_of(argument: click.Argument) -> str:
    choices = argument.type.choices if isinstance(argument.type, click.Choice) else ()
    return say(f"arguments.{argument.help or argument.name}", choices=", ".join(choices))


def _explained(option: click.Option) -> str:
    name = name_of(option).removeprefix("--").replace("-", "_")
    return say("flags.help" if name == "help" else f"flags.{option.help or name}")  # click makes that option itself


@click.command("help", cls=Command, help="help")
@click.argument("names", nargs=-1, metavar="[COMMAND]", help="command")
@click.pass_context
def help_(ctx: click.Context, names: tuple[str, ...]) -> None:
    ctx = ctx.find_root()
    for name in names:
        if not isinstance(ctx.command, click.Group):
            break
        command = ctx.command.resolve_command(ctx, [name])[1]
        ctx = click.Context(command or ctx.command, ctx, name)
    click.echo(ctx.get_help())
