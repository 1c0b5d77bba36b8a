"""Commands that may verify a change: a program and its arguments, never a command line for a shell."""

import re
import shlex
from collections.abc import Collection, Sequence
from typing import Annotated

from msgspec import Meta, Struct

from review_lsp.core.secrets import mask

OUTPUT_LIMIT = 32 * 1024
SECONDS = 600.0


class CommandConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """A `[verify.NAME]` table of the configuration."""

    command: Annotated[tuple[str, ...], Meta(min_length=1)]
    seconds: Annotated[float, Meta(gt=0, le=86_400)] = SECONDS
    report: str = ""  # a file that it writes, to be imported: coverage or SARIF


def spelled(command: Sequence[str]) -> str:
    """The command on one line, quoted as for a shell, with invisible characters escaped."""
    return " ".join(shlex.quote(word) if word.isprintable() else _escaped(word) for word in command)


def _escaped(word: str) -> str:
    return "$'" + word.encode("unicode_escape").decode().replace("'", "\\'") + "'"


def last_output(data: bytes, values: Collection[bytes] = ()) -> tuple[str, bool]:
    """The end of a command's output as plain text without secrets or `values`, and whether there was more."""
    text = re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]", "", data.decode(errors="replace"))
    text = re.sub(r"[\0-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", re.sub(r"\r\n?", "\n", text))
    # Mask before cutting: half a secret would not be recognised.
    masked = mask(text, values).encode()
    return masked[-OUTPUT_LIMIT:].decode(errors="ignore"), len(masked) > OUTPUT_LIMIT
