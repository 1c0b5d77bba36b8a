"""A whole listing."""

from collections.abc import Sequence

from msgspec import Struct

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.paths import as_typed
from review_lsp.review.state.review import Review
from review_lsp.review.views.groups import GroupView, group_views
from review_lsp.review.views.hunks import FileView, cached_file_views, since_look_views, with_accepted_by


class DiffView(Struct):
    scope: str
    paths: Sequence[str]
    base: str
    groups: list[GroupView]
    files: list[FileView]


def diff_view(
    review: Review,
    changes: Sequence[FileChange],
    paths: Sequence[str] = (),
    *,
    reveal: bool = False,
    for_person: bool = False,
) -> DiffView:
    files, groups = cached_file_views(review, changes, reveal=reveal), group_views(review, changes, reveal=reveal)
    files = with_accepted_by(review, changes, files) if for_person else files
    news = since_look_views(review, changes, reveal=reveal)
    for file in files:
        file.since_look = news.get(file.path, [])
    return DiffView(str(review.scope), as_typed(review.narrowed(paths)), review.sides.base.commit, groups, files)
