import pytest
from hypothesis import HealthCheck, given, settings, strategies

from dreamward.memory.search.find import search
from dreamward.memory.store import Memory
from dreamward.settings.errors import InputError
from support.world import topic, write

FILES = {
    "deploys.md": topic("We deployed on Mondays until the policies changed. #ops See [[release-flow]]."),
    "release-flow.md": topic("Tag it, then publish."),
    "plain-ops.md": topic("Ops ops ops: the release flow of the ops people."),
    "tagged.md": topic("Nothing more.", extra="tags: [finance, q3]\n"),
    "code.md": topic("See src/web/session_store.py. Call getUserById, never parseHTTPHeader. PostgreSQL, in C++."),
    "café.md": "The résumé is naïve, and straße is German. Привет, мир.",
    "zh.md": topic("数据库迁移必须可以回滚。我的猫叫豆豆，使用pnpm安装。"),
    "zh-other.md": topic("据说数量很多，仓库也很大。"),
    "ja.md": topic("デプロイは金曜日に行わないでください。"),
    "ko.md": topic("배포는 금요일 밤에 하지 않습니다."),
    "daily/2026-03-01.md": "Met the auditors.\n",
    "MEMORY.md": "# Memory\n- [Deploys](deploys.md) — Mondays\n\nThe printer is on the third floor.\n",
}


@pytest.fixture
def memory(world):
    write(world.memory, FILES)
    with Memory(world.memory) as memory:
        yield memory


@pytest.mark.parametrize(("query", "paths"), [
    ("deployment",              ["deploys.md"]),
    ("POLICY",                  ["deploys.md"]),
    ("mondays",                 ["deploys.md"]),  # not the index's line about it
    ("printer",                 ["MEMORY.md"]),  # prose that only the index holds
    ("auditor",                 ["daily/2026-03-01.md"]),
    ("#ops",                    ["deploys.md", "plain-ops.md"]),
    ("#finance",                ["tagged.md"]),
    ("[[release-flow]]",        ["release-flow.md", "deploys.md", "plain-ops.md"]),
    ("getUserById",             ["code.md"]),
    ("get_user_by_id",          ["code.md"]),
    ("getuserbyid",             ["code.md"]),
    ("http header",             ["code.md"]),
    ("SessionStore",            ["code.md"]),
    ("web/session_store.py",    ["code.md"]),
    ("postgres",                ["code.md"]),
    ("c++",                     ["code.md"]),
    ("resume strasse",          ["café.md"]),
    ("ПРИВЕТ",                  ["café.md"]),
    ("数据库",                  ["zh.md"]),  # the other holds all three characters, apart
    ("怎么回滚",                ["zh.md"]),
    ("猫",                      ["zh.md"]),
    ("我的猫呢",                ["zh.md"]),
    ("ｐｎｐｍ",                ["zh.md"]),
    ("ﾃﾞﾌﾟﾛｲ",                  ["ja.md"]),
    ("金曜日はどうですか",      ["ja.md"]),
    ("배포를",                  ["ko.md"]),
    ("밤",                      ["ko.md"]),
    ("what is the moon",        []),
    ("never",                   ["code.md"]),
    ("until",                   ["deploys.md"]),  # grammar, where there is nothing else
    ("",                        []),
    ('"auditors OR NEAR(* ^-:', ["daily/2026-03-01.md"]),
    ("\0\ud800 auditors",       ["daily/2026-03-01.md"]),
    pytest.param(" ".join(f"w{n:05}x" for n in range(50_000)) + " auditors", ["daily/2026-03-01.md"], id="huge"),
])  # fmt: skip
def test_what_a_query_finds(memory, query, paths):
    assert [hit.path for hit in search(memory, query).hits] == paths


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(strategies.text(strategies.characters() | strategies.sampled_from("\"*#[]_+' 的猫밤")))
def test_any_text_is_a_query(memory, text):
    found = search(memory, f"{text} auditors", limit=20)
    assert "daily/2026-03-01.md" in [hit.path for hit in found.hits]
    assert found.notes == []


@pytest.mark.parametrize(("better", "worse", "query"), [
    (topic("Some words.", description="Kafka"),  topic("Kafka words.", description="Some"),  "kafka"),
    ("The rate limit is low.",                   "The limit rate is low.",                   "rate limit"),
    ("Kafka and Redis.",                         "Kafka and others.",                        "kafka redis"),
])  # fmt: skip
def test_the_order_holds_even_when_every_file_has_the_word(world, better, worse, query):
    write(world.memory, {"a.md": worse, "b.md": better, "c.md": worse})
    with Memory(world.memory) as memory:
        hits = search(memory, query).hits
    assert hits[0].path == "b.md"
    assert hits[0].score > hits[1].score > 0


def test_the_snippet_is_from_where_the_words_are(world):
    write(world.memory, {"long.md": topic("Filler sentence here. " * 200 + "The zebra crosses.", description="Long")})
    with Memory(world.memory) as memory:
        [hit] = search(memory, "zebras").hits
    assert (hit.description, "The zebra crosses." in hit.snippet, len(hit.snippet) <= 240) == ("Long", True, True)


def test_an_unknown_mode_is_refused(memory):
    with pytest.raises(InputError, match="keyword, semantic, deep"):
        search(memory, "ops", "fuzzy")
