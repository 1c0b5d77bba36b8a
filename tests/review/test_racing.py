"""Another program writes to a file at the very moment of a reject."""

import json
import os
import sys
import threading

import pytest

from review_lsp.git import swapping, writing
from tests.repo import numbered

BASE, CHANGED = numbered(9), numbered(9, l5="five")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whether a file is open")


@pytest.fixture
def file(repo):
    repo.commit({"f": BASE})
    repo.write("f", CHANGED)
    return repo.root / "f"


def just_before(monkeypatch, name, interfere):
    """Interfere once, after the last check that the file is unchanged."""
    original = getattr(writing, name)

    def late(*args):
        monkeypatch.setattr(writing, name, original)
        interfere()
        original(*args)

    monkeypatch.setattr(writing, name, late)


def append(file):
    with file.open("a") as opened:
        opened.write("late\n")


def rescued(person):
    entries = json.loads(person("log", "--json"))["entries"]
    return [person("log", str(entry["id"])) for entry in entries if entry["verb"] == "rescue"]


@pytest.mark.parametrize("in_one_step", [True, False])
def test_an_appended_line_stays_in_the_file(file, person, monkeypatch, in_one_step):
    if not in_one_step:
        monkeypatch.setattr(swapping, "_system_swap", lambda: None)
    just_before(monkeypatch, "_swap_out", lambda: append(file))
    person("reject", "f")
    assert (file.read_text(), rescued(person)) == (BASE + "late\n", [CHANGED + "late\n"])
    person("undo")
    assert (file.read_text(), sorted(os.listdir(file.parent))) == (CHANGED + "late\n", [".git", "f"])


def test_a_line_appended_to_a_file_that_is_being_deleted_stays(repo, file, person, monkeypatch):
    repo.write("new", "first\n")
    just_before(monkeypatch, "_swap_out", lambda: append(repo.root / "new"))
    person("reject", "new")
    assert (repo.read("new"), rescued(person)) == ("late\n", ["first\nlate\n"])


@pytest.mark.parametrize("script", ["echo theirs >f", "echo theirs >tmp; mv tmp f"])
def test_a_rewritten_file_stays_and_the_reject_is_refused(repo, file, person, monkeypatch, script):
    just_before(monkeypatch, "_swap_out", lambda: repo.sh(script))
    assert "changed just now" in person("reject", "f", code=3)
    assert file.read_text() == "theirs\n"


def test_a_refusal_in_the_last_file_takes_back_the_others(repo, file, person, monkeypatch):
    file.unlink()
    repo.write("new", "first\n")
    just_before(monkeypatch, "_move_in", lambda: repo.write("f", "theirs\n"))
    assert "changed just now" in person("reject", "f", "new", code=3)
    assert (file.read_text(), repo.read("new")) == ("theirs\n", "first\n")


@on_linux
def test_a_writer_that_finishes_soon_is_waited_for(file, person, monkeypatch):
    def open_and_write_later():
        opened = file.open("a")
        opened.write("late\n")  # buffered until it is closed
        threading.Timer(0.05, opened.close).start()

    monkeypatch.setattr(writing, "WRITER_TIMEOUT", 30)
    just_before(monkeypatch, "_swap_out", open_and_write_later)
    person("reject", "f")
    assert file.read_text() == BASE + "late\n"


@on_linux
@pytest.mark.parametrize("opens", ["before", "just then"])
def test_a_writer_that_holds_the_file_keeps_it(file, person, monkeypatch, opens):
    monkeypatch.setattr(writing, "WRITER_TIMEOUT", 0.01)
    held = []
    if opens == "before":
        held.append(file.open("a"))
    else:
        just_before(monkeypatch, "_swap_out", lambda: held.append(file.open("a")))
    assert "open for writing" in person("reject", "f", code=3)
    with held[0] as opened:
        opened.write("late\n")
    assert file.read_text() == CHANGED + "late\n"
