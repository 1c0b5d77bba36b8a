"""Comments and findings in the terminal."""

from click import style

from review_lsp.cli.terminal import one_line, plain
from review_lsp.core.language import _, listed
from review_lsp.core.remarks.comments import PERSON
from review_lsp.review.listing.wording import describe_answer
from review_lsp.review.views.remarks import CommentView, FindingView, place_of

_COLOURS = {"critical": "red", "high": "red", "medium": "yellow", "low": "blue", "info": "blue"}


def comment_lines(view: CommentView, *, with_place: bool = True) -> list[str]:
    marks = [_(view.status), *([_(view.anchor)] if view.anchor != "exact" else [])]
    marks += describe_answer(view.change, view.awaits_answer)
    if view.can_queue and view.status != "open":
        marks.append(_("has words that you have not queued"))
    marks += [_("from {author}").format(author=one_line(_(view.author)))] * (view.author != PERSON)
    head = [
        style(view.id, fg="magenta", bold=True),
        *[one_line(place_of(view))] * with_place,
        style(listed(marks), dim=True),
    ]
    lines = ["  ".join(head)]
    if view.anchor in ("ambiguous", "outdated"):
        lines += [style(f"> {plain(line)}", dim=True) for line in view.excerpt[:8]]
    lines += plain(view.text).split("\n")
    for reply in view.replies:
        first, *rest = plain(reply.text).split("\n")
        lines += [f"↳ {style(one_line(_(reply.author)), bold=True)}: {first}", *(f"  {line}" for line in rest)]
    for place in view.candidates:
        lines.append(style(f"? review-lsp comment move {view.id} {one_line(place.path)}:{place.line}", dim=True))
    return [style("┃ ", fg="magenta") + line for line in lines]


def finding_lines(view: FindingView, *, with_place: bool = True) -> list[str]:
    colour = _COLOURS[view.severity]
    head = [
        style(_(view.severity), fg=colour, bold=True),
        *[one_line(place_of(view))] * with_place,
        one_line(view.title),
    ]
    lines = ["  ".join([*head, style(f"{_(view.source)} {one_line(view.rule)} {view.id}", dim=True)])]
    lines += plain(view.detail).split("\n") if view.detail else []
    return [style("┃ ", fg=colour) + line for line in lines]
