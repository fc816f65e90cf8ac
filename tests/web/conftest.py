import os

import pytest

from dreamward.memory.locations.project import Location
from support.browser import CHROMIUM, Client, chromium, serving


@pytest.fixture
def server(world):
    with serving(world.project, Location(world.memory, "named")) as server:
        yield server


@pytest.fixture
def client(server):
    return Client(server.link)


@pytest.fixture(scope="module")
def browser():
    if not os.environ.get("TEST_EVERYTHING"):
        pytest.importorskip("playwright")
        if not CHROMIUM:
            pytest.skip("needs chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, server):
    """Whatever a test does, no script fails, the browser refuses nothing, and nothing else is asked for."""
    faults = []
    with browser.new_context(base_url=server.link, locale="en-US") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "status of 4" in line.text or faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(server.link) or faults.append(request.url))
        yield page
    assert faults == []
