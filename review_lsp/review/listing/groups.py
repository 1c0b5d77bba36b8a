"""The groups of mechanical changes in a review."""

from collections.abc import Collection, Sequence

from msgspec import structs

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import identity, text_of
from review_lsp.core.errors import StaleHunk
from review_lsp.core.groups import Group, Grouping, Line, with_kept
from review_lsp.core.language import _
from review_lsp.git.search import files_with
from review_lsp.review.state.review import Review


def list_groups(review: Review, changes: Sequence[FileChange], wanted: Collection[str] = ()) -> Grouping:
    """`wanted` are ids from an earlier listing, which are found even if few of their places are left."""
    inputs = [change.digest for change in changes]
    grouping = review.cache.get("groups", inputs, Grouping, lambda: _find(review, changes, ()))
    return grouping if all(map(grouping.find, wanted)) else _find(review, changes, wanted)


def _find(review: Review, changes: Sequence[FileChange], wanted: Collection[str]) -> Grouping:
    from review_lsp.core.groups.finding import find_groups  # a repeated listing does without

    return find_groups(changes, review.cache, wanted)


def require_group(grouping: Grouping, key: str) -> Group:
    if group := grouping.find(key):
        return group
    raise StaleHunk(_("No group has the id {id}.").format(id=key), hint=_("Look at the changes again."))


def with_all_kept(review: Review, changes: Sequence[FileChange], groups: Sequence[Group]) -> list[Group]:
    """The groups, with the places that keep their old forms in the files that have no hunks too."""
    repeats = {group.id: group for group in groups if group.old_form}
    if not repeats:
        return list(groups)
    sides = review.sides

    def search(ids: list[str]) -> dict[str, set[str]]:  # once for all, since git reads every file
        found = files_with(review.repository, sides.new, {repeats[id].old_form for id in ids})
        paths = {*found, *sides.candidates()}
        return dict.fromkeys(ids, paths)

    # Any other file is as in the base, so the search holds for as long as the base does.
    asked = {id: (review.repository.root, sides.base.commit, sides.new, each.old_form) for id, each in repeats.items()}
    holders = review.cache.get_batch("files with text", asked, set[str], search)
    listed = {change.path for change in changes}
    differing = sides.current(sorted(sides.candidates() - listed))

    def find(ids: list[str]) -> dict[str, tuple[Line, ...]]:
        versions = sides.current(sorted(set().union(*(holders[id] for id in ids)) - listed)) | differing
        texts = [(path, text_of(version)) for path, version in versions.items()]
        return {id: with_kept(repeats[id], texts).kept for id in ids}

    state = [(path, identity(version)) for path, version in differing.items()]
    inputs = {
        id: (asked[id], group.edits, group.kept, sorted(holders[id] - listed), state) for id, group in repeats.items()
    }
    kept = review.cache.get_batch("kept", inputs, tuple[Line, ...], find)
    return [structs.replace(group, kept=kept.get(group.id, ())) for group in groups]
