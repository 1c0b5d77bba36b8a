"""Makes version_1.tar.xz: a repository whose store review-lsp 0.1.0 wrote, and what that release printed for it.

python -m tests.store.make_version_1 PYTHON_WITH_THAT_RELEASE
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.repo import Repo, numbered, scratch_environment

ARCHIVE = Path(__file__).with_name("version_1.tar.xz")
LISTINGS = ["diff", "comment list --all", "finding list", "finding list --dismissed", "batch list", "log"]


def review(repo, python):
    def run(*args, **options):
        return repo.process(python, "-m", "review_lsp", *args, **options).stdout.strip()

    repo.commit({"a.py": numbered(30)})
    repo.write("a.py", numbered(30, l5="five", l15="fifteen", l25="eval(one)", l29="exec(other)"))
    repo.write("private.txt", "for me\n")
    (repo.root / "private.txt").chmod(0o600)
    answered, resolved, deleted = (run("comment", "add", "a.py:25", text) for text in ("Why?", "Fine.", "Oops."))
    run("comment", "resolve", resolved)
    run("finding", "promote", json.loads(run("finding", "list", "--json"))["findings"][0]["id"])
    run("submit", "--print")
    run("batch", "report", stdin=f"{answered} | COMPLETED | It is needed.", code=None)
    run("comment", "reply", answered, "No, it is not.")
    first, second, *_others = json.loads(run("diff", "--json"))["files"][0]["hunks"]
    run("accept", first["id"])
    run("reject", second["id"], "-m", "Not this.")
    run("reject", "private.txt")
    run("comment", "delete", deleted)
    run("accept", "a.py")
    run("undo")
    return {listing: json.loads(run(*listing.split(), "--json")) for listing in LISTINGS}


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo.create(Path(folder, "repo"), scratch_environment(Path(folder, "env")), "--template=")
        Path(folder, "printed.json").write_text(json.dumps(review(repo, sys.argv[1])))
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            for name in ("repo", "printed.json"):
                archive.add(Path(folder, name), name, filter=anonymous)
