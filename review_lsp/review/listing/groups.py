"""The groups of mechanical changes in a review."""

from collections.abc import Collection, Sequence

from msgspec import structs

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import identity, text_of
from review_lsp.core.errors import StaleHunk
from review_lsp.core.groups import Group, Grouping, with_kept
from review_lsp.core.language import _
from review_lsp.git.search import files_with
from review_lsp.review.state.review import Review


def list_groups(review: Review, changes: Sequence[FileChange], wanted: Collection[str] = ()) -> Grouping:
    """`wanted` are ids from an earlier listing, which are found even if few of their places are left."""
    inputs = [
        (change.names, identity(change.old), identity(change.new), [hunk.id for hunk in change.hunks])
        for change in changes
    ]
    grouping = review.cache.get("groups", inputs, Grouping, lambda: _find(review, changes, ()))
    return grouping if all(map(grouping.find, wanted)) else _find(review, changes, wanted)


def _find(review: Review, changes: Sequence[FileChange], wanted: Collection[str]) -> Grouping:
    from review_lsp.core.groups.finding import find_groups  # a repeated listing does without

    return find_groups(changes, review.cache, wanted)


def require_group(grouping: Grouping, key: str) -> Group:
    if group := grouping.find(key):
        return group
    raise StaleHunk(_("No group has the id {id}.").format(id=key), hint=_("Look at the changes again."))


def with_all_kept(review: Review, changes: Sequence[FileChange], group: Group) -> Group:
    """The group, with the places that keep its old form in the files that have no hunks too."""
    if not group.old_form:
        return group
    sides = review.sides
    # Any other file is as in the base, so the search holds for as long as the base does.
    asked = (review.repository.root, sides.base.commit, sides.new, group.old_form)
    holders = review.cache.get(
        "files with text",
        asked,
        set[str],
        lambda: {*files_with(review.repository, sides.new, group.old_form), *sides.candidates()},
    )
    listed = {change.path for change in changes}
    differing = sides.current(sorted(sides.candidates() - listed))

    def search() -> Group:
        versions = sides.current(sorted(holders - listed)) | differing
        return with_kept(structs.replace(group, places=()), ((path, text_of(each)) for path, each in versions.items()))

    inputs = (
        asked,
        group.edits,
        group.callee,
        group.kept,
        sorted(holders - listed),
        [(path, identity(each)) for path, each in differing.items()],
    )
    return structs.replace(group, kept=review.cache.get("kept", inputs, Group, search).kept)
