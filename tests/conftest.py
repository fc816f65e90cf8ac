import os

import pytest
from hypothesis import settings

from dreamward.settings import places
from dreamward.settings.messages import use_language
from support.hook import Talk, until, workers_in
from support.hosts import Desk
from support.server import ScriptedModel
from support.world import World, git

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

_OURS = (
    "DREAMWARD_",
    "CLAUDE",
    "CODEX_",
    "DSH_",
    "PI_",
    "ANTHROPIC_",
    "OPENAI_",
    "OLLAMA_",
    "DEEPSEEK_",
    "XDG_",
    "GIT_",
    "LC_",
)


@pytest.fixture(autouse=True)
def _nothing_of_the_users(tmp_path_factory, monkeypatch):
    """No test meets the real home, settings, keys or language."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if (
            name.startswith(_OURS)
            or name.lower().endswith("_proxy")
            or name in ("PSModulePath", "SHELL", "FORCE_COLOR")
        ):
            monkeypatch.delenv(name)
    for name, value in {"HOME": home, "USERPROFILE": home, "DREAMWARD_HOME": home / "dw", "LANG": "C.UTF-8"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(places, "admin_settings", lambda: home / "admin.toml")
    use_language("auto")


@pytest.fixture
def world(tmp_path, monkeypatch):
    world = World(tmp_path.resolve())
    monkeypatch.setenv("DREAMWARD_HOME", str(world.home))
    return world


@pytest.fixture
def model(monkeypatch):
    server = ScriptedModel()
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    yield server
    server.close()


@pytest.fixture
def talk(world, monkeypatch):
    """`wait` does not first leave a job to a worker, and no worker outlives the test."""
    monkeypatch.setattr("dreamward.jobs.waiting.GRACE_SECONDS", 0)
    world.settings(f"memory.directory = '{world.memory}'\n")
    yield Talk(world)
    until(lambda: not workers_in(world.project))


@pytest.fixture
def desk(world, model):
    git(world.project, "init")
    desk = Desk(world, model)
    yield desk
    desk.dreamward("wait", code=None)
