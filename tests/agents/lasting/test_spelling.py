import pytest

from dreamward.agents.lasting.spelling import respelt


@pytest.mark.parametrize(("typed", "read"), [
    ("remeber we use uv",      "remember we use uv"),  # a letter missing
    ("allways lint",           "always lint"),  # added
    ("in the futire, ask",     "in the future, ask"),  # wrong
    ("goign forward, rebase",  "going forward, rebase"),  # swapped
    ("form now on use tabs",   "from now on use tabs"),
    ("已后都用中文",            "以后都用中文"),
])  # fmt: skip
def test_a_slip_is_put_right(typed: str, read: str) -> None:
    assert respelt(typed) == read


@pytest.mark.parametrize("typed", [
    "From now on it remembers the futures",
    "memoize it wherever you can",
    "rename `remeber` and src/futur.py",
    "we have the form now on staging",
    "there is a form no one uses",
])  # fmt: skip
def test_other_words_are_left(typed: str) -> None:
    assert respelt(typed) == typed
