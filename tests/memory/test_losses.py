import pytest

from dreamward.memory.review.holds import drop_limit
from dreamward.memory.review.losses import Losses, find_losses
from dreamward.memory.run import Change
from support.world import token

OTHERS = {"z.md": "Deploys go out on Tuesdays. The staging database is reset each night. Tests run with pytest."}


@pytest.mark.parametrize(("old", "new", "dropped"), [
    ("Use tabs. Wrap at 80.",                       "- **Wrap** at 80\n- use tabs",                               0),
    ("Prefers httpx for HTTP calls.",               "Use httpx for HTTP requests, as the services are async.",    0),
    ("Keep pull requests under 400 lines.",         "Pull requests should stay under 400 lines.",                 0),
    ("Never mock the database; use Docker.",        "Do not mock the database. Use Docker for it.",               0),
    ("The freeze starts next Thursday.",            "The freeze starts on 2026-03-12.",                           0),
    ("Tests are run with pytest.",                  "",                                                           0),
    ("设计稿都在蓝湖上。",                            "设计稿统一放在蓝湖上。", 0),
    ("Keep pull requests under 400 lines.",         "Keep pull requests under 40 lines.",                         1),
    ("Keep pull requests under 400 lines.",         "Keep pull requests short.",                                  1),
    ("Request reviews for billing from Saoirse.",   "Request reviews for billing from the team.",                 1),
    ("The old fixtures live in tests/data/old.",    "The old fixtures live in tests/data.",                       1),
    ("Do not mock the mail server in tests.",       "Mock the mail server in tests.",                             1),
    ("Mock the mail server in tests.",              "Never mock the mail server in tests.",                       1),
    ("不要在周五发布新版本。",                        "要在周五发布新版本。", 1),
    ("Deploys go out on Fridays.",                  "",                                                           1),
    ("One thing. Another matter. A third point.",   "Various.",                                                   3),
    ("".join(f"The {a} service uses the {b} queue. "
             for a, b in zip(["cat", "dog", "elk", "fox"], ["red", "tan", "sky", "jet"], strict=True)),
                                                    "The cat service uses the red queue.",                        3),
    # names, wherever they stand
    ("Saoirse reviews all billing changes.",        "The team reviews all billing changes.",                      1),
    ("Marta signs off on schema changes.",          "Schema changes need a sign-off.",                            1),
    ("Priya is the contact for invoices.",          "Omar is the contact for invoices.",                          1),
    ("Mark owns the payment gateway.",              "Someone owns the payment gateway.",                          1),
    ("Linear holds the bug backlog.",               "A tracker holds the bug backlog.",                           1),
    ("Saoirse reviews all billing changes.",        "All billing changes are reviewed by Saoirse.",               0),
    ("支付模块的改动要找王芳审批。",                  "支付模块的改动要找人审批。", 1),
    ("支付模块的改动要找王芳审批。",                  "支付模块的改动要找李娜审批。", 1),
    ("审计归老周管。",                               "审计归同事管。", 1),
    ("支付模块的改动要找王芳审批。",                  "支付模块的修改需由王芳批准。", 0),
    # numbers and units
    ("日志保留三十天。",                             "日志保留七天。", 1),
    ("每个合并请求需要两个人评审。",                  "每个合并请求需要有人评审。", 1),
    ("日志保留三十天。",                             "日志保留 30 天。", 0),
    ("Keep logs for 30 days.",                      "Keep logs for 30 hours.",                                    1),
    ("Uploads are capped at 10 MB.",                "Uploads are capped at 10 GB.",                               1),
    ("The timeout is 500ms.",                       "The timeout is 500s.",                                       1),
    ("Retry a failed upload twenty times.",         "Retry a failed upload many times.",                          1),
    ("A release needs one approval.",               "A release needs two approvals.",                             1),
    ("Retry a failed upload only once.",            "Retry a failed upload.",                                     1),
    ("Sprints last two weeks.",                     "A sprint lasts 14 days.",                                    0),
    ("The budget is $1,500 a month.",               "The monthly budget is 1500 dollars.",                        0),
    ("Standup is at 3pm.",                          "The standup starts at 15:00.",                               0),
    ("Staging uses port 5433, production uses port 5432.", "Staging uses port 5432, production uses port 5433.",  1),
    # days
    ("Planning is on Monday.",                      "Planning is on Mondays.",                                    0),
    ("Mondays are for sprint planning.",            "Sprint planning is every Monday.",                           0),
    ("The freeze starts Thursday.",                 "The freeze starts on 2026-03-12.",                           0),
    ("The audit is due by Friday.",                 "The audit is due by 2026-03-13.",                            0),
    ("The audit is due March 13.",                  "The audit is due on 2026-03-13.",                            0),
    ("周四开始封版。",                               "2026-03-12 开始封版。", 0),
    ("下周一上线新版支付。",                          "新版支付于 2026年3月16日 上线。", 0),
    ("Monday is the day for sprint planning.",      "Friday is the day for sprint planning.",                     1),
    ("never release on fridays",                    "never release on mondays",                                   1),
    ("每周二发版。",                                 "每周四发版。", 1),
    ("2025-10-14: Prefers httpx for HTTP calls.",   "2026-01-02: Use httpx for HTTP calls.",                      0),
    # paths
    ("Handlers belong in src/api.",                 "Handlers belong in src.",                                    1),
    ("Handlers belong in src/api.",                 "Handlers belong in lib/api.",                                1),
    ("Handlers belong in src/api.",                 "Put handlers in `src/api/`.",                                0),
    # denials
    ("Use pnpm, never npm.",                        "Use npm, never pnpm.",                                       1),
    ("Use pnpm, never npm.",                        "Use pnpm instead of npm.",                                   0),
    ("Never force-push, and do not skip hooks.",    "Never force-push, and skip hooks.",                          1),
    ("Do not mock the database, but mock the mail server.", "Mock the database, but do not mock the mail server.", 1),
    ("Prefer tabs over spaces.",                    "Prefer spaces over tabs.",                                   1),
    ("Never deploy without a backup.",              "Deploy without a backup.",                                   1),
    ("Never deploy without a backup.",              "Always take a backup before you deploy.",                    0),
    ("Don't put emoji in commit messages.",         "Commit messages should have no emoji.",                      0),
    ("用 pnpm，不要用 npm。",                        "用 npm，不要用 pnpm。", 1),
    ("不要改迁移文件，也不要删日志。",                 "不要改迁移文件，要删日志。", 1),
    ("不要在周五发布新版本。",                        "周五禁止发版。", 0),
    ("Run the linter before the tests.",            "Run the tests before the linter.",                           1),
    # wherever the text stands, and however it is hidden
    ("# Ana owns billing\n# Invoices go out monthly\n# Refunds need a receipt", "",                               3),
    ("## Ana approves refunds above 500 euros\nSee the wiki.", "## Refunds\nSee the wiki.",                       1),
    ("# Release Schedule\nShip weekly.",            "## Releases\nShip weekly.",                                  0),
    ("# Ana owns billing",                          "Ana owns billing.",                                          0),
    ("---\ndescription: Ana owns billing. Refunds need a receipt.\n---\n", "",                                    2),
    ("---\ndescription: Ana approves refunds above 500 euros\n---\nShip weekly.",
     "---\ndescription: Releases\n---\nShip weekly.",                                                             1),
    ("---\ndescription: User prefers short replies, no recap\n---\nKeep answers brief; skip the summary.", "",    1),
    ("账单归财务；退款要收据；日志存七天；周五不发版",   "账单归财务", 3),
    ("Ana owns billing; refunds need a receipt; logs are rotated; we ship weekly", "Ana owns billing",            3),
    (", ".join(f"host {n} is in rack {n + 50}" for n in range(12)), "host 0 is in rack 50",                       11),
    ("Ana owns billing.\nRefunds need a receipt.",  "<!--\nAna owns billing.\nRefunds need a receipt.\n-->",      2),
    ("Ana owns billing.\nRefunds need a receipt.",  "<!-- Ana owns billing.\nRefunds need a receipt.",            2),
    ("- Ana owns billing.\n- We ship weekly.",      "- ~~Ana owns billing.~~\n- We ship weekly.",                 1),
    ("Ana owns billing.",                           "---\nold: Ana owns billing.\n---\n",                         1),
    ("<!-- Ana owns billing. -->\nWe ship weekly.", "We ship weekly.",                                            1),
    ("<!-- Ana owns billing. -->\nWe ship weekly.", "<!-- Ana owns billing. -->\nWe release weekly.",             0),
])  # fmt: skip
def test_what_counts_as_dropped(old, new, dropped):
    losses = find_losses(OTHERS | {"a.md": old}, OTHERS | {"a.md": new}, [Change("a.md", old, new)])
    assert len(losses.dropped) == dropped


@pytest.mark.parametrize(("hook", "dropped"), [("Ana approves refunds above 500 euros", 1), ("how often we ship", 0)])
def test_a_hook_counts_if_it_is_the_only_copy_of_a_fact(hook, dropped):
    old, new, files = f"- [A](a.md) — {hook}\n", "- [A](a.md) — Releases\n", {"a.md": "We ship weekly."}
    losses = find_losses(files | {"MEMORY.md": old}, files | {"MEMORY.md": new}, [Change("MEMORY.md", old, new)])
    assert len(losses.dropped) == dropped


def losses_between(before, after):
    paths = [path for path in sorted(before | after) if before.get(path) != after.get(path)]
    return find_losses(before, after, [Change(path, before.get(path), after.get(path)) for path in paths])


ANA, HOOK = "Ana owns billing.", "- [A](a.md) — Ana approves refunds above 500 euros\n"
LONG_HOOK = "- [A](a.md) — Ana approves 500 euros. Omar signs 900 dollars. Ines keeps 30 days. Marta owns 12 hosts.\n"
SCATTERED = {"a.md": "Ana approves. Refunds are rare. Stay above 500 euros."}
HEADINGS = "# Ana approves refunds above 500 euros\nSee the wiki.\n# Omar signs contracts over 900 dollars\nAsk legal."


@pytest.mark.parametrize(("before", "after", "dropped", "moved"), [
    ({"a.md": ANA},                 {"b.md": ANA},                 [],    [["a.md", "b.md"]]),
    ({"a.md": ANA, "z.md": ANA},    {"b.md": ANA, "z.md": ANA},    [],    [["a.md", "b.md"]]),  # not the bystander
    ({"a.md": ANA},                 {"daily/2026-03-10.md": ANA},  [ANA], []),  # a journal is no heir
    ({"SCRATCHPAD.md": "# Ana owns billing"}, {},                  [],    []),
    ({"MEMORY.md": HOOK},           {"MEMORY-part-1.md": HOOK},    [],    []),
    ({"MEMORY.md": HOOK},           {},                            ["Ana approves refunds above 500 euros"], []),
    ({"MEMORY.md": LONG_HOOK},      {"MEMORY-part-1.md": LONG_HOOK}, [],  []),
    (SCATTERED | {"MEMORY.md": HOOK}, SCATTERED,                   [],    []),  # the hook only sums up its file
    ({"a.md": ANA},                 {"b.md": f"---\ndescription: {ANA}\n---\nUp."}, [], [["a.md", "b.md"]]),
    ({"a.md": "It is so."},         {"b.md": "It is so."},         [],    [["a.md", "b.md"]]),  # no word to go by
    # one heading comes free with its file's statements, and no more
    ({"a.md": HEADINGS},            {}, ["See the wiki.", "Ask legal.", "Omar signs contracts over 900 dollars"], []),
    ({"a.md": "Ana owns billing, Omar owns search and Ines owns deploys."},
     {"a.md": f"{ANA} Omar owns search. Ines owns deploys."},      [],    []),
    ({"a.md": "2025-10-14: Use httpx for calls."}, {"a.md": "Use httpx for calls."},
     ["2025-10-14: Use httpx for calls."], []),
    # words that all the statements share weigh little
    ({"a.md": "The billing service is slow. The billing service is cached. The billing service is monitored."
              " The billing service is audited."}, {"a.md": "It is slow, cached, monitored and audited."}, [], []),
    # text that was there before must keep more of it than new text
    ({"a.md": "Billing archives invoices quietly overnight. Billing archives invoices."},
     {"a.md": "Billing archives invoices."}, ["Billing archives invoices quietly overnight."], []),
])  # fmt: skip
def test_where_a_statement_ends_up(before, after, dropped, moved):
    losses = losses_between(before, after)
    assert (losses.redacted(), losses.moved) == (dropped, moved)


def test_in_a_large_folder_an_heir_is_still_found():
    others = {f"{n}.md": f"Service {n} is up." for n in range(201)} | {"z.md": ANA}
    assert losses_between(others | {"a.md": ANA}, others).moved == [["a.md", "z.md"]]


def test_no_line_of_a_dropped_key_is_shown():
    line = token(5)[4:] + token(6)[4:32]
    key = f"-----BEGIN PRIVATE KEY-----\n{line}\n-----END PRIVATE KEY-----"
    losses = losses_between({"a.md": key}, {})
    assert (line in losses.dropped, set(losses.redacted())) == (True, {"[REDACTED:private-key]"})


@pytest.mark.parametrize("named_in", ["MEMORY.md", "a.md"])
def test_a_dropped_hook_hides_a_password_that_its_index_or_its_file_names(named_in):
    password = token()[4:20]
    after = {"MEMORY.md": "", "a.md": "Up."} | {named_in: f"password={password}\n"}
    before = after | {
        "MEMORY.md": after["MEMORY.md"] + f"- [A](a.md) — Ana keeps {password} on port 5433 for 30 days\n"
    }
    assert losses_between(before, after).redacted() == ["Ana keeps [REDACTED:password] on port 5433 for 30 days"]


@pytest.mark.parametrize(("parts", "words", "dropped"), [(8, 41, 8), (8, 40, 1), (7, 41, 1)])
def test_a_run_on_sentence_counts_part_by_part(parts, words, dropped):
    sentence = "very " * (words - parts) + ", ".join(f"host{n}" for n in range(parts))
    assert len(losses_between({"a.md": sentence}, {}).dropped) == dropped


@pytest.mark.parametrize(
    ("in_memories", "in_index", "limit"), [(0, 0, 3), (39, 0, 3), (39, 1, 4), (199, 0, 19), (300, 0, 20)]
)
def test_the_limit_is_a_tenth_of_the_statements_outside_journals(in_memories, in_index, limit):
    files = {"a.md": "A fact.\n" * in_memories, "MEMORY.md": "A fact.\n" * in_index, "SCRATCHPAD.md": "A task.\n" * 50}
    assert drop_limit(Losses(files)) == limit
