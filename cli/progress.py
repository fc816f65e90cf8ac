"""A sign of life during long work. It goes to a terminal's standard error, and is wiped when the work ends."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context

from ..settings.messages import say
from ..settings.progress import listening

QUIET_SECONDS = 0.5
"""Work that ends sooner shows nothing, and does not pay for importing rich."""


@contextmanager
def working(step: str, as_json: bool) -> Iterator[None]:
    """Nothing else may be printed inside. `step` is shown until the work reports one of its own."""
    if as_json or not sys.stderr.isatty():
        yield
        return
    display = _Display(step)
    thread = threading.Thread(target=copy_context().run, args=(display.show,), daemon=True)  # in the same language
    thread.start()
    try:
        with listening(display.hear):
            yield
    finally:
        display.ended.set()
        thread.join()


class _Display:
    def __init__(self, step: str) -> None:
        self.ended = threading.Event()
        self._state = (step, 0, 0)

    def hear(self, step: str, done: int, total: int) -> None:
        self._state = (step, done, total)

    def show(self) -> None:
        if self.ended.wait(QUIET_SECONDS):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

        columns = (SpinnerColumn(), "{task.description}", BarColumn(20), "{task.fields[count]}", TimeElapsedColumn())
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, disable=not console.is_interactive) as progress:
            task = progress.add_task("", total=None, count="")
            while not self.ended.is_set():
                step, done, total = self._state
                count = f"{done}/{total}" if total > 1 else ""
                progress.update(task, description=say(f"progress.{step}"), count=count)
                if count and done < total:  # rich would stop the spinner and the clock, and another step may follow
                    progress.update(task, completed=done, total=total)
                self.ended.wait(0.1)
