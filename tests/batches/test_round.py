import os
import pty
import subprocess
import time

from review_lsp.agents.audience import Audience
from review_lsp.review.batches.submitting import print_prompt
from review_lsp.review.batches.timeline import timeline
from review_lsp.review.batches.undoing import release
from review_lsp.review.opening import open_review
from review_lsp.review.state.editor import Buffer, Editor
from review_lsp.store.purging import purge
from tests.actors import PERSON
from tests.repo import COMMAND, numbered

FIX = {"write": "a.py", "text": numbered(30, l5="FIVE", l25="twenty-five")}


def test_a_round(work, fake):
    one, two = work.comment("a.py:5", "Shout."), work.comment("a.py:25", "Whisper.")
    fake.script([FIX, {"write": "new.py", "text": "x\n"}, {"outcomes": "COMPLETED"}])
    said = work.run("submit", "-m", "Be brief.")
    assert all(words in fake.prompts[0] for words in (f"{one} on a.py:5", "five", "Shout.", "Be brief."))
    assert [(c["status"], c["code_changed"], c["replies"][0]["text"]) for c in work.comments()] == [
        ("addressed", True, "Did as asked."),
        ("addressed", False, "Did as asked."),
    ]
    assert f"did not change: {two}" in said and "1 change is at no comment's code" in said
    shown = work.json("batch", "show")
    assert [hunk["added"] for hunk in shown["at_comments"][one][0]["hunks"]] == [["FIVE"]]
    assert [file["path"] for file in shown["unasked"]] == ["new.py"]
    assert "+FIVE" in work.run("batch", "show")
    assert "fake  2 completed  120 tokens  0.2500 USD" in work.run("batch", "list")


def statuses(repo):
    return [comment["status"] for comment in repo.comments()]


def test_only_completed_addresses_and_the_missing_are_asked_for_once(work, fake):
    ids = [work.comment(f"a.py:{line}", f"Comment {line}.") for line in (1, 2, 3, 4)]
    reply = (
        f"## Comment outcomes\n- {ids[0]} | FAILED | No network.\n- {ids[1]} | completed | Yes.\n- cffffff | COMPLETED"
    )
    fake.script([{"say": reply}], [{"say": f"{ids[2]} | COMPLETED | Too.\n{ids[0]} | COMPLETED | On second thoughts."}])
    assert f"back in the queue: {ids[3]}" in work.refused("submit")
    assert statuses(work) == ["queued", "addressed", "addressed", "queued"]
    assert [reply["text"] for reply in work.comments()[0]["replies"]] == ["FAILED: No network."]
    assert len(fake.prompts) == 2 and f"{ids[2]}, {ids[3]}" in fake.prompts[1] and "Comment 3." not in fake.prompts[1]


def test_the_next_round_continues_the_conversation_with_the_thread(work, fake):
    key = work.comment("a.py:5")
    work.run("submit", "--model", "large")
    work.run("comment", "reply", key, "Not yet.")
    work.write("a.py", "top\n" + work.read("a.py"))
    work.run("submit")
    assert all(words in fake.prompts[1] for words in (f"{key} on a.py:6", "Did as asked.", "Not yet."))
    assert [len(fake.received(f"session/{how}")) for how in ("new", "load", "set_config_option")] == [1, 1, 1]
    work.run("comment", "reopen", key)
    work.run("submit", "--new")
    assert len(fake.received("session/new")) == 2


def test_rejections_go_once_and_an_undone_one_not_at_all(work, fake):
    first, second = work.hunks()
    work.run("reject", first["id"], "-m", "Keep the digit.")
    work.run("reject", second["id"])
    work.run("undo")
    work.run("submit")
    assert "-line 5\n+five" in fake.prompts[0] and "Keep the digit." in fake.prompts[0]
    assert "twenty-five" not in fake.prompts[0]
    assert "Nothing is queued" in work.refused("submit")
    assert len(fake.prompts) == 1


def test_pasting_with_the_users_template(work):
    work.write(f"{work.env['XDG_CONFIG_HOME']}/review-lsp/prompt.md", "\ufeffBe kind.\r\n\r\n{{comments}}\r\n")
    gone, kept = work.comment("b.py:2"), work.comment("a.py:5")
    work.sh("rm b.py")
    prompt = work.run("submit", "--print")
    assert "\n\nBe kind.\n\n## Comment" in prompt and "Outdated" in prompt and "line 2" in prompt
    assert work.run("submit", "--print") == prompt
    assert "no clear outcome" in work.refused("batch", "report", stdin=prompt)
    assert statuses(work) == ["sent", "sent"]
    work.write("a.py", FIX["text"])
    work.run("batch", "report", stdin=f"**Comment outcomes**\r\n| `{kept}` | Completed | Yes. |\r\n", code=3)
    assert [(c["status"], c["code_changed"]) for c in work.comments()] == [("addressed", True), ("queued", None)]
    work.run("batch", "report", stdin=f"{gone} | STALE | Gone.")
    assert work.json("batch", "list")["batches"][0]["outcomes"]["stale"] == 1


def test_what_does_not_fit_stays_queued_and_is_counted(work, fake):
    for line in (1, 2, 3):
        work.comment(f"a.py:{line}", "x" * 25_000)
    work.comment("a.py:4", "y" * 70_000)
    assert "2 entries did not fit" in work.run("submit")
    work.run("submit")
    assert "too long" in work.refused("submit")
    assert statuses(work) == ["addressed", "addressed", "addressed", "queued"]


def test_with_no_agent_the_comments_stay_queued(work):
    work.comment("a.py:5")
    assert "submit --print" in work.refused("submit")
    assert statuses(work) == ["queued"]


def test_a_driven_agent_cannot_decide(work, fake):
    key = work.comment("a.py:5")
    commands = ["accept a.py", "approve", "reject a.py", f"comment resolve {key}", f"comment delete {key}"]
    commands += ["batch release", "batch undo", "submit"]
    fake.script([*({"run": ["review-lsp", *command.split()]} for command in commands), {"outcomes": "FAILED"}])
    work.run("submit")
    assert [(ran["code"], "Only the person" in ran["stderr"]) for ran in fake.ran] == [(3, True)] * len(commands)
    assert (len(work.hunks()), statuses(work)) == (2, ["queued"])


def test_the_last_turn_alone_and_undoing_it(work, fake):
    work.write(".gitignore", "*.env\n")
    work.write("c/.env", "mine\n")
    work.write("large.bin", b"\0" * (6 << 20))
    before = work.read("a.py")
    work.comment("a.py:5")
    steps = [FIX, {"delete": "b.py"}, {"write": "c/new.py", "text": "x\n"}, {"write": ".gitignore", "text": ""}]
    fake.script([*steps, {"run": ["git", "commit", "-qm", "Fix", "a.py"]}, {"outcomes": "COMPLETED"}])
    work.run("submit")
    work.write("a.py", work.read("a.py") + "later\n")
    assert sorted(work.files("--since-batch")) == [".gitignore", "a.py", "b.py", "c/new.py"]
    assert work.added("--since-batch") == ["FIVE", "x"]
    work.run("batch", "undo")
    assert (work.read("a.py"), work.read("b.py"), work.read("c/.env")) == (before + "later\n", numbered(5), "mine\n")
    assert not (work.root / "c/new.py").exists() and statuses(work) == ["queued"]
    assert "1 completed, taken back" in work.run("batch", "list")
    work.run("undo")
    assert work.read("c/new.py") == "x\n" and "taken back" not in work.run("batch", "list")
    work.write("a.py", numbered(30, l5="my five"))
    assert "a.py has changed since" in work.refused("batch", "undo")
    assert work.read("c/new.py") == "x\n"


def test_approving_after_the_last_turn_takes_only_what_it_showed(work, fake):
    work.comment("a.py:5")
    fake.script([{"write": "new.py", "text": "x\n"}, {"outcomes": "COMPLETED"}])
    work.run("submit")
    work.comment("a.py:25")
    work.run("submit", "--print")
    work.run("batch", "release")  # never pasted, so not a turn
    assert "+x" in work.run("diff", "--since-batch")
    work.run("approve")
    assert list(work.files()) == ["a.py"]


def test_worktrees_work_side_by_side_and_one_with_no_agent_waits(work, fake, tmp_path):
    work.git("worktree", "add", "-q", "../other")
    other = work.at("../other")
    keys = [work.comment("a.py:5"), other.comment("b.py:1")]
    listed = work.json("status", "--all-worktrees")["worktrees"]
    assert [(w["branch"], w["files"][0]["path"], w["files"][0]["comments"][0]["id"]) for w in listed] == [
        ("main", "a.py", keys[0]),
        ("other", "b.py", keys[1]),
    ]
    assert keys[1] in work.run("status", "--all-worktrees")
    assert str(other.root) in work.refused("submit", "--all-worktrees", "--agent", "codex")
    # Each turn ends only once the other has begun.
    meet = [{"wait": str(repo.root / "here")} for repo in (work, other)]
    fake.script([{"write": "here", "text": ""}, *meet, {"outcomes": "COMPLETED"}])
    work.run("submit", "--all-worktrees")
    assert statuses(work) + statuses(other) == ["addressed", "addressed"]
    assert sorted([key in prompt for key in keys] for prompt in fake.prompts) == [[False, True], [True, False]]


def test_in_a_terminal_the_person_answers_permission_requests(work, fake):
    work.comment("a.py:5")
    asks = [{"ask": {"kind": "execute", "title": "Run \x1b[2Jtests", "rawInput": {"command": "make"}}}] * 2
    fake.script([*asks, {"outcomes": "COMPLETED"}])
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"2\n\n")
    subprocess.run([*COMMAND, "submit"], cwd=work.root, env=work.env, stdin=terminal, stderr=terminal, check=True)
    os.close(terminal)
    with open(keyboard, "rb") as screen:
        assert b"fake asks: Run \\x1b[2Jtests\r\n  make" in screen.read1()
    assert [answer["optionId"] for answer in fake.received("answered")] == ["allow_once", "reject_once"]


def test_unsaved_buffers_are_pointed_out_and_lines_mean_the_disk(work, in_process):
    key = work.comment("a.py:5")
    editor = Editor(None, {})
    editor.buffers["a.py"] = Buffer(b"top\n" + work.read("a.py").encode(), True, bool)
    told = []
    printed = print_prompt(open_review(str(work.root), editor=editor), PERSON, "", Audience(told.append))
    assert "unsaved edits to a.py" in told[0].text and f"{key} on a.py:5\n" in printed.prompt


def test_purging_forgets_only_the_batches_that_are_over(work, in_process):
    review = open_review(str(work.root))
    work.comment("a.py:5")
    print_prompt(review, PERSON, "", Audience())
    release(review, PERSON)
    work.run("reject", work.hunks()[1]["id"])
    out = print_prompt(review, PERSON, "", Audience()).receipt.batch.id
    purge(review.store, time.time() + 1)
    assert [batch.id for batch in timeline(review)] == [out]
    release(review, PERSON)
    assert work.json("status")["rejections"] == 1


def test_evidence_follows_removed_lines_renames_ignored_files_and_whole_files(work):
    work.commit({".gitignore": "local.cfg\n", "gone.py": numbered(20), "same.py": "x\n"})
    work.write("gone.py", numbered(20).replace("line 10\n", ""))
    work.write("local.cfg", "a\n")
    places = [("gone.py:10", "Put it back.", "--old"), ("local.cfg:1",), ("b.py",), ("same.py",), (".",)]
    keys = [work.comment(*place) for place in places]
    work.run("submit", "--print")
    work.sh("git checkout -q gone.py; echo b > local.cfg; mv b.py c.py")
    work.run("batch", "report", stdin="".join(f"{key} | COMPLETED\n" for key in keys))
    changed = {comment["id"]: comment["code_changed"] for comment in work.comments()}
    assert [changed[key] for key in keys] == [True, True, True, False, True]


def test_a_note_goes_again_with_comments_that_came_back_unless_there_is_a_new_one(work, fake):
    work.comment("a.py:5")
    fake.script([], refuse="session/new")
    work.refused("submit", "-m", "Keep the API.")
    assert "Keep the API." in work.run("submit", "--print")
    work.run("batch", "release")
    fake.script([{"outcomes": "FAILED"}])
    work.run("submit", "-m", "Be brief.")
    work.run("submit")
    assert [("Keep the API." in each, "Be brief." in each) for each in fake.prompts] == [(False, True), (False, False)]
