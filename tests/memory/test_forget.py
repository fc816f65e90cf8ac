import pytest

from support.server import call
from support.world import MODEL, token, topic, tree, write


def test_remember_saves_at_once_and_once(world):
    run = world.json("remember", "Releases: ask #ops first", "--type", "reference", "--pin")
    text = world.text(run["changes"][0]["path"])
    assert all(part in text for part in ('description: "Releases: ask #ops first"', "type: reference", "pinned: true"))
    assert world.json("remember", "releases:  ask #ops first")["status"] == "unchanged"


@pytest.mark.parametrize("text", ["Memory", "CON", "claude", "???", "../../x", "用中文回答", "---\na: b\n---"])
def test_any_text_gets_a_safe_name(world, text):
    assert [change["op"] for change in world.json("remember", "--", text)["changes"]] == ["create", "create"]
    assert text in "".join(world.topics().values())


def test_remember_refuses_a_secret(world):
    outcome = world.cli("remember", f"the token is {token()}")
    assert (outcome.code, tree(world.memory)) == (1, {})
    assert token().encode() not in world.state_bytes() + outcome.err.encode()


@pytest.mark.parametrize(("body", "left"), [
    ("Keep this. Ask Fenwick first. And this.",           "Keep this. And this."),
    ("- Keep this.\n- ask FENWICK\n- And this.",          "- Keep this.\n- And this."),
    ("## Fenwick\nKeep this.\n```\nmail fenwick\n```",    "Keep this.\n```\n```"),
    ("Keep this.\n\nA long sentence that goes on and on, well past the width of the page to\nreach Fenwick.",
     "Keep this.\n"),
    ("Ask Fenwick first.\n**Why:** budgets.",             None),
])  # fmt: skip
def test_forget_takes_out_the_statements_and_can_be_undone(world, body, left):
    write(
        world.memory,
        {"a.md": topic(body).replace("\n", "\r\n"), "MEMORY.md": "Fenwick signs. We ship.\n- [A](a.md) — Fenwick\n"},
    )
    before, outcome = tree(world.memory), world.cli("forget", "fenwick")
    assert world.topics() == ({"a.md": topic(left).replace("\n", "\r\n")} if left else {})
    assert world.text("MEMORY.md") == "We ship.\n" + ("- [Note](a.md) — A note\n" if left else "")
    assert world.cli(*outcome.out.split("dreamward ")[-1].split()).code == 0
    assert tree(world.memory) == before


@pytest.mark.parametrize(("target", "code"), [("nothing like it", 0), ("missing.md", 2), (" ", 2), ("MEMORY.md", 1)])
def test_forget_without_a_match_changes_nothing(world, target, code):
    world.fill(2)
    before = tree(world.memory)
    assert (world.cli("forget", target).code, tree(world.memory)) == (code, before)


@pytest.mark.parametrize("by", ["text", "path", "text, forgotten before"])
def test_a_purge_leaves_nothing_in_our_state(world, model, by):
    world.fill(10)
    said = "Remember that my landlord is Zebulon Quixley."
    path = world.json("extract", world.transcript(said))["changes"][0]["path"]
    other = world.json("remember", "Deploys go out on Tuesdays.")
    assert world.json("search", "landlord")[0]["path"] == path
    model.will([call("memory_edit", path=path, old="\n\n", new="\n\nNote: ")])
    world.json("dream", "--dry-run", *MODEL)
    model.will(
        [
            call("memory_delete", path=name, reason="Zebulon moved.")
            for name in (path, *(f"fact-{n}.md" for n in range(5)))
        ]
    )
    assert world.json("dream", *MODEL)["status"] == "held"
    if by.endswith("before"):
        world.json("forget", path)
    assert b"zebulon" in world.state_bytes().lower()
    world.json("forget", "--purge", path if by == "path" else "Zebulon")
    everything = world.state_bytes() + b"".join(tree(world.memory).values())
    assert [word for word in (b"zebulon", b"quixley", b"landlord") if word in everything.lower()] == []
    assert world.json("status")["held"] == 0
    assert world.json("undo", other["id"])["status"] == "committed"


@pytest.mark.parametrize("target", ["zebulon-owns-billing.md", "Zebulon"])
@pytest.mark.parametrize(("said", "status"), [
    ("From now on always squash commits.",           "held"),
    ("From now on always ask Zebulon about refunds.", "rejected"),
])  # fmt: skip
def test_a_purge_drops_only_the_held_runs_that_it_is_about(world, target, said, status):
    world.settings("review.hold_all = true")
    world.json("remember", "Zebulon owns billing.")
    held = world.json("extract", world.transcript(said))
    world.json("forget", "--purge", target)
    assert b"zebulon" not in world.state_bytes().lower()
    run = world.json("show", held["id"])
    assert (run["status"], run["reason"] == held["reason"]) == (status, status == "held")
    if status == "held":
        assert world.json("approve", held["id"])["status"] == "committed"
        assert ["squash" in line for line in world.text("MEMORY.md").splitlines()] == [True]


def test_a_purge_from_a_shared_file_keeps_the_rest_undoable(world):
    run = world.json("remember", "Zebulon owns billing. Deploys go out on Tuesdays.")
    world.json("forget", "--purge", "zebulon")
    assert b"zebulon" not in (world.state_bytes() + repr(tree(world.memory)).encode()).lower()
    assert "Deploys go out on Tuesdays." in "".join(world.topics().values())
    assert "purged" in world.json("show", run["id"])["reason"]


@pytest.mark.parametrize(("words", "body", "left"), [
    ("npm",               "Use pnpm. Never npm.",                              "Use pnpm."),
    ("art",               "Restart it. She likes art.",                        "Restart it."),
    ("3.1",               "Run 3.12. Drop 3.1.",                               "Run 3.12."),
    ("80",                "Port 8080. Wrap at 80.",                            "Port 8080."),
    ("use pnpm",          "Use `pnpm` here. Keep this.",                       "Keep this."),
    ("老周",               "审计归老周管；周五不发版。",                           "周五不发版。"),
    ("Zebulon Quixley",   "Keep this.\n\nAsk Zebulon\nQuixley first.",         "Keep this.\n"),
    ("Zebulon Quixley",   "Keep this.\n> ask Zebulon\n> Quixley",              "Keep this."),
    ("张三丰",             "留着。\n房东是张\n三丰。",                            "留着。"),
    ("One. Two.",         "Zero. One. Two. Three.",                            "Zero. Three."),
    ("Fenwick",           "Ask Fenwick.\n**Why:** budgets.\n\nKeep this.",     "**Why:** budgets.\n\nKeep this."),
    ("Fenwick",           "```sh Fenwick\nmake\n```",                          "```\nmake\n```"),
    ("feedback",          "Give feedback early. Keep this.",                   "Keep this."),
    ("type",              "Keep this.",                                        "Keep this."),
    ("md",                "Keep this.",                                        "Keep this."),
])  # fmt: skip
def test_only_sentences_with_the_whole_words_go(world, words, body, left):
    write(world.memory, {"feedback_a.md": topic(body), "MEMORY.md": "- [A](feedback_a.md) — mine\n"})
    world.json("forget", words)
    assert world.topics() == {"feedback_a.md": topic(left)}
    assert world.text("MEMORY.md") == "- [A](feedback_a.md) — mine\n"


@pytest.mark.parametrize(("path", "labels", "left"), [
    ("a.md",        {"description": "From Fenwick"},          {"description": "Ship weekly."}),
    ("a.md",        {"description": "Releases; Fenwick's"},   {"description": "Releases"}),
    ("a.md",        {"extra": "owner: Fenwick\n"},            {}),
    ("a.md",        {"extra": "fenwick_desk: 4\n"},           {}),
    ("a.md",        {"extra": "# from Fenwick\n"},            {}),
    ("fenwick.md",  {"name": "fenwick"},                      {"name": "fenwick"}),
])  # fmt: skip
def test_a_match_in_a_label_leaves_the_body(world, path, labels, left):
    write(world.memory, {path: topic("Ship weekly.", **labels)})
    assert f"dreamward forget {path}" in world.json("forget", "Fenwick")["notes"][0]
    assert world.topics() == {path: topic("Ship weekly.", **left)}


def test_a_purge_renames_a_file_and_its_entry_follows(world):
    files = {"fenwick.md": topic("Ship weekly.", "fenwick")}
    write(world.memory, files | {"MEMORY.md": "- [Fenwick](fenwick.md) — my hook\n"})
    run = world.json("forget", "--purge", "Fenwick")
    assert b"fenwick" not in (world.state_bytes() + repr(tree(world.memory)).encode()).lower()
    assert world.topics()["ship-weekly.md"] == topic("Ship weekly.", '"ship-weekly"')
    assert "(ship-weekly.md) — my hook" in world.text("MEMORY.md")
    assert world.cli("undo", run["id"]).code == 1


@pytest.mark.parametrize("forgotten_before", [False, True])
@pytest.mark.parametrize("target", ["home.md", "{}/home.md", "Zebulon Quixley"])
def test_a_purge_finds_quotes_that_other_memories_share(world, model, target, forgotten_before):
    said = "Remember that deploys go out on Tuesdays, and my landlord is Zebulon Quixley."
    model.will(
        [
            call("memory_write", path="home.md", content=topic("The landlord is Zebulon\nQuixley."), quote=said[39:]),
            call("memory_write", path="deploy.md", content=topic("Deploys go out on Tuesdays."), quote=said),
        ]
    )
    assert world.json("extract", world.transcript(said), *MODEL)["status"] == "committed"
    if forgotten_before:
        world.json("forget", "home.md")
    world.json("forget", "--purge", target.format(world.memory))
    assert [word for word in (b"zebulon", b"quixley", b"landlord") if word in world.state_bytes().lower()] == []
    assert list(world.topics()) == ["deploy.md"]


@pytest.mark.parametrize("typo", ["Zebulom", "Zebu", "zebulom.md", "{}/zebulom.md"])
def test_a_purge_that_finds_nothing_says_so(world, typo):
    world.json("remember", "Zebulon owns billing.")
    assert "Nothing was purged" in world.json("forget", "--purge", typo.format(world.memory), code=2)["error"]


def test_a_purge_spares_the_rest_of_a_file_that_a_dream_deleted(world, model):
    write(world.memory, {"a.md": topic("Zebulon owns billing. Ship weekly."), "MEMORY.md": "- [A](a.md)\n"})
    model.will([call("memory_delete", path="a.md", reason="Wrong.")])
    run = world.json("dream", *MODEL)
    world.json("forget", "--purge", "--dry-run", "Zebulon")
    assert b"Zebulon" in world.state_bytes()
    world.json("forget", "--purge", "Zebulon")
    world.json("undo", run["id"])
    assert world.topics() == {"a.md": topic("Ship weekly.")}
