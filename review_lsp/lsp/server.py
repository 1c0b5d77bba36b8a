"""The server: which message goes where. The thread that reads them only takes note of text; lanes do the rest."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from cattrs import Converter
from lsprotocol import types
from pygls import io_
from pygls.exceptions import JsonRpcInvalidRequest, JsonRpcServerNotInitialized
from pygls.server import JsonRPCServer

from review_lsp import __version__
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import use_language
from review_lsp.lsp import commands, requests, wire
from review_lsp.lsp.actions import ANYWHERE, HERE, actions
from review_lsp.lsp.client import Client
from review_lsp.lsp.lanes import aside
from review_lsp.lsp.lenses import lenses
from review_lsp.lsp.pictures import Picture
from review_lsp.lsp.protocol import Protocol, explained, parse
from review_lsp.lsp.remarks import hover
from review_lsp.lsp.uris import uri_of
from review_lsp.lsp.workspace import Workspace
from review_lsp.review.state.settings import configured_language

T = TypeVar("T")


class Server(JsonRPCServer):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__(Protocol, Converter)
        self.workspace: Workspace | None = None
        self._shut_down = False
        self.protocol.route(types.INITIALIZE, lambda params: self._initialize(parse(params, wire.Initialize)))
        self.protocol.route(types.EXIT, lambda params: sys.exit(not self._shut_down))
        self._route(types.SHUTDOWN, object, self._shutdown)
        self._route(types.TEXT_DOCUMENT_DID_OPEN, wire.OfDocument, Workspace.open)
        self._route(types.TEXT_DOCUMENT_DID_CHANGE, wire.DidChange, Workspace.change)
        self._route(types.TEXT_DOCUMENT_DID_SAVE, wire.DidSave, Workspace.save)
        self._route(types.TEXT_DOCUMENT_DID_CLOSE, wire.OfDocument, Workspace.close_document)
        self._route(types.TEXT_DOCUMENT_CODE_LENS, wire.OfDocument, _lenses)
        self._route(types.TEXT_DOCUMENT_CODE_ACTION, wire.ForActions, _actions)
        self._route(types.TEXT_DOCUMENT_HOVER, wire.AtPosition, _hover)
        self._route(types.INITIALIZED, object, lambda workspace, params: workspace.survey_folders())
        self._route(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, wire.DidChangeFolders, Workspace.change_folders)
        self._route(types.WORKSPACE_DID_CHANGE_CONFIGURATION, wire.Configuration, Workspace.configure)
        self._route(types.WINDOW_WORK_DONE_PROGRESS_CANCEL, wire.OfProgress, Workspace.cancel)
        self._route(types.WORKSPACE_EXECUTE_COMMAND, wire.Execute, commands.execute)
        self._route("review-lsp/messages", object, requests.messages)
        for name in requests.REQUESTS:
            self._route(f"review-lsp/{name}", object, partial(requests.answer, name))

    def report_server_error(self, error: Exception, source: Any) -> None:
        logging.warning("%s", error)

    def _route(self, method: str, shape: type[T], handler: Callable[[Workspace, T], object]) -> None:
        def handle(params: object) -> object:
            if self.workspace is None:
                raise JsonRpcServerNotInitialized
            if self._shut_down:
                raise JsonRpcInvalidRequest
            use_language(self.workspace.language)
            return handler(self.workspace, parse(params, shape))

        self.protocol.route(method, handle)

    def _initialize(self, params: wire.Initialize) -> object:
        use_language(configured_language() or params.locale)
        try:
            options, mistake = parse(params.initialization_options or {}, wire.Options), None
        except ReviewError as error:
            options, mistake = wire.Options(), error
        client = Client(self.protocol, params, wire.Plugin() if isinstance(options.plugin, list) else options.plugin)
        folders = [folder.uri for folder in params.workspace_folders or ()]
        folders = folders or list(filter(None, [params.root_uri or (params.root_path and uri_of(params.root_path))]))
        self.workspace = Workspace(client, folders, options.settings if isinstance(options.settings, dict) else {})
        if mistake:
            client.warn(str(mistake))
        capabilities = {
            "positionEncoding": client.encoding,
            "textDocumentSync": {"openClose": True, "change": types.TextDocumentSyncKind.Incremental, "save": True},
            "codeLensProvider": {"resolveProvider": False},
            "codeActionProvider": {"codeActionKinds": [HERE, ANYWHERE]},
            "hoverProvider": True,
            "executeCommandProvider": {"commands": commands.names()},
            "workspace": {"workspaceFolders": {"supported": True, "changeNotifications": True}},
        }
        return {"capabilities": capabilities, "serverInfo": {"name": "review-lsp", "version": __version__}}

    def _shutdown(self, workspace: Workspace, params: object) -> object:
        """The editor may kill the server once it has the answer."""
        self._shut_down = True
        return aside(workspace.close)


def _lenses(workspace: Workspace, params: wire.OfDocument) -> object:
    return _look(workspace, params, lambda picture: lenses(picture, workspace.client.plugin), [])


def _actions(workspace: Workspace, params: wire.ForActions) -> object:
    return _look(workspace, params, lambda picture: actions(picture, workspace.client, params), [])


def _hover(workspace: Workspace, params: wire.AtPosition) -> object:
    at = wire.Range(params.position, params.position)
    return _look(workspace, params, lambda picture: hover(picture, workspace.client, picture.page.span(at)), None)


def _look(workspace: Workspace, params: wire.OfDocument, render: Callable[[Picture], object], none: object) -> object:
    """Editors ask all the time, so a failure is said once, and as a diagnostic, rather than in each answer."""
    if not ((found := workspace.find(params.text_document.uri)) and found[1]):
        return none
    worktree, path = found
    answer: Future[object] = Future()

    def done(looked: "Future[object]") -> None:
        if error := looked.exception():
            worktree.surveyor.complain(explained(error))
        answer.set_result(none if error else looked.result())

    worktree.painter.look(path, render).add_done_callback(done)
    return answer


def serve() -> None:
    """Until the editor says to exit, or goes away."""
    stream = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not break the protocol
    logging.basicConfig(level=logging.WARNING, format="review-lsp: %(message)s")
    logging.getLogger("pygls").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, lambda *_signal: sys.exit(1))
    sys.setswitchinterval(0.0005)  # a keystroke must not wait long for a survey to let go
    server, status = Server(), 0
    server.protocol.stream = stream
    try:
        with suppress(KeyboardInterrupt):
            io_.run(threading.Event(), sys.stdin.buffer, server.protocol)
    except SystemExit as leaving:
        status = int(bool(leaving.code))
    finally:
        server.protocol.abandon()
        if server.workspace:
            server.workspace.close()
    os._exit(status)  # a survey may be under way, and has nothing to lose
