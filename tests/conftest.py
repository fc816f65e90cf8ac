import os
import tempfile
import threading
from pathlib import Path

import pytest
from hypothesis import settings

from dreamward.jobs.users.alarm import Alarm
from dreamward.settings import places
from dreamward.settings.messages import use_language
from support.hook import Talk, until, workers_in
from support.hosts import Desk
from support.server import ScriptedModel
from support.world import World, git

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")
if not os.environ.get("TEST_EVERYTHING"):
    os.environ.setdefault("HF_HUB_OFFLINE", "1")  # the search models are 600 MB; tests that lack them are skipped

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


@pytest.fixture(scope="session")
def _homes(tmp_path_factory):
    """In a folder of their own, as pytest lists all its folders to number a new one."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def _nothing_of_the_users(_homes, monkeypatch):
    """No test meets the real home, settings, keys or language."""
    home = Path(tempfile.mkdtemp(dir=_homes))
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


@pytest.fixture(autouse=True)
def _no_retry_outlives_its_test():
    """Or the library would send it, a minute later, to whichever test's scripted model the environment then names."""
    yield
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer) and isinstance(getattr(thread.function, "__self__", None), Alarm):
            thread.cancel()


@pytest.fixture
def world(tmp_path, monkeypatch):
    world = World(tmp_path.resolve())
    monkeypatch.setenv("DREAMWARD_HOME", str(world.home))
    return world


@pytest.fixture
def model(monkeypatch, _homes):
    server = ScriptedModel()
    # It speaks plain HTTP, and each client would spend a tenth of a second on loading the system's certificates.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(_homes))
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
