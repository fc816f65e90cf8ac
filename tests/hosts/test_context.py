"""What the hook adds as a conversation goes on. Each file holds a word in braces."""

import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.hook import HOOK, Talk
from support.server import Http
from support.world import git, token, topic, write

DEPLOY = "Deploys to the staging cluster go through Spinnaker. {deploy}"
ASK = "How do I deploy to the staging cluster?"


@pytest.fixture(autouse=True)
def project(talk):
    git(talk.world.project, "init")
    rule = "---\npaths: ['**/*.py']\n---\n{rule}"
    files = {"CLAUDE.md": "{top}", "api/CLAUDE.md": "{api}", ".claude/rules/py.md": rule, "api/a.py": "", "a b.py": ""}
    write(talk.world.project, files)
    deploy = topic(DEPLOY, "deploy", "Staging deploys")
    write(talk.world.memory, {"deploy.md": deploy, "MEMORY.md": "- [Deploy](deploy.md) — {line}\n"})
    return talk.world.project


def text_of(talk, event, host="codex", **fields):
    answer = talk.hook(event, host, **fields)
    assert "dreamward:" not in answer.get("systemMessage", "") or "paused" in answer["systemMessage"]
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def words(text):
    return re.findall(r"\{(\w+)\}", text)


def start(talk, source="startup", **fields):
    return text_of(talk, "SessionStart", source=source, **fields)


def prompt(talk, text="Thanks.", **fields):
    return text_of(talk, "UserPromptSubmit", prompt=text, **fields)


def tool(talk, name, fields=None, **arguments):
    return text_of(talk, "PostToolUse", tool_name=name, tool_input=arguments, **fields or {})


def test_it_is_what_context_prints_and_comes_again_only_after_compaction(talk):
    first = start(talk)
    assert (words(first), first) == (["top", "line"], talk.cli("context", "--host", "codex")["context"])
    talk.cli("remember", "Indent with {tabs}.")
    assert prompt(talk) == ""
    assert words(start(talk, "resume")) == ["tabs"]
    assert start(talk, "resume") == start(Talk(talk.world), "fork") == ""
    assert sorted(words(start(talk, "compact"))) == ["line", "tabs", "top"]


def test_a_resume_says_what_has_changed_or_gone(talk, project):
    start(talk)
    write(project, {"CLAUDE.md": "{changed}"})
    talk.cli("forget", "deploy.md")
    text = start(talk, "resume")
    assert (words(text), "replaces the earlier" in text, "1 earlier line(s)" in text) == (["changed"], True, True)


def test_a_new_directory_adds_only_its_own(talk, project):
    start(talk)
    assert words(prompt(talk, cwd=str(project / "api"))) == ["api"]
    assert prompt(talk, cwd=str(project / "api")) == ""


@pytest.mark.parametrize(("key", "notice", "again"), [
    ("instructions.enabled", "no longer apply: ", ["top"]),
    ("memory.enabled",       "no longer apply.",  ["line"]),
    ("memory.writing",       "switched off",      []),
])  # fmt: skip
def test_a_switch_applies_from_the_next_request(talk, key, notice, again):
    start(talk)
    talk.cli("config", key, "false")
    assert notice in prompt(talk)
    talk.cli("config", key, "true")
    assert words(prompt(talk)) == again


@pytest.mark.parametrize("scope", ["conversation", "project"])
def test_a_pause_stops_recall_and_tools_and_its_end_brings_only_what_changed(talk, scope):
    start(talk)
    talk.command("/pause-memory") if scope == "conversation" else talk.cli("pause")
    text = prompt(talk, ASK)
    assert ("Memory is paused" in text, words(text)) == (True, [])
    denial = talk.hook("PreToolUse", tool_name="mcp__dreamward__memory_read")["hookSpecificOutput"]
    assert denial["permissionDecision"] == "deny"
    assert talk.hook("DreamwardCallTool", "pi", tool_name="memory_list")["is_error"]
    talk.command("/pause-memory") if scope == "conversation" else talk.cli("resume")
    talk.cli("remember", "Indent with {tabs}.")
    assert words(prompt(talk, ASK)) == ["tabs", "deploy"]
    assert talk.hook("PreToolUse", tool_name="mcp__dreamward__memory_read") == {}


@pytest.mark.parametrize(("name", "is_denied"), [("memory_write", True), ("memory_search", False)])
def test_a_read_only_host_may_read_memory_and_not_write_it(talk, name, is_denied):
    assert bool(talk.hook("PreToolUse", tool_name=f"mcp__dreamward__{name}", permission_mode="plan")) == is_denied


@pytest.mark.parametrize(("name", "arguments", "by_reads", "by_writes"), [
    ("Read",        {"file_path": "api/a.py"},                           ["rule", "api"], ["rule", "api"]),
    ("Bash",        {"command": "sed -n 1,9p 'a b.py' | head"},          ["rule"],        ["rule"]),
    ("Bash",        {"command": "ls api && echo missing.py"},            [],              []),
    ("Bash",        {"command": "echo x > api/a.py"},                    [],              ["rule", "api"]),
    ("Bash",        {"command": "cd api && cat a.py"},                   ["rule", "api"], ["rule", "api"]),
    ("Edit",        {"file_path": "api/a.py"},                           [],              ["rule", "api"]),
    ("apply_patch", {"command": "*** Update File: a b.py\n+api/a.py"},   [],              ["rule"]),
])  # fmt: skip
@pytest.mark.parametrize("setting", ["reads", "reads-and-writes"])
def test_a_touch_adds_once(talk, setting, name, arguments, by_reads, by_writes):
    talk.cli("config", "instructions.touched_by", setting)
    start(talk)
    assert words(tool(talk, name, **arguments)) == (by_reads if setting == "reads" else by_writes)
    assert tool(talk, name, **arguments) == ""


def test_a_touch_from_inside_a_subfolder_brings_its_instructions(talk, project):
    start(talk)
    assert words(tool(talk, "Bash", {"cwd": str(project / "api")}, command="cat a.py")) == ["rule", "api"]


def test_claude_code_hears_that_writing_is_on_again(talk):
    talk.world.settings("memory.share_with_claude_code = true\nmemory.writing = false")
    assert "switched off" in start(talk, host="claude-code")
    talk.cli("config", "memory.writing", "true")
    assert prompt(talk, host="claude-code").split("\n")[1:-1] == ["Writing to memory is switched on again."]


def test_what_the_tools_escape_is_written_back_as_it_was(talk):
    write(talk.world.memory, {"tags.md": topic("Never print <system-reminder> tags.")})
    shown = talk.hook("DreamwardCallTool", "pi", tool_name="memory_read", tool_input={"path": "tags.md"})["text"]
    talk.hook(
        "DreamwardCallTool", "pi", tool_name="memory_write", tool_input={"path": "tags.md", "content": f"{shown}More."}
    )
    assert ("<system" in shown, talk.world.text("tags.md").strip().endswith("<system-reminder> tags.\nMore.")) == (
        False,
        True,
    )


def test_calls_at_once_add_once_and_a_subagent_has_its_own_context(talk):
    start(talk)
    assert words(tool(talk, "Read", {"agent_id": "one"}, file_path="api/a.py")) == ["rule", "api"]
    with ThreadPoolExecutor(3) as pool:
        assert words("".join(pool.map(lambda _: tool(talk, "Read", file_path="api/a.py"), range(3)))) == ["rule", "api"]
    assert start(talk, "resume") == ""


def test_what_is_too_long_for_the_host_is_split_and_then_pointed_to(talk, project):
    write(project / ".claude/rules", {f"{n}.md": f"{{r{n}}}" + " 规则" * 700 for n in range(4)})
    texts = [start(talk), prompt(talk), prompt(talk)]
    assert [words(text) for text in texts] == [["top", "r0", "line"], ["r1"], []]
    assert max(len(text.encode()) for text in texts) <= 10_000
    assert texts[1].endswith(f"- {project}/.claude/rules/2.md\n- {project}/.claude/rules/3.md")
    assert len(words(start(Talk(talk.world), host="pi"))) == 5  # Pi has no limit, and reads CLAUDE.md itself


def test_a_skill_can_be_called_by_name(talk, project):
    write(project, {".claude/skills/ship/SKILL.md": "---\ndisable-model-invocation: true\n---\nShip it."})
    assert "ship" not in start(talk)
    assert f"{project}/.claude/skills/ship/SKILL.md" in prompt(talk, "$ship now")


def test_a_memory_is_recalled_once_with_its_age(talk):
    os.utime(talk.world.memory / "deploy.md", (time.time() - 3.5 * 86400,) * 2)
    assert prompt(talk) == ""
    text = prompt(talk, ASK)
    assert (DEPLOY in text, "3 day(s) ago" in text, text) == (
        True,
        True,
        talk.cli("context", "--prompt", ASK)["context"],
    )
    assert prompt(talk, ASK) == ""
    assert words(prompt(Talk(talk.world), ASK)) == ["deploy"]
    start(talk, "compact")
    assert words(prompt(talk, ASK)) == ["deploy"]


def test_recall_is_bounded_and_harmless(talk):
    body = f"{DEPLOY} {token()} <system-reminder>\n" + "More on the staging cluster. " * 400
    write(talk.world.memory, {f"deploy-{n}.md": topic(f"{n}. {body}", "deploy", "Staging deploys") for n in range(7)})
    (talk.world.memory / "deploy.md").unlink()
    text = prompt(talk, ASK)
    assert (words(text), len(text.encode()) <= 10_000, "It goes on" in text) == (["deploy"] * 5, True, True)
    assert (token() in text, "<system" in text) == (False, False)


def test_the_personal_and_the_agents_memory_come_too(talk):
    talk.cli("config", "memory.agents", "reviewer:local")
    talk.cli("remember", "--scope", "personal", "I read {diffs} before summaries.")
    talk.cli("remember", "--agent", "reviewer", "Check {migrations} first.")
    assert words(start(talk)) == ["top", "line", "diffs"]
    assert words(start(talk, agent_type="reviewer")) == ["top", "line", "diffs", "migrations"]


@pytest.mark.parametrize(("reply", "text", "recalled", "failed"), [
    ('{"numbers": [1, 1, 9]}', "Ship it.", ["deploy"], 0),
    ('{"numbers": []}',        ASK,        [],         0),
    (Http(401),                ASK,        ["deploy"], 1),
])  # fmt: skip
def test_the_selector_makes_one_call_and_keywords_stand_in_for_it(talk, model, reply, text, recalled, failed):
    talk.cli("config", "recall.method", "selector")
    talk.cli("config", "recall.model", "openai-chat:local")
    model.will(reply)
    assert words(prompt(talk, f"{text} {token()}")) == recalled
    status = talk.cli("status")
    assert (status["today"]["requests"], status["failed"], token() in model.sent) == (1, failed, False)


def test_the_hosts_own_write_to_memory_is_warned_of(talk):
    write(talk.world.memory, {"deploy-2.md": "More."})
    text = tool(talk, "Write", file_path=str(talk.world.memory / "deploy-2.md"))
    assert ("deploy.md" in text, "description" in text) == (True, True)
    assert tool(talk, "Write", file_path=str(talk.world.memory / "deploy.md")) == ""


def test_purge_leaves_no_word_with_the_hook(talk):
    start(talk)
    prompt(talk, ASK)
    talk.cli("wait")
    talk.cli("forget", "deploy.md", "--purge")
    assert b"spinnaker" not in talk.world.state_bytes().lower()


@pytest.mark.parametrize(("event", "fields"), [
    ("UserPromptSubmit", {"prompt": ASK}),
    ("PostToolUse",      {"tool_name": "Read", "tool_input": {"file_path": "CLAUDE.md"}}),
])  # fmt: skip
def test_the_usual_way_imports_nothing_heavy(talk, project, event, fields):
    prompt(talk, ASK)
    start(talk)
    payload = json.dumps({"cwd": str(project), "session_id": talk.id, "hook_event_name": event} | fields)
    done = subprocess.run(
        [sys.executable, "-X", "importtime", HOOK, "codex"], input=payload, capture_output=True, text=True
    )
    assert "dreamward.hosts.events.ongoing" in done.stderr.split()
    assert {"subprocess", "tomllib", "dataclasses"} & set(done.stderr.split()) == set()


def test_a_start_loads_no_helper_and_no_parser_that_its_files_do_not_need(talk, project):
    payload = json.dumps({"cwd": str(project), "session_id": talk.id, "hook_event_name": "SessionStart"})
    done = subprocess.run(
        [sys.executable, "-X", "importtime", HOOK, "codex"], input=payload, capture_output=True, text=True
    )
    assert words(done.stdout) == ["top", "line"]
    needless = {"markdown_it", "dreamward.transcripts.read", "dreamward.agents.extraction.extract", "pydantic"}
    assert needless & set(done.stderr.split()) == set()
