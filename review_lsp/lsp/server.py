"""The language server: its features, and its life from start to exit."""

import asyncio
import logging
import os
import signal
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO, TypeVar

from lsprotocol import types
from msgspec import Raw
from pygls import io_
from pygls.exceptions import FeatureRequestError, JsonRpcInvalidRequest, JsonRpcServerNotInitialized
from pygls.lsp.server import LanguageServer

from review_lsp import __version__
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import use_language
from review_lsp.lsp import commands, requests
from review_lsp.lsp.actions import ANYWHERE, HERE, LAST, actions, approve_all, offers_approving_all
from review_lsp.lsp.client import Client
from review_lsp.lsp.context import RequestContext
from review_lsp.lsp.errors import parse, refusing_failures
from review_lsp.lsp.executors import READS
from review_lsp.lsp.hover import hover
from review_lsp.lsp.lenses import lenses
from review_lsp.lsp.messages import Attestation, Seen
from review_lsp.lsp.protocol import REFUSE, GuardedProtocol, MessageWriter, create_converter
from review_lsp.lsp.workspace import Workspace
from review_lsp.review.state.settings import configured_language

T = TypeVar("T")


class ReviewServer(LanguageServer):
    protocol: GuardedProtocol
    reviews: Workspace  # from `initialize` on

    def __init__(self, output: BinaryIO) -> None:
        writer = MessageWriter(output)
        converter = partial(create_converter, writer)
        super().__init__("review-lsp", __version__, protocol_cls=GuardedProtocol, converter_factory=converter)
        self.protocol.set_writer(writer, include_headers=False)
        self.is_initialized = self.is_shut_down = False
        self.stopped = asyncio.Event()
        self.exit_status = 0

    def receive(self, message: Any) -> None:
        method = getattr(message, "method", None)
        if self.is_initialized:
            use_language(self.reviews.language)
        if method == types.CANCEL_REQUEST:
            return  # work on an executor cannot be stopped, so its real outcome is the only true answer
        if method == types.SHUTDOWN and self.is_initialized:
            self.reviews.client.is_gone = True  # the next message may dismiss a question, before the handler runs
        if method in (None, REFUSE, types.INITIALIZE, types.EXIT):
            self.protocol.dispatch(message)
        elif not self.is_initialized:
            self.protocol.dispatch(message, JsonRpcServerNotInitialized())
        else:
            self.protocol.dispatch(message, JsonRpcInvalidRequest() if self.is_shut_down else None)

    def stop(self, status: int) -> None:
        if not self.stopped.is_set():
            self.exit_status = status
            self.stopped.set()

    def report_server_error(self, error: Exception, source: Any) -> None:
        if source is not FeatureRequestError:  # that one is in the answer
            logging.warning("%s", error.__cause__ or error)


def create_server(output: BinaryIO) -> ReviewServer:
    server = ReviewServer(output)

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        use_language(configured_language() or params.locale)
        with refusing_failures():
            server.reviews = Workspace(Client(server, params), params)
        server.is_initialized = True

    @server.feature(types.INITIALIZED)
    def initialized(params: types.InitializedParams) -> None:
        server.reviews.open_folders()

    @server.feature(types.SHUTDOWN)
    async def shutdown(params: None) -> None:
        server.is_shut_down = True
        await server.reviews.close()  # the editor may kill the server once it has the answer

    @server.feature(types.EXIT)
    def exit_(params: None) -> None:
        server.stop(0 if server.is_shut_down else 1)

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        server.reviews.open_document(params.text_document)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        server.reviews.change_document(params.text_document, params.content_changes)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        server.reviews.save_document(params.text_document.uri, params.text)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        server.reviews.close_document(params.text_document.uri)

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def did_change_folders(params: types.DidChangeWorkspaceFoldersParams) -> None:
        server.reviews.change_folders(params.event)

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def did_change_configuration(params: types.DidChangeConfigurationParams) -> None:
        server.reviews.configure(params.settings)

    @server.feature(types.WINDOW_WORK_DONE_PROGRESS_CANCEL)
    def cancel_progress(params: types.WorkDoneProgressCancelParams) -> None:
        server.reviews.cancel(params.token)

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lens(params: types.CodeLensParams) -> Raw | list[types.CodeLens]:
        return await server.reviews.show(params.text_document.uri, lenses) or []

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(code_action_kinds=[HERE, ANYWHERE, LAST]))
    async def code_action(params: types.CodeActionParams) -> list[types.CodeAction | types.Command]:
        uri, client = params.text_document.uri, server.reviews.client
        offered = await server.reviews.show(uri, partial(actions, params))
        if offered and offers_approving_all(params, client):
            with suppress(ReviewError):  # the status reports it
                approval = await READS.run(requests.approval, RequestContext(*server.reviews.require(uri)))
                offered += approve_all(params, client, approval)
        return offered or []

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover_(params: types.HoverParams) -> types.Hover | None:
        return await server.reviews.show(params.text_document.uri, partial(hover, params.position))

    @server.feature("review-lsp/seen")
    def seen(params: Any) -> None:
        server.reviews.mark_seen(parse(params, Seen))

    @server.feature("review-lsp/typed")
    def typed(params: Any) -> None:
        server.reviews.attest(parse(params, Attestation))

    @server.feature("review-lsp/messages")
    def messages(params: Any) -> object:
        return requests.translations()

    def handler(answer: Callable[[Workspace, str, Any], Awaitable[T]], name: str) -> Callable[[Any], Awaitable[T]]:
        async def handle(params: Any) -> T:
            with refusing_failures():
                return await answer(server.reviews, name, params)

        return handle

    for name in requests.REQUESTS:
        server.feature(f"review-lsp/{name}")(handler(requests.answer, name))
    for verb in commands.COMMANDS:
        server.command(f"review-lsp.{verb}")(handler(commands.execute, verb))
    return server


def serve() -> None:
    """Until the editor says to exit, or goes away."""
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not break the protocol
    logging.basicConfig(level=logging.WARNING, format="review-lsp: %(message)s")
    logging.getLogger("pygls").setLevel(logging.CRITICAL)  # it logs a traceback for every refusal
    asyncio.run(_serve(create_server(output)))


async def _serve(server: ReviewServer) -> None:
    """Unlike pygls's `start_io`, this reads each message in one step, and keeps the loop running for the clean-up."""
    loop = asyncio.get_running_loop()
    server.protocol.receive = lambda message: loop.call_soon_threadsafe(server.receive, message)

    def read() -> None:
        try:
            io_.run(threading.Event(), sys.stdin.buffer, server.protocol, error_handler=server.report_server_error)
        finally:
            loop.call_soon_threadsafe(server.stop, 0)

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_signal: loop.call_soon_threadsafe(server.stop, 1))
    threading.Thread(target=read, name="reader", daemon=True).start()
    await server.stopped.wait()
    try:
        if server.is_initialized:
            server.reviews.client.disconnect()
            await server.reviews.close()
    finally:
        os._exit(server.exit_status)  # a background refresh may be under way, and has nothing to lose
