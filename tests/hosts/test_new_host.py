"""Adding a host takes a row in settings/hosts.py and files of its own. `acme/` holds those of a made-up one."""

import ast
import json
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from dreamward.settings.hosts import HOSTS, Host
from dreamward.settings.messages import CATALOGUE
from support.hook import until, workers_in
from support.world import PROGRAM, ROOT, RULE, write

PACKAGE = ROOT / ".dev/dreamward"
ROW = """
    Host(name="acme", title="Acme", program="acme", home="~/.acme", home_variable="ACME_HOME", logs="chats"),"""
PRODUCT_FEATURES = {
    "settings/places.py": {"claude-code"},  # its folders serve every host
    # The kinds of store that `import --from` takes:
    "agents/imports/": {"claude-code", "pi"},
    "agents/journal/from_pi.py": {"pi"},
    "memory/locations/stores.py": {"claude-code"},
    "web/views/imports.py": {"claude-code"},
}


def dreamward(*arguments):
    done = subprocess.run([PROGRAM, *arguments, "--json"], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done
    return json.loads(done.stdout)


def chat(folder, name, project, typed):
    records = [{"acme_chat": name, "folder": str(project)}, {"id": name, "person": typed}, {"robot": "Understood."}]
    write(folder, {f"{name}.jsonl": "".join(json.dumps(record) + "\n" for record in records)})
    return folder / f"{name}.jsonl"


def test_a_fifth_host_gets_a_turn_from_hook_to_memory(talk, tmp_path, monkeypatch):
    world, copy, home = talk.world, tmp_path / "site/dreamward", tmp_path / "acme"
    shutil.copytree(PACKAGE, copy)
    shutil.copytree(Path(__file__).with_name("acme"), copy, dirs_exist_ok=True)
    table = copy / "settings/hosts.py"
    table.write_text(table.read_text("utf-8").replace("_TABLE = (", f"_TABLE = ({ROW}"), "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(copy.parent))
    monkeypatch.setenv("ACME_HOME", str(home))
    monkeypatch.chdir(world.project)

    def fire(event, **fields):
        line = json.loads((home / "hooks.json").read_text())["hooks"][event][0]["hooks"][0]["command"]
        payload = json.dumps({"hook_event_name": event, "cwd": str(world.project)} | fields)
        return subprocess.run(line, shell=True, input=payload, capture_output=True, text=True).stdout

    notes = dreamward("install", "acme", "--yes")["notes"]
    assert "login" not in " ".join(notes)  # it has none
    log = chat(home / "chats", "first", world.project, f"From now on {RULE}.")
    assert fire("Stop", session_id="first", transcript_path=str(log)) == ""
    until(lambda: not workers_in(world.project))
    assert "pnpm" in world.text("MEMORY.md")
    assert "pnpm" in fire("SessionStart", session_id="second", source="startup")
    until(lambda: not workers_in(world.project))

    chat(home / "chats", "past", world.project, "Remember that we deploy on Tuesdays.")
    dreamward("backfill", "--yes")
    assert "Tuesdays" in world.text("MEMORY.md")


def names_in(source):
    """The hosts that code names: by a text that is their name, or by importing their module."""
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant):
            found |= {name for name, host in HOSTS.items() if node.value in (name, f"{name}:", host.title)}
        elif isinstance(node, ast.ImportFrom):
            words = {*(node.module or "").split("."), *(alias.name for alias in node.names)}
            found |= {name for name in HOSTS if name.replace("-", "_") in words and "locks" not in words}
    return found


@pytest.mark.parametrize(("source", "names"), [
    ('if host.name == "codex": pass',           {"codex"}),
    ('LIMITED = ("dsh", "pi")',                 {"dsh", "pi"}),
    ('model.startswith("dsh:")',                {"dsh"}),
    ('host is HOSTS["claude-code"]',            {"claude-code"}),
    ("from ..logins import dsh",                {"dsh"}),
    ("from .codex.reader import turns",         {"codex"}),
    ("from .locks.claude_code import Lock",     set()),  # we share its dream's lock, whatever the host
    ('"""As pi does."""; profile = "pi-memory"', set()),
])  # fmt: skip
def test_the_search_for_names(source, names):
    assert names_in(source) == names


def test_only_the_table_and_a_hosts_own_files_name_it():
    files = [file for room in PACKAGE.iterdir() for file in room.rglob("*.py")]
    strays = {}
    for file in files:
        path = file.relative_to(PACKAGE).as_posix()
        allowed = {name for name in HOSTS if name.replace("-", "_") in path.removesuffix(".py").split("/")}
        allowed = allowed.union(*(names for place, names in PRODUCT_FEATURES.items() if path.startswith(place)))
        if path.startswith("memory/locks/"):
            allowed.add("claude-code")
        if path != "settings/hosts.py" and (names := names_in(file.read_text("utf-8")) - allowed):
            strays[path] = names
    assert (strays, len(files) > 100) == ({}, True)


def test_no_message_lists_the_hosts():
    """Two may be named for what is special to them. More would be a list that a new host outdates."""
    patterns = [rf"(?<![a-zA-Z])(?:{host.name}|{host.title})(?![a-zA-Z-])" for host in HOSTS.values()]
    lists = [
        f"{file.stem}.{key}"
        for file in CATALOGUE.glob("*.toml")
        for key, entry in tomllib.loads(file.read_text("utf-8")).items()
        if any(sum(bool(re.search(pattern, text)) for pattern in patterns) > 2 for text in entry.values())
    ]
    assert lists == []


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
def test_a_row_has_every_fact(host):
    assert all(hasattr(host, fact) for fact in Host.__annotations__)
    assert host.login in ("", "program", "provider")


def test_a_misspelt_fact_is_refused():
    with pytest.raises(TypeError, match="most_byte"):
        Host(name="acme", most_byte=10)
