"""What an allowed command becomes: argument vectors, with the role of every word known. No text is left to parse."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Joint = Literal[";", "&&", "||"]
Errors = Literal["show", "drop", "merge"]


@dataclass(frozen=True)
class Operand:
    role: str
    """One of the roles that `programs.toml` explains."""
    word: str
    path: Path | None = None
    """The real, checked path that it names."""


@dataclass(frozen=True)
class Flag:
    name: str
    value: Operand | None = None
    attached: bool = False
    """Whether the program takes the value only in the same word."""

    def words(self, value: str | None = None) -> list[str]:
        """One spelling, which the program cannot read in any other way than the policy did."""
        if self.value is None:
            return [self.name]
        value = self.value.word if value is None else value
        if self.name.startswith("--"):
            return [f"{self.name}={value}"]
        return [self.name + value] if self.attached else [self.name, value]


@dataclass(frozen=True)
class Stage:
    """One program of a pipeline."""

    rule: str
    words: tuple[str, ...]
    """The words as bash would have passed them."""
    flags: tuple[Flag, ...]
    operands: tuple[Operand, ...]
    cwd: Path
    stdin: Operand | None = None
    errors: Errors = "show"

    def has(self, *names: str) -> bool:
        return any(flag.name in names for flag in self.flags)

    def values(self, *names: str) -> list[str]:
        return [flag.value.word for flag in self.flags if flag.value and flag.name in names]


@dataclass(frozen=True)
class Step:
    joint: Joint
    """How it is joined to the step before."""
    stages: tuple[Stage, ...]


Plan = tuple[Step, ...]
