"""The plugin in a real Neovim, by its keys and its screen."""

# ruff: noqa: F811 (the fixtures are imported)

import json
import re
import subprocess
import sys

import pytest

from review_lsp.cli.neovim import plugin_source
from tests.agents import real_agents
from tests.editors.neovim import agent, change, follows, nvim  # noqa: F401
from tests.editors.terminal import tool
from tests.github import stand_in
from tests.repo import missing, numbered
from tests.review.test_pull_requests import fork  # noqa: F401


@pytest.mark.parametrize("release", ["newest", "oldest"])
def test_the_whole_round(repo, change, agent, nvim, release):
    agent.script(
        [{"say": "Spelling it out.\n"}, {"write": "b.txt", "text": numbered(9, l5="FIVE")}, {"outcomes": "COMPLETED"}]
    )
    editor = nvim("a.txt", release=release)
    assert follows(editor.sees("3 unreviewed", "▌"), "line 2", "line 3", "three", "line 4")

    editor.type("]r")
    editor.sees("[a.txt:3]", "Hunk 1 of 3")
    editor.type(" ra")
    editor.sees("[a.txt:12]", "2 unreviewed", without=["line 3"])
    assert repo.added() == ["twelve", "five"]

    editor.type(" rx")
    editor.sees("[b.txt:5]", "1 unreviewed · 1 queued")
    editor.until(lambda: repo.read("a.txt") == numbered(20, l3="three"))
    editor.type(" ru")
    editor.sees("Would undo", "This would write a.txt")
    editor.type("u")
    editor.sees("[a.txt:12] 2 unreviewed", without=["queued"])
    editor.until(lambda: "twelve" in repo.read("a.txt"))

    editor.type("]rVj rc")
    editor.sees("Comment on b.txt:5-6")
    editor.type("In capitals,\rplease.")
    editor.press("C-s")
    assert follows(editor.sees("1 queued", "╰ please."), "line 6", "queued", "In capitals,", "please.", "line 7")
    (comment,) = repo.comments()
    assert (comment["line"], comment["end_line"], comment["text"]) == (5, 6, "In capitals,\nplease.")

    editor.type(" rs")
    editor.sees("Send to the agent", "review-lsp starts fake for this batch.", "b.txt:5  In capitals, please.")
    editor.type("Be brief.")
    editor.press("C-s")
    editor.sees("Spelling it out.", "FIVE", "1 addressed", ":Review evidence")
    assert "Be brief." in agent.prompts[0]

    editor.type(" re")
    editor.sees("-five", "+FIVE")
    editor.type("q rv")
    editor.sees(without=["addressed", "In capitals"])
    assert repo.comments() == []


def test_hunks_follow_typing_and_outside_writes(repo, change, nvim):
    editor = nvim("a.txt")
    editor.sees("3 unreviewed")
    repo.write("a.txt", numbered(20, l3="drei"))
    editor.sees("drei", "2 unreviewed", without=["twelve"])
    editor.command("call deletebufline('%', '$')")
    assert follows(editor.sees("3 unreviewed"), "line 19", "line 20")


def test_a_rejection_is_saved_with_no_other_change(repo, nvim):
    repo.commit({"a.txt": "one \r\n2\r\n3\r\n4\r\nend"})
    repo.write("a.txt", "one \r\ntwo\r\n3\r\n4\r\nend")
    formatters = r"vim.cmd([[autocmd BufWritePre * %s/ \+$//e]]) vim.cmd([[autocmd BufWritePost * silent !echo >%]])"
    editor = nvim("a.txt", lua=formatters)
    editor.sees("1 unreviewed", "▌")
    editor.command("2Review reject Digits only.")
    editor.sees("Rejected")
    assert repo.read("a.txt") == "one \r\n2\r\n3\r\n4\r\nend"
    editor.command("Review queue")
    editor.sees("[rejected] Digits only.")
    editor.command("silent Review undo")
    editor.sees("[a.txt:2] 1 unreviewed")
    assert repo.read("a.txt") == "one \r\ntwo\r\n3\r\n4\r\nend"


def test_every_kind_of_change_can_be_rejected_in_turn(repo, nvim):
    repo.commit(
        {"bom": b"\xef\xbb\xbfa\r\nb\r\n", "latin": b"caf\xe9\n2\n3\nold\n", "blob": b"\0\1", "sub/gone": "x\n"}
    )
    repo.commit({"mode": "x\n", "top": numbered(9), "unended": "a\nb\nc\nd"})
    repo.sh("rm -r sub; ln -s top link; chmod +x mode; touch empty; echo new >new; sed -i 1,3d top")
    for path, data in {"bom": b"\xef\xbb\xbfa\r\nB\r\n", "latin": b"caf\xe9\n2\n3\nnew\n", "blob": b"\0\2"}.items():
        repo.write(path, data)
    repo.write("unended", "a\nb\nc\nD\n")
    editor = nvim()
    editor.type("]r")
    for name in ["blob", "bom", "empty", "latin", "link", "mode", "new", "gone", "top", "unended"]:
        editor.sees(f"[{name}:", {"link": "∅ → top", "top": "line 1"}.get(name, ""))
        editor.until(lambda: re.search("[▌▔▁]", editor.screen))
        editor.type(" rx")
    editor.sees("all reviewed")
    editor.until(lambda: repo.git("status", "--short") == "")


def test_moving_on_skips_no_hunk(repo, nvim):
    repo.commit({"a.txt": numbered(30)})
    repo.write("a.txt", numbered(30, l2="line 2" + "\nadded" * 12, l6="six", l25="later"))
    editor = nvim("a.txt")
    editor.sees("3 unreviewed", "▌")
    editor.type("13G rx")
    editor.sees("[a.txt:6] 2 unreviewed")


def test_keys_typed_after_a_jump_act_where_it_lands(repo, change, nvim):
    editor = nvim("a.txt")
    editor.sees("3 unreviewed", "▌")
    editor.type("]r2]r ra")
    editor.sees("2 unreviewed")
    assert repo.added() == ["three", "twelve"]


def test_a_rejection_does_not_save_the_persons_own_edits(repo, change, nvim):
    editor = nvim("a.txt")
    editor.sees("3 unreviewed")
    editor.type("GA mine\x1b")
    editor.sees("line 20 mine")
    editor.command("3Review reject")
    editor.sees("2 unreviewed", "[+]", without=["three"])
    assert "mine" not in repo.read("a.txt")


def test_a_comment_stays_on_the_lines_chosen_while_the_agent_writes(repo, change, nvim):
    editor = nvim("b.txt")
    editor.sees("3 unreviewed")
    editor.type("5G rcWhy a word?")
    editor.sees("Why a word?")
    repo.write("b.txt", "new 1\nnew 2\n" + numbered(9, l5="five"))
    editor.sees("new 2")
    editor.press("C-s")
    editor.sees("1 queued")
    assert [(comment["line"], comment["excerpt"]) for comment in repo.comments()] == [(7, ["five"])]


def test_typed_text_is_kept_until_it_is_stored_or_given_up(repo, change, nvim):
    key = repo.comment("a.txt:1")
    editor = nvim("a.txt")
    editor.sees("Why?")
    editor.type(" rpA long thought")
    editor.sees("A long thought")
    repo.run("comment", "delete", key)
    editor.press("C-s")
    editor.sees("has no comment", "A long thought")
    editor.type("q")
    editor.sees("Discard this text?")
    editor.type("k")
    repo.run("undo")
    editor.command("wq")
    editor.sees("╰ A long thought", without=["Ctrl-S"])
    assert [reply["text"] for reply in repo.comments()[0]["replies"]] == ["A long thought"]


def test_removed_lines_and_deleted_files_can_be_read_and_commented_on(repo, change, nvim):
    (repo.root / "b.txt").unlink()
    editor = nvim("a.txt")
    editor.sees("3 unreviewed")
    editor.type("3G rd")
    editor.until(lambda: re.search(r"line 3 .*│.* three", editor.screen))
    editor.press("C-w", "h")
    editor.command("Review comment This was right.")
    editor.sees("╰ This was right.")
    editor.type(" ra")
    editor.sees("2 unreviewed", "[a.txt:12]")
    editor.type("]r")
    editor.sees("[b.txt:0]", "line 9", without=["a.txt"])
    editor.type(" rd")
    editor.until(lambda: editor.screen.count("[b.txt") == 1)
    editor.command("2Review comment Still needed.")
    editor.sees("2 queued")
    places = [(comment["path"], comment["side"], comment["excerpt"]) for comment in repo.comments()]
    assert places == [("a.txt", "old", ["line 3"]), ("b.txt", "old", ["line 2"])]
    editor.type(" rx")
    editor.until((repo.root / "b.txt").exists)


@pytest.mark.parametrize("release", ["newest", "oldest"])
def test_the_sides_of_a_diff_stay_level_and_no_thread_is_folded_away(repo, nvim, release):
    repo.commit({"a.txt": numbered(70)})
    repo.write("a.txt", "top\n" + numbered(70, l3="three", l5="line 5\nmore\nmore"))
    repo.comment("a.txt:1", "First")
    repo.comment("a.txt:7", "Among new lines")
    repo.comment("a.txt:3", "On the old side", "--old")
    repo.comment("a.txt:23", "Far from any hunk")
    editor = nvim("a.txt", release=release)
    editor.sees("4 queued", "▌")

    def is_level(top):
        screen = editor.screen
        rows = re.findall(r"line (\d+) *│.*line (\d+)", screen)
        return top in screen.split("\n")[0] and len(rows) > 15 and all(old == new for old, new in rows)

    editor.type(" rd")
    editor.sees("First", "Among new lines", "On the old side", "Far from any hunk")
    editor.until(lambda: is_level("top"))
    for top in ["queued", "First", "line 1"]:
        editor.press("C-e")
        editor.until(lambda top=top: is_level(top))
    editor.type(" rd")
    editor.until(lambda: follows(editor.screen, "three", "queued"))


def test_the_list_of_files_needs_no_open_file_and_shows_progress(repo, change, nvim):
    editor = nvim()
    editor.command("Review")
    editor.sees("a.txt ||    0/2   modified  +2 -2", "b.txt ||    0/1")
    editor.type("j\r")
    editor.sees("[b.txt:5]", "▌")
    editor.type(" rA")
    editor.sees("✓  1/1", "[a.txt:3]")


def test_findings_are_shown_promoted_and_dismissed(repo, nvim):
    repo.commit({"a.py": "x = 1\n"})
    repo.write("a.py", "x = 1\nbreakpoint()\ny = 2\neval(y)\n")
    first, second = sorted(repo.json("finding", "list")["findings"], key=lambda finding: finding["line"])
    editor = nvim("a.py")
    editor.sees(first["title"], second["title"])
    editor.type(" r}")
    editor.sees("[a.py:2]")
    editor.command("Review promote")
    editor.sees("Turn the finding into a comment")
    editor.type("\r")
    editor.sees("1 queued")
    assert first["title"] in repo.comments()[0]["text"]
    editor.command("4Review dismiss")
    editor.until(lambda: repo.json("finding", "list")["findings"] == [])


def test_a_code_action_asks_for_its_text(repo, change, nvim):
    editor = nvim("a.txt")
    editor.sees("3 unreviewed")
    editor.type("3Ggra")
    number = editor.until(lambda: re.search(r"(\d+): Comment", editor.screen))[1]
    editor.type(number + "\r")
    editor.sees("Ctrl-S")
    editor.type("From a menu.\x13")
    editor.sees("╰ From a menu.")
    assert repo.comments()[0]["line"] == 3


def test_review_mode_quiets_hunks_and_leaves_comments(repo, change, nvim):
    repo.comment("a.txt:3")
    editor = nvim("a.txt")
    editor.sees("▌", "Why?")
    editor.command("Review mode off")
    editor.sees("Why?", "1 queued", without=["▌", "line 3", "unreviewed"])


def test_verbs_and_scopes_complete_and_pickers_choose(repo, change, nvim):
    editor = nvim("a.txt")
    editor.sees("3 unreviewed")
    editor.type(":Review sco\t sta\t\r")
    editor.sees("all reviewed")
    assert repo.run("scope").strip() == "staged"
    editor.command("Review scope")
    editor.type(editor.until(lambda: re.search(r"(\d+): +working", editor.screen))[1] + "\r")
    editor.sees("3 unreviewed")


def test_a_commit_is_read_and_commented_on_as_it_was(repo, change, nvim):
    repo.commit()
    repo.write("a.txt", "since\n" * 5 + numbered(20, l3="later"))
    repo.run("scope", "commit:HEAD")
    editor = nvim("a.txt")
    editor.sees("3 unreviewed")
    editor.type("]r")
    editor.sees("▌   3 three", "[a.txt:3]", without=["since"])
    editor.type("]r")
    editor.sees("[a.txt:12]")
    editor.command("Review comment Why a word?")
    assert follows(editor.sees("╰ Why a word?"), "twelve", "queued")
    assert repo.comments()[0]["excerpt"] == ["twelve"]
    editor.type(" ra")
    editor.sees("2 unreviewed", "[b.txt:5]")


def test_the_index_shows_findings_and_actions_and_gives_way_to_the_file(repo, change, nvim):
    repo.write("c.py", "x = 1\nbreakpoint()\n")
    repo.git("add", "-A")
    repo.write("c.py", "unstaged = 0\nx = 1\nbreakpoint()\n")
    repo.run("scope", "staged")
    editor = nvim("c.py")
    editor.sees("4 unreviewed")
    editor.type("]r")
    editor.command("Review")
    editor.sees("c.py  ||")
    editor.type("/^c.py\r\r")
    editor.until(lambda: re.search(r"2 breakpoint\(\) .*Debugging code", editor.screen))
    editor.sees("[c.py:1]", without=["[a.txt:", "unstaged"])
    editor.command("2Review show")
    editor.sees("Suggested fix: remove these lines")
    editor.type("q\x17t rr")
    editor.sees("1: accept")
    editor.type("1\r")
    editor.sees("3 unreviewed", "[a.txt:3][-]")
    editor.command("Review scope working")
    editor.sees("[a.txt:3] ")


def test_long_and_hostile_text_is_shown_whole_and_as_text(repo, nvim):
    repo.commit({"50% [a] b.txt": "x" * 150 + "\tend\u202e\nkept\n"})
    repo.write("50% [a] b.txt", "kept\n")
    repo.comment("50% [a] b.txt:1", "中文" * 40 + "尾 %{1+1} \x1b[31m")
    editor = nvim()
    editor.type("]r")
    editor.sees("end<202e>", "尾 %{1+1} ^[[31m")


@pytest.mark.parametrize("release", ["newest", "oldest"])
def test_an_agents_permission_request_waits_until_the_person_stops_typing(repo, change, agent, nvim, release):
    call = {"toolCallId": "1", "title": "Run the tests", "kind": "execute"}
    agent.script([{"ask": call, "then": [{"say": "They pass.\n"}]}, {"outcomes": "COMPLETED"}])
    repo.comment("a.txt:3")
    editor = nvim("a.txt", release=release)
    editor.sees("3 unreviewed")
    editor.type(":Review! submit\rA")
    editor.sees("is waiting for your answer", without=["1: "])
    editor.type(" 1\x1b")
    editor.sees("Run the tests", "1: ")
    editor.type("1\r")
    editor.sees("They pass.", "1 addressed", "the code there did not change", without=["Press ENTER"])


FLOATING_PICKER = """
function vim.ui.select(_, options)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, { "1: " .. options.prompt })
  vim.api.nvim_open_win(buffer, true, { relative = "editor", row = 1, col = 1, width = 60, height = 2 })
end"""


@pytest.mark.parametrize(("release", "picker"), [("newest", False), ("oldest", False), ("newest", True)])
def test_a_permission_request_closes_when_its_turn_is_stopped(repo, change, agent, nvim, release, picker):
    agent.script([{"ask": {"title": "Run the tests", "kind": "execute"}}])
    repo.comment("a.txt:3")
    editor = nvim("a.txt", release=release, lua=FLOATING_PICKER if picker else "")
    editor.command("Review! submit")
    editor.sees("Run the tests", "1: ")
    repo.run("batch", "cancel")
    editor.sees("[a.txt:1]", "1 queued", without=["1: ", "Press ENTER", "[question"])


def test_a_question_of_several_lines_is_shown_whole_beside_a_picker(repo, change, nvim):
    repo.configure('[verify.tests]\ncommand = ["sh", "-c", "echo 2 ran | tr 2 3"]\n')
    picker = "function vim.ui.select(items, _, choose) function Pick() choose(items[1]) end end"
    editor = nvim("a.txt", lua=picker)
    editor.command("Review verify")
    editor.sees("tr 2 3", "[question:1]")
    editor.command("lua Pick()")
    editor.sees("3 ran", without=["[question"])


def test_a_prompt_is_copied_and_the_reply_pasted(repo, change, nvim):
    key = repo.comment("a.txt:3")
    editor = nvim("a.txt")
    editor.command("Review prompt")
    editor.sees(key)
    editor.command("Review report")
    editor.sees("Paste the agent's reply")
    editor.type(f"COMMENT OUTCOMES\r- {key} | COMPLETED | Because.\x13")
    editor.sees("1 addressed", "Because.")


def test_a_turn_can_be_cancelled(repo, change, agent, nvim, tmp_path):
    agent.script([{"say": "Thinking hard\n"}, {"wait": str(tmp_path / "never")}])
    repo.comment("a.txt:3")
    editor = nvim("a.txt")
    editor.command("Review! submit agent=fake")
    editor.sees("agent working…", "Thinking hard")
    editor.command("Review cancel")
    editor.sees("1 queued", without=["agent working…"])


def test_a_turn_outlives_its_server_and_another_editor_follows_it(repo, change, agent, nvim, tmp_path):
    agent.script([{"say": "Thinking hard\n"}, {"wait": str(tmp_path / "go")}, {"outcomes": "COMPLETED"}])
    repo.comment("a.txt:3")
    editor = nvim("a.txt")
    editor.command("Review! submit")
    editor.sees("Thinking hard")
    editor.command("Review restart")
    second = nvim("a.txt")
    second.sees("agent working…", "Thinking hard")
    (tmp_path / "go").touch()
    second.sees("1 addressed")


def test_a_comment_is_edited_moved_deleted_and_brought_back(repo, change, nvim):
    repo.comment("a.txt:1")
    editor = nvim("a.txt")
    editor.sees("Why?")
    editor.command("Review edit")
    editor.sees("Edit the comment")
    editor.type("A Really.\x13")
    editor.sees("╰ Why? Really.", without=["Ctrl-S"])
    editor.command("12Review move")
    editor.sees("1: a.txt:1  Why? Really.")
    editor.type("1\r")
    editor.until(lambda: follows(editor.screen, "twelve", "queued"))
    editor.command("12Review delete")
    editor.sees(without=["Really."])
    editor.command("silent Review undo")
    editor.sees("╰ Why? Really.")


def test_an_ambiguous_comment_is_moved_to_one_of_its_places(repo, nvim):
    code = "import os\n\ndef f():\n    total = pay(order, customer)\n"
    repo.commit({"a.txt": code})
    repo.comment("a.txt:4")
    for path, text in {"a.txt": "import os\n", "b.txt": code, "c.txt": code}.items():
        repo.write(path, text)
    editor = nvim("a.txt")
    editor.sees("ambiguous", "? b.txt:4", "? c.txt:4")
    editor.command("Review move")
    editor.sees("2: Move to c.txt:4")
    editor.type("2\r")
    editor.sees("Moved the comment")
    assert [(each["path"], each["line"], each["end_line"]) for each in repo.comments()] == [("c.txt", 4, 4)]


def test_a_verification_runs_once_confirmed_and_its_failure_can_be_queued(repo, change, nvim):
    repo.configure('[verify.tests]\ncommand = ["sh", "-c", "echo 2 broke | tr 2 3; exit 1"]\n')
    editor = nvim("a.txt")
    editor.command("Review verify")
    editor.sees("exit 1", "1: ")
    editor.type("1\r")
    editor.sees("3 broke", "verification failed")
    editor.command("Review queueFailure")
    editor.sees("1 queued")


def test_ai_review_shows_a_finding_whose_fix_can_be_applied(repo, change, agent, nvim):
    if not (bwrap := real_agents.TOOLS / "bwrap").exists():
        missing("bubblewrap")
    (repo.bin / "bwrap").symlink_to(bwrap)
    finding = {"path": "a.txt", "line": 3, "end_line": 3, "quote": "three", "severity": "high", "title": "Spelled out"}
    agent.script([{"say": json.dumps({"findings": [finding | {"detail": "Use digits.", "fix": "3"}]})}])
    editor = nvim("a.txt")
    editor.sees("3 unreviewed", "▌")
    editor.command("3Review checkHunk")
    editor.sees("Spelled out", "new findings: 1")
    editor.command("3Review show")
    editor.sees("Use digits.", "+3")
    editor.type("q")
    editor.command("3Review fix")
    editor.until(lambda: repo.added()[0] == "3")


def test_another_worktree_opens_in_a_tab(repo, change, nvim):
    repo.git("worktree", "add", "-q", "../other", "-b", "side")
    repo.at("../other").write("b.txt", "elsewhere\n")
    editor = nvim("a.txt")
    editor.command("Review")
    editor.sees("b.txt ||")
    editor.command("Review inbox")
    editor.sees("side  ready for you · 1 unreviewed")
    editor.type(editor.until(lambda: re.search(r"(\d+): +side", editor.screen))[1] + "\r")
    editor.sees("b.txt ||", without=["a.txt ||"])
    editor.type("\r")
    editor.sees("[b.txt:1] 1 unreviewed", "elsewhere")


def test_the_queues_of_all_worktrees_are_shown_before_they_are_sent(repo, change, agent, nvim):
    repo.git("worktree", "add", "-q", "--detach", "../other")
    repo.comment("a.txt:3", "Here")
    repo.at("../other").comment("b.txt:2", "There")
    editor = nvim()
    editor.command("Review queueAll")
    editor.sees("main · a.txt       |   3 | Here", "(detached) · b.txt |   2 | There")
    editor.command("Review submitAll")
    editor.sees("Submit all worktrees", "(detached) · b.txt:2  There")
    assert agent.prompts == []
    editor.press("C-s")
    editor.sees("other: Batch", "To send: 0")
    assert len(agent.prompts) == 2


@pytest.mark.usefixtures("fork")
def test_a_pull_request_opens_in_a_tab_and_its_review_is_exported(repo, nvim, tmp_path):
    editor = nvim("f")
    editor.command("Review scope pr:7")
    editor.sees("f ||", "scope pr:7")
    editor.type("\r")
    editor.sees("▌   3 theirs")
    editor.command("Review comment Whose?")
    editor.sees("╰ Whose?")
    exported = tmp_path / "review.md"
    exported.write_text("Mine\n")
    editor.command(f"Review export {exported}")
    editor.sees("File exists")
    editor.command(f"Review! export {exported}")
    editor.until(lambda: "Whose?" in exported.read_text())


def test_a_pull_requests_thread_is_fetched_answered_and_published(repo, nvim):
    with stand_in(repo) as github:
        repo.sh("git fetch -q origin refs/pull/7/head; git checkout -qb topic FETCH_HEAD")
        github.thread("f", 3, "Why?")
        editor = nvim("f")
        editor.command("Review fetchThreads")
        editor.sees("╭ ada · open", ":Review queueComment", "1 open comment")
        editor.command("3Review reply Because.")
        editor.sees("│ Because.")
        editor.command("Review publish verdict=comment")
        editor.sees("1: Publish")
        editor.type("1\r")
        editor.until(lambda: github.shown()[1] == [("f 3", "Why?", "Because.")])


def test_sync_sends_the_comments_to_the_remote_that_is_named(repo, change, nvim):
    repo.sh("git init -q --bare ../hub; git remote add hub ../hub; git push -q hub main")
    repo.comment("a.txt:1")
    editor = nvim("a.txt")
    editor.command("Review sync hub")
    editor.until(lambda: "refs/review-lsp/" in repo.git("ls-remote", "hub"))


def test_the_preview_url_is_set_opened_and_forgotten(repo, change, nvim, tmp_path):
    opened = tmp_path / "opened"
    repo.write(repo.bin / "xdg-open", f'#!/bin/sh\necho "$1" >{opened}\n')
    (repo.bin / "xdg-open").chmod(0o755)
    editor = nvim("a.txt")
    editor.command("Review preview http://localhost:3000")
    editor.sees("The preview URL is set.")
    editor.command("Review preview")
    editor.until(lambda: opened.exists() and opened.read_text() == "http://localhost:3000\n")
    editor.command("Review! preview")
    editor.sees("No preview URL is set.")


def test_a_reviewed_branch_is_merged_once_confirmed(repo, nvim):
    repo.commit({"a.txt": "old\n"})
    repo.git("worktree", "add", "-q", "../other", "-b", "side")
    other = repo.at("../other")
    other.commit({"a.txt": "new\n"})
    editor = nvim("a.txt", at=other)
    editor.sees("▌")
    editor.type(" ra")
    editor.sees("all reviewed")
    editor.command("Review merge")
    editor.sees("1: Merge")
    editor.type("1\r")
    editor.sees("Merged side into main.")
    assert repo.read("a.txt") == "new\n"


def test_it_speaks_chinese(repo, change, nvim):
    repo.configure('language = "zh-CN"\n')
    editor = nvim()
    editor.command("Review commentReview")  # which starts the server
    editor.sees("Ctrl-S 或 :w")
    editor.type("为什么\x13")
    editor.sees("1 条待发送")


def test_it_lives_beside_other_signs_and_servers(repo, change, nvim, tmp_path):
    (tmp_path / "other.py").write_text(
        "from pygls.lsp.server import LanguageServer\n"
        "server = LanguageServer('other', '1')\n"
        "server.feature('textDocument/hover')(lambda params: {'contents': 'Other hover'})\n"
        "server.start_io()\n"
    )
    lua = f"""
    vim.api.nvim_create_autocmd("BufReadPost", {{ callback = function()
      local function on_attach() vim.fn.writefile({{}}, "{tmp_path}/attached") end
      vim.lsp.start({{ name = "other", cmd = {{ "{sys.executable}", "{tmp_path}/other.py" }}, on_attach = on_attach }})
      vim.api.nvim_buf_set_extmark(0, vim.api.nvim_create_namespace("signs"), 2, 0, {{ sign_text = "┃", priority = 6 }})
    end }})
    """
    editor = nvim("a.txt", lua=lua)
    editor.sees("▌   3 three")
    editor.until((tmp_path / "attached").exists)
    editor.type("3GK")  # only once: a second K would enter the hover's window
    editor.sees("Other hover")
    editor.command("3Review accept")
    editor.sees("┃   3 three")


def test_a_dead_server_is_no_clean_review_and_the_next_verb_revives_it(change, nvim):
    editor = nvim("a.txt")
    editor.sees("▌")
    editor.command("lua vim.lsp.get_clients()[1].rpc.terminate()")
    editor.sees("quit with exit code")
    editor.press("Enter")
    editor.sees("The review cannot be read", without=["▌"])
    editor.command("Review status")
    editor.sees("▌", "] 3 unreviewed")


def test_outside_a_repository_it_is_silent(repo, nvim, tmp_path):
    (tmp_path / "plain").mkdir()
    editor = nvim("notes.txt", at=repo.at(tmp_path / "plain"))
    editor.command("echo 'clients:' luaeval('#vim.lsp.get_clients()') execute('messages')")
    assert "review" not in editor.sees("clients: 0").lower()
    editor.command("Review next")
    editor.sees("not inside a git worktree")


def test_a_missing_server_is_explained(repo, change, nvim):
    (repo.bin / "review-lsp").unlink()
    nvim("a.txt").sees("review-lsp was not found", "pipx install")


def test_checkhealth(change, nvim):
    editor = nvim("a.txt")
    editor.sees("3 unreviewed")
    editor.command("checkhealth review-lsp")
    editor.sees("The server runs", "git version", without=["ERROR"])


def test_every_verb_has_help(repo, tmp_path):
    (tmp_path / "list.lua").write_text(f"""
    vim.opt.runtimepath:prepend({json.dumps(str(plugin_source()))})
    io.write(vim.json.encode(vim.tbl_keys(require("review-lsp.verbs").VERBS)))
    """)
    verbs = json.loads(repo.process(tool("nvim"), "--clean", "-l", tmp_path / "list.lua").stdout)
    manual = (plugin_source() / "doc/review-lsp.txt").read_text()
    assert set(verbs) <= set(re.findall(r"(?m)(?:^  |, )(\w+)", manual))


def test_the_help_tags_are_up_to_date(tmp_path):
    (tmp_path / "review-lsp.txt").write_bytes((plugin_source() / "doc/review-lsp.txt").read_bytes())
    subprocess.run([tool("nvim"), "--clean", "-es", "-c", "helptags .", "-c", "q"], cwd=tmp_path, check=True)
    assert (tmp_path / "tags").read_text() == (plugin_source() / "doc/tags").read_text()
