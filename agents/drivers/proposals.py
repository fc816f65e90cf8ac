"""The proposals driver: one call without tools returns typed operations, which then meet the same toolbox."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SkipValidation
from pydantic.json_schema import SkipJsonSchema
from pydantic_ai import Agent, RunContext
from pydantic_ai.models import Model

from ...memory.draft import Draft
from ...memory.format.lines import plain
from ...memory.format.naming import free_name
from ...memory.format.statements import summary
from ...memory.format.topic import compose, parse, set_field
from ...policies.writes import kind_of
from ...sandbox.tools import Toolbox
from ...settings.messages import say
from ..models.replies import MAX_OPERATIONS, HugeReplyError
from ..models.shapes import output_for
from . import kinds


def _asks_for(*names: str) -> ConfigDict:
    """A small model leaves out whatever the schema lets it. So these fields are demanded, yet a reply may lack them."""
    return ConfigDict(json_schema_extra=lambda schema: schema.update(required=list(names)))


class Write(BaseModel):
    model_config = _asks_for("op", "path", "type", "description", "content")

    op: Literal["write"]
    path: str
    type: SkipJsonSchema[None] | kinds.MemoryType = None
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


class SortedFinding(BaseModel):
    words: str
    kind: str = Field(json_schema_extra={"enum": [*kinds.PASSING, *kinds.LASTING]})


class Proposals(BaseModel):
    model_config = _asks_for("findings", "operations")

    # A small model must first label what it sees. Asked for free text, it only retells it.
    findings: SkipValidation[list[Finding]] = []
    operations: list[Write | Edit | Delete]


class SortedProposals(Proposals):
    model_config = ConfigDict(title=Proposals.__name__)

    findings: SkipValidation[list[SortedFinding]] = []  # type: ignore[assignment]
    _prompt: str = ""

    @property
    def labels(self) -> kinds.Labels:
        """Malformed findings say nothing."""
        found: list[Any] = self.findings if isinstance(self.findings, list) else []
        return [(str(one.get("words", "")), str(one.get("kind"))) for one in found if isinstance(one, dict)]

    def true_to_labels(self, draft: Draft) -> Iterator[Write | Edit | Delete]:
        """Drawn from lazily, so that each statement is compared with those staged before it."""
        for operation in self.operations:
            if operation.op == "delete" or not kinds.passes(operation.quote, self.labels):
                yield operation
            elif (note := say("model.passing_left_out")) not in draft.run.notes:
                draft.run.notes.append(note)
        # Where memory has the subject, the model's silence may mean that nothing is new.
        for said in () if self.operations else kinds.called_lasting(self._prompt, self.labels):
            if kinds.is_new_subject(said.text, draft.topics()):
                # A name that stops in a later clause can end on its "not", and then says something else.
                path = f"{free_name(draft, re.split('[,;:，；：]', said.quote)[0])}.md"
                yield Write(op="write", path=path, type=said.type, content=said.text, quote=said.quote)


def _with_prompt(ctx: RunContext[None], proposals: SortedProposals) -> SortedProposals:
    proposals._prompt = str(ctx.prompt)
    return proposals


def proposal_agent(model: Model, instructions: str) -> Agent[None, Any]:
    """There is no second try: a reply that is not valid operations fails the run, and the turns stay unhandled."""
    output = output_for(model)
    if not kinds.names_the_kinds(instructions):
        return Agent(model, instructions=instructions, output_type=output(Proposals), retries=0, deps_type=type(None))
    agent: Agent[None, Any] = Agent(
        model,
        instructions=f"{instructions}\n\n{kinds.EXAMPLES}",
        output_type=output(SortedProposals),
        retries=0,
        deps_type=type(None),
        capabilities=[kinds.AskForKinds()],
    )
    agent.output_validator(_with_prompt)
    return agent


async def stage(proposals: Proposals, toolbox: Toolbox) -> None:
    """The model cannot see a denial and think again. So after one no deletion goes through: it may rest on it."""
    if len(proposals.operations) > MAX_OPERATIONS:
        raise HugeReplyError
    denied = len(toolbox.draft.run.denied)
    wanted = proposals.true_to_labels(toolbox.draft) if isinstance(proposals, SortedProposals) else proposals.operations
    for operation in (operation for operation in wanted if operation.op != "delete"):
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
