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

from lsprotocol import types
from pygls import io_
from pygls.lsp.server import LanguageServer

from review_lsp import __version__
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import use_language
from review_lsp.lsp import commands, requests, wire
from review_lsp.lsp.actions import ANYWHERE, HERE, actions
from review_lsp.lsp.client import Client
from review_lsp.lsp.lenses import lenses
from review_lsp.lsp.pictures import Picture
from review_lsp.lsp.protocol import Protocol, explained, parse
from review_lsp.lsp.remarks import hover
from review_lsp.lsp.workspace import Workspace

T = TypeVar("T")


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self) -> None:
        super().__init__("review-lsp", __version__, protocol_cls=Protocol)
        self._workspace: Workspace | None = None
        self.feature(types.INITIALIZE)(lambda params: self._initialize(params))
        self.feature(types.INITIALIZED)(lambda params: self._initialized())
        self.feature(types.SHUTDOWN)(lambda params: self.cancel_jobs())
        self.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(lambda params: self._change_folders(params.event))
        self._route(types.TEXT_DOCUMENT_DID_OPEN, wire.OfDocument, self._open)
        self._route(types.TEXT_DOCUMENT_DID_CHANGE, wire.DidChange, self._change)
        self._route(types.TEXT_DOCUMENT_DID_SAVE, wire.DidSave, self._save)
        self._route(types.TEXT_DOCUMENT_DID_CLOSE, wire.OfDocument, self._close)
        self._route(types.TEXT_DOCUMENT_CODE_LENS, wire.OfDocument, self._lenses)
        self._route(types.TEXT_DOCUMENT_CODE_ACTION, wire.ForActions, self._actions)
        self._route(types.TEXT_DOCUMENT_HOVER, wire.AtPosition, self._hover)
        self._route(types.WORKSPACE_DID_CHANGE_CONFIGURATION, wire.Configuration, self._configure)
        self._route(
            types.WINDOW_WORK_DONE_PROGRESS_CANCEL, wire.OfProgress, lambda _all, of: self.cancel_jobs(of.token)
        )
        self._route(types.WORKSPACE_EXECUTE_COMMAND, wire.Execute, commands.execute)
        for name in requests.REQUESTS:
            self._route(f"review-lsp/{name}", object, partial(requests.answer, name))
        self._route("review-lsp/messages", object, requests.messages)
        # pygls makes the capabilities from these.
        features = self.protocol.fm
        features.commands.update(dict.fromkeys(commands.names(), commands.execute))
        features.feature_options[types.TEXT_DOCUMENT_CODE_ACTION] = types.CodeActionOptions([HERE, ANYWHERE])

    def report_server_error(self, error: Exception, source: Any) -> None:
        logging.warning("%s", error)

    def cancel_jobs(self, token: object = None) -> None:
        for worktree in self._workspace.worktrees.values() if self._workspace else ():
            worktree.jobs.cancel(token)

    def finish(self) -> None:
        if self._workspace:
            self._workspace.close()

    def _route(self, method: str, shape: type[T], handler: Callable[[Workspace, T], object]) -> None:
        def handle(params: object) -> object:
            assert self._workspace, "not initialized"
            use_language(self._workspace.client.locale)
            return handler(self._workspace, parse(params, shape))

        self.protocol.route(method, handle)

    def _initialize(self, params: types.InitializeParams) -> None:
        try:
            options, mistake = parse(params.initialization_options or {}, wire.Options), None
        except ReviewError as error:
            options, mistake = wire.Options(), error
        plugin = wire.Plugin() if isinstance(options.plugin, list) else options.plugin
        client = Client(self.protocol, params, plugin)
        self._workspace = Workspace(client, dict(options.settings or {}))  # type: ignore[arg-type]
        if mistake:
            client.warn(str(mistake))

    def _initialized(self) -> None:
        assert self._workspace
        use_language(self._workspace.client.locale)
        for uri in self.workspace.folders or filter(None, [self.workspace.root_uri]):
            self._workspace.add_folder(uri)

    def _change_folders(self, event: types.WorkspaceFoldersChangeEvent) -> None:
        assert self._workspace
        for folder in event.removed:
            self._workspace.remove_folder(folder.uri)
        self._initialized()

    def _configure(self, workspace: Workspace, params: wire.Configuration) -> None:
        if isinstance(params.settings, dict) and isinstance(own := params.settings.get("review-lsp"), dict | list):
            workspace.configure(own if isinstance(own, dict) else {})

    def _open(self, workspace: Workspace, params: wire.OfDocument) -> None:
        document = params.text_document
        workspace.open(document.uri, document.text, document.version)

    def _change(self, workspace: Workspace, params: wire.DidChange) -> None:
        workspace.change(params.text_document.uri, params.content_changes, params.text_document.version)

    def _save(self, workspace: Workspace, params: wire.DidSave) -> None:
        workspace.save(params.text_document.uri, params.text)

    def _close(self, workspace: Workspace, params: wire.OfDocument) -> None:
        workspace.close_document(params.text_document.uri)

    def _lenses(self, workspace: Workspace, params: wire.OfDocument) -> object:
        return _look(workspace, params, lambda picture: lenses(picture, workspace.client.plugin), [])

    def _actions(self, workspace: Workspace, params: wire.ForActions) -> object:
        return _look(workspace, params, lambda picture: actions(picture, workspace.client, params), [])

    def _hover(self, workspace: Workspace, params: wire.AtPosition) -> object:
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
        server.finish()
    os._exit(status)  # a survey may be under way, and has nothing to lose
