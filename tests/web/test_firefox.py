"""The round in real Firefox. Playwright drives only its own build of it, so these use Selenium."""

import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.agents.fake_agent import FakeAgent
from tests.repo import MACHINE_PATH, missing, numbered

DRIVER = Path(__file__).parents[2] / ".tools/geckodriver/bin/geckodriver"


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def open(self, url):
        self.driver.get(url)
        self.wait_for("body[data-ready] #bar .scope")

    def wait_for(self, selector, text=""):
        script = "return [...document.querySelectorAll(arguments[0])].find(e => e.textContent.includes(arguments[1]))"
        wait = WebDriverWait(self.driver, 30, poll_frequency=0.05)
        return wait.until(lambda driver: driver.execute_script(script, selector, text), f"No {selector} has {text!r}")

    def click(self, selector, text=""):
        self.wait_for(selector, text).click()

    def type(self, keys):
        ActionChains(self.driver).send_keys(keys).perform()

    def top_of(self, selector, text):
        return self.driver.execute_script(
            "return arguments[0].getBoundingClientRect().top", self.wait_for(selector, text)
        )


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr", path=MACHINE_PATH)
    if not (program and DRIVER.exists()):
        missing("Firefox or geckodriver (see .ci/install-firefox)")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    environment = {"HOME": str(tmp_path_factory.mktemp("firefox")), "PATH": "/usr/bin:/bin"}
    with webdriver.Firefox(options, webdriver.FirefoxService(str(DRIVER), env=environment)) as driver:
        driver.set_window_size(1280, 800)
        yield Firefox(driver)


def test_a_round_from_the_first_verdict_to_approval(changed, serve, firefox, tmp_path):
    fake = FakeAgent(tmp_path / "fake")
    changed.configure(fake.config_toml())
    edit = {"write": "a.txt", "text": numbered(80, l40="mended")}
    fake.script(
        [{"ask": {"toolCallId": "1", "title": "Edit", "kind": "edit"}, "then": [edit]}, {"outcomes": "COMPLETED"}]
    )
    firefox.open(serve().url)
    firefox.type("naxjcMend this.")
    assert firefox.wait_for(".composer textarea").get_property("value") == "Mend this."
    firefox.click(".composer .primary")
    firefox.wait_for(".remark", "Mend this.")
    assert "first" not in changed.read("a.txt")
    firefox.click("#bar button", "Submit")
    firefox.click("#dialog[open] .primary")
    firefox.click(".question button", "Allow")
    firefox.wait_for(".hunk.fresh", "mended")
    firefox.click("[data-read]:not([hidden] *)")
    firefox.click("#bar button", "Approve")
    firefox.click("#dialog[open] [data-do=approve] .primary")
    firefox.wait_for("#overview", "Nothing left to review")
    assert [(comment["line"], comment["status"]) for comment in changed.comments()] == [(40, "addressed")]


def test_a_search_leads_far_down_the_scroll_and_the_place_holds(repo, serve, firefox):
    for n in range(100):
        repo.write(f"f{n:02}.txt", "".join(f"file {n} row {row}.\n" for row in range(20)))
    firefox.open(serve().url)
    firefox.type("/file 70 row 5." + Keys.ENTER)
    before = firefox.top_of(".line.cursor", "file 70 row 5.")
    assert 0 < before < 800
    repo.write("f69.txt", numbered(30))
    firefox.wait_for(".file", "line 30")
    assert abs(firefox.top_of(".row", "file 70 row 5.") - before) < 2
    assert len(firefox.driver.find_elements(By.CSS_SELECTOR, ".shown")) < 20
