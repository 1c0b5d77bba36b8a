"""Pull requests, through the user's own `gh`."""

import os
import re
import subprocess
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.git import history
from review_lsp.git.repository import Repository

NEEDS_LOGIN = 4  # gh's exit code


class PullRequest(Struct, frozen=True, rename="camel"):
    number: int
    url: str
    base_ref_name: str
    base_ref_oid: str
    title: str = ""
    body: str = ""

    @property
    def home(self) -> str:
        """The address of the repository that it asks to be merged into."""
        return self.url.rpartition("/pull/")[0]

    @property
    def name(self) -> str:
        return re.sub(r"[^\w-]+", "-", f"{urlsplit(self.home).path.strip('/')}-{self.number}")


def view(repository: Repository, number_or_url: str) -> PullRequest:
    fields = ",".join(PullRequest.__struct_encode_fields__)
    try:
        done = subprocess.run(
            ["gh", "pr", "view", number_or_url, "--json", fields],
            cwd=repository.root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env={**os.environ, "GH_PROMPT_DISABLED": "1", "NO_COLOR": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": ""},
        )
    except FileNotFoundError:
        raise ReviewError(
            _("Pull requests need GitHub's `gh`, which was not found."), hint=_("Install it, then run `gh auth login`.")
        ) from None
    cause = done.stderr.decode(errors="replace").strip().partition("\n")[0].rstrip(".")
    if done.returncode == NEEDS_LOGIN or (done.returncode and "HTTP 401" in cause):
        raise ReviewError(_("`gh` is not logged in."), hint=_("Run `gh auth login`."))
    try:
        return msgspec.json.decode(done.stdout, type=PullRequest)
    except msgspec.DecodeError as error:
        raise ReviewError(
            _("`gh` could not read pull request {name} ({cause}).").format(name=number_or_url, cause=cause or error),
            hint=_("Check the number, or give the pull request's URL."),
        ) from None


def head_ref(pull: PullRequest) -> str:
    return f"refs/review-lsp/pull/{pull.name}/head"


def fetch(repository: Repository, pull: PullRequest) -> tuple[str, str]:
    """The commit that it is based on, and its head. GitHub keeps a fork's head in the base repository too."""
    source, target = _source(repository, pull), f"refs/review-lsp/pull/{pull.name}/base"
    login = ("-c", f"credential.{pull.home}.git.helper=!gh auth git-credential")
    options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--refmap=")
    wanted = (f"+refs/pull/{pull.number}/head:{head_ref(pull)}", f"+{pull.base_ref_oid}:{target}")
    repository.run(*login, "fetch", *options, "--", source, *wanted)
    head = history.require_commit(repository, head_ref(pull))
    return history.merge_base(repository, head, [pull.base_ref_oid]) or pull.base_ref_oid, head


def _source(repository: Repository, pull: PullRequest) -> str:
    """The user's own remote for that repository, with its way of logging in, if they have one."""
    home = urlsplit(pull.home)
    same = re.compile(
        rf"(.*[/@])?{re.escape(home.netloc)}[:/]+{re.escape(home.path.strip('/'))}(\.git)?/?", re.IGNORECASE
    )
    remotes = repository.text("config", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1)).splitlines()
    urls = (line.partition(" ")[2] for line in remotes)
    return next((url for url in urls if same.fullmatch(url)), pull.home + ".git")
