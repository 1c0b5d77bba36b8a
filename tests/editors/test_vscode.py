"""The built extension in real VS Code. The tests share one code-server, and each opens a window of its own."""

import json
import re
import shutil

import pytest

from tests.agents.fake_agent import FakeAgent, until
from tests.agents.real_agents import TOOLS
from tests.editors import vscode
from tests.github import stand_in
from tests.repo import MACHINE_PATH, Repo, missing, numbered, scratch_environment

LENS, TOAST, ROW = ".codelens-decoration a", ".notification-toast", ".part.sidebar .monaco-list-row"
TRAPS = f"![pixel](http://{vscode.ADDRESS}/pixel.png) [click](command:workbench.action.closeAllEditors) List<Item>"


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    # The server has its environment before a test sets up the stand-in for GitHub.
    for_gh = {"GH_TOKEN": "dummy", "GH_REPO": "shop/cart", "GH_NO_UPDATE_NOTIFIER": "1", "GIT_ALLOW_PROTOCOL": "file"}
    return scratch_environment(tmp_path_factory.mktemp("env")) | for_gh


@pytest.fixture(scope="module")
def window(tmp_path_factory, env):
    with vscode.running(tmp_path_factory.mktemp("vscode"), env) as window:
        yield window


def changed_repo(root, env):
    repo = Repo.create(root, env)
    repo.commit({"cart.txt": numbered(12), "gone.txt": "old words\n"})
    repo.write("cart.txt", numbered(12, l2="wrong", l6="unwanted", l10="good"))
    (repo.root / "gone.txt").unlink()
    return repo


def places(repo):
    return [(each["path"], each["side"], each["line"], each["end_line"], each["text"]) for each in repo.comments()]


def test_the_round_from_the_keyboard(window, env, tmp_path):
    repo, fake = changed_repo(tmp_path / "shop", env), FakeAgent(tmp_path / "fake")
    repo.configure(fake.config_toml("fake"))
    window.open(folder=repo.root)
    window.shows(window.status, "4 unreviewed")
    window.chord("j")
    window.shows(LENS, "0 of 3 hunks reviewed")
    window.shows(".editor.original .view-line", "line 6")
    until(lambda: window.find(".glyph-margin-widgets [class*=TextEditorDecorationType]").count() == 3)

    # The comment is on the lines that were chosen, though the file changes while it is typed.
    window.press("Shift+ArrowDown", "Shift+End")
    window.begin_comment()
    repo.write("cart.txt", numbered(12, l2="early\nwrong", l6="unwanted", l10="good"))
    window.shows(".editor.modified .view-line", "early")
    window.write("Make it right.\nSoon.")
    window.shows(".comment-body", "Make it right.")
    assert places(repo) == [("cart.txt", "new", 3, 4, "Make it right.\nSoon.")]

    window.chord("j")
    window.is_on_line(7)
    window.chord("r")
    until(lambda: "unwanted" not in repo.read("cart.txt"))
    window.shows(window.status, "3 unreviewed · 2 queued")
    window.is_on_line(11)
    window.shows(LENS, "1 of 3 hunks reviewed")
    window.chord("u")
    window.confirm("This would write cart.txt")
    window.is_on_line(7)
    until(lambda: "unwanted" in repo.read("cart.txt"))
    window.shows(window.status, "4 unreviewed · 1 queued")
    window.chord("Shift+u")
    window.confirm("Would redo")
    window.shows(window.status, "3 unreviewed · 2 queued")
    until(lambda: "unwanted" not in repo.read("cart.txt"))

    # Accepting the third hunk moves on to the deleted file.
    window.lacks(window.find(".editor.modified .view-line", "unwanted"))
    window.chord("j")
    window.is_on_line(11)
    window.chord("a")
    window.shows(".tab.active", "gone.txt (deleted)")
    window.shows(".view-line", "old words")
    assert repo.added() == ["early", "wrong"]
    window.begin_comment()
    window.write("Why is this gone?")
    window.shows(".comment-body", "Why is this gone?")
    assert places(repo)[1] == ("gone.txt", "old", 1, 1, "Why is this gone?")

    mended, unmended = (comment["id"] for comment in repo.comments())
    edit = {"write": "cart.txt", "text": repo.read("cart.txt").replace("wrong", "right")}
    fake.script(
        [
            {"tool": "Read the cart"},
            {"ask": {"toolCallId": "1", "title": TRAPS, "kind": "execute"}, "then": [edit]},
            {"say": f"COMMENT OUTCOMES\n- {mended} | COMPLETED | {TRAPS}\n- {unmended} | FAILED | No idea."},
        ]
    )
    window.chord("s")
    window.shows(window.picker, "Rejected")
    window.press("Enter")
    window.shows(".output-view .view-line", "Read the cart")
    window.shows(window.status, "Waiting for your answer")
    window.shows(TOAST, "closeAllEditors")
    assert window.find(".notification-list-item-message a").all_inner_texts() == ["Read and Answer…"]
    window.status.click()
    window.find(".dialog-buttons .monaco-button", re.compile("^Allow$")).click()
    window.shows(window.status, "1 queued · 1 addressed")
    assert "unwanted" in fake.prompts[0]

    window.command("Notifications: Clear All")
    window.chord("n")
    window.shows(".comment-body", "List<Item>")
    assert window.page.locator(".comment-body img, .comment-body a[data-href^=command]").count() == 0
    window.chord("e")
    window.shows(".view-line", "-wrong")
    window.shows(".view-line", "+right")

    # A second round on the same comment. The first try is stopped while the agent asks.
    window.chord("y")
    window.answer("Reply", "Better still.")
    window.shows(window.status, "2 queued")
    edit = {"write": "cart.txt", "text": repo.read("cart.txt").replace("right", "perfect")}
    asking = {"ask": {"toolCallId": "1", "title": "make all", "kind": "execute"}, "then": [edit]}
    outcomes = f"COMMENT OUTCOMES\n- {mended} | COMPLETED | Perfected.\n- {unmended} | FAILED | No idea."
    fake.script([asking, {"say": outcomes}])
    window.chord("s")
    window.confirm("Make it right")
    window.shows(f"{TOAST} a", "Allow")
    window.command("Review: Stop the Agent")
    window.lacks(window.find(f"{TOAST} a", "Allow"))
    window.lacks(window.find(window.status, re.compile("Waiting|working")))
    window.command("Notifications: Clear All")
    window.chord("s")
    window.confirm("Make it right")
    window.find(f"{TOAST} a", re.compile("^Allow$")).click()
    window.shows(window.status, "1 addressed")
    window.find(".tab.active").click()
    window.chord("e")
    window.shows(".view-line", "+perfect")

    window.chord("Shift+x")
    until(lambda: [comment["id"] for comment in repo.comments()] == [unmended])
    assert "perfect" not in repo.added()


def test_two_repositories_with_the_mouse(window, env, tmp_path):
    api, site = changed_repo(tmp_path / "api", env), Repo.create(tmp_path / "site", env)
    site.commit()
    site.write("test_page.py", "import pytest\n\n\n@pytest.mark.skip\ndef test_page():\n    assert 1\n")
    site.configure('[verify.tests]\ncommand = ["false"]\n')
    workspace = tmp_path / "both.code-workspace"
    workspace.write_text(json.dumps({"folders": [{"path": "api"}, {"path": "site"}]}))
    (site.bin / "review-lsp").rename(site.bin / "away")
    try:
        window.open(workspace=workspace)
        window.shows(TOAST, "pipx install")
    finally:
        (site.bin / "away").rename(site.bin / "review-lsp")
    window.find(f"{TOAST} .monaco-button", "Try Again").click()
    window.shows(window.status, "api: 4 unreviewed")

    window.show_side_bar()
    window.click_row("Test skipped", opens="test_page.py")
    window.shows(window.status, "site: 1 unreviewed")
    window.command("Review: Turn Finding into a Comment")
    window.write(" Why?")
    window.shows(".comment-body p", "Why?")
    assert site.comments()[0]["text"].endswith("Why?")
    window.lacks(".squiggly-error")  # neither the finding nor its comment is said twice

    window.command("Review: Verify in a Terminal")
    window.shows(".xterm-rows", "[y/N]")
    window.page.keyboard.type("y\n")
    window.shows(".xterm-rows", "failed with exit status 1")

    window.command("Review: Turn Review Mode Off")
    window.shows(window.status, "site: review off, 1 waiting · 1 queued")
    window.lacks(LENS)
    window.shows(".comment-body", "Why?")

    window.click_row("cart.txt", opens="cart.txt (review)")
    window.find(LENS, "Accept file").click()
    window.shows(window.status, "api: 1 unreviewed")
    assert (list(api.files()), list(site.files())) == (["gone.txt"], ["test_page.py"])


def test_lenses_and_comments_in_each_kind_of_scope(window, env, tmp_path):
    repo, fake = changed_repo(tmp_path / "shop", env), FakeAgent(tmp_path / "fake")
    repo.configure(fake.config_toml())
    (repo.bin / "bwrap").symlink_to(shutil.which("bwrap", path=f"{TOOLS}:{MACHINE_PATH}") or missing("bubblewrap"))
    repo.git("add", "-A")
    repo.write("cart.txt", repo.read("cart.txt").replace("line 3", "line 3\nnot staged"))
    repo.run("scope", "staged")
    window.open(folder=repo.root)
    window.shows(window.status, "4 unreviewed")
    window.chord("j")

    # The lines are those of the index, not of the disk.
    window.shows(LENS, "0 of 3 hunks reviewed · staged")
    window.find(LENS, "Comment").nth(1).click()
    window.write("Why?")
    window.shows(LENS, "Submit (1)")
    assert places(repo) == [("cart.txt", "new", 6, 6, "Why?")]
    window.find(LENS, re.compile("^Accept$")).last.click()
    window.shows(LENS, "1 of 3 hunks reviewed")
    assert repo.added() == ["wrong", "unwanted"]
    window.command("Review: Move Comment")
    window.pick("Why?")
    window.pick("The selection")
    until(lambda: places(repo) == [("cart.txt", "new", 2, 2, "Why?")])

    # The open file follows the scope, to the disk, where its thread is now.
    window.command("Review: Choose Scope")
    window.pick("What is not committed yet")
    window.shows(".view-line", "not staged")
    window.shows(".comment-body", "Why?")

    # VS Code forgets a refresh of the lenses if the editor loses the keyboard just after it.
    window.blur_once_status_says("2 queued")
    repo.comment("gone.txt", "Keep it.")
    window.shows(LENS, "Submit (2)")

    fake.script([{"say": "It changes three lines."}])
    window.command("Review: Explain File")
    window.shows(".view-line", "It changes three lines.")
    window.shows(".editor.modified .view-line", "unwanted")
    window.command("View: Close Editors in Other Groups")

    window.show_side_bar()
    window.click_row("deleted", opens="gone.txt (deleted)")
    window.shows(LENS, "Reject")
    window.lacks(window.find(LENS, "Accept file"))  # a hunk on line 1 has its row to itself
    window.find(".editor-actions").get_by_role("button", name="Accept File").click()
    until(lambda: list(repo.files()) == ["cart.txt"])


def test_another_worktree_from_its_queue_to_its_merge(window, env, tmp_path):
    shop, fake = Repo.create(tmp_path / "shop", env), FakeAgent(tmp_path / "fake")
    shop.configure(fake.config_toml())
    shop.commit({"cart.txt": numbered(12)})
    shop.git("worktree", "add", "-qb", "feature", "../feature")
    feature = shop.at("../feature")
    total = "for item in cart:\n    amount += item.price * item.count\nround(amount)\n"
    feature.write("total.txt", total)
    feature.comment("total.txt:2", "Use cents.")
    feature.commit({"total.txt": total * 2})
    shop.write("cart.txt", numbered(12, l2="wrong"))
    shop.comment("cart.txt:2", "Make it right.")
    window.open(folder=shop.root)
    window.shows(window.status, "1 unreviewed · 1 other worktree waits · 1 queued")
    window.chord("j")
    window.shows(".comment-body", "Make it right.")

    # Nothing is sent unseen.
    window.chord("s")
    window.shows(window.picker, "Send to fake in a new conversation")
    window.pick("The queues of all worktrees")
    window.shows(window.picker, "Use cents.")
    window.pick("Send each queue")
    window.shows(TOAST, "1 completed")
    window.shows(window.status, re.compile("shop: 1 unreviewed.* 1 addressed"))
    assert len(fake.prompts) == 2

    # The keys act on the worktree that the status bar names.
    window.show_side_bar()
    window.click_row(re.compile("feature.*ready"), opens="total.txt")
    window.find(".review-widget .codicon-move").click()
    window.pick("total.txt:5")
    window.is_on_line(5)
    assert [(each["line"], each["anchor"]) for each in feature.comments()] == [(5, "exact")]
    window.chord("Shift+a")
    window.shows(window.status, "feature: all reviewed")

    window.command("Review: Open Preview")
    window.shows(window.picker, "Set the Preview URL")
    window.press("Escape")
    window.lacks(window.picker)

    # Undo takes back the last action, though the open file is another worktree's.
    window.press_in_row(re.compile("cart.txt.*1 left"), "Accept File")
    window.shows(window.status, "shop: all reviewed")
    window.chord("u")
    window.confirm("cart.txt")
    window.shows(window.status, "shop: 1 unreviewed")
    shop.git("checkout", "cart.txt")
    window.press_in_row("Use cents", "Resolve")
    until(lambda: not feature.comments())

    window.find(ROW, "feature · auto").first.click(button="right")
    window.choose_in_menu("Merge the Reviewed Branch")
    window.shows(".monaco-dialog-box", "Merge feature")
    assert sorted(window.find(".dialog-buttons .monaco-button").all_inner_texts()) == ["Cancel", "Merge"]
    window.find(".dialog-buttons .monaco-button", "Merge").click()
    until((shop.root / "total.txt").exists)
    window.shows(".notifications-toasts", "Merged feature into main")
    shop.git("worktree", "remove", "../feature")
    window.lacks(window.find(ROW, "feature"))


def test_verdicts_cover_what_was_seen_and_reach_the_disk(window, env, tmp_path):
    repo = Repo.create(tmp_path / "shop", env)
    untidy = '{"a":1,   \n"b":   2,\n"c":3,\n"d":4,\n"e":5}\n'  # saving would format it
    repo.commit({"a.txt": numbered(20), "b.txt": numbered(20), "own.txt": numbered(5), "data.json": untidy})
    repo.write("a.txt", numbered(20, l2="second", l10="tenth", l18="late"))
    repo.write("b.txt", numbered(20, l2="second", l10="tenth"))
    repo.write("data.json", untidy.replace("4", "44"))
    repo.write("new.txt", numbered(6))
    window.open(folder=repo.root)
    window.shows(window.status, "7 unreviewed")
    window.status.click()
    window.shows(ROW, re.compile(r"\+3 .3 · 3 left"))

    # Format on save does not run for a reject, nor for its undo.
    window.click_row("data.json", opens="data.json")
    window.find(LENS, re.compile("^Reject$")).click()
    window.shows(window.status, "6 unreviewed")
    assert repo.read("data.json") == untidy
    window.chord("u")
    window.confirm("data.json")
    window.shows(window.status, "7 unreviewed")
    assert repo.read("data.json") == untidy.replace("4", "44")

    # Each preview tab replaces the one before.
    window.click_row("b.txt", opens="b.txt")
    window.shows(LENS, "0 of 2 hunks")
    window.click_row("new.txt", opens="new.txt")
    window.press_in_row("data.json", "Reject File")
    window.shows(window.status, "6 unreviewed")
    assert repo.read("data.json") == untidy
    repo.write("b.txt", numbered(20, l2="second", l10="slipped in", l15="and this"))
    window.shows(window.status, "7 unreviewed")
    window.press_in_row(re.compile("b.txt.*3 left"), "Accept File")
    window.shows(window.status, "6 unreviewed")
    window.shows(TOAST, "2 hunks that you have not seen")
    window.command("Notifications: Clear All")

    window.find(".view-line", "line 2").click()
    window.press("Home", "Shift+ArrowDown", "Shift+ArrowDown")
    window.chord("r")
    until(lambda: repo.read("new.txt") == "line 1\nline 4\nline 5\nline 6\n")

    # On the left of Source Control's diff, the key acts on that side's cursor.
    window.click_row("a.txt", opens="a.txt")
    window.find(LENS, re.compile("^Accept$")).first.click()  # so that the baseline is not git's text
    window.shows(window.status, "5 unreviewed")
    window.command("Review: Open File")
    window.lacks(".editor.original")
    window.command("Git: Open Changes")
    window.shows(".tab.active", "Working Tree")
    window.find(".editor.original .view-line", "line 10").click()
    window.chord("r")
    until(lambda: repo.read("a.txt") == numbered(20, l2="second", l18="late"))

    # What the person types is theirs. A write under it is not, and is not hidden by it.
    window.press("Control+p")
    window.picker.locator("input[type=text]").fill("own.txt")
    window.pick("own.txt")
    window.shows(".tab.active", "own.txt")
    window.shows(".view-line", "line 5")
    window.page.keyboard.type("\n\t\n", delay=50)
    window.page.keyboard.type("mine!", delay=50)
    window.press("Backspace")
    window.shows(".view-line", "mineline 1")
    window.shows(ROW, "own.txt")
    window.lacks(LENS)
    repo.write("own.txt", numbered(5, l4="theirs"))
    window.shows(window.status, "4 unreviewed · 1 file changed under unsaved edits")
    window.shows(ROW, "own.txt changed on disk")
    window.chord("s")
    window.confirm("Rejected")
    window.shows(TOAST, "Nothing was sent")
    assert "theirs" in repo.read("own.txt")
    window.command("File: Revert File")
    window.shows(".view-line", "theirs")
    window.shows(window.status, "5 unreviewed")

    window.command("Review: Approve All")
    window.shows(window.picker, "including 2 hunks not seen")
    repo.write("later.txt", "while the box is open\n")
    window.shows(window.status, "6 unreviewed")
    window.pick("including 2 hunks not seen")
    window.shows(window.status, "1 unreviewed")
    window.command("Review: Commit What Is Accepted")
    window.answer("Commit What Is Accepted", "Keep the good parts")
    until(lambda: repo.git("status", "--short") == "?? later.txt\n")


def test_groups_and_the_view_of_all_files(window, env, tmp_path):
    repo = Repo(tmp_path / "shop", env)
    Repo(tmp_path, env).run("demo", "--print", str(repo.root))
    window.open(folder=repo.root)
    window.shows(window.status, "unreviewed")
    window.status.click()
    window.shows(ROW, "+ return int(included)")
    window.click_row("receipt.py:8 → taxes.py:1", opens="taxes.py")
    window.shows(LENS, "moved here from")
    until(lambda: window.dimmed("def tax") and not window.dimmed("return int"))
    window.shows(LENS, "1 line differs")
    window.shows(LENS, "Before the move: return round")

    window.find(LENS, "moved here from").click()
    window.shows(".tab.active", "receipt.py (review)")
    window.shows(".editor.original .view-line", "def tax")
    window.shows(LENS, "Accept all 4")
    window.press_in_row("4 places", "Comment on Group")
    window.answer("Comment on the Group", "A better name.")
    window.shows(window.status, "1 queued")
    window.press_in_row("A better name", "Resolve")
    window.lacks(window.find(window.status, "queued"))
    window.press_in_row("4 places", "Accept Group")
    window.lacks(window.find(ROW, "4 places"))
    assert not any("format_price" in line for line in repo.added())

    # Verdicts, comments and jumps in the view of all files, which a reload keeps.
    window.command("Review: Show All Unreviewed")
    window.shows(".view-line", "+PERCENT_OFF")

    window.page.wait_for_timeout(7000)  # in a browser, VS Code stores its tabs every 5 seconds
    window.page.reload()
    window.shows(LENS, "Open")
    window.shows(ROW, "Lines left to review")
    window.shows(window.status, "unreviewed")
    window.find(".view-line", "+PERCENT_OFF").click()
    window.chord("c")
    window.answer("Comment", "From the file?")
    until(lambda: places(repo) == [("shop/coupons.py", "new", 1, 1, "From the file?")])
    window.chord("a")
    window.lacks(window.find(".view-line", "+PERCENT_OFF"))
    window.click_line("quantity must be positive")
    window.chord("r")
    until(lambda: "must be positive" in repo.read("shop/cart.py"))
    window.lacks(window.find(".view-line", "quantity must be positive"))
    window.click_line("except Exception")
    window.chord("d")
    window.shows(".tab.active", "cart.py (review)")
    window.is_on_line(27)

    window.command("View: Close All Editors")
    window.lacks(".tab")
    repo.write("shop/taxes.py", repo.read("shop/taxes.py").replace("int(included)", "round(included, 2)"))
    window.page.wait_for_timeout(1000)  # for the server's watcher
    window.chord("l")
    window.shows(".view-line", re.compile(r"-\s+return\sint"))


def test_masks_and_going_commit_by_commit(window, env, tmp_path):
    repo = Repo.create(tmp_path / "shop", env)
    repo.commit()
    repo.git("checkout", "-qb", "feature")
    repo.commit({".env": "PASSWORD=hunter2hunter2\n"}, "Add the password")
    repo.commit({"later.txt": "later\n"}, "Add more")
    window.open(folder=repo.root)
    window.shows(window.status, "2 unreviewed")
    window.command("Review: Show All Unreviewed")
    window.shows(".view-line", "+PASSWORD=")
    assert not window.find(".view-line", "hunter2").count()
    window.find(LENS, "Reveal Secrets").click()
    window.shows(".view-line", "hunter2hunter2")

    window.show_side_bar()
    window.shows(ROW, "Why")
    window.command("Review: Next Commit")
    window.shows(".tab.active", ".env")
    window.press_in_row("Commit 1 of 2", "Next Commit")
    window.shows(".tab.active", "later.txt")
    window.shows(LENS, "Accept")


def test_a_thread_stays_under_its_line_when_the_file_is_written_around_it(window, env, tmp_path):
    repo = Repo.create(tmp_path / "shop", env)
    repo.commit()
    repo.write("cart.txt", numbered(9))
    repo.comment("cart.txt:3")
    window.open(folder=repo.root)
    window.shows(window.status, "1 queued")
    window.chord("n")
    window.shows(".comment-body", "Why?")
    repo.write("cart.txt", numbered(9, l2="second", l8="eighth"))
    window.shows(".view-line", "eighth")

    def top(what, text):
        return window.find(what, text).bounding_box()["y"]

    until(lambda: top(".view-line", "line 3") < top(".review-widget", "Why?") < top(".view-line", "line 4"))
    window.is_on_line(3)


def test_the_view_of_all_files_folds_groups_and_has_shown_only_what_was_on_screen(window, env, tmp_path):
    repo = Repo.create(tmp_path / "shop", env)
    calls = {f"a{n}.py": f"def page{n}():\n    return render({n})\n" for n in range(4)}
    repo.commit(calls)
    for path, text in calls.items():
        repo.write(path, text.replace("render", "draw"))
    repo.write("b.txt", numbered(200))
    repo.write("c.txt", "far below\n")
    window.open(folder=repo.root)
    window.shows(window.status, "6 unreviewed")
    window.command("Review: Show All Unreviewed")
    window.shows(".view-line", "4 places")
    window.shows(".view-line", "+line 1")
    assert window.find(".view-line", "return draw").count() == 1
    window.command("Review: Approve All")
    window.shows(window.picker, "including 1 hunk not seen")
    window.press("Escape")

    window.find(LENS, "All 4 places").click()
    window.shows(".view-line", "draw(3)")
    window.chord("j")
    window.chord("a")
    window.shows(".tab.active", "baseline.diff")
    window.shows(window.status, "2 unreviewed")
    window.lacks(window.find(".view-line", "4 places"))

    window.click_line(re.compile(r"\+line\s2$"))
    window.press("Home", "Shift+ArrowDown", "Shift+ArrowDown")
    window.chord("r")
    until(lambda: repo.read("b.txt").startswith("line 1\nline 4\n"))
    window.lacks(window.find(".view-line", re.compile(r"\+line\s2$")))
    window.is_on_line(5)

    window.press("Control+End")
    window.shows(".view-line", "far below")
    window.command("Review: Approve All")
    window.shows(window.picker, "2 hunks")
    assert "not seen" not in window.picker.inner_text()


def test_the_view_of_all_files_counts_hunks_as_seen_one_by_one_and_outlives_an_undo_and_a_jump(window, env, tmp_path):
    repo = Repo.create(tmp_path / "shop", env)
    repo.commit({"a.txt": numbered(30)})
    repo.write("a.txt", numbered(30, l2="second", l12="long\n" * 60 + "enough", l25="far below"))
    repo.comment("a.txt:12")
    window.open(folder=repo.root)
    window.shows(window.status, "3 unreviewed")
    window.command("Review: Show All Unreviewed")
    window.shows(".view-line", "+second")
    window.command("Review: Approve All")
    window.shows(window.picker, "including 1 hunk not seen")
    window.press("Escape")

    window.find(".view-line", "+second").click()
    window.chord("a")
    window.lacks(window.find(".view-line", "+second"))
    window.is_on_line(5)
    window.press("Control+End")
    window.shows(".view-line", "+far below")
    window.chord("u")
    window.confirm("a.txt")
    window.shows(".view-line", "+second")
    window.is_on_line(5)
    window.command("Review: Approve All")
    window.shows(window.picker, "Approve")
    assert "not seen" not in window.picker.inner_text()
    window.press("Escape")

    window.find(LENS, "Why?").click()
    window.shows(".tab.active", "a.txt")
    window.shows(".tab", "baseline.diff")


def test_a_key_that_is_pressed_early_takes_one_definition_of_a_long_hunk(window, env, tmp_path):
    repo = Repo.create(tmp_path / "shop", env)
    repo.commit()
    repo.write("a.py", "x = 1\n")
    repo.write("b.py", "".join(f"def f{n}():\n" + f"    step({n})\n" * 19 for n in range(3)))
    window.open(folder=repo.root)
    window.shows(window.status, "2 unreviewed")
    window.chord("j")
    window.shows(LENS, "Accept")
    window.press("Alt+r", "a", "Alt+r", "a")
    window.is_on_line(21)
    assert [line for line in repo.added() if line.startswith("def")] == ["def f1():", "def f2():"]


def test_in_the_view_of_all_files_a_key_takes_one_definition_of_a_long_hunk(window, env, tmp_path):
    repo = Repo.create(tmp_path / "shop", env)
    repo.commit()
    repo.write("b.py", "".join(f"def f{n}():\n" + f"    step({n})\n" * 19 for n in range(5)))
    window.open(folder=repo.root)
    window.shows(window.status, "1 unreviewed")
    window.command("Review: Show All Unreviewed")
    window.find(".view-line", "def f1").click()
    window.press("Alt+r", "a", "Alt+r", "r")
    until(lambda: "f2" not in repo.read("b.py"))
    assert re.findall(r"f\d", repo.read("b.py")) == ["f0", "f1", "f3", "f4"]
    assert [line for line in repo.added() if line.startswith("def")] == ["def f0():", "def f3():", "def f4():"]


def test_from_an_agents_edit_through_other_peoples_comments_to_the_merge(window, env, tmp_path):
    repo, fake = Repo.create(tmp_path / "shop", env), FakeAgent(tmp_path / "fake")
    repo.configure(fake.config_toml())
    with stand_in(repo) as github:
        github.is_own = True

        def push():
            window.command("Git: Publish Branch")
            until(lambda: repo.git("config", "branch.topic.merge", code=None))
            # gh would take the stand-in's folder for the upstream's host.
            until(lambda: repo.process("git", "branch", "--unset-upstream", code=None).returncode == 0)
            github.home.git("update-ref", "refs/pull/7/head", "topic")
            github.head = github.home.git("rev-parse", "topic").strip()

        repo.sh("git fetch -q origin; git checkout -qb topic")
        repo.write("f", numbered(30, l3="third", l9="ninth"))
        window.open(folder=repo.root)
        window.shows(window.status, "2 unreviewed")
        window.status.click()
        window.shows(LENS, "0 of 2 hunks")
        window.chord("Shift+a")
        window.shows(window.status, "all reviewed")
        window.command("Review: Stage What Is Accepted")
        until(lambda: repo.git("status", "--short") == "M  f\n")
        window.command("Review: Commit What Is Accepted")
        window.answer("Commit What Is Accepted", "Use words")
        until(lambda: not repo.git("status", "--short"))
        push()

        ada = github.fork
        ada.sh(
            "git fetch -q; git checkout -q topic; git config user.name Ada; git config user.email ada@example.invalid"
        )
        ada.comment("f:3", "Use a digit.")
        ada.run("sync")
        github.thread("f", 9, "Here too.", "bob", hunk="@@ -9 +9 @@\n-line 9\n+ninth")
        window.command("Review: Sync with the Git Remote")
        window.shows(window.status, "1 open comment")
        window.command("Review: Fetch the Pull Request")
        window.shows(window.status, "2 open comments")
        for count, text in enumerate(["Use a digit.", "Here too."], 1):
            window.find(".review-widget", text).get_by_role("button", name="Queue for the Agent").click()
            window.shows(window.status, f"{count} queued")
        fake.script([{"write": "f", "text": numbered(30, l3="3rd", l9="9th")}, {"outcomes": "COMPLETED"}])
        window.chord("s")
        window.confirm("Here too.")
        window.shows(window.status, "2 addressed")

        window.command("Review: Show What Changed Since")
        window.shows(".view-line", "+9th")
        window.find(LENS, "Use a digit.").click()
        window.is_on_line(3)
        window.chord("Shift+x")
        window.shows(".view-line", "# Here too.")
        window.chord("y")
        window.answer("For the people in this thread", "Fixed, thanks.")
        until(lambda: len(repo.comments()[0]["replies"]) == 2)
        window.chord("Shift+x")
        window.shows(window.status, "all reviewed")
        window.command("Review: Commit What Is Accepted")
        window.answer("Commit What Is Accepted", "Use digits")
        until(lambda: not repo.git("status", "--short"))

        window.command("Notifications: Clear All")
        window.command("Review: Publish to the Pull Request")
        window.shows(".view-line", "Fixed, thanks.")
        window.take_offer("Write a Summary")
        window.answer("Write a Summary", "All done.")
        window.shows(".view-line", "All done.")
        window.take_offer(re.compile("^Publish$"))
        window.shows(TOAST, "Published")
        assert github.shown() == ([("COMMENTED", "All done.")], [("f 9", "Here too.", "Fixed, thanks.")])
        assert github.threads[0]["isResolved"]

        window.command("Review: Merge the Reviewed Branch")
        window.find(".dialog-buttons .monaco-button", "Merge").click()
        until(lambda: "9th" in repo.git("show", "main:f"))

        ada.git("checkout", "-qb", "late", "origin/main")
        ada.commit({"late.txt": "late\n"})
        ada.git("push", "-q", "origin", "late")
        window.command("Review: Open a Branch")
        window.shows(window.picker, "Open a Branch")
        if window.find(window.picker, "Another").count():
            window.pick("Another")
        window.answer("need not be fetched", "late")
        window.shows(".tab.active", "late.txt")


def test_a_turn_outlives_a_reload_and_one_that_broke_off_is_returned_by_a_button(window, env, tmp_path):
    repo, fake = changed_repo(tmp_path / "shop", env), FakeAgent(tmp_path / "fake")
    repo.configure(fake.config_toml())
    repo.comment("cart.txt:2")
    asking = {"ask": {"toolCallId": "1", "title": "make all", "kind": "execute"}, "then": [{"die": ""}]}
    fake.script([asking])
    window.open(folder=repo.root)
    window.shows(window.status, "1 queued")
    window.chord("s")
    window.confirm("Why?")
    window.shows(window.status, "Waiting for your answer")
    window.page.reload()
    window.take_offer(re.compile("^Allow$"))
    window.shows(TOAST, "broke off")

    window.show_side_bar()
    window.find(ROW, "Nobody knows").click()
    window.take_offer("Return Batch to the Queue")
    window.shows(window.status, "1 queued")  # and no longer waits for an answer
