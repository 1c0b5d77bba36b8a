"""The SQLite file that all processes of one repository share."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.store import schema
from review_lsp.store.location import STORE_FILE

if TYPE_CHECKING:
    from filelock import BaseFileLock

LOCK_TIMEOUT = 60  # seconds to wait for another process


class Store:
    """Safe to use from any thread: each has its own connection."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.file = os.path.join(folder, STORE_FILE)
        self._local = threading.local()
        if not os.path.exists(self.file):
            self._create()
        self._inode = os.stat(self.file).st_ino
        version = self.value("PRAGMA user_version")
        if version > schema.VERSION:
            raise ReviewError(
                _("The review store {file} was written by a newer review-lsp.").format(file=self.file),
                hint=_("Upgrade review-lsp; the store was left as it is."),
            )
        if version < 1:
            raise self._damaged(_("it has no schema"))
        if version < schema.VERSION:
            self._migrate()

    def rows(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def value(self, sql: str, *values: object) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def named_row(self, sql: str, *values: object) -> dict[str, Any] | None:
        """The first row, by column name."""
        try:
            cursor = self._connection.execute(sql, values)
            rows = cursor.fetchall()
        except sqlite3.Error as error:
            raise self._explained(error) from error
        return {column[0]: value for column, value in zip(cursor.description, rows[0], strict=True)} if rows else None

    def many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._connection.executemany(sql, rows)

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[None]:
        """All or nothing; keep it short. Unless it is `durable`, it does not wait for the disk."""
        connection = self._connection
        if connection.in_transaction:
            yield
            return
        try:
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def is_replaced(self) -> bool:
        """Whether the file was deleted or replaced, as by a fresh clone. Open connections would not notice."""
        try:
            return os.stat(self.file).st_ino != self._inode
        except OSError:
            return True

    def verify(self) -> None:
        if (verdict := self.value("PRAGMA quick_check(1)")) != "ok":
            raise self._damaged(" ".join(verdict.split()))

    def generation(self) -> int:
        """Grows with every write, by any thread or process, except to the tables in `schema.BOOKKEEPING`."""
        return int(self.value("SELECT number FROM generation"))

    def lock(self, name: str) -> "BaseFileLock":
        """A lock between processes, which the system releases when its holder dies."""
        from filelock import FileLock

        return FileLock(os.path.join(self.folder, "locks", name), timeout=LOCK_TIMEOUT, thread_local=False)

    def is_locked(self, name: str) -> bool:
        try:
            with self.lock(name).acquire(blocking=False):
                return False
        except TimeoutError:
            return True

    @property
    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if not (connection and connection.in_transaction) and self.is_replaced():
            message = _("The review store {file} was removed or replaced.").format(file=self.file)
            raise ReviewError(message, hint=_("Look at the changes again."))
        if connection is None:
            try:
                connection = sqlite3.connect(self.file, timeout=LOCK_TIMEOUT, isolation_level=None)
                connection.execute("PRAGMA foreign_keys = ON")
                connection.execute("PRAGMA fullfsync = ON")  # macOS would leave writes in the drive's cache
            except sqlite3.Error as error:
                raise self._explained(error) from error
            self._local.connection = connection
        return connection

    def _create(self) -> None:
        """Build the file under another name and then rename it, so that nobody sees a half-made store."""
        draft = self.file + ".new"
        try:
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
            # SQLite's own lock serves here: loading filelock would add a fifth to a small review's first listing.
            with closing(sqlite3.connect(os.path.join(self.folder, "creation"), timeout=LOCK_TIMEOUT)) as turn:
                turn.execute("BEGIN EXCLUSIVE")
                if os.path.exists(self.file):
                    return
                with open(draft, "wb"), closing(sqlite3.connect(draft)) as connection:
                    schema.create(connection)
                os.replace(draft, self.file)
        except (OSError, sqlite3.Error) as error:
            raise self._unwritable(str(error)) from error

    def _migrate(self) -> None:
        try:
            with closing(sqlite3.connect(self.file, timeout=LOCK_TIMEOUT, isolation_level=None)) as connection:
                schema.migrate(connection)
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def _explained(self, error: sqlite3.Error) -> ReviewError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            return ReviewError(_("Another process is holding the review store."), hint=_("Try again when it is done."))
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
            return self._unwritable(str(error))
        return self._damaged(str(error))

    def _unwritable(self, cause: str) -> ReviewError:
        return ReviewError(
            _("The review store {file} cannot be written ({cause}).").format(file=self.file, cause=cause),
            hint=_("Free some disk space, mend its permissions, or set REVIEW_LSP_STATE_DIR to another folder."),
        )

    def _damaged(self, cause: str) -> ReviewError:
        return ReviewError(
            _("The review store {file} is damaged ({cause}).").format(file=self.file, cause=cause),
            hint=_("It was left as it is: restore it from a backup, or move it aside to start afresh."),
        )
