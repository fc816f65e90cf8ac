"""A checkpoint's digest: the turns since the last one become decisions, facts, learnings and conventions."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...memory.okf.vault_project import check_name
from ...memory.run import Run
from ...policies.secrets.filter import redact
from ...policies.verdict import Denied
from ...settings.errors import DreamwardError
from ...settings.messages import say
from ...transcripts.turn import Turn
from ..briefing import conversation_texts, known_statements, today, turn_batches
from ..extraction.hearing import new_turns
from ..helper import built_in
from ..models.choice import EMBEDDED, Choice, Request, choose
from ..occasion import Occasion
from ..switches import paused, writing_off
from ..workspace import Workspace
from .citing import Cited, cite
from .filing import most_telling, overtake, save_sound, standing, suggest
from .finding import tags_of
from .known import DIGEST, Known
from .shelves import Shelves, check_open_to_models, shelves_of

MOST_ENTRIES = 12
TOKENS_AN_ENTRY = 250
SHOWN_STATEMENTS = 40
SHOWN_TAGS = 40


def digest(workspace: Workspace, occasion: Occasion) -> Iterator[Run]:
    return _digest(workspace, occasion.turns, Request())


def digest_transcript(workspace: Workspace, transcript: Path, request: Request) -> list[Run]:
    """By the person's command, and so even while checkpoints are off."""
    if reason := writing_off(workspace.settings):
        return [workspace.memory.settle(Run(DIGEST), "skipped", reason)]
    read = new_turns(workspace.project, transcript, set(), paused_counts=not request.dry_run)
    if reason := paused(workspace.project.root):
        return [workspace.memory.settle(Run(DIGEST), "skipped", reason)]
    runs = list(_digest(workspace, read.turns, request))
    runs[0].notes += read.notes
    return runs


def _digest(workspace: Workspace, turns: Sequence[Turn], request: Request) -> Iterator[Run]:
    """Turns that are skipped stay unhandled: short ones add up, and a model may be chosen later."""
    settings = workspace.settings
    choice = choose(request, settings, settings.digest_model)
    with shelves_of(workspace) as shelves:
        handled = {item for memory in shelves.memories for item in memory.ledger.handled(DIGEST)}
        new = [turn for turn in turns if turn.id not in handled]
        if reason := _why_not(choice, new, settings.checkpoint_characters):
            yield workspace.memory.settle(Run(DIGEST, model=choice.model), "skipped", reason)
            return
        for batch in turn_batches(new, settings.batch_characters):
            run = Run(DIGEST, model=choice.model, conversation=batch[-1].conversation)
            yield _batch(shelves, run, batch, request.dry_run)
            if run.cause:
                return


def _why_not(choice: Choice, turns: Sequence[Turn], least: int) -> str:
    if choice.driver == EMBEDDED:
        return say("checkpoints.needs_model")
    if not turns:
        return say("helper.nothing_new")
    size = sum(len(turn.typed) + len(turn.reply) for turn in turns)
    return say("checkpoints.short", count=size, least=least) if size < least else ""


def _batch(shelves: Shelves, run: Run, turns: Sequence[Turn], dry_run: bool) -> Run:
    """Returns the run itself, unless all that there is to show is an entry that waits."""
    memory, doubtful = shelves.target.memory, []
    with memory.running(run):
        check_open_to_models(shelves)
        if memory.vault_project:
            _check_project(shelves.project)
        if not dry_run:
            memory.check_writable()
        doubtful = save_sound(shelves, run, list(_read(shelves, run, turns)), turns, dry_run)
    if run.status == "committed":
        overtake(shelves.own.memory, run, turns)
    waiting = [suggest(shelves, run, one, dry_run) for one in doubtful]
    return most_telling([run, *(other for other in waiting if other.changes)])


def _read(shelves: Shelves, run: Run, turns: Sequence[Turn]) -> Iterator[Cited]:
    from ..drivers.one_call import ask
    from .reply import Digest

    settings, helper, entries = shelves.own.settings, built_in(DIGEST), standing(shelves)
    known, tokens = Known(entries), settings.digest_tokens
    most = max(1, min(MOST_ENTRIES, tokens // TOKENS_AN_ENTRY))
    instructions = f"{helper.prompt} Give at most {most}."
    tags = redact(", ".join(list(tags_of(entries, shelves.vocabulary))[:SHOWN_TAGS])[:2000])
    for text in conversation_texts(turns, settings.batch_characters):
        shown = known.nearest(text, SHOWN_STATEMENTS)
        if tags:
            shown = [*shown, f"Known tags: {tags}"]
        prompt = "\n\n".join([today(), known_statements(shown), "# The conversation", text])
        try:
            reply = ask(run, settings, instructions, prompt, Digest, helper.limits(settings), tokens)
        except DreamwardError as error:
            if error.key == "model.ended_length":
                run.notes.append(say("checkpoints.cut_off", tokens=tokens))
            raise
        if len(reply.entries) > MOST_ENTRIES:
            run.notes.append(say("checkpoints.too_many", count=len(reply.entries), most=MOST_ENTRIES))
        for noted in reply.entries[:MOST_ENTRIES]:
            try:
                yield cite(noted, turns, shelves.project, shelves.vocabulary)
            except Denied as denial:
                run.note_denial(DIGEST, denial)


def _check_project(name: str) -> None:
    """Before a model is paid for entries that would all be refused."""
    try:
        check_name(name)
    except Denied:
        raise DreamwardError("checkpoints.bad_project", project=ascii(redact(name)[:80])) from None
