"""Every setting: its key, its default, and what it means to narrow it. The catalogue's `options` describes each."""

import difflib
import operator
import os
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from .errors import InputError
from .messages import say

T = TypeVar("T")
LARGEST = 2**31 - 1


@dataclass(frozen=True)
class Option:
    key: str
    default: Any
    narrow: Callable[[Any, Any], Any] | None
    """Gives the stricter of two values. Only such a setting may come from a repository."""
    choices: tuple[str, ...]
    is_path: bool
    least: int
    most: int

    @property
    def help(self) -> str:
        return say(f"options.{self.key.replace('.', '_')}")

    @property
    def is_model(self) -> bool:
        return self.key.endswith("model")

    @property
    def expects(self) -> str:
        if self.choices:
            return say("settings.one_of", choices=", ".join(self.choices))
        if self.most < LARGEST:
            return say("settings.between", least=self.least, most=self.most)
        return say(f"settings.{'paths_' if self.is_path else ''}{type(self.default).__name__}", least=self.least)

    def accept(self, value: object, where: object) -> Any:
        """The value in the type that `Settings` holds, or an error that names the key."""
        value = tuple(value) if isinstance(value, list) else value
        items = value if isinstance(value, tuple) else (value,)
        if (
            type(value) is not type(self.default)
            or (type(value) is int and not self.least <= value <= self.most)
            or (self.choices and value not in self.choices)
            or (isinstance(value, str | tuple) and not all(isinstance(i, str) and "\0" not in i for i in items))
            or (self.is_path and not all(os.path.isabs(os.path.expanduser(str(i))) for i in items if i))
        ):
            raise InputError("settings.wrong_type", key=self.key, where=where, expects=self.expects)
        return value


def _option(
    key: str,
    default: T,
    narrow: Callable[[Any, Any], Any] | None = None,
    *,
    choices: tuple[str, ...] = (),
    is_path: bool = False,
    least: int = 1,
    most: int = LARGEST,
) -> T:
    return field(default=default, metadata={"option": Option(key, default, narrow, choices, is_path, least, most)})


def _union(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(first + second))


@dataclass(frozen=True)
class Settings:
    language: str = _option("language", "auto", choices=("auto", "en", "zh"))
    model: str = _option("model", "embedded")
    driver: str = _option("driver", "tools", choices=("tools", "proposals"))

    memory_enabled: bool = _option("memory.enabled", True, operator.and_)
    writing: bool = _option("memory.writing", True, operator.and_)
    personal: bool = _option("memory.personal", True, operator.and_)
    agents: tuple[str, ...] = _option("memory.agents", ())
    directory: str = _option("memory.directory", "", is_path=True)
    share_with_claude_code: bool = _option("memory.share_with_claude_code", False)
    shared_projects: tuple[str, ...] = _option("memory.shared_projects", (), is_path=True)
    unshared_projects: tuple[str, ...] = _option("memory.unshared_projects", (), is_path=True)
    root_markers: tuple[str, ...] = _option("memory.root_markers", (".git",))

    instructions: bool = _option("instructions.enabled", True, operator.and_)
    excludes: tuple[str, ...] = _option("instructions.excludes", (), _union)
    managed_directories: tuple[str, ...] = _option("instructions.managed_directories", (), is_path=True)
    authority: str = _option("instructions.authority", "strong", choices=("strong", "soft"))
    warn_characters: int = _option("instructions.warn_characters", 120_000)
    touched_by: str = _option("instructions.touched_by", "reads", choices=("reads", "reads-and-writes"))
    trusted: tuple[str, ...] = _option("instructions.trusted", (), is_path=True)
    rules: bool = _option("rules.enabled", True, operator.and_)
    skills: bool = _option("skills.enabled", True, operator.and_)

    recall_enabled: bool = _option("recall.enabled", True, operator.and_)
    recall_method: str = _option("recall.method", "keyword", choices=("keyword", "selector"))
    recall_model: str = _option("recall.model", "")
    recall_limit: int = _option("recall.limit", 5, min)

    write_mode: str = _option("tools.write_mode", "auto", choices=("auto", "files", "tools"))
    create_only: bool = _option("tools.create_only", False, operator.or_)
    lint: bool = _option("tools.lint", True)
    profile: str = _option("tools.profile", "dreamward", choices=("dreamward", "pi-memory", "okf"))

    extract_enabled: bool = _option("extract.enabled", True, operator.and_)
    extract_model: str = _option("extract.model", "")
    every_turns: int = _option("extract.every_turns", 1, max)
    batch_characters: int = _option("extract.batch_characters", 32_000)
    suggestion_days: int = _option("extract.suggestion_days", 30)

    dream_enabled: bool = _option("dream.enabled", True, operator.and_)
    dream_model: str = _option("dream.model", "")
    dream_hours: int = _option("dream.after_hours", 24, max, least=0)
    dream_conversations: int = _option("dream.after_conversations", 5, max)
    group_characters: int = _option("dream.group_characters", 24_000)

    journal: bool = _option("journal.enabled", False, operator.and_)
    journal_refresh: str = _option("journal.refresh", "stable", choices=("stable", "per-turn"))
    summary: bool = _option("summary.enabled", True, operator.and_)
    summary_model: str = _option("summary.model", "")
    summary_seconds: int = _option("summary.seconds", 60, min)

    checkpoints: bool = _option("checkpoints.enabled", False, operator.and_)
    checkpoints_by: str = _option("checkpoints.by", "helper", choices=("helper", "main-model"))
    checkpoint_characters: int = _option("checkpoints.least_characters", 200, max, least=0)
    digest_model: str = _option("digest.model", "")
    digest_tokens: int = _option("digest.reply_tokens", 2048, min)
    vault: str = _option("vault.directory", "", is_path=True)
    vault_project: str = _option("vault.project", "")

    contexts: bool = _option("contexts.enabled", False, operator.and_)
    first_context: str = _option("contexts.first", "work", choices=("work", "chat"))
    compact_at: int = _option("contexts.compact_at_percent", 0, least=0, most=95)
    maintenance: bool = _option("maintenance.enabled", False, operator.and_)
    maintenance_model: str = _option("maintenance.model", "")

    max_requests: int = _option("limits.requests", 50, min)
    max_tokens: int = _option("limits.tokens", 1_000_000, min)
    max_seconds: int = _option("limits.seconds", 300, min)
    daily_requests: int = _option("limits.daily_requests", 500, min)
    daily_tokens: int = _option("limits.daily_tokens", 2_000_000, min)
    command_seconds: int = _option("limits.command_seconds", 20, min)
    output_characters: int = _option("limits.output_characters", 30_000, min)

    history_days: int = _option("history.days", 90, least=7)
    hold_all: bool = _option("review.hold_all", False, operator.or_)

    shell: bool = _option("policy.shell", True, operator.and_)
    delete: bool = _option("policy.delete", True, operator.and_)
    read_project: bool = _option("policy.read_project", True, operator.and_)
    deny_read: tuple[str, ...] = _option("policy.deny_read", (), _union)
    deny_programs: tuple[str, ...] = _option("policy.deny_programs", (), _union)
    allowed_models: tuple[str, ...] = _option("policy.allowed_models", ("*",))
    allowed_endpoints: tuple[str, ...] = _option("policy.allowed_endpoints", ("*",))

    def get(self, key: str) -> Any:
        return getattr(self, FIELDS[key])

    def model_of(self, helper: str) -> str:
        """A built-in helper's own model, if it has such a setting and that is set."""
        return str(self.get(f"{helper}.model")) if f"{helper}.model" in FIELDS else ""


OPTIONS: dict[str, Option] = {f.metadata["option"].key: f.metadata["option"] for f in fields(Settings)}
FIELDS: dict[str, str] = {f.metadata["option"].key: f.name for f in fields(Settings)}


def option(key: str, where: object) -> Option:
    if key in OPTIONS:
        return OPTIONS[key]
    if close := difflib.get_close_matches(key, OPTIONS, n=1):
        raise InputError("settings.misspelt_key", key=key, where=where, close=close[0])
    raise InputError("settings.unknown_key", key=key, where=where)
