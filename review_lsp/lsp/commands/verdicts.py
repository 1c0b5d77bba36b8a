"""Accept, reject, approve, undo."""

from review_lsp.core.changes.hunks import Hunk
from review_lsp.core.changes.shown import Shown, ShownFile
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _, ngettext
from review_lsp.core.result import Result
from review_lsp.lsp.calls import RequestContext
from review_lsp.lsp.commands.declaring import command
from review_lsp.lsp.wire import Range
from review_lsp.review.journal import history
from review_lsp.review.verdicts import accepting, rejecting
from review_lsp.review.verdicts.selection import Selection


@command()
def accept(at: RequestContext, *, id: str = "", range: Range | None = None) -> Result:
    """Accept the hunk `id`, or the hunks in `range`."""
    return accepting.accept(at.review, at.actor, _hunks(at, id, range))


@command()
def reject(at: RequestContext, *, id: str = "", range: Range | None = None, reason: str = "") -> Result:
    """Reject them."""
    return rejecting.reject(at.review, at.actor, _hunks(at, id, range), reason)


@command("uri")
def accept_file(at: RequestContext, *, shown: str | None = None) -> Result:
    """Accept what was shown of a file or folder. `shown` comes from a lens or a FileState."""
    return accepting.accept(at.review, at.actor, _whole(at, shown))


@command("uri")
def reject_file(at: RequestContext, *, shown: str | None = None, reason: str = "") -> Result:
    """Reject it, except the hunks that have comments."""
    return rejecting.reject(at.review, at.actor, _whole(at, shown), reason)


@command()
def approve(at: RequestContext, *, note: str = "") -> Result:
    """Accept everything that was shown. With no listing, that includes unopened files that have not been written since
    the person was last shown a new file or hunk."""
    shown, looked = at.worktree.shown(at.review), at.worktree.looked
    if shown.covered:
        return accepting.approve(at.review, at.actor, shown, note)
    unopened = [change.path for change in at.overview().changes if change.path not in shown.files]
    late = [path for path in unopened if looked and at.review.files.written_at(path) > looked]
    outcome = accepting.approve(at.review, at.actor, Shown(shown.files, late), note)
    if not (count := len(unopened) - len(late)):
        return outcome
    words = ngettext(
        "That includes {count} file that you had not opened; undo takes it back.",
        "That includes {count} files that you had not opened; undo takes it back.",
        count,
    )
    return Result(outcome.message, (*outcome.notes, words.format(count=count)))


@command()
def undo(at: RequestContext, *, skip: bool = False) -> Result:
    """Take back the last action or, with `skip`, pass over it."""
    return history.undo(at.review, at.actor, skip=skip)


@command()
def redo(at: RequestContext) -> Result:
    """Do it again."""
    return history.redo(at.review, at.actor)


def _hunks(at: RequestContext, key: str, selected: Range | None) -> Selection:
    if key:
        return Selection([key], file=None if at.is_folder else at.path)
    if selected is None:
        raise BadInput(_("No hunk is named."), hint=_("Give `id`, or `uri` and `range`."))
    picture = at.picture()
    lines = picture.page.span(selected)
    if not (hunks := picture.hunks_at(lines)):
        raise ReviewError(_("There is no unreviewed hunk here."), hint=_("Go to the next hunk."))
    return Selection([hunk.id for hunk in hunks], file=at.path)


def _whole(at: RequestContext, shown: str | None) -> Selection:
    """A lens names the hunks that were there when it was made, so no later request can widen it."""
    if shown is None:
        return Selection(paths=[at.path], shown=at.worktree.shown(at.review))
    file = ShownFile("", False, tuple(Hunk(key, "text") for key in shown.split()))
    return Selection(paths=[at.path], shown=Shown({at.path: file}, [at.path]))
