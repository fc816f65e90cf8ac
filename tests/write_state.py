"""Writes `fixtures/state-FORMAT` with the real commands and library. Only the remote model is scripted.

    uv run python tests/write_state.py

A released fixture is never written again: it stands for what users have on their disks.
"""

import json
import os
import shutil
import sys
import time
from pathlib import Path

# The state records paths and times. So it is made in a folder that names nobody, and on a day long past, which makes
# the tests meet it as old as a user's will be.
NEUTRAL = Path("/var/tmp/dreamward-state")
DAY = 1_773_144_000  # 2026-03-10
SETTINGS = """\
language = "en"

[history]
days = 36500

[extract]
suggestion_days = 36500

[contexts]
enabled = true

[maintenance]
enabled = true
model = "openai-chat:local"
"""
REBUILT = ("*.lock", "search", "hook", "outlines", "expired", "told", "index.checked", "locks")
"""Caches and locks are left out."""


def write_log(root, name, *said):
    """A conversation as Claude Code logs it."""
    records, parent = [], None
    for number, text in enumerate(said):
        for role, content in (("user", text), ("assistant", [{"type": "text", "text": "Understood."}])):
            record = {"type": role, "uuid": f"{name}-{role}-{number}", "parentUuid": parent, "sessionId": name}
            record |= {"cwd": str(root / "shop"), "timestamp": "2026-03-10T12:00:00Z"}
            records.append(record | {"message": {"role": role, "content": content}})
            parent = record["uuid"]
    log = root / "logs" / f"{name}.jsonl"
    log.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return log


def use_commands(root, model):
    """Returns the ids of the runs, by what they stand for."""
    from dreamward.jobs import spool
    from dreamward.jobs.intake import take_in
    from dreamward.jobs.queue import Queue, SetAside
    from support.server import call, operations
    from support.world import MODEL, run_cli, topic

    def cli(*arguments, status=None):
        outcome = run_cli(*arguments, "--project", root / "shop", "--json")
        assert outcome.code == 0, outcome
        assert status is None or outcome.json["status"] == status, outcome
        return outcome.json

    def extract(name, said, status, *options):
        return cli("extract", write_log(root, name, said), *options, status=status)["id"]

    def turn_ends(name, said, project="shop"):
        log = write_log(root, name, said)
        event = {"kind": "turn", "host": "claude-code", "conversation": name, "log": str(log)}
        event |= {"size": log.stat().st_size, "reply": spool.reply_mark("Understood."), "is_read_only": False}
        spool.drop(str(root / project), event | {"ending": "", "environment": {}})

    runs = {"extracted": extract("pnpm", "From now on always use pnpm in this repo, never npm.", "committed")}
    cli("remember", "--scope", "personal", "回答要简短。", status="committed")
    cli("remember", "--memory-dir", root / "notes", "The wiki is read-only.", status="committed")

    for name, said in (("deploys", "We deploy on Tuesdays."), ("freeze", "Nothing is deployed in December.")):
        model.will([call("memory_write", path=f"{name}.md", content=topic(said, name, said), quote=said)], "Done.")
        extract(name, said, "committed", "--no-gate", *MODEL)
    model.will(
        [call("memory_edit", path="deploys.md", old="\n\nWe", new="\n\nNothing is deployed in December.\nWe")],
        [call("memory_delete", path="freeze.md", reason="Merged into deploys.md."), call("shell", command="id")],
    )
    runs["dream"] = cli("dream", *MODEL, status="committed")["id"]

    runs["undone"] = extract("tabs", "From now on always indent with tabs.", "committed")
    cli("undo", runs["undone"], status="committed")
    said, unsourced = "Remember that staging is shared.", topic("Staging is at stage.example.test.", "staging")
    model.will([call("memory_write", path="staging.md", content=unsourced, quote=said)], "Done.")
    runs["held"] = extract("staging", said, "held", *MODEL)
    runs["rejected"] = extract("commits", "small commits are easier for me to review", "held")
    cli("reject", runs["rejected"], status="rejected")
    runs["suggestion"] = extract("names", "short names are easier for me to read", "held")

    card = {"mode": "work", "action": "add_person", "reason": "stated", "evidence": [1], "person_name": "Lin"}
    model.will(operations(card | {"information": "Leads the platform team."}))
    cli("contexts", "maintain", write_log(root, "team", "Lin leads the platform team."), "--conversation", "team")

    assert run_cli("pause", "--project", root / "private").code == 0
    turn_ends("hello", "Hello.")
    turn_ends("paused", "From now on always call it Bluebird.", "private")
    cli("worker")

    turn_ends("queued", "From now on always run the linter before a commit.")
    with Queue() as queue:
        take_in(queue)
        batch = SetAside("0a0a0a0a", str(write_log(root, "aside", "Hello.")), ["aside-user-0"], "It was too long.")
        queue.set_aside(str(root / "shop"), batch)
    turn_ends("spooled", "From now on always write dates in ISO 8601.")
    return runs


def use_library(root, model):
    from pydantic_ai import Agent

    import dreamward
    from support.server import Http

    memories = dreamward.Memories(root / "library", model="embedded")
    run = memories.of("user-1").extract_sync("From now on, always book me an aisle seat.")
    memories = dreamward.Memories(root / "library")
    agent = Agent("openai-chat:local", capabilities=[dreamward.Remember(memories, user=lambda _: "user-1")])
    model.will("Noted.", *[Http(401)] * 9)  # so the turn stays waiting
    agent.run_sync("From now on, never put sugar in my tea.")
    assert not memories.drain_sync()
    return {"library": run.id}


def write_state(root, target):
    from support.server import ScriptedModel

    for name in ("home", "shop", "private", "logs", "library"):
        (root / name).mkdir()
    (root / "home/settings.toml").write_text(SETTINGS, encoding="utf-8")
    model = ScriptedModel()
    os.environ.clear()
    os.environ.update(model.environment, HOME=str(root / "user"), DREAMWARD_HOME=str(root / "home"))
    runs = use_commands(root, model) | use_library(root, model)
    shutil.rmtree(target, ignore_errors=True)
    for name in ("home", "notes", "logs", "library"):
        shutil.copytree(root / name, target / name, ignore=shutil.ignore_patterns(*REBUILT))
    (target / "about.json").write_text(json.dumps({"root": str(root), "runs": runs}, indent=2) + "\n")


def main(root=NEUTRAL, target=None):
    nanoseconds, lag = time.time_ns, time.time_ns() - DAY * 10**9
    time.time_ns, time.time = lambda: nanoseconds() - lag, lambda: time.time_ns() / 1e9
    from dreamward.memory.state.database import FORMAT  # only now, as importing binds the clock

    root.mkdir()
    try:
        write_state(root.resolve(), target or Path(__file__).parents[1] / "fixtures" / f"state-{FORMAT}")
    finally:
        shutil.rmtree(root)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
