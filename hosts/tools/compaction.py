"""Mindspace's tool for the moment of compaction. Only some hosts let a plugin choose it."""

from ...jobs.tools.tool import SWITCH, Answer, Call, Tool, between
from ...settings.hosts import HOSTS, NO_HOST
from ...settings.messages import say
from ..events import ongoing

USUAL_PERCENT = 80
_OF_THE_HOST = ("retain_tokens", "summary_max_tokens")


def _configure(call: Call) -> Answer:
    host = HOSTS.get(call.host, NO_HOST)
    if not host.compaction_settings:
        return Answer(say("compaction.not_here"), True)
    usual = call.workspace.settings.compact_at or USUAL_PERCENT
    percent = call.given.get("threshold_percent", usual) if call.given["enabled"] else 0
    now = call.given.get("now", False)
    ongoing.save(ongoing.file_of("compaction", call.conversation), {"percent": percent, "now": now})
    lines = [say("compaction.set", percent=percent) if percent else say("compaction.unset")]
    if now:
        lines.append(say("compaction.soon"))
    if any(name in call.given for name in _OF_THE_HOST):
        lines.append(say("compaction.rest", host=host.title, settings=", ".join(host.compaction_settings)))
    return Answer(" ".join(lines))


_TOKENS = {"type": "integer", "minimum": 0}
_PARAMETERS = {
    "enabled": SWITCH,
    "threshold_percent?": between(1, 95, "number"),
    "now?": SWITCH,
    **{f"{name}?": _TOKENS for name in _OF_THE_HOST},
}
TOOLS = (Tool("compaction", "configure_context_compaction", _PARAMETERS, _configure),)
