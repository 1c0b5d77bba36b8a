"""Code lenses."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct

from review_lsp.core.language import _, ngettext
from review_lsp.lsp.pictures import Picture
from review_lsp.lsp.wire import Plugin, Position, Range
from review_lsp.review.listing.wording import describe_hunk, describe_scope


class Offer(Struct, gc=False):
    """LSP's Command."""

    title: str
    command: str
    arguments: tuple[Mapping[str, object]]


class Lens(Struct, gc=False):
    range: Range
    command: Offer


def offer(title: str, verb: str, **argument: object) -> Offer:
    return Offer(title, f"review-lsp.{verb}", (argument,))


def submit_title(queued: int) -> str:
    return _("Submit ({count})").format(count=queued) if queued else _("Submit")


def lenses(picture: Picture, plugin: Plugin) -> list[Lens]:
    if not picture.facts.mode:
        return []
    rows = defaultdict(list, {0: _of_file(picture)})
    uri, page, change = picture.uri, picture.page, picture.change
    accept, reject, comment = _("Accept"), _("Reject"), _("Comment")
    rejectable = can_reject(picture)
    for hunk in picture.hunks:
        marked, key = page.range(picture.span_of(hunk)), hunk.id
        row, named = rows[marked.start.line], ({"uri": uri, "id": key},)
        row.append(Offer(describe_hunk(change, hunk), "review-lsp.diff", ({"uri": uri, "hunk": key},)))
        if hunk.kind != "conflict":
            row.append(Offer(accept, "review-lsp.accept", named))
        if rejectable:
            row.append(Offer(reject, "review-lsp.reject", named))
        row.append(Offer(comment, "review-lsp.comment", ({"uri": uri, "range": marked, "hunk": key},)))
    for thread in picture.threads:
        if thread.comment.status == "addressed" and not plugin.threads:
            line, key = page.line(picture.span_of(thread).start), thread.comment.id
            verbs = ((_("Addressed: see the change"), "evidence"), (_("Resolve"), "resolve"), (_("Reopen"), "reopen"))
            rows[line] += [offer(title, verb, uri=uri, id=key) for title, verb in verbs]
    # Each in a column of its own: Neovim sorts a line's lenses by column, and not stably.
    return [
        Lens(Range(at := Position(line, column), at), command)
        for line, row in rows.items()
        for column, command in enumerate(row)
    ]


def can_reject(picture: Picture) -> bool:
    return picture.review.scope.can_reject and not picture.change.conflicted


def file_verdicts(picture: Picture) -> list[Offer]:
    verbs = [(_("Accept file"), "acceptFile"), *[(_("Reject file"), "rejectFile")] * can_reject(picture)]
    return [offer(title, verb, uri=picture.uri, shown=picture.shown) for title, verb in verbs if picture.hunks]


def _of_file(picture: Picture) -> list[Offer]:
    submit = offer(submit_title(picture.facts.queued), "submit", uri=picture.uri)
    if not (left := len(picture.hunks)):
        return [submit] if picture.facts.queued and (picture.threads or picture.accepted) else []
    total = left + picture.accepted
    progress = ngettext("{done} of {total} hunk reviewed", "{done} of {total} hunks reviewed", total)
    scope = describe_scope(str(picture.review.scope), picture.review.paths)
    title = f"{progress.format(done=total - left, total=total)} · {scope}"
    return [offer(title, "next", uri=picture.uri), *file_verdicts(picture), submit]
