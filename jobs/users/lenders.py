"""Which model a user's helpers may borrow: the one given to `Memories`, or else the one that last served that user.

A home holds that model's identity. The models themselves are not kept alive, but for the latest few.
"""

import asyncio
import threading
import weakref
from typing import TYPE_CHECKING

from ...settings.errors import DreamwardError
from .homes import Helpers, Homes
from .waits import keep_loop

if TYPE_CHECKING:
    from pydantic_ai.models import Model

KEPT = 32


def lend(model: Helpers) -> Helpers:
    """Call it on the application's loop."""
    if model is None or isinstance(model, str):
        return model
    from ...agents.models.lent import Lent  # this imports pydantic-ai, which takes a second

    keep_loop()
    return Lent(model, asyncio.get_running_loop())


class Lenders:
    def __init__(self, homes: Homes, given: Helpers) -> None:
        self._homes, self._given, self._lock = homes, given, threading.Lock()
        self._own: Helpers = None
        self._latest: dict[str, Model] = {}
        self._known: dict[str, tuple[weakref.ref[Model], asyncio.AbstractEventLoop]] = {}

    def meet(self, identity: str, model: "Model") -> bool:
        """Call it on the loop of an agent that has run. Returns whether work may have been waiting for its model."""
        if self._given is not None or self._homes.names_a_model:
            return False
        known = self._known
        with self._lock:
            is_new = identity not in known
            known[identity] = weakref.ref(model, lambda _: known.pop(identity, None)), asyncio.get_running_loop()
            self._latest.pop(identity, None)
            self._latest[identity] = model
            if len(self._latest) > KEPT:
                del self._latest[next(iter(self._latest))]
        return is_new

    def borrow(self, agents: Helpers = None) -> Helpers:
        """Call it on the application's loop, to which the given model then moves."""
        if self._homes.names_a_model:
            return None
        self._own = lend(self._given)
        return self._own or lend(agents)

    def of(self, key: str) -> Helpers:
        """None for a user whom no agent has served. It raises if their model is not in this process."""
        if self._own or self._homes.names_a_model:
            return self._own
        if not (identity := self._homes.served_by(key)):
            return None
        reference, loop = self._known.get(identity, (None, None))
        model = reference() if reference else None
        if model is None or loop is None:
            raise DreamwardError("library.model_away")
        from ...agents.models.lent import Lent

        return Lent(model, loop)
