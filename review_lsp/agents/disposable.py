"""The copy of the reviewed tree in which reviewers work."""

import contextlib
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.secrets import is_secret_file, masked_lines
from review_lsp.core.text import is_binary, split_lines
from review_lsp.system.processes import OWN_GROUP

LARGEST_FILE = 2_000_000
LARGEST_COPY = 1_000_000_000

_REMOVE = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"

# An agent that finds one of these runs its hooks, plugins or servers, or takes its environment from it.
_AGENT_SETTINGS = frozenset(
    {".agents", ".claude", ".codex", ".cursor", ".gemini", ".opencode", ".kiro", ".qwen", ".goose"}
    | {".env", ".git", ".mcp.json", "opencode.json", "opencode.jsonc"}
)


@contextlib.contextmanager
def disposable_copy(files: Iterable[tuple[str, bytes]]) -> Iterator[Path]:
    """The copy's parent folder is removed with it, so other scratch files can be put there."""
    with tempfile.TemporaryDirectory(prefix="review-lsp-", ignore_cleanup_errors=True) as home:
        # A separate process removes it, in case we are killed. It waits for its input to close, as it does when we end.
        remover = [sys.executable, "-I", "-S", "-c", _REMOVE, home]
        with subprocess.Popen(remover, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, **OWN_GROUP):
            copy = Path(home).resolve() / "copy"
            copy.mkdir()
            write_copy(copy, files)
            yield copy


def write_copy(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Plain, masked text files only. A link becomes a file that holds its target, so nothing leads outside."""
    size = 0
    for path, data in files:
        if is_copied(path) and len(data) <= LARGEST_FILE and not is_binary(data):
            size += len(data)
            if size > LARGEST_COPY:
                raise ReviewError(
                    _("The tree holds more than {limit} MB of text, too much to copy for a reviewer.").format(
                        limit=LARGEST_COPY // 10**6
                    ),
                    hint=_("Have git ignore data files, or run the local rules with `review-lsp check --no-ai`."),
                )
            try:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(_masked(path, data))
            except OSError as error:
                raise ReviewError(
                    _("{path} cannot be copied for the reviewer ({cause}).").format(path=path, cause=error.strerror),
                    hint=_("Free some disk space, or set TMPDIR to another folder."),
                ) from None


def _masked(path: str, data: bytes) -> bytes:
    """Mask secrets but keep the file's line ends, which a criterion may be about."""
    ends = (line[len(line.removesuffix(b"\r\n").removesuffix(b"\n")) :] for line in split_lines(data))
    return b"".join(line.encode() + end for line, end in zip(masked_lines(data, [path]), ends, strict=True))


def is_copied(path: str) -> bool:
    name = PurePath(path.lower())  # on Windows, a backslash or a drive in a name could lead outside
    if name.anchor or ".." in name.parts or is_secret_file(path):
        return False
    if name.parts[:2] == (".claude", "rules") and name.suffix == ".md":
        return True  # prose that criteria often point to
    return _AGENT_SETTINGS.isdisjoint(name.parts) and not name.name.startswith(".env.")
