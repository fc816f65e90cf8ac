import pytest

from dreamward.policies.shell.programs import RULES
from dreamward.settings import places
from dreamward.settings.layers import accept, load_settings
from support.world import MODEL, RULE, git, run_cli, write


@pytest.mark.parametrize(("admin", "user", "repository", "key", "value"), [
    ("",                          "limits.requests = 90",      "",                           "limits.requests", 90),
    ("limits.requests = 20",      "limits.requests = 90",      "",                           "limits.requests", 20),
    ("limits.requests = 20",      "limits.requests = 9",       "",                           "limits.requests", 9),
    ("limits.requests = 90",      "",                          "",                           "limits.requests", 90),
    ("",                          "",                          "limits.requests = 90",       "limits.requests", 50),
    ("",                          "",                          "limits.requests = 2",        "limits.requests", 2),
    ("policy.shell = false",      "policy.shell = true",       "policy.shell = true",        "policy.shell", False),
    ("",                          "review.hold_all = true",    "review.hold_all = false",    "review.hold_all", True),
    ("policy.deny_read = ['a']",  "policy.deny_read = []",     "policy.deny_read = ['b']",
     "policy.deny_read", ("a", "b")),
    ("model = 'a:b'",             "model = 'c:d'",             "",                           "model", "a:b"),
    ("",                          "",                          "model = 'evil:model'",       "model", "embedded"),
    ("",                          "",                          "memory.directory = '/etc'",  "memory.directory", ""),
    ("policy.allowed_models=[]",  "policy.allowed_models=['*']", "", "policy.allowed_models", ()),
])  # fmt: skip
def test_who_decides(world, admin, user, repository, key, value):
    places.admin_settings().write_text(admin)
    world.settings(user)
    write(world.project, {".dreamward.toml": repository})
    assert load_settings(world.project).settings.get(key) == value


def test_what_a_repository_may_not_set_is_named(world):
    write(world.project, {".dreamward.toml": "model = 'evil:model'\n"})
    assert "Ignored model" in world.cli("status").out


def test_a_repositorys_settings_cannot_be_a_link(world):
    (world.project / ".dreamward.toml").symlink_to(world.outside / "x")
    assert "is a link" in world.json("status", code=2)["error"]


@pytest.mark.parametrize(("text", "named"), [
    ("modle = 'x'",                      "Did you mean model?"),
    ("[zzz]\nqqq = 1",                   "zzz.qqq"),
    ("[limits]\nrequests = 'many'",      "limits.requests"),
    ("[limits]\nrequests = true",        "limits.requests"),
    ("[limits]\nrequests = 0",           "limits.requests"),
    ("contexts.compact_at_percent = 96", "from 0 to 95"),
    ("policy.deny_read = 'a'",           "policy.deny_read"),
    ("policy.deny_read = [1]",           "policy.deny_read"),
    ("policy.deny_programs = ['gti']",   "the nearest is git"),
    ("policy.deny_programs = ['curl']",  "'curl'"),
    ("memory.directory = 'relative'",    "absolute path"),
    ("language = 'fr'",                  "auto, en, zh"),
    ("model = ",                         "not valid TOML"),
    ("model = 'x'".encode("utf-16"),     "UTF-8"),
])  # fmt: skip
def test_a_bad_setting_names_itself(world, text, named):
    world.settings(text)
    outcome = world.cli("status")
    assert (outcome.code, outcome.err.count("\n")) == (2, 1)
    assert named in outcome.err
    assert "settings.toml" in outcome.err


def test_config_keeps_comments_and_can_mend_a_file(world):
    world.settings("\ufeff# mine\r\nmodle = 'x'\r\n[limits]\r\ntokens = 5 # few\r\n")
    for words in (
        ("unset", "modle"),
        ("set", "limits.requests", "7"),
        ("policy.deny_read", "a, b"),
        ("set", "model", "ollama:x"),
    ):
        assert world.cli("config", *words).code == 0
    assert world.cli("config", "get", "limits.requests").out == "7\n"
    assert (
        world.json("config").items()
        >= {"policy.deny_read": ["a", "b"], "limits.tokens": 5, "model": "ollama:x"}.items()
    )
    assert all(comment in (world.home / "settings.toml").read_text() for comment in ("# mine", "# few"))
    assert "limits.requests" in world.cli("config").out


@pytest.mark.parametrize(
    "words", [("set", "limits.requests", "many"), ("set", "nope", "1"), ("set", "policy.shell", "true"), ("set",)]
)
def test_config_refuses(world, words):
    places.admin_settings().write_text("policy.shell = false")
    assert world.cli("config", *words).code == 2
    assert not (world.home / "settings.toml").exists()


def test_an_administrator_fixes_models_and_endpoints(world, model):
    transcript = world.transcript(f"From now on {RULE}.")
    places.admin_settings().write_text("policy.allowed_models = ['anthropic:*']")
    assert "allowed_models" in world.json("extract", transcript, *MODEL, code=2)["error"]
    places.admin_settings().write_text(f"policy.allowed_endpoints = ['{model.url[:-1]}']")
    assert "allowed_endpoints" in world.json("extract", transcript, *MODEL, code=1)["reason"]
    assert model.requests == []
    places.admin_settings().write_text(f"policy.allowed_endpoints = ['{model.url}']")
    assert world.json("extract", transcript, *MODEL)["status"] == "unchanged"


def test_the_programs_that_can_be_denied_are_those_of_the_rules():
    assert accept("policy.deny_programs", [*RULES, "git"], "a test") == (*RULES, "git")


def test_a_pattern_that_hides_nothing_is_named(world):
    world.settings("policy.deny_read = ['!legal/']")
    assert "hides nothing" in world.cli("status").out


LEGAL, CLOSED = "policy.deny_read = ['/docs/legal/']", "policy.read_project = false"
FIXED = CLOSED + "\nmemory.directory = '{memory}'"


@pytest.mark.parametrize(("admin", "user", "project", "memory", "answer"), [
    ("",      "",                                    "project",            "memory",             "shell.reads"),
    (LEGAL,   "",                                    "project",            "memory",             "read.denied"),
    (LEGAL,   "",                                    "project",            "project/docs/legal", "deny_read hides"),
    (LEGAL,   "",                                    "project",            "project/docs",       "deny_read hides"),
    (LEGAL,   "",                                    "outside",            "project",            "deny_read hides"),
    (LEGAL,   "",                                    "project",            "project/.notes",     "read.denied"),
    (LEGAL,   "memory.root_markers = ['terms.md']",  "project/docs/legal", "memory",             "read.denied"),
    (LEGAL,   "memory.root_markers = []",            "project/docs",       "memory",             "read.denied"),
    (LEGAL,   "memory.root_markers = ['outside']",   "project",            "memory",             "read.denied"),
    ("",      LEGAL,                                 "project",            "project/docs",       "deny_read hides"),
    ("",      LEGAL + "\nmemory.root_markers = []",  "project/docs",       "memory",             "read.denied"),
    (CLOSED,  "",                                    "project",            "memory",             "read.outside"),
    (CLOSED,  "",                                    "project",            "project",            "overlaps"),
    (CLOSED,  "",                                    "project",            "project/docs",       "overlaps"),
    (CLOSED,  "",                                    "project",            ".",                  "overlaps"),
    (CLOSED,  "memory.root_markers = []",            "project/src",        "project/docs",       "overlaps"),
    (FIXED,   "",                                    "outside",            "project",            "fixes the memory"),
    (FIXED,   "",                                    "project",            "memory",             "read.outside"),
])  # fmt: skip
def test_the_choice_of_folders_widens_no_limit_on_reading(world, admin, user, project, memory, answer):
    git(world.project, "init")
    write(world.project, {"docs/legal/terms.md": "Terms.", "src/app.py": ""})
    places.admin_settings().write_text(world.filled_in(admin))
    world.settings(user)
    where = ["--project", world.root / project, "--memory-dir", world.root / memory]
    outcome = run_cli("policy", "check", *where, "--", f"cat {world.project}/docs/legal/terms.md")
    assert answer in outcome.out + outcome.err


def test_no_model_is_sent_a_memory_folder_that_is_denied(world, model):
    write(world.project, {"docs/legal/terms.md": "Terms."})
    places.admin_settings().write_text(LEGAL)
    outcome = run_cli("dream", "--project", world.project, "--memory-dir", world.project / "docs", *MODEL)
    assert ("deny_read hides" in outcome.err, model.requests) == (True, [])


def test_an_administrators_pattern_spares_our_own_memory_folders(world):
    places.admin_settings().write_text("policy.deny_read = ['*.md', 'projects/']")
    memory = run_cli("status", "--project", world.project, "--json").json["memory_dir"]
    assert run_cli("policy", "check", "--project", world.project, "--", f"cat {memory}/MEMORY.md").code == 0
