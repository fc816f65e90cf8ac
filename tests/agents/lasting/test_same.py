import pytest

from dreamward.agents.lasting.same import compare


@pytest.mark.parametrize(("a", "b", "verdict"), [
    ("always use pnpm, never npm",   "our package manager is pnpm",              "same"),
    ("run tests before committing",  "never commit without running the tests",   "same"),
    ("never push to main",           "no direct pushes to main, it broke prod",  "same"),
    ("keep answers short",           "回答简洁一点",                              "same"),
    ("no emoji in commits",          "keep commits free of emojis",              "same"),
    ("never edit the vendor folder", "leave the vendor directory alone",         "same"),
    ("keep lines under 99 chars",    "the maximum line length is 99",            "same"),
    ("提交前要跑测试",                 "先跑完测试再提交",                           "same"),
    ("王芳负责支付",                   "支付归王芳管",                              "same"),
    ("!!!",                          "!!!",                                      "same"),
    ("use pnpm",                     "from now on use bun instead of pnpm",      "changed"),
    ("use tabs",                     "use spaces",                               "changed"),
    ("the server is on port 8080",   "the server is on port 9090",               "changed"),
    ("use semicolons",               "never use semicolons",                     "changed"),
    ("用中文回答",                    "用英文回答",                                "changed"),
    ("use pnpm",                     "never use pnpm in Docker images",          "different"),  # an exception
    ("use spaces",                   "use tabs in Makefiles",                    "different"),
    ("use pnpm",                     "use pnpm and run tests before committing", "different"),  # says more
    ("staging db is on port 5433",   "prod db is on port 5432",                  "different"),
    ("don't use npm",                "don't use yarn",                           "different"),  # both hold
    ("I speak English",              "I speak German",                           "different"),
    ("Noor owns billing",            "Noor owns search",                         "different"),
    ("run migrations before tests",  "run tests before migrations",              "different"),
    ("",                             "use pnpm",                                 "different"),
])  # fmt: skip
def test_compare(a: str, b: str, verdict: str) -> None:
    assert compare(a, b) == verdict
