"""Whatever dies, and whenever: no comment is lost, none is sent twice, and no process is left."""

import shutil
import signal
import subprocess
import sys

import pytest

from tests.agents.fake_agent import all_gone, until

CHILD = {"spawn": ["sleep", "600"]}
DONE = {"outcomes": "COMPLETED"}


def statuses(repo):
    return [comment["status"] for comment in repo.comments()]


def states(repo):
    return [batch["state"] for batch in repo.json("batch", "list")["batches"]]


def times_sent(fake, words="Why?"):
    return sum(words in prompt for prompt in fake.prompts)


@pytest.mark.parametrize("options", [{"die_on": "initialize"}, {"die_on": "session/new"}, {"refuse": "session/new"}])
def test_an_agent_that_fails_before_the_prompt_leaves_the_queue_as_it_was(work, fake, options):
    work.comment("a.py:5")
    work.run("reject", work.hunks()[1]["id"])
    fake.script([DONE], **options)
    assert ("not logged in" if "refuse" in options else "stopped") in work.refused("submit")
    status = work.json("status")
    assert (status["queued"], status["rejections"], states(work), fake.prompts) == (1, 1, ["failed"], [])


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({"error": "Unauthorized", "code": 401}, "not logged in"),
        ({"error": "Slow down", "code": 429}, "usage limit"),
        ({"say": "exceeded retry limit, last status: 429"}, "usage limit"),
        ({"stop": "max_tokens"}, "max_tokens"),
    ],
)
def test_a_turn_that_ends_badly_gives_its_comments_back(work, fake, step, words):
    work.comment("a.py:5")
    fake.script([CHILD, step])
    assert words in work.refused("submit")
    assert (statuses(work), states(work), times_sent(fake)) == (["queued"], ["failed"], 1)
    assert all_gone(fake.pids)


@pytest.mark.parametrize("options", [{"history": False}, {"die_on": "session/prompt"}])
def test_an_unknown_fate_stays_claimed_until_released(work, fake, options):
    work.comment("a.py:5")
    fake.script([CHILD, {"die": "oom"}], **options)
    assert "stay claimed" in work.refused("submit")
    sent = times_sent(fake)
    assert "stay claimed" in work.refused("submit")
    assert (statuses(work), states(work), times_sent(fake)) == (["sent"], ["unknown"], sent)
    assert all_gone(fake.pids)
    work.run("batch", "release")
    assert statuses(work) == ["queued"]


def test_a_report_settles_an_unknown_fate(work, fake):
    key = work.comment("a.py:5")
    fake.script([{"die": ""}])
    work.refused("submit")
    work.run("batch", "report", stdin=f"{key} | COMPLETED | By hand.")
    assert (statuses(work), states(work)) == (["addressed"], ["done"])


@pytest.mark.parametrize(("steps", "status"), [([], "queued"), ([DONE], "addressed")])
def test_the_agents_history_settles_a_turn_in_which_we_were_killed(work, fake, background, steps, status):
    work.comment("a.py:5")
    fake.script([*steps, CHILD, {"hang": True}])
    submit = background("submit")
    until(lambda: len(fake.pids) == 2)
    submit.kill()
    until(lambda: all_gone(fake.pids))
    shutil.rmtree(work.root / ".git/review-lsp/turns")  # as if the reply had not reached us
    assert "stay claimed" in work.json("status")["warnings"][0]
    work.comment("a.py:25", "Another.")
    fake.script([DONE])
    work.run("submit")
    assert (statuses(work), times_sent(fake)) == ([status, "addressed"], 1)


KILLED = """
import os, sys
from review_lsp.review.batches import states
from review_lsp.__main__ import main
step = getattr(states, sys.argv[1])
def last_step(*args, **options):
    step(*args, **options)
    os.kill(os.getpid(), 9)
setattr(states, sys.argv[1], last_step)
sys.argv[1:] = ["submit"]
main()
"""


@pytest.mark.parametrize(
    ("step", "status", "sent"),
    [("claim", "addressed", 1), ("start", "addressed", 1), ("depart", "sent", 0), ("end", "addressed", 1)],
)
def test_killed_after_each_step_and_submitted_again(work, fake, step, status, sent):
    work.comment("a.py:5")
    assert subprocess.run([sys.executable, "-c", KILLED, step], cwd=work.root, env=work.env).returncode == -9
    until(lambda: all_gone(fake.pids))
    work.run("submit", code=None)
    assert (statuses(work), times_sent(fake)) == ([status], sent)


def test_outcomes_count_even_where_the_tree_cannot_be_recorded(work):
    key = work.comment("a.py:5")
    work.run("submit", "--print")
    blob = work.git("rev-parse", "HEAD:b.py").strip()
    work.sh(f"rm b.py .git/objects/{blob[:2]}/{blob[2:]}")
    assert "not on record" in work.run("batch", "report", stdin=f"{key} | COMPLETED")
    assert [(c["status"], c["code_changed"]) for c in work.comments()] == [("addressed", None)]


def test_two_submits_at_once_send_one_batch(work, fake, background, tmp_path):
    work.comment("a.py:5")
    fake.script([{"wait": str(tmp_path / "go")}, {"outcomes": "FAILED"}])
    submits = [background("submit") for _ in range(3)]
    until(lambda: [submit.poll() for submit in submits].count(3) == 2)
    (tmp_path / "go").touch()
    assert sorted(submit.wait() for submit in submits) == [0, 3, 3]
    assert (len(fake.prompts), states(work)) == (1, ["done"])


def test_a_comment_edited_in_a_turn_stays_queued_and_its_batch_goes_next(work, fake, background, tmp_path):
    key = work.comment("a.py:5")
    fake.script([{"wait": str(tmp_path / "go")}, DONE], [{"outcomes": "FAILED"}])
    first = background("submit")
    until(lambda: fake.prompts)
    work.run("comment", "edit", key, "Rather this.")
    assert statuses(work) == ["queued"]
    second = background("submit")
    assert "starts fake" in second.stderr.readline()
    assert "goes when the turn" in second.stderr.readline()
    assert (states(work), len(fake.pids)) == (["waiting", "sent"], 1)
    (tmp_path / "go").touch()
    assert (first.wait(), second.wait()) == (0, 0)
    assert (statuses(work), times_sent(fake), times_sent(fake, "Rather this.")) == (["queued"], 1, 1)


def test_ctrl_c_cancels_the_turn(work, fake, background):
    work.comment("a.py:5")
    fake.script([{"write": "half.py", "text": "x\n"}, CHILD, {"wait": "never"}])
    submit = background("submit")
    until(lambda: len(fake.pids) == 2)
    assert "at work" in work.refused("batch", "release")
    submit.send_signal(signal.SIGINT)
    assert submit.wait() == 3
    assert (statuses(work), states(work), len(fake.prompts)) == (["queued"], ["cancelled"], 1)
    assert list(work.files("--since-batch")) == ["half.py"] and all_gone(fake.pids)


def test_an_agent_with_a_shell_takes_a_batch_once(work, background):
    assert "Nothing is lost" in work.refused("batch", "take", "--timeout", "0.1")
    key = work.comment("a.py:5")
    takes = [background("batch", "take") for _ in range(3)]
    assert sum(key in take.communicate()[0] for take in takes) == 1
    assert key in work.run("batch", "show", "--prompt")
    work.run("batch", "report", stdin=f"COMMENT OUTCOMES\n- {key} | FAILED | Cannot.")
    # What has just come back waits for the person.
    assert "No batch came" in work.refused("batch", "take", "--timeout", "0.1")
    assert statuses(work) == ["queued"]


def test_an_agent_with_another_version_of_acp_gets_nothing(work, fake):
    work.comment("a.py:5")
    fake.script([], version=2)
    assert "version 2 of ACP" in work.refused("submit")
    assert (fake.prompts, work.comments()[0]["status"]) == ([], "queued")


def test_outcomes_that_were_printed_before_we_were_killed_settle_the_batch(work, fake, background):
    work.comment("a.py:5")
    fake.script([DONE, {"say": "\nPrinted.\n"}, {"hang": True}])
    submit = background("submit")
    until(lambda: "Printed" in submit.stderr.readline())
    submit.kill()
    submit.wait()
    assert (work.json("status")["warnings"], statuses(work)) == ([], ["addressed"])


def test_a_turn_outlives_its_terminal_and_is_followed_and_cancelled_from_another(work, fake, background):
    work.comment("a.py:5")
    fake.script([{"say": "Busy\n"}, {"wait": "never"}])
    submit = background("submit")
    until(lambda: fake.prompts)
    submit.send_signal(signal.SIGHUP)
    follower = background("batch", "follow")
    assert (follower.stderr.readline(), states(work)) == ("Busy\n", ["sent"])
    work.run("batch", "cancel")
    assert "(cancelled): 1 returned to the queue." in follower.communicate()[0]
    submit.wait()
    assert statuses(work) == ["queued"] and all_gone(fake.pids)


def test_another_worktrees_batch_is_released_by_its_id(work, fake):
    work.git("worktree", "add", "-q", "-b", "side", "../side")
    side = work.at("../side")
    side.comment("a.py:5")
    fake.script([{"die": ""}])
    side.refused("submit")
    work.run("batch", "release", side.json("batch", "list")["batches"][0]["id"])
    assert statuses(side) == ["queued"]
