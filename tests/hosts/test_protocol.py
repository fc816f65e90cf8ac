"""What installed plugins and hook entries send, and the answers that they read. An upgrade must change none of it."""

import json
import re
from pathlib import Path

import pytest

from support.world import ROOT, write

PLUGINS = "".join(file.read_text("utf-8") for file in (ROOT / "hosts/plugins").glob("*.js"))


def test_the_plugins_send_only_these_events():
    assert set(re.findall(r'(?:hook_event_name: |payload\([^()]+, )"(\w+)"', PLUGINS)) == {
        *("SessionStart", "UserPromptSubmit", "PostToolUse", "PreCompact", "Stop", "SessionEnd"),
        *("DreamwardListTools", "DreamwardCallTool", "DreamwardCompaction"),
    }


def test_an_event_or_field_of_a_later_release_is_passed_over(talk):
    assert talk.hook("DreamwardLater", "pi", later=[1], prompt=None, tool_input="text", skills=5) == {}


def test_the_tools_are_listed_and_called_and_say_when_they_are_off(talk):
    tool = talk.hook("DreamwardListTools", "pi")["tools"][0]
    assert tool.keys() >= {"name", "description", "input_schema"}
    for variables, is_error in (({}, False), ({"DREAMWARD_DISABLE": "1"}, True)):
        answer = talk.hook("DreamwardCallTool", "pi", variables, tool_name="memory_list", tool_input={})
        assert (answer.keys(), answer["is_error"]) == ({"text", "is_error"}, is_error)


def test_a_compaction_is_asked_for_once_and_the_threshold_stays(talk):
    talk.cli("config", "contexts.enabled", "true")
    assert talk.hook("DreamwardCompaction", "pi") == {"now": False, "percent": None}
    wish = {"enabled": True, "threshold_percent": 60, "now": True, "retain_tokens": 5}
    answer = talk.hook("DreamwardCallTool", "pi", tool_name="configure_context_compaction", tool_input=wish)
    assert "compaction.keepRecentTokens" in answer["text"]
    answers = [talk.hook("DreamwardCompaction", "pi") for _ in range(2)]
    assert answers == [{"now": True, "percent": 60}, {"now": False, "percent": 60}]


@pytest.mark.parametrize(("host", "prompt", "fields", "is_obeyed"), [
    ("pi",          "/dreamward-remember ", {},                      True),
    ("pi",          "/remember",            {"skip_commands": True}, False),  # the host's own
    ("codex",       "$remember",            {},                      True),
    ("claude-code", "$remember",            {},                      False),
])  # fmt: skip
def test_which_prompts_are_commands(talk, host, prompt, fields, is_obeyed):
    assert bool(talk.command(prompt, host, **fields)) == is_obeyed


def test_a_skill_that_the_host_names_is_not_listed_again(talk):
    write(Path.home() / ".claude/skills", {f"{name}/SKILL.md": "Do it." for name in ("ship", "review")})
    answer = json.dumps(talk.hook("SessionStart", "pi", source="startup", skills=["ship"]))
    assert ("- ship:" in answer, "- review:" in answer) == (False, True)
