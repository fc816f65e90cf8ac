"""Running a tool, and turning whatever comes of it into text for the model."""

from ...agents.main_model import HELPER
from ...agents.switches import writing_off
from ...memory.run import Run
from ...policies.verdict import Denied
from ...recall.parts import harmless
from ...settings.messages import say
from ..failures import as_known
from .tool import Answer, Call, Tool


def run_tool(tool: Tool, call: Call, is_read_only: bool = False) -> Answer:
    if tool.is_read_only:
        return tool.run(call)
    if reason := writing_off(call.workspace.settings) or (say("jobs.read_only") if is_read_only else ""):
        call.workspace.memory.settle(Run(HELPER), "skipped", reason)
        return Answer(say("mcp.not_written", reason=reason), True)
    return tool.run(call)


def failure(error: Exception) -> Answer:
    if isinstance(error, Denied):
        return Answer(say("tools.denied", rule=error.verdict.rule, reason=error), True)
    return Answer(str(as_known(error)), True)


def shown(text: str) -> str:
    return harmless(text.encode(errors="replace").decode())
