"""Splitting a criterion's files into tasks."""

import posixpath
import re
from collections.abc import Sequence

from msgspec import Struct

from review_lsp.core.checks.replies import Unreadable, as_text, closing_object
from review_lsp.core.secrets import mask

MOST_TASKS = 2000  # in one run

_EACH_FILE = re.compile(r"((create )?one (task|review) )?(per|a|for each|each) (matched |changed )?file\.?")


class Share(Struct, frozen=True):
    """What one task looks at."""

    files: tuple[str, ...]
    focus: str = ""
    reason: str = ""


def needs_agent(partition: str) -> bool:
    return bool(partition) and not _EACH_FILE.fullmatch(" ".join(partition.lower().replace("-", " ").split()))


def file_by_file(paths: Sequence[str]) -> list[Share]:
    return [Share((path,)) for path in paths]


def read_partition(reply: str, paths: Sequence[str]) -> list[Share]:
    """Read the tasks that a model proposes. They must cover all of `paths`, and any other file is ignored."""
    known = set(paths)
    shares = []
    for entry in closing_object(reply, "tasks")["tasks"]:
        if not isinstance(entry, dict) or not isinstance(entry.get("files"), list):
            raise Unreadable('a task has no "files" list')
        named = dict.fromkeys(posixpath.normpath(as_text(path)) for path in entry["files"])
        if files := tuple(path for path in named if path in known):
            shares.append(Share(files, mask(as_text(entry.get("focus"))), mask(as_text(entry.get("reason")))))
    if missing := known.difference(*(share.files for share in shares)):
        raise Unreadable("no task covers " + ", ".join(sorted(missing)))
    return list(dict.fromkeys(shares))
