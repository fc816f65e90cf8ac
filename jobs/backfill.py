"""Learning from a project's past conversations. The cursor moves with each batch, so an interrupt loses nothing."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..agents.extraction.extract import CURSOR, Plan, extract_turns, passes_gate
from ..agents.extraction.hearing import new_turns
from ..agents.models.choice import EMBEDDED, Choice
from ..agents.workspace import Project, Workspace
from ..memory.run import Run
from ..settings.errors import InputError
from ..transcripts.discover import past_conversations
from .batches import batches
from .failures import hit_a_limit

BYTES_IN_A_TOKEN = 3.5
REQUESTS = {"tools": 3, "proposals": 1}
"""For one batch. A tool loop looks, writes and says that it is done, and sends everything again each time."""
BRIEFING_TOKENS, REPLY_TOKENS = 3000, 400


@dataclass
class Estimate:
    logs: list[Path] = field(default_factory=list)
    """Those with turns that are not handled, oldest first."""
    turns: int = 0
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    notes: list[str] = field(default_factory=list)


def estimate(workspace: Workspace, choice: Choice) -> Estimate:
    found, seen = Estimate(), workspace.memory.ledger.handled(CURSOR)
    for log in past_conversations(lambda folder: _belongs(folder, workspace.project.root)):
        try:
            turns = new_turns(workspace.project, log, seen).turns
        except InputError as error:
            found.notes.append(str(error))
            continue
        seen.update(turn.id for turn in turns)  # a fork repeats them
        if turns:
            found.logs.append(log)
        found.turns += len(turns)
        for batch in batches(turns, workspace.settings.batch_characters) if choice.driver != EMBEDDED else ():
            if size := sum(len((turn.typed + turn.reply).encode()) for turn in batch if passes_gate(turn)):
                found.requests += REQUESTS[choice.driver]
                found.input_tokens += REQUESTS[choice.driver] * (BRIEFING_TOKENS + round(size / BYTES_IN_A_TOKEN))
                found.output_tokens += REPLY_TOKENS
    found.cost = _price(choice.model, found) if found.requests else 0.0
    return found


def backfill(workspace: Workspace, choice: Choice, logs: list[Path]) -> Iterator[tuple[Run, int]]:
    """Each run, with its number of turns. It stops at the cap, and at a failure that the next batch would meet too."""
    for log in logs:
        read = new_turns(workspace.project, log, workspace.memory.ledger.handled(CURSOR))
        for batch in batches(read.turns, workspace.settings.batch_characters):
            run = extract_turns(workspace, Plan(choice, source="past"), batch)
            yield run, len(batch)
            if is_undone(run) and not hit_a_limit(run):
                return


def is_undone(run: Run) -> bool:
    return run.status == "failed" or run.cause == "model.capped"


def _belongs(folder: Path, root: Path) -> bool:
    """A folder that is gone, such as a worktree, belongs to the project that it lay in."""
    with suppress(InputError):
        return Project.at(folder).root == root
    return not folder.exists() and folder.is_relative_to(root) and (root / ".git").exists()


def _price(model: str, found: Estimate) -> float | None:
    """Of the mean request, as a long one may have a higher rate."""
    from genai_prices import Usage, calc_price

    provider, _, name = model.partition(":")
    mean = Usage(input_tokens=found.input_tokens // found.requests, output_tokens=found.output_tokens // found.requests)
    with suppress(LookupError):
        return float(calc_price(mean, name, provider_id=provider.removesuffix("-chat")).total_price) * found.requests
    return None
