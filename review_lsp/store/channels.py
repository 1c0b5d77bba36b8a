"""What `sync` remembers of a remote: the winning records, and how far it has read and sent."""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple

from review_lsp.core.sharing import records
from review_lsp.core.sharing.records import FORMAT, Record
from review_lsp.store.baselines import json_list
from review_lsp.store.database import Store
from review_lsp.store.events import new_uid

State = Literal["received", "unsent", "sent"]


class Kept(NamedTuple):
    record: Record
    state: State
    local: str


class Channel:
    """One review's exchange with one branch of one remote."""

    def __init__(self, store: Store, review: int, remote: str, branch: str) -> None:
        self.store = store
        self.review = review
        values = review, remote, branch
        store.rows("INSERT OR IGNORE INTO channels VALUES (NULL, ?, ?, ?, ?, ?)", *values, new_uid(), new_uid())
        (row,) = store.rows("SELECT id, writer, salt FROM channels WHERE (review, remote, branch) = (?, ?, ?)", *values)
        self.id: int = row[0]
        self.writer: str = row[1]
        self.salt: str = row[2]

    def tips(self) -> dict[str, str]:
        """After an upgrade to a newer format all logs are read again, for what had to be skipped."""
        sql = "SELECT writer, tip FROM channel_logs WHERE channel = ? AND format = ?"
        return dict(self.store.rows(sql, self.id, FORMAT))

    def set_tips(self, tips: Mapping[str, str]) -> None:
        rows = [(self.id, writer, tip, FORMAT) for writer, tip in tips.items()]
        self.store.many("INSERT OR REPLACE INTO channel_logs VALUES (?, ?, ?, ?)", rows)

    def load(self, subject: str) -> dict[str, Kept]:
        sql = "SELECT key, record, state, local FROM channel_records WHERE channel = ? AND subject = ?"
        return {key: Kept(records.decode(data), *rest) for key, data, *rest in self.store.rows(sql, self.id, subject)}

    def own_verdicts(self) -> dict[str, tuple[str, str]]:
        """By key: the subject, and the acceptance that it stands for."""
        sql = "SELECT key, subject, local FROM channel_records WHERE channel = ? AND subject GLOB 'file:*'"
        return {key: (subject, local) for key, subject, local in self.store.rows(sql, self.id) if local}

    def put(self, record: Record, state: State, local: str = "") -> None:
        values = self.id, records.subject(record), records.key(record), records.encode(record), state, local
        self.store.rows("INSERT OR REPLACE INTO channel_records VALUES (?, ?, ?, ?, ?, ?)", *values)

    def merge(self, known: dict[str, Kept], arrived: Iterable[Record]) -> bool:
        """Store the records that win over those `known` of their subject, and update `known`. Returns if any did."""
        has_news = False
        for record in arrived:
            kept = known.get(key := records.key(record))
            if kept is None or records.rank(record) > records.rank(kept.record):
                known[key] = Kept(record, "received", kept.local if kept else "")
                self.put(*known[key])
                has_news = True
            elif kept.state == "unsent" and record == kept.record:  # the remote has it already
                known[key] = kept._replace(state="sent")
                self.put(*known[key])
        return has_news

    def unsent(self) -> list[bytes]:
        sql = "SELECT record FROM channel_records WHERE channel = ? AND state = 'unsent' ORDER BY rowid"
        return [data for (data,) in self.store.rows(sql, self.id)]

    def mark_sent(self, tip: str) -> None:
        with self.store.transaction():
            self.store.rows("UPDATE channel_records SET state = 'sent' WHERE channel = ? AND state = 'unsent'", self.id)
            self.set_tips({self.writer: tip})

    def mark_lost(self) -> None:
        """The remote no longer has our log."""
        self.store.rows("UPDATE channel_records SET state = 'unsent' WHERE channel = ? AND state = 'sent'", self.id)


def received(store: Store, review: int, subjects: Collection[str]) -> list[Record]:
    """From all of the review's channels."""
    rows = store.rows(
        "SELECT record FROM channel_records WHERE channel IN (SELECT id FROM channels WHERE review = ?)"
        " AND subject IN (SELECT value FROM json_each(?)) AND state = 'received'",
        *(review, json_list(subjects)),
    )
    return [records.decode(data) for (data,) in rows]
