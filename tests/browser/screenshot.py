"""Retake the README's picture of the page: `python -m tests.browser.screenshot`."""

from playwright.sync_api import sync_playwright

from tests.browser.browsers import launch
from tests.browser.support import ROOT, Screen, generated_tests
from tests.servers import serving

if __name__ == "__main__":
    with serving() as server, sync_playwright() as playwright, launch(playwright) as browser:
        screen = Screen(browser.new_page(viewport={"width": 1440, "height": 980})).open(server.url)
        screen.enter("Mix name", "Slag mix for a pier")
        screen.enter("Age to reach", 15, "#ages")
        screen.add_tests(generated_tests())
        screen.correct("Plant name", "Generated example")
        screen.view("Predict")
        screen.page.screenshot(path=ROOT / "docs" / "images" / "page.png")
