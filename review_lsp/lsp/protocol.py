"""pygls's protocol, made safe for threads, with msgspec for the messages that are frequent or large."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any, BinaryIO, TypeVar

import msgspec
from lsprotocol.types import ErrorCodes, LSPErrorCodes, ResponseError
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, JsonRPCResponseMessage, LanguageServerProtocol

from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _

T = TypeVar("T")


def parse(value: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(value, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise BadInput(
            _("The argument is malformed: {cause}.").format(cause=str(error).replace("$.", "")),
            hint=_("docs/protocol.md lists the arguments."),
        ) from None


def explained(error: BaseException) -> ReviewError:
    """Any failure as a sentence and a next step."""
    if isinstance(error, ReviewError):
        return error
    if isinstance(error, OSError):
        return ReviewError(f"{error}.", hint=_("Mend that, then try again."))
    logging.error("Unexpected failure", exc_info=error)
    return ReviewError(
        _("review-lsp failed unexpectedly ({cause}).").format(cause=repr(error)),
        hint=_("The server's log has the details; please report them."),
    )


class Protocol(LanguageServerProtocol):
    """A route's handler gets its parameters as plain JSON, and may answer with a Future."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._routes: set[str] = set()
        self._sending = threading.Lock()
        self._numbers = count()
        self.stream: BinaryIO | None = None

    def route(self, method: str, handler: Callable[[Any], object]) -> None:
        self._routes.add(method)
        self.fm.add_builtin_feature(method, handler)

    def tell(self, method: str, params: object) -> None:
        self._send_data({"jsonrpc": "2.0", "method": method, "params": params})

    def ask(self, method: str, params: object = None) -> "Future[Any]":
        key, answer = f"server-{next(self._numbers)}", Future[Any]()
        self._request_futures[key] = answer
        self._send_data({"jsonrpc": "2.0", "id": key, "method": method, **({"params": params} if params else {})})
        return answer

    def abandon(self) -> None:
        """The editor has gone, so nothing that was asked will be answered."""
        for answer in list(self._request_futures.values()):
            answer.cancel()

    def structure_message(self, data: dict[str, Any]) -> Any:
        if "jsonrpc" not in data:
            return data
        method = data.get("method")
        if method is None and "error" not in data:
            return JsonRPCResponseMessage(data.get("id", ""), "2.0", data.get("result"))
        if method not in self._routes:
            return super().structure_message(data)
        if "id" in data:
            return JsonRPCRequestMessage(data["id"], method, "2.0", data.get("params"))
        return JsonRPCNotification(method, "2.0", data.get("params"))

    def _send_handler_result(self, future: "Future[Any]", *, msg_id: int | str) -> None:
        self._request_futures.pop(msg_id, None)
        if future.cancelled():
            self._send_response(msg_id, error=ResponseError(LSPErrorCodes.RequestCancelled, _("Stopped.")))
        elif error := future.exception():
            code = ErrorCodes.InvalidParams if isinstance(error, BadInput) else LSPErrorCodes.RequestFailed
            self._send_response(msg_id, error=ResponseError(code, str(explained(error))))
        elif isinstance(result := future.result(), Future):
            result.add_done_callback(partial(self._send_handler_result, msg_id=msg_id))
        else:
            self._send_data({"jsonrpc": "2.0", "id": msg_id, "result": self._plain(result)})

    def _send_data(self, data: Any) -> None:
        body = msgspec.json.encode(self._plain(data))
        assert self.stream
        with self._sending, suppress(OSError, ValueError):  # the editor has gone, which the reading loop notices
            self.stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self.stream.flush()

    def _plain(self, value: object) -> object:
        """lsprotocol's types need its own converter."""
        return self._converter.unstructure(value) if hasattr(value, "__attrs_attrs__") else value
