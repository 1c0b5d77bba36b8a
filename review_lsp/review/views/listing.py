"""A whole listing."""

from collections.abc import Sequence

from msgspec import Struct, json
from msgspec.structs import replace

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.paths import as_typed
from review_lsp.review.listing.accepted_by import accepting_names
from review_lsp.review.state.review import Review
from review_lsp.review.views.groups import GroupView, group_views
from review_lsp.review.views.hunks import (
    EncodedFileView,
    FileView,
    encoded,
    encoded_file_views,
    file_views,
    since_look_views,
    with_names,
)


class DiffView(Struct):
    scope: str
    paths: Sequence[str]
    base: str
    groups: list[GroupView]
    files: list[EncodedFileView]


def diff_view(
    review: Review,
    changes: Sequence[FileChange],
    paths: Sequence[str] = (),
    *,
    reveal: bool = False,
    for_person: bool = False,
) -> DiffView:
    files = list(map(encoded, file_views(changes, reveal=True))) if reveal else encoded_file_views(review, changes)
    names = accepting_names(review, changes) if for_person else {}
    news = since_look_views(review, changes, reveal=reveal)
    for at, change in enumerate(changes):
        if names or change.path in news:
            file = with_names(json.decode(files[at], type=FileView), names)
            files[at] = encoded(replace(file, since_look=news.get(change.path, [])))
    groups = group_views(review, changes, reveal=reveal)
    return DiffView(str(review.scope), as_typed(review.narrowed(paths)), review.sides.base.commit, groups, files)
