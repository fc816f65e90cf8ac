"""The embedded driver on long, repetitive prompts: its time must grow with the length, and no faster."""

import sys
import time

from measure import report

from dreamward.agents.lasting.gate import worth_a_call
from dreamward.agents.lasting.pick import find_lasting
from dreamward.transcripts.turn import Turn

UNITS = ("a", " ", '" a', "<a>", "always, ", "以后", "- never x\n", "hi all\nthanks,\n\n")
SHORT, LONG = 25_000, 200_000


def seconds(length: int) -> float:
    start = time.process_time()
    for unit in UNITS:
        turn = Turn("1", unit * (length // len(unit)))
        find_lasting(turn)
        worth_a_call(turn)
    return time.process_time() - start


if __name__ == "__main__":
    seconds(100)  # loads the tables
    ratio = seconds(LONG) / seconds(SHORT)
    sys.exit(not report("time for 8 times the length", f"{ratio:.1f}", "at most 20", ratio <= 20))
