"""Comments and findings."""

from review_lsp.core.changes.versions import text_of
from review_lsp.core.language import _
from review_lsp.core.remarks.findings import Side
from review_lsp.core.result import Result
from review_lsp.core.secrets import masked_lines
from review_lsp.lsp.calls import RequestContext
from review_lsp.lsp.commands.declaring import command, done
from review_lsp.lsp.pages import Page
from review_lsp.lsp.uris import uri_of
from review_lsp.lsp.wire import Range
from review_lsp.review.remarks import comments, drafts, findings, triage
from review_lsp.review.remarks.anchoring import require_lines, side_text
from review_lsp.review.remarks.comments import Target
from review_lsp.review.remarks.drafts import Draft
from review_lsp.review.views import line_numbers

_QUOTED = 20  # lines of code in a draft


@command()
def comment(
    at: RequestContext,
    *,
    range: Range | None = None,
    text: str | None = None,
    side: Side = "new",
    hunk: str = "",
    seen: str | None = None,
) -> Result:
    """Comment on lines, on a file (no `range`) or on the review (a folder, or no `uri`). Gives `id`.

    With `side: "old"`, `range` counts in the baseline. `seen` is the whole text that it counts in, if the document may
    have changed since. `hunk` stands for that hunk's lines. Without `text`, opens a draft.
    """
    by_hunk = hunk and seen is None
    target = _hunk_target(at, hunk) if by_hunk else _target(at, range, side, seen)
    notes = [_("The hunk has changed, so the comment is on the whole file.")] if target is None else []
    target = target or Target(at.path)
    if text is not None:
        key = comments.add_comment(at.review, at.actor, target, text)
        return Result(_("Comment {id} is queued.").format(id=key), notes, key)
    about = [target.path or _("The whole review")]
    if target.path and target.span:
        require_lines(target.path, target.span, target.side, target.seen)
        code = masked_lines(target.seen or b"", [target.path], target.span)[:_QUOTED]
        about = ["{}:{}-{}".format(target.path, *line_numbers(target.span)), *(f"    {line}" for line in code)]
    return _draft(at, Draft(at.review.repository.name, "comment", target), [*notes, *about])


@command()
def reply(at: RequestContext, *, id: str, text: str | None = None) -> Result:
    """Reply to a comment, which queues it again."""
    found = comments.find_comment(at.review, id)
    if text is None:
        thread = [found.text, *(f"↳ {_(each.author)}: {each.text}" for each in found.replies)]
        return _draft(at, Draft(at.review.repository.name, "reply", comment=found.id), thread)
    comments.reply(at.review, at.actor, id, text)
    return done(_("Comment {id} is queued.").format(id=found.id), found.id)


@command()
def edit(at: RequestContext, *, id: str, text: str | None = None) -> Result:
    """Replace a comment's text."""
    found = comments.find_comment(at.review, id)
    if text is None:
        return _draft(at, Draft(at.review.repository.name, "comment", comment=found.id, text=found.text), [found.id])
    comments.edit(at.review, at.actor, id, text)
    return done(_("Edited comment {id}.").format(id=found.id), found.id)


@command()
def resolve(at: RequestContext, *, id: str) -> Result:
    """Resolve a comment."""
    comments.resolve(at.review, at.actor, [id])
    return done(_("Resolved comment {id}.").format(id=id), id)


@command()
def reopen(at: RequestContext, *, id: str) -> Result:
    """Queue it again."""
    comments.reopen(at.review, at.actor, [id])
    return done(_("Comment {id} is queued.").format(id=id), id)


@command()
def delete(at: RequestContext, *, id: str) -> Result:
    """Delete it; `undo` brings it back."""
    return comments.delete(at.review, at.actor, [id])


@command("uri")
def move(
    at: RequestContext, *, id: str, range: Range | None = None, side: Side = "new", seen: str | None = None
) -> Result:
    """Put a comment on other lines, which count as for `comment`."""
    comments.move(at.review, at.actor, id, _target(at, range, side, seen))
    return done(_("Moved comment {id}.").format(id=id), id)


@command()
def promote(at: RequestContext, *, id: str, text: str = "") -> Result:
    """Turn a finding into a comment, by default in the finding's own words. Gives `id`."""
    key = triage.promote(at.review, at.actor, findings.find_finding(at.review, id, _file(at)), text)
    return done(_("Comment {id} is queued.").format(id=key), key)


@command()
def dismiss(at: RequestContext, *, id: str) -> Result:
    """Dismiss a finding."""
    triage.dismiss(at.review, at.actor, findings.find_finding(at.review, id, _file(at)))
    return done(_("Dismissed finding {id}.").format(id=id), id)


@command()
def restore(at: RequestContext, *, id: str) -> Result:
    """Take a dismissal back."""
    triage.restore(at.review, id)
    return done(_("Restored finding {id}.").format(id=id), id)


@command()
def fix(at: RequestContext, *, id: str) -> Result:
    """Apply a finding's fix."""
    return triage.apply_fix(at.review, at.actor, id, _file(at))


def _file(at: RequestContext) -> str | None:
    return None if at.is_folder else at.path


def _target(at: RequestContext, selected: Range | None, side: Side, seen: str | None) -> Target:
    if selected is None:
        return Target(_file(at), None, side)
    if side == "old" or seen is not None:
        data = side_text(at.review, at.path, side) if seen is None else seen.encode(errors="replace")
        return Target(at.path, Page.of_file(data or b"", at.client.encoding).span(selected), side, data)
    picture = at.picture()
    data = picture.data if picture.version is not None else side_text(at.review, at.path, side)
    return Target(at.path, picture.page.span(selected), side, data)


def _hunk_target(at: RequestContext, key: str) -> Target | None:
    change = at.picture().change
    hunk = next((hunk for hunk in change.hunks if hunk.id == key), None)
    if hunk is None or hunk.kind != "text":
        return Target(at.path) if hunk else None
    if not hunk.added:
        return Target(at.path, hunk.old, "old", text_of(change.old))
    return Target(at.path, hunk.new, "new", text_of(change.new))


def _draft(at: RequestContext, draft: Draft, about: list[str]) -> Result:
    file = drafts.begin(at.review, draft, about)
    at.client.show(uri_of(file), _("Write your comment in {file}, and save it.").format(file=file), line=0)
    return done("")
