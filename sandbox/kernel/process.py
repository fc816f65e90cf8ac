"""Running one job behind the wall: its output is capped, and its whole process group ends with it."""

import os
import signal
import sys
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from subprocess import Popen
from typing import IO

import anyio

from .job import Job, Wall

MAX_OUTPUT = 8 * 1024 * 1024


@dataclass(frozen=True)
class Result:
    status: int
    output: str = ""
    errors: str = ""
    overflowed: bool = False


async def run_job(wall: Wall, job: Job, stdin: str | None = None, limit: int = MAX_OUTPUT) -> Result:
    """A cancellation, as by a deadline, ends the processes too."""
    with ExitStack() as stack:
        source = None
        if stdin is not None:
            source = stack.enter_context(tempfile.TemporaryFile())
            source.write(os.fsencode(stdin))
            source.seek(0)
        process = stack.enter_context(wall.spawn(job, source))
        stack.callback(_end, process)
        output, errors = bytearray(), bytearray()
        async with anyio.create_task_group() as readers:
            for pipe, into in ((process.stdout, output), (process.stderr, errors)):
                readers.start_soon(_drain, process, pipe, into, limit)
        while process.poll() is None:
            await anyio.sleep(0.0002)
    overflowed = max(len(output), len(errors)) > limit
    return Result(process.returncode, _text(output, limit), _text(errors, limit), overflowed)


async def _drain(process: "Popen[bytes]", pipe: IO[bytes] | None, into: bytearray, limit: int) -> None:
    assert pipe
    while len(into) <= limit:
        await anyio.wait_readable(pipe.fileno())
        if not (chunk := os.read(pipe.fileno(), 1 << 16)):
            return
        into += chunk
    _end(process)


def _end(process: "Popen[bytes]") -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def _text(data: bytearray, limit: int) -> str:
    """Cut at the end of a line: half a secret would pass the filter."""
    return os.fsdecode(bytes(data if len(data) <= limit else data[: data.rfind(b"\n", 0, limit) + 1]))
