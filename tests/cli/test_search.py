import pytest

from support.world import token, topic, write


def test_json_is_a_list_best_first(world):
    world.fill(8)
    hits = world.json("search", "port", "8003", "--limit", "3")
    assert (len(hits), hits[0]["path"]) == (3, "fact-3.md")
    assert hits[0]["score"] > hits[1]["score"] > 0
    assert len(world.json("search", "port")) == 5


def test_the_text_shows_no_secret_and_cannot_steer_the_terminal(world):
    write(world.memory, {"a.md": topic(f"The otter \x1b[2J has {token()}.", description="Keys")})
    path, description, snippet = world.cli("search", "otter").out.splitlines()
    assert (path.split()[0], description) == ("a.md", "  Keys")
    assert snippet.startswith("  The otter \\x1b[2J has [REDACTED:")


def test_finding_nothing_is_no_error_and_makes_no_folder(world):
    world.memory.rmdir()
    assert world.json("search", "otter") == []
    assert "--mode deep" in world.cli("search", "otter").out
    assert not world.memory.exists()


@pytest.mark.parametrize(("arguments", "code"), [
    (["x", "--mode", "fuzzy"],  2),
    (["x", "--limit", "0"],     2),
    ([],                        2),
    ([""],                      0),
    (["--", "--force"],         0),
    (["x", "--limit", "9" * 30], 0),
])  # fmt: skip
def test_usage(world, arguments, code):
    world.fill(2)
    assert world.cli("search", *arguments).code == code
