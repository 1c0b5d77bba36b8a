"""From what the person pointed at to the hunks that it means now."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple, NewType

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.parts import Verdict
from review_lsp.core.changes.seen import SeenFile
from review_lsp.core.errors import BadInput, ReviewError, StaleHunk
from review_lsp.core.language import _, ngettext
from review_lsp.core.paths import parents, within
from review_lsp.review.listing.changes import file_change, list_changes, require_known
from review_lsp.review.listing.seen import last_seen
from review_lsp.review.state.review import Review
from review_lsp.review.verdicts.parts import Lines, pick_groups, pick_lines
from review_lsp.store import seen

FEW = 5


class Selection(NamedTuple):
    ids: Sequence[str] = ()  # single hunks, and groups
    paths: Sequence[str] = ()  # whole files and folders, as far as the person has seen them
    file: str | None = None  # where the ids are, if that is known: it saves listing the tree
    unseen: bool = False  # the paths cover what was not seen too
    confirmed: Collection[str] | None = None  # the paths cover exactly these hunks, which a lens or a question named
    lines: Sequence[Lines] = ()
    parts: Sequence[FileChange] = ()  # planned by a caller that holds the worktree's lock


WholeFile = NewType("WholeFile", Selection)  # of the file or folder that a command was given on


class Picked(NamedTuple):
    change: FileChange
    named: list[Hunk]  # by id
    covered: SeenFile | None  # what a verdict on the whole file covers, if one was asked for


def coverage(review: Review, selection: Selection, changes: Sequence[FileChange]) -> dict[str, SeenFile]:
    """For each of these files, what a verdict on all of it covers."""
    if selection.confirmed is not None:
        ids = set(selection.confirmed)
        return {
            change.path: SeenFile(hunks=tuple(hunk for hunk in change.hunks if hunk.id in ids)) for change in changes
        }
    if selection.unseen:
        return {change.path: SeenFile(hunks=change.hunks) for change in changes}
    return last_seen(review, changes, named=selection.paths)


def pick(review: Review, selection: Selection, verdict: Verdict) -> tuple[list[Picked], list[str]]:
    """What a verdict is on, and notes on what it leaves out."""
    parts = [*pick_lines(review, selection.lines, verdict), *selection.parts]
    notes: list[str] = []
    changes = [] if selection.paths else [file_change(review, path) for path in _likely_files(review, selection)]
    if selection.paths or not set(selection.ids) <= {hunk.id for change in changes for hunk in change.hunks}:
        changes = list_changes(review, () if selection.ids else selection.paths)
        if selection.ids and review.paths:  # an id may come from a listing of other paths than the remembered ones
            changes = list_changes(review, [""])
    ids, paths = set(selection.ids), set(selection.paths)
    if others := ids.difference(hunk.id for change in changes for hunk in change.hunks):
        of_groups, notes = pick_groups(review, others, verdict)
        parts, ids = parts + of_groups, ids - others
    whole = [change for change in changes if paths and (within(change.path, paths) or within(change.old_path, paths))]
    covered = coverage(review, selection, whole) if whole else {}
    picked = []
    for change in changes:
        named = [hunk for hunk in change.hunks if hunk.id in ids]
        if named or change.path in covered:
            picked.append(Picked(change, named, covered.get(change.path)))

    found = Counter(hunk.id for one in picked for hunk in one.named)
    # A file keeps its ids through a rename, so a copy of it at the old path can come to share one.
    if shared := [key for key, count in found.items() if count > 1]:
        raise ReviewError(
            _("Two files have a hunk with the id {id}.").format(id=min(shared)), hint=_("Name the file instead.")
        )
    changed = {path for one in picked for path in (one.change.path, one.change.old_path)}
    if idle := sorted(paths - changed - {folder for path in changed for folder in (*parents(path), "")}):
        require_known(review, idle[:1])
        raise ReviewError(
            _("Nothing is left to review in {path}.").format(path=idle[0] or review.repository.root),
            hint=_("Look at the changes again."),
        )
    return picked + _apart(parts, picked), notes


def _apart(parts: Sequence[FileChange], picked: Sequence[Picked]) -> list[Picked]:
    """Each part has a baseline or a text of its own, so it cannot be combined with anything else in its file."""
    paths = Counter([*(part.path for part in parts), *(one.change.path for one in picked)])
    if mixed := [path for path, count in paths.items() if count > 1]:
        raise BadInput(
            _("Hunks, lines and groups of {path} cannot be mixed in one command.").format(path=mixed[0]),
            hint=_("Give them one after another."),
        )
    return [Picked(part, list(part.hunks), None) for part in parts]


def _likely_files(review: Review, selection: Selection) -> list[str]:
    """Where the ids were shown. For a few files, looking there is quicker than listing the tree."""
    if selection.file:
        return [selection.file]
    if not 0 < len(selection.ids) <= FEW:
        return []
    return seen.paths_with(review.store, review.id, selection.ids)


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
        "{count} hunk that you have not seen stays unreviewed.",
        "{count} hunks that you have not seen stay unreviewed.",
        count,
    )
    return (message.format(count=count),) if count else ()


def changed_since_shown() -> StaleHunk:
    return StaleHunk(_("All of that changed after you looked."), hint=_("Look at the changes again."))


def nothing_seen(count: int) -> StaleHunk:
    message = ngettext(
        "{count} hunk there is unseen, or changed after you looked.",
        "{count} hunks there are unseen, or changed after you looked.",
        count,
    )
    return StaleHunk(message.format(count=count), hint=_("Look at the changes first, or ask for the unseen ones too."))
