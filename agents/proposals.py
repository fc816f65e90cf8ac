"""The proposals driver: one call without tools returns typed operations, which then meet the same toolbox."""

from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, SkipValidation
from pydantic.json_schema import SkipJsonSchema
from pydantic_ai import Agent, NativeOutput, PromptedOutput
from pydantic_ai.models import Model

from ..memory.lines import plain
from ..memory.statements import summary
from ..memory.topic import compose, parse, set_field
from ..policies.writes import kind_of
from ..sandbox.tools import Toolbox
from ..settings.messages import say


def _asks_for(*names: str) -> ConfigDict:
    """A small model leaves out whatever the schema lets it. So these fields are demanded, yet a reply may lack them."""
    return ConfigDict(json_schema_extra=lambda schema: schema.update(required=list(names)))


class Write(BaseModel):
    model_config = _asks_for("op", "path", "type", "description", "content")

    op: Literal["write"]
    path: str
    type: SkipJsonSchema[None] | Literal["user", "feedback", "project", "reference"] = None
    description: str = ""
    content: str
    quote: str = ""


class Edit(BaseModel):
    op: Literal["edit"]
    path: str
    old: str
    new: str
    quote: str = ""


class Delete(BaseModel):
    op: Literal["delete"]
    path: str
    reason: str


class Finding(BaseModel):
    words: str
    kind: str


class Proposals(BaseModel):
    model_config = _asks_for("findings", "change", "operations")

    # These two are never read. A small model that has not first labelled what it sees, and given its verdict, writes a
    # memory for every message. Asked for free text, it only retells the message.
    findings: SkipValidation[list[Finding]] = []
    change: SkipValidation[bool] = False
    operations: list[Write | Edit | Delete]


def proposal_agent(model: Model, instructions: str) -> Agent[None, Any]:
    """There is no second try: a reply that is not valid operations fails the run, and the turns stay unhandled."""
    native = model.profile.get("supports_json_schema_output", False)
    output = NativeOutput(Proposals) if native else PromptedOutput(Proposals)
    return Agent(model, instructions=instructions, output_type=output, retries=0, deps_type=type(None))


async def stage(proposals: Proposals, toolbox: Toolbox) -> None:
    """The model cannot see a denial and think again. So after one no deletion goes through: it may rest on it."""
    denied = len(toolbox.draft.run.denied)
    for operation in (operation for operation in proposals.operations if operation.op != "delete"):
        arguments = operation.model_dump()
        if isinstance(operation, Write):
            arguments["content"] = _whole_file(operation, toolbox.draft.files.get(operation.path, ""))
        await toolbox.call(f"memory_{operation.op}", arguments)
    if len(toolbox.draft.run.denied) == denied or "memory_delete" not in toolbox.offered:
        for deletion in (operation for operation in proposals.operations if operation.op == "delete"):
            await toolbox.call("memory_delete", deletion.model_dump())
    elif any(operation.op == "delete" for operation in proposals.operations):
        toolbox.draft.run.notes.append(say("model.deletions_left_out"))


def _whole_file(write: Write, old: str) -> str:
    """Small models are poor at frontmatter, so code writes it unless the content brings its own."""
    if parse(write.content).head is not None or not write.content.strip() or kind_of(write.path) != "memory":
        return write.content
    description, topic = write.description or summary(write.content), parse(old)
    if topic.head is None:
        return compose(PurePosixPath(write.path).stem, description, write.type or "project", write.content)
    text = plain(old).removesuffix(topic.body) + f"\n{write.content.strip()}\n"
    return text if description == topic.get("description") else set_field(text, "description", description)
