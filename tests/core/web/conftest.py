import os
import shutil

import pytest

from helpers import Server, write_csv

PATIENCE_MS = 60_000 if os.environ.get("CI") else 20_000
_NO_NETWORK = ["--disable-background-networking", "--disable-component-update", "--no-first-run", "--disable-sync"]


@pytest.fixture
def serve():
    servers = []

    def serve(*arguments):
        servers.append(Server(*arguments))
        return servers[-1]

    yield serve
    for server in servers:
        server.kill()


@pytest.fixture(scope="module")
def serve_shared(tmp_path_factory):
    """Serves a table to all tests of a module, since starting a server takes longer than most tests."""
    servers = []

    def serve_shared(table, *arguments):
        folder = tmp_path_factory.mktemp("shared")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SUFFICE_CACHE", str(folder / "cache"))
            servers.append(Server(write_csv(folder / "rows.csv", table), *arguments))
        return servers[-1]

    yield serve_shared
    for server in servers:
        server.kill()


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        assert not os.environ.get("CI"), "In CI the browser tests must run. Install Chromium."
        pytest.skip("no Chromium on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_NO_NETWORK)
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser):
    """Opens tabs of one window. A script error, a dialog or a request to anywhere else fails the test."""
    context, surprises = browser.new_context(ignore_https_errors=True), []
    context.set_default_timeout(PATIENCE_MS)

    def open_page(server, address=None, width=None):
        page = context.new_page()
        if width:
            page.set_viewport_size({"width": width, "height": 768 if width > 800 else 640})
        page.on("pageerror", surprises.append)
        page.on("dialog", surprises.append)
        page.on("request", lambda request: "//127.0.0.1:" in request.url or surprises.append(request.url))
        page.goto(address or server.address)
        return page

    yield open_page
    context.close()
    assert surprises == []


@pytest.fixture(params=[320, 1366])
def width(request):
    return request.param
