"""The blocking twin of a method."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from ..jobs.users.waits import blocking

Owner = TypeVar("Owner")
Given = ParamSpec("Given")
Result = TypeVar("Result")


def sync(
    method: Callable[Concatenate[Owner, Given], Coroutine[Any, Any, Result]],
) -> Callable[Concatenate[Owner, Given], Result]:
    @wraps(method)
    def twin(owner: Owner, /, *arguments: Given.args, **named: Given.kwargs) -> Result:
        return blocking(method(owner, *arguments, **named))

    twin.__name__, twin.__qualname__ = f"{method.__name__}_sync", f"{method.__qualname__}_sync"
    twin.__doc__ = f"As `{method.__name__}`, but it blocks."
    return twin
