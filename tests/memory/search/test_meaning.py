"""These use the real models, from the hub's cache of whoever runs them."""

import os
import socket
import subprocess
import sys
from contextlib import suppress

import pytest

from dreamward.memory.search import cache, passages
from dreamward.memory.search.find import erase, search
from dreamward.memory.store import Memory
from dreamward.settings.errors import DreamwardError
from support.world import PROGRAM, topic, write

with suppress(ImportError):  # now, as the place of its cache is fixed on import and each test has another home
    import huggingface_hub.constants

pytestmark = pytest.mark.timeout(900)  # the first run downloads
FILES = {
    "pets.md": topic("My puppy is called Biscuit.", description="Puppy"),
    "money.md": topic("Invoices are settled at the end of each quarter.", description="Invoices"),
    "long.md": topic("The build uses make. " * 115 + "\n\n" + "I never eat meat or fish. " * 30, description="Notes"),
}


@pytest.fixture
def models():
    try:
        from dreamward.memory.search import models

        models.embed(models.ENGLISH, ["Is it there?"])
    except (ImportError, DreamwardError) as error:
        if os.environ.get("TEST_EVERYTHING"):
            raise
        pytest.skip(str(error))
    return models


@pytest.fixture
def memory(world, models):
    write(world.memory, FILES)
    with Memory(world.memory) as memory:
        yield memory


def first(memory, query, mode):
    found = search(memory, query, mode)
    if found.notes and "download" in found.notes[0] and not os.environ.get("TEST_EVERYTHING"):
        pytest.skip(found.notes[0])
    assert found.notes == []
    assert [hit.score for hit in found.hits] == sorted((hit.score for hit in found.hits), reverse=True)
    return found.hits[0]


@pytest.mark.parametrize("mode", ["semantic", "deep"])
@pytest.mark.parametrize(("more", "query", "path", "shown"), [
    ({},                                     "name of the dog",     "pets.md",   "Biscuit"),
    ({},                                     "paying bills \ud800", "money.md",  "quarter"),
    ({},                                     "vegetarian diet",     "long.md",   "meat"),  # far down a long file
    ({},                                     "我的狗叫什么名字",    "pets.md",   "Biscuit"),
    ({"zh.md": "每个星期五都不可以部署。"},  "releasing on Friday", "zh.md",     "星期五"),
])  # fmt: skip
def test_it_finds_what_shares_no_word(memory, mode, more, query, path, shown):
    write(memory.folder, more)
    assert search(memory, query).hits == []
    hit = first(memory, query, mode)
    assert (hit.path, shown in hit.snippet) == (path, True)


def test_only_what_changed_is_embedded_again(memory, models, monkeypatch):
    first(memory, "dog", "semantic")
    embedded, embed = [], models.embed
    monkeypatch.setattr(models, "embed", lambda model, texts: embedded.extend(texts) or embed(model, texts))
    write(memory.folder, {"money.md": "A sailing boat."})
    assert first(memory, "yacht", "semantic").path == "money.md"
    assert embedded == ["yacht", "A sailing boat."]


def test_damaged_vectors_are_made_again_and_erased_with_the_index(memory):
    first(memory, "dog", "semantic")
    (memory.state / cache.FOLDER / "vectors.db").write_bytes(b"no database" * 500)
    assert first(memory, "dog", "semantic").path == "pets.md"
    erase(memory)
    assert list(memory.state.rglob("vectors*")) == []


def test_the_reranker_gives_the_scores_on_its_model_card(memory, models):
    first(memory, "dog", "deep")
    texts = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    assert models.judge("How many people live in Berlin?", texts) == pytest.approx([8.607, -4.320], abs=0.02)


def test_without_the_reranker_deep_is_still_fused(memory, models, monkeypatch):
    def missing(*_):
        raise DreamwardError("search.no_model", model=models.RERANKER, files="config.json", cause="offline")

    monkeypatch.setattr(models, "judge", missing)
    found = search(memory, "name of the dog", "deep")
    assert (found.hits[0].path, models.RERANKER in found.notes[0]) == ("pets.md", True)


def test_the_runtime_keeps_no_telemetry(world, memory, tmp_path_factory):
    home = tmp_path_factory.mktemp("other-home")
    kept = {name: value for name, value in os.environ.items() if name not in ("ORT_DISABLE_TELEMETRY", "CI")}
    kept |= {"HOME": str(home), "HF_HUB_CACHE": huggingface_hub.constants.HF_HUB_CACHE}
    done = subprocess.run([PROGRAM, "search", *world.where, "--mode", "semantic", "dog"], env=kept, capture_output=True)
    assert (done.stdout[:7], list(home.iterdir())) == (b"pets.md", [])


def test_without_the_network_it_falls_back_and_names_the_command(world, memory):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        hub = {"HF_HUB_CACHE": str(world.root / "hub"), "HF_ENDPOINT": f"http://127.0.0.1:{refusing.getsockname()[1]}"}
        argv = [PROGRAM, "search", *world.where, "--mode", "deep", "puppy"]
        done = subprocess.run(argv, env=os.environ | hub, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("pets.md")
    assert "hf download Xenova/all-MiniLM-L6-v2" in done.stderr
    assert len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize("mode", ["semantic", "deep"])
def test_without_the_extra_it_falls_back_and_names_the_command(world, mode):
    write(world.memory, FILES)
    code = "import sys; sys.modules['numpy'] = None; from dreamward.cli.main import main; sys.exit(main())"
    argv = [sys.executable, "-c", code, "search", *world.where, "--mode", mode, "puppy"]
    done = subprocess.run(argv, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("pets.md")
    assert 'pip install ".[semantic]"' in done.stderr
    assert 'uv tool install ".[semantic]"' in done.stderr


@pytest.mark.parametrize(("text", "is_foreign"), [
    ("Plain English — with “quotes” and an emoji 🎉",                                       False),
    ("José is at the café",                                                                False),
    ("Our designs are in 蓝湖, which the whole mobile team uses for handing over the work", False),
    ("用 pnpm 安装 dependencies",                                                          True),
    ("Где база данных?",                                                                   True),
    ("Les données sont déjà stockées à Paris",                                             True),
])  # fmt: skip
def test_which_text_needs_the_multilingual_model(text, is_foreign):
    assert passages.is_foreign(text) == is_foreign
