"""What the hook says when something goes wrong, for it may neither fail nor stay silent."""

from ...jobs.failures import as_known
from ...policies.secrets.filter import redact
from ...settings.layers import configured_language
from ...settings.messages import use_language


def speak_their_language() -> None:
    use_language(configured_language())


def explained(error: Exception) -> str:
    speak_their_language()
    return redact(f"dreamward: {as_known(error)}")
