"""Logs on a remote: one ref for each writer, whose commits each hold one file of new records."""

import hashlib
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from review_lsp.core.changes.versions import FILE
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.paths import encode_path
from review_lsp.core.secrets import mask
from review_lsp.core.sharing.records import FILE_LIMIT, Signature, malformed, too_large
from review_lsp.core.text import digest
from review_lsp.git import history
from review_lsp.git.blobs import read_blobs
from review_lsp.git.commits import FOR_HOOKS
from review_lsp.git.history import Head
from review_lsp.git.repository import GitFailed, Repository
from review_lsp.git.trees import TreeEntry

RECORDS = "records.jsonl"
LOG_LIMIT = 128 * 2**20  # bytes that one writer added since the last sync


class Remote(NamedTuple):
    name: str
    url: str
    branch: str  # the reviewed branch's name there

    @property
    def identity(self) -> str:
        """Not the URL itself, which may hold a password."""
        return digest(encode_path(self.url))[:16]

    @property
    def logs(self) -> str:
        return f"refs/review-lsp/sync/{self._folder}"

    @property
    def copies(self) -> str:
        return f"refs/review-lsp/fetched/{self.identity}/{self._folder}"

    @property
    def _folder(self) -> str:
        return self.branch.replace("%", "%25").replace("/", "%2F")


class News(NamedTuple):
    """What a writer added."""

    writer: str
    tip: str | None  # None: it was not read, and is reported again next time
    files: Iterable[bytes]
    problems: list[str]


def find_remote(repository: Repository, head: Head, name: str | None) -> Remote:
    """By default the branch's own remote, or else origin, or else the only one."""
    if not head.branch:
        hint = _("Under jj, run `git switch BOOKMARK` first.") if head.change else _("Switch to a branch.")
        raise ReviewError(_("A review is shared by its branch, and HEAD is on none."), hint=hint)
    names = repository.text("remote").split()
    asked = ("for-each-ref", "--format=%(upstream:remotename) %(upstream:remoteref)", f"refs/heads/{head.branch}")
    home, _space, upstream = repository.text(*asked).partition(" ")
    if name is None:
        name = next((each for each in (home, "origin") if each in names), names[0] if len(names) == 1 else "")
    if name not in names:
        raise ReviewError(
            _("There is no remote {name}.").format(name=name) if name else _("There is no remote to sync with."),
            hint=_("Name one that `git remote` lists, or add one."),
        )
    # A branch may have another name here than there. But one that was made from the trunk tracks it without being it.
    branch = upstream.removeprefix("refs/heads/") if upstream.startswith("refs/heads/") else head.branch
    if branch != head.branch and (
        branch in (head.trunk, *history.TRUNKS) or history.find_commit(repository, f"refs/remotes/{name}/{head.branch}")
    ):
        branch = head.branch
    return Remote(name, repository.text("remote", "get-url", "--", name), branch)


def fetch(repository: Repository, remote: Remote) -> dict[str, str]:
    """Each writer's newest commit. No other ref changes."""
    options = ("--quiet", "--prune", "--no-tags", "--refmap=", "--no-write-fetch-head", "--no-recurse-submodules")
    refspec = f"+{remote.logs}/*:{remote.copies}/*"
    try:
        repository.run("-c", "maintenance.auto=false", "fetch", *options, "--no-filter", "--", remote.name, refspec)
    except GitFailed as failure:
        raise ReviewError(
            _("Could not fetch from {remote} ({cause}).").format(remote=remote.name, cause=mask(failure.cause)),
            hint=_("Nothing was lost. Sync again when it can be reached."),
        ) from None
    listed = repository.text("for-each-ref", "--format=%(objectname) %(refname)", remote.copies)
    rows = (line.split(" ", 1) for line in listed.split("\n") if line)
    return {ref.removeprefix(f"{remote.copies}/"): tip for tip, ref in rows}


def read_news(repository: Repository, tips: Mapping[str, str], read: Mapping[str, str]) -> Iterator[News]:
    """What lies between the commits that were `read` and the `tips`."""
    tips = {writer: tip for writer, tip in tips.items() if read.get(writer) != tip}
    if not tips:
        return
    commits = history.read_commits(repository, [read[writer] for writer in tips if writer in read], tips.values())
    objects = _describe(repository, [*tips.values(), *(f"{commit}:{RECORDS}" for commit in commits)])
    for writer, tip in tips.items():
        problems = [] if objects[tip].kind == "commit" else [malformed(_("not a commit"))]
        sizes = {}
        commit = tip
        while commit in commits:
            file = objects[f"{commit}:{RECORDS}"]
            if file.kind != "blob":
                problems.append(malformed(_("no {file}").format(file=RECORDS)))
            elif file.size > FILE_LIMIT:
                problems.append(too_large(FILE_LIMIT))
            else:
                sizes[file.oid] = file.size
            commit = next(iter(commits[commit].parents), "")
        if sum(sizes.values()) > LOG_LIMIT:
            yield News(writer, None, [], [too_large(LOG_LIMIT)])
        else:
            yield News(writer, tip, _contents(repository, sizes), problems)


class _Object(NamedTuple):
    oid: str = ""
    kind: str = "missing"
    size: int = 0


def _describe(repository: Repository, names: Collection[str]) -> dict[str, _Object]:
    asked = "".join(f"{name}\n" for name in names).encode()
    lines = repository.run("cat-file", "--batch-check", "--buffer", stdin=asked).decode().splitlines()
    rows = zip(names, map(str.split, lines), strict=True)
    return {name: _Object(row[0], row[1], int(row[2])) if len(row) == 3 else _Object() for name, row in rows}


def _contents(repository: Repository, oids: Collection[str]) -> Iterator[bytes]:
    return (blob.data for blob in read_blobs(repository, [TreeEntry(FILE, oid) for oid in oids]) if blob)


def present_blobs(repository: Repository, oids: Collection[str]) -> list[str]:
    return [oid for oid, found in _describe(repository, oids).items() if found.kind == "blob"] if oids else []


def read_texts(repository: Repository, oids: Collection[str]) -> dict[str, bytes]:
    """Those of these blobs that the repository has, and that are text."""
    present = present_blobs(repository, oids)
    blobs = read_blobs(repository, [TreeEntry(FILE, oid) for oid in present])
    return {oid: blob.data for oid, blob in zip(present, blobs, strict=True) if blob and blob.is_text}


def blob_id(data: bytes, like: str) -> str:
    """The id that git would give `data` in the repository that has the id `like`. Nothing is written."""
    return hashlib.new("sha256" if len(like) == 64 else "sha1", b"blob %d\0%b" % (len(data), data)).hexdigest()


def last_published(repository: Repository, remote: Remote, commit: str) -> str:
    """The newest ancestor of `commit` that the remote is known to have; nothing if there is none."""
    if not commit:
        return ""
    listed = repository.text("rev-list", "--boundary", commit, "--not", f"--remotes={remote.name}", "--").split()
    return next((name[1:] for name in listed if name.startswith("-")), "") if listed else commit


def push(
    repository: Repository, remote: Remote, writer: str, parent: str | None, files: Iterable[bytes], author: Signature
) -> str:
    """Append to a writer's log, and return its new tip. The commits have no parent among the project's."""
    ref = f"{remote.copies}/{writer}"  # the next fetch sets it right if the push fails
    name, email = ("".join(c for c in part if c not in "<>\n\0") for part in (author.name, author.email))
    header = encode_path(f"commit {ref}\ncommitter {name or 'review-lsp'} <{email}> {int(time.time())} +0000\n")
    stream = [encode_path(f"reset {ref}\n" + (f"from {parent}\n" if parent else ""))]
    for file in files:
        stream += [header, b"data 15\nShare a review\ndeleteall\n"]
        stream += [b"M 100644 inline %b\ndata %d\n" % (RECORDS.encode(), len(file)), file, b"\n"]
    repository.run("fast-import", "--quiet", "--force", stdin=b"".join(stream))
    options = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
    process = repository.start("push", *options, "--", remote.name, f"{ref}:{remote.logs}/{writer}", env=FOR_HOOKS)
    said = b"".join(process.child.communicate()).decode(errors="replace")
    if process.child.returncode:
        raise Refused(mask(" ".join(said.split()))[:500])
    return history.require_commit(repository, ref)


class Refused(Exception):
    """A push failed. The argument is what git said."""
