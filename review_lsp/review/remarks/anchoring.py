"""Anchoring to what the author sees, and placing anchors in today's files."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from msgspec import Struct, msgpack, structs

from review_lsp.core.anchors import Location, Neighbour, Placement, place
from review_lsp.core.changes.diff import diff
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.merge import follow
from review_lsp.core.changes.versions import Version, identity, text_of
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, ngettext
from review_lsp.core.remarks.comments import Anchor, Comment
from review_lsp.core.remarks.findings import Side
from review_lsp.core.secrets import is_secret_file, mask, masked_lines, plain_lines, suspects, values_of
from review_lsp.core.text import Span, count_lines, digest, split_lines
from review_lsp.git.trees import WORKTREE
from review_lsp.review.listing.changes import UNTRACKED_LIMIT, file_change, list_changes
from review_lsp.review.listing.groups import list_groups
from review_lsp.review.listing.masking import local_values
from review_lsp.review.state.review import Review
from review_lsp.store import texts

_lines_of = lru_cache(maxsize=32)(split_lines)  # many comments share one text


class Placed(Struct, frozen=True):
    placement: Placement  # on the anchor's own side
    shown_at: Span  # in the current text; empty where removed lines were


class _Question(NamedTuple):
    """Where are these spans of the text `origin`, now that `path` holds `now`?"""

    path: str
    origin: str
    base: str
    spans: list[Span | None]
    now: bytes | None


class _Answer(NamedTuple):
    placements: list[Placement]
    searched: str  # the digest of the other files, if they were needed


class _Neighbours:
    """The files that changed since a base: code that left its file can only be in one of them."""

    def __init__(self, review: Review, nearby: Collection[str] | None) -> None:
        self._review = review
        self._nearby = nearby
        self.since = cache(self._read)
        self.digest = cache(self._digest)

    def _read(self, base: str) -> list[Neighbour]:
        if self._nearby is not None and not self._nearby:
            return []
        own, sides = self._review.sides, self._review.sides.since(base)
        if self._nearby:
            paths = set(self._nearby)
        else:
            paths = sides.candidates() | own.candidates()
            if len(own.untracked) > UNTRACKED_LIMIT:
                paths -= own.untracked | sides.untracked
        old, new = sides.old(paths), sides.current(paths)
        return [Neighbour(p, old[p], now) for p in sorted(paths) if (now := new[p]) and now.is_text and old[p] != now]

    def _digest(self, base: str) -> str:
        return digest(msgpack.encode([(path, identity(old), identity(new)) for path, old, new in self.since(base)]))


def side_text(
    review: Review, path: str, side: Side, text: bytes | None = None, *, nearby: Collection[str] | None = None
) -> bytes | None:
    """The text that lines of this side count in; `text` is what an editor shows of the new one."""
    if side == "old":
        change = file_change(review, path, nearby=nearby)
        version = change.old if change.old or change.new else review.baselines.pairs([path])[path].baseline
        return _lines(version)
    version = review.sides.current([path])[path]
    return text if text is not None else _lines(version)


def _lines(version: Version | None) -> bytes | None:
    return text_of(version) if version else None


def anchor_at(review: Review, path: str, span: Span | None, side: Side, seen: bytes | None) -> Anchor:
    """Call it in the transaction that stores the anchor. `seen` is the side's text, or None if there is no file."""
    seen = require_lines(path, span, side, seen)
    sides, now = review.sides, time.time_ns()
    is_current = side == "new" and sides.new == WORKTREE and review.text_on_disk(path) == seen
    is_new = not sides.entries(sides.base.commit, [path])[path]
    former = file_change(review, path).old_path if is_new else path
    origin = texts.put(review.store, seen)
    return Anchor(
        path, origin, span, side, sides.base.commit, now if is_current else 0, "" if former == path else former
    )


def anchor_in_commit(review: Review, commit: str, path: str, span: Span | None, side: Side) -> Anchor | None:
    """For what someone else saw in a commit that this repository has. None if it has no such file or lines."""
    seen = _lines(review.sides.versions(commit, [path])[path])
    if seen is None or (span and not 0 <= span.start < span.end <= count_lines(seen)):
        return None
    return Anchor(path, texts.put(review.store, seen), span, side, commit)


def anchor_on_excerpt(review: Review, path: str, lines: Sequence[str], side: Side) -> Anchor:
    """For when only the commented lines are known. With no lines, it is on the whole file."""
    origin = texts.put(review.store, "".join(f"{line}\n" for line in lines).encode(errors="replace"))
    return Anchor(path, origin, Span(0, len(lines)) if lines else None, side, review.sides.base.commit)


def require_lines(path: str, span: Span | None, side: Side, seen: bytes | None) -> bytes:
    if seen is None:
        raise ReviewError(
            (_("{path} did not exist before this change.") if side == "old" else _("There is no file {path}.")).format(
                path=path or "."
            ),
            hint=_("Check the path. Removed lines are on the old side (--old)."),
        )
    count = len(_lines_of(seen))
    if span and not 0 <= span.start < span.end <= max(count, 1):
        if not seen:
            raise ReviewError(
                _("{path} is empty, binary or too large to have lines.").format(path=path),
                hint=_("Comment on the whole file."),
            )
        raise ReviewError(
            ngettext(
                "{path} has {count} line, so there is no line {line}.",
                "{path} has {count} lines, so there is no line {line}.",
                count,
            ).format(path=path, count=count, line=span.start + 1 if span.start < 0 else span.end),
            hint=_("Choose a line in the file, or comment on the whole file."),
        )
    return seen


def excerpt(review: Review, anchor: Anchor, *, reveal: bool = False) -> list[str]:
    """The lines as the author saw them."""
    if anchor.span is None:
        return []
    seen = texts.recent(review.store, anchor.origin)
    part = b"".join(_lines_of(seen)[slice(*anchor.span)])
    if reveal or not (is_secret_file(*anchor.names) or suspects([part])):
        return plain_lines(part)
    return masked_lines(seen, anchor.names, anchor.span)


def masked_words(review: Review, comment: Comment) -> Comment:
    """With no secret in its text or its replies. On a secret file, that includes the file's values, old and new."""
    values = local_values(review) | secret_values_near(review, comment.anchor)
    replies = tuple(structs.replace(reply, text=mask(reply.text, values)) for reply in comment.replies)
    return structs.replace(comment, text=mask(comment.text, values), replies=replies)


def secret_values_near(review: Review, anchor: Anchor | None) -> set[bytes]:
    """The values, old and new, of the file that the anchor is in, if that is a secret file."""
    if not (anchor and is_secret_file(*anchor.names)):
        return set()
    seen, now = texts.recent(review.store, anchor.origin), side_text(review, anchor.path, "new")
    return values_of(anchor.names, seen, now or b"")


def place_anchors(
    review: Review,
    anchors: Sequence[Anchor],
    shown: Mapping[str, bytes] | None = None,
    *,
    nearby: Collection[str] | None = None,
) -> list[Placed]:
    """Where each anchor is today. `shown` gives the text of files as an editor shows them.

    Code that left its file is looked for in the files `nearby`, or by default in every changed file.
    """
    neighbours = _Neighbours(review, nearby)
    groups: dict[tuple[str, str, Side, str], list[int]] = defaultdict(list)
    for number, anchor in enumerate(anchors):
        groups[anchor.path, anchor.origin, anchor.side, anchor.base].append(number)
    today = review.sides.current({path for path, *_rest in groups})
    now = {path: _lines(version) for path, version in today.items()} | dict(shown or {})
    placed: dict[int, Placed] = {}
    questions = {}
    for (path, name, side, base), numbers in groups.items():
        spans = [anchors[number].span for number in numbers]
        if side == "old":
            change = file_change(review, path, (shown or {}).get(path), nearby=nearby)
            results = _place_removed(path, texts.recent(review.store, name), spans, change)
            placed.update(zip(numbers, results, strict=True))
        else:
            questions[tuple(numbers)] = _Question(path, name, base, spans, now[path])
    for asked, placements in zip(questions, _place_cached(review, [*questions.values()], neighbours), strict=True):
        placed.update(zip(asked, (Placed(each, each.location.span) for each in placements), strict=True))
    results = [
        _confirmed(review, anchor, placed[number], now[anchor.path], neighbours)
        for number, anchor in enumerate(anchors)
    ]
    return results if shown or nearby is not None else _with_moves(review, anchors, results)


def _is_lost_or_guessed(anchor: Anchor, placement: Placement) -> bool:
    return placement.state == "outdated" or (placement.state == "edited" and placement.location.path != anchor.path)


def _with_moves(review: Review, anchors: Sequence[Anchor], results: list[Placed]) -> list[Placed]:
    """Code that was moved, renamed and laid out anew may share no line with its origin, but groups know it."""
    lost = {
        number: anchor
        for number, anchor in enumerate(anchors)
        if anchor.side == "new" and _is_lost_or_guessed(anchor, results[number].placement)
    }
    changes = list_changes(review) if lost else []
    if not changes or not (grouping := list_groups(review, changes)).moves:
        return results
    from review_lsp.core.groups.following import follow_move

    baselines = {path: text_of(change.old) for change in changes for path in change.names}
    for number, anchor in lost.items():
        if anchor.span and anchor.path in baselines:
            (old,) = place(
                anchor.path, texts.recent(review.store, anchor.origin), [anchor.span], baselines[anchor.path], list
            )
            if old.state == "exact" and (found := follow_move(grouping, changes, *old.location)):
                results[number] = Placed(Placement("edited", Location(*found)), found[1])
    return results


def _confirmed(review: Review, anchor: Anchor, placed: Placed, now: bytes | None, neighbours: _Neighbours) -> Placed:
    """Check a placement in another file: that file may have held the same code before the anchor was made."""
    placement, barred = placed.placement, set[str]()
    if now is not None and placement.location.path == anchor.path and not placement.candidates:
        return placed
    unsaved = review.editor.unsaved() if review.editor else {}

    def again(path: str, text: bytes | None, others: Callable[[], Sequence[Neighbour]]) -> Placement:
        return _place(path, texts.recent(review.store, anchor.origin), [anchor.span], text, others)[0]

    def not_barred() -> list[Neighbour]:
        return [neighbour for neighbour in neighbours.since(anchor.base) if neighbour.path not in barred]

    # A file that was not written since the anchor was made holds a look-alike, not the moved code.
    while anchor.time and review.sides.new == WORKTREE:
        others = {path for path, _span in (placement.location, *placement.candidates)} - {anchor.path, *unsaved}
        if not (idle := {path for path in others if review.files.is_untouched(path, anchor.time, anchor.path)}):
            break
        barred.update(idle)
        placement = again(anchor.path, now, not_barred)
    # After a rename is undone the file is unchanged, so it is not among the neighbours.
    if now is None and anchor.former and anchor.side == "new" and placement.state == "outdated":
        back = _lines(review.sides.current([anchor.former])[anchor.former])
        placement = placement if back is None else again(anchor.former, back, list)
    return placed if placement is placed.placement else Placed(placement, placement.location.span)


def _place_cached(review: Review, questions: Sequence[_Question], neighbours: _Neighbours) -> list[list[Placement]]:
    """A placement holds while its own file stays the same, and also the other files if it searched them."""

    def answer(number: int) -> _Answer:
        path, origin, base, spans, now = questions[number]
        searched = ""

        def search() -> list[Neighbour]:
            nonlocal searched
            searched = neighbours.digest(base)
            return neighbours.since(base)

        placements = _place(path, texts.recent(review.store, origin), spans, now, search)
        return _Answer(placements, searched)

    # Sorted by base, since the index of one base's neighbours is dropped for the next.
    inputs = {
        number: (path, origin, spans, None if now is None else digest(now))
        for number, (path, origin, _base, spans, now) in sorted(enumerate(questions), key=lambda pair: pair[1].base)
    }
    answers = review.cache.get_many("placements", inputs, _Answer, answer)
    stale = {
        number: (inputs[number], today)
        for number, known in answers.items()
        if known.searched and known.searched != (today := neighbours.digest(questions[number].base))
    }
    answers |= review.cache.get_many("placements among neighbours", stale, _Answer, answer)
    return [answers[number].placements for number in range(len(questions))]


def _place(
    path: str, origin: bytes, spans: list[Span | None], now: bytes | None, neighbours: Callable[[], Sequence[Neighbour]]
) -> list[Placement]:
    """A comment on a whole file stays there while the file exists, and follows its text when it is gone."""
    whole = Span(0, count_lines(origin))
    asked = [span or whole for span in spans if whole.end and (span or now is None)]
    found = dict(zip(asked, place(path, origin, asked, now, neighbours), strict=True)) if asked else {}
    at_top = Placement("outdated" if now is None else "exact", Location(path, Span(0, 0)))
    moved = found.get(whole, at_top) if now is None else at_top
    here, *others = (Location(each.path, Span(0, 0)) for each in (moved.location, *moved.candidates))
    file = Placement(moved.state, here, tuple(others))
    return [found.get(span, at_top) if span else file for span in spans]


def _place_removed(path: str, origin: bytes, spans: list[Span | None], change: FileChange) -> list[Placed]:
    old = _lines(change.old)
    edits = change.edits or diff(old or b"", text_of(change.new))
    return [Placed(p, follow(edits, p.location.span)) for p in _place(path, origin, spans, old, list)]
