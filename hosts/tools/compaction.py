"""Mindspace's tool for the moment of compaction. Pi and DSH let a plugin choose it; the other hosts do not."""

from ...jobs.tools.tool import SWITCH, Answer, Call, Tool, between
from ...settings.messages import say
from ..events import ongoing

USUAL_PERCENT = 80
_OF_THE_HOST = ("retain_tokens", "summary_max_tokens")


def _configure(call: Call) -> Answer:
    if call.host not in ("pi", "dsh"):
        return Answer(say("compaction.not_here"), True)
    usual = call.workspace.settings.compact_at or USUAL_PERCENT
    percent = call.given.get("threshold_percent", usual) if call.given["enabled"] else 0
    now = call.given.get("now", False)
    ongoing.save(ongoing.file_of("compaction", call.conversation), {"percent": percent, "now": now})
    lines = [say("compaction.set", percent=percent) if percent else say("compaction.unset")]
    lines += [say("compaction.soon")] * now
    lines += [say(f"compaction.rest_in_{call.host}")] * any(name in call.given for name in _OF_THE_HOST)
    return Answer(" ".join(lines))


_TOKENS = {"type": "integer", "minimum": 0}
_PARAMETERS = {"enabled": SWITCH, "threshold_percent?": between(1, 95, "number"), "now?": SWITCH}
TOOLS = (
    Tool(
        "compaction", "configure_context_compaction", _PARAMETERS | {f"{n}?": _TOKENS for n in _OF_THE_HOST}, _configure
    ),
)
