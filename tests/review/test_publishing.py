"""A pull request's threads, in both directions, through the real `gh`."""

import json
import os
import re
from itertools import cycle

import pytest

from review_lsp.review.opening import open_review
from review_lsp.review.pulls.fetching import fetch_threads
from review_lsp.review.remarks import comments, replies
from tests.actors import PERSON
from tests.github import DEBIAN_GH, NEW_GH, VIEWER, stand_in
from tests.repo import Repo, numbered

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def github(repo, person, monkeypatch, request):
    with stand_in(repo, getattr(request, "param", DEBIAN_GH)) as github:
        for name, value in repo.env.items():
            monkeypatch.setenv(name, value)
        yield github


@pytest.fixture
def enter(repo, github, person, monkeypatch):
    def enter():
        root = person("scope", "pr:7").rpartition(" is ")[2].strip()
        monkeypatch.chdir(root)
        return Repo(root, repo.env)

    return enter


def listed(person, *args):
    return {each["text"]: each for each in json.loads(person("comment", "list", "--json", *args))["comments"]}


def add(person, *args):
    return person("comment", "add", *args).strip()


def token_of(preview):
    return re.search(r"token is (\S+)", preview)[1]


def test_threads_have_their_authors_and_follow_the_code(github, person, enter):
    github.reply(github.thread("f", 3, "Why?", start=2), "Yes, why?", None)
    github.thread("f", 3, "Was fine", "lint", side="LEFT", hunk="@@ -1,3 +1,3 @@\n line 1\n line 2\n-line 3")
    github.thread("f", None, "Rename it")
    github.thread("f", 3, "Settled")["isResolved"] = True
    github.thread("f", 3, "A draft", VIEWER, review=github.review(""))
    github.thread("../f", 3, "Outside")
    lost = github.thread("f", 20, "Force-pushed", hunk="@@ -19,2 +19,2 @@\n line 4\n+line 5")
    lost["line"], lost["said"][0]["originalCommit"] = None, {"oid": "1" * 40}
    github.push({"f": "top\n" + numbered(30, l3="theirs")})
    enter()
    found = listed(person)
    assert {text: (c["author"], c["path"], c["line"], c["end_line"], c["side"]) for text, c in found.items()} == {
        "Why?": ("ada", "f", 3, 4, "new"),
        "Was fine": ("lint[bot]", "f", 3, 3, "old"),
        "Rename it": ("ada", "f", None, None, "new"),
        "Outside": ("ada", None, None, None, "new"),
        "Force-pushed": ("ada", "f", 6, 6, "new"),
    }
    assert [(reply["author"], reply["text"]) for reply in found["Why?"]["replies"]] == [("ghost", "Yes, why?")]
    assert {comment["status"] for comment in found.values()} == {"open"}


def test_fetching_pages_through_everything_and_again_changes_nothing(github, person, enter):
    threads = [github.thread("f", 3, f"Thread {number}") for number in range(101)]
    for number in range(101):
        github.reply(threads[-1], f"Reply {number}")
    enter()
    found = listed(person)
    assert (len(found), len(found["Thread 100"]["replies"])) == (101, 101)
    review = open_review(os.getcwd())
    before = review.store.generation()
    assert "New threads: 0, replies: 0" in fetch_threads(review).message
    assert review.store.generation() == before


def test_a_new_reply_reopens_what_was_resolved_only_here(github, person, enter):
    thread, other = github.thread("f", 3, "Why?"), github.thread("f", 3, "Other")
    enter()
    person("comment", "resolve", listed(person)["Why?"]["id"])
    other["isResolved"] = True
    person("fetch")
    assert listed(person) == {}
    github.reply(thread, "One more thing")
    thread["said"][0]["body"] = "Why, really?"
    assert "Nothing to publish" in person("publish", "--yes")
    assert listed(person)["Why, really?"]["status"] == "open"


@pytest.mark.parametrize("github", [NEW_GH, DEBIAN_GH], indirect=True, ids=["new gh", "Debian's gh"])
def test_the_persons_own_pull_request_in_place(repo, github, person):
    github.is_own = True
    repo.sh("git fetch -q origin refs/pull/7/head; git checkout -qb topic FETCH_HEAD")
    thread = github.thread("f", 3, "Rename this")
    person("fetch")
    key, own = listed(person)["Rename this"]["id"], add(person, "f:4", "Only for my agent")
    person("comment", "reply", key, "Humour them")
    person("comment", "queue", key)
    assert "Rename this" in person("submit", "--print")
    repo.write("f", numbered(30, l3="renamed"))
    person("batch", "report", stdin=f"COMMENT OUTCOMES\n- {key} | COMPLETED | Did it\n- {own} | COMPLETED | Too")
    person("comment", "reply", key, "Renamed, thanks")
    person("comment", "resolve", key)
    assert "no verdict on your own" in person("publish", "--verdict", "approve", "--yes", code=3)
    github.faults["submitPull"] = ["slow down"]
    assert own in person("publish", "--yes")
    assert github.shown()[1] == [("f 3", "Rename this", "Renamed, thanks")]
    assert thread["isResolved"]
    assert len(listed(person, "--all")["Rename this"]["replies"]) == 3
    assert "theirs" in person("diff", "--scope", "pr:7")


def test_each_comment_goes_as_near_to_its_code_as_github_allows(repo, github, person, enter):
    github.fork.sh("git checkout -q --detach origin/main; echo same >same; seq 50 >was; git add .; git commit -qm More")
    github.fork.sh("git push -q origin HEAD:main; git mv was now; echo 51 >>now")
    github.push({"f": numbered(30, l3="theirs"), **{f"a{number}": "x\n" for number in range(100)}})
    worktree = enter()
    worktree.write("f", f"key = '{TOKEN}'\n" + numbered(30, l3="theirs"))
    person("comment", "reply", add(person, "f:3-4", "In the diff"), "And more")
    add(person, "f:3", "Removed", "--old")
    add(person, "now:51", "Renamed")
    add(person, "f:21", "Far from it")
    add(person, "f:1", f"Only here: {TOKEN}")
    add(person, "f", "The file")
    add(person, "same:1", "Unchanged")
    add(person, ".", "Overall")
    person("comment", "resolve", add(person, "f:4", "Withdrawn"))
    options = ("publish", "--verdict", "request-changes", "-m", f"Not yet {TOKEN}")
    preview = person(*options, "--dry-run")
    assert "mutation" not in "".join(github.requests)
    person(*options, "--confirmed", token_of(preview))
    ((state, summary),), threads = github.shown()
    assert state == "CHANGES_REQUESTED"
    assert re.fullmatch(r"Not yet .*\n\n---\n\n`same:1`\n\n```\nsame\n```\n\nUnchanged\n\n---\n\nOverall", summary)
    assert threads[:4] == [
        ("f 2-3", "In the diff\n\nAnd more"),
        ("f 3 old", "Removed"),
        ("now 51", "Renamed"),
        ("f", "`f:21`\n\n```\nline 20\n```\n\nFar from it"),
    ]
    assert threads[4][0] == "f" and "Only here" in threads[4][1] and threads[5:] == [("f", "The file")]
    assert all(text in preview for text in [summary, *(text for _place, text in threads)])
    assert TOKEN not in "".join(github.requests)
    assert [comment["status"] for comment in listed(person).values()] == ["open"] * 8
    assert "Nothing to publish" in person(*options, "--yes")


def test_a_confirmation_covers_exactly_what_it_named(github, person, enter):
    worktree = enter()
    first = add(person, "f:3", "First")
    assert "First" in person("publish", code=3)
    token = token_of(person("publish", "--dry-run"))
    add(person, "f:4", "Second")
    assert "changed after the preview" in person("publish", "--confirmed", token, code=3)
    worktree.refused("publish", "--yes", env={"CLAUDECODE": "1"})
    assert github.shown() == ([], [])
    person("publish", first, "--confirmed", token)
    github.reply(github.threads[0], "Done")
    person("fetch")
    assert {text: (c["status"], len(c["replies"])) for text, c in listed(person).items()} == {
        "First": ("open", 1),
        "Second": ("queued", 0),
    }


def test_comments_follow_a_head_that_moved_but_an_approval_does_not(github, person, enter):
    enter()
    add(person, "f:3", "Why?")
    github.faults["addPullRequestReview("] = [lambda: github.push({"f": "top\n" + numbered(30, l3="theirs")})]
    approve = ("publish", "--verdict", "approve", "--yes")
    assert "changed after the preview" in person(*approve, code=3)
    assert "commits that are not in this worktree" in person(*approve, code=3)
    assert github.shown() == ([], [])
    person("publish", "--yes")
    assert github.shown() == ([("COMMENTED", "")], [("f 4", "Why?")])
    assert github.reviews[0]["commit"] == github.head


@pytest.mark.parametrize("faults", [["lost"], ["down", "exhausted"]], ids=["no answer", "refused"])
def test_a_failure_at_each_step_loses_nothing_and_posts_nothing_twice(github, person, enter, faults):
    thread = github.thread("f", 3, "Why?")
    enter()
    key = listed(person)["Why?"]["id"]
    person("comment", "reply", key, "Because")
    person("comment", "resolve", key)
    add(person, "f:3", "Inline")
    add(person, "f", "The file")
    add(person, ".", "Overall")
    steps = ["addPullRequestReview(", "ReviewThread(input", "ThreadReply(", "submitPull", "resolveReviewThread("]
    command = ("publish", "--verdict", "approve", "-m", "Fine", "--yes")
    for step, fault in zip(steps, cycle(faults)):
        github.faults = {step: [fault]}
        refusal = person(*command, code=3)
        assert "Nothing is lost" in refusal and ("rate limit" in refusal) == (fault == "exhausted")
    person(*command)
    assert github.shown() == (
        [("APPROVED", "Fine\n\n---\n\nOverall")],
        [("f 3", "Why?", "Because"), ("f 3", "Inline"), ("f", "The file")],
    )
    assert thread["isResolved"]
    assert {text: len(c["replies"]) for text, c in listed(person, "--all").items()} == {
        "Why?": 1,
        "Inline": 0,
        "The file": 0,
        "Overall": 0,
    }


def test_edits_and_deletions_follow_once_and_only_the_persons_own(github, person, enter):
    github.thread("f", 3, "Why?")
    github.thread("f", 3, "Hidden here")
    enter()
    theirs, far, gone = listed(person)["Why?"]["id"], add(person, "f:21", "Far"), add(person, "f:3", "Gone")
    first, second = add(person, ".", "First"), add(person, ".", "Second")
    for key, text in [(theirs, "Becuase"), (theirs, "Oops"), (far, "Merged")]:
        person("comment", "reply", key, text)
    person("publish", "-m", "Summary", "--yes")
    github.reply(github.threads[2], "Their answer")
    review, found = open_review(os.getcwd()), listed(person)
    typo, oops, merged = (reply["created"] for text in ("Why?", "Far") for reply in found[text]["replies"])
    comments.edit_reply(review, PERSON, theirs, replies.own_reply(review, theirs, typo)[0], "Because")
    replies.delete_reply(review, PERSON, theirs, oops)
    replies.delete_reply(review, PERSON, far, merged)
    person("comment", "edit", second, f"Second {TOKEN}")
    person("comment", "delete", gone, first, found["Hidden here"]["id"])
    preview = person("publish", "--dry-run")
    assert f"Delete {gone} in `f`:\n\n```\nGone" in preview and "Because" in preview
    github.faults = {"deletePullRequestReviewComment(": ["lost"]}
    assert "Nothing is lost" in person("publish", "--confirmed", token_of(preview), code=3)
    assert "Edited or deleted: 4." in person("publish", "--yes")
    ((_state, summary),), threads = github.shown()
    assert summary.startswith("Summary\n\n---\n\nSecond ") and TOKEN not in summary
    assert threads == [
        ("f 3", "Why?", "Because"),
        ("f 3", "Hidden here"),
        ("f 3", "Their answer"),
        ("f", "`f:21`\n\n```\nline 21\n```\n\nFar"),
    ]
    assert "Nothing to publish" in person("publish", "--yes")


def test_an_edit_made_on_github_stays_and_an_undone_deletion_is_posted_again(github, person, enter):
    enter()
    key, other = add(person, "f:3", "Why?"), add(person, "f:4", "Other")
    person("publish", "--yes")
    posted = github.threads[0]["said"][0]
    posted["body"] = posted["body"].replace("Why?", "Why? I wonder.")
    person("comment", "edit", key, "How?")
    person("comment", "delete", other)
    assert "GitHub too" not in person("publish", other, "--yes")
    assert github.shown()[1] == [("f 3", "Why? I wonder.")]
    person("undo")
    assert f"edited on GitHub too: {key}" in person("publish", "--yes")
    assert github.shown()[1] == [("f 3", "Why? I wonder."), ("f 4", "Other")]


def test_a_pending_review_written_on_github_is_left_alone(github, person, enter):
    enter()
    github.thread("f", 3, "By hand", VIEWER, review=github.review(""))
    add(person, "f:3", "Why?")
    assert "pending review" in person("publish", "--yes", code=3)
    assert (github.shown(), len(github.threads[0]["said"])) == (([], []), 1)


def test_what_github_would_refuse_is_named_and_stays_here(github, person, enter):
    github.thread("f", 3, "Locked").update(viewerCanReply=False, viewerCanResolve=False)
    enter()
    key, long = listed(person)["Locked"]["id"], add(person, "f:3", "word " * 14_000)
    person("comment", "reply", key, "Hello")
    person("comment", "resolve", key)
    said = person("publish", "--yes")
    assert "Nothing to publish" in said and f"reply: {key}" in said and f"characters: {long}" in said


@pytest.mark.parametrize("order", [("sync", "fetch"), ("fetch", "sync")])
def test_what_a_teammate_both_syncs_and_publishes_shows_once(repo, github, person, monkeypatch, order):
    ada = repo.at("../ada")
    repo.git("clone", "-q", "https://github.com/shop/cart.git", str(ada.root))
    ada.sh("git fetch -q origin refs/pull/7/head; git checkout -qb topic FETCH_HEAD")
    monkeypatch.chdir(ada.root)
    key = add(person, "f:3", "Why?")
    person("publish", key, "--yes")
    person("comment", "reply", key, "And how?")
    person("publish", "--yes")
    person("sync")
    (thread,) = github.threads
    assert len(thread["said"]) == 2
    for said in thread["said"]:
        said["viewerDidAuthor"] = False  # from now on, someone else asks
    github.reply(thread, "Only on GitHub")

    monkeypatch.chdir(repo.root)
    repo.sh("git fetch -q origin refs/pull/7/head; git checkout -qb topic FETCH_HEAD")
    for command in order * 2:
        person(command)
    (comment,) = json.loads(person("comment", "list", "--json"))["comments"]
    assert [reply["text"] for reply in comment["replies"]] == ["And how?", "Only on GitHub"]


def test_a_pull_requests_worktree_syncs_with_its_branch_but_not_its_threads(github, person, enter):
    github.thread("f", 3, "Why?")
    enter()
    person("comment", "reply", listed(person)["Why?"]["id"], "Because")
    assert "Synced topic with origin. Received nothing new. Sent nothing." in person("sync")
