"""Recall by a model's choice. When the model cannot be asked, that is recorded and keywords serve."""

from collections.abc import Container, Iterator
from pathlib import Path

from ...agents.models.choice import EMBEDDED, Request, choose
from ...agents.workspace import open_workspace
from ...memory.format.statements import shorten
from ...memory.format.topic import parse
from ...memory.run import Run
from ...memory.search.find import search
from ...memory.store import Memory
from ...policies.writes import kind_of
from ...recall.choose import Recalled
from ...recall.parts import digest_of, harmless
from ...settings.errors import CappedError, DreamwardError
from .trouble import speak_their_language

CANDIDATES = 200


def selected(cwd: str, prompt: str, folders: list[tuple[str, Container[str]]]) -> list[tuple[str, Recalled]] | None:
    """Each folder comes with the keys that were given before. None if no model chose."""
    speak_their_language()
    offered: list[tuple[str, Recalled]] = []
    for folder, given in folders:
        offered += [(folder, one) for one in _candidates(Path(folder), prompt) if one.key not in given]
    if not offered or not prompt.strip():
        return []
    with open_workspace(cwd) as workspace:
        run, settings = Run("recall"), workspace.settings
        try:
            run.model = choose(Request(), settings, settings.recall_model).model
            if run.model == EMBEDDED:
                raise DreamwardError("recall.selector_needs_model")
            from ...agents.selector import select  # this imports pydantic-ai, which takes a second

            lines = [f"{one.path}: {shorten(one.text, 200)}" for _, one in offered]
            return [offered[position] for position in select(run, settings, prompt, lines)]
        except DreamwardError as error:
            run.cause = error.key
            workspace.memory.settle(run, "skipped" if isinstance(error, CappedError) else "failed", str(error))
    return None


def _candidates(folder: Path, prompt: str) -> Iterator[Recalled]:
    """Of a large folder, the best by keyword and then the newest."""
    with Memory(folder) as memory:
        snapshot, hits = memory.snapshot(), search(memory, prompt, limit=CANDIDATES // 2).hits
    paths = dict.fromkeys([*(hit.path for hit in hits), *sorted(snapshot.files, key=lambda p: -snapshot.modified[p])])
    for path in [path for path in paths if path in snapshot.files and kind_of(path) == "memory"][:CANDIDATES]:
        text = harmless(snapshot.files[path])
        topic = parse(text)
        shown = f"{topic.get('description')}\n\n{topic.body.strip()}".strip()
        yield Recalled(f"{path}:{digest_of(text)}", path, snapshot.modified[path], shown)
