"""pygls's JSON-RPC, made safe for threads.

Messages are read and written with msgspec. lsprotocol's converter adds 50 ms to the start and 4 ms to 400 lenses, and
leaves a malformed request unanswered.
"""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any, BinaryIO, TypeVar

import msgspec
from lsprotocol.types import CancelParams, ErrorCodes, LSPErrorCodes, ResponseError, ResponseErrorMessage
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCNotification, JsonRPCProtocol, JsonRPCRequestMessage, JsonRPCResponseMessage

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


class Protocol(JsonRPCProtocol):
    """A route's handler gets its parameters as plain JSON, and may answer with a Future."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._sending = threading.Lock()
        self._numbers = count()
        self.stream: BinaryIO | None = None

    def route(self, method: str, handler: Callable[[Any], object]) -> None:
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
        key, method, params = data.get("id"), data.get("method"), data.get("params")
        if method == "$/cancelRequest":  # pygls wants its parameters typed
            params = CancelParams(data["params"]["id"])
        if method and key is None:
            return JsonRPCNotification(method, "2.0", params)
        if method:
            return JsonRPCRequestMessage(data["id"], method, "2.0", params)
        if error := data.get("error"):
            return ResponseErrorMessage(key, ResponseError(error["code"], error.get("message", "")))
        return JsonRPCResponseMessage(data["id"], "2.0", data.get("result"))

    def _send_handler_result(self, future: "Future[Any]", *, msg_id: int | str) -> None:
        self._request_futures.pop(msg_id, None)
        if isinstance(error := future.exception(), JsonRpcException):
            self._send_response(msg_id, error=error.to_response_error())
        elif error:
            code = ErrorCodes.InvalidParams if isinstance(error, BadInput) else LSPErrorCodes.RequestFailed
            self._send_response(msg_id, error=ResponseError(code, str(explained(error))))
        elif isinstance(result := future.result(), Future):
            result.add_done_callback(partial(self._send_handler_result, msg_id=msg_id))
        else:
            self._send_data({"jsonrpc": "2.0", "id": msg_id, "result": result})

    def _send_data(self, data: Any) -> None:
        body = msgspec.json.encode(data)
        assert self.stream
        with self._sending, suppress(OSError):  # the editor has gone, which the reading loop notices
            self.stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self.stream.flush()
