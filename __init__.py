"""Caged background helpers that keep an agent's Markdown memory.

    memories = dreamward.Memories("memories")
    agent = pydantic_ai.Agent(model, capabilities=[dreamward.Remember(memories)])

`memories.of(user)` gives one user's `Memory`, to show, correct, export or erase. `Cage` gives an unattended agent of
your own a helper's tools, and `Fleet` moves the memories to Temporal. Only the names in `__all__` are public.
"""

# The hook imports this after every turn, so each name is imported only when it is first used.
TYPE_CHECKING = False  # importing typing would cost the hook a third of an interpreter's start
_ROOMS = {
    "Memories": "api.memories",
    "Memory": "api.memory",
    "Remember": "hosts.capabilities.remember",
    "Cage": "hosts.capabilities.cage",
    "Fleet": "jobs.fleet.client",
    **dict.fromkeys(("DreamwardError", "InputError"), "settings.errors"),
    **dict.fromkeys(("Run", "Change", "Denial", "Hit", "Topic", "Usage", "Verdict"), "api.results"),
}

__all__ = [
    "Cage", "Change", "Denial", "DreamwardError", "Fleet", "Hit", "InputError", "Memories", "Memory", "Remember",
    "Run", "Topic", "Usage", "Verdict",
]  # fmt: skip

if TYPE_CHECKING:
    from .api.memories import Memories
    from .api.memory import Memory
    from .api.results import Change, Denial, Hit, Run, Topic, Usage, Verdict
    from .hosts.capabilities.cage import Cage
    from .hosts.capabilities.remember import Remember
    from .jobs.fleet.client import Fleet
    from .settings.errors import DreamwardError, InputError
else:

    def __getattr__(name: str) -> object:
        if name not in _ROOMS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f".{_ROOMS[name]}", __name__), name)

    def __dir__() -> list[str]:
        return __all__
