"""Groups of mechanical changes."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from review_lsp.core.changes.diff import Edit
from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.versions import text_of
from review_lsp.core.groups import Group, Grouping, Place, title
from review_lsp.core.secrets import mask, masking_key
from review_lsp.core.text import split_lines
from review_lsp.review.listing.groups import list_groups, require_group, with_all_kept
from review_lsp.review.state.review import Review
from review_lsp.review.views.hunks import HunkView, PlaceView, hunk_views, line_numbers


class GroupPlaceView(PlaceView):
    source: PlaceView  # in a baseline; for code that moved, where it came from
    moved: str | None  # the name of the definition or file that moved
    hunks: list[HunkView]  # the edit; for code that moved, only what differs between its two ends


class GroupView(Struct):
    id: str
    kind: str
    title: str
    places: int
    paths: list[str]
    shown: list[GroupPlaceView]  # one example and all that moved or, on request, every place
    kept: list[PlaceView]  # where the old form still stands
    hunks: list[str]  # the ids of those that hold nothing but groups, this one among them


def group_views(review: Review, changes: Sequence[FileChange], *, reveal: bool = False) -> list[GroupView]:
    """None in a listing that holds accepted hunks too."""
    if any(hunk.accepted for change in changes for hunk in change.hunks):
        return []
    grouping = list_groups(review, changes)
    groups = with_all_kept(review, changes, grouping.groups)
    return [_group_view(review, changes, grouping, group, _examples(group), reveal) for group in groups]


def whole_group_view(review: Review, changes: Sequence[FileChange], key: str, *, reveal: bool = False) -> GroupView:
    """With every place."""
    grouping = list_groups(review, changes, [key])
    (group,) = with_all_kept(review, changes, [require_group(grouping, key)])
    return _group_view(review, changes, grouping, group, group.places, reveal)


def _examples(group: Group) -> list[Place]:
    example = group.example
    return [place for place in group.places if place.move or place is example]


def _group_view(
    review: Review,
    changes: Sequence[FileChange],
    grouping: Grouping,
    group: Group,
    shown: Sequence[Place],
    reveal: bool,
) -> GroupView:
    name, places = _masked_parts(review, changes, group, shown, reveal)
    return GroupView(
        group.id,
        group.kind,
        name,
        len(group.places),
        group.paths,
        places,
        [PlaceView(path, line + 1, line + 1) for path, line in group.kept],
        sorted(hunk for hunk, groups in grouping.explained.items() if group.id in groups),
    )


def _masked_parts(
    review: Review, changes: Sequence[FileChange], group: Group, shown: Sequence[Place], reveal: bool
) -> tuple[str, list[GroupPlaceView]]:
    """The group's title and places. They come from the cache, since they need both sides' bytes and masking."""
    paths = {path for place in shown for path in (place.source, place.path)}
    by_path = {change.path: change for change in changes if change.path in paths}
    name = title(group)

    def compute() -> tuple[str, list[GroupPlaceView]]:
        return name if reveal else mask(name), [_place_view(by_path, place, reveal) for place in shown]

    if reveal:
        return compute()  # revealed secrets stay out of the cache
    files = [change.digest for change in by_path.values()]
    inputs = name, shown, files, masking_key()
    return review.cache.get("group views", inputs, tuple[str, list[GroupPlaceView]], compute)


def _place_view(changes: Mapping[str, FileChange], place: Place, reveal: bool) -> GroupPlaceView:
    source, target = changes[place.source], changes[place.path]
    if place.move:
        moved, edits = place.move.name, place.move.differs
    elif place.renamed_from:
        moved, edits = place.renamed_from, ()
    else:
        moved, edits = None, (Edit(place.old, place.new),)
    hunks: tuple[Hunk, ...] = ()
    if edits:
        old, new = split_lines(text_of(source.old)), split_lines(text_of(target.new))
        hunks = tuple(
            Hunk("", "text", gone, came, b"".join(old[slice(*gone)]), b"".join(new[slice(*came)]))
            for gone, came in edits
        )
    return GroupPlaceView(
        place.path,
        *line_numbers(place.new),
        PlaceView(place.renamed_from or place.source, *line_numbers(place.old)),
        moved,
        hunk_views(FileChange(target.path, source.old_path, source.old, target.new, hunks), reveal=reveal)
        if hunks
        else [],
    )
