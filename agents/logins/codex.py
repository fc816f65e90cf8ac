"""`codex exec` as a model."""

import json
import subprocess
from functools import cache
from typing import Any

import tomlkit

from ...settings import places
from ...settings.errors import DreamwardError
from ...settings.foreign import read_toml
from ...settings.hosts import HOSTS
from ..models.failures import cause_of
from .program import Answer, Call, Program, Question

_FEATURES = (
    *("hooks", "apps", "plugins", "shell_tool", "unified_exec", "view_image", "multi_agent", "goals", "memories"),
    *("model_catalog_lookup", "image_generation", "browser_use", "computer_use", "tool_suggest", "shell_snapshot"),
    *("unbounded_connection_retries", "daemon_auto_start", "sleep_tool"),
)
_NO_TOOLS: dict[str, Any] = {
    **dict.fromkeys(("tool_mode", "apply_patch_tool_type", "multi_agent_version")),
    "experimental_supported_tools": [],
    "supports_search_tool": False,
    "node_repl_disabled": True,
}
_LOGIN_SETTINGS = (
    *("model", "model_provider", "openai_base_url", "chatgpt_base_url", "cli_auth_credentials_store"),
    *("forced_login_method", "forced_chatgpt_workspace_id", "analytics"),
)


def _call(question: Question) -> Call:
    """The user's config is not read, for it could add tools. What says which provider to use is passed on."""
    theirs = read_toml(places.home_of(HOSTS["codex"]) / "config.toml")
    settings = {key: theirs[key] for key in _LOGIN_SETTINGS if key in theirs}
    environment: dict[str, str] = {}
    if provider := theirs.get("model_providers", {}).get(theirs.get("model_provider")):
        settings["model_providers"] = {theirs["model_provider"]: _without_credentials(provider, environment)}
    settings |= {
        "model_instructions_file": question.file("instructions", question.instructions),
        "model_catalog_json": question.file("models.json", _catalogue_without_tools(question.program)),
        "project_doc_max_bytes": 0,
        "web_search": "disabled",
        "tools.experimental_request_user_input.enabled": False,
        "skills.include_instructions": False,
        **({"model": question.model} if question.model else {}),
    }
    arguments = [
        *("exec", "--json", "--ephemeral", "--ignore-user-config", "--skip-git-repo-check", "--sandbox", "read-only"),
        *("--output-schema", question.file("schema.json", json.dumps(question.schema))),
        *(f"--disable={name}" for name in _features_of(question.program)),
        *(word for key, value in settings.items() for word in ("-c", f"{key}={_as_toml(value)}")),
    ]
    return Call([*arguments, "-"], environment)


def _features_of(program: str) -> list[str]:
    """To name a feature that a release lacks is an error."""
    return [name for name in _FEATURES if name in _printed(program, "features", "list").split()]


def _catalogue_without_tools(program: str) -> str:
    """Whatever the features, a model's entry in the catalogue brings tools of its own."""
    models = json.loads(_printed(program, "debug", "models"))["models"]
    return json.dumps(
        {"models": [model | {key: _NO_TOOLS[key] for key in _NO_TOOLS.keys() & model} for model in models]}
    )


@cache
def _printed(program: str, *arguments: str) -> str:
    """A release that cannot say which tools it has is not used."""
    done = subprocess.run([program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise DreamwardError("model.program_failed", program="codex", cause=cause_of(complaint))
    return done.stdout.decode(errors="replace")


def _without_credentials(provider: dict[str, Any], environment: dict[str, str]) -> dict[str, Any]:
    """Other users can read a command line, so these move into the environment."""
    if token := provider.pop("experimental_bearer_token", ""):
        provider["env_key"], environment["DREAMWARD_CODEX_KEY"] = "DREAMWARD_CODEX_KEY", token
    for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
        provider.setdefault("env_http_headers", {})[header] = f"DREAMWARD_CODEX_HEADER_{number}"
        environment[f"DREAMWARD_CODEX_HEADER_{number}"] = value
    return provider


def _as_toml(value: Any) -> str:
    inline = tomlkit.array()
    inline.append(value)
    return inline.as_string()[1:-1]


def _answer(records: list[dict[str, Any]]) -> Answer:
    said = [item["text"] for record in records if (item := record.get("item", {})).get("type") == "agent_message"]
    end = records[-1] if records else {}
    usage = end.get("usage", {})
    error = end.get("error", {}).get("message", "") if end.get("type") == "turn.failed" else ""
    return Answer(said[-1] if said else "", usage.get("input_tokens", 0), usage.get("output_tokens", 0), error)


PROGRAM = Program(_call, _answer)
