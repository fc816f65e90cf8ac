"""A commit of each kind that can be made again and again, in a child that is killed or stopped on the way."""

import os
import shutil
import signal
import traceback
from contextlib import ExitStack
from itertools import count

from dreamward.memory.commit import place
from dreamward.memory.run import Run
from dreamward.memory.state import database
from dreamward.memory.store import Memory, state_key

from .world import topic, tree, write

COMMANDS = ("dream", "approve", "undo")
FORKS = "ignore:This process .* is multi-threaded"
FILES = {
    "logs.md": topic("Keep logs 30 days.", "logs", "Retention"),
    "old/logs-2.md": topic("Keep logs 30 days.", "logs-2", "what the auditors want"),
    "team.md": topic("Ana owns billing.\nOmar owns search.\nWe meet on Mondays.", "team"),
    "MEMORY.md": "- [Logs](logs.md) — logs\n- [More](old/logs-2.md) — legal insists\n- [Team](team.md) — who\n",
}


class Scene:
    """`before` and `after` are the folder on either side of the command."""

    def __init__(self, world, command):
        self.world, self.command = world, [command]
        write(world.memory, FILES)
        if command != "dream":
            with Memory(world.memory, hold_all=command == "approve") as memory, memory.running(Run("dream")) as run:
                draft = memory.draft(run)
                draft.write("team.md", FILES["team.md"].replace("Omar owns search.\n", ""))
                draft.write("new/search.md", topic("Omar owns search.", "search"))
                draft.delete("old/logs-2.md", "A duplicate.")
                memory.commit(draft)
            self.command.append(run.id)
        world.json("status")
        self._start, self.before = tree(world.home), tree(world.memory)
        assert self.run()["status"] == "committed"
        self.after = tree(world.memory)
        self.reset()

    def run(self):
        return self.world.json(*self.command)

    def reset(self):
        for folder, files in ((self.world.home, self._start), (self.world.memory, self.before)):
            for path in folder.iterdir():
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            write(folder, {path: data for path, data in files.items() if data is not True})

    @property
    def ledger(self):
        return state_of(self.world) / "ledger.db"


def state_of(world):
    return world.home / "state" / state_key(world.memory)


def fork(work):
    """The child's id. It exits with 0 if `work` returns."""
    if child := os.fork():
        return child
    try:
        work()
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def status_of(child):
    """When it has ended, or has been stopped. A signal is negative."""
    _, status = os.waitpid(child, os.WUNTRACED)
    return -os.WSTOPSIG(status) if os.WIFSTOPPED(status) else os.waitstatus_to_exitcode(status)


def at_step(number, action, patch=setattr):
    """Do something just after the nth change to the memory folder, or the nth transaction in the state."""
    steps = count()

    def watch(owner, name, counts=lambda *_, **__: True):
        real = getattr(owner, name)

        def step(*arguments, **options):
            result = real(*arguments, **options)
            if result is not False and counts(*arguments, **options) and next(steps) == number:
                with ExitStack() as stack:
                    if name == "open":
                        stack.callback(os.close, result)
                    action()
                    stack.pop_all()
            return result

        patch(owner, name, step)

    for name in ("rename", "replace", "link", "unlink", "mkdir", "rmdir"):
        watch(os, name)
    watch(os, "open", lambda name, flags, *_, **__: ".dreamward" in str(name) and flags & os.O_CREAT)
    watch(place.Place, "create")
    watch(place.Place, "_rename")
    watch(database._Connection, "execute", lambda _, statement, *__: statement.startswith(("COMMIT", "UPDATE runs")))


def killed_at(number, work):
    """Whether `work` had so many steps."""

    def doomed():
        at_step(number, lambda: os.kill(os.getpid(), signal.SIGKILL))
        work()

    status = status_of(fork(doomed))
    assert status in (0, -signal.SIGKILL)
    return bool(status)


def each_kill(scene):
    """Yields after a kill at each step in turn."""
    for number in count():
        scene.reset()
        if not killed_at(number, scene.run):
            assert number > 10
            return
        yield number


def texts(world):
    """All that a person can see in the folder."""
    return b"".join(data for path, data in tree(world.memory).items() if data is not True and "/." not in f"/{path}")


def hidden(world):
    return [path for path in tree(world.memory) if "/." in f"/{path}"]
