"""A comment and its replies in the words that a pull request gets. Secrets are masked."""

from collections.abc import Mapping

from msgspec import structs

from review_lsp.core.markdown import code_span, fenced
from review_lsp.core.pulls.messages import Message
from review_lsp.core.remarks.comments import PERSON, Anchor, Comment, Reply
from review_lsp.core.text import Span
from review_lsp.review.remarks.anchoring import excerpt, masked_words
from review_lsp.review.state.review import Review
from review_lsp.store import published

_QUOTED = 10  # lines of code, above a comment that cannot sit on them


def comment_message(review: Review, comment: Comment, replies: Mapping[str, Reply], *, quoted: bool) -> Message:
    """`replies` are by uid. `quoted` puts its place and its code first."""
    masked = masked_words(review, structs.replace(comment, replies=tuple(replies.values())))
    text = masked.text
    if comment.author != PERSON:  # so that it mentions nobody, and is not taken for the person's own words
        text = f"{code_span(comment.author)}:\n\n{fenced(text)}"
    quote = [_quote(review, comment.anchor)] if quoted and comment.anchor else []
    paragraphs = [*quote, text, *(reply.text for reply in masked.replies)]
    uids = [published.uid_of(review.store, comment.id), *replies]
    return Message(comment.id, "\n\n".join(paragraphs), uids, published.edition(review.store, comment.id, uids))


def reply_message(review: Review, comment: Comment, uid: str, reply: Reply) -> Message:
    (masked,) = masked_words(review, structs.replace(comment, replies=(reply,))).replies
    return Message(comment.id, masked.text, [uid], published.edition(review.store, comment.id, [uid]))


def _quote(review: Review, anchor: Anchor) -> str:
    if anchor.span is None:
        return code_span(anchor.path)
    lines = excerpt(review, anchor)
    shown = lines if len(lines) <= _QUOTED else [*lines[:_QUOTED], "…"]
    return code_span(describe_lines(anchor.path, anchor.span)) + "\n\n" + fenced("\n".join(shown))


def describe_lines(path: str, span: Span) -> str:
    return f"{path}:{span.start + 1}" + (f"-{span.end}" if span.end > span.start + 1 else "")
