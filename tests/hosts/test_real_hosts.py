"""The four real hosts, against a scripted model."""

import json
import re

import pytest

from support.hosts import HOSTS, needs_hosts
from support.server import Http, call
from support.world import RULE, tree, write

pytestmark = [needs_hosts, pytest.mark.timeout(300)]
every_host = pytest.mark.parametrize("host", HOSTS)
SAID = f"From now on {RULE}."
WRITE = {"op": "write", "path": "pnpm.md", "type": "feedback", "description": RULE, "content": RULE, "quote": RULE}
PROPOSAL = {"findings": [], "operations": [WRITE]}


def spelt(host, command):
    return {("codex", command): f"${command}", ("claude-code", "memory"): "/dreamward-memory"}.get(
        (host, command), f"/{command}"
    )


def helpers_runs(desk):
    return [(run["helper"], run["status"]) for run in desk.dreamward("log")]


@every_host
def test_a_rule_is_known_to_the_next_conversation(desk, host):
    desk.dreamward("install", host, "--yes")
    desk.ask(host, SAID)
    desk.dreamward("wait")
    assert helpers_runs(desk) == [("extract", "committed")]
    desk.ask(host, "Add a dependency.")
    assert desk.conversation.count("(always-use-pnpm-repo-never.md)") == 1
    assert RULE in desk.conversation
    assert "1 saved" in desk.conversation
    if host != "dsh":
        desk.ask(host, "And another.", goes_on=True)
        assert desk.conversation.count("(always-use-pnpm-repo-never.md)") == 1
    desk.dreamward("uninstall", host)
    desk.dreamward("wait")
    before = helpers_runs(desk)
    desk.ask(host, "From now on always indent with tabs.")
    desk.dreamward("wait")
    assert helpers_runs(desk) == before


def test_a_rule_stated_in_one_host_reaches_the_others(desk):
    desk.dreamward("install", "pi", "--yes")
    desk.ask("pi", SAID)
    desk.dreamward("wait")
    for host in HOSTS[:3]:  # sharing with Claude Code moves the folder, and the memory with it
        desk.dreamward("install", host, "--yes")
        desk.ask(host, "Add a dependency.")
        assert RULE in desk.conversation, host


@every_host
def test_commands_call_no_model(desk, host):
    desk.dreamward("install", host, "--yes")
    for command, text, answer in [
        ("remember", " We deploy on Tuesdays, 周二部署.", "Saved to"),
        ("memory", "", "Memories:    1"),
        ("dream", "", "A dream has started"),
        ("pause-memory", "", "Memory is paused"),
    ]:
        printed = desk.ask(host, spelt(host, command) + text)
        assert desk.model.requests == []
        assert answer in printed or (host == "codex" and "Blocked" in printed)  # only its terminal shows the reason
    desk.dreamward("wait")
    assert helpers_runs(desk) == [("dream", "unchanged"), ("remember", "committed")]
    assert "周二部署" in desk.dreamward("context")["context"]


@pytest.mark.parametrize("host", ["claude-code", "codex", "pi"])
def test_a_pause_outlasts_a_restart_and_its_turns_stay_out(desk, host):
    desk.dreamward("install", host, "--yes")
    desk.ask(host, "Hello.")
    for prompt in (
        spelt(host, "pause-memory"),
        "From now on always call it Bluebird.",
        spelt(host, "pause-memory"),
        SAID,
    ):
        desk.ask(host, prompt, goes_on=True)
    desk.dreamward("wait")
    desk.dreamward("backfill")
    context = desk.dreamward("context")["context"]
    assert RULE in context
    assert "Bluebird" not in context


@pytest.mark.parametrize(("host", "flags"), [
    ("claude-code", ["--permission-mode", "plan"]),
    ("codex",       ["--sandbox", "read-only"]),
    ("pi",          ["--tools", "read,grep"]),
])  # fmt: skip
def test_nothing_is_written_when_the_host_runs_read_only(desk, host, flags):
    desk.dreamward("install", host, "--yes")
    desk.ask(host, SAID, *flags)
    desk.ask(host, f"{spelt(host, 'remember')} We deploy on Tuesdays.", *flags)
    desk.dreamward("wait")
    assert helpers_runs(desk) == [("extract", "skipped")]


@pytest.mark.parametrize(("host", "file"), [
    ("claude-code", ".claude/commands/dream.md"),
    ("codex",       ".agents/skills/dream/SKILL.md"),
    ("dsh",         ".dsh/skills/dream/SKILL.md"),
    ("pi",          ".pi/agent/prompts/dream.md"),
])  # fmt: skip
def test_the_persons_own_command_stays_theirs(desk, host, file):
    write(desk.home, {file: "---\nname: dream\ndescription: Mine\n---\nWrite a lullaby.\n"})
    desk.dreamward("install", host, "--yes")
    desk.ask(host, spelt(host, "dream"))
    assert "Write a lullaby." in desk.model.sent
    desk.dreamward("wait")
    assert ("dream", "unchanged") not in helpers_runs(desk)
    desk.ask(host, spelt(host, "dreamward-dream"))
    desk.dreamward("wait")
    assert ("dream", "unchanged") in helpers_runs(desk)


def test_codex_runs_the_hooks_exactly_when_we_take_them_for_trusted(desk):
    assert "trust" in " ".join(desk.dreamward("install", "codex", "--yes")["notes"])
    desk.ask("codex", SAID, trusted=False)
    assert "/hooks" in " ".join(desk.dreamward("status")["notes"])
    assert desk.dreamward("doctor", code=1)["checks"][0]["result"] == "fault"
    assert helpers_runs(desk) == []
    desk.trust_codex_hooks()
    desk.ask("codex", SAID, trusted=False)
    desk.dreamward("wait")
    assert desk.dreamward("doctor")["passed"]
    assert helpers_runs(desk) == [("extract", "committed")]


def test_a_prompt_that_a_pi_extension_sends_is_not_the_persons(desk):
    text = json.dumps(f"{SAID}\n")  # the log's reader strips it
    send = f"pi.sendUserMessage({text}, {{deliverAs: 'followUp'}})"
    code = f"let n = 0; export default (pi) => pi.on('turn_start', () => {{ if (!n++) {send}; }});"
    write(desk.home, {".pi/agent/extensions/nag.js": code})
    desk.dreamward("install", "pi", "--yes")
    desk.ask("pi", "Hello.")
    desk.dreamward("wait")
    assert SAID in desk.conversation
    assert helpers_runs(desk) == [("extract", "skipped")]


@pytest.mark.parametrize("name", [*HOSTS, "codex:gpt-6.3-astra", "codex:gpt-5.5"])
def test_a_hosts_login_serves_as_the_model_once_for_each_turn(desk, name):
    host = name.partition(":")[0]
    write(desk.home, {".pi/agent/APPEND_SYSTEM.md": "CANARY"})
    write(desk.world.project, {"private.txt": "CANARY"})
    write(desk.home, {".agents/skills/secret/SKILL.md": "---\nname: secret\ndescription: x\n---\nCANARY\n"})
    asked = []

    def reply(request):
        if "# The conversation" not in json.dumps(request):
            return "Understood."
        asked.append(request)
        return [call("StructuredOutput", **PROPOSAL)] if host == "claude-code" else json.dumps(PROPOSAL)

    desk.model.will(*[reply] * 20)
    desk.dreamward("config", "driver", "proposals")
    desk.dreamward("install", host, "--yes", "--model", name)
    desk.ask(host, f"{SAID} See @{desk.world.project}/private.txt and $secret too.")
    desk.dreamward("wait")
    logs = [name for name in tree(desk.home) if re.search(r"(projects|sessions)/.*\.jsonl", name)]
    assert helpers_runs(desk) == [("extract", "committed")]
    assert (len(asked), len(logs)) == (1, 1)
    assert [tool["name"] for tool in asked[0].get("tools", [])] == ["StructuredOutput"] * (host == "claude-code")
    assert [item for item in asked[0].get("input", []) if item.get("tools")] == []
    assert "CANARY" not in json.dumps(asked)
    assert desk.dreamward("status")["today"]["requests"] == 1


def test_a_login_that_is_rate_limited_is_left_alone(desk):
    desk.model.will(*[Http(429, {"error": {"message": "Slow down"}}, {"x-should-retry": "false"})] * 9)
    desk.environment |= {"CLAUDE_CODE_MAX_RETRIES": "0"}
    run = desk.dreamward("extract", str(desk.world.transcript(SAID)), "--model", "claude-code", code=1)
    assert "at least 30 minutes" in run["reason"]


def test_a_key_that_the_person_turned_down_is_not_spent(desk):
    write(
        desk.home, {".claude.json": json.dumps({"customApiKeyResponses": {"approved": ["x"], "rejected": ["dummy"]}})}
    )
    desk.dreamward("extract", str(desk.world.transcript(SAID)), "--model", "claude-code", code=1)
    assert desk.model.requests == []
