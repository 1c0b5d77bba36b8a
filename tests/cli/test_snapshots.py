"""All that the commands print over a whole round. To accept new output: REVIEW_LSP_UPDATE_SNAPSHOTS=1 pytest tests/cli

Read the change to the files in snapshots/ before you commit it. JSON may gain fields, but must not lose any.
"""

import json
import os
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from review_lsp.cli.main import cli
from tests.repo import numbered

SNAPSHOTS = Path(__file__).parent / "snapshots"
UPDATE = bool(os.environ.get("REVIEW_LSP_UPDATE_SNAPSHOTS"))
CART = """\
class Cart:
    def __init__(self):
        self.items = []

    def add(self, item):
        self.items.append(item)

    def total(self):
        return sum(item.price for item in self.items)
"""
ID = re.compile(r"\b(?:[0-9a-f]{12,64}|[a-z][0-9a-f]{6,11}|(?=\d*[a-f])[0-9a-f]{7,11})\b")
TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.+Z]*|\b\d{10}\.\d+\b")


class Transcript:
    """Runs commands, and keeps what a person would see in the terminal."""

    def __init__(self, repo):
        self.repo = repo
        self.parts = []

    def run(self, *args, stdin=None):
        done = CliRunner().invoke(cli, args, input=stdin, catch_exceptions=False, prog_name="review-lsp")
        output = done.stdout
        if "--json" in args and output:
            output = json.dumps(json.loads(output), indent=1, sort_keys=True, ensure_ascii=False) + "\n"
        errors = "".join(f"(stderr) {line}\n" for line in done.stderr.splitlines())
        status = f"(exit {done.exit_code})\n" if done.exit_code else ""
        self.parts.append(f"$ review-lsp {shlex.join(args)}\n{output}{errors}{status}")
        return done.stdout

    def both(self, *args):
        """Run a command for its text and for its JSON, and return the JSON."""
        self.run(*args)
        return json.loads(self.run(*args, "--json"))

    def compare(self, name):
        text = "\n".join(self.parts).replace(str(self.repo.root.parent), "<tmp>")
        text = TIME.sub("<time>", text)
        # Ids are numbered as they appear, so the snapshot still shows which ones are the same.
        numbers = {}
        text = ID.sub(lambda found: f"<id{numbers.setdefault(found[0], len(numbers) + 1)}>", text)
        file = SNAPSHOTS / f"{name}.txt"
        if UPDATE:
            file.write_bytes(text.encode())
        assert text == file.read_bytes().decode(), "If this is intended, run again with REVIEW_LSP_UPDATE_SNAPSHOTS=1."


@pytest.fixture
def terminal(repo, in_process, monkeypatch):
    monkeypatch.chdir(repo.root)
    for role in ("AUTHOR", "COMMITTER"):
        repo.env[f"GIT_{role}_DATE"] = "2020-01-01T00:00:00Z"  # the same commit ids in every run
    repo.commit({"cart.py": CART, "notes.txt": numbered(20)})
    repo.write("cart.py", CART.replace("item.price", "round(item.price)").replace("[]", "list()"))
    repo.write("notes.txt", numbered(20, l3="third", l15="fifteenth"))
    return Transcript(repo)


def hunk_ids(listing, path):
    return [hunk["id"] for file in listing["files"] if file["path"] == path for hunk in file["hunks"]]


def test_a_round(terminal, repo):
    terminal.both("status")
    listing = terminal.both("diff")
    terminal.run("accept", hunk_ids(listing, "notes.txt")[0])
    terminal.run("reject", hunk_ids(listing, "cart.py")[0], "-m", "Keep the literal.")
    comment = terminal.run("comment", "add", "cart.py:9", "Round once, at the end.").strip()
    terminal.run("diff", "--all")
    terminal.both("comment", "list")

    terminal.run("submit", "--print")
    repo.write("cart.py", CART.replace("sum(", "round(sum(").replace("in self.items)", "in self.items))"))
    terminal.run("batch", "report", stdin=f"## Comment outcomes\n- {comment} | COMPLETED | Rounded the sum.\n")
    terminal.both("batch", "list")
    terminal.both("batch", "show")
    terminal.both("diff", "--since-batch")
    terminal.run("export")

    terminal.run("comment", "resolve", comment)
    terminal.run("diff")
    terminal.run("approve")
    terminal.run("undo")
    terminal.run("redo")
    terminal.both("log")
    terminal.both("status")
    terminal.both("reviews")
    terminal.compare("round")


def test_each_kind_of_change(terminal, repo):
    repo.commit({"cart.py": CART, "notes.txt": numbered(20), "gone.txt": "gone\n", "run.sh": "true\n"})
    repo.sh("mv notes.txt moved.txt; rm gone.txt; chmod +x run.sh; ln -s cart.py link; touch empty")
    repo.write("moved.txt", numbered(20, l7="seventh"))
    repo.write("logo.png", b"\x89PNG\0")
    repo.write("poetry.lock", "version = 1\n")
    repo.write("new.txt", "no line end")
    terminal.run("status")
    terminal.both("diff")
    terminal.compare("kinds")


def test_comments_and_findings(terminal, repo):
    repo.write("test_cart.py", "import pytest\n\n\n@pytest.mark.skip\ndef test_total():\n    breakpoint()\n")
    on_lines = terminal.run("comment", "add", "notes.txt:2-3", "Why?").strip()
    on_file = terminal.run("comment", "add", "cart.py", "Split this file.").strip()
    terminal.run("comment", "add", "notes.txt:15", "--old", "Keep this line.")
    terminal.run("comment", "add", ".", "Add a changelog entry.")
    terminal.run("comment", "reply", on_lines, "And since when?")
    terminal.run("comment", "edit", on_file, "Split this class.")
    terminal.run("comment", "move", on_file, "cart.py:1")
    terminal.run("comment", "delete", on_lines)
    terminal.run("undo")
    repo.write("notes.txt", "above\n" + repo.read("notes.txt"))
    terminal.both("comment", "list")

    finding = terminal.both("finding", "list")["findings"][0]["id"]
    terminal.run("diff")
    terminal.run("check", "--no-ai", "--fail-on", "info")
    terminal.run("finding", "dismiss", finding)
    terminal.run("finding", "list", "--dismissed")
    terminal.run("finding", "restore", finding)
    terminal.run("finding", "promote", finding)
    terminal.run("status")
    terminal.compare("remarks")


def test_scopes_and_refusals(terminal, repo):
    terminal.run("undo")
    terminal.run("redo")
    stale = hunk_ids(json.loads(terminal.run("diff", "notes.txt", "--json")), "notes.txt")[0]
    repo.write("notes.txt", numbered(20, l3="changed again"))
    terminal.run("accept", stale)
    terminal.run("reject", "notes.txt")
    terminal.run("accept", "missing.py")
    terminal.run("comment", "add", "cart.py:99", "Past the end.")
    terminal.run("comment", "resolve", "c000000")
    terminal.run("submit", "--print")
    terminal.run("accept")

    repo.git("add", "cart.py")
    terminal.run("scope", "staged")
    terminal.run("status")
    terminal.run("scope", "no-such-scope")
    terminal.run("scope", "auto", "notes.txt")
    terminal.run("scope")
    terminal.run("reject", "cart.py", "--scope", "commit:HEAD")
    terminal.compare("refusals")
