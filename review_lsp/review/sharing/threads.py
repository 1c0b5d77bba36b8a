"""Exchanging threads. What changed here becomes records first, then the records merge, and the winners are stored."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from review_lsp.core.remarks.comments import TEXT_LIMIT, Anchor, Author
from review_lsp.core.secrets import mask
from review_lsp.core.sharing.records import (
    Message,
    Place,
    Position,
    Record,
    Resolution,
    Signature,
    ThreadRecord,
    key,
    next_clock,
)
from review_lsp.git import sharing
from review_lsp.review.remarks.anchoring import secret_values_near
from review_lsp.review.sharing.places import IncomingPlaces, OutgoingPlaces
from review_lsp.review.sharing.signatures import author_from, signature_of
from review_lsp.review.state.review import Review
from review_lsp.store import channel_threads, comments, published, received
from review_lsp.store.channel_threads import StoredMessage, StoredThread
from review_lsp.store.channels import Channel, Kept
from review_lsp.store.events import Row
from review_lsp.store.received import Words

AT_ONCE = 500  # threads in one transaction, so that other processes can write in between


def exchange_threads(
    review: Review, channel: Channel, places: OutgoingPlaces, person: Signature, arrived: Sequence[ThreadRecord]
) -> Counter[str]:
    """Returns how many `comments`, `replies` and other `changes` were new here."""
    news: dict[str, list[ThreadRecord]] = defaultdict(list)
    for record in sorted(arrived, key=lambda record: record.created if isinstance(record, Message) else float("inf")):
        news[record.thread].append(record)
    changed = channel_threads.changed(channel)
    places.load({path for path in changed.values() if path})
    fetched = sharing.present_blobs(review.repository, channel_threads.awaited_blobs(channel))
    placeable = channel_threads.awaiting(channel, fetched)

    uids, counts = list(dict.fromkeys([*changed, *news, *placeable])), Counter[str]()
    for start in range(0, len(uids), AT_ONCE):
        some = [_Thread(review, channel, uid, counts) for uid in uids[start : start + AT_ONCE]]
        incoming = IncomingPlaces(review, (place for each in some for place in each.places(news.get(each.uid, []))))
        with review.store.transaction():
            for thread in some:
                thread.adopt_fetched(news.get(thread.uid, []))
                thread.record_changes(places, person)
                thread.receive(news.get(thread.uid, []), incoming, place_again=thread.uid in placeable)
                if thread.came_back:  # with what was written in it before it was deleted
                    thread.record_changes(places, person)
    return counts


class _Thread:
    def __init__(self, review: Review, channel: Channel, uid: str, counts: Counter[str]) -> None:
        self.uid = uid
        self.came_back = False  # it was deleted, and a reply arrived
        self._review, self._store, self._channel, self._counts = review, review.store, channel, counts
        self._known = channel.load(uid)
        self._local: StoredThread | None = None

    def places(self, arrived: Sequence[Record]) -> Iterator[Place]:
        for record in [*arrived, self._record("position")]:
            if isinstance(record, Position) and record.place:
                yield record.place

    def adopt_fetched(self, arrived: Sequence[Record]) -> None:
        for message in (record for record in arrived if isinstance(record, Message)):
            published.adopt(self._store, "comments" if message.id == self.uid else "replies", message.id)

    def _record(self, name: str) -> Record | None:
        return self._known[name].record if name in self._known else None

    def _messages(self) -> dict[str, Message]:
        return {name: kept.record for name, kept in self._known.items() if isinstance(kept.record, Message)}

    def record_changes(self, places: OutgoingPlaces, person: Signature) -> None:
        now = self._local = channel_threads.current(self._store, self.uid)
        if now is None:
            return
        comment, shared = now.messages[self.uid], self._messages()
        if comment.deleted and self.uid not in shared:
            return
        before = channel_threads.last_synced(self._channel, self.uid) if self.uid in shared else None
        if "position" not in self._known or (comment.author.local and (before is None or now.anchor != before.anchor)):
            position = Position(self.uid, places.describe(now.anchor) if now.anchor else None)
            self._send(position, is_copy=not comment.author.local)
        resolution = self._record("resolution")
        if now.resolved != (isinstance(resolution, Resolution) and resolution.resolved):
            self._send(Resolution(self.uid, person, now.resolved))
        if not comment.deleted:
            self._record_messages(now, places, person)
        elif comment.author.local and not self._is_deleted():  # only its author's deletion travels, with no new words
            self._send(replace(shared[self.uid], deleted=True, replies=tuple(sorted(shared.keys() - {self.uid}))))

    def _record_messages(self, now: StoredThread, places: OutgoingPlaces, person: Signature) -> None:
        shared, values = self._messages(), places.secret_values | secret_values_near(self._review, now.anchor)
        for uid, message in now.messages.items():
            is_own = message.author.local
            if ":" in uid or (uid in shared and not is_own):
                continue
            if not message.deleted:
                author = person if is_own and message.author.kind == "person" else signature_of(message.author)
                text = mask(message.text, values)[:TEXT_LIMIT]
                self._send(Message(self.uid, uid, author, text, message.created), is_copy=not is_own)
            elif uid in shared:
                self._send(replace(shared[uid], deleted=True))

    def _send(self, record: ThreadRecord, *, is_copy: bool = False) -> None:
        """A copy of what came by another branch or remote has the clock 0, so it never wins over its author's."""
        replaced = self._record(key(record))
        if replaced and replace(record, clock=replaced.clock) == replaced:
            return
        record = replace(record, clock=0 if is_copy else next_clock(replaced))
        self._known[key(record)] = Kept(record, "unsent", "")
        self._channel.put(record, "unsent")

    def receive(self, arrived: Sequence[ThreadRecord], places: IncomingPlaces, *, place_again: bool) -> None:
        position, was_deleted = self._record("position"), self._is_deleted()
        self._channel.merge(self._known, [record for record in map(self._harmless, arrived) if record])
        if (arrived or place_again) and self.uid in self._known:
            if self._local:
                is_moved = position != self._record("position")
                self._update(self._local, places, was_deleted, is_moved, place_again)
            elif not self._is_deleted():
                self._add(places)
            self._local = channel_threads.current(self._store, self.uid)
        if self._local:
            channel_threads.remember(self._channel, self.uid, self._local)
            if place_again or position != self._record("position"):
                place = self._place()
                channel_threads.set_awaited(self._channel, self.uid, places.awaited(place) if place else None)

    def _harmless(self, record: ThreadRecord) -> Record | None:
        """Nobody else can rewrite, move or delete our words. Only the clock counts, so that our next change wins."""
        if self._local is None or isinstance(record, Resolution):
            return record
        own = self._local.messages.get(record.id if isinstance(record, Message) else self.uid)
        if not (own and own.author.local):
            return record
        kept = self._known.get(key(record))
        if kept is None or record.clock < kept.record.clock:
            return None
        if kept.state == "unsent" and record != kept.record:
            self._known[key(record)] = kept._replace(record=replace(kept.record, clock=next_clock(record)))
            self._channel.put(*self._known[key(record)])
            return None
        return replace(kept.record, clock=record.clock)

    def _is_deleted(self) -> bool:
        """A deletion does not take along a reply that its author never saw."""
        replies = self._messages()
        comment = replies.pop(self.uid, None)
        if not (comment and comment.deleted):
            return False
        return all(reply.deleted or uid in comment.replies for uid, reply in replies.items())

    def _place(self) -> Place | None:
        position = self._record("position")
        return position.place if isinstance(position, Position) else None

    def _anchor(self, places: IncomingPlaces) -> Anchor | None:
        return places.anchor(place) if (place := self._place()) else None

    def _add(self, places: IncomingPlaces) -> None:
        words = _words(self._messages()[self.uid])
        added = received.add_comment(self._store, self._review.id, words, self._anchor(places))
        self._counts["comments"] += 1
        self._store_replies(added, {})
        self._store_resolution(added, was_resolved=False)

    def _update(
        self, local: StoredThread, places: IncomingPlaces, was_deleted: bool, is_moved: bool, place_again: bool
    ) -> None:
        store, comment, stored = self._store, self._messages()[self.uid], local.messages[self.uid]
        author = author_from(comment.author)
        received.show_in(store, self._review.id, local.key)
        if not stored.author.local and comment.text != stored.text:
            received.edit_comment(store, local.key, author, comment.text)
            self._counts["changes"] += 1
        if (is_moved or place_again) and received.move(store, local.key, author, self._anchor(places)):
            self._counts["changes"] += is_moved
        if was_deleted != self._is_deleted():
            self._set_deleted(comments.row(local.key), author, not was_deleted)
            self.came_back = was_deleted
        self._store_replies(local.key, local.messages)
        self._counts["changes"] += self._store_resolution(local.key, was_resolved=local.resolved)

    def _store_replies(self, comment: str, stored: Mapping[str, StoredMessage]) -> None:
        for uid, reply in self._messages().items():
            known = stored.get(uid)
            if uid == self.uid or (known and known.author.local):
                continue
            if known is None:
                if not reply.deleted and not channel_threads.has_reply(self._store, uid):  # in another thread
                    self._counts["replies"] += received.put_reply(self._store, comment, _words(reply))
                continue
            if reply.text != known.text:
                received.put_reply(self._store, comment, _words(reply))
                self._counts["changes"] += 1
            if reply.deleted != known.deleted:
                self._set_deleted(Row("replies", {"id": known.row}), author_from(reply.author), reply.deleted)

    def _set_deleted(self, row: Row, author: Author, deleted: bool) -> None:
        received.set_deleted(self._store, self._review.id, row, author, deleted)
        self._counts["changes"] += 1

    def _store_resolution(self, comment: str, *, was_resolved: bool) -> bool:
        resolution = self._record("resolution")
        if not isinstance(resolution, Resolution) or resolution.resolved == was_resolved:
            return False
        received.set_resolved(self._store, comment, author_from(resolution.author), resolution.resolved)
        return True


def _words(message: Message) -> Words:
    return Words(message.id, author_from(message.author), message.text, message.created)
