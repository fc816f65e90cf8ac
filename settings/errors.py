"""The errors that people see. Each is one line from the catalogue, with the cause and the remedy."""

from .messages import say


class DreamwardError(Exception):
    """The work could not be done. During a run, it makes the run `failed`."""

    exit_code = 1
    retry_after = 0.0

    def __init__(self, message: str, /, **values: object) -> None:
        super().__init__(" ".join(say(message, **values).splitlines()))
        self.key = message


class CappedError(DreamwardError):
    """Today's cap is spent. The run is `skipped`, and its work stays to be done."""


class InputError(DreamwardError):
    """What was asked for makes no sense: a bad argument, setting or input file. No run starts."""

    exit_code = 2
