"""Batches and runs, in real Chromium with a scripted agent."""

import json
import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.agents.fake_agent import FakeAgent, all_gone, until
from tests.agents.real_agents import OPENCODE, SETTINGS, RealAgent
from tests.checks.conftest import ai  # noqa: F401
from tests.repo import COMMAND, numbered
from tests.web.steps import button


@pytest.fixture
def fake(repo, tmp_path):
    fake = FakeAgent(tmp_path / "fake")
    repo.configure(fake.config_toml())
    repo.commit({"a.txt": numbered(30)})
    repo.write("a.txt", numbered(30, l3="wrong"))
    repo.comment("a.txt:3", "Mend this.")
    return fake


def submit(page, how="Send"):
    page.click("#bar >> text=Submit")
    page.get_by_role("button", name=how).click()


def test_a_round_with_an_agent(repo, fake, browse):
    question = {"toolCallId": "1", "title": "Edit <b>it</b>", "kind": "execute", "rawInput": {"command": "mend a.txt"}}
    edit = {"write": "a.txt", "text": numbered(30, l3="right", l25="unasked")}
    fake.script([{"say": "Looking <i>now</i>.\n"}, {"ask": question, "then": [edit]}, {"outcomes": "COMPLETED"}])
    page = browse()
    page.click("text=Reject with a reason…")
    page.keyboard.press("Escape")
    submit(page)
    expect(page.locator("#turns")).to_contain_text("Looking <i>now</i>.")
    expect(page.locator(".question")).to_contain_text("mend a.txt")
    page.get_by_role("button", name="Allow", exact=True).click()
    page.click("text=What the agent changed here")
    expect(page.locator(".remark .snippet .added code")).to_have_text("right")
    page.click("#turns a")
    expect(page.locator("#sheet article")).to_contain_text(re.compile(r"a.txt:3.*Mend this.", re.S))
    expect(page.locator("#unasked .added code")).to_have_text("unasked")
    page.wait_for_selector("body[data-ready]")
    page.click("text=Take back this turn's changes")
    page.click("#dialog button.primary")
    expect(page.locator("#toast")).to_contain_text("Took back")
    assert repo.read("a.txt") == numbered(30, l3="wrong")
    page.click("#tabs >> text=Timeline")
    expect(page.locator(".step")).to_contain_text("120 tokens")


def test_a_turn_is_cancelled_from_the_page(repo, fake, browse, tmp_path):
    fake.script([{"say": "Busy"}, {"wait": str(tmp_path / "never")}])
    page = browse()
    submit(page)
    expect(page.locator("#turns")).to_contain_text("Busy")
    button(page.locator("#turns"), "Cancel").click()
    expect(page.locator("#turns")).to_contain_text("cancelled")
    assert repo.comments()[0]["status"] == "queued"


def test_a_question_outlives_the_server_and_is_answered_on_the_next_page(repo, fake, browse):
    fake.script([{"ask": {"toolCallId": "1", "title": "Run", "kind": "execute"}, "then": [{"outcomes": "COMPLETED"}]}])
    page = browse()
    submit(page)
    expect(page.locator(".question")).to_be_visible()
    page.served.stop()
    page = browse()
    button(page, "Allow").click()
    expect(page.locator("#turns")).to_contain_text("1 completed")


def test_a_question_that_nobody_can_see_ends_the_turn(repo, fake, serve):
    repo.configure(fake.config_toml() + "silence_limit = 5\n")
    fake.script([{"ask": {"toolCallId": "1", "title": "Run", "kind": "execute"}, "then": [{"delete": "a.txt"}]}])
    served = serve()
    served.do("submit")
    served.stop()
    until(lambda: repo.json("batch", "list")["batches"][0]["state"] == "cancelled")
    assert (repo.root / "a.txt").exists() and all_gone(fake.pids)


def test_another_worktrees_broken_turn_is_returned_by_a_button(repo, fake, browse):
    repo.git("worktree", "add", "-q", "-b", "side", "../side")
    side = repo.at("../side")
    side.comment("a.txt:9")
    fake.script([{"die": ""}])
    side.refused("submit")
    page = browse()
    button(page, "Queue the comments again").click()
    expect(page.locator("#toast")).to_contain_text("queued again")
    assert side.comments()[0]["status"] == "queued"


def test_an_agents_failure_is_shown(repo, fake, browse):
    fake.script([], refuse="session/new")
    page = browse()
    submit(page)
    expect(page.locator("#turns .bad")).to_contain_text("fake")
    assert repo.comments()[0]["status"] == "queued"


def test_a_prompt_is_pasted_and_its_reply_read(repo, fake, browse):
    page = browse(permissions=["clipboard-read", "clipboard-write"])
    page.click("text=Reject with a reason…")
    page.keyboard.type("Not that way.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".hunk")).to_have_count(0)
    submit(page, "Get a prompt to paste")
    page.wait_for_selector("body[data-ready] #prompt")
    page.click("text=Copy the prompt")
    expect(page.locator("#toast")).to_contain_text("Copied")
    prompt = page.evaluate("navigator.clipboard.readText()")
    assert "Mend this." in prompt and "Not that way." in prompt
    page.click("text=Paste the agent's reply")
    page.keyboard.insert_text(f"COMMENT OUTCOMES\n- {repo.comments()[0]['id']} | COMPLETED | Mended.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#sheet")).to_contain_text("the code here did not change")


def test_the_queue_holds_every_worktree(repo, fake, browse):
    repo.git("worktree", "add", "-q", "-b", "side", "../side")
    page = browse("/queue")
    side = repo.at("../side")
    side.comment("a.txt:9", "Over here.")
    expect(page.locator("#sheet section").last).to_contain_text("Over here.")
    page.click("text=Submit all worktrees")
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#turns >> text=completed").last).to_be_visible()
    assert {comment["status"] for comment in repo.comments() + side.comments()} == {"addressed"}
    page.locator("#turns section", has_text=str(side.root.resolve())).locator("a").click()
    expect(page.locator("#sheet article")).to_contain_text("Over here.")


def test_each_agents_question_names_its_worktree_stays_in_view_and_stops_alone(repo, fake, browse):
    repo.git("worktree", "add", "-q", "-b", "side", "../side")
    side = repo.at("../side")
    side.comment("a.txt:9", "Over here.")
    fetch = {"toolCallId": "1", "title": "Fetch", "kind": "fetch", "rawInput": {"url": "https://docs.invalid/a"}}
    fake.script([{"say": "Output\n" * 200}, {"ask": fetch}, {"outcomes": "COMPLETED"}])
    page = browse("/queue", locale="zh-CN")
    page.click("[data-with*=all_worktrees]")
    page.click("#dialog .primary")
    expect(page.locator(".question")).to_have_count(2)
    there = page.locator(".question", has_text=str(side.root.resolve()))
    expect(there).to_contain_text("https://docs.invalid/a")
    expect(button(there, "允许")).to_be_in_viewport()
    there.locator("[data-do=close_turn]").click()
    expect(page.locator(".question")).to_have_count(1)
    button(page, "允许").click()
    expect(page.locator("#turns a")).to_have_count(2)
    assert [one.comments()[0]["status"] for one in (repo, side)] == ["addressed", "queued"]


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode"])
def test_a_real_agents_question_shows_its_edit(name, repo, browse, tmp_path):
    real = RealAgent(name, tmp_path / "agent")
    repo.env["PATH"] += f":{real.bin}"
    if name == "codex":  # these two ask nothing by default
        repo.configure('[agents.codex]\nmode = "read-only"\n')
    elif name == "opencode":
        settings = real.home / SETTINGS[name][0]
        settings.write_text(json.dumps(OPENCODE | {"permission": {"edit": "ask"}}))
    repo.write("a.txt", "one\ntwo\nthree\n")
    repo.comment("a.txt:2", "Shout.")
    real.script({"edit": repo.root / "a.txt", "old": "two", "new": "TWO"}, {"outcomes": "COMPLETED"})
    page = browse("/queue")
    submit(page)
    expect(page.locator(".question :is(.removed, .added)")).to_have_text(["two", "TWO"], timeout=90_000)
    button(page, "Allow").click()
    expect(page.locator("#turns")).to_contain_text("1 completed", timeout=90_000)
    assert repo.read("a.txt") == "one\nTWO\nthree\n"


def test_a_note_waits_for_rejections_whose_prompt_can_be_copied_and_returned(repo, browse):
    repo.write("a.txt", "wrong\n")
    page = browse()
    page.click("#bar >> text=Submit")
    page.fill("#dialog textarea", "Mind the tests.")
    button(page, "Get a prompt to paste").click()
    expect(page.locator("#toast")).to_contain_text("Nothing is queued.")
    expect(page.locator("#toast")).not_to_contain_text("review-lsp")
    page.click("#dialog a")
    page.click("#tabs >> text=Changes")
    button(page, "Reject").click()
    expect(page.locator(".hunk")).to_have_count(0)
    submit(page, "Get a prompt to paste")
    expect(page.locator("#prompt")).to_contain_text("Mind the tests.")
    expect(page.locator("#sheet .entry")).to_contain_text("a.txt:1")
    expect(button(page, "Copy the prompt")).to_be_visible()
    page.wait_for_selector("body[data-ready]")
    button(page, "Return to the queue").click()
    expect(page.locator("#bar")).to_contain_text(re.compile(r"Submit\W+1"))


def test_a_missing_outcome_can_still_be_pasted_and_a_question_is_named_as_such(repo, fake, serve):
    asked, _other = repo.comments()[0]["id"], repo.comment("a.txt:9")
    served = serve()
    served.do("submit", print=True)
    served.do("report", text=f"- {asked} | UNRESOLVED | Which one?")
    assert 'data-write="report"' in served.get("/timeline/" + repo.json("batch", "list")["batches"][0]["id"])
    chinese = served.request(served.link("/comments"), Accept_Language="zh").read().decode()
    assert "Which one?" in chinese and "UNRESOLVED" not in chinese


def test_a_check_starts_from_the_page_and_a_dropped_finding_can_be_read(ai, browse):  # noqa: F811
    ai.answers(ai.report(ai.finding(quote="not_there()", severity="critical", title="Loses money")))
    page = browse("/findings")
    button(page, "Start a check").click()
    button(page, "Start").click()
    page.click("a.entry:has-text('findings dropped')")
    expect(page.locator(".dropped.critical")).to_contain_text(re.compile("Loses money.*not_there", re.S))
    page.click("#tabs >> text=Findings")
    expect(page.locator("#last-run")).to_contain_text("Dropped 1 finding")


def test_a_run_whose_reviewers_failed_does_not_look_clean(ai, serve):  # noqa: F811
    ai.fake.script([], refuse="session/new")
    subprocess.run([*COMMAND, "check"], cwd=ai.repo.root, env=ai.repo.env, capture_output=True)
    served = serve()
    assert "Tasks: 0 of 1" in served.get("/runs")
    findings = served.get("/findings")
    assert "No open findings" not in findings and "incomplete" in findings


def test_a_run_is_watched_and_explored(ai, browse, tmp_path):  # noqa: F811
    ai.criterion("sums")
    worst = ai.finding(title="<img src=x> by zero", fix="    return sum(cart)")
    slight = ai.finding(quote="def total(cart):", severity="low", title="A vague name")
    go = ai.fake.folder / "go"
    ai.fake.script([{"wait": str(go)}, {"say": json.dumps(ai.report(worst, slight))}])
    page = browse("/runs")
    with subprocess.Popen([*COMMAND, "check", "--criteria", "sums"], cwd=ai.repo.root, env=ai.repo.env) as check:
        try:
            page.click("a.entry:has-text('running')")
            expect(page.locator(".pipeline .running")).to_contain_text("review")
        finally:
            go.touch()
    assert check.returncode == 0
    titles = page.locator(".finding > header b")
    expect(titles).to_have_text(["<img src=x> by zero", "A vague name"])
    expect(page.locator(".figures")).to_contain_text("120 tokens, 0.2500 USD")
    page.click(".filter >> text=low")
    expect(titles).to_have_text(["A vague name"])
    page.click("a.entry:has-text('sums')")
    expect(page.locator(".figures")).to_contain_text("One task a file")
    page.click("a.entry:has-text('cart.py')")
    expect(page.locator(".finding").first.locator(".line code")).to_have_text(
        ["return sum(cart) / 0", "return sum(cart)"]
    )
    page.wait_for_selector("body[data-ready]")
    page.click("text=Apply fix")
    expect(page.locator(".finding").first).to_contain_text("No longer open")
    assert "/ 0" not in ai.repo.read("cart.py")
