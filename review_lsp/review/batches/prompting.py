"""A batch's prompt, from its comments where they are on disk today."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

from review_lsp.agents.hook_events import CONTEXT_SIZE
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.handover import prompt
from review_lsp.core.handover.batches import Batch
from review_lsp.core.handover.paging import PAGE_SIZE
from review_lsp.core.handover.prompt import CommentEntry, Prompt, RejectionEntry
from review_lsp.core.language import _
from review_lsp.core.secrets import masked_lines
from review_lsp.git.trees import WORKTREE
from review_lsp.review.listing.masking import rejected_code
from review_lsp.review.remarks.anchoring import excerpt, masked_words
from review_lsp.review.remarks.comments import Thread, list_comments, place_comments
from review_lsp.review.state.review import Review
from review_lsp.review.state.settings import user_config_file
from review_lsp.review.views.hunks import line_numbers
from review_lsp.store import baselines, batches, comments, rejections
from review_lsp.store.rejections import Rejection


def on_disk(review: Review) -> Review:
    """The review as an agent finds it now: in the working tree, without the editor's buffers."""
    scope = str(review.scope) if review.sides.new == WORKTREE else "working"
    return Review(review.files, review.store, scope, None)


def compose(review: Review, batch: Batch) -> Prompt:
    """Also notes in `batch` where each comment is. One that the person has touched since submitting stays behind."""
    claimed = [
        comment
        for comment in comments.load(review.store, batch.review, for_agent=True)
        if comment.id in batch.items
        and (comment.status, comment.revision) == ("sent", batch.items[comment.id].revision)
    ]
    threads = sorted(place_comments(review, claimed), key=lambda thread: (thread.path or "", thread.shown_at or ()))
    for thread in threads:
        item = batch.items[thread.comment.id]
        item.path, item.span = thread.path, thread.shown_at
    rejected = _rejections(review, rejections.queued(review.store, batch.review, batch.id))
    make = partial(prompt.compose, batch.id, _entries(review, threads), rejected, batch.note, template=_template())
    if batch.route != "pulled":
        return make()
    if batch.session:
        return _within_page(make, CONTEXT_SIZE, "They follow when you have answered these.")
    return _within_page(make, PAGE_SIZE, "When you have answered these, take the next review batch.")


def _within_page(make: Callable[..., Prompt], page_size: int, about_the_rest: str) -> Prompt:
    """As many entries as one answer holds. If not even one fits, the answer is read in pages."""
    chosen, room = make(), page_size - 200  # for the last line
    while (size := len(chosen.text.encode())) > room:
        try:
            shorter = make(limit=len(chosen.text) * room // size)
        except BadInput:  # the note alone is longer
            break
        if not (shorter.comments or shorter.rejections) or len(shorter.text) >= len(chosen.text):
            break
        chosen = shorter
    if chosen.left_out:
        more = f"\n{chosen.left_out} more did not fit. {about_the_rest}\n"
        return chosen._replace(text=chosen.text + more)
    return chosen


def rehearse(review: Review) -> str:
    """The prompt that the queue would make now, for reading first. Nothing is claimed."""
    review = on_disk(review)
    threads = [thread for thread in list_comments(review, for_agent=True) if thread.comment.status == "queued"]
    rejected = _rejections(review, rejections.queued(review.store, review.id))
    return prompt.compose("(not sent)", _entries(review, threads), rejected, "", template=_template()).text


def _entries(review: Review, threads: Sequence[Thread]) -> list[CommentEntry]:
    entries, path, text = [], None, b""
    earlier = batches.with_comments(review.store, [thread.comment.id for thread in threads])
    for thread in threads:
        comment = masked_words(review, thread.comment)
        if thread.path and thread.span and thread.side == "new" and thread.state == "edited":
            if thread.path != path:
                path, text = thread.path, review.text_on_disk(thread.path)
            code = masked_lines(text, [thread.path, *(comment.anchor.names if comment.anchor else ())], thread.span)
        else:
            code = excerpt(review, comment.anchor) if comment.anchor else []
        replies = [(prompt.speaker(reply), reply.text) for reply in comment.replies]
        place = line_numbers(thread.shown_at) if thread.shown_at else None
        old_side = thread.side == "old"
        author = prompt.speaker(comment)
        entries.append(
            CommentEntry(
                comment.id,
                comment.text,
                thread.path,
                place,
                old_side,
                thread.state,
                code,
                replies,
                author,
                _reopened(review, comment.id, earlier[comment.id]),
            )
        )
    return entries


def _reopened(review: Review, key: str, earlier: Sequence[Batch]) -> Literal["", "unsatisfied", "undone"]:
    for batch in earlier:
        if outcome := batch.items[key].outcome:
            if outcome.result != "completed":
                return ""
            return "undone" if baselines.in_force(review.store, [batch.reverted_by]) else "unsatisfied"
    return ""


def _rejections(review: Review, rejected: Sequence[Rejection]) -> list[RejectionEntry]:
    return [
        RejectionEntry(
            one.id,
            one.path,
            one.line + 1 if one.kind == "text" else None,
            code.reason,
            code.removed,
            code.added,
            one.kind,
        )
        for one, code in zip(rejected, rejected_code(review, rejected), strict=True)
    ]


def _template() -> str:
    name = os.path.join(os.path.dirname(user_config_file()), "prompt.md")
    try:
        with open(name, encoding="utf-8-sig") as file:
            return file.read(prompt.SIZE_LIMIT + 1)
    except (FileNotFoundError, NotADirectoryError):
        return prompt.TEMPLATE
    except (OSError, UnicodeDecodeError) as error:
        raise ReviewError(
            _("{path} cannot be read ({cause}).").format(path=name, cause=error),
            hint=_("Save it as UTF-8 text, or remove it."),
        ) from None
