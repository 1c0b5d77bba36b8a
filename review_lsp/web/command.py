"""`review-lsp web`"""

import os
import threading
import webbrowser
from contextlib import suppress

import click

from review_lsp.core.language import _
from review_lsp.review.opening import open_review


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="On 127.0.0.1; 0, the default, picks one.")
@click.option("--no-open", is_flag=True, help="Only print the address.")
@click.option("--scope", metavar="SCOPE", help="Compare other versions than the review's own scope does.")
def web(port: int, no_open: bool, scope: str | None) -> None:
    """Serve the review as a live page, to this machine only."""
    from review_lsp.web.server import serve

    def ready(url: str, ticket_url: str) -> None:
        click.echo(url)
        click.echo(_("Whoever has this address can act on the review. Ctrl-C stops the page."), err=True)
        if not no_open:  # on a thread, since some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[ticket_url], daemon=True).start()

    review = open_review(os.getcwd(), scope=scope, pull="fetch")
    if scope:
        review.sides.candidates()  # a mistyped one is refused here, rather than in the browser
    with suppress(KeyboardInterrupt):
        serve(review, port, ready)
