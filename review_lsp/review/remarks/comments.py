"""Writing comments, and reading them where they are today."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from review_lsp.core.actors import Actor
from review_lsp.core.anchors import Location
from review_lsp.core.changes.hunks import NOWHERE, FileChange, Hunk
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.handover.batches import Change
from review_lsp.core.language import _
from review_lsp.core.remarks.comments import CHECK, TEXT_LIMIT, Anchor, Author, Comment
from review_lsp.core.remarks.findings import Side
from review_lsp.core.result import Result
from review_lsp.core.text import Span
from review_lsp.review.journal.entries import acting
from review_lsp.review.remarks.anchoring import anchor_at, place_anchors, side_text
from review_lsp.review.state.review import Review
from review_lsp.store import authors, batches, comments, reviews
from review_lsp.store.events import Cause


class Target(NamedTuple):
    """What a comment is on."""

    path: str | None = None  # None: the whole review
    span: Span | None = None  # None: the whole file
    side: Side = "new"
    seen: bytes | None = None  # the text that `span` counts in, if it may not be the current one


class Thread(Struct, frozen=True):
    """A comment at its place today."""

    comment: Comment
    path: str | None = None
    span: Span | None = None  # on its own side
    shown_at: Span | None = None  # in the current text
    state: Literal["exact", "edited", "ambiguous", "outdated"] = "exact"
    candidates: tuple[Location, ...] = ()
    change: Change | None = None  # what the turn that addressed it changed

    @property
    def side(self) -> Side:
        return self.comment.anchor.side if self.comment.anchor else "new"

    @property
    def has_fix(self) -> bool:
        """Whether there is a change to accept with it. On the whole review, any change could be that."""
        return self.change in ("here", "elsewhere") and self.path is not None


class Commented:
    """The lines that comments are on."""

    def __init__(self, threads: Iterable[Thread]) -> None:
        self._lines: dict[tuple[str | None, Side], set[int]] = defaultdict(set)
        for thread in threads:
            if thread.span and thread.state != "outdated":
                self._lines[thread.path, thread.side].update(range(*thread.span))

    def are_on(self, change: FileChange, hunk: Hunk) -> bool:
        """Whether a comment is on the hunk. Where a side has no lines, the lines above and below count."""
        if hunk.old == hunk.new == NOWHERE:
            return False
        # A comment on removed lines stays at the path that it was written on.
        sides: list[tuple[str, Side, Span]] = [
            (change.path, "new", hunk.new),
            (change.path, "old", hunk.old),
            (change.old_path, "old", hunk.old),
        ]
        return any(
            not self._lines[path, side].isdisjoint(range(start, end) or (start - 1, start))
            for path, side, (start, end) in sides
        )


def list_comments(
    review: Review, *, resolved: bool = False, of: int | None = None, for_agent: bool = False
) -> list[Thread]:
    """By path and line; without the resolved ones, unless asked. `of` places another review's in this one's files.

    Set `for_agent` if an agent will read them: it gets other people's words only as the person queued them.
    """
    if of and of not in {record.id for record in reviews.every(review.store)}:
        raise ReviewError(
            _("There is no review {number}.").format(number=of), hint=_("`review-lsp reviews` lists them.")
        )
    threads = place_comments(
        review, comments.load(review.store, of or review.id, resolved=resolved, for_agent=for_agent)
    )
    return sorted(threads, key=lambda thread: (thread.path or "", thread.shown_at or Span(-1, -1)))


def comments_written_on(
    review: Review,
    paths: Collection[str],
    shown: Mapping[str, bytes] | None = None,
    *,
    nearby: Collection[str] | None = None,
) -> list[Thread]:
    """The comments that were written on these files, wherever they are today. Quicker than `list_comments`."""
    return place_comments(review, comments.load(review.store, review.id, paths=paths), shown, nearby=nearby)


def place_comments(
    review: Review,
    loaded: Sequence[Comment],
    shown: Mapping[str, bytes] | None = None,
    *,
    nearby: Collection[str] | None = None,
) -> list[Thread]:
    anchors = [comment.anchor for comment in loaded if comment.anchor]
    places = iter(place_anchors(review, anchors, shown, nearby=nearby) if anchors else ())
    threads, changes = [], _changes(review, loaded)
    for comment in loaded:
        if comment.anchor is None:
            threads.append(Thread(comment, change=changes.get(comment.id)))
            continue
        placed = next(places)
        path, span = placed.placement.location
        lines, shown_at = (span, placed.shown_at) if comment.anchor.span else (None, None)
        state, candidates = placed.placement.state, placed.placement.candidates
        threads.append(Thread(comment, path, lines, shown_at, state, candidates, changes.get(comment.id)))
    return threads


def _changes(review: Review, loaded: Sequence[Comment]) -> dict[str, Change]:
    """By id, what the agent changed for each comment that it addressed."""
    addressed = [comment for comment in loaded if comment.status == "addressed" and comment.code_changed is not None]
    changes: dict[str, Change] = {comment.id: "here" for comment in addressed if comment.code_changed}
    others = [comment.id for comment in addressed if not comment.code_changed]
    for key, turns in batches.with_comments(review.store, others).items():
        changes[key] = next((change for turn in turns if (change := turn.items[key].change)), "nothing")
    return changes


def find_comment(review: Review, key: str, *, for_agent: bool = False) -> Comment:
    if key.isascii() and (comment := comments.find(review.store, review.id, key.strip().lower(), for_agent=for_agent)):
        return comment
    raise ReviewError(
        _("This review has no comment {id}.").format(id=key), hint=_("`review-lsp comment list` shows the ids.")
    )


def require_text(text: str) -> str:
    text = text.encode(errors="replace").decode().replace("\r\n", "\n").strip("\n").rstrip()
    if not text:
        raise BadInput(_("The comment is empty."), hint=_("Write what should change."))
    if len(text) > TEXT_LIMIT:
        raise BadInput(
            _("The text is longer than {limit} characters.").format(limit=TEXT_LIMIT), hint=_("Shorten or split it.")
        )
    return text


def add_comments(
    review: Review, actor: Actor, drafts: Sequence[tuple[Target, str]], author: str | None = None
) -> list[str]:
    """Add all of them or none, and return their ids. The `author` CHECK marks words that the actor only passes on."""
    if not drafts:
        return []
    written = prepare(review, drafts)
    with acting(review, actor) as action:
        keys = comments.unused_ids(review.store, len(drafts))
        cause = action.begin("comment", lambda: describe_added(keys))
        for key, (target, text) in zip(keys, written, strict=True):
            store_comment(review, cause, key, target, text, by_check=author == CHECK)
    return keys


def add_comment(review: Review, actor: Actor, target: Target, text: str, author: str | None = None) -> str:
    return add_comments(review, actor, [(target, text)], author)[0]


def prepare(review: Review, drafts: Sequence[tuple[Target, str]]) -> list[tuple[Target, str]]:
    """Check the texts and read the files for `store_comment`, so that its transaction is short."""
    seen = _seen(review, [target for target, _text in drafts])
    review.sides.entries(review.sides.base.commit, {target.path for target in seen if target.path})  # in one go
    return [(target, require_text(text)) for target, (_target, text) in zip(seen, drafts, strict=True)]


def store_comment(review: Review, cause: Cause, key: str, target: Target, text: str, *, by_check: bool) -> None:
    author = authors.put(review.store, Author("check", CHECK)) if by_check else cause.author
    assert author
    comments.add(review.store, cause, review.id, key, anchor_for(review, target), author, text)


def describe_added(keys: Sequence[str]) -> str:
    if len(keys) == 1:
        return _("Added comment {id}.").format(id=keys[0])
    return _("Added {count} comments.").format(count=len(keys))


def _seen(review: Review, targets: Sequence[Target]) -> list[Target]:
    """The targets, with the text that each is on."""
    unread = {(target.path, target.side) for target in targets if target.seen is None}
    read = {(path, side): side_text(review, path, side) for path, side in unread if path is not None}
    filled = []
    for target in targets:
        if target.path is not None and target.seen is None:
            target = target._replace(seen=read[target.path, target.side])
            if target.seen is None and target.span is None:  # a deleted file
                target = target._replace(side="old", seen=side_text(review, target.path or "", "old"))
                target = target if target.seen is not None else target._replace(side="new")
        filled.append(target)
    return filled


def anchor_for(review: Review, target: Target) -> Anchor | None:
    return None if target.path is None else anchor_at(review, target.path, target.span, target.side, target.seen)


def reply(review: Review, actor: Actor, key: str, text: str) -> int:
    """A person's reply puts their own thread back in the queue. Returns the reply's number, for `edit_reply`."""
    with acting(review, actor) as action:
        comment = find_comment(review, key, for_agent=actor.is_agent)
        cause = action.begin("reply", lambda: _("Replied to comment {id}.").format(id=comment.id))
        if not actor.is_agent:
            _requeue_own(review, cause, comment)
        return comments.add_reply(review.store, cause, comment.id, require_text(text))


def edit_reply(review: Review, actor: Actor, key: str, number: int, text: str, *, continues: int = 0) -> None:
    actor.require_person()
    with acting(review, actor, continues=continues) as action:
        comment = find_comment(review, key)
        cause = action.begin("edit", lambda: _("Edited a reply to comment {id}.").format(id=comment.id))
        comments.set_reply_text(review.store, cause, comment.id, number, require_text(text))
        _requeue_own(review, cause, comment)


def _requeue_own(review: Review, cause: Cause, comment: Comment) -> None:
    """In a thread between people, the person's words are meant for them, and only `queue` sends it to an agent."""
    if not comment.foreign and comment.status != "open":
        comments.requeue(review.store, cause, comment)


def edit(review: Review, actor: Actor, key: str, text: str, *, continues: int = 0) -> None:
    """`continues` is the journal entry of an earlier save of the same draft."""
    actor.require_person()
    with acting(review, actor, continues=continues) as action:
        comment = find_comment(review, key)
        if comment.foreign:
            raise ReviewError(
                _("Comment {id} is someone else's, so it cannot be edited.").format(id=comment.id),
                hint=_("Reply to it instead."),
            )
        if (text := require_text(text)) != comment.text:
            cause = action.begin("edit", lambda: _("Edited comment {id}.").format(id=comment.id))
            comments.set_text(review.store, cause, comment.id, text)
            _requeue_own(review, cause, comment)


def move(review: Review, actor: Actor, key: str, target: Target) -> None:
    actor.require_person()
    (target,) = _seen(review, [target])
    with acting(review, actor) as action:
        key = find_comment(review, key).id
        cause = action.begin("move", lambda: _("Moved comment {id}.").format(id=key))
        comments.set_anchor(review.store, cause, key, anchor_for(review, target))


def resolve(review: Review, actor: Actor, keys: Sequence[str], *, continues: int = 0) -> None:
    actor.require_person()
    with acting(review, actor, continues=continues) as action:
        if found := [comment for comment in _find_all(review, keys) if comment.status != "resolved"]:
            cause = action.begin("resolve", lambda: _("Resolved comment {ids}.").format(ids=_ids(found)))
            for comment in found:
                comments.resolve(review.store, cause, comment)


def reopen(review: Review, actor: Actor, keys: Sequence[str], reason: str = "") -> None:
    actor.require_person()
    reason = reason.strip() and require_text(reason)
    with acting(review, actor) as action:
        if found := [comment for comment in _find_all(review, keys) if comment.status in ("addressed", "resolved")]:
            cause = action.begin("reopen", lambda: _("Reopened comment {ids}.").format(ids=_ids(found)))
            for comment in found:
                is_for_people = comment.foreign and (comment.withheld or comment.status == "resolved")
                set_status = comments.set_open if is_for_people else comments.requeue
                set_status(review.store, cause, comment)
                if reason:
                    comments.add_reply(review.store, cause, comment.id, reason)


def queue(review: Review, actor: Actor, keys: Sequence[str]) -> list[Comment]:
    """Queue threads with all that other people have written in them so far. Returns them as they were."""
    actor.require_person()
    with acting(review, actor) as action:
        found = _find_all(review, keys)
        if changing := [comment for comment in found if comment.status != "queued" or comment.can_queue]:
            cause = action.begin("queue", lambda: _("Queued comment {ids}.").format(ids=_ids(changing)))
            for comment in changing:
                comments.pass_on(review.store, cause, comment.id)
                comments.requeue(review.store, cause, comment)
    return found


def delete(review: Review, actor: Actor, keys: Sequence[str]) -> Result:
    actor.require_person()
    with acting(review, actor) as action:
        found = _find_all(review, keys)

        def describe() -> str:
            return _("Deleted comment {ids}.").format(ids=_ids(found))

        cause = action.begin("delete", describe)
        for comment in found:
            comments.mark_deleted(review.store, cause, comment.id)
    return Result(describe())


def _find_all(review: Review, keys: Sequence[str]) -> list[Comment]:
    return list(dict.fromkeys(find_comment(review, key) for key in keys))


def _ids(found: Sequence[Comment]) -> str:
    return ", ".join(comment.id for comment in found)
