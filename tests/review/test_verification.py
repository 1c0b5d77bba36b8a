import json
import os
import pty
import shlex
import subprocess
import sys
from pathlib import Path
from threading import Event

import psutil
import pytest

from review_lsp.core.errors import ReviewError
from review_lsp.core.remarks.commands import OUTPUT_LIMIT, spelled
from review_lsp.core.remarks.findings import Claim, Match
from review_lsp.core.text import Span
from review_lsp.review.opening import open_review
from review_lsp.review.remarks import verification
from review_lsp.review.remarks.findings import record
from tests.actors import PERSON
from tests.core.test_rules import TOKEN
from tests.repo import COMMAND


@pytest.fixture
def repo(repo):
    repo.commit({"a.py": "one\ntwo\n", ".gitignore": "*.log\n"})
    return repo


def table(command, seconds=60):
    return f"[verify.tests]\ncommand = {json.dumps(command)}\nseconds = {seconds}\n"


def verified(repo, command, *options, seconds=60):
    repo.configure(table(command, seconds))
    done = repo.process(*COMMAND, "verify", "--json", "--confirm", shlex.join(command), *options, code=None)
    result = json.loads(done.stdout)
    assert done.returncode == (0 if result["passed"] else 3)
    return result


def in_terminal(repo, typed):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    try:
        return subprocess.run(
            [*COMMAND, "verify"],
            cwd=repo.root,
            env=repo.env,
            stdin=terminal,
            capture_output=True,
            text=True,
            timeout=60,
        )
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_nothing_runs_until_that_exact_command_is_confirmed(repo):
    repo.configure(table(["touch", "ran"]))
    assert "touch ran" in repo.run("verify", "--list")
    assert "not been confirmed" in repo.refused("verify", stdin="y\n")
    assert "not the one" in repo.refused("verify", "--confirm", "touch other")
    assert "Only the person" in repo.refused("verify", "--confirm", "touch ran", env={"REVIEW_LSP_AGENT": "1"})
    assert "touch ran" in in_terminal(repo, "\n").stderr
    assert not (repo.root / "ran").exists()
    assert in_terminal(repo, "y\n").returncode == 0
    assert (repo.root / "ran").exists()


def test_free_text_is_never_run(repo):
    repo.configure('[verify.tests]\ncommand = "touch ran"\n')
    assert "Expected `array`" in repo.refused("verify", "--confirm", "touch ran")
    repo.configure(table(["touch ran"]))
    assert "no program" in repo.refused("verify", "--confirm", "'touch ran'")


def test_no_shell_reads_the_arguments(repo):
    verified(repo, ["touch", "$HOME;*"])
    assert (repo.root / "$HOME;*").exists()


def test_the_repository_suggests_only_what_was_accepted(repo):
    repo.write(".review-lsp/config.toml", table(["true"]))
    assert repo.json("verify", "--list")["suggestions"] == []
    repo.run("accept", ".review-lsp/config.toml")
    assert [each["command"] for each in repo.json("verify", "--list")["suggestions"]] == [["true"]]


def test_the_status_and_the_end_of_the_output_are_shown_and_not_stored(repo):
    repo.write("key.log", TOKEN)
    result = verified(repo, ["sh", "-c", r"seq 200000; printf '\033[31m' >&2; cat key.log >&2; exit 7"])
    assert (result["status"], result["truncated"], result["stale"]) == (7, True, False)
    assert result["output"].rpartition("[")[0].endswith("200000\nghp_********")
    assert len(result["output"]) == OUTPUT_LIMIT
    assert not any(b"199999" in file.read_bytes() for file in Path(repo.root, ".git").rglob("*") if file.is_file())


@pytest.mark.parametrize(("ending", "then", "seconds"), [("exited", "true", 60), ("timeout", "sleep 600", 2)])
def test_nothing_outlives_the_command(repo, ending, then, seconds):
    result = verified(repo, ["sh", "-c", f"trap '' TERM; sleep 600 & echo $!; {then}"], seconds=seconds)
    assert result["ending"] == ending
    pid = int(result["output"].split()[0])
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_failure_is_queued_only_when_asked(repo):
    failing = [sys.executable, "-c", "print('`' * 3, 6 * 7); exit(1)"]
    verified(repo, ["true"], "--queue")
    verified(repo, failing)
    assert repo.comments() == []
    assert in_terminal(repo, "y\ny\n").returncode == 3
    [comment] = repo.comments()
    assert "exit status 1" in comment["text"]
    assert "````\n``` 42\n````" in comment["text"]


@pytest.fixture
def suggested(repo, in_process):
    review = open_review(str(repo.root))
    claim = Claim("ai", "bugs", "high", "Two is wrong", command=("false",))
    record(review, "a.py", [Match(claim, Span(1, 2))], b"", b"one\ntwo\n")
    return review, verification.suggestions(review)[0]


def test_a_result_is_stale_while_the_files_differ_from_those_it_saw(repo, suggested):
    review, suggestion = suggested
    repo.write("new.py", "1")
    result = verification.run(review, PERSON, suggestion, ["false"])
    repo.write("ignored.log", "")
    repo.commit()
    repo.write("a.py", "one\ntwo\n")
    assert not verification.is_stale(review, result)
    for path in ("a.py", "new.py"):
        before = repo.read(path)
        repo.write(path, "2")
        assert verification.is_stale(review, result)
        repo.write(path, before)
    repo.write("another.py", "")
    assert verification.is_stale(review, result)


def test_a_findings_failure_is_queued_where_its_code_is_now(repo, suggested):
    review, suggestion = suggested
    result = verification.run(review, PERSON, suggestion, ["false"])
    repo.write("a.py", "zero\none\ntwo\n")
    verification.queue_failure(review.reopened(), PERSON, result)
    [comment] = repo.comments()
    assert (comment["path"], comment["line"]) == ("a.py", 3)
    assert "have changed since" in comment["text"]
    assert len(repo.json("finding", "list")["findings"]) == 1


def test_a_cancelled_run_is_no_failure(suggested):
    review, cancel = suggested[0], Event()
    cancel.set()
    result = verification.run(
        review, PERSON, verification.Suggestion("wait", ("sleep", "600")), ["sleep", "600"], cancel
    )
    assert (result.ending, result.passed) == ("cancelled", False)
    with pytest.raises(ReviewError, match="did not fail"):
        verification.queue_failure(review, PERSON, result)


def test_a_command_is_shown_with_nothing_hidden():
    assert spelled(["a b", "", "x\ny\u202e'"]) == r"'a b' '' $'x\ny\u202e\''"
