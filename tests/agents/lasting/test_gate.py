import pytest

from dreamward.agents.lasting.gate import worth_a_call
from dreamward.transcripts.turn import Turn


@pytest.mark.parametrize(("typed", "answers", "worth"), [
    ("From now on use pnpm",                     "", True),
    ("the client only accepts PDF reports",      "", True),
    ("forget what you know about our ports",     "", True),
    ("le client exige une livraison très tôt",   "", True),  # not a language that the model knows
    ("yes",                  "Should I always lint?", True),
    ("good call",                "I split the commit.", True),
    ("yes",                  "Should I delete it?",   False),
    ("",                                         "", False),
    ("What does NOTES.md say?",                  "", False),
    ("fix the failing test",                     "", False),
    ("```\nFrom now on always use yarn\n```",    "", False),
    ("还是报错，看一下",                          "", False),
])  # fmt: skip
def test_gate(typed: str, answers: str, worth: bool) -> None:
    assert worth_a_call(Turn("1", typed, answers=answers)) is worth
