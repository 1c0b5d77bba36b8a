"""A message that another process worded and stored, in the reader's language.

An error is worded where it is raised, so only its finished text is at hand. The catalogue tells which message it was.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from review_lsp.core.language import ENGLISH, LANGUAGES, catalogue, language, sentences

_FIELD = re.compile(r"\{(\w+)[^{}]*\}")
_SENTENCE_END = re.compile(r"(?<=\.) |(?<=。) ?(?=.)")
_TELLING = 20  # characters. A shorter phrase around a value could be part of anything.
_MOST_SENTENCES = 20


def retold(text: str) -> str:
    """Values in it stay as they are. So does all of it, unless each sentence is one of ours."""
    if not text or (language() == ENGLISH and text.isascii()):
        return text
    return _retold(text, language())


@lru_cache(maxsize=256)
def _retold(text: str, reader: str) -> str:
    breaks = [gap.span() for gap in _SENTENCE_END.finditer(text)][:_MOST_SENTENCES]
    candidates = [pair for pair in _templates(reader) if all(part in text for part in _FIELD.split(pair[0])[::2])]

    @cache
    def told_from(start: int) -> str | None:
        for end, following in breaks:
            if end > start and (first := _one(text[start:end], candidates)) and (rest := told_from(following)):
                return sentences(first, rest)
        return _one(text[start:], candidates)

    return told_from(0) or text


def _one(text: str, candidates: list[tuple[str, str]]) -> str | None:
    for theirs, ours in candidates:
        parts = _FIELD.split(theirs)
        if found := re.fullmatch("(.*?)".join(map(re.escape, parts[::2])), text, re.DOTALL):
            return _filled(ours, dict(zip(parts[1::2], found.groups(), strict=True)))
    return None


def _filled(template: str, values: dict[str, str]) -> str:
    return _FIELD.sub(lambda field: values.get(field[1], field[0]), template)


@cache
def _templates(reader: str) -> list[tuple[str, str]]:
    """Each message in another language, and in the reader's. Those with the most words of their own come first."""
    pairs = [
        (catalogue(writer).gettext(message), catalogue(reader).gettext(message))
        for message in _messages()
        for writer in LANGUAGES.values()
        if writer != reader
    ]
    return sorted(pairs, key=lambda pair: -len(_FIELD.sub("", pair[0])))


def _messages() -> Iterator[str]:
    """Not those with a plural, whose English forms a catalogue does not keep."""
    known = {key for name in LANGUAGES.values() for key in getattr(catalogue(name), "_catalog", ())}
    for message in sorted(key for key in known if key and isinstance(key, str)):
        words = _FIELD.sub("", message)
        if words == message or len(words) >= _TELLING or (message.endswith(".") and re.search(r"\w", words)):
            yield message
