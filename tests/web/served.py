"""The real `review-lsp web`, a plain client for it, and a browser."""

import http.client
import json
import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from urllib.parse import urlencode

from tests.repo import COMMAND, MACHINE_PATH


class Served:
    def __init__(self, repo, *options, **environment):
        self._errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [*COMMAND, "web", *(options or ["--no-open"])],
            cwd=repo.root,
            env=repo.env | environment,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            text=True,
        )
        self.url = self.process.stdout.readline().strip()
        found = re.fullmatch(r"(http://127\.0\.0\.1:(\d+))/\?token=([\w-]{32,})", self.url)
        assert found, self.stop()
        self.origin, self.port, self.token = found[1], int(found[2]), found[3]

    def link(self, address, **query):
        return f"{self.origin}{address}?{urlencode({'token': self.token, **query})}"

    def request(self, url, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        headers = {name.replace("_", "-"): value for name, value in headers.items()} | {"Connection": "close"}
        connection.request("GET" if body is None else "POST", url.removeprefix(self.origin), body, headers)
        return connection.getresponse()

    def get(self, address, code=200, **query):
        return self._text(self.request(self.link(address, **query)), code)

    def do(self, verb, code=200, **body):
        """Returns what the page would say."""
        said = json.loads(self._text(self.request(self.link(f"/do/{verb}"), json.dumps(body)), code))
        return " ".join([said["message"], *said["notes"]])

    def drawn(self, path):
        return re.search(r'data-unreviewed="(\w*)"', self.get("/part/file", path=path))[1]

    def see(self, path):
        self.do("see", drawn=self.drawn(path))

    def stop(self):
        """As Ctrl-C does. Returns its standard error."""
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
            self.process.stdout.close()
        self._errors.seek(0)
        errors = self._errors.read()
        assert "Traceback" not in errors, errors
        return errors

    @staticmethod
    def _text(response, code):
        text = response.read().decode()
        assert response.status == code, text
        return text


@contextmanager
def launch_chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        program = shutil.which("chromium", path=MACHINE_PATH)
        with playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"]) as browser:
            yield browser
