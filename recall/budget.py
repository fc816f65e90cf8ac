"""Cutting text down to so many characters and lines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from ..settings.messages import say
from .parts import harmless


@dataclass(frozen=True)
class Budget:
    size: int
    lines: int
    keeps: Literal["start", "end", "both"]
    between: str = "\n\n"
    in_bytes: bool = False

    def cut(self, blocks: Sequence[str]) -> str:
        """As much as fits, redacted and inert. A block is redacted whole, and only those that may show are."""
        text, mark = harmless(self.between.join(self._may_show(blocks))).strip("\n"), say("journal.left_out")
        if self._size_of(text) <= self.size and text.count("\n") < self.lines:
            return text
        ends = 2 if self.keeps == "both" else 1
        size, lines = (self.size - self._size_of(mark)) // ends - 1, (self.lines - 1) // ends
        kept = [mark]
        if self.keeps != "end":
            kept.insert(0, self._start(text, size, lines))
        if self.keeps != "start":
            kept.append(self._start(text[::-1], size, lines)[::-1])
        return "\n".join(kept)

    def _may_show(self, blocks: Sequence[str]) -> Sequence[str]:
        head, tail = self._enough(blocks), self._enough(reversed(blocks))[::-1]
        if self.keeps == "start":
            return head
        if self.keeps == "end":
            return tail
        return head + tail if len(head) + len(tail) < len(blocks) else blocks

    def _enough(self, blocks: Iterable[str]) -> list[str]:
        """Twice the budget, so that what is left out is noticed."""
        taken, size = [], 0
        for block in blocks:
            taken.append(block)
            size += len(block)
            if size > 2 * self.size:
                break
        return taken

    def _start(self, text: str, size: int, lines: int) -> str:
        """Whole lines, unless that would waste half of the room."""
        text = "\n".join(text.split("\n", lines)[:lines])
        if self._size_of(text) <= size:
            return text
        text = text.encode()[:size].decode(errors="ignore") if self.in_bytes else text[:size]
        whole = text.rpartition("\n")[0]
        return whole if len(whole) * 2 > len(text) else text

    def _size_of(self, text: str) -> int:
        return len(text.encode()) if self.in_bytes else len(text)
