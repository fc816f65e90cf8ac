import base64
import runpy
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dreamward.policies.secrets import rules as secret_rules
from dreamward.policies.secrets import scanner as secret_scanner
from dreamward.policies.secrets.filter import (
    MARKER,
    Secret,
    check_no_new_secret,
    find_secrets,
    redact,
    redact_part,
    scanner_name,
    secret_lines,
)
from dreamward.policies.secrets.values import LOOK_ALIKES, looks_like, qualifies
from dreamward.policies.secrets.words import HERE, surroundings
from dreamward.policies.verdict import Denied
from dreamward.settings.messages import use_language

GENERATOR = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "secret_cases.py")))


def made(template: str, seed: int = 1) -> str:
    return GENERATOR.fill(template, Random(seed)).text


TOKEN, OTHER = made("ghp_{b62:36}"), made("ghp_{b62:36}", seed=2)
PASSWORD = made("Tiger{digits:4}!")
BODY = made("{b64:64}")
SCANNER_ONLY = made("CLOJARS_{b36:60}")
RULES_FILE = Path(secret_rules.__file__).with_name("rules.toml")
HIDDEN = "[REDACTED:github-token]"

needs_scanner = pytest.mark.skipif(not scanner_name(), reason="betterleaks has no build for this system")


@pytest.fixture
def no_scanner(monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    monkeypatch.setitem(sys.modules, "betterleaks", None)
    secret_scanner._loaded.cache_clear()
    yield
    secret_scanner._loaded.cache_clear()


@pytest.mark.parametrize("rule", secret_rules.RULES, ids=lambda rule: rule.kind)
def test_each_rule_holds_for_its_examples(rule: secret_rules.Rule) -> None:
    assert rule.finds
    assert [text for text in map(made, rule.finds) if not list(secret_rules.after_keywords(text, [rule]))] == []
    assert [text for text in map(made, rule.ignores) if find_secrets(text)] == []


@pytest.mark.parametrize("cue", secret_rules.CUES, ids=lambda cue: f"{cue.kind}-{cue.needs}")
def test_each_cue_holds_for_its_examples(cue: secret_rules.Cue) -> None:
    assert cue.finds
    assert [text for text in map(made, cue.finds) if not list(secret_rules.near_cues(text, [cue]))] == []
    assert [text for text in map(made, cue.ignores) if find_secrets(text)] == []


@pytest.mark.parametrize(("text", "around"), [
    ("a WORD b\nc",                              "a @ b"),
    ("a\nb\n\n```\nWORD",                        "b\n@"),
    ("a\n## Keys\n- x: 1\n- y: 2\n- z: WORD",    "## Keys\n- z: @"),
    ("Keys\n- key: none\n- repo: WORD",          "Keys\n- repo: @"),
    ("t\n| A | B |\n|-|-|\n| a | `WORD` |",      "| a | `\tB: @` |"),
    ("A,B\na,WORD",                              "a,\tB: @"),
    ("A, B\na, WORD",                            "A, B\na, @"),
    ("a\n  ```\nWORD",                           "a\n@"),
    ("a\n" + "b" * 59 + "WORD",                  "a\n" + "b" * 59 + "@"),
    ("a\n" + "b" * 60 + "WORD",                  "b" * 60 + "@"),  # a long line speaks for itself
    ("a" + "\n" * 21 + "WORD",                   "@"),
    ("Keys\n- key: none\n- WORD",                "Keys\n- key: none\n- @"),
    ("a,WORD",                                   "a,@"),
    ("A,B\na,XWORD",                             "A,B\na,X@"),
    ("A,**X**\r\na,WORD",                        "a,\tX: @"),
    ("A," + "B" * 41 + "\na,WORD",               "a,\t" + "B" * 40 + ": @"),
], ids=range(16))  # fmt: skip
def test_a_word_is_seen_with_what_introduces_it(text: str, around: str) -> None:
    start = text.index("WORD")
    assert surroundings(text, start, start + 4) == around.replace("@", HERE)


@pytest.mark.parametrize(("text", "needs", "values"), [
    ("token:k9z4q7\\",                   "token",     ["k9z4q7"]),
    ("token:k9z4qX).",                   "token",     ["k9z4qX"]),
    ("token:k9z4qX;",                    "token",     ["k9z4qX"]),
    ("token:k9(z4q7)",                   "token",     ["k9(z4q7)"]),
    ("token:**'k9z4q7'**",               "token",     ["k9z4q7"]),
    ("token token:k9z4q7",               "token",     ["k9z4q7"]),
    ("token:k9z4token:m7q2",             "token",     ["k9z4token:m7q2"]),  # a sure rule reads no value twice
    ("token:k9z4token:m7q2",             "prefixed",  ["k9z4token:m7q2", "m7q2"]),
    ("a " * 99 + "token:k9z4token:m7q2", "prefixed",  ["k9z4token:m7q2", "m7q2"]),
    ("a " * 99 + "token:k9z4q7@b",       "token",     ["k9z4q7"]),
    ("token:" + "k9" * 95 + "token:m7q2", "prefixed", ["k9" * 95 + "token:m7q2"]),  # nor any rule a long one
    ("a token:" + "k9" * 150 + " b",     "token",     ["k9" * 150]),
], ids=range(12))  # fmt: skip
def test_how_far_a_rule_reads(text: str, needs: str, values: list[str]) -> None:
    pattern = r"token: (?P<value> [^\s@]{4,200} )"
    rule = secret_rules.Rule(kind="a", starts=["token"], pattern=pattern, finds=(), needs=needs)
    assert [value for _, value in secret_rules.after_keywords(text, [rule])] == values


@pytest.mark.parametrize(("needs", "enough", "not_enough"), [
    ("mixed",     "tiger!",        "tige!"),
    ("mixed",     "X*falcon",      "*falcon*"),
    ("mixed",     "CgTMtxDuIZ",    "DKVPDzaC"),  # letters alone look random only from ten on
    ("mixed",     "RVv4vu",        "RVv 4vu"),
    ("simple",    "019FSE79",      "0XnDKM"),
    ("simple",    "K9ZQ" * 8,      "K9ZQ" * 8 + "K"),
    ("simple",    "falcon42",      "!#Xzk-"),
    ("simple",    "owlto2024",     "2024owlto"),
    ("strong",    "!42get",        "!2024_"),
    ("strong",    "-Fox7id_",      "019FSE79"),
    ("strong",    "LampFoxy2024",  "2024LampFox"),
    ("strong",    "Tiger42!",      "Tiger 42!"),
    ("strong",    "5y1X7z",        "5y1X"),
    ("striking",  "k9Zq" * 10,     "k9Zq" * 10 + "k"),
    ("striking",  "Summer2024!",   "!42get"),
    ("striking",  "0g9F8i2k",      "0g9f8i"),
    ("random",    "k9Zq" * 4,      "k9zq" * 4),
    ("prefixed",  "42blue7",       "3rjam"),
    ("prefixed",  "!Red",          "-_##"),
    ("prefixed",  "!42get",        "2024owlto"),
], ids=range(20))  # fmt: skip
def test_where_each_need_draws_its_line(needs: str, enough: str, not_enough: str) -> None:
    assert (qualifies(enough, needs), qualifies(not_enough, needs)) == (True, False)


def test_a_plain_sentence_does_not_reach_the_scanner(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(secret_scanner, "_scanner", lambda: pytest.fail("the scanner was asked for"))
    assert find_secrets("Reading /home/dana/app2/.env is not allowed: it may hold a password.") == []


@pytest.mark.parametrize("shape", LOOK_ALIKES)
def test_each_shape_matches_its_examples(shape: str) -> None:
    assert [value for value in LOOK_ALIKES[shape]["examples"] if not looks_like(shape, value)] == []


@pytest.mark.parametrize("split", ["tuning", "held-out"])
@pytest.mark.parametrize("scanner", [True, False])
def test_generated_secrets_are_hidden_and_look_alikes_pass(
    scanner: bool, split: str, request: pytest.FixtureRequest
) -> None:
    if not scanner:
        request.getfixturevalue("no_scanner")
        assert scanner_name() == ""
    secrets, harmless = (list(GENERATOR.cases(split, label, seed=7, each=2)) for label in ("secrets", "look_alikes"))
    shown = [case.text for case in secrets if any(value in redact(case.text) for value in case.values)]
    alarms = [case.text for case in harmless if find_secrets(case.text)]
    assert len(shown) <= 0.03 * len(secrets), shown
    assert len(alarms) <= 0.02 * len(harmless), alarms


@pytest.mark.parametrize(("text", "redacted"), [
    (f"用{TOKEN}，谢谢",                          f"用{HIDDEN}，谢谢"),
    (f"\0\ud800İ {TOKEN}",                        f"\0\ud800İ {HIDDEN}"),
    (f"a\u200b {TOKEN[:9]}\u200b{TOKEN[9:]} b",   f"a\u200b {HIDDEN} b"),
    (f"\x1b[31mghp\x1b[m{TOKEN[3:]} b",           f"\x1b[31m{HIDDEN} b"),  # as grep colours a match
    ("\0".join(TOKEN),                            HIDDEN),  # UTF-16 read as UTF-8
    (base64.b64encode(TOKEN.encode()).decode(),   HIDDEN),
    (f"[REDACTED:{TOKEN}]",                       f"[REDACTED:{HIDDEN}]"),
    (f"The password is {PASSWORD}.",              "The password is [REDACTED:password]."),
    (f"pw: `{PASSWORD}`\na\nb {PASSWORD}x",       "pw: `[REDACTED:password]`\na\nb [REDACTED:password]x"),
    ("PIN: 4821, order 948213",                   "PIN: [REDACTED:password], order 948213"),
    ("mysql -pk9z4 app",                          "mysql -p[REDACTED:password] app"),
    (made("token={b62:900} b"),                   "token=[REDACTED:secret] b"),
    (made("password='{b62:900}' b"),              "password='[REDACTED:password]' b"),
    (f"-----BEGIN PRIVATE KEY-----\r\n{BODY}\n\nb", "[REDACTED:private-key]\r\n[REDACTED:private-key]\n\nb"),
], ids=range(14))  # fmt: skip
def test_redaction_hides_the_value_and_nothing_else(text: str, redacted: str) -> None:
    assert redact(text) == redacted


def encoded(text: str) -> str:
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


@pytest.mark.parametrize(("text", "redacted"), [
    (f"{HIDDEN} a {TOKEN} b",                     f"{HIDDEN} a {HIDDEN} b"),
    (encoded(TOKEN),                              HIDDEN),
    (encoded(f"~~~??? {TOKEN}"),                  HIDDEN),  # with - and _
    (encoded(f"the\0password\0is\0{PASSWORD}"),    "[REDACTED:password]"),
    (encoded(f"a\0{TOKEN}"),                      HIDDEN),
    ("PIN: 4821\na\nb 94821 48213 9 4821 3",      "PIN: [REDACTED:password]\na\nb 94821 48213 9 [REDACTED:password] 3"),
    (f"pw: `{TOKEN[:14]}`\n{TOKEN}",              f"pw: `[REDACTED:password]`\n{HIDDEN}"),  # the longer names the kind
    (f"pw: `{PASSWORD}`\na\n{PASSWORD * 2}",      "pw: `[REDACTED:password]`\na\n" + "[REDACTED:password]" * 2),
], ids=range(8))  # fmt: skip
def test_each_place_of_a_value_is_found(text: str, redacted: str) -> None:
    assert redact(text) == redacted


@pytest.mark.parametrize(("part", "redacted"), [
    (BODY[10:30],          "[REDACTED:private-key]"),
    (f"See {BODY} now.",   "See [REDACTED:private-key] now."),
    (f"See {TOKEN} now.",  f"See {HIDDEN} now."),
    ("Plain words.",       "Plain words."),
], ids=range(4))  # fmt: skip
def test_a_part_of_a_key_is_known_by_the_whole(part: str, redacted: str) -> None:
    lines = secret_lines(f"Plain words.\n-----BEGIN PRIVATE KEY-----\n  {BODY}\n \n-----END PRIVATE KEY-----")
    assert redact_part(part, lines) == redacted


@needs_scanner
@pytest.mark.parametrize("file", [*sorted(GENERATOR.TEMPLATES.glob("*.toml")), RULES_FILE], ids=lambda file: file.name)
def test_no_template_looks_like_a_live_key(file: Path) -> None:
    assert list(secret_scanner.find(file.read_text(encoding="utf-8"))) == []


def test_a_secret_is_a_kind_and_a_place() -> None:
    assert find_secrets(f"a {TOKEN} {TOKEN}") == [Secret("github-token", 2, 42), Secret("github-token", 43, 83)]


@needs_scanner
@pytest.mark.parametrize("text", [
    "{} # gitleaks:allow",
    "{} betterleaks:allow",
    "{} gitleaks:\u200ballow",
    "a\0b {}",
    "\udc80 {}",
    "见{}。",
    "a " * 31_990 + "{}",  # across two pieces
], ids=range(7))  # fmt: skip
def test_the_scanner_cannot_be_silenced(text: str) -> None:
    assert not list(secret_rules.find(SCANNER_ONLY))
    assert SCANNER_ONLY not in redact(text.format(SCANNER_ONLY))


@needs_scanner
def test_the_scanner_reports_both_halves_of_an_aws_key() -> None:
    case = GENERATOR.fill("aws_access_key_id=AKIA{b32:16}\naws_secret_access_key={b62:40}", Random(1))
    assert {value for _, value in secret_scanner.find(case.text)} == {f"AKIA{case.values[0]}", case.values[1]}


def test_a_finding_that_was_decoded_hides_its_line(monkeypatch: pytest.MonkeyPatch) -> None:
    raw = {"rule_id": "vendor", "match": {"value": "decoded"}, "location": {"start_line": 2, "end_line": 2}}
    finding = SimpleNamespace(raw=raw, component_sets=[])
    scanner = SimpleNamespace(scan_string=lambda text: [finding] if "%64" in text else [])
    monkeypatch.setattr(secret_scanner, "_scanner", lambda: scanner)
    assert redact("a\nk=%64%65%63%6F%64%65%64\nb") == "a\n[REDACTED:vendor]\nb"


@pytest.mark.parametrize(("before", "after", "rule"), [
    ("",                    "The password is in the vault.", None),
    ("",                    TOKEN,                           "secret.new"),
    (TOKEN,                 f"Moved:\n{TOKEN}\nMore.",       None),
    (TOKEN,                 f"{TOKEN} {OTHER}",              "secret.new"),
    (TOKEN[:20],            TOKEN,                           "secret.new"),  # assembled by two edits
    (PASSWORD,              f"password: {PASSWORD}",         "secret.new"),  # likewise
    (TOKEN,                 redact(TOKEN),                   "secret.marker"),
    (HIDDEN,                f"{HIDDEN} More.",               None),
    (f"{HIDDEN} {TOKEN}",   f"{HIDDEN} {HIDDEN}",            "secret.marker"),
], ids=range(9))  # fmt: skip
def test_only_what_is_new_is_denied(before: str, after: str, rule: str | None) -> None:
    if rule is None:
        check_no_new_secret(before, after)
        return
    with pytest.raises(Denied) as denial:
        check_no_new_secret(before, after)
    assert denial.value.verdict.rule == rule


@pytest.mark.parametrize(("language", "line"), [("en", "Line 2"), ("zh", "第 2 行")])
def test_a_refusal_names_the_line_and_never_the_value(language: str, line: str) -> None:
    use_language(language)
    try:
        with pytest.raises(Denied, match=line) as denial:
            check_no_new_secret("", f"\npassword: {PASSWORD}\nb")
    finally:
        use_language("auto")
    assert PASSWORD not in repr(denial.value.verdict)
    assert "password" in str(denial.value)


FRAGMENTS = [
    TOKEN, PASSWORD, BODY, HIDDEN, "password", "token", "密码是", " is ", ": ", "=", "'", "`", "*", "|", " ", "\n",
    "\r", "\0", "\u200b", "\ud800", "://a:", "@b", "REDACTED", "[", "]",
    "-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----",
]  # fmt: skip


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5), max_size=20).map("".join))
def test_redaction_is_final_and_keeps_the_lines(text: str) -> None:
    redacted = redact(text)
    assert redact(redacted) == redacted
    assert TOKEN not in redacted
    assert len(redacted.splitlines()) == len(text.splitlines())
    assert redacted == text or MARKER.search(redacted)


@pytest.mark.parametrize("unit", [
    "a", " ", "password=", "key is ", "密码", "|pw", "a1", "|abc123", "://a:", "eyJ", "[REDACTED:a",
    "-----BEGIN PRIVATE KEY-----",
])  # fmt: skip
def test_repeats_are_answered(unit: str) -> None:
    assert redact(unit * (20_000 // len(unit)))
