"""Finding the published words that the person has edited or deleted since."""

from collections.abc import Callable, Collection, Iterator, Mapping

from review_lsp.core.language import _
from review_lsp.core.pulls.marks import split_marks
from review_lsp.core.pulls.messages import Message, Posted, find, posted_in, replaced
from review_lsp.core.pulls.plans import BODY_LIMIT, Amendment, Rewording
from review_lsp.git.github_reviews import Post, Thread
from review_lsp.review.pulls.fetching import Fetched
from review_lsp.review.pulls.wording import comment_message, reply_message
from review_lsp.review.state.review import Review
from review_lsp.store import comments, published
from review_lsp.store.published import Written

LeaveOut = Callable[[str, str], None]  # takes a comment's id, and the reason


def amendments(review: Review, fetched: Fetched, named: Collection[str], leave_out: LeaveOut) -> Iterator[Amendment]:
    """Only of what the person's account posted from this clone."""
    posts: list[tuple[Post, Thread | None]] = [
        *((comment, thread) for thread in fetched.threads.values() for comment in thread.submitted),
        *((each, None) for each in fetched.own_reviews if each.state != "PENDING"),
    ]
    for post, thread in posts:
        if post.viewer_did_author and (amendment := _amend(review, post, thread, named, leave_out)):
            yield amendment


def _amend(
    review: Review, post: Post, thread: Thread | None, named: Collection[str], leave_out: LeaveOut
) -> Amendment | None:
    body, rewordings = post.body, []
    for old in posted_in(post.body):
        words = published.written_here(review.store, old.uids)
        if len(words) != len(old.uids):
            continue
        key, is_reply, is_deleted = words[old.uids[0]]
        new = None if is_deleted else _edited(review, old, words, thread)
        if not (is_deleted or new) or (named and key not in named):
            continue
        text = split_marks(body)[0]
        if (place := find(body, old)) is None:
            if not (new and new.text in text):
                leave_out(key, _("because they were edited on GitHub too"))
        elif not (post.viewer_can_delete if thread and is_deleted else post.viewer_can_update):
            leave_out(key, _("because GitHub does not let you edit or delete them"))
        elif len(changed := replaced(body, place, old, new)) > BODY_LIMIT:
            leave_out(key, too_long())
        else:
            body = changed
            rewordings.append(Rewording(key, is_reply, old, text[place], new))
    if not rewordings:
        return None
    is_emptied = thread is not None and not split_marks(body)[0]
    return Amendment(post.id, thread.path if thread else None, None if is_emptied else body, rewordings)


def _edited(review: Review, old: Posted, words: Mapping[str, Written], thread: Thread | None) -> Message | None:
    """Texts are compared only after an edit: a value that is no longer known as a secret must not be unmasked."""
    store, first = review.store, words[old.uids[0]]
    is_edited = published.edition(store, first.comment, old.uids) != old.edition
    if not (is_edited or any(each.is_deleted for each in words.values())):
        return None
    comment = comments.find(store, review.id, first.comment)
    replies = {uid: reply for uid, reply in published.persons_replies(store, first.comment).items() if uid in words}
    if comment is None or (first.is_reply and not replies):
        return None
    if first.is_reply:
        new = reply_message(review, comment, *replies.popitem())
    else:
        lacks_lines = thread is None or (thread.subject_type == "FILE" and bool(comment.anchor and comment.anchor.span))
        new = comment_message(review, comment, replies, quoted=lacks_lines)
    return None if old.has_text(new.text) else new


def too_long() -> str:
    return _("because GitHub takes at most {limit} characters").format(limit=BODY_LIMIT)
