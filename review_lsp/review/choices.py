"""From what the person pointed at to the hunks that it means now."""

from collections.abc import Sequence
from typing import NamedTuple

from review_lsp.core.errors import ReviewError, StaleHunk
from review_lsp.core.hunks import FileChange, Hunk
from review_lsp.core.language import _, ngettext
from review_lsp.core.paths import within
from review_lsp.core.shown import Shown
from review_lsp.review.changes import file_change, list_changes
from review_lsp.review.context import Review


class Choice(NamedTuple):
    ids: Sequence[str] = ()  # single hunks
    paths: Sequence[str] = ()  # whole files and folders
    shown: Shown | None = None  # what the person has seen of them
    file: str | None = None  # where the ids are, if that is known: it saves listing the tree


class Picked(NamedTuple):
    change: FileChange
    named: list[Hunk]  # by id
    whole: bool  # the file was named


def pick(review: Review, choice: Choice) -> list[Picked]:
    changes = [file_change(review, choice.file)] if choice.file and not choice.paths else []
    if choice.paths or not set(choice.ids) <= {hunk.id for change in changes for hunk in change.hunks}:
        changes = list_changes(review, () if choice.ids else choice.paths)
        if choice.ids and review.paths:  # an id may come from a listing of other paths than the remembered ones
            changes = list_changes(review, [""])
    ids = set(choice.ids)
    picked = []
    for change in changes:
        named = [hunk for hunk in change.hunks if hunk.id in ids]
        whole = bool(choice.paths) and (within(change.path, choice.paths) or within(change.old_path, choice.paths))
        if named or whole:
            picked.append(Picked(change, named, whole))
    if missing := ids.difference(hunk.id for one in picked for hunk in one.named):
        raise StaleHunk(
            _("No unreviewed hunk has the id {id}: it has changed or been decided since it was shown.").format(
                id=min(missing)
            ),
            hint=_("Look at the changes again."),
        )
    for path in choice.paths:
        if not any(within(one.change.path, [path]) or within(one.change.old_path, [path]) for one in picked):
            raise ReviewError(
                _("Nothing is left to review in {path}.").format(path=path or "."), hint=_("Look at the changes again.")
            )
    return picked


def describe(decided: Sequence[tuple[FileChange, Sequence[Hunk]]]) -> str:
    """Such as "2 hunks in cart.py"."""
    count = sum(len(hunks) for _change, hunks in decided)
    if len(decided) == 1:
        return ngettext("{count} hunk in {path}", "{count} hunks in {path}", count).format(
            count=count, path=decided[0][0].path
        )
    return _("{count} hunks in {files} files").format(count=count, files=len(decided))


def unseen_note(count: int) -> tuple[str, ...]:
    message = ngettext(
        "{count} hunk changed after you looked, and stays unreviewed.",
        "{count} hunks changed after you looked, and stay unreviewed.",
        count,
    )
    return (message.format(count=count),) if count else ()


def changed_since_shown() -> StaleHunk:
    return StaleHunk(_("All of that changed after you looked."), hint=_("Look at the changes again."))
