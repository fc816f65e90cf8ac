"""A helper's definition: a Markdown file with frontmatter and a prompt. It can only narrow the policy."""

from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import frontmatter
from frontmatter.default_handlers import YAMLHandler

from ..policies.secrets.filter import redact
from ..sandbox.tools import TOOLS
from ..settings.errors import InputError
from ..settings.files import UnfitError, load_yaml, read_text
from ..settings.messages import say
from ..settings.schema import Settings

DEFINITIONS = Path(__file__).with_name("definitions")
MOMENTS = {"checkpoint": ("idle", "commit", "compaction", "end"), "compaction": ("compaction",), "end": ("end",)}
"""For each trigger that has them, the moments of a conversation at which a built-in helper starts."""
TRIGGERS = ("manual", "turn", "dream", *MOMENTS)


@dataclass(frozen=True)
class Limits:
    """For each batch."""

    requests: int
    tokens: int
    seconds: float


@dataclass(frozen=True)
class Helper:
    name: str
    prompt: str
    description: str = ""
    trigger: str = "manual"
    tools: tuple[str, ...] = tuple(TOOLS)
    own_limits: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def limits(self, settings: Settings) -> Limits:
        ceilings = {"requests": settings.max_requests, "tokens": settings.max_tokens, "seconds": settings.max_seconds}
        return Limits(**{name: min(ceiling, self.own_limits.get(name, ceiling)) for name, ceiling in ceilings.items()})


class _Bounded(YAMLHandler):
    def load(self, fm: str, **_: object) -> Any:
        return load_yaml(fm)


def built_in(name: str) -> Helper:
    return _read_built_in(DEFINITIONS / f"{name}.md")[0]


def switched_on(settings: Settings) -> list[Helper]:
    """The built-in helpers whose `when` the settings meet. Extraction and dream have none."""
    helpers = [
        helper
        for helper, when in map(_read_built_in, sorted(DEFINITIONS.glob("*.md")))
        if all(settings.get(key) == value for key, value in when.items())
    ]
    return sorted(helpers, key=lambda helper: TRIGGERS.index(helper.trigger))


def load_helper(file: Path) -> Helper:
    """One of the user's, whose prompt may hold a secret."""
    helper = _checked(file, *_read(file))
    return replace(helper, prompt=redact(helper.prompt))


@cache
def _read_built_in(file: Path) -> tuple[Helper, dict[str, object]]:
    head, prompt = _read(file)
    when = head.pop("when", {})
    helper = _checked(file, head, prompt)
    if helper.name not in ("extract", "dream") and helper.trigger not in MOMENTS:  # nothing would ever start it
        expects = say("settings.one_of", choices=", ".join(MOMENTS))
        raise InputError("helper.wrong_value", file=file, key="trigger", expects=expects)
    return helper, when


def _read(file: Path) -> tuple[dict[str, Any], str]:
    try:
        text, handler = read_text(file).strip(), _Bounded()
        head, prompt = frontmatter.parse(text, handler=handler) if handler.detect(text) else ({}, text)
    except OSError as error:
        raise InputError("helper.unreadable", file=file, cause=error.strerror) from None
    except UnfitError as error:
        raise InputError("files.unfit", file=file, problem=error) from None
    if not prompt.strip() or (not head and prompt.startswith("---")):
        raise InputError("helper.no_prompt", file=file)
    return head, prompt


def _checked(file: Path, head: dict[str, Any], prompt: str) -> Helper:
    def wrong(key: str, expects: str) -> InputError:
        return InputError("helper.wrong_value", file=file, key=key, expects=expects)

    tools = head.get("tools", list(TOOLS)) or []
    tools = tools.replace(",", " ").split() if isinstance(tools, str) else tools
    if not isinstance(tools, list) or not all(isinstance(tool, str) for tool in tools):
        raise wrong("tools", say("settings.tuple"))
    if unknown := [tool for tool in tools if tool not in TOOLS]:
        raise InputError("helper.unknown_tool", file=file, tool=unknown[0], tools=", ".join(TOOLS))
    limits = head.get("limits") or {}
    if not isinstance(limits, dict) or not all(
        name in ("requests", "tokens", "seconds") and type(value) is int and value > 0 for name, value in limits.items()
    ):
        raise wrong("limits", say("helper.limits"))
    if (trigger := head.get("trigger", "manual")) not in TRIGGERS:
        raise wrong("trigger", say("settings.one_of", choices=", ".join(TRIGGERS)))
    ignored = [key for key in head if key not in ("name", "description", "trigger", "tools", "limits")]
    return Helper(
        name=" ".join(str(head.get("name") or file.stem).split()),
        prompt=prompt,
        description=str(head.get("description") or ""),
        trigger=str(trigger),
        tools=tuple(tools),
        own_limits=limits,
        notes=tuple(say("helper.ignored_key", file=file, key=key) for key in ignored),
    )
