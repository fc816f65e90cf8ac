"""The daily log, the scratchpad and long-term entries, as tools."""

from datetime import date

from ...agents.journal.forgetting import removed_by
from ...agents.journal.inventory import described, inventory
from ...agents.journal.keeper import Keeper, check_on
from ...jobs.tools.own import written
from ...jobs.tools.tool import TEXT, Answer, Call, Tool, one_of
from ...memory.journal.entries import entries_of
from ...memory.journal.log import day_named, days_in, log_of
from ...memory.journal.long_term import long_term_of
from ...memory.journal.scratchpad import items_of, scratchpad_of
from ...memory.run import Run
from ...policies.writes import MAX_BYTES
from ...recall.budget import Budget
from ...recall.text import restored
from ...settings.messages import say

PREVIEW = 4000, 120
WHOLE = Budget(MAX_BYTES, MAX_BYTES, "both")


def tools_named(prefix: str, recovery: str) -> tuple[Tool, ...]:
    """`recovery` is what the recovery id is called."""

    def keeper(call: Call, verb: str) -> Keeper:
        return Keeper(call.workspace, f"{prefix}_{verb}", call.conversation, call.create_only)

    def write(call: Call) -> Answer:
        text, writer = restored(call.given["content"]), keeper(call, "write")
        if call.given["target"] == "daily":
            return _told(call, writer.log(text), "daily")
        if call.given.get("mode") == "overwrite":
            return _recoverable(call, writer.overwrite(text), f"{prefix}_restore")
        return _told(call, writer.remember(text), "long_term")

    def forget(call: Call) -> Answer:
        day = day_named(call.given.get("date")) if call.given.get("target") == "daily" else None
        run = keeper(call, "forget").forget(restored(call.given["match"]), day)
        return _recoverable(call, run, f"{prefix}_restore")

    def restore(call: Call) -> Answer:
        return _told(call, keeper(call, "restore").restore(call.given[recovery]))

    targets, actions = ("long_term", "daily"), one_of("add", "done", "undo", "clear_done", "list")
    to_write = {"target": one_of(*targets), "content": TEXT, "mode?": one_of("append", "overwrite")}
    to_read = {"target": one_of(*targets, "scratchpad", "list"), "date?": TEXT}
    to_forget = {"match": TEXT, "target?": one_of(*targets), "date?": TEXT}
    return (
        Tool("journal", f"{prefix}_write", to_write, write),
        Tool("journal", f"{prefix}_read", to_read, _read, is_read_only=True),
        Tool("journal", f"{prefix}_forget", to_forget, forget, needs_to_change=True),
        Tool("journal", f"{prefix}_restore", {recovery: TEXT}, restore, needs_to_change=True),
        Tool("journal", "scratchpad", {"action": actions, "text?": TEXT}, _scratchpad),
    )


def status(call: Call) -> Answer:
    return Answer(described(inventory(call.workspace)))


def _read(call: Call) -> Answer:
    target, folder = call.given["target"], call.workspace.memory.snapshot()
    if target == "long_term":
        return Answer(WHOLE.cut(list(long_term_of(folder).values())) or say("journal.empty"))
    check_on(call.workspace.settings)
    if target == "list":
        return Answer("\n".join(f"- {day}" for day in days_in(folder)) or say("journal.no_logs"))
    if target == "scratchpad":
        return Answer(WHOLE.cut([scratchpad_of(folder)]) or say("journal.empty"))
    day = day_named(call.given.get("date"))
    return Answer(WHOLE.cut([log_of(folder, day)]) or say("journal.no_log", day=day))


def _scratchpad(call: Call) -> Answer:
    check_on(call.workspace.settings)
    action = call.given["action"].removesuffix("_done")
    if action == "list":
        return Answer(_preview(call, "scratchpad"))
    keeper = Keeper(call.workspace, "scratchpad", call.conversation, call.create_only)
    return _told(call, keeper.scratch(action, restored(call.given.get("text", ""))), "scratchpad")


def _told(call: Call, run: Run, target: str = "", more: tuple[str, ...] = ()) -> Answer:
    answer = written(call.workspace, run)
    if run.status == "committed" and target in ("daily", "scratchpad"):  # without the warnings, which are on the index
        answer = Answer(answer.text.partition("\n")[0])
    if target and run.status == "committed":
        more = (say("journal.now"), _preview(call, target))
    return Answer("\n".join([Budget(*PREVIEW, "both", "\n").cut([answer.text, *run.notes]), *more]), answer.is_error)


def _recoverable(call: Call, run: Run, how: str) -> Answer:
    gone = [str(entry) for entries in removed_by(run).values() for entry in entries]
    if run.status != "committed" or not gone:
        return _told(call, run)
    recovery = say("journal.recovery", count=len(gone), id=run.id, how=how)
    return _told(call, run, more=(recovery, say("journal.removed"), Budget(*PREVIEW, "start").cut(gone)))


def _preview(call: Call, target: str) -> str:
    folder = call.workspace.memory.snapshot()
    if target == "long_term":
        return Budget(*PREVIEW, "both").cut(list(long_term_of(folder).values()))
    if target == "daily":
        return Budget(*PREVIEW, "end").cut(list(map(str, entries_of(log_of(folder, date.today())))))
    return Budget(*PREVIEW, "start", "\n").cut(list(map(str, items_of(scratchpad_of(folder))))) or say("journal.empty")


TOOLS = (*tools_named("journal", "recovery_id"), Tool("journal", "journal_status", {}, status, is_read_only=True))
