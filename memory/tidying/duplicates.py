"""Whether two files with one body are one memory. A body such as "Ask Ana first" may mean what its description says."""

from ..format.labels import says_more
from ..format.statements import identity
from ..format.topic import BOOKKEEPING, carry_fields, parse, set_field
from ..meaning.lexicon import rivals_of
from ..meaning.reading import read
from ..meaning.word import EXACT


def merged(kept: str, copy: str) -> str:
    """`kept` with the keys and the description of `copy`, or nothing if both files have to stay."""
    ours, theirs = parse(kept), parse(copy)
    keys = {field.key for field in theirs.fields} - {"name", "description", *BOOKKEEPING}
    if theirs.pinned or any(ours.field(key) and ours.get(key) != theirs.get(key) for key in keys):
        return ""
    one, other = ours.get("description"), theirs.get("description")
    is_news = identity(other) not in identity(f"{one}\n{ours.body}")
    if is_news and one and _tell_apart(one, other, ours.body):
        return ""
    if ours.pinned:
        return "" if is_news or not all(map(ours.field, keys)) else kept
    return carry_fields(copy, set_field(kept, "description", f"{one}; {other}") if is_news and one else kept)


def _tell_apart(one: str, other: str, body: str) -> bool:
    def has_own(description: str, rest: str) -> bool:
        pool = read(f"{rest}\n{body}").gives
        words = [word for word in read(description).words if not word.share_in(pool)]
        return any(word.kind in EXACT or rivals_of(word.senses) & pool for word in words)

    telling = [word for word in read(body).words if word.is_specific]
    is_stub = len(telling) < 2 and not read(body).asserts and not any(word.kind in EXACT for word in telling)
    is_claim = read(other).asserts and says_more(other, f"{one}\n{body}")
    return is_stub or is_claim or (has_own(one, other) and has_own(other, one))
