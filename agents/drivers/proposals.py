"""The proposals driver: one call without tools returns typed operations, which then meet the same toolbox."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SkipValidation
from pydantic.json_schema import SkipJsonSchema
from pydantic_ai.models import Model

from ...memory.draft import Draft
from ...memory.format.lines import plain
from ...memory.format.naming import free_name
from ...memory.format.statements import summary
from ...memory.format.topic import compose, parse, set_field
from ...policies.writes import kind_of
from ...sandbox.tools import Toolbox
from ...settings.messages import say
from ..briefing import Prompt
from ..models.meter import Meter
from ..models.replies import MAX_OPERATIONS, HugeReplyError
from ..models.shapes import PROPOSALS
from . import kinds
from .one_call import metered, typed_agent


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
    model_config = ConfigDict(title=PROPOSALS) | _asks_for("findings", "operations")

    # A small model must first label what it sees. Asked for free text, it only retells it.
    findings: SkipValidation[list[Finding]] = []
    operations: list[Write | Edit | Delete]

    @property
    def changes(self) -> list[Write | Edit]:
        return [operation for operation in self.operations if not isinstance(operation, Delete)]


class SortedProposals(Proposals):
    findings: SkipValidation[list[SortedFinding]] = []  # type: ignore[assignment]

    @property
    def labels(self) -> kinds.Labels:
        """Malformed findings say nothing."""
        found: list[Any] = self.findings if isinstance(self.findings, list) else []
        return [(str(one.get("words", "")), str(one.get("kind"))) for one in found if isinstance(one, dict)]


async def propose(model: Model, instructions: str, prompt: Prompt, toolbox: Toolbox, meter: Meter) -> None:
    """There is no second try: a reply that is not valid operations fails the run, and the turns stay unhandled."""
    if kinds.names_the_kinds(instructions):
        agent = typed_agent(model, f"{instructions}\n\n{kinds.EXAMPLES}", SortedProposals)
        reply = await metered(agent, model, f"{prompt.text}\n\n{kinds.closing(prompt)}", meter)
        await _stage(reply, _true_to_labels(reply, prompt, toolbox.draft), toolbox)
    else:
        proposals = await metered(typed_agent(model, instructions, Proposals), model, prompt.text, meter)
        await _stage(proposals, proposals.changes, toolbox)


def _true_to_labels(reply: SortedProposals, prompt: Prompt, draft: Draft) -> Iterator[Write | Edit]:
    """Drawn from lazily, so that each statement is compared with those staged before it."""
    for change in reply.changes:
        if not kinds.passes(change.quote, reply.labels):
            yield change
        elif (note := say("model.passing_left_out")) not in draft.run.notes:
            draft.run.notes.append(note)
    if reply.operations:
        return
    for said in kinds.called_lasting(prompt, reply.labels):
        # Where memory has the subject, the model's silence may mean that nothing is new.
        if kinds.is_new_subject(said.text, draft.topics()):
            # A name that stops in a later clause can end on its "not", and then says something else.
            path = f"{free_name(draft, re.split('[,;:，；：]', said.quote)[0])}.md"
            yield Write(op="write", path=path, type=said.type, content=said.text, quote=said.quote)


async def _stage(reply: Proposals, changes: Iterable[Write | Edit], toolbox: Toolbox) -> None:
    """The model cannot see a denial and think again. So after one no deletion goes through: it may rest on it."""
    if len(reply.operations) > MAX_OPERATIONS:
        raise HugeReplyError
    draft, denied = toolbox.draft, len(toolbox.draft.run.denied)
    for change in changes:
        arguments = change.model_dump()
        if isinstance(change, Write):
            arguments["content"] = _whole_file(change, draft.files.get(change.path, ""))
        await toolbox.call(f"memory_{change.op}", arguments)
    deletions = [operation for operation in reply.operations if isinstance(operation, Delete)]
    if deletions and len(draft.run.denied) > denied and "memory_delete" in toolbox.offered:
        draft.run.notes.append(say("model.deletions_left_out"))
        return
    for deletion in deletions:
        await toolbox.call("memory_delete", deletion.model_dump())


def _whole_file(write: Write, old: str) -> str:
    """Small models are poor at frontmatter, so code writes it unless the content brings its own."""
    if parse(write.content).head is not None or not write.content.strip() or kind_of(write.path) != "memory":
        return write.content
    description, topic = write.description or summary(write.content), parse(old)
    if topic.head is None:
        return compose(PurePosixPath(write.path).stem, description, write.type or "project", write.content)
    text = plain(old).removesuffix(topic.body) + f"\n{write.content.strip()}\n"
    return text if description == topic.get("description") else set_field(text, "description", description)
