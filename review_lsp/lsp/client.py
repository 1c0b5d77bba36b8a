"""The editor at the other end: what it can do, and ways to tell and ask it. Any thread may use it."""

import asyncio
import os
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from lsprotocol import types
from lsprotocol.types import MessageType
from msgspec import Struct
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from review_lsp.core.errors import CannotAsk, ReviewError, Unanswered
from review_lsp.core.language import _
from review_lsp.lsp.errors import parse

PATIENCE = 15  # seconds, for what needs no person


class Plugin(Struct, frozen=True):
    """What a plugin promises to do itself. docs/protocol.md explains each."""

    asks: bool = False
    saves: bool = False
    reloads: bool = False
    threads: bool = False
    reports: bool = False
    sees: bool = False
    attests: bool = False


class InitializationOptions(Struct, frozen=True):
    settings: dict[str, Any] | list[None] | None = None  # Lua writes an empty table as a list
    plugin: Plugin | list[None] | None = None


class Client:
    def __init__(self, server: LanguageServer, params: types.InitializeParams) -> None:
        def capability(name: str) -> Any:
            found: object = params.capabilities
            for part in name.split("."):
                found = getattr(found, part, None)
            return found

        self._server = server
        self.is_gone = False  # or shutting down
        self.attended: list[str] = []  # the real roots of the worktrees whose turns another worktree's job shows
        self._unanswered: set[Future[Any]] = set()
        try:
            options = parse(params.initialization_options or {}, InitializationOptions)
        except ReviewError as error:
            options = InitializationOptions()
            self.warn(str(error))
        self.settings = options.settings if isinstance(options.settings, dict) else {}
        self.has_plugin = options.plugin is not None
        self.plugin = options.plugin if isinstance(options.plugin, Plugin) else Plugin()
        self.locale = params.locale
        self.encoding = types.PositionEncodingKind(server.workspace.position_encoding).value
        self.has_lenses = capability("text_document.code_lens") is not None
        self.has_action_literals = capability("text_document.code_action.code_action_literal_support") is not None
        self.has_markdown = "markdown" in (capability("text_document.hover.content_format") or ["markdown"])
        self.applies_edits = bool(capability("workspace.apply_edit"))
        self.has_progress = bool(capability("window.work_done_progress"))
        self._checks_versions = bool(capability("workspace.workspace_edit.document_changes"))
        self._refreshes_lenses = bool(capability("workspace.code_lens.refresh_support"))
        name = params.client_info.name.lower() if params.client_info else ""
        # Behaviour that no capability describes.
        self.tidies = name in ("neovim", "helix")  # see Reading.text_for
        self.breaks_at_cr = name not in ("neovim", "helix", "eglot")  # these keep a lone CR inside its line
        self.skips_edits_silently = name == "neovim"

    def say(self, message: str, kind: MessageType = MessageType.Info) -> None:
        self._server.window_show_message(types.ShowMessageParams(kind, message))

    def warn(self, message: str) -> None:
        self.say(message, MessageType.Warning)

    def log(self, message: str) -> None:
        self._server.window_log_message(types.LogMessageParams(MessageType.Info, message))

    def tell_plugin(self, name: str, params: Struct) -> None:
        if self.has_plugin:
            self._server.protocol.notify(f"review-lsp/{name}", params)

    def publish(self, uri: str, diagnostics: Sequence[types.Diagnostic], version: int | None = None) -> None:
        self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))

    def refresh_lenses(self) -> None:
        if self._refreshes_lenses:
            self._server.workspace_code_lens_refresh(None)

    def show(self, uri: str, otherwise: str, line: int | None = None) -> None:
        """Open a document or a web page, or else say `otherwise`. Helix can, though it does not say so."""
        params = types.ShowDocumentParams(uri, external=not uri.startswith("file:"), take_focus=True)
        if line is not None:
            params.selection = types.Range(types.Position(line, 0), types.Position(line, 0))

        def check(answer: Future[types.ShowDocumentResult]) -> None:
            if answer.exception() or not answer.result().success:
                self.say(otherwise)

        self._server.window_show_document(params).add_done_callback(check)

    def choose(self, question: str, options: Sequence[str], cancel: threading.Event | None = None) -> int | None:
        """Blocks until the person answers. None if they dismiss the question, or `cancel` is set."""
        items = [types.MessageActionItem(option) for option in options]
        params = types.ShowMessageRequestParams(MessageType.Warning, question, items)
        key, protocol = f"question-{os.urandom(4).hex()}", self._server.protocol
        answer = self._expect(protocol.send_request(types.WINDOW_SHOW_MESSAGE_REQUEST, params, msg_id=key))
        while not (cancel and cancel.is_set()):
            try:
                chosen = answer.result(0.2)
                return items.index(chosen) if chosen in items else None
            except TimeoutError:
                continue
            except ConnectionError:
                return None
            except JsonRpcException:
                raise CannotAsk from None
        protocol.notify(types.CANCEL_REQUEST, types.CancelParams(key))  # so that the editor takes the question away
        return None

    def create_progress(self, token: str) -> bool:
        """Blocks, and returns whether the editor will show the progress."""
        if self.has_progress:
            params = types.WorkDoneProgressCreateParams(token)
            with suppress(TimeoutError, ConnectionError, JsonRpcException):
                self._expect(self._server.window_work_done_progress_create(params)).result(PATIENCE)
                return True
        return False

    def progress(self, token: str, value: object) -> None:
        self._server.progress(types.ProgressParams(token, value))

    async def edit(self, uri: str, version: int | None, edits: Sequence[types.TextEdit]) -> bool:
        """Returns whether the editor says that it made the edits."""
        edit = types.WorkspaceEdit(changes={uri: edits})
        if self._checks_versions:
            document = types.OptionalVersionedTextDocumentIdentifier(uri=uri, version=version)
            edit = types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, edits)])
        answer = self._expect(self._server.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit, _("Review"))))
        try:
            return bool((await asyncio.wait_for(asyncio.wrap_future(answer), PATIENCE)).applied)
        except JsonRpcException:
            return False
        except (TimeoutError, ConnectionError):
            raise Unanswered(
                _("The editor has not said whether it made the edit."),
                hint=_("If it does, `review-lsp log` has the text from before."),
            ) from None

    def disconnect(self) -> None:
        """The editor has gone, so stop waiting for its answers."""
        self.is_gone = True
        for answer in self._unanswered.copy():
            answer.set_exception(ConnectionError())

    def _expect(self, answer: Future[Any]) -> Future[Any]:
        self._unanswered.add(answer)
        answer.add_done_callback(self._unanswered.discard)
        return answer
