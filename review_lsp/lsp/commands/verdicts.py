"""Accept, reject, approve, undo."""

from review_lsp.core.changes.hunks import Hunk
from review_lsp.core.changes.shown import Shown, ShownFile
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _, ngettext
from review_lsp.lsp.calls import Place
from review_lsp.lsp.commands.declaring import command
from review_lsp.lsp.wire import Range
from review_lsp.review.verdicts import accepting, journal, rejecting
from review_lsp.review.verdicts.choices import Choice
from review_lsp.review.verdicts.journal import Outcome


@command()
def accept(at: Place, *, id: str = "", range: Range | None = None) -> Outcome:
    """Accept the hunk `id`, or the hunks in `range`."""
    return accepting.accept(at.review, _hunks(at, id, range))


@command()
def reject(at: Place, *, id: str = "", range: Range | None = None, reason: str = "") -> Outcome:
    """Reject them."""
    return rejecting.reject(at.review, _hunks(at, id, range), reason)


@command("uri")
def accept_file(at: Place, *, shown: str | None = None) -> Outcome:
    """Accept what was shown of a file or folder. `shown` comes from a lens or a FileState."""
    return accepting.accept(at.review, _whole(at, shown))


@command("uri")
def reject_file(at: Place, *, shown: str | None = None, reason: str = "") -> Outcome:
    """Reject it, except the hunks that have comments."""
    return rejecting.reject(at.review, _whole(at, shown), reason)


@command()
def approve(at: Place, *, note: str = "") -> Outcome:
    """Accept everything that was shown. With no listing, that includes unopened files that have not been written since
    the person was last shown a new file or hunk."""
    shown, looked = at.worktree.shown(at.review), at.worktree.looked
    if shown.covered:
        return accepting.approve(at.review, shown, note)
    unopened = [change.path for change in at.overview().changes if change.path not in shown.files]
    late = [path for path in unopened if looked and at.review.files.written_at(path) > looked]
    outcome = accepting.approve(at.review, Shown(shown.files, late), note)
    if not (count := len(unopened) - len(late)):
        return outcome
    words = ngettext(
        "That includes {count} file that you had not opened; undo takes it back.",
        "That includes {count} files that you had not opened; undo takes it back.",
        count,
    )
    return Outcome(outcome.message, (*outcome.notes, words.format(count=count)))


@command()
def undo(at: Place, *, skip: bool = False) -> Outcome:
    """Take back the last action or, with `skip`, pass over it."""
    return journal.undo(at.review, skip=skip)


@command()
def redo(at: Place) -> Outcome:
    """Do it again."""
    return journal.redo(at.review)


def _hunks(at: Place, key: str, selected: Range | None) -> Choice:
    if key:
        return Choice([key], file=None if at.is_folder else at.path)
    if selected is None:
        raise BadInput(_("No hunk is named."), hint=_("Give `id`, or `uri` and `range`."))
    picture = at.picture()
    lines = picture.page.span(selected)
    if not (hunks := picture.hunks_at(lines)):
        raise ReviewError(_("There is no unreviewed hunk here."), hint=_("Go to the next hunk."))
    return Choice([hunk.id for hunk in hunks], file=at.path)


def _whole(at: Place, shown: str | None) -> Choice:
    """A lens names the hunks that were there when it was made, so no later request can widen it."""
    if shown is None:
        return Choice(paths=[at.path], shown=at.worktree.shown(at.review))
    file = ShownFile("", False, tuple(Hunk(key, "text") for key in shown.split()))
    return Choice(paths=[at.path], shown=Shown({at.path: file}, [at.path]))
