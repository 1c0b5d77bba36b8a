"""The top of a review: why the change was made."""

from collections.abc import Iterator

from click import style

from review_lsp.cli.terminal import one_line, plain
from review_lsp.core.language import _, ngettext
from review_lsp.review.listing.purpose import Purpose, Reason, purpose
from review_lsp.review.state.review import Review
from review_lsp.review.stepping import current_step, describe_step

_BAR = style("│ ", dim=True)  # before every line, so that no message can pass for a part of the review


def purpose_lines(review: Review, *, titles_only: bool = False) -> Iterator[str]:
    if step := current_step(review):
        yield one_line(describe_step(step))
    yield from (_BAR + line for line in _lines(purpose(review), titles_only))


def _lines(why: Purpose, titles_only: bool) -> Iterator[str]:
    for reason in why.reasons:
        yield f"{style(_label(reason), dim=True)}  {one_line(reason.title)}"
        if reason.text and not titles_only:
            yield from ("  " + line for line in plain(reason.text).split("\n"))
    if count := why.earlier_commits:
        yield ngettext("and {count} earlier commit", "and {count} earlier commits", count).format(count=count)


def _label(reason: Reason) -> str:
    return {"pull_request": f"#{reason.id}", "note": _("Your note"), "commit": reason.id[:7]}[reason.source]
