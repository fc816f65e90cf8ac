"""The tool profile pi-memory: its names and arguments, for the journal's tools and our search and status."""

from ...agents.scopes import has_personal
from ...jobs.tools import own
from ...jobs.tools.tool import TEXT, Answer, Call, Tool, one_of
from ...memory.locations.scopes import personal_folder
from ...memory.search.find import MODES, search
from ...memory.store import Memory
from ...settings.messages import say
from . import journal

MOST_HITS = 25


def _search(call: Call) -> Answer:
    """Its prompts expect a score. Those of two folders cannot be compared, so personal hits only fill what is left."""
    query, mode = call.given["query"], call.given.get("mode", "keyword")
    limit = int(max(1, min(MOST_HITS, call.given.get("limit", 5))))
    found = search(call.workspace.memory, query, mode, limit)
    hits = [(hit.path, hit) for hit in found.hits]
    if len(hits) < limit and has_personal(call.workspace) and personal_folder().is_dir():
        with Memory(personal_folder()) as personal:
            hits += [(str(personal.folder / h.path), h) for h in search(personal, query, mode, limit - len(hits)).hits]
    texts = [say("journal.hit", path=path, score=hit.score, text=hit.snippet or hit.description) for path, hit in hits]
    return Answer("\n\n".join([*(texts or [say("read.nothing")]), *found.notes]))


def _status(call: Call) -> Answer:
    ours = next(tool for tool in own.TOOLS if tool.name == "memory_status")
    return Answer(f"{ours.run(call).text}\n{journal.status(call).text}")


TOOLS = (
    *journal.tools_named("memory", "recoveryId"),
    Tool("mcp", "memory_search", {"query": TEXT, "mode?": one_of(*MODES), "limit?": {"type": "number"}}, _search, True),
    Tool("journal", "memory_status", {}, _status, is_read_only=True),
)
