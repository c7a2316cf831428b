"""Start the installed Chromium or, with `PAGE_BROWSER=firefox`, the installed Firefox."""

import os
import shutil
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Browser, BrowserContext, Playwright

NAME = os.environ.get("PAGE_BROWSER", "chromium")
_COMMANDS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox", "firefox-esr")}
EXECUTABLE = next(filter(None, map(shutil.which, _COMMANDS[NAME])), None)

_LAUNCH: dict[str, Any] = {
    "chromium": {"args": ["--disable-gpu", "--disable-quic"]},
    "firefox": {"channel": "moz-firefox"},  # a stock Firefox, driven by WebDriver BiDi
}[NAME] | {"executable_path": EXECUTABLE}
CONTEXT: dict[str, Any] = {"viewport": {"width": 1440, "height": 900}}


def chromium_only(needs: str) -> pytest.MarkDecorator:
    return pytest.mark.skipif(NAME != "chromium", reason=f"only Chromium can be driven to {needs}")


def launch(playwright: Playwright) -> Browser:
    return playwright[NAME].launch(**_LAUNCH)


def launch_on(playwright: Playwright, profile: Path) -> BrowserContext:
    """A browser that keeps its storage in `profile`, as a user's does."""
    return playwright[NAME].launch_persistent_context(profile, **_LAUNCH, **CONTEXT)
