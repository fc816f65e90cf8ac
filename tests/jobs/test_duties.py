"""Which moment of a conversation starts which helper, with which turns."""

import shutil
import subprocess
import sys

import pytest

from dreamward.agents import helper
from dreamward.hosts.events.moments import is_commit
from dreamward.jobs import spool
from dreamward.jobs.duties import OWN_CODE
from dreamward.memory.run import Run
from dreamward.settings.errors import InputError
from dreamward.settings.schema import Settings
from support.server import Http, call
from support.world import topic

ALL_ON = "".join(f"{group}.enabled = true\n" for group in ("journal", "checkpoints", "contexts", "maintenance"))
PROMPT = "[memory-checkpoint]"


@pytest.fixture
def calls(talk, monkeypatch):
    """Each call of a helper: its name, the trigger, and what was typed in its turns."""
    made = []
    for name in OWN_CODE:

        def note(_, occasion, name=name):
            made.append((name, occasion.trigger, "".join(turn.typed for turn in occasion.turns)))
            yield Run(name, status="unchanged")

        monkeypatch.setitem(OWN_CODE, name, note)
    talk.world.settings(f"memory.directory = '{talk.world.memory}'\n{ALL_ON}")
    return made


def play(talk, moments):
    """A capital letter is typed, and a word is an event."""
    for moment in moments.split():
        if moment.isupper():
            talk.says(moment)
        else:
            talk.ends("turn" if moment == "plan" else moment, is_read_only=moment == "plan").cli("wait")


@pytest.mark.parametrize(("moments", "expected"), [
    ("A turn B turn",                [("digest", "idle", "A")]),
    ("A turn B commit",              [("digest", "idle", "A")]),
    ("A turn B commit turn C turn",  [("digest", "idle", "A"), ("digest", "commit", "AB")]),
    ("A turn compaction",            [("digest", "idle", "A"), ("digest", "compaction", "A"),
                                      ("maintenance", "compaction", "A")]),
    ("A compaction turn B turn",     [("digest", "compaction", ""), ("maintenance", "compaction", ""),
                                      ("digest", "compaction", "A"), ("maintenance", "compaction", "A")]),
    ("A turn B end",                 [("digest", "idle", "A"), ("digest", "end", "AB"), ("summary", "end", "AB")]),
    ("A turn B plan end",            [("digest", "idle", "A"), ("digest", "end", "A"), ("summary", "end", "A")]),
])  # fmt: skip
def test_each_moment_starts_its_helpers(talk, calls, moments, expected):
    play(talk, moments)
    assert calls == expected


def test_nothing_runs_in_a_pause_and_its_turns_stay_out(talk, calls):
    talk.cli("pause")
    play(talk, "A turn compaction")
    assert calls == []
    talk.cli("resume")
    play(talk, "B turn end")
    assert {typed for _, _, typed in calls} == {"B"}


def test_groups_that_are_off_are_not_even_imported(talk):
    talk.says("From now on always use pnpm.").ends().ends("compaction").ends("end")
    groups = "{'journal', 'checkpoints', 'contexts'}"
    code = f"""
import sys
from dreamward.jobs.worker import main
main(sys.argv[1])
print([name for name in sys.modules if name.startswith('dreamward.agents.') and name.split('.')[2] in {groups}])"""
    done = subprocess.run([sys.executable, "-P", "-c", code, talk.world.project], capture_output=True, text=True)
    assert (done.stdout, spool.names(), talk.runs) == ("[]\n", [], [("extract", "committed")])


@pytest.mark.parametrize(("command", "expected"), [
    ("git commit -m x",                          True),
    ("git add -A && git  commit --amend",        True),
    ('git -C "my repo" -c user.name=a commit',   True),
    ("git --no-pager commit",                    True),
    ("git log --grep commit",                    False),
    ("git commit-tree HEAD^{tree}",              False),
    ("legit commit",                             False),
])  # fmt: skip
def test_a_commit_is_known_by_its_command(command, expected):
    assert is_commit({"command": command}) == expected


def test_the_main_model_is_prompted_only_after_activity(talk):
    talk.world.settings("checkpoints.enabled = true\ncheckpoints.by = 'main-model'\nextract.enabled = false\n")

    def is_prompted(event="UserPromptSubmit", **fields):
        return PROMPT in str(talk.hook(event, **fields))

    assert [is_prompted(prompt=text) for text in ("Hi.", "Long. " * 50, "Next.", "Long. " * 50, "Next.")] == [
        *(False, False, True, False, False)
    ]
    assert is_prompted("SessionStart", source="compact")
    assert not is_prompted("SessionStart", source="compact")
    commit = {"tool_name": "Bash", "tool_input": {"command": "git commit"}}
    assert not is_prompted("PostToolUse", agent_id="sub", **commit)
    assert is_prompted("PostToolUse", **commit)
    talk.command("/pause-memory")
    assert not is_prompted("PostToolUse", **commit)


def test_a_failure_in_the_vault_shows_in_the_projects_status(talk, model):
    vault = talk.world.root / "vault"
    talk.world.settings(f"vault.directory = '{vault}'\ncheckpoints.enabled = true\ndigest.model = 'ollama:m'\n")
    model.will(Http(401))
    talk.says("We went through the queue again. " * 10).ends().cli("wait", code=1)
    assert [note for note in talk.cli("status")["notes"] if note.endswith("dreamward log --scope vault")]
    assert talk.cli("status")["failed"] == 1
    assert "1 failed" in talk.hook("SessionStart", source="startup")["systemMessage"]


def test_no_checkpoint_is_asked_for_in_chat(talk):
    talk.world.settings("checkpoints.enabled = true\ncheckpoints.by = 'main-model'\ncontexts.enabled = true\n")
    for context, is_asked in (("chat", False), ("work", True)):
        talk.command(f"/dreamward-memory {context}")
        answer = talk.hook("PostToolUse", tool_name="Bash", tool_input={"command": "git commit"})
        assert ("Save nothing that was said in the context Chat" in str(answer)) == is_asked


def test_the_policy_names_the_helpers_that_are_on(talk):
    talk.world.settings(ALL_ON)
    tools = {one["name"]: one["tools"] for one in talk.cli("policy", "show")["helpers"]}
    assert [tools[name] for name in OWN_CODE] == [[], [], []]


GLOSSARY = """\
---
trigger: end
when: {journal.enabled: true}
tools: [memory_read, memory_write]
---
Save each term that the person defined.
"""


@pytest.mark.parametrize(("is_on", "name", "statuses"), [
    ("true",   "openai-chat:local",  ["committed"]),
    ("true",   "embedded",           ["skipped"]),
    ("false",  "openai-chat:local",  []),
])  # fmt: skip
def test_a_new_built_in_helper_is_one_file(talk, model, monkeypatch, tmp_path, is_on, name, statuses):
    definitions = shutil.copytree(helper.DEFINITIONS, tmp_path / "definitions")
    (definitions / "glossary.md").write_text(GLOSSARY)
    monkeypatch.setattr(helper, "DEFINITIONS", definitions)
    others_off = "summary.enabled = false\nextract.enabled = false"
    talk.world.settings(f"model = '{name}'\njournal.enabled = {is_on}\n{others_off}")
    said = "A larch is a batch of invoices."
    model.will([call("memory_write", path="larch.md", content=topic(said), quote=said)], "Saved.")
    talk.says(said).ends().ends("end").cli("wait")
    assert [run["status"] for run in talk.cli("log") if run["helper"] == "glossary"] == statuses
    shown = {one["name"]: one["tools"] for one in talk.cli("policy", "show")["helpers"]}
    assert shown.get("glossary") == (["memory_read", "memory_write"] if statuses else None)


@pytest.mark.parametrize("trigger", ["turn", "dream", "manual"])
def test_a_built_in_helper_that_would_never_start_is_an_error(monkeypatch, tmp_path, trigger):
    (tmp_path / "glossary.md").write_text(GLOSSARY.replace("trigger: end", f"trigger: {trigger}"))
    monkeypatch.setattr(helper, "DEFINITIONS", tmp_path)
    with pytest.raises(InputError, match=r"`trigger`.*checkpoint, compaction, end"):
        helper.switched_on(Settings())
