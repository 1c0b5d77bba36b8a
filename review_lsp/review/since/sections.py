"""Laying a comparison's hunks over today's files and the review's own hunks."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec import structs

from review_lsp.core.actors import Actor
from review_lsp.core.changes.diff import Edit, diff
from review_lsp.core.changes.hunks import FileChange, Hunk, hunk_id
from review_lsp.core.changes.merge import follow
from review_lsp.core.changes.versions import text_of
from review_lsp.core.text import Span
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.looks import catch_up, keep_first_looks, not_shown_yet, since_last_look
from review_lsp.review.listing.order import in_reading_order
from review_lsp.review.listing.seen import has_changed_since_shown, mark_hunks_seen, mark_seen, unseen_hunks
from review_lsp.review.since.comparisons import chapters
from review_lsp.review.state.review import Review


class Section(NamedTuple):
    """A hunk of the comparison."""

    id: str  # the review's hunk's, if it is exactly that
    hunk: Hunk
    span: Span  # today's lines
    is_current: bool  # they have not changed again
    holders: list[Hunk]  # the unreviewed hunks that it lies in

    @property
    def is_exact(self) -> bool:
        return any(holder.id == self.id for holder in self.holders)

    def accepted_by(self, names: Mapping[str, list[str]]) -> list[str]:
        """Those who accepted every hunk that it lies in. `names` are by hunk."""
        each = [names.get(holder.id, []) for holder in self.holders if self.is_current]
        return [name for name in each[0] if all(name in others for others in each)] if each else []


class ShownFile:
    def __init__(self, shown: FileChange, today: FileChange) -> None:
        self.shown = shown
        self.today = today

    @cached_property
    def _drift(self) -> list[Edit]:
        return [] if self.shown.new == self.today.new else diff(text_of(self.shown.new), text_of(self.today.new))

    def locate(self, span: Span) -> tuple[Span, bool]:
        """Where lines of the comparison's new side are today, and whether they are still the same."""
        return follow(self._drift, span), not any(_cuts_into(edit.old, span) for edit in self._drift)

    def with_review_ids(self) -> FileChange:
        """Only a hunk that is in the review just as it is here has an id."""
        hunks = (structs.replace(each.hunk, id=each.id if each.is_exact else "") for each in self.sections)
        return structs.replace(self.shown, hunks=tuple(hunks))

    @cached_property
    def sections(self) -> list[Section]:
        twins = {_content(hunk, hunk.new): hunk for hunk in self.today.hunks}
        sections = []
        for hunk in self.shown.hunks:
            span, is_current = self.locate(hunk.new)
            if hunk.kind != "text":  # it stands for a whole version
                is_current = self.shown.new == self.today.new
            if is_current and (twin := twins.get(_content(hunk, span))):
                sections.append(Section(twin.id, hunk, span, True, [twin]))
                continue
            holders = [each for each in self.today.hunks if each.kind == hunk.kind and each.new.touches(span)]
            name = "\0".join([self.today.path, str(span), *(each.id for each in holders)])
            sections.append(Section(hunk_id(name, hunk.removed, hunk.added), hunk, span, is_current, holders))
        return sections


def _cuts_into(edited: Span, span: Span) -> bool:
    if span.start == span.end:
        return edited.touches(span)
    return edited.start < span.end and span.start < edited.end


def _content(hunk: Hunk, span: Span) -> tuple[object, ...]:
    return hunk.kind, span, hunk.removed, hunk.added


class ShownChapter(NamedTuple):
    title: str
    note: str
    files: list[ShownFile]


class Comparison(NamedTuple):
    since: str
    chapters: list[ShownChapter]

    @property
    def files(self) -> list[ShownFile]:
        return [file for chapter in self.chapters for file in chapter.files]

    @property
    def today(self) -> list[FileChange]:
        """The unreviewed changes of its files."""
        return list({file.today.path: file.today for file in self.files if file.today.hunks}.values())


def compare_since(review: Review, since: str, paths: Sequence[str] = ()) -> Comparison:
    unreviewed = in_reading_order(review, list_changes(review, paths), paths)
    found = chapters(review, since, unreviewed, review.narrowed(paths))
    today = {change.path: change for change in unreviewed}
    others = {change.path for chapter in found for change in chapter.changes} - today.keys()
    today |= {path: FileChange(path, path, now, now, ()) for path, now in review.sides.current(others).items()}
    shown = [
        ShownChapter(title, note, [ShownFile(change, today[change.path]) for change in changes])
        for changes, title, note in found
    ]
    return Comparison(since.strip().lower(), shown)


def mark_shown(review: Review, actor: Actor, comparison: Comparison, only: Collection[str] | None = None) -> None:
    """A hunk now counts as seen if it was shown whole, or all was shown that changed in it after it was last seen.

    `only` are the ids of the sections that were drawn, if not all were.
    """
    today = comparison.today
    drawn: list[tuple[str, Section]] = []
    hidden: list[tuple[str, Section]] = []
    for file in comparison.files:
        for section in file.sections:
            is_drawn = section.is_current and (only is None or section.id in only)
            (drawn if is_drawn else hidden).append((file.today.path, section))
    ids = {section.id for _path, section in drawn if section.is_exact}
    if comparison.since == "look":  # by definition it leaves nothing out
        ids |= _holders(drawn) - _holders(hidden)
        keep_first_looks(review, actor, today)
    else:
        ids |= _explained(review, today, drawn)
    unseen = unseen_hunks(review, today)
    whole = {change.path for change in today if all(hunk.id in ids for hunk in unseen[change.path])}
    mark_seen(review, actor, [change for change in today if change.path in whole])
    mark_hunks_seen(review, actor, [change for change in today if change.path not in whole], ids)


def mark_scrolled(review: Review, actor: Actor, comparison: Comparison, shown: Collection[str]) -> None:
    """As `mark_shown`, screen by screen. A file's earlier screens must not become the look before this one."""
    files = [file.today for file in comparison.files if any(section.id in shown for section in file.sections)]
    same = [change for change in files if not has_changed_since_shown(review, change)]
    news, unshown = since_last_look(review, same), not_shown_yet(review, same)
    mark_shown(review, actor, comparison, shown)
    if comparison.since != "look" and not actor.is_agent:
        catch_up(review, actor, [each for each in same if news.get(each.path) == unshown.get(each.path)])


def _holders(sections: Sequence[tuple[str, Section]]) -> set[str]:
    return {holder.id for _path, section in sections for holder in section.holders}


def _explained(review: Review, today: Sequence[FileChange], drawn: Sequence[tuple[str, Section]]) -> set[str]:
    shown = {(path, _content(section.hunk, section.span)) for path, section in drawn}
    news = not_shown_yet(review, today)
    rest = [ShownFile(news[change.path], change) for change in today if change.path in news]
    sections = [(file.today.path, section) for file in rest for section in file.sections]
    hidden = [
        (path, section) for path, section in sections if (path, _content(section.hunk, section.span)) not in shown
    ]
    return _holders(sections) - _holders(hidden)
