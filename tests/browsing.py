"""Real Chromium and a real server on the loopback address, for the tests of the report and the page."""

import os
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from lesionkit.web.server import listen, server_for, url_of

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
_PATIENCE_MS = 30_000


def installed(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{names[0]} is not on PATH")
    return path


@contextmanager
def chromium():
    path = installed(*_NAMES)
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_FLAGS)
        yield browser
        browser.close()


@contextmanager
def visiting(browser, url, **context):
    """A page that fails the test if a script throws, or if it asks for anything but its own site's files."""
    with browser.new_context(**{"viewport": {"width": 1440, "height": 900}, **context}) as session:
        page, faults = session.new_page(), []
        page.set_default_timeout(_PATIENCE_MS)
        own = (url.rpartition("/")[0], "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(url)
        yield page
        assert not faults


@contextmanager
def serving(app):
    server = server_for(app)
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        url = url_of(listener)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def screenshot(page, name):
    """Kept for looking at, if LESIONKIT_SCREENSHOTS names a folder."""
    if folder := os.environ.get("LESIONKIT_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"))
