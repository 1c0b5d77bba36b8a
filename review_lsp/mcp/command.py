"""`review-lsp mcp`"""

import click


@click.command()
@click.argument("folder", default=".", type=click.Path(exists=True, file_okay=False, resolve_path=True))
def mcp(folder: str) -> None:
    """Serve the review to an agent that is already running. `setup` registers this with it."""
    from review_lsp.mcp.server import serve

    serve(folder)
