"""Searching the changed lines."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from markupsafe import Markup
from msgspec import Struct
from starlette.responses import Response

from review_lsp.core.changes.hunks import FileChange
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.masking import hunk_lines
from review_lsp.web.colours import paint
from review_lsp.web.requests import PageRequest

MOST_MATCHES = 200
BEFORE, AFTER = 16, 120  # characters shown around a match


class Search(Struct):
    text: str
    everything: bool = False


class Match(NamedTuple):
    path: str
    side: str
    line: int  # from 1
    html: Markup


def search(request: PageRequest) -> Response:
    asked = request.asked(Search)
    changes = list_changes(request.review, everything=True) if asked.everything else request.snapshot.changes
    matches = list(islice(_matches(changes, asked.text.lower()), MOST_MATCHES + 1))
    return request.render("parts/matches.html", matches=matches[:MOST_MATCHES], more=len(matches) > MOST_MATCHES)


def _matches(changes: Sequence[FileChange], text: str) -> Iterator[Match]:
    """Only in the lines as they are shown, so a secret cannot be found."""
    for change in changes:
        for hunk in change.hunks:
            if text not in (hunk.removed + hunk.added).decode(errors="replace").lower():
                continue  # masking is the slow step
            removed, added = hunk_lines(change, hunk)
            for side, span, lines in (("old", hunk.old, removed), ("new", hunk.new, added)):
                for number, line in enumerate(lines, span.start + 1):
                    if text in line.lower():
                        yield Match(change.path, side, number, _excerpt(line.strip(), text))


def _excerpt(line: str, text: str) -> Markup:
    found = max(line.lower().find(text), 0)
    start = max(found - BEFORE, 0)
    shown = paint(line[start : found + len(text) + AFTER], marks=[(found - start, found - start + len(text))])
    return "…" + shown if start else shown
