"""Failures, as the editor is told of them."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import msgspec
from lsprotocol.types import ErrorCodes, LSPErrorCodes
from pygls.exceptions import JsonRpcException

from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _

T = TypeVar("T")


def malformed(cause: str) -> BadInput:
    return BadInput(
        _("The argument is malformed: {cause}.").format(cause=cause.replace("$.", "")),
        hint=_("docs/protocol.md lists the arguments."),
    )


def parse(value: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(value, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise malformed(str(error)) from None


def explained(error: BaseException) -> ReviewError:
    """Any failure as a sentence and a next step."""
    if isinstance(error, ReviewError):
        return error
    if isinstance(error, OSError):
        return ReviewError(f"{error}.", hint=_("Fix the cause, then try again."))
    logging.error("Unexpected failure", exc_info=error)
    return ReviewError(
        _("review-lsp failed unexpectedly ({cause}).").format(cause=repr(error)),
        hint=_("The server's log has the details; please report them."),
    )


def refusal(error: Exception) -> JsonRpcException:
    code = ErrorCodes.InvalidParams if isinstance(error, BadInput) else LSPErrorCodes.RequestFailed
    return JsonRpcException(str(explained(error)), code=code)


@contextmanager
def refusing_failures() -> Iterator[None]:
    """pygls would answer any other exception with a traceback."""
    try:
        yield
    except Exception as error:
        raise refusal(error) from None
