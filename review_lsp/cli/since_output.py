"""`diff --since` and `tour`"""

from collections.abc import Iterator, Sequence

import click
from msgspec import structs

from review_lsp.cli.diff_output import DiffOutput
from review_lsp.cli.options import current_actor
from review_lsp.cli.terminal import one_line, plain, print_json
from review_lsp.core.language import _, ngettext
from review_lsp.core.paths import as_typed
from review_lsp.review.since.comparisons import title_of
from review_lsp.review.since.sections import Comparison, ShownFile, compare_since, mark_shown
from review_lsp.review.state.review import Review
from review_lsp.review.views.hunks import cached_file_views, encoded, with_accepted_by
from review_lsp.review.views.listing import DiffView


def print_since(review: Review, since: str, paths: Sequence[str], as_json: bool, reveal: bool) -> None:
    comparison = compare_since(review, since, paths)
    if as_json:
        files = cached_file_views(review, [file.with_review_ids() for file in comparison.files], reveal=reveal)
        files = files if current_actor().is_agent else with_accepted_by(review, comparison.today, files)
        scope, base = str(review.scope), review.sides.base.commit
        view = DiffView(scope, as_typed(review.narrowed(paths)), base, [], list(map(encoded, files)))
        steps = [
            {"title": title, "note": note, "hunks": [section.id for file in its for section in file.sections]}
            for title, note, its in comparison.chapters
            if title or note
        ]
        within = {file.today.path: ids for file in comparison.files if (ids := _holders(file))}
        print_json(structs.asdict(view) | {"since": comparison.since, "within": within, "steps": steps})
    else:
        click.echo("\n".join(_lines(review, comparison, paths, reveal)))
    mark_shown(review, current_actor(), comparison)


def _lines(review: Review, comparison: Comparison, paths: Sequence[str], reveal: bool) -> Iterator[str]:
    count = len({file.shown.path for file in comparison.files})
    yield f"{title_of(comparison.since)} · " + ngettext("{count} file", "{count} files", count).format(count=count)
    output = DiffOutput(review, [], paths, reveal)
    for title, note, files in comparison.chapters:
        if title or note:  # an agent's words: the bar keeps them from passing for code
            yield from ("", "│ " + click.style(one_line(title), bold=True))
            yield from ("│ " + line for line in plain(note).split("\n") if note)
        yield from output.lines([file.with_review_ids() for file in files])
    if within := [key for file in comparison.files for key in _holders(file)]:
        yield from ("", _("These changes are parts of unreviewed hunks: {ids}").format(ids=" ".join(within)))


def _holders(file: ShownFile) -> list[str]:
    """The review's hunks of which only a part is shown."""
    partly = (section for section in file.sections if not section.is_exact)
    return list(dict.fromkeys(holder.id for section in partly for holder in section.holders))
