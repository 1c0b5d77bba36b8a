"""A file system that ignores letter case, as those of macOS and Windows do. On Linux, exFAT stands in for them."""

import shutil
import subprocess

import pytest

from tests.repo import Repo, numbered, scratch_environment


@pytest.fixture
def caseless(tmp_path):
    if (tmp_path.parent / tmp_path.name.upper()).exists():
        yield tmp_path
        return
    if not (shutil.which("mkfs.exfat") and shutil.which("mount.exfat-fuse")):
        pytest.skip("exfatprogs and exfat-fuse are not installed")
    image, folder = tmp_path / "image", tmp_path / "mounted"
    image.write_bytes(bytes(2**23))
    folder.mkdir()
    subprocess.run(["mkfs.exfat", image], check=True, capture_output=True)
    mounted = subprocess.run(["mount", "-o", "loop", "-t", "exfat-fuse", image, folder], capture_output=True, text=True)
    if mounted.returncode:
        pytest.skip(f"exFAT cannot be mounted: {mounted.stderr}")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def repo(caseless, tmp_path):
    env = scratch_environment(tmp_path / "env") | {"REVIEW_LSP_STATE_DIR": str(tmp_path / "state")}
    repo = Repo.create(caseless / "repo", env)
    repo.commit({"Src/Cart.py": numbered(30)})
    return repo


def on_disk(repo):
    return {f"{file.parent.name}/{file.name}": file.read_text() for file in repo.root.glob("*/*.py")}


@pytest.mark.parametrize(
    ("move", "path"), [("git mv Src/Cart.py Src/cart.py", "Src/cart.py"), ("git mv Src x; git mv x src", "src/Cart.py")]
)
def test_a_change_of_case_is_a_rename_that_can_be_rejected_and_undone(repo, move, path):
    repo.sh(move)
    repo.write(path, numbered(30, l5="five"))
    assert [(file["old_path"], file["path"]) for file in repo.files().values()] == [("Src/Cart.py", path)]
    assert repo.added(path) == ["five"]
    repo.run("reject", ".", "--unseen")
    assert on_disk(repo) == {"Src/Cart.py": numbered(30)}
    assert not repo.git("status", "--porcelain")
    repo.run("undo")
    assert on_disk(repo) == {path: numbered(30, l5="five")}


def test_a_deleted_file_is_not_restored_over_its_namesake(repo):
    repo.sh("git mv Src/Cart.py Src/cart.py")
    repo.write("Src/cart.py", "something else\n")
    deletion = repo.files()["Src/Cart.py"]["hunks"][0]["id"]
    assert "Src/cart.py is in its way" in repo.refused("reject", deletion)
    assert on_disk(repo) == {"Src/cart.py": "something else\n"}
