"""Listening on loopback until interrupted."""

import os
import socket
from collections.abc import Callable

import uvicorn

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.review.state.review import Review
from review_lsp.web.app import create_app
from review_lsp.web.guard import ADDRESS, Access
from review_lsp.web.site import Site


def serve(review: Review, port: int, ready: Callable[[str, str], None]) -> None:
    """Once a browser may connect, `ready` is given the address, and another that is good for one visit."""
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        raise ReviewError(
            _("Port {port} cannot be used ({cause}).").format(port=port, cause=os.strerror(error.errno or 0)),
            hint=_("Choose another with --port; 0 picks a free one."),
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    site = Site(review, Access(listener.getsockname()[1]))

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            ready(site.access.url, site.access.ticket_url())

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            site.close()  # first, because uvicorn waits for the event streams to end
            await super().shutdown(sockets)

    # No access log: each address holds the token.
    config = uvicorn.Config(
        create_app(site), log_level="error", access_log=False, lifespan="off", ws="none", proxy_headers=False
    )
    Server(config).run([listener])
