"""Real VS Code: code-server with the built extension, in Chromium, both in a network namespace with only loopback."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect, sync_playwright

from review_lsp.cli.vscode import pack
from tests.agents.fake_agent import until
from tests.agents.real_agents import UNSHARE, ip_program
from tests.repo import missing

PROJECT = Path(__file__).parents[2]
TOOLS = PROJECT / ".tools/vscode"
CODE_SERVER = [TOOLS / "bin/node", TOOLS / "share/code-server/out/node/entry.js"]
ADDRESS = "127.0.0.1:8080"  # in a namespace of its own
PATIENCE = 90_000  # milliseconds
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.tips.enabled": False,
    "chat.disableAIFeatures": True,
    "files.autoSave": "off",  # code-server's autosave would hide faults with unsaved buffers
    "editor.minimap.enabled": False,
    "terminal.integrated.gpuAcceleration": "off",  # so that its text is in the page
    "editor.formatOnSave": True,
    "files.trimTrailingWhitespace": True,
    "git.openRepositoryInParentFolders": "never",
    "extensions.ignoreRecommendations": True,
}
SOURCE = Path(__file__).parents[2] / "editors/vscode"


def node_modules():
    if not (CODE_SERVER[1].exists() and (SOURCE / "node_modules/esbuild").exists()):
        missing("code-server, or the extension's libraries (see .ci/install-vscode and .ci/check-vscode)")
    return SOURCE / "node_modules"


@contextmanager
def running(folder, env):
    """Yields a Window. The extension host gets `env`, and so the server does."""
    chromium = shutil.which("chromium")
    if not (chromium and CODE_SERVER[1].exists()):
        missing("Chromium or code-server (see .ci/install-vscode)")
    if not (shutil.which("unshare") and ip_program()):
        missing("unshare or ip")
    (folder / "data/User").mkdir(parents=True)
    (folder / "data/User/settings.json").write_text(json.dumps(SETTINGS))
    command = [*CODE_SERVER, "--user-data-dir", folder / "data", "--extensions-dir", folder / "extensions"]
    # Without VSCODE_CLI it would take a login shell's PATH, and with it the machine's own agents.
    options = {"env": env | {"EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"}, "cwd": folder}
    offline = [shutil.which("unshare"), *UNSHARE[1:], "sh", "-c", f'{ip_program()} link set lo up && exec "$@"', "sh"]
    source = shutil.copytree(SOURCE, folder / "source", ignore=shutil.ignore_patterns("node_modules"))
    (source / "node_modules").symlink_to(node_modules())
    subprocess.run([CODE_SERVER[0], "build.mjs"], cwd=source, check=True)
    pack(source, vsix := folder / "review-lsp.vsix", server="review-lsp")
    subprocess.run([*offline, *command, "--install-extension", vsix], check=True, capture_output=True, **options)

    flags = ["telemetry", "update-check", "workspace-trust", "getting-started-override"]
    serve = ["--auth", "none", "--bind-addr", ADDRESS, "--ignore-last-opened", *(f"--disable-{flag}" for flag in flags)]
    log = folder / "code-server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [*offline, *command, *serve], stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        until(lambda: "HTTP server listening" in log.read_text() or server.poll() is not None)
        assert server.poll() is None, log.read_text()
        # Playwright talks to the browser through pipes, so the browser can join the server's namespace.
        enter = ["nsenter", "--target", str(server.pid), "--net"]
        enter += ["--user", "--preserve-credentials"] if os.geteuid() else []
        launcher = folder / "chromium"
        launcher.write_text(f'#!/bin/sh\nexec {shlex.join([*enter, chromium])} "$@"\n')
        launcher.chmod(0o755)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=launcher, args=["--disable-gpu"])
            yield Window(browser.new_page(viewport={"width": 1500, "height": 900}))
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


class Window:
    def __init__(self, page):
        self.page = page
        page.set_default_timeout(PATIENCE)
        self.status = page.locator('[id="review-lsp.review-lsp.status"]')
        self.picker = page.locator(".quick-input-widget")

    def open(self, **where):
        """A `folder` or a `workspace` file. About one time in ten, code-server opens the latter with no folders."""
        for _attempt in range(6):
            self.page.goto(f"http://{ADDRESS}/?{urlencode(where)}")
            with suppress(Timeout):
                if "workspace" in where:
                    self.find(".explorer-folders-view .monaco-list-row").first.wait_for(timeout=15_000)
                return

    def find(self, what, text=""):
        """What is on screen of a selector or locator."""
        locator = self.page.locator(what) if isinstance(what, str) else what
        return locator.filter(has_text=words(text), visible=True)

    def shows(self, what, text):
        self.find(what, text).first.wait_for()

    def lacks(self, what):
        expect(self.find(what)).to_have_count(0, timeout=PATIENCE)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def chord(self, key):
        self.press("Alt+r", key)

    def is_on_line(self, number):
        self.shows(".statusbar-item", f"Ln {number},")

    def confirm(self, text):
        """Takes the first item of the list that names `text`."""
        self.shows(self.picker, text)
        self.press("Enter")
        self.lacks(self.picker)

    def answer(self, title, text):
        self.shows(self.picker, title)
        self.page.keyboard.insert_text(text)
        self.press("Enter")

    def press_in_row(self, text, button):
        row = self.find(".part.sidebar .monaco-list-row", text).first
        row.hover()
        self.page.wait_for_timeout(1000)  # a list that is being refreshed refuses clicks
        row.get_by_role("button", name=button).click()

    def dimmed(self, text):
        opacity = "line => getComputedStyle(line.querySelector('span > span:last-child')).opacity"
        return self.find(".view-line", text).first.evaluate(opacity) != "1"

    def begin_comment(self):
        self.page.locator(".comment-range-glyph").first.wait_for(state="attached")
        self.chord("c")
        self.shows(".review-widget", "Add Comment")

    def pick(self, text):
        self.find(".quick-input-list .monaco-list-row", text).first.click()

    def command(self, title):
        self.press("F1")
        self.picker.locator("input[type=text]").fill(f">{title}")
        self.pick(title)

    def take_offer(self, text):
        """A button or a link in a notification."""
        self.find(".notification-toast :is(a, .monaco-button)", text).first.click()

    def show_side_bar(self):
        self.find('.activitybar li:has([aria-label^="Review"])').click()

    def choose_in_menu(self, text):
        """By key: a menu ignores clicks for its first moments."""
        self.find(".monaco-menu .action-item", text).hover()
        self.shows(".monaco-menu .action-item.focused", text)
        self.press("Enter")

    def blur_once_status_says(self, text):
        """From within the page, so that no time passes in between."""
        watch = """(item, text) => new MutationObserver((_, observer) => {
            if (!item.textContent.includes(text)) return;
            observer.disconnect();
            document.activeElement.blur();
        }).observe(item, { subtree: true, childList: true, characterData: true })"""
        self.status.evaluate(watch, text)

    def click_row(self, text, opens):
        """Again if need be: VS Code drops a click on a list that is being refreshed."""

        def opened():
            self.find(".part.sidebar .monaco-list-row", text).first.click()
            self.page.mouse.move(0, 0)  # or the row's tooltip would cover the next
            self.page.wait_for_timeout(1000)
            return self.find(".tab.active", opens).count()

        until(opened)

    def click_line(self, text):
        """Again if need be: just after a verdict, the view of all files puts the cursor at the next hunk's start."""

        def stays():
            self.find(".view-line", text).click()
            self.page.wait_for_timeout(1000)
            return not self.find(".statusbar-item", re.compile(r"Col\s1\b")).count()

        until(stays)

    def write(self, text):
        """Types in the comment box that has the keyboard, and sends it."""
        self.page.locator(".review-widget .monaco-editor.focused").wait_for()
        self.page.keyboard.insert_text(text)
        self.find(".review-widget .monaco-button:not(.disabled)", re.compile("Add Comment|Save")).wait_for()
        self.press("Control+Enter")


def words(text):
    """The editor writes its spaces as no-break ones."""
    return re.compile(r"\s+".join(map(re.escape, text.split()))) if isinstance(text, str) else text
