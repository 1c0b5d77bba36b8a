"""Where this server departs from pygls's defaults: every request is answered, and large replies are quick."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

import msgspec
from cattrs import Converter, transform_error
from lsprotocol import converters, types
from msgspec import Raw, Struct
from pygls.exceptions import JsonRpcException
from pygls.protocol import (
    JsonRPCNotification,
    JsonRPCRequestMessage,
    JsonRPCResponseMessage,
    LanguageServerProtocol,
    lsp_method,
)

from review_lsp.core.errors import BadInput
from review_lsp.core.language import _
from review_lsp.lsp.errors import malformed, refusal

REFUSE = "$/review-lsp/refuse"  # stands in for the method of a request that must get an error
_PLACEHOLDER = os.urandom(16).hex()

# pygls's own handlers keep a second copy of each document, with lines split wrongly, and answer nothing after
# `shutdown`. Without them, the server's features are called directly.
_WITHOUT_BUILTIN = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.SHUTDOWN,
    types.EXIT,
)


class GuardedProtocol(LanguageServerProtocol):
    receive: Callable[[Any], object]  # gets each message, on the thread that read it

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        for method in _WITHOUT_BUILTIN:
            del self.fm.builtin_features[method]

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls drops a malformed message, so that whoever waits for it waits for ever."""
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" not in data:
                raise
            failure = refusal(malformed("; ".join(transform_error(error.__cause__ or error))))
            if "method" in data:
                return JsonRPCRequestMessage(data["id"], REFUSE, self.VERSION, failure)
            return types.ResponseErrorMessage(data["id"], failure.to_response_error())

    def handle_message(self, message: Any) -> None:
        self.receive(message)

    def dispatch(self, message: Any, failure: JsonRpcException | None = None) -> None:
        """Call the message's handler or, given a `failure`, answer a request with that."""
        if failure is None:
            super().handle_message(message)
        elif hasattr(message, "id"):
            super().handle_message(JsonRPCRequestMessage(message.id, REFUSE, self.VERSION, failure))

    @lsp_method(REFUSE)
    def refuse(self, failure: JsonRpcException) -> None:
        raise failure

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(self, params: types.ExecuteCommandParams) -> Any:  # type: ignore[override]
        """A command gets its arguments as plain JSON. pygls would coerce them, and keep every result."""
        if params.command not in self.fm.commands:
            problem = _("There is no command {name}.").format(name=params.command)
            raise refusal(BadInput(problem, hint=_("docs/protocol.md lists the commands.")))
        return await self.fm.commands[params.command](params.arguments or ())


class MessageWriter:
    """Frames pygls's messages, and writes our own Structs into them with msgspec.

    Hundreds of lenses follow each keystroke, and the converter and `json` together take ten times as long.
    """

    def __init__(self, output: BinaryIO) -> None:
        self._output = output
        self._encoded = threading.local()  # pygls converts a message and writes it on the same thread

    def set_aside(self, value: Struct | Raw) -> str:
        """Returns what stands for the value until `write`. A message holds at most one."""
        self._encoded.value = msgspec.json.encode(value)
        return _PLACEHOLDER

    def write(self, data: bytes) -> None:
        if encoded := vars(self._encoded).pop("value", None):
            data = data.replace(f'"{_PLACEHOLDER}"'.encode(), encoded)
        with suppress(OSError):  # the editor has gone, which the reader notices
            self._output.write(b"Content-Length: %d\r\n\r\n%b" % (len(data), data))
            self._output.flush()

    def close(self) -> None:
        self._output.close()


def create_converter(writer: MessageWriter) -> Converter:
    converter = converters.get_converter()
    # Our own methods take plain JSON, and give msgspec's Structs.
    for message in (JsonRPCRequestMessage, JsonRPCNotification):
        converter.register_structure_hook(message, lambda data, kind: kind(**{"params": None, **data}))
    converter.register_structure_hook(JsonRPCResponseMessage, lambda data, kind: kind(**{"result": None, **data}))
    for ours in (Struct, Raw):
        converter.register_unstructure_hook(ours, writer.set_aside)
    question_as_json = converter.get_unstructure_hook(types.ShowMessageRequest)

    def with_id(question: types.ShowMessageRequest) -> dict[str, Any]:
        """Neovim does not tell a handler its request's id, which the plugin needs when the question is withdrawn."""
        message: dict[str, Any] = question_as_json(question)
        message["params"]["id"] = question.id
        return message

    converter.register_unstructure_hook(types.ShowMessageRequest, with_id)
    return converter
