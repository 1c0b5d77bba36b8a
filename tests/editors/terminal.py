"""A real terminal program under tmux: press keys, and read the screen."""

import re
import shlex
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.repo import missing

TOOLS = Path(__file__).parents[2] / ".tools/editors"
PATIENCE = 30  # seconds


def tool(name, release="newest"):
    path = TOOLS / release / "bin" / name
    return path if path.exists() else missing(f"{name} (see .ci/install-nvim)")


class Terminal:
    def __init__(self, repo, socket):
        self.repo = repo
        self.socket = socket

    def tmux(self, *args):
        command = [tool("tmux"), "-u", "-f", "/dev/null", "-S", self.socket, *args]
        return subprocess.run(command, env=self.repo.env, cwd=self.repo.root, capture_output=True, text=True).stdout

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def press(self, *keys):
        for key in keys:
            self.tmux("send-keys", key)
            if key == "Escape":
                time.sleep(0.1)  # or the next key would be read as Alt and that key

    def command(self, line):
        self.type(f":{line}\r")

    @property
    def screen(self):
        return re.sub(r"(?m)^~\n", "", self.tmux("capture-pane", "-p"))

    def until(self, condition, what="it to happen"):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, f"Waited in vain for {what}:\n{self.screen}"
            time.sleep(0.05)
        return result

    def sees(self, *texts, without=()):
        """Wait until the screen shows all of `texts`, and none of `without`."""

        def shown():
            screen = self.screen
            return all(text in screen for text in texts) and not any(text in screen for text in without) and screen

        return self.until(shown, f"{texts} without {without}")


@contextmanager
def terminal(repo, *command, width=120, height=40):
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        opened = Terminal(repo, f"{folder}/tmux")
        size = ["-x", str(width), "-y", str(height)]
        settings = ["set", "-g", "status", "off", ";", "set", "-g", "escape-time", "0", ";"]
        opened.tmux(*settings, "new-session", "-d", *size, "sh", "-c", "exec " + shlex.join(map(str, command)))
        try:
            yield opened
        finally:
            opened.tmux("kill-server")
