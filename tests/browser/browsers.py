"""Start the installed Chromium or, with `PAGE_BROWSER=firefox`, the installed Firefox."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest
from playwright.sync_api import Browser, BrowserContext, Locator, Playwright

NAME = os.environ.get("PAGE_BROWSER", "chromium")
_COMMANDS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox", "firefox-esr")}
EXECUTABLE = next(filter(None, map(shutil.which, _COMMANDS[NAME])), None)

_DOWNLOADS = TemporaryDirectory()
_LAUNCH: dict[str, Any] = {
    "chromium": {"args": ["--disable-gpu", "--disable-quic"]},
    "firefox": {"channel": "moz-firefox", "downloads_path": _DOWNLOADS.name},  # a stock one, by WebDriver BiDi
}[NAME] | {"executable_path": EXECUTABLE}
CONTEXT: dict[str, Any] = {"viewport": {"width": 1440, "height": 900}}


def chromium_only(needs: str) -> pytest.MarkDecorator:
    return pytest.mark.skipif(NAME != "chromium", reason=f"only Chromium can be driven to {needs}")


def launch(playwright: Playwright) -> Browser:
    return playwright[NAME].launch(**_LAUNCH)


def launch_on(playwright: Playwright, profile: Path) -> BrowserContext:
    """A browser that keeps its storage in `profile`, as a user's does."""
    return playwright[NAME].launch_persistent_context(profile, **_LAUNCH, **CONTEXT)


def download(control: Locator) -> tuple[str, bytes]:
    """The name and content of the file that a click on `control` saves."""
    if NAME == "chromium":
        with control.page.expect_download() as started:
            control.click()
        return started.value.suggested_filename, Path(started.value.path()).read_bytes()
    control.click()  # Firefox saves the file, but does not tell Playwright
    for _ in range(200):
        control.page.wait_for_timeout(100)
        files = list(Path(_DOWNLOADS.name).iterdir())
        if len(files) == 1 and files[0].suffix != ".part" and (content := files[0].read_bytes()):
            files[0].unlink()
            return files[0].name, content
    pytest.fail("nothing was downloaded")
