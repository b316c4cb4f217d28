"""The pages, in one headless Chromium, at a desktop's size and a phone's."""

import os
import shutil

import pytest

from tests.slow.browser.pages import DESKTOP, PHONE, Server

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="package")
def browser():
    from playwright.sync_api import expect, sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        yield playwright.chromium.launch(executable_path=program, args=FLAGS, chromium_sandbox=not is_root)


@pytest.fixture
def new_page(browser):
    """A page with storage of its own. It must raise no error, open no dialog and reach no other host."""
    contexts, errors = [], []

    def new(viewport=DESKTOP):
        contexts.append(context := browser.new_context(viewport=viewport))
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: errors.append(dialog.message))
        page.on(
            "request",
            lambda request: (
                request.url.startswith(("http://127.0.0.1", "data:", "file:")) or errors.append(request.url)
            ),
        )
        return page

    yield new
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def page(request, new_page):
    return new_page(request.param)


@pytest.fixture
def server(tmp_path, one_deal):
    yield (server := Server(tmp_path))
    server.stop()
