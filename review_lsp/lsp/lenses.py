"""Code lenses."""

from collections.abc import Mapping

from msgspec import Struct

from review_lsp.core.language import _, ngettext
from review_lsp.lsp.pictures import Picture
from review_lsp.lsp.wire import Plugin, Position, Range
from review_lsp.review.wording import describe_hunk, describe_scope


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


def lens(line: int, command: Offer) -> Lens:
    at = Position(line)
    return Lens(Range(at, at), command)


def submit_title(queued: int) -> str:
    return _("Submit ({count})").format(count=queued) if queued else _("Submit")


def lenses(picture: Picture, plugin: Plugin) -> list[Lens]:
    if not picture.facts.mode:
        return []
    found = [lens(0, command) for command in _of_file(picture)]
    uri, page, change = picture.uri, picture.page, picture.change
    accept, reject, comment = _("Accept"), _("Reject"), _("Comment")
    rejectable = can_reject(picture)
    for hunk in picture.hunks:
        marked = page.range(picture.span_of(hunk))
        at, named = Range(marked.start, marked.start), ({"uri": uri, "id": hunk.id},)
        found.append(Lens(at, offer(describe_hunk(change, hunk), "diff", uri=uri, hunk=hunk.id)))
        if hunk.kind != "conflict":
            found.append(Lens(at, Offer(accept, "review-lsp.accept", named)))
        if rejectable:
            found.append(Lens(at, Offer(reject, "review-lsp.reject", named)))
        found.append(Lens(at, offer(comment, "comment", uri=uri, range=marked, hunk=hunk.id)))
    for thread in picture.threads:
        if thread.comment.status == "addressed" and not plugin.threads:
            line, key = page.line(picture.span_of(thread).start), thread.comment.id
            verbs = ((_("Addressed: see the change"), "evidence"), (_("Resolve"), "resolve"), (_("Reopen"), "reopen"))
            found += [lens(line, offer(title, verb, uri=uri, id=key)) for title, verb in verbs]
    return found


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
