"""`import`"""

import os
from collections.abc import Iterator
from typing import BinaryIO

import click
from msgspec import structs

from review_lsp.cli.options import current_actor, current_review, json_option, scope_option
from review_lsp.cli.rendering import finding_lines
from review_lsp.cli.terminal import print_json, say
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.review.remarks.imports import Imported, import_logs, read_log
from review_lsp.review.views.remarks import finding_view


@click.command("import")
@click.argument("files", metavar="FILE|-...", nargs=-1, required=True, type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Remove all earlier findings of these tools that they no longer report.")
@scope_option
@json_option
def import_command(files: tuple[BinaryIO, ...], replace: bool, scope: str | None, as_json: bool) -> None:
    """Show a linter's results (SARIF), or what no test ran (LCOV, Cobertura, Go), as findings on changed lines."""
    review = current_review(scope)
    imported = import_logs(review, current_actor(), [read_log(file) for file in files], os.getcwd(), replace=replace)
    views = [finding_view(finding) for finding in imported.findings]
    if as_json:
        print_json({"complete": not imported.failed_tools, **structs.asdict(imported), "findings": views})
    else:
        for view in views:
            click.echo("\n".join(finding_lines(view)) + "\n")
        say(imported.summary(), *_notes(imported), *imported.coverage_notes())
    if imported.failed_tools:
        raise ReviewError(
            _("By its own report, {tool} did not finish.").format(tool=", ".join(imported.failed_tools)),
            hint=_("Fix that and run it again: there may be more to find."),
        )


def _notes(imported: Imported) -> Iterator[str]:
    counts = [
        (_("Not on unreviewed lines: {count}."), imported.unchanged),
        (_("Dismissed before: {count}."), imported.dismissed),
        (_("Dropped for naming no file in the repository: {count}."), imported.outside),
        (_("Dropped for naming a line that their file does not have: {count}."), imported.misplaced),
        (_("Earlier findings removed, as no longer reported: {count}."), imported.superseded),
    ]
    yield from (sentence.format(count=count) for sentence, count in counts if count)
    for path in imported.newer_files:
        yield _("{path} is newer than the report: its lines may be off, and its fixes were left out.").format(path=path)
