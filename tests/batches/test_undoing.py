"""Taking a turn back never takes the person's work without asking."""

import pytest

from review_lsp.core.errors import StaleHunk
from review_lsp.review import typed
from review_lsp.review.batches import undoing
from review_lsp.review.opening import open_review
from tests.actors import PERSON
from tests.agents.fake_agent import all_gone, until
from tests.repo import numbered


def paste(work):
    key = work.comment("b.py:1")
    work.run("submit", "--print")
    work.write("b.py", numbered(5, l1="agent"))
    return key


def report(work, key):
    done = work.process("review-lsp", "batch", "report", stdin=f"{key} | COMPLETED")
    return done.stdout + done.stderr


@pytest.mark.parametrize("ending", ["killed", "released", "still out"])
def test_a_turn_whose_end_is_unknown_names_what_would_go_and_asks(work, fake, background, ending):
    if ending == "killed":
        work.comment("b.py:1")
        fake.script([{"write": "b.py", "text": "agent\n"}, {"hang": True}])
        submit = background("submit")
        until(lambda: work.read("b.py") == "agent\n")
        submit.kill()
        until(lambda: all_gone(fake.pids))
    else:
        paste(work)
    work.write("mine.py", "later\n")
    if ending == "released":
        work.run("batch", "release")
    refusal = work.refused("batch", "undo")
    assert "mine.py would be deleted" in refusal and "--yes" in refusal and work.read("mine.py") == "later\n"
    work.run("batch", "undo", "--yes")
    assert work.read("b.py") == numbered(5) and not (work.root / "mine.py").exists()


def test_a_confirmation_covers_only_what_it_named(work, in_process):
    paste(work)
    review = open_review(str(work.root))
    plan = undoing.plan_turn_undo(review)
    work.write("mine.py", "written while the question was open\n")
    with pytest.raises(StaleHunk):
        undoing.undo_turn(review, PERSON, plan.batch.id, plan.id)
    assert work.read("b.py") == numbered(5, l1="agent")


def test_verdicts_and_typing_during_a_turn_are_not_the_turns(work, in_process):
    work.write("old.py", "from before\n")
    work.write("script", "run\n")
    (work.root / "script").chmod(0o700)
    key = paste(work)
    (work.root / "script").unlink()
    work.run("reject", work.hunks("a.py")[0]["id"], "old.py")
    review = open_review(str(work.root))
    for path, before, after in [("b.py", work.read("b.py"), numbered(5, l1="agent", l5="mine")), ("c.py", "", "c\n")]:
        work.write(path, after)
        typed.saved(review, path, before.encode(), after.encode())
    report(work, key)
    assert list(work.files("--since-batch")) == ["b.py", "script"]
    work.run("batch", "undo")
    assert (work.read("a.py"), work.read("b.py")) == (numbered(30, l25="twenty-five"), numbered(5, l5="mine"))
    assert work.read("c.py") == "c\n" and not (work.root / "old.py").exists()
    assert (work.root / "script").stat().st_mode & 0o777 == 0o700
    work.run("undo")
    assert work.comments()[0]["status"] == "addressed"


def test_typing_in_the_turns_own_lines_makes_it_ask(work, in_process):
    key = paste(work)
    before, after = work.read("b.py"), numbered(5, l1="agent, corrected")
    work.write("b.py", after)
    typed.saved(open_review(str(work.root)), "b.py", before.encode(), after.encode())
    report(work, key)
    assert "You edited the turn's lines in b.py" in work.refused("batch", "undo")


def test_a_turn_that_changes_hooks_settings_or_ignored_secrets_is_pointed_out(work):
    work.sh("printf '.env*\\nconf/\\n*.log\\n' >.gitignore; mkdir conf; echo A=1 >.env; echo A=1 >.env.local")
    work.write(".env.kept", "A=1\n")
    key = paste(work)
    work.write(".git/hooks/pre-commit", "#!/bin/sh\n")
    work.sh("git config alias.x y; echo A=2 >.env; rm .env.local; echo A=3 >conf/.env; touch .env.kept a.log")
    changed = [".env", ".env.local", ".git/config", ".git/hooks/pre-commit", "conf/.env"]
    assert f"The turn changed {', '.join(changed)}," in report(work, key)
    assert work.json("batch", "list")["batches"][0]["sensitive"] == changed
    assert ".git/hooks/pre-commit" in work.run("batch", "show")
