"""A helper's tools over a world, without a model."""

import os
import subprocess

import anyio
import pytest

from dreamward.memory.draft import Draft
from dreamward.memory.folder import read_folder
from dreamward.memory.run import Run
from dreamward.policies.reads import Scope
from dreamward.sandbox.kernel.wall import kernel_wall
from dreamward.sandbox.tools import TOOLS, Toolbox, withdrawn_tools
from dreamward.settings.schema import Settings

needs_wall = pytest.mark.skipif(isinstance(kernel_wall(), str), reason="this kernel cannot confine a command")


def as_bash(command, cwd):
    """What the shell tool should answer to a harmless command."""
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "GIT_OPTIONAL_LOCKS": "0"}
    bash = subprocess.run(
        ["bash", "-c", command], cwd=cwd, env=environment, capture_output=True, stdin=subprocess.DEVNULL
    )
    status = f" [exit status {bash.returncode}]" if bash.returncode else ""
    return (bash.stderr + bash.stdout).decode(errors="surrogateescape").encode(errors="replace").decode() + status


class Cage:
    def __init__(self, world, **settings):
        self.world, chosen = world, Settings(**settings)
        self.draft = Draft(read_folder(world.memory), Run("dream"))
        scope = Scope(world.project, world.memory, chosen)
        self.toolbox = Toolbox(self.draft, scope, chosen, withdrawn_tools(list(TOOLS), True, chosen), None)

    def __call__(self, tool, /, **arguments):
        self.draft.run.denied.clear()
        return anyio.run(self.toolbox.call, tool, arguments)

    def shell(self, command):
        return self("shell", command=self.world.filled_in(command))

    @property
    def rule(self):
        """The rule that denied the last call, or nothing."""
        return "".join(denial["rule"] for denial in self.draft.run.denied)
