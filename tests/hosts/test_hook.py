import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from dreamward.hosts.installers.hook_line import handler, hook_of
from support.hook import HOOK, Talk, call_hook, until, workers_in
from support.server import operations
from support.world import RULE, token, write

SAID = f"From now on {RULE}."
WITHOUT_UNIX = """
import os, signal, sys
for name in "posix_spawn posix_spawnp fork setsid killpg getuid geteuid nice O_NOFOLLOW O_DIRECTORY O_NONBLOCK".split():
    delattr(os, name)
del signal.SIGKILL
os.supports_dir_fd.clear()
os.supports_fd.clear()
sys.modules.update(dict.fromkeys(["fcntl", "termios", "resource", "pwd", "grp"]))
"""


def test_no_event_of_many_at_once_is_stranded(talk):
    talks = [Talk(talk.world).says(f"Remember that service {name} belongs to team {name * 3}.") for name in "abcdefgh"]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda one: [one.hook() for _ in range(3)], talks))
    until(lambda: not workers_in(talk.world.project))
    assert (len(talk.runs), talk.cli("status")["queued"]) == (8, 0)


def test_a_reply_that_reaches_the_log_late_is_waited_for(talk, model):
    talk.cli("config", "driver", "proposals")
    model.will(operations())
    talk.add("user", SAID, promptSource="typed")
    talk.hook(last_assistant_message="Noted, pnpm it is.", variables={"DREAMWARD_MODEL": "openai-chat:local"})
    talk.add("assistant", [{"type": "text", "text": "Noted, pnpm it is."}])
    until(lambda: not workers_in(talk.world.project))
    assert "Noted, pnpm it is." in model.sent


def test_no_state_holds_a_word_of_a_turn_that_taught_nothing(talk):
    talk.says("Is Bluebird ready?").hook(last_assistant_message=f"Bluebird needs {token()}.")
    talk.cli("wait")
    assert b"Bluebird" not in talk.world.state_bytes()


@pytest.mark.parametrize("variable", ["DREAMWARD_WORKER", "DREAMWARD_DISABLE"])
@pytest.mark.parametrize("event", ["SessionStart", "Stop"])
def test_it_can_be_switched_off(talk, variable, event):
    assert talk.says(SAID).hook(event, variables={variable: "1"}) == {}
    assert not (talk.world.home / "state").exists()


@pytest.mark.parametrize("sent", [b"", b"[]", b"\xff\x00", b'{"cwd": 5}', b'{"cwd": "here"}', b"{" * 100_000], ids=len)
def test_a_bad_payload_is_named_and_never_fails_the_host(sent):
    assert "dreamward doctor" in call_hook(sent)["systemMessage"]


def test_a_state_folder_that_cannot_be_written_is_named(talk):
    write(talk.world.home, {"state": "a file"})
    assert "DREAMWARD_HOME" in talk.says(SAID).hook()["systemMessage"]


def test_an_unknown_host_is_named():
    assert "claude-code|codex|dsh|pi" in call_hook({}, "cursor")["systemMessage"]


def test_the_end_of_a_turn_imports_nothing_heavy(talk):
    payload = json.dumps({"cwd": str(talk.world.project), "hook_event_name": "Stop"})
    argv = [sys.executable, "-X", "importtime", HOOK, "codex"]
    imported = subprocess.run(argv, input=payload, capture_output=True, text=True).stderr.split()
    assert "dreamward.jobs.spool" in imported
    heavy = {"sqlite3", "tomllib", "dataclasses"}
    with suppress(AttributeError, NotImplementedError):  # a Python that cannot do this needs subprocess
        os.waitpid(os.posix_spawn(sys.executable, [sys.executable, "-c", ""], {}, setsid=True), 0)
        heavy.add("subprocess")
    assert heavy & set(imported) == set()


def test_it_all_works_without_the_calls_that_only_unix_has(talk, tmp_path):
    write(tmp_path, {"site/sitecustomize.py": WITHOUT_UNIX})
    assert talk.says(SAID).hook(variables={"PYTHONPATH": str(tmp_path / "site")}) == {}
    until(lambda: not workers_in(talk.world.project))
    assert talk.runs == [("extract", "committed")]


@pytest.mark.parametrize("prefix", [b"", b"\xef\xbb\xbf"])
def test_pipes_are_utf8_whatever_the_code_page(talk, prefix):
    payload = {"cwd": str(talk.world.project), "hook_event_name": "UserPromptSubmit", "prompt": "/remember 周二部署 🚀"}
    legacy = {"PYTHONIOENCODING": "cp1252"}
    call_hook(prefix + json.dumps(payload, ensure_ascii=False).encode(), **legacy)
    answer = call_hook(payload | {"hook_event_name": "SessionStart"}, "codex", **legacy)
    assert "周二部署 🚀" in answer["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("folder", ["bin", "my tools", "o'brien 工具", "a=b c", "$HOME `x` (1)"])
@pytest.mark.parametrize("shell", [["sh", "-c"], ["pwsh", "-NoProfile", "-Command"]], ids=lambda argv: argv[0])
def test_the_installed_line_runs_in_each_shell(talk, tmp_path, shell, folder):
    if not shutil.which(shell[0]):
        pytest.skip("pwsh is not installed")
    (hook := tmp_path / folder / "dreamward-hook").parent.mkdir()
    hook.symlink_to(HOOK)
    entry = handler(hook, "codex")
    payload = {"cwd": str(talk.world.project), "hook_event_name": "UserPromptSubmit", "prompt": "$remember 周二部署"}
    sent = json.dumps(payload, ensure_ascii=False).encode()
    done = subprocess.run([*shell, entry["command"]], input=sent, capture_output=True)
    assert json.loads(done.stdout)["decision"] == "block"
    assert "周二部署" in talk.world.text("MEMORY.md")
    assert hook_of(entry, "codex") == hook
