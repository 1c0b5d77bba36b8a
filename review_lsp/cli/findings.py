"""`finding …`"""

import click

from review_lsp.cli.declared import DeclaredGroup
from review_lsp.cli.options import current_review, json_option, reveal_option, scope_option
from review_lsp.cli.rendering import finding_lines
from review_lsp.cli.terminal import print_json, say
from review_lsp.core.language import _, ngettext
from review_lsp.review.remarks import findings
from review_lsp.review.views.remarks import finding_view


@click.group(cls=DeclaredGroup)
def finding() -> None:
    """Act on what rules, models and other tools found."""


@finding.command("list")
@click.option("--dismissed", is_flag=True, help="List the dismissed findings instead.")
@click.option("--outdated", is_flag=True, help="List a model's findings whose code is gone instead.")
@reveal_option
@scope_option
@json_option
def list_command(dismissed: bool, outdated: bool, reveal: bool, scope: str | None, as_json: bool) -> None:
    """List the open findings, worst first."""
    review = current_review(scope)
    listing = findings.list_dismissed if dismissed else findings.list_outdated if outdated else findings.list_findings
    listed = listing(review)
    views = [finding_view(found, reveal=reveal) for found in listed]
    if as_json:
        print_json({"findings": views})
    else:
        none = _("No outdated findings.") if outdated else _("No open findings.")
        none = _("No dismissed findings.") if dismissed else none
        click.echo("\n\n".join("\n".join(finding_lines(view)) for view in views) or none)
        if not (dismissed or outdated) and (count := len(findings.list_outdated(review, listed))):
            say(
                ngettext(
                    "{count} finding is about code that is gone: `review-lsp finding list --outdated`.",
                    "{count} findings are about code that is gone: `review-lsp finding list --outdated`.",
                    count,
                ).format(count=count)
            )
