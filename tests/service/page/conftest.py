"""A real Chromium, from the PATH."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
_PATIENCE_MS = 30_000


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=_QUIET) as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens a URL. The test fails on a script's error, a breach of the page's policy, or a request outside `within`."""
    contexts, faults = [], []

    def opened(url, within=None, proxy=None, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.url.startswith(within or url) or faults.append(request.url))
        page.on("pageerror", faults.append)
        page.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        if proxy:
            page.route("**", proxy)
        page.goto(url, wait_until="commit")
        page.wait_for_selector(".leaflet-container")
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(visit, server):
    return visit(f"http://127.0.0.1:{server.port}/")
