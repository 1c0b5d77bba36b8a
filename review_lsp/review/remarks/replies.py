"""Changing one of the person's own replies. Front ends know it by its comment and the time when it was written."""

from review_lsp.core.actors import Actor
from review_lsp.core.errors import StaleHunk
from review_lsp.core.language import _
from review_lsp.core.remarks.comments import PERSON, Reply
from review_lsp.core.result import Result
from review_lsp.review.journal.entries import acting
from review_lsp.review.remarks.comments import find_comment
from review_lsp.review.state.review import Review
from review_lsp.store import comments


def own_reply(review: Review, key: str, created: float) -> tuple[int, Reply]:
    """With its number."""
    comment = find_comment(review, key)
    number = comments.reply_number(review.store, comment.id, created)
    for reply in comment.replies:
        if number is not None and (reply.created, reply.author) == (created, PERSON):
            return number, reply
    raise StaleHunk(_("Comment {id} has no such reply of yours.").format(id=key), hint=_("Look at it again."))


def delete_reply(review: Review, actor: Actor, key: str, created: float) -> Result:
    actor.require_person()

    def describe() -> str:
        return _("Deleted a reply to comment {id}.").format(id=key)

    with acting(review, actor) as action:
        number, _reply = own_reply(review, key, created)
        comments.mark_reply_deleted(review.store, action.begin("delete", describe), number)
    return Result(describe())
