"""The copy of the reviewed tree in which reviewers work."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.secrets import mask
from review_lsp.core.text import is_binary

LARGEST_FILE = 2_000_000

# An agent that finds one of these runs its hooks, plugins or servers, or takes its environment from it.
_AGENT_SETTINGS = frozenset(
    {".agents", ".claude", ".codex", ".cursor", ".gemini", ".opencode", ".kiro", ".qwen", ".goose"}
    | {".env", ".git", ".mcp.json", "opencode.json", "opencode.jsonc"}
)


def write_copy(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Plain, masked text files only. A link becomes a file that holds its target, so nothing leads outside."""
    for path, data in files:
        if is_copied(path) and len(data) <= LARGEST_FILE and not is_binary(data):
            try:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(mask(data.decode(errors="replace")).encode())
            except OSError as error:
                raise ReviewError(
                    _("{path} cannot be copied for the reviewer ({cause}).").format(path=path, cause=error.strerror),
                    hint=_("Free some disk space, or set TMPDIR to another folder."),
                ) from None


def is_copied(path: str) -> bool:
    name = PurePosixPath(path.lower())
    if name.is_absolute() or ".." in name.parts:
        return False
    if name.parts[:2] == (".claude", "rules") and name.suffix == ".md":
        return True  # prose that criteria often point to
    return _AGENT_SETTINGS.isdisjoint(name.parts)
