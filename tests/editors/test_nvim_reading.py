"""In a real Neovim: what counts as seen, verdicts on lines and groups, and the views of many files."""

# ruff: noqa: F811 (the fixtures are imported)

import re

import pytest

from tests.editors.neovim import agent, change, follows, nvim  # noqa: F401
from tests.repo import numbered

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
    editor.sees("4 unreviewed", "▌  18 late")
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
    repo.write("a.txt", numbered(40, **{f"l{line}": f"new {line}" for line in range(2, 40, 5)}))
    editor = nvim("a.txt", release=release)
    editor.sees("8 unreviewed", "▌")
    editor.type("]r3 ra")
    editor.sees("[a.txt:17] 5 unreviewed")
    editor.type(" rx..")
    editor.sees("[a.txt:32] 2 unreviewed · 3 queued")
    assert repo.added() == ["new 32", "new 37"]
    assert re.findall(r"new \d+", repo.read("a.txt")) == ["new 2", "new 7", "new 12", "new 32", "new 37"]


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
