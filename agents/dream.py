"""A dream: a model merges and corrects the changed memories, group by group, and code does the rest."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence

from ..memory.draft import Draft
from ..memory.health import format_notes, secret_notes
from ..memory.likeness.lookalikes import find_lookalikes
from ..memory.likeness.similar import Similar, searchable
from ..memory.locks.dream import dream_lock
from ..memory.review.refusals import Refusals
from ..memory.run import Run
from ..memory.tidying.tidy import tidy
from ..settings.messages import say
from ..settings.progress import report
from .briefing import Prompt, memory_file, today
from .helper import built_in
from .models.choice import EMBEDDED, Choice, Request, choose
from .models.spend import Spend
from .switches import paused, writing_off
from .workspace import Workspace

CURSOR = "dream"
GROUP_FILES = 40
MOST_GROUPS = 50
"""In one dream. The rest wait for the next."""
NEIGHBOURS = 4
CAP_SHARE = 0.8
"""No further group is begun past this share of today's cap, for a dream that runs into it loses all its work."""


def dream(workspace: Workspace, request: Request, everything: bool = False) -> Run:
    """`everything` shows a model also the files that it has seen as they are."""
    memory, settings = workspace.memory, workspace.settings
    choice = choose(request, settings, settings.dream_model)
    run = Run("dream", model=choice.model)
    if reason := writing_off(settings, "dream.enabled") or paused(workspace.project.root):
        return memory.settle(run, "skipped", reason)
    with memory.running(run), dream_lock(memory, take=not request.dry_run) as busy:
        if busy:
            return memory.settle(run, "skipped", busy)
        draft = memory.draft(run)
        draft.is_correction, draft.refusals = False, Refusals(memory.ledger.turned_down())
        run.notes += [*draft.base.problems.values(), *secret_notes(draft.base.files)]
        is_model = choice.driver != EMBEDDED
        unseen = _consolidate(workspace, choice, draft, request, everything) if is_model else set()
        tidy(draft)
        run.notes += format_notes(draft.files)
        if choice.driver == EMBEDDED:
            run.pairs = find_lookalikes(draft.topics())
        else:
            draft.cursor = CURSOR
            draft.handles = [fingerprint(path, text) for path, text in draft.topics().items() if path not in unseen]
        memory.commit(draft, request.dry_run)
    return run


def _consolidate(workspace: Workspace, choice: Choice, draft: Draft, request: Request, everything: bool) -> set[str]:
    """Returns the changed files that have to wait for the next dream."""
    from .drivers.thinking import think

    settings = workspace.settings
    seen = set() if everything else workspace.memory.ledger.handled(CURSOR)
    changed = [path for path, text in draft.topics().items() if fingerprint(path, text) not in seen]
    changed.sort(key=lambda path: -draft.base.modified[path])
    groups = related_groups(draft.topics(), changed, settings.group_characters)
    unseen = set(changed)

    def affordable(spend: Spend) -> Iterator[list[str]]:
        for done, group in enumerate(groups[:MOST_GROUPS]):
            report("dreaming", done, min(len(groups), MOST_GROUPS))
            unseen.difference_update(group)
            yield group
            if spend.today().share_of_cap(settings) > CAP_SHARE:
                return

    if groups:
        if not request.dry_run:
            workspace.memory.check_writable()
        with Spend() as spend:
            think(workspace, built_in("dream"), choice, draft, _prompts(draft, affordable(spend)))
    if unseen:
        draft.run.notes.append(say("dream.left_for_later", count=len(unseen)))
    return unseen


def related_groups(topics: dict[str, str], changed: Sequence[str], characters: int) -> list[list[str]]:
    """Each changed file stands in a group with its nearest neighbours. No group grows with the folder."""
    if changed and len(topics) <= GROUP_FILES and sum(map(len, topics.values())) <= characters:
        return [list(dict.fromkeys([*changed, *topics]))]
    similar, groups = Similar.of_files(topics), list[list[str]]()
    placed: set[str] = set()

    def fits(paths: Sequence[str]) -> bool:
        return len(paths) <= GROUP_FILES and sum(len(topics[path]) for path in paths) <= characters

    for seed in (path for path in changed if path not in placed):
        family = [seed]
        for member in family:
            # A file that was placed has met its own neighbours; only the seed's very nearest is worth a second look.
            for rank, other in enumerate(similar.to(searchable(member, topics[member]), NEIGHBOURS + 1)):
                is_wanted = other not in placed and (member == seed or (other in changed and rank < 2))
                if (is_wanted or (member == seed and rank < 2)) and other not in family and fits([*family, other]):
                    family.append(other)
        placed.update(family)
        if groups and fits(joined := list(dict.fromkeys([*groups[-1], *family]))):
            groups[-1] = joined
        else:
            groups.append(family)
    return groups


def _prompts(draft: Draft, groups: Iterable[Sequence[str]]) -> Iterator[Prompt]:
    for group in groups:
        if topics := {path: draft.files[path] for path in group if path in draft.files}:
            pairs = [f"- {first} and {second}: a {kind}?" for first, second, kind in find_lookalikes(topics)[:15]]
            hints = ["# Pairs that share words, and may well be distinct", "\n".join(pairs)] if pairs else []
            files = [memory_file(draft, path) for path in topics]
            yield Prompt("\n\n".join([today(), "# The memories", *files, *hints]))


def fingerprint(path: str, text: str) -> str:
    return hashlib.sha256(f"{path}\0{text}".encode()).hexdigest()[:32]
