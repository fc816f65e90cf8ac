"""Text as the page shows it: without secrets, without characters that hide, and as text."""

import re
from datetime import date, datetime

import regex
from markupsafe import Markup, escape

from ..policies.secrets.filter import redact
from ..settings.messages import say

_HIDING = regex.compile(r"(?V1)[\p{Cc}\p{Cf}\p{Cs}--[\n\t\u200c\u200d]]")


def unhidden(text: str) -> str:
    return _HIDING.sub(lambda found: ascii(found[0])[1:-1], text)


def shown(value: object) -> Markup:
    """Whatever a template prints comes through here."""
    if isinstance(value, Markup | int | float):
        return escape(value)
    return escape(unhidden(redact(str(value)).replace("\r\n", "\n")))


def prose(text: str) -> Markup:
    """A sentence whose `code` is set off."""
    return _with_code(shown(text))


def phrase(key: str, /, **values: object) -> Markup:
    """A message of the catalogue, by default of the page's own. For a `count` of 1, KEY_one serves if there is one."""
    key = key if "." in key else f"page.{key}"
    texts = {name: number(value) if isinstance(value, int) else shown(value) for name, value in values.items()}
    fields = {name: f"{{{name}}}" for name in values}
    singular = _said(f"{key}_one", fields) if values.get("count") == 1 else ""
    pattern = singular or say(key, **fields)
    return _with_code(escape(pattern)).format(**texts)


def label(group: str, name: str) -> str:
    """Our word for a name that may also be unknown to us, such as a helper's."""
    return _said(f"page.{group}_{name}", {}) or name


def number(value: int) -> str:
    return f"{value:,}"


def size(count: int) -> str:
    return f"{count} B" if count < 1000 else f"{count / 1000:,.1f} kB"


def dollars(cost: float) -> str:
    return f"${cost:,.2f}" if cost >= 0.01 or not cost else "<$0.01"


def day(when: float | date) -> str:
    when = when if isinstance(when, date) else date.fromtimestamp(when)
    if 0 <= (back := (date.today() - when).days) <= 1:
        return say("page.yesterday" if back else "page.today")
    if when.year != date.today().year:
        return when.isoformat()
    return say("page.date", month=say("page.months").split(",")[when.month - 1], day=when.day)


def clock(when: float) -> str:
    return f"{datetime.fromtimestamp(when):%H:%M}"


def _with_code(text: Markup) -> Markup:
    return Markup(re.sub("`([^`\n]+)`", r"<code>\1</code>", str(text)))


def _said(key: str, values: dict[str, str]) -> str:
    try:
        return say(key, **values)
    except KeyError:
        return ""
