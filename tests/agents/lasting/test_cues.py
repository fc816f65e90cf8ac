import re

import pytest

from dreamward.agents.lasting.cues import DATA, Cue, table

CUES = [Cue(file, name) for file in ("marks", "pastes", "signs") for name in table(file) if name != "words"]


@pytest.mark.parametrize("cue", CUES, ids=lambda cue: f"{cue.file}.{cue.name}")
def test_a_cue_agrees_with_its_examples(cue: Cue) -> None:
    entry = table(cue.file)[cue.name]
    assert [text for text in entry["yes"] if not cue(text)] == []
    assert [text for text in entry["no"] if cue(text)] == []


def test_every_cue_is_used() -> None:
    source = "".join(path.read_text(encoding="utf-8") for path in DATA.parent.glob("*.py"))
    assert {cue.name for cue in CUES} <= set(re.findall(r'"(\w+)"', source))
