"""One user's redacted turns that wait for a helper: a file for each, in their home, and how the last try went."""

import hashlib
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from ...settings import places
from ...transcripts.turn import Turn
from ..job import Job

_OF_A_TRY = ("reason", "tried", "tries", "due", "embargo", "batch", "strikes")


def as_json(turn: Turn) -> dict[str, Any]:
    texts = {name: getattr(turn, name) for name in ("id", "typed", "conversation", "answers", "reply")}
    return texts | {"calls": list(turn.calls), "time": turn.time and turn.time.isoformat()}


def from_json(record: Mapping[str, Any]) -> Turn:
    when = record["time"] and datetime.fromisoformat(record["time"])
    return Turn(**{**record, "calls": tuple(record["calls"]), "time": when})


class Inbox:
    def __init__(self) -> None:
        self._folder = places.home() / "state" / "inbox"

    def add(self, turns: Sequence[Turn], flush: bool) -> None:
        places.private_folder("state", "inbox")
        now = time.time_ns()
        for number, turn in enumerate(turns):
            self._write(f"{now + number:020}-{_mark(turn)}.turn", as_json(turn), flush)

    def files(self, kind: str = "turn") -> list[Path]:
        """Oldest first. The other kinds are `aside` and `damaged`."""
        return sorted(self._folder.glob(f"*.{kind}"))

    def turns(self, kind: str = "turn") -> Iterator[Turn]:
        for file in self.files(kind):
            try:
                yield from_json(json.loads(file.read_bytes()))
            except FileNotFoundError:
                continue
            except (ValueError, TypeError, KeyError):  # cut off by a power failure
                file.replace(file.with_suffix(".damaged"))

    def remove(self, turns: Sequence[Turn], kind: str = "turn") -> None:
        for file in self._files_of(turns, kind):
            file.unlink(missing_ok=True)

    def set_aside(self, turns: Sequence[Turn]) -> None:
        for file in self._files_of(turns, "turn"):
            with suppress(FileNotFoundError):  # purged meanwhile
                file.replace(file.with_suffix(".aside"))

    def purge(self, tells: Callable[[str], bool]) -> None:
        """A turn that tells it goes whole. One that only answers such a reply loses that reply."""
        for kind in ("turn", "aside"):
            for turn in self.turns(kind):
                if any(map(tells, (turn.typed, turn.reply, *turn.calls))):
                    self.remove([turn], kind)
                elif tells(turn.answers):
                    for file in self._files_of([turn], kind):
                        self._write(file.name, as_json(replace(turn, answers="")), flush=True)
        for file in self.files("damaged"):  # nobody can say what these hold
            file.unlink(missing_ok=True)

    def job(self) -> Job:
        with suppress(FileNotFoundError, ValueError, TypeError):
            return Job("", "", **json.loads((self._folder / "job.json").read_bytes()))
        return Job("", "")

    def keep(self, job: Job) -> None:
        if job.tries:
            self._write("job.json", {name: getattr(job, name) for name in _OF_A_TRY}, flush=False)
        else:
            (self._folder / "job.json").unlink(missing_ok=True)

    def model(self) -> str:
        """What stands for the model that last served this user, or nothing if no agent has."""
        try:
            return str(json.loads((self._folder / "model.json").read_bytes()))
        except FileNotFoundError:
            return ""
        except ValueError:  # cut off by a power failure, so it matches no model
            return "?"

    def note_model(self, model: str, flush: bool) -> None:
        if model != self.model():
            places.private_folder("state", "inbox")
            self._write("model.json", model, flush)

    def _files_of(self, turns: Sequence[Turn], kind: str) -> list[Path]:
        marks = set(map(_mark, turns))
        return [file for file in self.files(kind) if file.stem.partition("-")[2] in marks]

    def _write(self, name: str, record: object, flush: bool) -> None:
        descriptor, draft = tempfile.mkstemp(".new", dir=self._folder)
        with open(descriptor, "wb") as file:
            file.write(json.dumps(record).encode())
            if flush:
                file.flush()
                os.fsync(descriptor)
        os.replace(draft, self._folder / name)


def _mark(turn: Turn) -> str:
    return hashlib.sha256(turn.id.encode(errors="replace")).hexdigest()[:32]
