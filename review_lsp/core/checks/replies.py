"""The JSON object that ends a model's reply."""

import json
import re
from typing import Any

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.nesting import shallow
from review_lsp.core.secrets import mask

_OBJECT = re.compile(r'\{\s*"')
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_DECODER = json.JSONDecoder(strict=False)  # models break lines inside strings


class Unreadable(ReviewError):
    """The reply does not answer the question. `cause` is sent to the model, so it is not translated."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            _("The agent's reply could not be read: {cause}.").format(cause=cause),
            hint=_("Run it again, or choose another model."),
        )
        self.cause = cause


def closing_object(reply: str, key: str) -> dict[str, Any]:
    """The last object in `reply` that has a list under `key`, whatever prose or fences surround it."""
    found: dict[str, Any] = {}
    end = position = 0
    while opening := _OBJECT.search(reply, position):
        try:
            value, position = shallow(_DECODER.raw_decode, reply, opening.start())
        except json.JSONDecodeError as error:
            # A stray `{"` in the prose opens a string that ends only inside the answer.
            brace = reply.rfind("{", opening.start() + 1, error.pos)
            position = brace if brace >= 0 else max(error.pos, opening.start() + 1)
        except ValueError:
            raise Unreadable("its JSON is nested too deeply or holds an endless number") from None
        else:
            if key in value:
                if found.get(key) and not value[key]:  # a later empty list must not erase the answer
                    raise Unreadable(f'it gives "{key}" twice, and the second time empty')
                found, end = value, position
    # An example or a draft earlier in the reply must not be taken for an answer that was cut off.
    if re.search(rf'"{key}"\s*:', reply[end:]):
        raise Unreadable("its JSON is cut off or not valid")
    if not isinstance(found.get(key), list):
        raise Unreadable(f'it has no JSON object with a "{key}" list')
    return found


def read_prose(reply: str) -> str:
    if not reply.strip():
        raise Unreadable("it is empty")
    return mask(as_text(reply)).strip()


def essence(reply: str, key: str | None) -> str:
    """The part of a reply to store, with secrets masked: its closing object or, if `key` is None, its text."""
    if key is None:
        return read_prose(reply)
    encoded = json.dumps(closing_object(reply, key))
    return _STRING.sub(lambda string: json.dumps(mask(as_text(json.loads(string[0])))), encoded)


def as_text(value: object) -> str:
    """A field as text, or "" if it is not text. Lone surrogates are replaced: they cannot be stored or printed."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
