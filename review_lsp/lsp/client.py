"""The editor at the other end: what it can do, and ways to tell and ask it. Safe to use from any thread."""

import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future
from typing import Any

from lsprotocol import types
from lsprotocol.types import MessageType
from pygls.exceptions import JsonRpcException

from review_lsp.core.errors import CannotAsk, Unanswered
from review_lsp.core.language import _
from review_lsp.lsp.pages import UNITS
from review_lsp.lsp.protocol import Protocol
from review_lsp.lsp.wire import Initialize, Plugin

PATIENCE = 15  # seconds, for what needs no person


class Client:
    def __init__(self, protocol: Protocol, params: Initialize, plugin: Plugin | None) -> None:
        def can(name: str) -> Any:
            found = params.capabilities
            for part in name.split("."):
                found = found.get(part) if isinstance(found, dict) else None
            return found

        self._protocol = protocol
        self.tell = protocol.tell
        self.locale = params.locale
        self.encoding = next((each for each in can("general.positionEncodings") or () if each in UNITS), "utf-16")
        self.has_plugin = plugin is not None
        self.plugin = plugin or Plugin()
        self.has_lenses = can("textDocument.codeLens") is not None
        self.has_action_literals = can("textDocument.codeAction.codeActionLiteralSupport") is not None
        self.has_markdown = "markdown" in (can("textDocument.hover.contentFormat") or ["markdown"])
        self.applies_edits = bool(can("workspace.applyEdit"))
        self.has_progress = bool(can("window.workDoneProgress"))
        self._checks_versions = bool(can("workspace.workspaceEdit.documentChanges"))
        self._refreshes = bool(can("workspace.codeLens.refreshSupport"))
        name = params.client_info.name.lower() if params.client_info else ""
        # Habits that no capability tells of.
        self.tidies = name in ("neovim", "helix")  # see Reading.text_for
        self.skips_edits_silently = name == "neovim"

    def say(self, message: str, kind: MessageType = MessageType.Info) -> None:
        self.tell(types.WINDOW_SHOW_MESSAGE, {"type": kind, "message": message})

    def warn(self, message: str) -> None:
        self.say(message, MessageType.Warning)

    def log(self, message: str) -> None:
        self.tell(types.WINDOW_LOG_MESSAGE, {"type": MessageType.Info, "message": message})

    def tell_plugin(self, name: str, params: object) -> None:
        if self.has_plugin:
            self.tell(f"review-lsp/{name}", params)

    def choose(self, question: str, options: Sequence[str], cancel: threading.Event | None = None) -> int | None:
        """Blocks until the person answers. None if they dismiss the question, or `cancel` is set."""
        params = {"type": MessageType.Warning, "message": question, "actions": [{"title": each} for each in options]}
        answer = self._protocol.ask(types.WINDOW_SHOW_MESSAGE_REQUEST, params)
        while not (cancel and cancel.is_set()):
            try:
                chosen = answer.result(0.2)
                return next((n for n, each in enumerate(options) if chosen and chosen.get("title") == each), None)
            except TimeoutError:
                continue
            except CancelledError:
                break
            except JsonRpcException:
                raise CannotAsk from None
        return None

    def confirm(self, question: str, yes: str, cancel: threading.Event | None = None) -> bool:
        return self.choose(question, [yes, _("Cancel")], cancel) == 0

    def show(self, uri: str, otherwise: str, line: int | None = None) -> None:
        """Open a document or a web page. Helix can, though it does not say so."""
        params: dict[str, object] = {"uri": uri, "takeFocus": True, "external": not uri.startswith("file:")}
        if line is not None:
            params["selection"] = dict.fromkeys(("start", "end"), {"line": line, "character": 0})  # noqa: RUF024

        def check(answer: "Future[Any]") -> None:
            if not answer.cancelled() and (answer.exception() or not (answer.result() or {}).get("success")):
                self.say(otherwise)

        self._protocol.ask(types.WINDOW_SHOW_DOCUMENT, params).add_done_callback(check)

    def refresh_lenses(self) -> None:
        if self._refreshes:
            self._protocol.ask(types.WORKSPACE_CODE_LENS_REFRESH)

    def create_progress(self, token: str) -> bool:
        if not self.has_progress:
            return False
        try:
            self._protocol.ask(types.WINDOW_WORK_DONE_PROGRESS_CREATE, {"token": token}).result(PATIENCE)
        except (TimeoutError, CancelledError, JsonRpcException):
            return False
        return True

    def edit(self, uri: str, version: int | None, edits: Sequence[object]) -> bool:
        """Blocks, and returns whether the editor says that it made the edits."""
        edit: dict[str, object] = {"changes": {uri: edits}}
        if self._checks_versions:
            edit = {"documentChanges": [{"textDocument": {"uri": uri, "version": version}, "edits": edits}]}
        try:
            answer = self._protocol.ask(types.WORKSPACE_APPLY_EDIT, {"label": _("Review"), "edit": edit}).result(
                PATIENCE
            )
        except JsonRpcException:
            return False
        except (TimeoutError, CancelledError):
            raise Unanswered(
                _("The editor has not said whether it made the edit."),
                hint=_("If it does, `review-lsp log` has the text from before."),
            ) from None
        return bool(answer and answer.get("applied"))
