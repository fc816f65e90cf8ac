"""Caged background helpers that keep an agent's Markdown memory.

The hook imports this after every turn, so each name below is imported only when it is first used.
"""

TYPE_CHECKING = False  # importing typing would cost the hook a third of an interpreter's start
_ROOMS = {
    "Memories": "api.memories",
    "Memory": "api.memory",
    "Remember": "hosts.capabilities.remember",
    "Cage": "hosts.capabilities.cage",
    "Fleet": "jobs.fleet.client",
    "DreamwardError": "settings.errors",
    **dict.fromkeys(("Run", "Change", "Denial", "Hit", "Verdict"), "api.results"),
}

__all__ = [
    "Cage", "Change", "Denial", "DreamwardError", "Fleet", "Hit", "Memories", "Memory", "Remember", "Run", "Verdict",
]  # fmt: skip

if TYPE_CHECKING:
    from .api.memories import Memories
    from .api.memory import Memory
    from .api.results import Change, Denial, Hit, Run, Verdict
    from .hosts.capabilities.cage import Cage
    from .hosts.capabilities.remember import Remember
    from .jobs.fleet.client import Fleet
    from .settings.errors import DreamwardError
else:

    def __getattr__(name: str) -> object:
        if name not in _ROOMS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f".{_ROOMS[name]}", __name__), name)

    def __dir__() -> list[str]:
        return __all__
