import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dreamward.agents.lasting.cues import has_cjk
from dreamward.agents.lasting.pick import Finding, find_lasting
from dreamward.transcripts.turn import Turn


def found(typed: str, answers: str = "") -> list[Finding]:
    return find_lasting(Turn("1", typed, answers=answers))


@pytest.mark.parametrize(("typed", "texts"), [
    ("From now on always use pnpm in this repo, never npm.", ["always use pnpm in this repo, never npm."]),
    ("Remember that staging is reset on Mondays.",           ["staging is reset on Mondays."]),
    ("The ledger is append-only. Keep that in mind for the future.", ["The ledger is append-only."]),
    ("Rules from now on:\n- small commits\n- no stubs\n\nNow fix the navbar.", ["small commits", "no stubs"]),
    ("fix the parser and going forward use zoneinfo",        ["use zoneinfo"]),
    ("Could you always add type hints?",                     ["always add type hints"]),
    ("Never deploy on Fridays. Because nobody is on call.",  ["Never deploy on Fridays. Because nobody is on call."]),
    ("gen/ is generated. Don't ever touch it.",              ["gen/ is generated. Don't ever touch it."]),
    ("from now on test with:\n```sh\nmake quick\n```",       ["test with: make quick"]),
    ("The key is [REDACTED:aws]. From now on use SSO.",      ["use SSO."]),
    ("I'm a backend developer, why is this div not centred?", ["I'm a backend developer"]),
    ("form now on use tabs",                                 ["use tabs"]),
    ("use uv not pip <- remember this",                      ["use uv not pip"]),
    ("from now on answer in English, ok?",                   ["answer in English"]),
    ("I want this to outlive this chat: squash before merging", ["squash before merging"]),
    ("Never mock the database. Please retain this information.", ["Never mock the database."]),
    ("Do not commit for me. I mean it. This is a permanent rule.", ["Do not commit for me."]),
    ("I need you to remember it. Never use sudo.",           ["Never use sudo."]),
    ("Types go in types.ts. Same for every future feature.", ["Types go in types.ts."]),
    ("今后按钮统一用公共组件",                                  ["按钮统一用公共组件"]),
    ("结尾不要总结，记住了吗？",                                ["结尾不要总结"]),
    ("這個倉庫以後都用繁體中文寫註釋",                          ["這個倉庫以後都用繁體中文寫註釋"]),
    ("把这个函数拆一下，另外以后新代码都要写单测",              ["新代码都要写单测"]),
    ("测试环境每周一重置，记住这一点",                          ["测试环境每周一重置"]),
    ("use uv. this isnt a one time thing",                   ["use uv."]),
    ("new house rule no tabs anywhere",                      ["new house rule no tabs anywhere"]),
    ("Unrelated, but for the future, leave the lock file alone.", ["leave the lock file alone."]),
    ("Two spaces. That's the convention and it's not going to change.", ["Two spaces."]),
    ("From now on bump lodash in all my projects",           ["bump lodash in all my projects"]),
    ("帮我把登录接口改一下然后以后打日志都用logger",            ["打日志都用logger"]),
    ("把登录做了，简单点就行，这是我的毕设",                    ["这是我的毕设"]),
    ("我是小白 这个报错啥意思",                                 ["我是小白"]),
    ("看下这个报错，请用中文回答",                              ["用中文回答"]),
])  # fmt: skip
def test_what_is_saved(typed: str, texts: list[str]) -> None:
    assert [finding.text for finding in found(typed) if finding.sure] == texts


@pytest.mark.parametrize(("typed", "kind"), [
    ("Remember that I'm new to Rust",                 "user"),
    ("From now on ask before deleting files",         "feedback"),
    ("Remember that the launch slipped to September", "project"),
    ("Remember that bugs are tracked in Linear",      "reference"),
])  # fmt: skip
def test_types(typed: str, kind: str) -> None:
    assert [finding.type for finding in found(typed)] == [kind]


@pytest.mark.parametrize(("typed", "text"), [
    ("keep commits small so I can review them",      "keep commits small so I can review them"),
    ("把提示改成自定义的，不要用浏览器的弹窗",          "不要用浏览器的弹窗"),
    ("当前项目是一个nuxt项目，我想加个菜单，怎么做呢",  "当前项目是一个nuxt项目"),
])  # fmt: skip
def test_an_unmarked_statement_is_only_suggested(typed: str, text: str) -> None:
    assert [(finding.text, finding.sure) for finding in found(typed)] == [(text, False)]


@pytest.mark.parametrize("typed", [
    "",
    "What does NOTES.md say?",
    "should we always squash from now on?",
    "for this PR only, always use the old client",
    "suppose we always deployed from main",
    "the README says to always use yarn",
    "Dana wrote: from now on always deploy by hand",
    "From now on use the token [REDACTED:github-pat]",
    "it is [REDACTED:aws], btw from now on use that profile",
    "remember my password is otter-plum-7731",
    "I'm a contractor here. Please don't save that.",
    "登录以后跳转到首页",
    "never mind, it was a typo",
    "If I remember correctly we raised the timeout",
    'git commit -m "first commit"',
    "我是产品经理，这个别记",
    "bump lodash in all my projects",
    "把我所有项目里的lodash升级一下",
    "Throughout this conversation, we implemented a new feature: an importer.",
    "假如换台电脑，我电脑是mac，命令一样吗",
    "网上说这样不行，不要用jquery，是真的吗",
    "这次先凑合，不要用redis，行吗",
])  # fmt: skip
def test_nothing_is_found(typed: str) -> None:
    assert found(typed) == []


@pytest.mark.parametrize(("answers", "typed", "texts"), [
    ("I ran the tests first. More?", "Yes, keep doing that.", ["keep doing that: I ran the tests first."]),
    ("I rebased the branch.",        "Keep doing that. CI is red.", ["Keep doing that: I rebased the branch."]),
    ("Want me to always open drafts?", "yes please",          ["always open drafts"]),
    ("Want me to always open drafts?", "no",                  []),
    ("Want me to always open drafts?", "yes, just this once", []),
    ("Shall I delete the branch?",   "yes",                   []),
    ("I set it to [REDACTED:aws].",  "keep doing that",       []),
    ("I rebased the branch.",        "```\nnotes\n```\nRemember that.", []),  # means the paste
    ("",                             "Yes, keep doing that.", []),
    ("我先备份了配置。",              "以后都这样",             ["以后都这样：我先备份了配置。"]),
])  # fmt: skip
def test_approvals(answers: str, typed: str, texts: list[str]) -> None:
    assert [finding.text for finding in found(typed, answers)] == texts


PIECES = ["Remember this:", "from now on ", "use uv", "no tabs", ". ", ", ", "\n", "\r\n", "- ", "```", '"', "以后"]
PIECES += ["用中文", "。", "yes", "keep doing that", "[REDACTED:x]", "> ", " ", "İ", "\0", "always ", "?", "# "]


@settings(deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join))
def test_a_quote_is_always_evidence(typed: str) -> None:
    turn = Turn("1", typed, answers="Should I always lint first?")
    for finding in find_lasting(turn):
        assert finding.quote in typed
        assert finding.quote == typed.strip() or len(finding.quote) >= (4 if has_cjk(finding.quote) else 12)
        assert finding.text
        assert "[REDACTED:" not in finding.text


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\u3000"])
@pytest.mark.parametrize("typed", ["From now on use tabs.", "form now on use tabs.", "Keep this in mind: use tabs."])
def test_any_kind_of_space_parts_the_words_of_a_mark(typed, space):
    (finding,) = found(typed.replace(" ", space))
    assert (finding.text.split(), finding.sure) == (["use", "tabs."], True)
