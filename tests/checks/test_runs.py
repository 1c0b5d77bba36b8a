import json
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from tests.repo import COMMAND


def start(repo, *args):
    pipe = subprocess.PIPE
    env = repo.env | {"TMPDIR": repo.env["HOME"]}
    return subprocess.Popen([*COMMAND, *args], cwd=repo.root, env=env, stdout=pipe, stderr=pipe, text=True)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def half_done(ai, tmp_path):
    """A check whose first task has ended, and whose second waits for the file `go`."""
    ai.configure("concurrency = 1")
    ai.repo.write("tax.py", "rate = 1\n")
    ai.fake.script(
        [{"say": json.dumps(ai.report(ai.finding()))}], [{"wait": str(tmp_path / "go")}, {"say": '{"findings": []}'}]
    )
    with start(ai.repo, "check") as process:
        until(lambda: len(ai.fake.prompts) == 2)
        yield process
        process.kill()


def test_another_process_sees_findings_as_tasks_finish(ai, half_done, tmp_path):
    run = ai.repo.json("runs", "show")
    assert (run["state"], [task["state"] for task in run["tasks"]]) == ("running", ["done", "running"])
    assert len(ai.repo.json("finding", "list")["findings"]) == 1
    with start(ai.repo, "runs", "watch") as watcher:
        assert watcher.stdout.readline().startswith("[1/2] built-in: cart.py")
        ai.repo.write("tax.py", "rate = 2\n")
        (tmp_path / "go").touch()
        assert "check again: tax.py.\nRun" in watcher.stdout.read()
    assert (watcher.returncode, half_done.wait()) == (0, 0)


@pytest.mark.parametrize(
    ("number", "state", "code"), [(signal.SIGINT, "cancelled", 3), (signal.SIGKILL, "interrupted", -9)]
)
def test_a_stopped_run_says_so_leaves_no_agent_or_copy_and_resumes(ai, half_done, number, state, code):
    assert list(Path(ai.repo.env["HOME"]).glob("review-lsp-*/copy/cart.py"))
    half_done.send_signal(number)
    assert half_done.wait() == code
    until(lambda: not any(map(psutil.pid_exists, ai.fake.pids)))
    until(lambda: not list(Path(ai.repo.env["HOME"]).glob("review-lsp-*")))
    assert [run["state"] for run in ai.repo.json("runs", "list")["runs"]] == [state]
    ai.answers(ai.report())
    assert [task["cached"] for task in ai.check()["tasks"]] == [True, False]


def test_five_fresh_agents_work_at_a_time(ai, tmp_path):
    ai.repo.sh("for n in $(seq 6); do echo $n > file$n.txt; done")
    ai.fake.script([{"wait": str(tmp_path / "go")}, {"say": '{"findings": []}'}])
    with start(ai.repo, "check") as process:
        until(lambda: len(ai.fake.prompts) >= 5)
        states = [task["state"] for task in ai.repo.json("runs", "show")["tasks"]]
        (tmp_path / "go").touch()
        process.communicate()
    assert (states, process.returncode, len(set(ai.fake.pids))) == (["running"] * 5 + ["waiting"] * 2, 0, 7)


def test_send_queues_one_comment_with_the_summary(ai):
    ai.answers(ai.report(ai.finding()))
    run = ai.check()
    ai.repo.run("runs", "send", run["id"])
    (comment,) = ai.repo.comments()
    assert (comment["path"], comment["status"]) == (None, "queued")
    assert "[high] cart.py:2: By zero" in comment["text"]
    assert "no run r0" in ai.repo.refused("runs", "show", "r0")
