"""The permissions in force, written out for a terminal or as Markdown."""

import textwrap
from collections.abc import Callable
from typing import Any

from ..settings.messages import say


def as_markdown(found: dict[str, Any]) -> str:
    parts = [f"# {say('policy.title')}"]
    for title, items in _sections(found, lambda text: f"`{text}`"):
        parts += [f"## {title}", "\n".join(f"- {item}" for item in items)]
    return "\n\n".join(parts)


def as_text(found: dict[str, Any]) -> str:
    wrapper = textwrap.TextWrapper(110, "  ", "      ", break_long_words=False, break_on_hyphens=False)
    return "\n\n".join("\n".join([title, *map(wrapper.fill, items)]) for title, items in _sections(found, str))


def _sections(found: dict[str, Any], code: Callable[[str], str]) -> list[tuple[str, list[str]]]:
    def codes(texts: list[str]) -> str:
        return ", ".join(map(code, texts)) or "-"

    sections = [(say("policy.protection"), [found["protection"]])]
    for helper in found["helpers"]:
        items = [say("policy.tools", tools=codes(helper["tools"])), say("policy.limits", **helper["limits"])]
        items += [say("policy.needs_quotes")] * helper["needs_quotes"]
        items += [say("policy.withdrawn", tool=code(tool), why=why) for tool, why in helper["withdrawn"].items()]
        sections.append((say("policy.helper", name=helper["name"]), items))
    reads, writes, shell = found["reads"], found["writes"], found["shell"]
    scanner = found["secrets"]["scanner"]
    sections += [
        (
            say("policy.reads"),
            [say("policy.roots", roots=codes(reads["roots"])), say("policy.never", patterns=codes(reads["never"]))],
        ),
        (
            say("policy.writes"),
            [
                say("policy.write_rules", folder=code(writes["folder"]), limit=writes["max_bytes"]),
                say("review.all" if writes["hold_all"] else "policy.holds"),
            ],
        ),
        (
            say("policy.secrets"),
            [say("policy.with_scanner", scanner=scanner) if scanner else say("policy.without_scanner")],
        ),
        (
            say("policy.models"),
            [
                say(
                    "policy.model_rules",
                    models=codes(found["models"]["allowed"]),
                    endpoints=codes(found["models"]["endpoints"]),
                )
            ],
        ),
    ]
    if shell["programs"]:
        programs = [
            f"{code(name)} {' '.join(rule['operands']).upper()}".rstrip()
            + (f": {code(' '.join(rule['flags']))}" if rule["flags"] else "")
            for name, rule in shell["programs"].items()
        ]
        sections.append(
            (
                say("policy.shell"),
                [say("policy.syntax", seconds=shell["seconds"], characters=shell["output_characters"]), *programs],
            )
        )
    return sections
