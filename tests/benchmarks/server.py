"""The language server against references timed in the same run: `python -m tests.benchmarks.server [ROW…]`.

It drives the real process over its pipes, in the large workload, with rules on.
"""

import os
import queue
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from itertools import count
from string import ascii_lowercase

import msgspec
import psutil

from tests.benchmarks.workloads import workload
from tests.repo import COMMAND

BARE = [sys.executable, "-c", "from pygls.lsp.server import LanguageServer; LanguageServer('bare', '1').start_io()"]
CAPABILITIES = {
    "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}, "codeLens": {"refreshSupport": True}},
    "textDocument": {"codeLens": {}},
}
REWRITE = """
import sys, time
for name in sys.stdin.read().split():
    with open(name, "ab") as file:
        file.write(b"rewritten = True\\n")
    time.sleep(0.001)
"""


class Message(msgspec.Struct):
    id: int | str | None = None
    method: str | None = None
    params: msgspec.Raw = msgspec.Raw(b"null")
    result: msgspec.Raw = msgspec.Raw(b"null")  # left undecoded: that is the editor's cost
    error: dict | None = None


class Editor:
    def __init__(self, root, command=(*COMMAND, "server"), options=None):
        self.root, self.hot = root, (root / "hot.py").as_uri()
        self.process = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.published = queue.SimpleQueue()
        self.numbers, self.version, self.answers, self.sending = count(), 0, {}, threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()
        params = {"processId": None, "rootUri": root.as_uri(), "capabilities": CAPABILITIES}
        self.ask("initialize", params | {"initializationOptions": options})

    def open(self):
        self.tell("initialized", {})
        document = {"uri": self.hot, "languageId": "python", "version": 0, "text": (self.root / "hot.py").read_text()}
        self.tell("textDocument/didOpen", {"textDocument": document})
        return self.lenses()

    def close(self):
        self.process.stdin.close()
        self.process.wait()

    def tell(self, method, params, **more):
        self._send({"method": method, "params": params, **more})

    def ask(self, method, params):
        answer = self.answers[key := next(self.numbers)] = Future()
        self.tell(method, params, id=key)
        return answer.result(120)

    def lenses(self):
        return self.ask("textDocument/codeLens", {"textDocument": {"uri": self.hot}})

    def do(self, verb, **argument):
        self.ask("workspace/executeCommand", {"command": f"review-lsp.{verb}", "arguments": [argument]})

    def change(self, changes):
        self.version += 1
        document = {"uri": self.hot, "version": self.version}
        self.tell("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def keystroke(self, line, erase=False, column=0):
        self.forget_diagnostics()
        letter = "" if erase else ascii_lowercase[self.version % 23]
        self.change([{"range": span(line, column, line, column + erase), "text": letter}])
        self.lenses()
        self.await_diagnostics(self.hot)

    def forget_diagnostics(self):
        while not self.published.empty():
            self.published.get()

    def await_diagnostics(self, uri):
        while uri.encode() not in bytes(self.published.get(timeout=120))[: len(uri) + 20]:
            pass

    def settle(self):
        """Until the server has nothing left to do."""
        before = None
        while before != (before := self.cpu()):
            time.sleep(0.6)

    def cpu(self):
        return sum(psutil.Process(self.process.pid).cpu_times()[:4])

    def megabytes(self):
        return psutil.Process(self.process.pid).memory_info().rss / 1e6

    def _send(self, message):
        body = msgspec.json.encode({"jsonrpc": "2.0", **message})
        with self.sending:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self.process.stdin.flush()

    def _listen(self):
        while header := self.process.stdout.readline():
            while self.process.stdout.readline().strip():
                pass
            message = msgspec.json.decode(self.process.stdout.read(int(header.split()[1])), type=Message)
            if message.method is None:
                answer = self.answers.pop(message.id)
                answer.set_exception(RuntimeError(message.error)) if message.error else answer.set_result(
                    message.result
                )
            elif message.method == "textDocument/publishDiagnostics":
                self.published.put(message.params)
            elif message.method == "workspace/applyEdit":
                edits = msgspec.json.decode(message.params)["edit"]["documentChanges"][0]["edits"]
                self.change([{"range": edit["range"], "text": edit["newText"]} for edit in reversed(edits)])
                self._send({"id": message.id, "result": {"applied": True}})
            elif message.id is not None and not self.process.stdin.closed:
                self._send({"id": message.id, "result": None})


def span(line, column, end_line, end_column):
    return {"start": {"line": line, "character": column}, "end": {"line": end_line, "character": end_column}}


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def git(root, *args):
    return timed(lambda: subprocess.run(["git", *args], cwd=root, stdout=subprocess.DEVNULL, check=True))


def row(name, times, references, target, summary=statistics.median):
    ours, theirs = summary(times), statistics.median(references)
    verdict = "" if ours / theirs <= target else "  SHORT"
    print(
        f"{name:58} {ours * 1000:7.1f} ms / {theirs * 1000:6.1f} ms = {ours / theirs:5.2f} (at most {target}){verdict}"
    )


def p95(times):
    return statistics.quantiles(times, n=20)[-1]


@contextmanager
def restored(root, names):
    before = {name: (root / name).read_bytes() for name in names}
    try:
        yield
    finally:
        for name, data in before.items():
            (root / name).write_bytes(data)


def changed_files(root):
    listed = subprocess.run(["git", "diff", "--name-only"], cwd=root, capture_output=True, text=True).stdout.split()
    return [name for name in listed if name != "hot.py"]


def start(root):
    ours, bare, editors = [], [], []
    for _round in range(11):
        bare.append(timed(lambda: editors.append(Editor(root, BARE))))
        editors[-1].close()
        ours.append(timed(lambda: (editors.append(Editor(root)), editors[-1].open())))
        editors[-1].close()
    row("start → lenses / bare pygls's start", ours, bare, 1.35)


def type_words(editor, rounds, between=lambda: time.sleep(0.03)):
    """Words of ten letters, typed and erased all over the file: on comments, in hunks and between them.

    A word is erased from its start, or each text would be one that the server has cached.
    """
    times = []
    for number in range(rounds):
        line = 37 + number // 20 * 431 % 4900
        erase = number % 20 >= 10
        times.append(timed(partial(editor.keystroke, line, erase, 0 if erase else number % 10)))
        between()
    return times


def typing(editor):
    small, floor = workload("small"), []

    def between():
        time.sleep(0.015)
        floor.append(git(small, "diff", "HEAD", "--", "hot.py"))
        time.sleep(0.015)

    times = type_words(editor, 240, between)
    row("keystroke / git diff of hot.py (small)", times, floor, 2)
    row("keystroke, 95th percentile", times, floor, 4, p95)


def writing(editor):
    name, times, floor = changed_files(editor.root)[0], [], []
    editor.do("comment", uri=(file := editor.root / name).as_uri(), range=span(50, 0, 51, 0), text="Why?")
    with restored(editor.root, [name]):
        for _round in range(11):
            editor.settle()
            editor.forget_diagnostics()
            data = b"# moved down\n" + file.read_bytes()
            times.append(timed(lambda data=data: (file.write_bytes(data), editor.await_diagnostics(file.as_uri()))))
            editor.settle()
            floor.append(git(editor.root, "--no-optional-locks", "status"))
    row("outside write → diagnostics / git status", times, floor, 0.2)


def listing(editor):
    times, floor = [], []
    for number in range(12):
        editor.keystroke(10, erase=number % 2)  # so that no answer is simply the one before
        times.append(timed(lambda: editor.ask("review-lsp/diff", {})))
        editor.settle()
        floor.append(git(editor.root, "diff", "HEAD"))
    row("whole review / git diff HEAD", times, floor, 0.25)


def deciding(editor):
    keystrokes = type_words(editor, 60)
    lenses = [lens["command"] for lens in msgspec.json.decode(editor.lenses())]
    for verb, first in (("accept", 0), ("reject", 20), ("comment", 40)):
        arguments = [each["arguments"][0] for each in lenses if each["command"] == f"review-lsp.{verb}"]
        times = []
        for argument in arguments[first : first + 15]:
            argument |= {"text": "Why?"} if verb == "comment" else {}
            times.append(timed(lambda verb=verb, argument=argument: (editor.do(verb, **argument), editor.lenses())))
            time.sleep(0.3)
        row(f"{verb} → lenses / keystroke", times, keystrokes, 4)


def flood(editor):
    usual, names, times = type_words(editor, 60), changed_files(editor.root), []
    with restored(editor.root, names):
        with subprocess.Popen([sys.executable, "-c", REWRITE], cwd=editor.root, stdin=subprocess.PIPE) as agent:
            agent.stdin.write("\n".join(names).encode())
            agent.stdin.close()
            while agent.poll() is None:
                times += type_words(editor, 20)
        times += type_words(editor, 60)
        files = msgspec.json.decode(editor.ask("review-lsp/diff", {}))["files"]
        seen = sum("rewritten = True" in hunk["added"] for file in files for hunk in file["hunks"])
        assert seen == len(names), f"the review holds {seen} of {len(names)} rewritten files"
    row(f"keystroke while {len(names)} files are rewritten / usual", times, usual, 3)


def memory(editor):
    sizes = [editor.megabytes()]
    for _half in range(2):
        type_words(editor, 5000, between=lambda: None)
        editor.settle()
        sizes.append(editor.megabytes())
    print("memory after 0, 5,000 and 10,000 edits: {:.0f}, {:.0f}, {:.0f} MB (at most 150, and flat)".format(*sizes))


def idle(editor):
    before = editor.cpu()
    time.sleep(10)
    print(f"CPU in 10 idle seconds: {editor.cpu() - before:.2f} s")


ROWS = {each.__name__: each for each in (typing, writing, listing, idle, memory, flood, deciding)}


def main(chosen):
    root = workload("large")
    os.environ["REVIEW_LSP_STATE_DIR"] = os.environ["XDG_CONFIG_HOME"] = state = tempfile.mkdtemp()
    editor = Editor(root)
    try:
        editor.open()
        for line in range(37, 5000, 250):
            editor.do("comment", uri=editor.hot, range=span(line, 0, line + 1, 0), text="Why is this needed?")
        for name in (name for name in chosen if name != "start"):
            editor.settle()
            ROWS[name](editor)
        editor.close()
        if "start" in chosen:
            start(root)
    finally:
        editor.process.kill()
        shutil.rmtree(state)


if __name__ == "__main__":
    main(sys.argv[1:] or [*ROWS, "start"])
