"""Running the user's own `gh`, which holds their login."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.system.programs import find_program, trusted_path

T = TypeVar("T")

NEEDS_LOGIN = 4  # gh's exit code
TIMEOUT = 120  # seconds for one request
LONGEST_WAIT = 60  # seconds that a rate limit is waited out
ATTEMPTS = 3
PAGE_INFO = "pageInfo { hasNextPage endCursor }"
_ENVIRONMENT = {"GH_PROMPT_DISABLED": "1", "NO_COLOR": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": "", "GH_DEBUG": ""}


class Output(NamedTuple):
    text: str
    failure: str  # empty if it succeeded


class PageInfo(Struct, rename="camel"):
    has_next_page: bool
    end_cursor: str | None


class Page(Struct, Generic[T], rename="camel"):
    nodes: list[T | None]
    page_info: PageInfo


class _Answer(Struct, Generic[T]):
    data: T


def run(folder: str, *args: str) -> Output:
    if not (program := find_program("gh")):
        raise ReviewError(
            _("Pull requests need GitHub's `gh`, which was not found."), hint=_("Install it, then run `gh auth login`.")
        )
    try:
        done = subprocess.run(
            [program, *args],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env={**os.environ, **_ENVIRONMENT, "PATH": trusted_path()},  # gh starts git
            timeout=TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        return Output("", _("no answer in {seconds} seconds").format(seconds=TIMEOUT))
    cause = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("gh: ").rstrip(".")
    if done.returncode == NEEDS_LOGIN or (done.returncode and "HTTP 401" in cause):
        raise ReviewError(_("`gh` is not logged in."), hint=_("Run `gh auth login`."))
    return Output(done.stdout.decode(errors="replace"), (cause or str(done.returncode)) if done.returncode else "")


class Api(NamedTuple):
    """One host's API, through `gh api`, which works alike in old and new versions of gh."""

    folder: str
    host: str

    def get(self, path: str, shape: type[T]) -> T:
        return self._request(shape, path)

    def graphql(self, query: str, shape: type[T], **variables: object) -> T:
        # From a file, gh sends the body with its length. From a pipe it sends chunks, which some proxies refuse.
        with tempfile.NamedTemporaryFile() as file:
            file.write(msgspec.json.encode({"query": query, "variables": variables}))
            file.flush()
            return self._request(_Answer[shape], "graphql", "--input", file.name).data  # type: ignore[valid-type]

    def _request(self, shape: type[T], *args: str) -> T:
        """Only a request that a rate limit turned away is repeated: any other may have been carried out."""
        for attempt in range(1, ATTEMPTS + 1):
            output = run(self.folder, "api", "--hostname", self.host, "--include", *args)
            headers, _blank, body = output.text.replace("\r\n", "\n").partition("\n\n")
            if not output.failure or (wait := _rate_limit(headers, output.failure)) is None:
                break
            if wait > LONGEST_WAIT or attempt == ATTEMPTS:
                raise ReviewError(
                    _("GitHub's rate limit is reached."),
                    hint=_("Run the command again after {time}.").format(
                        time=time.strftime("%H:%M", time.localtime(time.time() + wait + 60))
                    ),
                )
            time.sleep(wait)
        if output.failure:
            raise _failed(output.failure)
        try:
            return msgspec.json.decode(body, type=shape)
        except msgspec.DecodeError as error:
            raise _failed(str(error)) from None


def every(page: Page[T], after: Callable[[str | None], Page[T]]) -> Iterator[T]:
    """The nodes of `page`, and of all that follow it."""
    while True:
        yield from filter(None, page.nodes)
        if not page.page_info.has_next_page:
            return
        page = after(page.page_info.end_cursor)


def _rate_limit(headers: str, failure: str) -> float | None:
    """The seconds to wait, if a rate limit is why the request failed."""
    numbers = {name.lower(): int(value) for name, value in re.findall(r"(?m)^([\w-]+): (\d+)$", headers)}
    if not re.search(r"(?i)rate limit|HTTP 429|submitted too quickly", failure):
        return None
    if "retry-after" in numbers:
        return numbers["retry-after"]
    if numbers.get("x-ratelimit-remaining") == 0:
        return max(numbers.get("x-ratelimit-reset", 0) - time.time(), 0) + 1
    return LONGEST_WAIT


def _failed(cause: str) -> ReviewError:
    return ReviewError(
        _("A request to GitHub failed ({cause}).").format(cause=cause),
        hint=_("Fix the cause and run the command again."),
    )
