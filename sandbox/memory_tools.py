"""The `memory_*` tools. They work on the draft, and never touch the disk."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..memory.draft import Draft
from ..memory.format.index import hook_of
from ..memory.format.lines import plain
from ..memory.format.statements import shorten
from ..memory.format.topic import carry_fields, parse, quote_risky_values
from ..memory.likeness.similar import nearest_files
from ..policies.quotes import find_quote
from ..policies.secrets.filter import redact
from ..policies.verdict import Denied
from ..policies.writes import check_helper_text, check_secrets_stay_hidden, is_blank, kind_of
from ..settings.messages import say

MAX_LISTED = 100
MAX_FOUND = 10


@dataclass(frozen=True)
class Said:
    """One message of the person's."""

    typed: str
    sources: tuple[str, ...]
    """What may back a statement that quotes it: their own words in it, and the reply that it answers."""


class MemoryTools:
    def __init__(self, draft: Draft, said: Sequence[Said] | None) -> None:
        self._draft, self._said = draft, said

    def list(self) -> str:
        paths = sorted(self._draft.files, key=lambda path: (kind_of(path) != "index", path))
        lines = [self._line(path) for path in paths[:MAX_LISTED]]
        if len(paths) > MAX_LISTED:
            lines.append(say("tools.more", count=len(paths) - MAX_LISTED))
        return "\n".join(lines) or say("read.nothing")

    def read(self, path: str) -> str:
        return plain(self._draft.read(path))

    def search(self, query: str) -> str:
        """A match on the words of a secret would confirm a guess. So what is found is redacted, and tried again."""
        texts = self._draft.topics()
        while True:
            found = {path: redact(texts[path]) for path in nearest_files(texts, query, MAX_FOUND)}
            if all(text == texts[path] for path, text in found.items()):
                return "\n".join(map(self._line, found)) or say("read.nothing")
            texts |= found

    def write(self, path: str, content: str, quote: str = "") -> str:
        path = self._draft.path(path)
        if is_blank(content):
            raise Denied("write.empty", path=path)
        check_helper_text(path, self._draft.base.files.get(path, ""), content)
        old = self._draft.files.get(path, "")
        return self._stage(path, carry_fields(old, content) if kind_of(path) == "memory" else content, quote)

    def edit(self, path: str, old: str, new: str, quote: str = "") -> str:
        text, old = self.read(path), plain(old)
        # Counted first in what the helper can see, so that guessing at a hidden secret tells it nothing.
        for count in (redact(text).count(old), text.count(old)):
            if count != 1 or not old:
                raise Denied("write.no_match", path=path, count=count)
        path, text = self._draft.path(path), text.replace(old, plain(new))
        if is_blank(text) and kind_of(path) == "memory":
            raise Denied("write.empty", path=path)
        check_helper_text(path, self._draft.base.files.get(path, ""), text)
        return self._stage(path, text, quote)

    def delete(self, path: str, reason: str) -> str:
        path = self._draft.check_delete(path)
        if not reason.strip():
            raise Denied("write.no_reason", path=path)
        self._draft.delete(path, shorten(redact(reason.encode(errors="replace").decode()), 500))
        return say("tools.staged", op="delete", path=path)

    def _stage(self, path: str, text: str, quote: str) -> str:
        said = None
        if self._said is not None:
            said = self._said[find_quote(quote, [one.typed for one in self._said])]
        old = self._draft.files.get(path, "")
        check_secrets_stay_hidden(old, text)
        self._draft.write(path, quote_risky_values(old, text))
        if said:
            self._draft.cite(path, redact(quote.strip()))
        if evidence := self._draft.evidence:
            evidence.written[path] = self._draft.files[path]
            evidence.said.setdefault(path, []).extend(said.sources if said else ())
        return say("tools.staged", op="update" if path in self._draft.base.files else "create", path=path)

    def _line(self, path: str) -> str:
        text = self._draft.files[path]
        kind = kind_of(path)
        if kind != "memory":
            return f"{path} ({kind})"
        topic = parse(text)
        label = shorten(redact(topic.get("type")), 20) or "-"
        if topic.pinned:
            label += ", pinned"
        return f"{path} ({label}): {hook_of(text)}"
