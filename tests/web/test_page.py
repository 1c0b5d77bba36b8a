"""The page of changes, in real Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.repo import numbered
from tests.web.steps import EDITED, button, expect_current, file, number, places, write


def test_the_round_from_the_keyboard(changed, browse):
    page = browse()
    current = page.locator(".hunk.current")
    page.keyboard.type("na")
    expect(current).to_contain_text("first")
    page.keyboard.type("nx")
    expect(current).to_contain_text("third")
    assert changed.read("a.txt") == numbered(80, **EDITED | {"l40": "line 40"})
    expect(page.locator("#bar .undo")).to_have_attribute("title", "Rejected 1 hunk in a.txt.")
    page.keyboard.type("[u")
    expect(page.locator("#toast")).to_contain_text("Undid")
    expect(page.locator(".line.cursor")).to_contain_text("second")
    page.keyboard.type("JJKcWhy? And a fix")
    expect(page.locator(".composer textarea")).to_have_value("Why? And a fix")
    write(page, "Why?")
    assert places(changed) == [("a.txt", "new", 40, 41, "Why?")]
    page.keyboard.type("[N")
    expect(page.locator(".remark.cursor")).to_contain_text("Why?")
    page.keyboard.press("A")
    expect(page.locator("#files")).to_contain_text("Nothing left to review")
    assert not changed.hunks()


def test_quick_keys_all_count_and_go_on_after_a_whole_file(repo, browse):
    repo.commit({"a.txt": "a\n", "b.txt": numbered(80)})
    repo.write("a.txt", "b\n")
    repo.write("b.txt", numbered(80, **{f"l{n}0": "abcdefg"[n - 1] * 9 for n in range(1, 8)}))
    page = browse()
    page.keyboard.type("Aaaaaaa")
    expect(page.locator("#files header")).to_contain_text("1 unreviewed hunk in")
    assert repo.added() == ["g" * 9]


def test_comments_on_clicked_lines_ranges_and_removed_lines(changed, browse):
    page = browse()
    number(page, 3, ".removed").click()
    write(page, "removed")
    number(page, 41).drag_to(number(page, 38))
    write(page, "dragged")
    number(page, 69).click()
    number(page, 71).click(modifiers=["Shift"])
    write(page, "shifted")
    button(file(page), "Comment").click()
    write(page, "file")
    page.fill("#filter", "same.txt")
    page.keyboard.press("Enter")
    number(page, 2, path="same.txt").click()
    write(page, "unchanged")
    assert places(changed) == [
        ("a.txt", "new", None, None, "file"),
        ("a.txt", "old", 3, 3, "removed"),
        ("a.txt", "new", 38, 41, "dragged"),
        ("a.txt", "new", 69, 71, "shifted"),
        ("same.txt", "new", 2, 2, "unchanged"),
    ]


def test_a_thread_is_edited_answered_and_resolved(changed, browse):
    secret = "ghp_" + "aB3dE5fG7h" * 4
    changed.comment("a.txt:20", f"Not {secret}")
    page = browse()
    thread = page.locator(".remark")
    expect(thread).not_to_contain_text(secret)
    button(thread, "Edit").click()
    expect(page.locator(".composer textarea")).to_have_value(f"Not {secret}")
    write(page, "<b>bold</b>")
    button(thread, "Reply").click()
    write(page, "And this.")
    expect(thread.locator(".prose")).to_have_text(["<b>bold</b>", "And this."])
    button(thread.locator(".reply"), "Edit").click()
    expect(page.locator(".composer textarea")).to_have_value("And this.")
    write(page, "And this, too.")
    button(thread.locator(".reply"), "Delete").click()
    expect(thread.locator(".reply")).to_have_count(0)
    page.keyboard.press("u")
    expect(thread.locator(".reply")).to_have_count(1)
    button(thread, "Resolve").click()
    expect(thread).to_have_count(0)
    page.click("#tabs >> text=Comments")
    page.click("text=Show resolved comments")
    page.wait_for_selector("body[data-ready] #resolved")
    button(page, "Reopen").click()
    write(page, "Not yet.")
    expect(page.locator("#queued .remark")).to_contain_text("And this, too.")


def test_what_an_agent_writes_shows_at_once_but_counts_only_once_read(changed, browse):
    page = browse(path="a.txt")
    changed.write("a.txt", numbered(80, **EDITED, l20="later"))
    changed.write("new.txt", "new\n")
    expect(file(page).locator(".hunk.fresh")).to_contain_text("later")
    expect(page.locator("#files")).to_contain_text("new.txt")
    button(file(page), "Accept file").click()
    expect(file(page).locator(".hunk")).to_have_count(1)
    expect(file(page).locator(".hunk")).to_contain_text("later")
    button(file(page), "I have read them").click()
    button(file(page), "Accept file").click()
    expect(file(page)).to_contain_text("Nothing is left")
    assert not changed.hunks("a.txt")


def test_a_draft_outlasts_edits_other_files_and_other_pages(changed, browse):
    page = browse()
    number(page, 40).click()
    page.keyboard.type("Half a thought")
    changed.write("a.txt", "one\ntwo\n" + changed.read("a.txt").replace("line 20\n", "later\n"))
    expect(page.locator("#files header")).to_contain_text("6 unreviewed hunks")
    page.keyboard.type(", finished")
    expect(file(page).locator(".frozen")).to_be_visible()
    page.click("#files >> text=b.py")
    page.click("#tabs >> text=Queue")
    page.click("#tabs >> text=Changes")
    expect(page.locator(".loose .composer")).to_contain_text("Line 40 · as the file was")
    button(page, "Add to queue").click()
    expect(page.locator(".remark")).to_be_visible()
    assert places(changed) == [("a.txt", "new", 42, 42, "Half a thought, finished")]


def test_approve_says_what_was_not_seen(changed, browse):
    page = browse(viewport={"width": 1280, "height": 360})  # only src/b.py and the first hunk of a.txt fit
    button(page, "Approve").click()
    expect(page.locator("#dialog")).to_contain_text(re.compile("the 2 hunks.*2 hunks that I have not seen", re.S))
    page.keyboard.type("Fine so far.")
    page.keyboard.press("Escape")
    button(page, "Approve").click()
    page.click("#dialog .primary")
    expect(page.locator("#files")).to_contain_text("2 unreviewed hunks")
    assert changed.comments()[0]["text"] == "Fine so far."
    button(page, "Approve").click()
    page.get_by_role("checkbox").check()
    page.click("#dialog .primary")
    expect(page.locator("#overview")).to_contain_text("Nothing left to review")


def test_the_views(changed, browse):
    changed.run("accept", changed.hunks("a.txt")[0]["id"])
    page = browse()
    expect(file(page).locator(".hunk")).to_have_count(2)
    button(page, "Everything").click()
    expect(page.locator(".hunk.accepted mark")).to_have_text("first")
    button(page, "Split").click()
    expect(file(page).locator(".split .hunk .row").first.locator("code")).to_have_text(["line 3", "line 3 first"])
    button(page, "Show 30 unchanged lines").click()
    expect(number(page, 20)).to_be_visible()
    page.click("#files >> text=a.txt")
    page.click("#files >> text=b.py")
    expect(page.locator(".added .constant")).to_have_text("2")
    expect_current(page, "b.py")
    page.go_back()
    expect_current(page, "a.txt")


def test_findings_are_fixed_promoted_and_dismissed(repo, browse):
    repo.write("a.py", "get(url, verify=False)\nbreakpoint()\neval(text)\n")
    page = browse()
    findings = page.locator(".finding")
    expect(findings).to_have_count(3)
    button(findings.first, "Apply fix").click()
    expect(findings).to_have_count(2)
    assert repo.read("a.py").startswith("get(url, verify=True)\n")
    page.click("#tabs >> text=Findings")
    page.wait_for_selector("body[data-ready] #sheet")
    button(findings.first, "Make it a comment").click()
    write(page, "No.")
    expect(findings.filter(visible=True)).to_have_count(1)
    button(page, "Dismiss").click()
    expect(page.locator("#sheet")).to_contain_text("No open findings")
    assert [comment["text"] for comment in repo.comments()] == ["No."]


def test_it_fits_a_narrow_window_and_follows_the_dark(changed, browse):
    changed.write("deep/" * 12 + "long.txt", "x" * 500 + "\n")
    changed.comment("deep/" * 12 + "long.txt:1", "y" * 300)
    page = browse(viewport={"width": 360, "height": 700}, color_scheme="dark")
    overflow = "() => [...document.querySelectorAll('html, main')].some(e => e.scrollWidth > e.clientWidth)"
    brightness = "() => Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/))"
    button(page, "Files").click()
    page.click("#files >> text=long.txt")
    expect(page.locator(".remark")).to_be_visible()
    assert not page.evaluate(overflow)
    for tab in ("Comments", "Queue"):
        page.click(f"#tabs >> text={tab}")
        expect(page.locator("h1")).to_have_text(tab)
        assert not page.evaluate(overflow)
    assert page.evaluate(brightness) < 50
    page.emulate_media(color_scheme="light")
    assert page.evaluate(brightness) > 200


def test_the_preview_is_set_and_offered_without_the_token(changed, browse):
    page = browse()
    page.click("#bar .scope")
    page.get_by_label("Preview", exact=True).fill("http://localhost:3000/shop")
    page.keyboard.press("Enter")
    link = page.get_by_role("link", name="Preview")
    expect(link).to_have_attribute("href", "http://localhost:3000/shop")
    expect(link).to_have_attribute("rel", "noopener noreferrer")


def test_a_lost_server_is_said_and_loses_no_draft(changed, browse):
    page = browse()
    number(page, 3).click()
    page.keyboard.type("Keep me")
    page.served.stop()
    expect(page.locator("#trouble")).to_contain_text("lost its server")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#toast")).to_contain_text("lost its server")
    expect(page.locator(".composer textarea")).to_have_value("Keep me")


@pytest.mark.parametrize("tab", ["/", "/comments"])
def test_a_draft_keeps_the_keyboard_when_what_it_is_on_goes(changed, browse, tab):
    key = changed.comment("a.txt:40")
    page = browse(tab)
    button(page, "Reply").click()
    expect(page.locator(".composer textarea:focus")).to_be_visible()
    page.keyboard.type("Please ")
    changed.run("comment", "resolve", key)
    expect(page.locator("#bar")).not_to_contain_text(re.compile(r"Submit\W+1"))
    expect(button(page, "Resolve")).to_have_count(0)
    page.keyboard.type("rename and fix the next one")
    expect(page.locator(".composer textarea:focus")).to_have_value("Please rename and fix the next one")
    assert len(changed.hunks()) == 4


def test_reloading_does_not_confirm_new_hunks(changed, browse):
    page = browse(path="a.txt")
    changed.write("a.txt", numbered(80, **EDITED, l20="late"))
    expect(page.locator(".hunk.fresh")).to_have_count(1)
    page.reload()
    expect(page.locator(".hunk.fresh")).to_contain_text("late")
    expect(button(page, "I have read them")).to_be_visible()


def test_a_whole_path_is_found_before_a_longer_one(changed, browse):
    changed.write("docs/same.txt", "new\n")
    page = browse()
    for words, path in [("same.txt", "same.txt"), ("same", "docs/same.txt")]:
        page.fill("#filter", words)
        page.keyboard.press("Enter")
        expect(page.locator("header.cursor h2")).to_have_text(path)


def test_a_secret_is_revealed_and_hidden_again(repo, browse):
    repo.commit({".env": "WORD=herring\n"})
    repo.write(".env", "WORD=swordfish\n")
    page = browse()
    expect(page.locator(".diff")).to_contain_text("WORD=********[")
    button(page, "Reveal secrets").click()
    expect(page.locator(".diff .line.removed")).to_contain_text("WORD=herring")
    button(page, "Hide secrets").click()
    expect(page.locator(".diff")).not_to_contain_text("swordfish")


def test_a_branch_says_why_is_read_commit_by_commit_and_merged_after_a_question(repo, browse):
    repo.commit({"a.txt": "a\n"})
    repo.git("switch", "-qc", "work")
    for name in ("first", "second"):
        repo.write(f"{name}.txt", f"{name}\n")
        repo.git("add", ".")
        repo.git("commit", "-qm", f"Add the {name} <b>")
    page = browse()
    expect(page.locator("#purpose")).to_contain_text(re.compile("Add the first <b>.*Add the second", re.S))
    button(page, "Review commit by commit").click()
    for name in ("first", "second"):
        expect(page.locator("body[data-ready] .shown h2")).to_have_text([f"{name}.txt"])
        button(page, "Accept").click()
        expect(page.locator(".hunk")).to_have_count(0)
        button(page, "Next commit").click()
    expect(page.locator("#bar .scope")).to_contain_text("auto")
    page.wait_for_selector("body[data-ready]")
    button(page, "Commit…").click()
    button(page, "Merge the branch…").click()
    expect(page.locator("#question")).to_contain_text("Merge work into main?")
    assert "first" not in repo.git("log", "--format=%s", "main")
    button(page, "Merge").click()
    expect(page.locator("#toast")).to_contain_text("Merged")
    assert "first" in repo.git("log", "--format=%s", "main")


def test_the_accepted_text_is_committed(changed, browse):
    page = browse()
    button(file(page, "src/b.py"), "Accept").click()
    button(page, "Commit…").click()
    page.get_by_label("Message").fill("Count to two")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#dialog")).to_be_hidden()
    assert changed.git("show", "--format=%s", "--name-only").split() == ["Count", "to", "two", "src/b.py"]
