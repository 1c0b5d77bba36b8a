"""Pull requests, through the user's own `gh`."""

import re
from collections.abc import Iterable
from itertools import count
from urllib.parse import urlsplit

from msgspec import Struct

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.git import gh, history
from review_lsp.git.repository import Repository
from review_lsp.system.programs import trusted_path

_PULL_REQUEST = """query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      id number url title body state baseRefOid headRefOid headRefName isCrossRepository viewerDidAuthor
    }
  }
}"""
_FILES_IN_PAGE = 100


class PullRequest(Struct, frozen=True, rename="camel"):
    id: str
    number: int
    url: str
    title: str
    body: str
    state: str  # OPEN, CLOSED or MERGED
    base_ref_oid: str
    head_ref_oid: str
    head_ref_name: str
    is_cross_repository: bool
    viewer_did_author: bool

    @property
    def home(self) -> str:
        """The address of the repository that it asks to be merged into."""
        return self.url.rpartition("/pull/")[0]

    @property
    def name(self) -> str:
        return re.sub(r"[^\w-]+", "-", f"{urlsplit(self.home).path.strip('/')}-{self.number}")


class ChangedFile(Struct, frozen=True):
    filename: str
    previous_filename: str = ""
    patch: str = ""  # GitHub gives none for a binary or very large change


class _Repository(Struct, rename="camel"):
    pull_request: PullRequest


class _Found(Struct):
    repository: _Repository


def api_of(repository: Repository, url: str) -> gh.Api:
    return gh.Api(repository.root, urlsplit(url).netloc)


def view(repository: Repository, name: str) -> PullRequest:
    """`name` is a URL or a number. If it is empty, it means the pull request of the branch that is checked out."""
    url = name if "://" in name else _url_of(repository, name)
    owner, project, _pull, number = urlsplit(url).path.strip("/").split("/")
    found = api_of(repository, url).graphql(_PULL_REQUEST, _Found, owner=owner, name=project, number=int(number))
    return found.repository.pull_request


def _url_of(repository: Repository, number: str) -> str:
    """gh knows which remote the user means, and where their branch is pushed."""
    output = gh.run(repository.root, "pr", "view", *([number] if number else []), "--json", "url", "--jq", ".url")
    if not output.failure:
        return output.text.strip()
    if number:
        raise ReviewError(
            _("`gh` could not read pull request {name} ({cause}).").format(name=number, cause=output.failure),
            hint=_("Check the number, or give the pull request's URL."),
        )
    raise ReviewError(
        _("`gh` found no pull request for this branch ({cause}).").format(cause=output.failure),
        hint=_("Open one with `gh pr create`, or choose one with `review-lsp scope pr:NUMBER`."),
    )


def changed_files(repository: Repository, pull: PullRequest) -> list[ChangedFile]:
    """The diff as GitHub has it, which decides the lines that take a comment."""
    api, files = api_of(repository, pull.url), []
    path = f"repos{urlsplit(pull.home).path}/pulls/{pull.number}/files?per_page={_FILES_IN_PAGE}"
    for number in count(1):
        page = api.get(f"{path}&page={number}", list[ChangedFile])
        files += page
        if len(page) < _FILES_IN_PAGE:
            break
    return files


def head_ref(pull: PullRequest) -> str:
    return f"refs/review-lsp/pull/{pull.name}/head"


def fetch(repository: Repository, pull: PullRequest) -> tuple[str, str]:
    """The commit that it is based on, and its head. GitHub keeps a fork's head in the base repository too."""
    target = f"refs/review-lsp/pull/{pull.name}/base"
    _fetch(repository, pull, [f"+refs/pull/{pull.number}/head:{head_ref(pull)}", f"+{pull.base_ref_oid}:{target}"])
    head = history.require_commit(repository, head_ref(pull))
    return base_of(repository, pull, head), head


def fetch_commits(repository: Repository, pull: PullRequest) -> None:
    """Get its base and its head if they are missing, without moving any ref."""
    if missing := [oid for oid in (pull.base_ref_oid, pull.head_ref_oid) if not history.find_commit(repository, oid)]:
        _fetch(repository, pull, missing)


def base_of(repository: Repository, pull: PullRequest, head: str) -> str:
    """The left side of GitHub's diff when `head` is the right one."""
    return history.merge_base(repository, head, [pull.base_ref_oid]) or pull.base_ref_oid


def _fetch(repository: Repository, pull: PullRequest, wanted: Iterable[str]) -> None:
    login = ("-c", f"credential.{pull.home}.git.helper=!gh auth git-credential")
    options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--refmap=")
    repository.run(*login, "fetch", *options, "--", _source(repository, pull), *wanted, env={"PATH": trusted_path()})


def _source(repository: Repository, pull: PullRequest) -> str:
    """The user's own remote for that repository, with its way of logging in, if they have one."""
    home = urlsplit(pull.home)
    same = re.compile(
        rf"(.*[/@])?{re.escape(home.netloc)}[:/]+{re.escape(home.path.strip('/'))}(\.git)?/?", re.IGNORECASE
    )
    remotes = repository.text("config", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1)).splitlines()
    urls = (line.partition(" ")[2] for line in remotes)
    return next((url for url in urls if same.fullmatch(url)), pull.home + ".git")
