"""What an agent's settings were like before set-up, where removal could not tell. It holds none of their values."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from review_lsp.system.folders import data_folder


class Prior(Struct):
    """Of one file."""

    absent: bool = False
    empty: dict[str, str] = {}  # the lists and tables that were there, with nothing in them
    ending: str | None = None  # the white space at the end of a TOML file


def load(agent: str) -> dict[str, Prior]:
    """By path."""
    try:
        return msgspec.json.decode(_file(agent).read_bytes(), type=dict[str, Prior])
    except (OSError, msgspec.DecodeError):
        return {}


def save(agent: str, files: dict[str, Prior]) -> None:
    """A failure is not worth stopping for: removal then only takes an empty list along."""
    file = _file(agent)
    with suppress(OSError):
        if files:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(msgspec.json.encode(files))
        else:
            file.unlink()


def _file(agent: str) -> Path:
    return Path(data_folder(), "setup", f"{agent}.json")
