"""In a real Neovim: what counts as seen, verdicts on lines and groups, and the views of many files."""

# ruff: noqa: F811 (the fixtures are imported)

import json
import re
import time

import pytest

from tests.agents import real_agents
from tests.editors.neovim import agent, change, follows, nvim  # noqa: F401
from tests.repo import missing, numbered

TOTAL = "def total(items):\n    amount = 0\n    for item in items:\n        amount += item.price\n    return amount\n"


@pytest.fixture
def refactored(repo):
    """A rename in three files, a formatted one, and a function that moved with one line changed."""
    calls = {f"{name}.py": f"def {name}():\n    return render('{name}')\n" for name in "abc"}
    repo.commit({**calls, "layout.py": "x = [1,2]\n", "old.py": TOTAL + "\n\nKEPT = 1\n", "new.py": "FIRST = 1\n"})
    for path, text in calls.items():
        repo.write(path, text.replace("render", "draw"))
    repo.write("layout.py", "x = [1, 2]\n")
    repo.write("old.py", "KEPT = 1\n")
    repo.write("new.py", "FIRST = 1\n\n\n" + TOTAL.replace("+=", "-="))


def marked(editor, tmp_path, highlight):
    """The pieces of the buffer, and of its virtual lines, that have this highlight."""
    (tmp_path / "marked.lua").write_text(f"""
    local found = {{}}
    for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, {{ details = true }})) do
      local details = mark[4]
      if details.hl_group == "{highlight}" then
        local lines = vim.fn.getline(mark[2] + 1, math.max(details.end_row, mark[2] + 1))
        vim.list_extend(found, details.end_col > 0 and {{ lines[1]:sub(mark[3] + 1, details.end_col) }} or lines)
      end
      for chunk in vim.iter(details.virt_lines or {{}}):flatten() do
        table.insert(found, chunk[2] == "{highlight}" and chunk[1] or nil)
      end
    end
    vim.fn.writefile({{ table.concat(found, "|") }}, "{tmp_path / highlight}")
    """)
    editor.command(f"luafile {tmp_path / 'marked.lua'}")
    return editor.until(lambda: (tmp_path / highlight).exists() and (tmp_path / highlight).read_text()).strip("\n")


def test_approve_covers_only_what_was_in_a_visible_window(repo, change, nvim):
    editor = nvim("a.txt", lua='vim.fn.bufload(vim.fn.bufadd("b.txt"))')
    editor.sees("3 unreviewed", "▌")
    editor.command("Review")
    editor.sees("b.txt ||")
    editor.command("Review approve")
    editor.sees("the 2 hunks that you have seen", "2: Approve all, including 1 hunk not seen")
    editor.type("1\r")
    editor.sees("1 unreviewed")
    assert repo.added() == ["five"]


def test_a_change_drawn_while_the_person_is_away_is_not_seen(repo, change, nvim):
    editor = nvim("a.txt")
    editor.sees("3 unreviewed", "▌")
    editor.command("doautocmd FocusLost")
    editor.sees("FocusLost")
    repo.write("a.txt", numbered(20, l3="three", l12="twelve", l18="late"))
    editor.sees("4 unreviewed", "◆  18 late")
    editor.command("Review! approve")
    editor.sees("2 unreviewed")
    assert repo.added() == ["late", "five"]


def test_a_selection_covers_only_its_lines(repo, nvim):
    repo.commit({"kept": "x\n"})
    repo.write("new.txt", numbered(12))
    editor = nvim("new.txt")
    editor.sees("▌")
    editor.type("2GV9j rx")
    editor.sees("1 queued", without=["line 5"])
    assert repo.read("new.txt") == "line 1\nline 12\n"
    editor.command("1Review accept")
    editor.until(lambda: repo.added() == ["line 12"])


@pytest.mark.parametrize("release", ["newest", "oldest"])
def test_verdicts_take_a_count_and_repeat(repo, nvim, release):
    repo.commit({"a.txt": numbered(40)})
    repo.write("a.txt", numbered(40, **{f"l{line}": f"new{line}" for line in range(2, 40, 5)}))
    editor = nvim("a.txt", release=release)
    editor.sees("8 unreviewed", "▌")
    editor.type("]r3 ra")
    editor.sees("[a.txt:17] 5 unreviewed")
    editor.type(" rx..")
    editor.sees("[a.txt:32] 2 unreviewed · 3 queued")
    assert repo.added() == ["new32", "new37"]
    assert re.findall(r"new\d+", repo.read("a.txt")) == ["new2", "new7", "new12", "new32", "new37"]


def test_changed_words_are_marked_on_both_sides(repo, nvim, tmp_path):
    repo.commit({"a.txt": "é\tthe quick fox jumps\n"})
    repo.write("a.txt", "é\tthe slow fox jumps\n")
    editor = nvim("a.txt")
    editor.sees("▌")
    assert marked(editor, tmp_path, "ReviewAddedWord") == "slow"
    assert marked(editor, tmp_path, "ReviewRemovedWord") == "quick"


def test_groups_come_first_in_the_list_and_take_verdicts_there(repo, refactored, nvim):
    editor = nvim()
    editor.command("Review")
    screen = editor.sees("Lines left to review", "`render` → `draw`", "Formatting only", "a.py ")
    assert screen.index("`render`") < screen.index("a.py ")
    editor.command("Review acceptFormatting")
    editor.sees(without=["Formatting only"])
    editor.type("/render\r")
    editor.command("Review comment Why draw?")
    editor.sees("1 queued")
    editor.command("silent Review undo")
    editor.sees(without=["queued"])
    editor.type("\x17b/render\r rx")
    editor.until(lambda: all("render" in repo.read(f"{name}.py") for name in "abc"))
    editor.type("/^new.py\r ra")
    editor.until(lambda: list(repo.files()) == ["old.py"])


def test_in_the_view_a_comment_on_what_differs_in_moved_code_is_on_that_line(repo, refactored, nvim):
    editor = nvim()
    editor.command("Review patch")
    editor.sees("1 line differs")
    editor.type("/^+.*-=\r:Review comment Why minus?\r")
    assert follows(editor.sees("Why minus?", "1 queued"), "-=", "you · queued")
    (comment,) = repo.comments()
    assert "-=" in repo.read("new.py").splitlines()[comment["line"] - 1]


def test_moved_code_shows_its_origin_and_only_what_differs(repo, refactored, nvim, tmp_path):
    editor = nvim("old.py")
    editor.sees("`total` moved to new.py:4", without=["amount"])
    editor.type(" rj")
    assert follows(editor.sees("[new.py:4]", "`total` moved here from old.py:1"), "amount +=", "amount -=")
    dimmed = marked(editor, tmp_path, "ReviewExplained")
    assert "return amount" in dimmed and "-=" not in dimmed
    editor.type(" rg")
    editor.until(lambda: repo.added("new.py") == ["        amount -= item.price"])


def test_in_a_range_a_file_of_the_list_opens_on_its_first_hunk(repo, change, nvim):
    repo.commit(message="Spell numbers out")
    repo.run("scope", "HEAD~..HEAD")
    editor = nvim()
    editor.command("Review")
    editor.sees("Spell numbers out", "b.txt ||")
    editor.type("\r")
    editor.sees("[a.txt:3]", without=["E925"])
    editor.type("Vj ra")
    editor.sees("2 unreviewed")


def test_with_no_agent_submit_does_not_say_that_one_is_working(repo, change, nvim):
    repo.comment("a.txt:3")
    editor = nvim("a.txt")
    editor.command("Review! submit")
    editor.sees("No coding agent", without=["is working"])


def test_what_was_accepted_is_committed_by_a_verb_that_the_plugin_does_not_define(repo, change, nvim):
    editor = nvim("a.txt")
    editor.sees("▌")
    editor.type("]r ra")
    editor.command("Review commit")
    editor.sees("The commit's message")
    editor.type("Spell three\x13")
    editor.until(lambda: "Spell three" in repo.git("log", "-1"))
    assert repo.git("show", "HEAD:a.txt").strip() == numbered(20, l3="three").strip()


@pytest.mark.parametrize("release", ["newest", "oldest"])
def test_only_what_the_person_typed_stays_out_of_the_review(repo, nvim, release):
    repo.commit({"a.txt": numbered(40)})
    lua = """
    vim.keymap.set("i", "<Tab>", "suggested")
    vim.keymap.set("i", "(", "()<Left>")
    vim.cmd([[autocmd BufWritePre * call setline(30, "formatted")]])
    vim.keymap.set("n", "Q", function() vim.api.nvim_buf_set_lines(0, 24, 25, true, { "plugin" }) end)
    """
    editor = nvim("a.txt", lua=lua, release=release)
    editor.sees("all reviewed")
    for keys in ["A mine wrong\x17f(x\x1b", "5Gx", "10Gddu", "12Gyyp12Gdd", "15GA \t\x1b", "Q", ":35s/line/own/\r"]:
        editor.type(keys)
        time.sleep(0.2)  # or Neovim would send a typed change as one with the next
    editor.command("write")
    editor.sees("3 unreviewed", "own 35")
    assert repo.read("a.txt").startswith("line 1 mine f(x)\n")
    editor.until(lambda: repo.added() == ["line 15 suggested", "plugin", "formatted"])


def test_undoing_a_rejection_with_the_editors_key_does_not_accept_it(repo, change, nvim):
    editor = nvim("a.txt")
    editor.sees("▌")
    editor.type("]r rx")
    editor.sees("2 unreviewed", without=["three"])
    editor.type("u")
    editor.command("write")
    editor.sees("3 unreviewed", "written")
    assert repo.added() == ["three", "twelve", "five"]


def test_each_definition_of_a_long_hunk_is_a_stop_and_takes_a_verdict(repo, nvim):
    repo.commit({"kept": "x\n"})
    repo.write("new.py", "".join(f"def {name}():\n" + f"    {name}_step()\n" * 24 for name in "abcd"))
    editor = nvim("new.py")
    editor.sees("+25 a")
    editor.type(" rx ra")
    editor.sees("[new.py:26]")
    assert [line for line in repo.added() if "def" in line] == ["def c():", "def d():"]
    assert repo.read("new.py").startswith("def b")


@pytest.mark.parametrize("release", ["newest", "oldest"])
def test_verdicts_comments_and_jumps_work_in_the_view_of_changes(repo, change, nvim, release):
    repo.write("c.txt", "one\ntwo\nthree\n")
    editor = nvim(release=release)
    editor.command("Review patch")
    editor.sees("All that is unreviewed", "-line 3", "+three")
    editor.type("]r ra rx")
    editor.sees("2 unreviewed · 1 queued", without=["+three\n line", "+twelve"])
    assert repo.read("a.txt") == numbered(20, l3="three")
    editor.type("/^+one\rV ra/^-line 5\r")
    editor.command("Review comment Keep this.")
    assert follows(editor.sees("╰ Keep this.", without=["+one"]), "-line 5", "queued")
    assert [(each["path"], each["side"], each["line"]) for each in repo.comments()] == [("b.txt", "old", 5)]
    editor.type("\r")
    editor.sees("[b.txt:5]")


def test_lines_of_a_view_that_is_out_of_date_are_refused(repo, nvim):
    repo.commit({"kept": "x\n"})
    repo.write("new.txt", "one\ntwo\n")
    editor = nvim()
    editor.command("Review patch")
    editor.sees("+two")
    editor.type("/^+two\rV")
    editor.sees("VISUAL")
    repo.write("new.txt", "zero\none\ntwo\n")
    editor.type(" rx")
    editor.sees("no longer as they were shown", "+zero")
    assert repo.read("new.txt") == "zero\none\ntwo\n"


@pytest.mark.parametrize("release", ["newest", "oldest"])
def test_the_view_follows_outside_writes_but_they_are_not_seen(repo, change, nvim, release):
    editor = nvim(release=release)
    editor.command("Review patch")
    editor.sees("+three")
    editor.type("G")
    editor.sees("+five")
    editor.type("gg/^+twelve\r")
    repo.write("a.txt", numbered(20, l1="one", l3="drei", l12="twelve"))
    editor.sees("+drei", "+twelve", without=["+three"])
    editor.command("Review! approve")
    editor.sees("1 unreviewed")
    assert repo.added() == ["one", "line 2", "drei"]


def test_a_file_in_the_view_is_seen_once_it_is_scrolled_to(repo, nvim):
    repo.commit({"kept": "x\n"})
    for name in "abc":
        repo.write(f"{name}.txt", "".join(f"{name}{number}\n" for number in range(90)))
    editor = nvim()
    editor.command("Review patch")
    editor.sees("+a1")
    editor.type("G")
    editor.sees("+c89")
    editor.command("Review! approve")
    editor.sees("1 unreviewed")
    assert list(repo.files()) == ["b.txt"]


def test_a_hunk_below_the_screen_is_not_seen_with_its_file(repo, nvim):
    repo.commit({"a.txt": numbered(30)})
    repo.write("a.txt", numbered(30, l3="\n".join(f"new{number}" for number in range(90)), l27="below"))
    editor = nvim()
    editor.command("Review patch")
    editor.sees("+new1")
    editor.command("Review! approve")
    editor.sees("1 unreviewed")
    assert repo.added() == ["below"]


def test_a_view_that_is_the_last_window_goes_once_all_is_decided(repo, change, nvim):
    editor = nvim()
    editor.type(":Review patch\r:only\r")
    editor.sees("+five", without=["No Name"])
    editor.command("%Review accept")
    editor.sees("No Name", "all reviewed", without=["All that is unreviewed"])


def test_in_the_view_the_cursor_stays_on_its_hunk(repo, change, nvim):
    editor = nvim()
    editor.command("Review patch")
    editor.sees("+three")
    editor.type("/^+twelve\r")
    repo.write("a.txt", numbered(20, l3="drei\n" * 9 + "three", l12="twelve"))
    editor.sees("[changes:24]")
    editor.type(" ra")
    editor.sees("2 unreviewed")
    assert "twelve" not in repo.added()


def test_the_evidence_shows_its_thread_and_follows_the_next_round(repo, change, agent, nvim):
    def turn(word):
        return [{"write": "b.txt", "text": numbered(9, l5=word)}, {"outcomes": "COMPLETED"}]

    agent.script([{"write": "a.txt", "text": "unasked\n"}, *turn("Five")], turn("FIVE"))
    repo.comment("b.txt:5", "In capitals.")
    editor = nvim(lua="require('review-lsp').setup({ keys = true, output = false })")
    editor.command("Review! submit")
    editor.sees("1 addressed", ":Review changes turn:b", without=["`review-lsp"])
    editor.command("Review evidence")
    editor.sees("1: ")
    editor.type("1\r")
    editor.sees("+Five", "│ In capitals.")
    editor.command("Review! reopen")
    editor.sees("Why reopen this?")
    editor.type("All of it.\x13")
    editor.sees("1 queued")
    editor.command("Review! submit")
    editor.sees("+FIVE", "1 addressed")
    assert "All of it." in agent.prompts[1]


def test_the_view_shows_a_group_once_and_all_its_places_on_request(repo, refactored, nvim):
    editor = nvim()
    editor.command("Review patch")
    editor.sees("`render` → `draw`")
    editor.command("only")
    assert editor.sees("Formatting only", "amount -=", without=["return amount"]).count("+    return draw") == 1
    editor.type("/⋯ `render\r rG")
    editor.sees("draw('a')", "draw('b')", "draw('c')")
    editor.type(" ra")
    editor.until(lambda: "a.py" not in repo.files())


def test_what_changed_since_the_last_look_stands_out_and_can_be_decided_alone(repo, nvim):
    repo.commit({"kept": "x\n"})
    repo.write("new.txt", numbered(20))
    editor = nvim("new.txt")
    editor.sees("▌  20")
    repo.write("new.txt", numbered(20, l9="nine"))
    repo.write("other.txt", "never opened\n")
    assert follows(editor.sees("◆   9 nine", "2 unreviewed"), "Since you last looked", "line 9", "nine")
    editor.type(" rl")
    editor.sees("+nine", "+never opened", without=["+line 1"])
    editor.type("]r rx")
    editor.sees("1 queued", "+never opened", without=["nine"])
    assert repo.read("new.txt") == numbered(20)
    editor.type(" ra")
    editor.sees("1 unreviewed")


def test_one_key_resolves_a_comment_accepts_its_fix_and_shows_the_next(repo, change, agent, nvim):
    writes = {"a.txt": numbered(20, l3="THREE", l12="twelve"), "b.txt": numbered(9, l5="FIVE")}
    agent.script([*({"write": path, "text": text} for path, text in writes.items()), {"outcomes": "COMPLETED"}])
    repo.comment("a.txt:3")
    repo.comment("b.txt:5")
    repo.run("submit")
    editor = nvim("a.txt")
    editor.sees("2 addressed", ":Review evidence")
    editor.type("3G re")
    editor.sees("+THREE")
    editor.type(" rV")
    editor.sees("+FIVE", "1 addressed")
    editor.type(".")
    editor.sees("1 unreviewed", without=["+FIVE"])
    assert (repo.comments(), repo.added()) == ([], ["twelve"])


def test_taking_back_a_turn_of_unknown_end_asks(repo, change, nvim):
    repo.comment("a.txt:3")
    repo.run("submit", "--print")
    repo.write("later.txt", "mine\n")
    repo.run("batch", "release")
    editor = nvim("a.txt")
    editor.command("Review undoTurn")
    editor.sees("later.txt", "1: Take back")
    assert (repo.root / "later.txt").exists()
    editor.type("1\r")
    editor.until(lambda: not (repo.root / "later.txt").exists())


def test_a_mask_is_revealed_on_request(repo, nvim):
    repo.commit({".env": "PASSWORD=correct-horse\n"})
    repo.write(".env", "PASSWORD=battery-staple\n")
    editor = nvim(".env")
    editor.sees("▌", without=["correct-horse"])
    editor.command("Review reveal")
    editor.sees("-PASSWORD=correct-horse")
    editor.command("Review reveal")
    editor.sees("-PASSWORD=", without=["correct-horse"])


def test_a_range_is_stepped_through_with_its_reasons(repo, nvim):
    repo.commit({"a.txt": "a\n"})
    repo.commit({"b.txt": "b\n"}, "Add b\n\nIt was missing.")
    repo.commit({"c.txt": "c\n"}, "Add c")
    repo.run("scope", "HEAD~2..HEAD")
    editor = nvim()
    editor.command("Review why")
    editor.sees("It was missing.", "Add c")
    editor.type("q:Review\r:Review step\r")
    editor.sees("|| Commit 1 of 2", "b.txt ||", without=["c.txt"])
    editor.command("Review step stop")
    editor.sees("c.txt ||")


def test_the_list_says_how_many_lines_no_test_ran(repo, nvim, tmp_path):
    repo.commit({"kept": "x\n"})
    repo.write("a.py", "def f():\n    return 1\n")
    (tmp_path / "lcov.info").write_text("SF:a.py\nDA:1,1\nDA:2,0\nend_of_record\n")
    repo.run("import", tmp_path / "lcov.info")
    editor = nvim()
    editor.command("Review")
    editor.sees("that no test ran: 1 of 2")


def test_a_tour_is_written_and_takes_verdicts(repo, change, agent, nvim):
    if not (bwrap := real_agents.TOOLS / "bwrap").exists():
        missing("bubblewrap")
    (repo.bin / "bwrap").symlink_to(bwrap)
    step = {"title": "Start here", "note": "+not a line", "hunks": [3]}
    agent.script([{"say": json.dumps({"purpose": "Words for numbers.", "steps": [step]})}])
    editor = nvim()
    editor.command("Review tour")
    assert follows(editor.sees("│ Words for numbers.", "# Not in the tour"), "# Start here", "│ +not a line", "b.txt")
    editor.type("]r ra")
    editor.sees("2 unreviewed", without=["Start here"])
