"""A day's use of every command with `--json`, so that each prints all the keys that it can."""

from .hook import Talk
from .server import Http, call, operations
from .world import FIXTURES, MODEL, RULE, SAMPLE, git, run_cli, token, topic, write

GROUPS = ("policy", "journal", "scratchpad", "contexts")
MAPS = (".programs", ".withdrawn")  # their keys are data


def key_paths(owner, value, run_keys, path=""):
    """The keys that every run has are listed once, and not for each command that prints one."""
    if isinstance(value, list):
        for element in value:
            yield from key_paths(owner, element, run_keys, f"{path}[]")
    elif isinstance(value, dict):
        is_run = run_keys <= value.keys()
        if is_run:
            yield f"{owner}: {path or '.'} is a run"
        for key, element in value.items():
            name = "*" if path.endswith(MAPS) else key
            whose, inner = ("a run", f".{key}") if is_run and key in run_keys else (owner, f"{path}.{name}")
            yield f"{whose}: {inner}"
            yield from key_paths(whose, element, run_keys, inner)


def json_of_every_command(talk, model):
    """Pairs of a command's name and what it printed."""
    world, printed = talk.world, []
    git(world.project, "init")
    world.settings(f"memory.directory = '{world.memory}'\njournal.enabled = true\ncontexts.enabled = true\n")

    def cli(*words, code=0):
        named = 2 if words[0] in GROUPS else 1
        outcome = run_cli(*words[:named], "--project", world.project, "--json", *words[named:])
        assert outcome.code == code, outcome
        printed.append((" ".join(words[:named]), outcome.json))
        return outcome.json

    for part in (_memories, _helpers, _background, _journal, _contexts, _setup):
        part(cli, talk, model)
    return printed


def _memories(cli, talk, model):
    cli("extract", SAMPLE)
    cli("why", "always-use-pnpm-repo-never.md")
    cli("list")
    cli("search", "pnpm")
    cli("context")
    cli("remember", "Releases ship on Thursdays.")
    cli("show", cli("undo", "last")["id"])
    cli("undo", "no-such-run", code=2)
    cli("forget", "pnpm")
    write(talk.world.outside, {"old/ports.md": topic("The API listens on port 8080.")})
    cli("bring", talk.world.outside / "old")
    cli("bring", "--dismiss")
    cli("import", "--from", "okf", FIXTURES / "okf/vault/projects/orchard")


def _helpers(cli, talk, model):
    def held(text):
        saves = call("memory_write", path=f"{len(text)}.md", content=topic(text), quote=RULE)
        model.will([call("shell", command="make"), saves])
        return cli("extract", talk.world.transcript(RULE), *MODEL)["id"]

    first, second = held("Invoices are sent from Lisbon by fax."), held("The staging database lives in Osaka.")
    cli("review")
    cli("status")
    cli("approve", first)
    cli("reject", second)
    write(
        talk.world.memory,
        {f"{day}.md": topic(f"We deploy the billing service on {day}.", day) for day in ("Mondays", "Fridays")},
    )
    cli("dream")
    write(talk.world.root, {"helper.md": "---\nname: reader\ntools: [memory_read]\n---\nRead the memories.\n"})
    cli("run", talk.world.root / "helper.md", *MODEL)
    cli("checkpoint", SAMPLE)
    cli("log")


def _background(cli, talk, model):
    cli("pause")
    cli("resume")
    Talk(talk.world).says("From now on always squash commits before a merge.")
    cli("backfill", "--dry-run")
    cli("backfill", "--yes")
    cli("config", "set", "extract.model", MODEL[1])
    model.will(*[Http(401)] * 9)
    talk.says("From now on always indent with tabs.").ends()
    cli("worker")
    cli("wait", code=1)
    cli("status")
    cli("config", "unset", "extract.model")
    cli("wait")


def _journal(cli, talk, model):
    cli("journal", "add", "Moved the queue to Redis.")
    for name in ("show", "list", "status"):
        cli("journal", name)
    cli("journal", "restore", cli("journal", "forget", "Redis", "--date", _today(talk))["recovery_id"])
    for name in ("add", "done", "undo"):
        cli("scratchpad", name, "Rotate the logs")
    cli("scratchpad", "list")
    cli("scratchpad", "clear")


def _today(talk):
    return max((talk.world.memory / "daily").iterdir()).stem


def _contexts(cli, talk, model):
    def contexts(name, *words, conversation=talk.id, code=0):
        return cli("contexts", name, "--conversation", conversation, *words, code=code)

    contexts("set", "memories", "editor", "Uses Helix.")
    contexts("set", "people", "a colleague", "--information", "Reviews the releases.")
    contexts("switch", "chat", "--note", "A break.")
    contexts("show", "--all")
    contexts("switch", "work")
    contexts("inherit", talk.id, conversation="another")
    contexts("remove", "memories", "editor")
    card = {"section": "memories", "category": "indentation", "text": "Always indent with tabs."}
    model.will(operations({"mode": "work", "action": "upsert_item", "reason": "stated", "evidence": [1], **card}))
    contexts("maintain", talk.log, *MODEL)
    contexts("apply", "no-such-id", code=1)
    contexts("dismiss", "no-such-id", code=1)
    cli("contexts", "list")


def _setup(cli, talk, model):
    write(talk.world.memory, {"pasted.md": topic(f"The token is {token()}.")})
    cli("policy", "scan")
    cli("policy", "check", "--", "ls")
    cli("policy", "show")
    cli("policy", "selftest")
    cli("config", "get", "model")
    cli("config", "path")
    cli("trust", talk.world.outside)
    cli("install", "pi", "--yes")
    cli("doctor")
    cli("status")
    cli("uninstall", "pi", "--yes")
    cli("config", "unset", "memory.directory")
    cli("share", "on")
