"""Every kind of change, in every kind of repository."""

import os
import shutil
from pathlib import Path

import pytest

from tests.repo import TOOLS, missing, numbered

EDIT = "sed -i -e '2s/^/x/' -e '18s/^/y/' f"


def snapshot(repo):
    files = (
        path for path in repo.root.rglob("*") if ".git" not in path.parts and (path.is_symlink() or path.is_file())
    )
    return {
        path: os.readlink(path) if path.is_symlink() else (path.read_bytes(), path.stat().st_mode) for path in files
    }


def round_trip(repo, change, kinds):
    """Rejecting hunk by hunk gives the base, undo gives the change, and approving leaves nothing."""
    base = snapshot(repo)
    repo.sh(change)
    changed = snapshot(repo)
    hunks = repo.hunks()
    assert [hunk["kind"] for hunk in hunks] == kinds
    for hunk in reversed(hunks):
        repo.run("reject", hunk["id"])
    assert snapshot(repo) == base
    for _ in hunks:
        repo.run("undo")
    assert snapshot(repo) == changed
    repo.run("approve", "--unseen")
    assert repo.hunks() == []


@pytest.mark.parametrize(
    ("base", "change", "kinds"),
    [
        (r"seq 20 | sed '1~3s/$/\r/' >f", EDIT, ["text", "text"]),
        (r"echo '* text=auto' >.gitattributes; seq 20 | sed '1~3s/$/\r/' >f", "sed -i 2d f", ["text"]),
        (r"git config core.autocrlf true; seq 20 | sed 's/$/\r/' >f", "rm f", ["text"]),
        (r"seq 20 | sed 's/$/\r/' >f", r"sed -i 's/\r//' f", ["text"]),
        (
            r"echo 'f ident' >.gitattributes; (seq 20; echo '$Id$') >f; git add .; rm f; git checkout f",
            EDIT,
            ["text"] * 2,
        ),
        (r"printf 'a\nb' >f", r"printf 'a\nb\nc' >f", ["text"]),
        ("seq 20 >f; chmod 600 f", EDIT, ["text", "text"]),
        ("seq 20 >f", ": >f", ["text"]),
        (": >f", "rm f", ["empty"]),
        ("seq 20 >f", f"{EDIT}; chmod +x f; mkdir d; mv f d/g", ["rename", "mode", "text", "text"]),
        ("seq 20 >f", "rm f; mkdir f; echo x >f/inner", ["text", "text"]),
        ("seq 20 >f", "rm f; ln -s elsewhere f", ["link"]),
        (r"printf 'a\0b' >f", "echo text >f", ["binary"]),
        ("seq 900000 >f", "echo more >>f", ["large"]),
        ("seq 900000 >f", "mv f g", ["rename"]),
        ("seq 20 >uv.lock", "sed -i -e 2d -e 18d uv.lock", ["generated"]),
        ("echo 'f linguist-generated' >.gitattributes; seq 20 >f", EDIT, ["generated"]),
        (r"seq 20 >$'caf\xe9'; seq 9 >$'-two\nlines'", r"sed -i 2d -- $'caf\xe9' $'-two\nlines'", ["text", "text"]),
        ("seq 20 >f; git add f; git update-index --assume-unchanged f", EDIT, ["text", "text"]),
        ("git config core.fileMode false; seq 20 >f; chmod +x f", EDIT, ["text", "text"]),
    ],
)
def test_changes(repo, base, change, kinds):
    repo.sh(base)
    repo.commit()
    round_trip(repo, change, kinds)


@pytest.mark.parametrize("option", ["--ref-format=reftable", "--object-format=sha256"])
def test_other_formats(repo, option):
    if not (TOOLS / "git/bin/git").exists():
        missing("a git with reftable")
    (repo.bin / "git").unlink()
    (repo.bin / "git").symlink_to(TOOLS / "git/bin/git")
    shutil.rmtree(repo.root / ".git")
    repo.git("init", "-qb", "main", option)
    repo.commit({"f": numbered(20)})
    repo.run("status")
    round_trip(repo, f"git checkout -qb work; {EDIT}; git commit -qam Work", ["text", "text"])


def test_lfs_files_are_compared_as_they_are_checked_out(repo):
    if not (repo.bin / "git-lfs").exists():
        missing("git-lfs")
    repo.sh("git lfs install --local; git lfs track f; seq 20 >f")
    repo.commit()
    round_trip(repo, f"{EDIT}; git add f", ["text", "text"])
    assert repo.git("show", ":f").startswith("version https://git-lfs")


def test_a_sparse_checkout_shows_no_deletions_and_hides_no_commit(repo):
    repo.commit({"in/f": "a\n", "out/f": "a\n", "out/g": "a\n"})
    repo.git("checkout", "-qb", "work")
    repo.commit({"out/f": "committed\n"})
    repo.sh("git sparse-checkout set --sparse-index in; echo edited >in/f")
    assert repo.added() == ["edited", "committed"]


def test_a_shallow_clone_without_the_base_says_so(repo):
    repo.commit({"f": "a\n"})
    repo.sh(
        "git checkout -qb work; git commit -q --allow-empty -m 1; git checkout -q main; "
        "git commit -q --allow-empty -m 2"
    )
    repo.git("clone", "-q", "--depth=1", "--no-single-branch", "-b", "work", f"file://{repo.root}", "../shallow")
    shallow = repo.at("../shallow")
    assert "--unshallow" in shallow.refused("diff")
    assert "--unshallow" in shallow.refused("diff", "--scope", "commit:HEAD")
    assert shallow.hunks("--scope", "working") == []
    assert "1 unreviewed hunk" in shallow.run("status", "--scope", "folder:.")


def test_submodules_and_nested_repositories_are_shown_and_reviewed_from_inside(repo):
    repo.sh("git init -q -b main ../lib; cd ../lib; seq 3 >f; git add f; git commit -qm Lib")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../lib")
    repo.commit()
    assert repo.hunks() == []
    repo.sh("echo edited >lib/f; git init -q nested; echo x >nested/x")
    assert {path: file["hunks"][0]["kind"] for path, file in repo.files().items()} == {
        "lib": "submodule",
        "nested": "submodule",
    }
    assert "repository of its own" in repo.refused("reject", "lib")
    assert repo.at("lib").added() == ["edited"]
    repo.run("approve", "--unseen")
    repo.write("lib/f", "edited again\n")
    assert list(repo.files()) == ["lib"]


def test_a_submodule_that_is_not_checked_out_is_no_change(repo):
    repo.sh(f"git update-index --add --cacheinfo 160000,{'1' * 40},lib; git commit -qm Lib; mkdir lib")
    assert repo.hunks() == []


def test_nothing_is_read_or_written_through_a_link(repo, tmp_path):
    repo.commit({"d/f": "ours\n"})
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "f").write_text("private\n")
    repo.sh(f"rm -r d; ln -s {outside} d")
    assert "private" not in repo.run("diff")
    assert "in its way" in repo.refused("reject", repo.files()["d/f"]["hunks"][0]["id"])
    assert "outside the worktree" in repo.refused("comment", "add", "d/f:1", "x", code=2)
    repo.run("reject", ".", "--unseen")
    assert (repo.read("d/f"), Path(outside, "f").read_text()) == ("ours\n", "private\n")


def test_a_change_cannot_mark_itself_generated(repo):
    repo.commit({"f": numbered(20)})
    repo.sh(f"{EDIT}; echo 'f linguist-generated' >.gitattributes")
    assert [hunk["kind"] for hunk in repo.hunks("f")] == ["text", "text"]
    repo.run("accept", ".gitattributes")
    assert [hunk["kind"] for hunk in repo.hunks("f")] == ["generated"]


def test_a_file_that_is_ignored_later_is_not_shown_as_deleted(repo):
    repo.commit()
    repo.write("notes", "x\n")
    repo.run("approve", "--unseen")
    repo.write(".gitignore", "notes\n")
    assert list(repo.files()) == [".gitignore"]


def test_a_flood_of_untracked_files_is_one_entry_that_cannot_be_approved(repo):
    repo.commit({"src/f": "a\n"})
    repo.sh("mkdir -p src/deps/a src/deps/b; cd src/deps; touch a/{1..5001} b/{1..5001}; echo b >../f")
    assert {path: file["hunks"][0]["kind"] for path, file in repo.files().items()} == {
        "src/deps": "folder",
        "src/f": "text",
    }
    assert "10002 untracked files" in repo.run("approve", "--unseen")
    assert list(repo.files()) == ["src/deps"]


def test_git_variables_from_a_hook_are_ignored(repo):
    repo.write("f", "a\n")
    assert "+a" in repo.run("diff", env={"GIT_DIR": "/nowhere", "GIT_INDEX_FILE": "/nowhere/index"})


def test_git_dir_and_git_work_tree_name_a_repository_of_dotfiles(repo):
    repo.commit({".config/a": "old\n"})
    repo.sh("mv .git .dotfiles; echo new >.config/a; echo mine >letter; git init -q project; echo x >project/b")
    repo.env |= {"GIT_DIR": str(repo.root / ".dotfiles"), "GIT_WORK_TREE": str(repo.root)}
    assert repo.at(".config").files().keys() == {".config/a", "letter", "project"}
    assert repo.at("project").files().keys() == {"b"}
    repo.git("config", "status.showUntrackedFiles", "no")
    assert repo.files().keys() == {".config/a"}
    assert "not to list untracked files" in repo.run("status")
    repo.run("reject", ".config/a")
    assert repo.read(".config/a") == "old\n"


def test_a_path_filter_excludes_as_in_git(repo, person):
    repo.commit()
    for path in ("src/a", "src/made/b", "c", ":!c"):
        repo.write(path, f"{path}\n")
    assert sorted(person.lines(":!src/made", ":^c")) == ["+:!c", "+src/a"]
    assert person.lines(":!c") == ["+:!c"]  # a file of that very name
    assert "There is no" in person("diff", ":!typo", code=3)
    assert "There is no" in person("reject", "--unseen", ".", ":!src", code=3)  # a verdict never drops it silently
    assert person("scope", "auto", "src", ":(exclude)src/made").strip() == "auto (src, :!src/made)"
    assert person.lines() == ["+src/a"]
    person("scope", "auto", ":!src")
    person("approve", "--unseen")
    person("scope", "auto")
    assert sorted(person.lines()) == ["+src/a", "+src/made/b"]
