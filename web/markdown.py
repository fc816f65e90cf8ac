"""A memory's Markdown as HTML. Its HTML stays text, an image is only a link, and links lead to memories or the web."""

import re
from collections.abc import Callable

from linkify_it import LinkifyIt
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from ..memory.format.links import WIKI_LINK, links_in
from .text import unhidden

_WEB = re.compile(r"(?i)https?://[^/\\]|mailto:")


def _wiki_link(state: StateInline, silent: bool) -> bool:
    if state.linkLevel or not (found := WIKI_LINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("link_open", "a", 1).meta["name"] = found[1].strip()
        state.push("text", "", 0).content = (found[2] or "").partition("|")[2] or found[1]
        state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


_PARSER = MarkdownIt("js-default", {"html": False, "linkify": True})
_PARSER.linkify = LinkifyIt(options={"fuzzy_link": False, "fuzzy_email": False})  # `setup.py` is no address
_PARSER.inline.ruler.before("link", "wiki_link", _wiki_link)


def to_html(markdown: str, file: str, link_to: Callable[[str], str]) -> Markup:
    """`markdown` is redacted already. `link_to` gives the address of another memory."""
    tokens = _PARSER.parse(markdown)
    for token in tokens:
        token.attrs.pop("style", None)  # a column's alignment, which the content security policy would refuse
        if token.type.startswith("heading_"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        if token.children:
            token.children = [part for child in token.children for part in _without_image(child)]
            for link in (child for child in token.children if child.type == "link_open"):
                _aim(link, file, link_to)
    return Markup(unhidden(_PARSER.renderer.render(tokens, _PARSER.options, {})))


def _without_image(token: Token) -> list[Token]:
    if token.type != "image":
        return [token]
    words = Token("text", "", 0, content=token.content or str(token.attrs["src"]))
    return [Token("link_open", "a", 1, {"href": token.attrs["src"]}), words, Token("link_close", "a", -1)]


def _aim(link: Token, file: str, link_to: Callable[[str], str]) -> None:
    target = str(link.attrs.get("href", ""))
    path = link.meta.get("name") or next((found.path for found in links_in(f"[](<{target}>)", file)), "")
    if _WEB.match(target):
        link.attrs = {"href": target, "title": target, "rel": "noreferrer noopener", "target": "_blank"}
    else:
        link.attrs = {"href": link_to(path)} if path else {}
