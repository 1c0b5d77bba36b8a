"""`review-lsp server`"""

import click


@click.command()
@click.option("--stdio", is_flag=True, help="Speak on the standard streams, which is the only way.")
@click.option("--clientProcessId", hidden=True, expose_value=False)  # some clients add it unasked
def server(stdio: bool) -> None:
    """Run the language server. Editors start this themselves."""
    import gc

    gc.disable()  # importing pygls makes many objects and no garbage
    from review_lsp.lsp.server import serve

    gc.freeze()
    gc.enable()
    serve()
