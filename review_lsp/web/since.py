"""What changed since a moment that the person chooses: their last look, a round, or a comment. Also the tour."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from markupsafe import Markup
from msgspec import Struct
from starlette.responses import Response

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import text_of
from review_lsp.core.notebooks.display import is_string, unquoted_with_marks
from review_lsp.core.notebooks.reading import read_notebook
from review_lsp.review.since.comparisons import Choice
from review_lsp.review.since.sections import compare_since
from review_lsp.review.since.views import Row, changes_view
from review_lsp.web.colours import colour, paint
from review_lsp.web.requests import PageRequest

MOST_ROWS = 5_000


class Since(Struct):
    since: str = "look"


def page(request: PageRequest) -> Response:
    return _render(request, "since.html")


def evidence(request: PageRequest) -> Response:
    """A comment's fix. It is fetched when it is opened, because each takes a diff of the whole turn."""
    return _render(request, "parts/evidence.html")


def _render(request: PageRequest, template: str) -> Response:
    comparison = compare_since(request.review, request.asked(Since).since)
    drawn = {file.today.path: request.site.drawn.keep(file.today) for file in comparison.files}
    view = changes_view(request.review, request.actor, comparison)
    start = view.since.partition("..")[0]
    later = _rounds_after(start, view.choices)
    painted = partial(_painted, {file.shown.path for file in comparison.files if _is_sound_notebook(file.shown)})
    return request.render(
        template, view=view, start=start, later_rounds=later, drawn=drawn, painted=painted, most=MOST_ROWS
    )


def _rounds_after(start: str, choices: Sequence[Choice]) -> range:
    """Where a comparison that starts at a round can end."""
    rounds = [choice.since for choice in reversed(choices) if choice.since.startswith("round:")]
    numbers = range(1, len(rounds) + 1)
    return numbers[rounds.index(start) + 1 :] if start in rounds else range(0)


def _is_sound_notebook(change: FileChange) -> bool:
    """In a broken one, the quotes and commas may be what matters."""
    return all(read_notebook(change.path, text_of(version)) for version in (change.old, change.new) if version)


def _painted(notebooks: Collection[str], rows: Sequence[Row], path: str) -> Iterator[tuple[Row, Markup]]:
    colours = colour(path, "\n".join(row.text for row in rows))
    for at, row in enumerate(rows):
        if path in notebooks and is_string(row.text):
            source, marks = unquoted_with_marks(row.text, row.changed)
            yield row, paint(source, (), marks)
        else:
            yield row, paint(row.text, colours[at] if at < len(colours) else (), row.changed)
