"""The built extension in real VS Code. The tests share one code-server, and each opens a window of its own."""

import json
import re
import shutil

import pytest

from tests.agents.fake_agent import FakeAgent, until
from tests.agents.real_agents import TOOLS
from tests.editors import vscode
from tests.repo import MACHINE_PATH, Repo, missing, numbered, scratch_environment

LENS, TOAST = ".codelens-decoration a", ".notification-toast"
TRAPS = f"![pixel](http://{vscode.ADDRESS}/pixel.png) [click](command:workbench.action.closeAllEditors) List<Item>"


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    return scratch_environment(tmp_path_factory.mktemp("env"))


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
    window.chord("u")
    until(lambda: "unwanted" in repo.read("cart.txt"))
    window.shows(window.status, "4 unreviewed · 1 queued")
    window.chord("Shift+u")
    window.shows(window.status, "3 unreviewed · 2 queued")
    until(lambda: "unwanted" not in repo.read("cart.txt"))

    # Rejecting moved on to the third hunk; accepting that moves on to the deleted file.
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
    window.status.click()
    window.shows(".notifications-center", "closeAllEditors")
    assert window.find(".notification-list-item-message a").count() == 0
    window.page.get_by_role("button", name="Allow", exact=True).click()
    window.shows(window.status, "1 queued · 1 addressed")
    assert "unwanted" in fake.prompts[0]

    window.command("Notifications: Clear All")
    window.chord("n")
    window.shows(".comment-body", "List<Item>")
    assert window.page.locator(".comment-body img, .comment-body a[data-href^=command]").count() == 0
    window.chord("e")
    window.shows(".editor.original .view-line", "wrong")
    window.shows(".editor.modified .view-line", "right")
    window.chord("x")
    until(lambda: [comment["id"] for comment in repo.comments()] == [unmended])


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
    window.shows(window.status, "site: Review off · 1 queued")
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
    repo.write("cart.txt", "not staged\n" + repo.read("cart.txt"))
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
    window.shows(LENS, "working")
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
    window.shows(LENS, "0 of 1 hunk reviewed")
    window.find(LENS, "Accept file").click()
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
    window.shows(window.status, "1 unreviewed · 1 queued")
    window.chord("j")
    window.shows(".comment-body", "Make it right.")

    # Nothing is sent unseen.
    window.chord("s")
    window.shows(window.picker, "Send to fake in a new conversation")
    window.pick("The queues of all worktrees")
    window.shows(window.picker, "Use cents.")
    window.pick("Send each queue")
    window.shows(TOAST, "1 completed")
    window.shows(window.status, "shop: 1 unreviewed · 1 addressed")
    assert len(fake.prompts) == 2

    # The keys act on the worktree that the status bar names.
    window.command("Review: Choose Worktree")
    window.pick("feature")
    window.shows(".tab.active", "total.txt")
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
    row = window.find(".part.sidebar .monaco-list-row", "0/1")
    row.hover()
    row.get_by_role("button", name="Accept File").click()
    window.shows(window.status, "shop: all reviewed")
    window.chord("u")
    window.shows(window.status, "shop: 1 unreviewed")
    shop.git("checkout", "cart.txt")
    window.chord("x")  # the comment at the cursor, whichever worktree is current
    until(lambda: not feature.comments())

    window.find(".part.sidebar .monaco-list-row", "feature").first.click(button="right")
    window.choose_in_menu("Merge the Reviewed Branch")
    window.shows(".monaco-dialog-box", "Merge feature")
    assert sorted(window.find(".dialog-buttons .monaco-button").all_inner_texts()) == ["Cancel", "Merge"]
    window.find(".dialog-buttons .monaco-button", "Merge").click()
    until((shop.root / "total.txt").exists)
    window.shows(".notifications-toasts", "Merged feature into main")
    shop.git("worktree", "remove", "../feature")
    window.lacks(window.find(".part.sidebar .monaco-list-row", "feature"))
