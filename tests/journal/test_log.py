"""The daily log and the scratchpad."""

import re
import subprocess
import sys
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamward.memory.format.lines import conform
from dreamward.memory.journal.entries import Entry, appended, entries_of, escaped
from support.server import call
from support.world import MODEL, token, tree, write

STAMP = "<!-- 2026-03-01 09:30:00 [1a2b3c4d] -->"
SAVED = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "mixed": lambda text: text.replace("\n", "\r\n", 2),
    "no final newline": lambda text: text.rstrip("\n"),
}
saved = pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)


@saved
def test_a_log_only_grows(book, world, save):
    write(world.memory, {book.today: (old := save(f"# 我的一天\n\n{STAMP}\nFirst.\n\nStill the first.\n"))})
    book.json("journal", "add", "Second.")
    book.tool("memory_write", target="daily", content="Third.", mode="overwrite")
    assert world.text(book.today).startswith(old)
    assert book.texts() == ["# 我的一天", "First.\n\nStill the first.", "Second.", "Third."]
    assert re.search(r"<!-- [\d-]{10} [\d:]{8} \[1a2b3c4d\] -->\r?\nThird", world.text(book.today))
    assert not (world.memory / "MEMORY.md").exists()


@saved
def test_a_scratchpad_keeps_its_other_lines(book, world, save):
    text = (
        f"# Mine\n\nA note.\n\n{STAMP}\n- [X] Old\n  - [x] nested\n<!-- mine -->\n- [x] Older\n- [ ] Fix 登录\n\nEnd.\n"
    )
    write(world.memory, {"SCRATCHPAD.md": save(text)})
    book.json("scratchpad", "done", "FIX 登录")
    assert world.text("SCRATCHPAD.md") == save(text.replace("[ ] Fix", "[x] Fix"))
    book.json("scratchpad", "undo", "fix")
    book.json("scratchpad", "clear")
    assert world.text("SCRATCHPAD.md") == (
        left := save(text.replace(f"{STAMP}\n- [X] Old\n", "").replace("- [x] Older\n", ""))
    )
    book.json("scratchpad", "add", "New", "item")
    assert world.text("SCRATCHPAD.md").startswith(left)
    assert [(i["text"], i["done"]) for i in book.json("scratchpad", "list")] == [
        ("Fix 登录", False),
        ("New item", False),
    ]


def test_ticking_takes_the_first_that_fits_and_clearing_drops_nothing(book):
    for number in range(8):
        book.tool("scratchpad", action="add", text=f"Restart worker {number} in region {number}")
    for _ in range(7):
        book.tool("scratchpad", action="done", text="restart")
    assert "No item that is done" in book.tool("scratchpad", fails=True, action="undo", text="worker 7")
    assert book.tool("scratchpad", action="clear_done").endswith("reads:\n- [ ] Restart worker 7 in region 7")
    book.save("Deploys are on Mondays.")
    assert "Recovery ID" in book.tool("memory_forget", match="mondays")


@pytest.mark.parametrize("between", ["\n", "\r\n", "\r", "\u2028", "\n\u200b", "\n\ufeff", "\x85"])
def test_text_forges_no_stamp_and_no_item(book, between):
    text = between.join(["One", STAMP, "- [x] Two", STAMP.replace("2026", "HANDOFF 2026")])
    book.save(text, target="daily")
    book.save(text)
    book.tool("scratchpad", action="add", text=text)
    assert (len(book.texts()), len(book.texts("--long-term"))) == (1, 1)
    assert [item["done"] for item in book.json("scratchpad", "list")] == [False]


@given(
    st.lists(st.lists(st.sampled_from([STAMP, "a", "- b", "```", "\n", "\r\n", " ", "中"])).map("".join), max_size=4)
)
def test_any_entries_are_read_back_as_they_were_written(texts):
    log, entries = "\ufeff", [Entry(STAMP, escaped(text)) for text in texts if text.strip()]
    for entry in entries:
        grown = conform(log, appended(log, entry))
        assert grown.startswith(log)
        log = grown
    assert entries_of(log) == entries


@pytest.mark.parametrize(("arguments", "code", "told"), [
    (("journal", "add", " \u200b"),                        2, "no text"),
    (("journal", "add", "x", "--overwrite"),               2, "only ever added to"),
    (("journal", "add", f"The key is {token()}"),          1, "secret"),
    (("journal", "add", "word " * 21_000),                 1, "102400"),
    (("journal", "show", "2026-02-30"),                    2, "YYYY-MM-DD"),
    (("journal", "show", "../MEMORY"),                     2, "YYYY-MM-DD"),
    (("journal", "forget", " "),                           2, "no text"),
    (("journal", "forget", "x", "--long-term", "--date", "2026-03-01"), 2, "only one"),
    (("journal", "restore", "../../x"),                    1, "no recovery id"),
    (("scratchpad", "done", "nothing"),                    1, "No open item"),
    (("scratchpad", "add", f"rotate {token()}"),           1, "secret"),
])  # fmt: skip
def test_bad_input_changes_nothing(book, world, arguments, code, told):
    outcome = book.cli(*arguments)
    assert (outcome.code, told in outcome.err, tree(world.memory)) == (code, True, {})
    assert token().encode() not in world.state_bytes()
    assert book.json("status")["failed"] == 0


def test_standard_input_and_the_list_of_days(book, world):
    yesterday = date.today() - timedelta(1)
    write(world.memory, {f"daily/{yesterday}.md": "Then.\n", "daily/2026-13-45.md": "No day.\n"})
    assert book.cli("journal", "add", "-", stdin="\ufeff一\r\ntwo\r\n".encode()).code == 0
    assert "UTF-8" in book.cli("journal", "add", "-", stdin="日志".encode("gbk")).err
    assert (book.texts(), book.texts(str(yesterday))) == (["一\ntwo"], ["Then."])
    assert book.json("journal", "list") == [str(date.today()), str(yesterday)]
    assert book.json("journal", "status")["logs"] == 2


def test_a_log_that_cannot_be_read_is_neither_empty_nor_replaced(book, world):
    write(world.memory, {book.today: "旧的".encode("utf-16")})
    before = tree(world.memory)
    assert all("UTF-8" in book.cli("journal", *words).err for words in (["show"], ["add", "New."]))
    assert "UTF-8" in book.cli("context").out
    assert tree(world.memory) == before


@pytest.mark.parametrize(("add", "read"), [("journal", "show"), ("scratchpad", "list")])
def test_undo_takes_one_entry_from_a_file_that_has_grown(book, add, read):
    runs = [book.json(add, "add", text)["id"] for text in ("One.", "Two.", "Three.")]
    book.json("undo", runs[1])
    assert [entry["text"] for entry in book.json(add, read)] == ["One.", "Three."]
    book.json("undo", runs[0])
    assert [entry["text"] for entry in book.json(add, read)] == ["Three."]


def test_dreams_and_the_file_tools_leave_journals_alone_and_search_covers_them(book, world, model):
    book.save("Fixed the Kyocera driver.", target="daily")
    book.tool("scratchpad", action="add", text="Order toner")
    book.save("Deploys are on Mondays.")
    before = {path: world.text(path) for path in (book.today, "SCRATCHPAD.md")}
    model.will(
        [call("memory_write", path=book.today, content="x"), call("memory_delete", path="SCRATCHPAD.md", reason="x")]
    )
    assert [denial["rule"] for denial in book.json("dream", *MODEL)["denied"]] == ["write.journal"] * 2
    book.settings(profile="dreamward")
    assert "write.journal" in book.tool("memory_edit", fails=True, path=book.today, old="Fixed", new="Broke")
    assert {path: world.text(path) for path in before} == before
    assert [book.json("search", word)[0]["path"] for word in ("kyocera", "toner")] == list(before)


def test_off_it_says_how_to_switch_it_on_and_is_not_imported(book, world):
    book.settings(profile="dreamward", on=False)
    write(world.memory, {book.today: "Fixed the Kyocera driver.\n"})
    for words in (["journal", "show"], ["journal", "add", "x"], ["scratchpad", "list"], ["scratchpad", "clear"]):
        assert (outcome := book.cli(*words)).code == 2
        assert "config set journal.enabled true" in outcome.err
    code = (
        "import sys; from dreamward.cli.main import main; from dreamward.hosts.events.outlook import stamped_outlook\n"
        "main(['context']); main(['remember', 'Use pnpm.']); stamped_outlook('.', '')\n"
        "sys.exit(' '.join(name for name in sys.modules if '.journal' in name) or 0)"
    )
    done = subprocess.run([sys.executable, "-P", "-c", code], cwd=world.project, capture_output=True, text=True)
    assert (done.returncode, done.stderr, "Kyocera" in done.stdout) == (0, "", False)
