"""What macOS and Windows do differently, as far as Linux can be made to do the same. See also tests/wine."""

import os
import subprocess
import sys
import threading
import unicodedata

import platformdirs
import pytest
from platformdirs.macos import MacOS

from review_lsp.git import notices, swapping
from review_lsp.git.repository import Repository
from review_lsp.system.folders import data_folder
from review_lsp.system.processes import OWN_GROUP, ending


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_pipes_carry_utf8_whatever_the_code_page(repo, encoding):
    env = {"PYTHONIOENCODING": encoding}
    repo.commit()
    repo.write("a.py", "# 价格\n")
    assert "+# 价格" in repo.run("diff", env=env)
    repo.run("comment", "add", "a.py:1", "为什么", env=env)
    assert "为什么" in repo.run("submit", "--print", env=env)


def test_data_stays_in_the_xdg_folder_where_that_is_in_use(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.setattr(platformdirs, "PlatformDirs", MacOS)
    assert data_folder() == f"{tmp_path}/Library/Application Support/review-lsp"
    (tmp_path / ".local/share/review-lsp").mkdir(parents=True)
    assert data_folder() == f"{tmp_path}/.local/share/review-lsp"
    monkeypatch.setenv("XDG_DATA_HOME", "/data")
    assert data_folder() == "/data/review-lsp"


def test_without_links_a_deleted_link_comes_back_as_git_would_check_it_out(repo):
    repo.sh("ln -s target link; git add link; git commit -qm Link; git config core.symlinks false; rm link")
    repo.run("reject", "link")
    assert not (repo.root / "link").is_symlink() and repo.read("link") == "target"
    assert repo.files() == {}
    repo.run("undo")
    assert not (repo.root / "link").exists()


@pytest.mark.parametrize(("setting", "form"), [("true", "NFC"), ("false", "NFD")])
def test_names_from_the_system_are_spelled_as_git_spells_them(repo, in_process, setting, form):
    repo.git("config", "core.precomposeUnicode", setting)
    decomposed = unicodedata.normalize("NFD", "café.py")
    assert Repository.find(str(repo.root)).relative(decomposed) == unicodedata.normalize(form, "café.py")


def test_a_tree_is_watched_from_before_the_first_wait(tmp_path):
    watch = notices.TreeNotices([str(tmp_path)])
    (tmp_path / "a").touch()
    stop = threading.Timer(10, watch.close)
    stop.start()
    watch.wait()
    stop.cancel()
    assert watch.take() == {str(tmp_path / "a")}


def test_a_file_that_is_busy_for_a_moment_is_still_replaced(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], os.replace

    def busy(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", busy)
    (tmp_path / "new").write_text("new")
    swapping.replace(tmp_path / "new", tmp_path / "file")
    assert (tmp_path / "file").read_text() == "new"


def test_children_end_even_if_their_parent_has_no_chance_to_end_them():
    program = "import subprocess as s; c = s.Popen(['sleep', '600'], start_new_session=True); print(c.pid); c.wait()"
    with subprocess.Popen([sys.executable, "-u", "-c", program], stdout=subprocess.PIPE, **OWN_GROUP) as parent:
        parent.stdout.readline()
        with ending(parent.pid):
            parent.wait()
        assert parent.communicate(timeout=10) == (b"", None)  # the pipe stays open while the child lives
