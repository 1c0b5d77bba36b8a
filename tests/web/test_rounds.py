"""New code and later rounds on the page: definitions, "since", fixes, the tour and other worktrees."""

import re

from playwright.sync_api import expect

from tests.agents.fake_agent import FakeAgent
from tests.checks.conftest import ai  # noqa: F401
from tests.github import stand_in
from tests.repo import numbered
from tests.web.steps import button, file, places, write


def test_each_definition_of_a_long_hunk_is_a_stop_with_its_own_verdict(repo, browse):
    bodies = {name: f"def {name}():\n" + "".join(f"    {name}{n} = {n}\n" for n in range(16)) for name in "abc"}
    repo.write("a.py", "\n\n".join(bodies.values()))
    page = browse()
    page.keyboard.type("nna")
    expect(page.locator(".current")).to_contain_text("def c():")
    added = repo.added()
    assert "def b():" not in added and {"def a():", "def c():"} <= set(added)


def test_what_changed_since_the_last_look_stands_out_and_can_be_read_alone(repo, browse):
    repo.write("a.txt", numbered(12))
    repo.run("diff")
    repo.write("a.txt", numbered(12, l9="mended"))
    page = browse()
    expect(page.locator(".line.since-look code")).to_have_text(["mended"])
    page.click("text=changed since you looked")
    page.wait_for_selector("body[data-ready] #sheet")
    expect(page.locator(".line:is(.removed, .added) code")).to_have_text(["line 9", "mended"])
    page.click(".line.added i")
    write(page, "Better.")
    assert places(repo) == [("a.txt", "new", 9, 9, "Better.")]
    button(page, "Reject").click()
    expect(page.locator("#toast")).to_contain_text("Rejected")
    assert repo.read("a.txt") == numbered(12)


def test_one_key_resolves_a_comment_accepts_its_fix_and_goes_to_the_next(repo, browse, tmp_path):
    fake = FakeAgent(tmp_path / "fake")
    repo.configure(fake.config_toml())
    repo.commit({"a.txt": numbered(90)})
    repo.write("a.txt", numbered(90, l3="wrong", l80="bad"))
    repo.comment("a.txt:3", "First.")
    repo.comment("a.txt:80", "Second.")
    fake.script([{"write": "a.txt", "text": numbered(90, l3="right", l80="good")}, {"outcomes": "COMPLETED"}])
    repo.run("submit")
    page = browse()
    page.keyboard.type("Nr")
    expect(page.locator(".remark.cursor .snippet .added code")).to_have_text("good")
    assert (repo.added(), [one["text"] for one in repo.comments()]) == (["good"], ["Second."])


def test_two_rounds_are_compared(repo, browse, tmp_path):
    fake = FakeAgent(tmp_path / "fake")
    repo.configure(fake.config_toml())
    repo.write("a.txt", "first\n")
    for text in ("second\n", "third\n"):
        fake.script([{"write": "a.txt", "text": text}, {"outcomes": "COMPLETED"}])
        repo.comment("a.txt:1")
        repo.run("submit")
    page = browse("/since")
    page.click("text=Since round 1")
    expect(page.locator(".line code")).to_have_text(["first", "third"])
    page.click("text=Up to round 2")
    expect(page.locator(".line code")).to_have_text(["first", "second"])


def test_a_branch_is_opened_only_when_it_is_chosen(changed, browse):
    changed.sh("git checkout -qb other; git add src; git commit -qm Other; git checkout -q main")
    page = browse()
    page.click("#bar .scope")
    button(page, "Open another branch…").click()
    expect(button(page.locator("#question"), "Cancel")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#question")).to_be_hidden()
    assert len(changed.git("worktree", "list").splitlines()) == 1
    button(page, "Open another branch…").click()
    button(page, "other").click()
    expect(page.locator("#bar .scope")).to_contain_text("other")
    expect(page.locator("#toast")).to_contain_text("The branch is checked out in")


def test_a_tour_is_asked_for_and_followed(ai, browse):  # noqa: F811
    ai.repo.write("z.py", "z = 1\n")
    ai.answers({"purpose": "Sums <b>.", "steps": [{"title": "Begin here", "note": "Mind it.", "hunks": [2]}]})
    page = browse()
    button(page, "Ask for a tour").click()
    page.click("text=Follow the guided tour")
    page.wait_for_selector("body[data-ready] #sheet")
    expect(page.locator("#sheet")).to_contain_text(re.compile("Sums <b>.*Begin here.*Mind it.*Not in the tour", re.S))
    button(page, "Accept").first.click()
    expect(page.locator("#sheet")).not_to_contain_text("Begin here")
    assert len(ai.repo.files()) == 1


def test_other_worktrees_show_their_state_and_overlaps_and_can_be_opened(changed, browse):
    changed.git("worktree", "add", "-q", "-b", "side", "../side")
    changed.at("../side").write("a.txt", numbered(80, l3="another way"))
    page = browse()
    expect(page.locator("#inbox")).to_contain_text("side changes the same lines: a.txt:3")
    page.get_by_role("button", name=re.compile("side ready for you · 1 unreviewed hunk")).click()
    expect(file(page)).to_contain_text("another way")


def test_a_pull_requests_thread_is_fetched_answered_and_published_after_a_preview(repo, browse):
    with stand_in(repo) as github:
        repo.sh("git fetch -q origin refs/pull/7/head; git checkout -qb topic FETCH_HEAD")
        github.is_own = True
        thread = github.thread("f", 3, "Rename this")
        page = browse("/comments")
        button(page, "Fetch the pull request's threads").click()
        theirs = page.locator("#open .remark")
        expect(button(theirs, "Queue for the agent")).to_be_visible()
        expect(button(theirs, "Edit")).to_have_count(0)
        button(theirs, "Reply").click()
        write(page, "It is clear enough.")
        button(page, "Publish to the pull request…").click()
        expect(page.locator("#question")).to_contain_text("It is clear enough.")
        assert len(thread["said"]) == 1
        button(page, "Publish").click()
        expect(page.locator("#toast")).to_contain_text("Published")
        assert thread["said"][1]["body"].startswith("It is clear enough.")
