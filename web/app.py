"""The routes. Getting a view shows it, and posting to it does what the form's `do` names."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ..agents.workspace import Project, workspace_at
from ..jobs.failures import as_known
from ..jobs.reports.overview import all_scopes
from ..policies.verdict import Denied
from ..settings.errors import DreamwardError, InputError
from ..settings.layers import configured_language
from ..settings.messages import language, use_language
from .render import render
from .views import imports, journal, loaded, memories, overview, policy, runs, settings
from .visit import Action, Page, Site, View, Visit

VIEWS: dict[str, View] = {
    "": overview.overview,
    "review": runs.review,
    "activity": runs.activity,
    "run": runs.run,
    "dreams": runs.dreams,
    "memories": memories.memories,
    "memory": memories.memory,
    "edit": memories.editor,
    "loaded": loaded.loaded,
    "policy": policy.policy,
    "journal": journal.journal,
    "settings": settings.settings,
    "import": imports.form,
}
ACTIONS: dict[str, Action] = {
    "approve": runs.approve,
    "reject": runs.reject,
    "undo": runs.undo,
    "dream": runs.dream,
    "remember": memories.remember,
    "save": memories.save,
    "pin": memories.pin,
    "forget": memories.forget,
    "check": policy.policy,
    "log": journal.log,
    "scratch": journal.scratch,
    "tick": journal.tick,
    "switch": journal.switch,
    "card": journal.card,
    "resolve": journal.resolve,
    "inherit": journal.inherit,
    "set": settings.save,
    "share": settings.share,
    "preview": imports.preview,
    "import": imports.confirm,
}
KNOWN_ERRORS = (DreamwardError, Denied, OSError, sqlite3.Error)


def application(site: Site) -> Starlette:
    async def respond(request: Request) -> Response:
        fields = parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True)
        form = {name: text.replace("\r\n", "\n") for name, text in fields if request.method == "POST"}
        visit = Visit(site, request.path_params.get("view", ""), dict(request.query_params), form)
        _speak(request.headers.get("accept-language", ""))
        return await run_in_threadpool(_answer, visit)

    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return Starlette(routes=[static, *(Route(path, respond, methods=["GET", "POST"]) for path in ("/", "/{view}"))])


def _speak(browsers: str) -> None:
    """Unless a language is set, Chinese in either the locale or the browser chooses it."""
    use_language(code := configured_language())
    use_language("zh" if code == "auto" and browsers.lower().startswith("zh") else language())


def _answer(visit: Visit) -> Response:
    try:
        with _opened(visit):
            answer = _acted(visit) if visit.form else _shown(visit)
            return RedirectResponse(answer, 303) if isinstance(answer, str) else _html(visit, answer)
    except KNOWN_ERRORS as error:
        visit.scopes = {}
        return _html(visit, _problem(error, 400))


@contextmanager
def _opened(visit: Visit) -> Iterator[None]:
    """Settings and folders are read anew for each request, as others change them too."""
    project = Project.at(visit.query.get("project", "").replace("\0", "?") or visit.site.folder)
    named = visit.site.named if project.start == visit.site.folder else None
    with (
        workspace_at(project, named or project.locate()) as workspace,
        all_scopes(workspace, visit["scope"]) as visit.scopes,
    ):
        yield


def _shown(visit: Visit) -> Page:
    try:
        if visit.view not in VIEWS:
            raise InputError("page.no_view")
        return VIEWS[visit.view](visit)
    except KNOWN_ERRORS as error:
        return _problem(error, 404 if isinstance(error, InputError) else 409)


def _acted(visit: Visit) -> Page | str:
    if visit["do"] not in ACTIONS:
        raise InputError("page.no_view")
    try:
        return ACTIONS[visit["do"]](visit) or visit.here()
    except KNOWN_ERRORS as error:
        visit.tell(_words(error), "bad")
        visit.form = {name: text for name, text in visit.form.items() if name != "scope"}  # that was the action's
        return _shown(visit)  # without a redirect, so that what was typed is still there


def _problem(error: Exception, status: int) -> Page:
    return Page("problem", {"problem": _words(error)}, status)


def _words(error: Exception) -> str:
    return str(error if isinstance(error, Denied) else as_known(error))


def _html(visit: Visit, page: Page) -> Response:
    return HTMLResponse(render(visit, page).encode(errors="replace"), page.status)
