"""The errors that people see. Each is one line from the catalogue, with the cause and the remedy."""

import re

from .messages import CATALOGUE, say


class DreamwardError(Exception):
    """The work could not be done. Its text names the cause and the remedy. During a run, it makes the run "failed".

    key: A short name of the cause, such as "model.bad_key", for logs and metrics. A later release may change it.
    """

    key = ""

    def __init__(self, message: str, /, **values: object) -> None:
        # Anything but a key is text already: an application's own, in its tests, or ours, unpickled.
        key = re.fullmatch(r"([a-z_]+)\.[A-Za-z0-9_.-]+", message)
        if key and (CATALOGUE / f"{key[1]}.toml").is_file():
            self.key, message = message, say(message, **values)
        super().__init__(" ".join(message.splitlines()))


class CappedError(DreamwardError):
    """Today's cap is spent. The run is `skipped`, and its work stays to be done."""


class ProviderError(DreamwardError):
    """The model's provider did not answer as it should."""

    retry_after = 0.0
    """Seconds for which it asked to be left alone."""


class InputError(DreamwardError):
    """What was asked for makes no sense: a bad argument, setting or input file. No run starts."""
