"""A helper's definition: a Markdown file with frontmatter and a prompt. It can only narrow the policy."""

from dataclasses import dataclass, field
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
TRIGGERS = ("manual", "turn", "dream", "checkpoint", "compaction", "end")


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
    return load_helper(DEFINITIONS / f"{name}.md")


def switched_on(settings: Settings) -> list[Helper]:
    """Extraction and dream, which a person can always start, and the helpers of the groups that are on."""
    summary = settings.journal and settings.summary
    optional = {"digest": settings.checkpoints, "summary": summary, "maintenance": settings.maintenance}
    return [built_in(name) for name in ("extract", "dream", *filter(optional.get, optional))]


def load_helper(file: Path) -> Helper:
    try:
        text, handler = read_text(file).strip(), _Bounded()
        head, prompt = frontmatter.parse(text, handler=handler) if handler.detect(text) else ({}, text)
    except OSError as error:
        raise InputError("helper.unreadable", file=file, cause=error.strerror) from None
    except UnfitError as error:
        raise InputError("files.unfit", file=file, problem=error) from None
    if not prompt.strip() or (not head and prompt.startswith("---")):
        raise InputError("helper.no_prompt", file=file)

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
        prompt=redact(prompt),
        description=str(head.get("description") or ""),
        trigger=str(trigger),
        tools=tuple(tools),
        own_limits=limits,
        notes=tuple(say("helper.ignored_key", file=file, key=key) for key in ignored),
    )
