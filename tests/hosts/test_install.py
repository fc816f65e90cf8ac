import json
import os
import sys
import tomllib
from pathlib import Path, PureWindowsPath

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dreamward.hosts.installers import json_text
from dreamward.hosts.installers.hook_line import handler, hook_of
from dreamward.settings.hosts import HOSTS
from support.hook import HOOK
from support.world import RULE, run_cli, token, tree, write

SETTINGS, CONFIG, PATCHES = ".claude/settings.json", ".codex/config.toml", ".dsh/cordis.patch.yml"
PLUGIN = ".dsh/dreamward.mjs"
THEIRS = {"matcher": "", "hooks": [{"type": "command", "command": "notify && dreamward-hook claude-code"}]}


@pytest.fixture
def home(talk):
    talk.world.settings("")
    return Path.home()


def files(home):
    return {path: data for path, data in tree(home).items() if data is not True}


@pytest.mark.parametrize(("host", "name", "text"), [
    *((host, "other", "") for host in HOSTS),
    ("claude-code", SETTINGS, "{}"),
    ("claude-code", SETTINGS, ""),
    ("claude-code", SETTINGS, "{\n}\n"),
    ("claude-code", SETTINGS, '{"hooks": {"Stop": [\n ], "SessionEnd": []}}'),
    ("claude-code", SETTINGS, '\ufeff{\r\n\t"model": "é\\u00e9",\r\n\t"n": 1.50\r\n}\r\n'),
    ("claude-code", SETTINGS, json.dumps({"hooks": {"Stop": [THEIRS], "PreToolUse": [THEIRS]}, "z": []}, indent=4)),
    ("codex", ".codex/hooks.json", json.dumps({"hooks": {"SessionStart": [THEIRS]}}, separators=",:")),
    ("claude-code", ".claude.json", '{"mcpServers": {}, "projects": {"/a": {"mcpServers": {}}}}'),
    ("codex", CONFIG, 'model = "o3"  # mine'),
    ("codex", CONFIG, ""),
    ("dsh", PATCHES, "# Mine\r- id: a\r"),
    ("codex", CONFIG, '\ufeff[mcp_servers.mine]\r\ncommand = "x"\r\n\r\n# last\r\n'),
    ("codex", CONFIG, 'mcp_servers = {mine = {command = "x"}}\n'),
    ("dsh", PATCHES, "# Mine\n[]\n"),
    ("dsh", PATCHES, "[{id: a}, {id: b}]"),
    ("dsh", PATCHES, "- id: a\n  disabled: !!js process.env.X # why\n"),
    ("dsh", PATCHES, "\ufeff---\r\n  - id: a\r\n    config: {名: 1}"),
])  # fmt: skip
def test_install_is_safe_to_repeat_and_uninstall_restores_every_byte(talk, home, host, name, text):
    write(home, {name: text})
    before = files(home)
    talk.cli("install", host, "--yes")
    installed = files(home)
    assert talk.cli("install", host, "--yes")["changes"] == []
    assert (installed != before, files(home)) == (True, installed)
    if name in (".claude.json", CONFIG):
        table = json.loads(installed[name]) if name != CONFIG else tomllib.loads(installed[name].decode("utf-8-sig"))
        assert table.get("mcpServers", table.get("mcp_servers"))["dreamward"]["args"] == ["mcp"]
    elif name.endswith("json"):
        assert len(json.loads(installed[name])["hooks"]["SessionEnd"]) == 1
        assert installed[name].count(b"notify") == text.count("notify")
    elif name == PATCHES:
        assert yaml.load(installed[name], yaml.BaseLoader)[-1]["insert"][0]["id"] == "dreamward"
    talk.cli("uninstall", host)
    assert files(home) == before
    assert talk.cli("uninstall", host)["changes"] == []


def test_uninstall_keeps_what_the_person_added_since(talk, home):
    for host in ("claude-code", "dsh"):
        talk.cli("install", host, "--yes")
    talk.cli("remember", RULE)
    settings = json.loads((home / SETTINGS).read_text())
    settings["hooks"]["Stop"][0]["hooks"] += THEIRS["hooks"]
    rewritten = yaml.dump(yaml.safe_load((home / PATCHES).read_text())) + "# Mine\n- id: a\n"
    write(home, {SETTINGS: json.dumps(settings | {"model": "opus"}), PATCHES: rewritten})
    for host in ("claude-code", "dsh"):
        talk.cli("uninstall", host)
    assert json.loads((home / SETTINGS).read_text()) == {
        "hooks": {"Stop": [{"hooks": THEIRS["hooks"]}]},
        "model": "opus",
    }
    assert (home / PATCHES).read_text() == "# Mine\n- id: a\n"
    assert talk.cli("status")["memories"] == 1


@pytest.mark.parametrize(("host", "name", "text"), [
    ("claude-code", SETTINGS, '{"a": 1,}'),
    ("claude-code", SETTINGS, "// mine\n{}"),
    ("claude-code", SETTINGS, '{"hooks": []}'),
    ("claude-code", SETTINGS, '{"hooks": {}, "hooks": {}}'),
    ("claude-code", SETTINGS, "{}".encode("utf-16")),
    ("codex", ".codex/hooks.json", '{"hooks": {"Stop": {}}}'),
    ("codex", CONFIG, "model = "),
    ("codex", CONFIG, "mcp_servers.dreamward.command = 'mine'"),
    ("dsh", PATCHES, "id: a\n"),
    ("dsh", PATCHES, "- [\n"),
    ("dsh", PATCHES, "- id: a\n...\n"),
    ("pi", ".pi/agent/extensions/dreamward.js", "// Mine"),
])  # fmt: skip
def test_a_file_that_cannot_be_parsed_is_refused(talk, home, host, name, text):
    write(home, {name: text})
    before = tree(home)
    assert name in talk.cli("install", host, "--yes", code=2)["error"]
    assert (tree(home), (talk.world.home / "settings.toml").read_text()) == (before, "")


def test_a_linked_settings_file_stays_a_link_with_its_mode(talk, home):
    write(home, {"dotfiles/claude.json": '{"a": 1}', ".claude/x": ""})
    (home / "dotfiles/claude.json").chmod(0o600)
    (home / SETTINGS).symlink_to(home / "dotfiles/claude.json")
    talk.cli("install", "claude-code", "--yes")
    assert ((home / SETTINGS).is_symlink(), (home / SETTINGS).stat().st_mode & 0o777) == (True, 0o600)
    assert "dreamward-hook" in (home / "dotfiles/claude.json").read_text()


@pytest.mark.parametrize("host", HOSTS)
def test_a_hook_that_has_moved_is_noticed_and_replaced_in_place(talk, home, monkeypatch, host):
    (link := talk.world.root / "old tools/dreamward-hook").parent.mkdir()
    link.symlink_to(HOOK)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "argv", [str(link.with_name("dreamward"))])
        talk.cli("install", host, "--yes")
    link.unlink()
    assert f"dreamward install {host}" in talk.cli("status")["notes"][0]
    assert str(link) in talk.cli("doctor", code=1)["checks"][0]["detail"]
    assert [change["op"] for change in talk.cli("install", host, "--yes")["changes"]] == ["update"] * (
        1 + (host in ("claude-code", "codex"))
    )
    assert b"old tools" not in b"".join(files(home).values())


@pytest.mark.parametrize(("typed", "flags", "code", "model"), [
    (b"",                                   [],        2, None),
    (b"\n",                                 [],        1, None),
    (b"y\n",                                [],        2, None),
    (b"y\n\n",                              [],        0, "claude-code"),
    (b"y\n2\n",                             [],        0, "embedded"),
    (b"y\nhaiku\nollama:qwen3\n",           [],        0, "ollama:qwen3"),
    (b"",                                   ["--yes"], 0, "embedded"),  # although a key lies around
    (b"y\n",                    ["--model", "codex"],  0, "codex"),
    (b"",               ["--yes", "--model", "nope"],  2, None),
    (b"",                               ["--dry-run"], 0, None),
])  # fmt: skip
def test_it_asks_before_it_changes_or_spends(talk, home, monkeypatch, typed, flags, code, model):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    write(home, {SETTINGS: json.dumps({"env": {"GITHUB_TOKEN": token()}}, indent=2)})
    before = tree(home)
    outcome = run_cli("install", "claude-code", *flags, stdin=typed)
    assert (outcome.code, tree(home) != before, token() in outcome.out) == (code, bool(model), False)
    assert talk.cli("config", "model")["value"] == (model or "embedded")
    assert ("dreamward-hook claude-code" in outcome.out) == ("nope" not in flags)
    assert ("cannot look at the project" in outcome.out) == (typed[:1] == b"y" and not flags)


@pytest.mark.parametrize(("host", "name", "text", "offer"), [
    ("pi", ".pi/agent/settings.json", '{"defaultProvider": "zai", "defaultModel": "glm"}', "pi (zai/glm)"),
    ("dsh", ".dsh/settings.yaml", "agent-default-model: {model: deepseek-x}", "dsh (deepseek:deepseek-x)"),
])  # fmt: skip
def test_it_offers_the_provider_that_the_host_is_set_up_with(talk, home, host, name, text, offer):
    write(home, {name: text})
    assert offer in run_cli("install", host, stdin=b"y\n1\n").out


@pytest.mark.parametrize(("settings", "flags", "is_shared"), [
    ("",                                      [],             True),
    ("",                                      ["--no-share"], False),
    ("memory.share_with_claude_code = false", [],             False),
])  # fmt: skip
def test_claude_codes_folder_is_shared_by_default_and_memories_come_along(talk, home, settings, flags, is_shared):
    talk.world.settings(settings)
    talk.cli("remember", RULE)
    talk.cli("install", "claude-code", "--yes", *flags)
    status = talk.cli("status")
    assert (".claude" in status["memory_dir"], status["memories"], status["notes"]) == (is_shared, 1, [])


@pytest.mark.parametrize(("theirs", "named"), [
    ({},                                                     ["autoMemoryEnabled"]),
    ({"autoDreamEnabled": True},                             ["autoMemoryEnabled", "autoDreamEnabled"]),
    ({"autoMemoryEnabled": False, "disableAllHooks": True},  ["disableAllHooks"]),
])  # fmt: skip
def test_it_says_what_else_claude_code_does(talk, home, theirs, named):
    write(home, {SETTINGS: json.dumps(theirs)})
    notes = " ".join(talk.cli("install", "claude-code", "--yes")["notes"])
    assert [key for key in ("autoMemoryEnabled", "autoDreamEnabled", "disableAllHooks") if key in notes] == named


@pytest.mark.parametrize(("link", "spoil", "fix"), [
    ("hosts",       lambda talk: talk.cli("uninstall", "claude-code"),                  "dreamward install"),
    ("claude-code", lambda talk: os.remove(Path.home() / ".claude/commands/dream.md"),  "dreamward install"),
    ("claude-code", lambda talk: write(Path.home(), {SETTINGS: "{"}),                   "Correct the file"),
    ("dsh",         lambda talk: talk.cli("install", "dsh", "--yes") and os.remove(Path.home() / PLUGIN), "install"),
    ("settings",    lambda talk: talk.cli("pause"),                                     "dreamward resume"),
    ("settings",    lambda talk: talk.cli("config", "extract.enabled", "false"),        "extract.enabled"),
    ("model",       lambda talk: talk.cli("config", "dream.model", "openai:gpt-5"),     "OPENAI_API_KEY"),
    ("memory",      lambda talk: write(talk.world.memory, {"MEMORY.md": b"\xff\xfe"}),  "UTF-8"),
])  # fmt: skip
def test_doctor_names_the_broken_link_and_its_fix(talk, link, spoil, fix):
    talk.cli("install", "claude-code", "--yes")
    assert talk.cli("doctor")["passed"]
    spoil(talk)
    faults = [check for check in talk.cli("doctor", code=1)["checks"] if check["result"] == "fault"]
    assert [(fault["link"], fix in fault["detail"]) for fault in faults] == [(link, True)]


@pytest.mark.parametrize(("host", "expected"), [
    ("claude-code", {"command": "C:/My Tools/dreamward-hook.exe", "args": ["claude-code"]}),
    ("codex",       {"command": r'cmd /c "C:\My Tools\dreamward-hook.exe" codex'}),
])  # fmt: skip
def test_the_line_on_windows(host, expected):
    hook = PureWindowsPath(r"C:\My Tools\dreamward-hook.exe")
    assert handler(hook, host, is_windows=True) == {"type": "command", **expected}
    assert PureWindowsPath(str(hook_of(expected, host))) == hook


VALUES = st.recursive(st.none() | st.integers() | st.text(), lambda s: st.lists(s) | st.dictionaries(st.text(), s))


@given(st.dictionaries(st.text(max_size=3), VALUES, max_size=4), VALUES, st.sampled_from([None, 0, 2, "\t"]))
def test_json_is_edited_as_its_value_would_be(table, value, indent):
    text = json.dumps(table, indent=indent, ensure_ascii=False)
    added = json_text.appended(text, ["ours!"], value)
    assert json.loads(added) == table | {"ours!": value}
    assert json_text.removed(added, ["ours!"]) == text
    for key in table:
        assert json.loads(json_text.removed(text, [key])) == {k: v for k, v in table.items() if k != key}
