"""A host's program as a model: one call in an empty folder, with no tools, no files, no log and none of our hooks."""

import json
import os
import re
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import anyio
from anyio.abc import Process
from pydantic_ai import ModelMessage, ModelResponse, RequestUsage, TextPart, UserPromptPart
from pydantic_ai.models import Model
from pydantic_ai.models.function import AgentInfo, FunctionModel
from pydantic_ai.profiles.openai import OpenAIJsonSchemaTransformer

from ...settings.errors import DreamwardError, ProviderError
from ..models.failures import cause_of
from ..models.replies import MAX_BYTES, HugeReplyError

JOINER = "\u2060"
"""After `@` or `$` it keeps a host from taking the next word for a file or a skill. It is taken out of the reply."""
REST_SECONDS = 1800
"""A host does not pass on the provider's `Retry-After`."""
MAX_PRINTED = 512 * 1024 * 1024
"""A host may print its progress, so this is far more than a reply."""
_STREAMS = ("output", "errors")
_LIMITED = re.compile(r"(?i)\b429\b|rate.?limit|usage limit|hit your \w* ?limit|limit reached|quota")


@dataclass(frozen=True)
class Question:
    program: str
    model: str
    """Empty for the host's default."""
    instructions: str
    schema: dict[str, Any]
    scratch: Path

    def file(self, name: str, text: str) -> str:
        """Long text and credentials stay off the command line."""
        (self.scratch / name).write_text(text, encoding="utf-8")
        return str(self.scratch / name)


@dataclass(frozen=True)
class Call:
    arguments: list[str]
    environment: Mapping[str, str | None] = field(default_factory=dict)
    """None removes a variable."""


@dataclass(frozen=True)
class Answer:
    text: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    error: str = ""


@dataclass(frozen=True)
class Program:
    call: Callable[[Question], Call]
    answer: Callable[[list[dict[str, Any]]], Answer]
    """From the JSON lines that it printed."""

    def as_model(self, program: str, label: str, model: str) -> Model:
        path = shutil.which(program)
        if not path:
            raise DreamwardError("model.no_program", model=label, program=program)

        async def respond(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
            prompt = "\n".join(str(part.content) for part in messages[-1].parts if isinstance(part, UserPromptPart))
            wanted = info.model_request_parameters.output_object
            schema = OpenAIJsonSchemaTransformer(wanted.json_schema if wanted else {}, strict=True).walk()
            with tempfile.TemporaryDirectory(prefix="dreamward-", ignore_cleanup_errors=True) as scratch:
                question = Question(path, model, info.instructions or "", schema, Path(scratch))
                answer = await self._ask(program, question, re.sub(r"[@$](?=\S)", rf"\g<0>{JOINER}", prompt))
            usage = RequestUsage(input_tokens=answer.input_tokens, output_tokens=answer.output_tokens)
            return ModelResponse([TextPart(answer.text.replace(JOINER, "").replace(r"\u2060", ""))], usage=usage)

        return FunctionModel(respond, model_name=label, profile={"supports_json_schema_output": True})

    async def _ask(self, program: str, question: Question, prompt: str) -> Answer:
        status = await _run(question, self.call(question), prompt)
        printed, complaint = (_end_of(question.scratch / name) for name in _STREAMS)
        answer = self.answer(_records(printed))
        if status or answer.error:
            raise _failure(program, answer.error or complaint.strip().rpartition("\n")[2] or f"exit {status}")
        return answer


def _failure(program: str, cause: str) -> DreamwardError:
    if not _LIMITED.search(cause):
        return DreamwardError("model.program_failed", program=program, cause=cause_of(cause))
    failure = ProviderError("jobs.login_limited", program=program, cause=cause_of(cause), minutes=REST_SECONDS // 60)
    failure.retry_after = REST_SECONDS
    return failure


async def _run(question: Question, call: Call, prompt: str) -> int:
    """Returns its exit status. What it printed is left in the scratch folder, and nothing that it started lives on."""
    scratch, wanted = question.scratch, {**os.environ, **call.environment, "DREAMWARD_WORKER": "1"}
    (scratch / "empty").mkdir()
    with (
        open(question.file("prompt", prompt), "rb") as source,
        open(scratch / "output", "wb") as output,
        open(scratch / "errors", "wb") as errors,
    ):
        process = await anyio.open_process(
            [question.program, *call.arguments],
            stdin=source,
            stdout=output,
            stderr=errors,
            cwd=scratch / "empty",
            env={name: value for name, value in wanted.items() if value is not None},
            start_new_session=True,
        )
    async with process:
        try:
            return await _wait(process, scratch)
        finally:
            if sys.platform != "win32":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)


async def _wait(process: Process, scratch: Path) -> int:
    while sum((scratch / name).stat().st_size for name in _STREAMS) <= MAX_PRINTED:
        with anyio.move_on_after(0.1):
            return await process.wait()
    process.kill()
    raise HugeReplyError


def _end_of(file: Path) -> str:
    """Each host's answer comes last."""
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - MAX_BYTES))
        return stream.read(MAX_BYTES).decode(errors="replace")


def _records(printed: str) -> list[dict[str, Any]]:
    records = []
    for line in printed.split("\n"):
        with suppress(ValueError, RecursionError):
            records.append(json.loads(line))
    return [record for record in records if isinstance(record, dict)]
