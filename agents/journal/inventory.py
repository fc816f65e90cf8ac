"""What the journal holds, and how it is set up."""

from importlib.util import find_spec
from typing import Any

from ...memory.journal.log import days_in
from ...memory.journal.long_term import long_term_of
from ...memory.journal.scratchpad import items_of, scratchpad_path
from ...settings.messages import say
from ..models.choice import Request, model_name
from ..workspace import Workspace


def inventory(workspace: Workspace) -> dict[str, Any]:
    settings, folder = workspace.settings, workspace.memory.snapshot()
    texts, days = long_term_of(folder), days_in(folder)
    done = [item.is_done for item in items_of(folder.files.get(scratchpad_path(folder), ""))]
    return {
        "memory_dir": str(folder.folder),
        "long_term_files": len(texts),
        "long_term_characters": sum(map(len, texts.values())),
        "open": done.count(False),
        "done": done.count(True),
        "logs": len(days),
        "newest": str(days[0]) if days else None,
        "enabled": settings.journal,
        "refresh": settings.journal_refresh,
        "profile": settings.profile,
        "summary": settings.summary,
        "summary_model": model_name(Request(), settings, settings.summary_model),
        "summary_seconds": settings.summary_seconds,
        "semantic": all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))),
    }


def described(facts: dict[str, Any]) -> str:
    words = {name: str(facts[name]).lower() for name in ("enabled", "summary")} | {"newest": facts["newest"] or "-"}
    words["semantic"] = say("journal.installed" if facts["semantic"] else "journal.not_installed")
    return say("journal.status", **facts | words)
