"""The record of a driven turn, through which any process can follow, answer and cancel it.

It is a folder beside the store. The process that drives the turn holds a lock and appends to `log`. Each of the others
asks for something by making a file there.
"""

import json
import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import msgspec
from msgspec import Struct

from review_lsp.agents.audience import PermissionRequest, Progress
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.retelling import retold
from review_lsp.store.database import Store


class Plan(Struct, frozen=True):
    """All that the driving process must know beyond the batch."""

    model: str | None
    effort: str | None
    fresh: bool
    attended: bool  # False: a script submitted it, so no question is asked
    language: str


class Said(Struct, frozen=True, tag=True):
    progress: Progress


class Asked(Struct, frozen=True, tag=True):
    id: str
    request: PermissionRequest


class Answered(Struct, frozen=True, tag=True):
    """The last question is no longer open."""


class Ended(Struct, frozen=True, tag=True):
    message: str = ""  # of the error, if there was one
    hint: str = ""
    bad_input: bool = False

    @property
    def error(self) -> ReviewError | None:
        kind = BadInput if self.bad_input else ReviewError
        return kind(retold(self.message), hint=retold(self.hint)) if self.message else None


Entry = Said | Asked | Answered | Ended


class TurnLog:
    def __init__(self, store: Store, key: str) -> None:
        self.store, self.key = store, key
        self._folder = Path(store.folder, "turns", key)
        self._lock = f"turn-{key}"
        self._writing = threading.Lock()

    @classmethod
    def all_in(cls, store: Store) -> list["TurnLog"]:
        return [cls(store, log.parent.name) for log in sorted(Path(store.folder, "turns").glob("*/log"))]

    def create(self, plan: Plan) -> None:
        self._folder.mkdir(parents=True)
        (self._folder / "plan").write_bytes(msgspec.json.encode(plan))
        (self._folder / "followed").touch()
        (self._folder / "log").touch()

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        with suppress(OSError):
            os.unlink(self.store.lock(self._lock).lock_file)

    def plan(self) -> Plan:
        return msgspec.json.decode((self._folder / "plan").read_bytes(), type=Plan)

    @contextmanager
    def driving(self) -> Iterator[None]:
        with self.store.lock(self._lock):
            yield

    def is_driven(self) -> bool:
        return self._folder.exists() and self.store.is_locked(self._lock)

    def append(self, entry: Entry) -> None:
        # Through json, which unlike msgspec can write the lone surrogates that an agent may send.
        line = json.dumps(msgspec.to_builtins(entry)) + "\n"
        with self._writing, suppress(FileNotFoundError), open(self._folder / "log", "a") as log:
            log.write(line)

    def open(self) -> IO[bytes]:
        """For `read_on`. An open log can be read to its end even after it is removed."""
        return open(self._folder / "log", "rb")

    def said(self) -> str:
        """What the agent has written so far."""
        with suppress(FileNotFoundError), self.open() as log:
            spoken = (entry.progress for entry in read_on(log) if isinstance(entry, Said))
            return "".join(each.text if each.kind == "text" else "\n" for each in spoken)
        return ""

    def cancel(self) -> None:
        self._touch("cancel")

    def is_cancelled(self) -> bool:
        """Without its folder, nobody could see the turn."""
        return (self._folder / "cancel").exists() or not self._folder.exists()

    def answer(self, question: str, choice: str | None) -> None:
        with suppress(FileNotFoundError):
            draft = self._folder / f"draft-{os.urandom(4).hex()}"
            draft.write_text(json.dumps(choice))
            draft.replace(self._folder / f"answer-{question}")

    def read_answer(self, question: str) -> str | None:
        """Raises FileNotFoundError until there is one."""
        choice: str | None = json.loads((self._folder / f"answer-{question}").read_text())
        return choice

    def mark_followed(self) -> None:
        """Somebody could see a question now."""
        self._touch("followed")

    def seconds_unfollowed(self) -> float:
        with suppress(FileNotFoundError):
            return time.time() - (self._folder / "followed").stat().st_mtime
        return 0

    def _touch(self, name: str) -> None:
        with suppress(FileNotFoundError):
            (self._folder / name).touch()


def read_on(log: IO[bytes]) -> list[Entry]:
    """The entries that were written since the last call."""
    lines = log.readlines()
    if lines and not lines[-1].endswith(b"\n"):
        log.seek(-len(lines.pop()), os.SEEK_CUR)
    return [msgspec.convert(json.loads(line), Entry) for line in lines]
