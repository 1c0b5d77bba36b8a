"""Taking the review elsewhere: export, merge, preview."""

import click

from review_lsp.cli.options import current_actor, current_review, scope_option
from review_lsp.cli.terminal import plain, say
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _


@click.command()
@click.option("--all", "resolved", is_flag=True, help="Include resolved comments.")
@scope_option
def export(resolved: bool, scope: str | None) -> None:
    """Print the review as Markdown, to post on a pull request."""
    from review_lsp.review.landing.export import export_markdown

    click.echo(plain(export_markdown(current_review(scope), resolved=resolved)), nl=False)


@click.command()
@click.option("--into", metavar="BRANCH", help="The base, if it is not the trunk.")
def merge(into: str | None) -> None:
    """Land this branch on its base, once all is reviewed, resolved and committed. It never pushes."""
    from review_lsp.review.landing import merging

    outcome = merging.merge(current_review(), current_actor(), into)
    say(outcome.message, *outcome.notes)


@click.command()
@click.argument("url", required=False)
@click.option("--clear", is_flag=True, help="Forget the URL.")
@click.option("--no-open", is_flag=True, help="Only print it.")
def preview(url: str | None, clear: bool, no_open: bool) -> None:
    """Open the project's preview in the browser or, given a URL, set it."""
    import webbrowser

    from review_lsp.review.landing.preview import preview_url, set_preview_url

    review = current_review()
    if url or clear:
        set_preview_url(review, current_actor(), url)
        return
    if not (url := preview_url(review)):
        raise ReviewError(_("No preview URL is set."), hint=_("Set one with `review-lsp preview URL`."))
    say(url)
    if not no_open:
        webbrowser.open(url)
