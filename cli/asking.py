"""Asking the person before something is changed or spent."""

import sys

import click

from ..settings.errors import DreamwardError, InputError


def answer_to(question: str, default: str) -> str:
    click.echo(f"{question} ", nl=False)
    typed = sys.stdin.buffer.readline().decode(errors="replace")
    if not typed:
        click.echo()
        raise InputError("cli.nobody_to_ask")
    return typed.strip() or default


def confirm(question: str, as_json: bool) -> None:
    if as_json:
        raise InputError("cli.nobody_to_ask")
    if answer_to(f"{question} [y/N]", "n").lower() not in ("y", "yes", "是", "好"):
        raise DreamwardError("cli.declined")
