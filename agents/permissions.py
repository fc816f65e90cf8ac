"""All that a helper may do, worked out from the rules and settings in force."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..policies.reads import CREDENTIALS
from ..policies.secrets.filter import scanner_name
from ..policies.shell.programs import rules_in_force
from ..policies.verdict import Denied
from ..policies.writes import MAX_BYTES
from ..sandbox.kernel.wall import shell_wall
from ..sandbox.tools import TOOLS, withdrawn_tools
from ..settings import places
from ..settings.messages import say
from ..settings.schema import Settings
from .helper import Helper, switched_on
from .models.choice import Request, model_name
from .workspace import Project


def protection(settings: Settings) -> str:
    try:
        return say("policy.walled", wall=shell_wall(settings).name)
    except Denied as denial:
        return say("policy.native", why=denial)


def permissions(project: Project, memory: Path, helpers: Sequence[Helper]) -> dict[str, Any]:
    settings, scope = project.settings, project.scope(memory)
    described = [_of_helper(helper, settings) for helper in helpers]
    with_shell = [helper for helper in described if "shell" in helper["tools"]]
    may_delete = any("memory_delete" in helper["tools"] for helper in with_shell)
    rules = rules_in_force(may_delete, settings.deny_programs) if with_shell else {}
    return {
        "protection": protection(settings),
        "administrator": {"file": str(places.admin_settings()), "settings": project.loaded.fixed},
        "helpers": described,
        "reads": {"roots": list(map(str, scope.roots)), "never": [*CREDENTIALS["patterns"], *settings.deny_read]},
        "writes": {"folder": str(scope.memory), "max_bytes": MAX_BYTES, "hold_all": settings.hold_all},
        "secrets": {"scanner": scanner_name()},
        "models": {"allowed": settings.allowed_models, "endpoints": settings.allowed_endpoints},
        "shell": {
            "seconds": settings.command_seconds,
            "output_characters": settings.output_characters,
            "programs": {
                name: {"flags": rule.flags, "operands": rule.operands, "allows": rule.allows, "denies": rule.denies}
                for name, rule in rules.items()
            },
        },
    }


def _of_helper(helper: Helper, settings: Settings) -> dict[str, Any]:
    withdrawn = withdrawn_tools(helper.tools, helper.trigger == "dream", settings)
    own_model = settings.model_of(helper.name) if helper in switched_on(settings) else ""
    return {
        "name": helper.name,
        "description": helper.description,
        "model": model_name(Request(), settings, own_model),
        "tools": [tool for tool in TOOLS if tool not in withdrawn],
        "withdrawn": {tool: str(denial) for tool, denial in withdrawn.items()},
        "needs_quotes": helper.trigger == "turn",
        "limits": asdict(helper.limits(settings)),
    }
