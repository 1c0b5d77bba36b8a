import shutil

import pytest

from tests.repo import MACHINE_PATH, missing, numbered
from tests.web.served import Served, launch_chromium
from tests.web.steps import EDITED


@pytest.fixture
def changed(repo):
    repo.commit({"a.txt": numbered(80), "src/b.py": "x = 1\n", "same.txt": numbered(3)})
    repo.write("a.txt", numbered(80, **EDITED))
    repo.write("src/b.py", "x = 2\n")
    return repo


@pytest.fixture
def serve(repo):
    """Starts `review-lsp web` in the repository."""
    started = []

    def start(*options, at=repo, **environment):
        started.append(Served(at, *options, **environment))
        return started[-1]

    yield start
    for served in started:
        served.stop()


# By module, because Playwright's event loop would stand in the way of other tests' loops.
@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium", path=MACHINE_PATH):
        missing("Chromium")
    with launch_chromium() as chromium:
        yield chromium


@pytest.fixture
def browse(serve, browser):
    """Opens the page in Chromium. A script's error, a broken policy or a request to another host fails the test."""
    contexts, faults = [], []

    def open_page(address="/", served=None, path=None, **options):
        served = served or serve()
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options}))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(served.origin) or faults.append(request.url))
        page.goto(served.link(address, **{"path": path} if path else {}))
        page.wait_for_selector("body[data-ready] #bar .scope")
        page.served = served
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
