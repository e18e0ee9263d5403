import shutil
from pathlib import Path

import pytest

from tests.stores import store  # noqa: F401


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def report(store, browser, capsys):  # noqa: F811
    """Writes the store's report and opens it, with the network off. Any script error or request fails the test."""
    page = browser.new_page(offline=True, viewport={"width": 1400, "height": 900})
    page.set_default_timeout(60_000)
    problems = []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))

    def opened(*argv, address=""):
        capsys.readouterr()
        assert store.command("report", *argv) == 0
        page.goto("about:blank")
        page.goto(Path(capsys.readouterr().out.strip()).as_uri() + address)
        assert problems == []
        return page

    yield opened
    page.close()
    assert problems == []
