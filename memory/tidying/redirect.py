"""Links to a memory that was merged or renamed follow it."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from ...policies.writes import kind_of
from ..draft import Draft
from ..format.links import LINK, WIKI_LINK, link_to, links_in
from ..format.topic import parse


def redirected(draft: Draft, heirs: Mapping[str, str]) -> dict[str, str]:
    """The new text of each file, an index included, that links to one of the paths that `heirs` maps."""
    if not heirs:
        return {}
    taken = {name for path, text in draft.topics().items() for name in _names(path, text)}
    by_name = {name: heir for old, heir in heirs.items() for name in _names(old, draft.base.files.get(old, "")) - taken}
    texts = {}
    for path, text in draft.files.items():

        def wiki(link: re.Match[str]) -> str:
            heir = by_name.get(link[1])
            return f"[[{PurePosixPath(heir).stem}{link[2] or ''}]]" if heir else link[0]

        def markdown(link: re.Match[str], path: str = path) -> str:
            heir = next((heirs.get(found.path) for found in links_in(link[0], path)), None)
            return link_to(link[1], "../" * path.count("/") + heir) if heir else link[0]

        is_editable = draft.run.by_person or not (kind_of(path) == "journal" or parse(text).pinned)
        if is_editable and (new := LINK.sub(markdown, WIKI_LINK.sub(wiki, text))) != text:
            texts[path] = new
    return texts


def _names(path: str, text: str) -> set[str]:
    return {PurePosixPath(path).stem, parse(text).get("name")}
