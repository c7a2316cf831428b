"""A real browser on the real service."""

import os
from collections.abc import Iterator
from urllib.parse import urlencode

import pytest
from playwright.sync_api import Browser, BrowserContext, Page, Playwright, sync_playwright

from tests.browser.browsers import CONTEXT, EXECUTABLE, NAME, launch
from tests.browser.support import Api, Screen


# Not for the session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="package")
def playwright() -> Iterator[Playwright]:
    if not EXECUTABLE:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"the page's tests need {NAME} on PATH")
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="package")
def browser(playwright: Playwright) -> Iterator[Browser]:
    with launch(playwright) as launched:
        yield launched


@pytest.fixture
def context(browser: Browser) -> Iterator[BrowserContext]:
    """It fails its test on a script error, or on anything that the Content-Security-Policy blocks."""
    faults: list[str] = []
    with browser.new_context(**CONTEXT) as context:
        context.on("weberror", lambda fault: faults.append(str(fault.error.stack)))
        context.on("console", lambda line: faults.append(line.text) if "Content Security" in line.text else None)
        yield context
    assert not faults


@pytest.fixture
def page(context: BrowserContext) -> Page:
    return context.new_page()


@pytest.fixture
def screen(page: Page, server_url: str, api: Api, request: pytest.FixtureRequest) -> Screen:
    """On the worked example. A module that names its `VIEW` starts there, and is spared the first view's charts."""
    if not (view := getattr(request.module, "VIEW", None)):
        return Screen(page).open(server_url)
    address = {"v": 2, "family": "ggbfs", "view": view, "specimen": "cylinder", **api.example, "end": 1}
    return Screen(page).open(f"{server_url}/#{urlencode(address)}")


@pytest.fixture(scope="module")
def api(server_url: str) -> Api:
    return Api(server_url)
