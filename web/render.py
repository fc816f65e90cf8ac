"""Filling a template, and what every page has around its view."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from ..jobs.reports.overview import MANY, moments
from ..memory.locations.registry import Projects
from ..memory.run import Run
from ..policies.secrets.filter import redact
from ..policies.writes import kind_of
from ..settings.messages import language, say
from . import text
from .diff import rows_of
from .visit import Page, Visit

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    finalize=text.shown,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"t": text.phrase, "label": text.label, "kind_of": kind_of, "rows_of": rows_of}
_TEMPLATES.filters |= {f.__name__: f for f in (text.prose, text.number, text.size, text.dollars, text.day, text.clock)}
_TEMPLATES.filters |= {"exact": escape, "capped": lambda count: f"{MANY - 1}+" if count >= MANY else count}


def render(visit: Visit, page: Page) -> str:
    def link(view: str, **values: object) -> Markup:
        return escape(visit.link(view, **{name: redact(str(value)) for name, value in values.items() if value}))

    links = {"link": link, "here": lambda **values: escape(visit.here(**values))}
    frame = {} if page.template == "dreams" else _frame(visit)  # that one is only a part of a page
    return _TEMPLATES.get_template(f"{page.template}.html").render(visit=visit, **links, **frame, **page.values)


def _frame(visit: Visit) -> dict[str, Any]:
    site, projects = visit.site, []
    for folder, dreaming in list(site.dreams.items()):
        key = next((key for key, scope in visit.scopes.items() if scope.memory.folder == folder), "")
        if key and dreaming.outcome and site.dreams.pop(folder, None):
            if isinstance(dreaming.outcome, Run):
                visit.tell_of(dreaming.outcome, say("page.dreamt"), key)
            else:
                visit.tell(dreaming.outcome, "bad")
    if visit.scopes:
        with Projects() as known:
            project = visit.workspace.project
            projects = sorted({*known.roots(), site.folder, project.start})
    notices, site.notices = site.notices, []
    waiting = len(moments(visit.scopes, "held", MANY))
    return {"language": language(), "notices": notices, "waiting": waiting, "projects": projects}
