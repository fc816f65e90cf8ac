"""The permissions in force, written out for a terminal or as Markdown."""

import json
import textwrap
from collections.abc import Callable
from typing import Any

from ..agents.models.choice import EMBEDDED
from ..settings.messages import say

_Section = tuple[str, list[str]]
_Code = Callable[[str], str]
"""Marks a name or a path as code."""


def as_markdown(found: dict[str, Any]) -> str:
    parts = [f"# {say('policy.title')}"]
    for title, items in _sections(found, lambda text: f"`{text}`"):
        parts += [f"## {title}", "\n".join(f"- {item}" for item in items)]
    return "\n\n".join(parts)


def as_text(found: dict[str, Any]) -> str:
    wrapper = textwrap.TextWrapper(110, "  ", "      ", break_long_words=False, break_on_hyphens=False)
    return "\n\n".join("\n".join([title, *map(wrapper.fill, items)]) for title, items in _sections(found, str))


def _sections(found: dict[str, Any], code: _Code) -> list[_Section]:
    scanner, models = found["secrets"]["scanner"], found["models"]
    secrets = say("policy.with_scanner", scanner=scanner) if scanner else say("policy.without_scanner")
    allowed, endpoints = _listed(models["allowed"], code), _listed(models["endpoints"], code)
    sections = [
        (say("policy.protection"), [found["protection"], _administrator(found["administrator"], code)]),
        *(_helper(helper, code) for helper in found["helpers"]),
        _reads(found["reads"], code),
        _writes(found["writes"], code),
        (say("policy.secrets"), [secrets]),
        (say("policy.models"), [say("policy.model_rules", models=allowed, endpoints=endpoints)]),
    ]
    if found["shell"]["programs"]:
        sections.append(_shell(found["shell"], code))
    return sections


def _administrator(found: dict[str, Any], code: _Code) -> str:
    settings = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in found["settings"].items()]
    if not settings:
        return say("policy.no_administrator", file=code(found["file"]))
    return say("policy.administrator", file=code(found["file"]), settings=_listed(settings, code))


def _helper(helper: dict[str, Any], code: _Code) -> _Section:
    model = helper["model"]
    items = [
        say("policy.sends_nothing" if model == EMBEDDED else "policy.sends_to", model=code(model)),
        say("policy.tools", tools=_listed(helper["tools"], code)),
        say("policy.limits", **helper["limits"]),
    ]
    if helper["needs_quotes"]:
        items.append(say("policy.needs_quotes"))
    items += [say("policy.withdrawn", tool=code(tool), why=why) for tool, why in helper["withdrawn"].items()]
    return say("policy.helper", name=helper["name"]), items


def _reads(reads: dict[str, Any], code: _Code) -> _Section:
    roots, never = _listed(reads["roots"], code), _listed(reads["never"], code)
    return say("policy.reads"), [say("policy.roots", roots=roots), say("policy.never", patterns=never)]


def _writes(writes: dict[str, Any], code: _Code) -> _Section:
    rules = say("policy.write_rules", folder=code(writes["folder"]), limit=writes["max_bytes"])
    return say("policy.writes"), [rules, say("review.all" if writes["hold_all"] else "policy.holds")]


def _shell(shell: dict[str, Any], code: _Code) -> _Section:
    items = [say("policy.syntax", seconds=shell["seconds"], characters=shell["output_characters"])]
    for name, rule in shell["programs"].items():
        usage = " ".join([code(name), *map(str.upper, rule["operands"])])
        items.append(f"{usage}: {code(' '.join(rule['flags']))}" if rule["flags"] else usage)
    return say("policy.shell"), items


def _listed(texts: list[str], code: _Code) -> str:
    return ", ".join(map(code, texts)) or "-"
