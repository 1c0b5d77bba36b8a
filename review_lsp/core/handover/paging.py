"""Answers in pieces that no agent cuts short."""

from typing import Any

import msgspec

ANSWER_LIMIT = 28_000  # bytes. Codex keeps 10,000 tokens of a tool's output, and Gemini 40,000 characters.
PAGE_SIZE = ANSWER_LIMIT - 1000  # leaves room to say how to get the rest
_LONGEST_LABEL = 1000  # characters of a text that is repeated on each page, such as a path


def text_page(text: str, offset: int = 0, size: int = PAGE_SIZE) -> tuple[str, int | None]:
    """Up to `size` bytes from the character `offset` on, in whole lines if possible, and the offset of the rest."""
    page = text[offset:].encode()[:size].decode(errors="ignore")
    if offset + len(page) >= len(text):
        return page, None
    page = page[: page.rfind("\n") + 1] or page
    return page, offset + len(page)


def json_pages(value: Any, size: int = PAGE_SIZE) -> list[Any]:
    """Values of the same shape that hold all of `value` between them. An object that goes on is marked `continued`."""
    if _size(value) <= size:
        return [value]
    return [page for half in _halves(value) for page in json_pages(half, size)]


def _halves(value: Any) -> tuple[Any, Any]:
    if isinstance(value, dict):
        largest = max(value, key=lambda key: _size(value[key]))
        first, second = _halves(value[largest])
        labels = {key: _label(each) for key, each in value.items()}
        return value | {largest: first}, labels | {largest: second, "continued": True}
    if isinstance(value, list) and len(value) == 1:
        first, second = _halves(value[0])
        return [first], [second]
    return value[: len(value) // 2], value[len(value) // 2 :]


def _label(value: Any) -> Any:
    """What of a field is repeated where its object goes on."""
    is_content = isinstance(value, list | dict) or (isinstance(value, str) and len(value) > _LONGEST_LABEL)
    return type(value)() if is_content else value


def _size(value: Any) -> int:
    return len(msgspec.json.encode(value))
