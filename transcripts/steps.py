"""A conversation as steps that belong to no host, and the turns that they add up to."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from .commands import OUR_COMMAND
from .log import Line, Log
from .turn import Turn


@dataclass(frozen=True)
class Prompt:
    """A message in the person's place. It ends the turn before it, and opens one if they typed any of it."""

    id: str
    typed: str
    time: datetime | None
    line: tuple[int, int, str] = (0, 0, "")
    """Its number, its offset, and what a reader that begins there must know."""

    def is_new(self, handled: Container[str]) -> bool:
        return bool(self.typed) and not OUR_COMMAND.match(self.typed) and self.id not in handled


@dataclass(frozen=True)
class Work:
    """Something that the assistant said or did."""

    text: str = ""
    call: str = ""
    wrote: tuple[str, ...] = ()


@dataclass(frozen=True)
class Mode:
    """A turn has the mode in force when the assistant starts on it. Hosts log it before or after the prompt."""

    is_read_only: bool


@dataclass(frozen=True)
class Rewind:
    prompts: int


class Start:
    """The host starts the assistant anew, which may be for something other than a prompt."""


Step = Prompt | Work | Mode | Rewind | Start


@dataclass
class _Exchange:
    prompt: Prompt
    answers: str
    is_read_only: bool
    answers_time: datetime | None
    work: list[Work] = field(default_factory=list)

    def turn(self, conversation: str) -> Turn:
        return Turn(
            id=self.prompt.id,
            typed=self.prompt.typed,
            conversation=conversation,
            time=self.prompt.time,
            answers=self.answers,
            reply="\n\n".join(step.text for step in self.work if step.text),
            calls=tuple(step.call for step in self.work if step.call),
            wrote=tuple(dict.fromkeys(path for step in self.work for path in step.wrote if path)),
            is_read_only=self.is_read_only,
            answers_time=self.answers_time,
        )


def placed(steps: Iterable[Step], log: Log, line: Line, carried: str = "") -> Iterator[Step]:
    for step in steps:
        if isinstance(step, Prompt):
            log.prompts.add(step.id)
            step = replace(step, line=(line.number, line.offset, carried))
        yield step


def assemble(steps: Iterable[Step], log: Log, conversation: str, handled: Container[str]) -> Iterator[Turn]:
    """The turns that still stand and are not yet handled."""
    talk = _Talk(handled)
    for step in steps:
        talk.take(step)
    log.is_read_only = talk.is_read_only
    if talk.rewound:
        log.note("rewound", count=talk.rewound)
    for exchange in talk.exchanges:
        if exchange.prompt.is_new(()):
            log.mark(exchange.prompt.id, *exchange.prompt.line)
    new = {exchange.prompt.id: exchange for exchange in talk.exchanges if exchange.prompt.is_new(handled)}
    return (exchange.turn(conversation) for exchange in new.values())


@dataclass
class _Talk:
    """A conversation after the steps so far."""

    handled: Container[str]
    exchanges: list[_Exchange] = field(default_factory=list)
    current: _Exchange | None = None
    """The new turn that the assistant is working on."""
    last_text: str = ""
    last_time: datetime | None = None
    """Of the prompt to which `last_text` replied."""
    is_read_only: bool = False
    rewound: int = 0
    """How many new turns were taken back."""

    def take(self, step: Step) -> None:
        match step:
            case Prompt():
                self.exchanges.append(_Exchange(step, self.last_text, self.is_read_only, self.last_time))
                self.current = self.exchanges[-1] if step.is_new(self.handled) else None
            case Work():
                self._work(step)
            case Mode():
                self.is_read_only = step.is_read_only
                if self.current and not self.current.work:
                    self.current.is_read_only = step.is_read_only
            case Rewind():
                self._rewind(step.prompts)
            case Start():
                self.current = None

    def _work(self, step: Work) -> None:
        self.last_text = step.text or self.last_text
        if step.text and self.exchanges:
            self.last_time = self.exchanges[-1].prompt.time or self.last_time
        if self.current:
            self.current.work.append(step)

    def _rewind(self, prompts: int) -> None:
        self.current = None
        for _ in range(min(prompts, len(self.exchanges))):
            dropped = self.exchanges.pop()
            self.last_text, self.last_time = dropped.answers, dropped.answers_time
            if dropped.prompt.is_new(self.handled):
                self.rewound += 1
