"""Which of a turn's changes answer which comment."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import structs

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.handover.batches import Item
from review_lsp.core.text import Span

AROUND = 3  # lines on each side of a comment, or of a place that the agent names, that still count
_PLACE = re.compile(r"(?P<path>[^\s`'\"(),;:|*]+)(?::L?(?P<first>\d{1,9})(?:[-\u2013]L?(?P<last>\d{1,9}))?)?")

Key = tuple[int, int]  # a hunk: the number of its file, and its number there


class Attribution:
    def __init__(self, changes: Sequence[FileChange], items: Mapping[str, Item]) -> None:
        self._changes, self._items = changes, items
        self._by_old_path = {change.old_path: number for number, change in enumerate(changes)}
        self._by_name: dict[str, list[int]] = {}
        for number, change in enumerate(changes):
            self._by_name.setdefault(change.path.rpartition("/")[2], []).append(number)
        self._named = {key: set(self._named_by(item)) for key, item in items.items()}
        on_lines = {key: self._within(item, 0) for key, item in items.items()}
        taken = {hunk for key, item in items.items() if item.span for hunk in on_lines[key]}
        named = set().union(*self._named.values())
        # A change that is only near a comment is not its answer if it lies on another's lines, or is named for another.
        self._here = {
            key: on_lines[key] | (self._within(item, AROUND) - taken - (named - self._named[key]))
            for key, item in items.items()
        }
        self._answers = named.union(*self._here.values())

    def here(self, key: str) -> list[FileChange]:
        """The changes at the comment's code. For a comment on the whole review, that is all of them."""
        return list(self._changes) if self._items[key].path is None else self._only(self._here[key])

    def elsewhere(self, key: str) -> list[FileChange]:
        """Those that the agent named for it or, if there are none, those in its file that answer no other comment."""
        if self._items[key].path is None:
            return []
        if self._named[key] or self._here[key]:
            return self._only(self._named[key] - self._here[key])
        return self._only({hunk for hunk, _each in self._hunks(self._items[key].path)} - self._answers)

    def of(self, key: str) -> list[FileChange]:
        """All that the turn changed for a comment."""
        if self._here[key] and self._items[key].path is not None:
            return self._only(self._here[key] | self._named[key])
        return self.here(key) or self.elsewhere(key)

    def is_claimed(self, key: str) -> bool:
        """Whether a change lies at the comment's code, or was named for it. Otherwise `of` is only a guess."""
        return bool(self._here[key] or self._named[key])

    def unasked(self) -> list[FileChange]:
        """The changes at no comment's code. The agent's word does not take a change off this list."""
        every = {(file, number) for file, change in enumerate(self._changes) for number in range(len(change.hunks))}
        return self._only(every.difference(*self._here.values()))

    def _hunks(self, path: str | None) -> Iterator[tuple[Key, Hunk]]:
        if path in self._by_old_path:
            file = self._by_old_path[path]
            yield from (((file, number), hunk) for number, hunk in enumerate(self._changes[file].hunks))

    def _within(self, item: Item, distance: int) -> set[Key]:
        if item.span is None:
            return {key for key, _hunk in self._hunks(item.path)}
        lines = Span(item.span.start - distance, item.span.end + distance)
        return {
            key
            for key, hunk in self._hunks(item.path)
            if (hunk.old.touches(lines) if hunk.kind == "text" else hunk.kind != "mode")
        }

    def _named_by(self, item: Item) -> Iterator[Key]:
        """The changes at the places in an outcome, such as cart.py:12-14, which count in the files after the turn."""
        for place in _PLACE.finditer(item.outcome.detail if item.outcome else ""):
            name = place["path"].removeprefix("./").rstrip(".")
            first = int(place["first"] or 0)
            lines = Span(first - 1 - AROUND, int(place["last"] or first) + AROUND)
            for file in self._by_name.get(name.rpartition("/")[2], ()):
                change = self._changes[file]
                is_this_file = f"/{change.path}".endswith(f"/{name}") or name.endswith(f"/{change.path}")
                if is_this_file and (first or change.old_path != item.path):  # its own file's name says nothing
                    for number, hunk in enumerate(change.hunks):
                        if not first or hunk.kind != "text" or hunk.new.touches(lines):
                            yield file, number

    def _only(self, keys: set[Key]) -> list[FileChange]:
        by_file: dict[int, list[Hunk]] = {}
        for file, number in sorted(keys):
            by_file.setdefault(file, []).append(self._changes[file].hunks[number])
        return [structs.replace(self._changes[file], hunks=tuple(hunks)) for file, hunks in by_file.items()]
