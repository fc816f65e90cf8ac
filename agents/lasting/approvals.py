"""What "yes, keep doing that" refers to, in the assistant's last message."""

from dataclasses import dataclass

from .cues import Cue, has_cjk, size
from .sentences import own_sentences

_OFFERS = Cue("signs", "offers")
_STANDING = Cue("signs", "standing")
_DID = Cue("signs", "did")
_QUESTION = Cue("signs", "question")
_SECRET = Cue("signs", "secret")


@dataclass(frozen=True)
class Approved:
    text: str
    plain: bool
    """Whether nothing else could have been meant."""


def standing_offer(answers: str) -> str:
    """What the assistant ended by offering to do for good, as an order; or nothing."""
    last = _last_sentences(answers)[-1:]
    return _as_order(last[0]) if last and _OFFERS(last[0]) and _STANDING(last[0]) else ""


def approved(remark: str, answers: str) -> Approved | None:
    """The person's remark, followed by the offer or deed that it most likely means."""
    sentences = _last_sentences(answers)
    if offer := standing_offer(answers):
        return Approved(_joined(remark, offer), plain=True)
    told = [sentence for sentence in sentences if not _QUESTION(sentence) and size(sentence) > 15]
    offers = [_as_order(sentence) for sentence in sentences[-1:] if _OFFERS(sentence)]
    meant = [sentence for sentence in told if _DID(sentence)] or offers or told
    if not meant:
        return None
    return Approved(_joined(remark, " ".join(meant[:2])), plain=len(meant) <= 2)


def _last_sentences(answers: str) -> list[str]:
    sentences = own_sentences(answers)[-30:]
    return [sentence.text for sentence in sentences if not _SECRET(sentence.text)]


def _as_order(offer: str) -> str:
    return _OFFERS.after(offer).rstrip("?？吗 ")


def _joined(remark: str, meant: str) -> str:
    return remark.rstrip(".!。！ ") + ("：" if has_cjk(remark) else ": ") + meant
