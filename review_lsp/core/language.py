"""Messages in the person's language. What programs and models read stays English."""

import gettext
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, reduce
from unicodedata import east_asian_width

LOCALES = os.path.join(os.path.dirname(os.path.dirname(__file__)), "locale")
ENGLISH = "en"
LANGUAGES = {"en": ENGLISH, "zh": "zh_CN"}  # a tag's language part, and the catalogue for all its regions

# Per context, because one web server answers browsers of different languages.
_language: ContextVar[str | None] = ContextVar("language", default=None)


def first_known(tags: Iterable[str]) -> str | None:
    """The first supported language among `tags`, in any spelling: zh-cn, zh-Hans, zh_CN.UTF-8."""
    found = (LANGUAGES.get(re.split(r"[-_.@]", tag.strip().lower())[0]) for tag in tags)
    return next(filter(None, found), None)


@cache
def _system_language() -> str:
    """Chosen as GNU gettext does, except that the locale need not be installed."""
    locale = os.environ.get("LC_ALL") or os.environ.get("LC_MESSAGES") or os.environ.get("LANG", "")
    preferred = [] if locale in ("C", "POSIX") else os.environ.get("LANGUAGE", "").split(":")
    return first_known([*preferred, locale]) or ENGLISH


def use_language(tag: str | None) -> None:
    """Use the language `tag` from now on, or English if it is not supported. None means the system's language."""
    _language.set((first_known([tag]) or ENGLISH) if tag else None)


@contextmanager
def speaking(name: str) -> Iterator[None]:
    before = _language.set(name)
    try:
        yield
    finally:
        _language.reset(before)


def language() -> str:
    return _language.get() or _system_language()


@cache
def catalogue(name: str) -> gettext.NullTranslations:
    return gettext.NullTranslations() if name == ENGLISH else gettext.translation("review_lsp", LOCALES, [name])


def _(message: str) -> str:
    return message and catalogue(language()).gettext(message)  # gettext keeps the catalogue's header under ""


def ngettext(one: str, many: str, count: int) -> str:
    return catalogue(language()).ngettext(one, many, count)


def N_(message: str) -> str:
    """Mark a constant for translation; `_` translates it where it is shown."""
    return message


def listed(phrases: Iterable[str]) -> str:
    return _(", ").join(phrases)


def sentences(*parts: str) -> str:
    """Join sentences. English puts a space between them, and Chinese does not."""
    return reduce(lambda first, second: _("{first} {second}").format(first=first, second=second), parts)


def padded(word: str, columns: int) -> str:
    """Like `str.ljust`, but a Chinese character counts as two columns."""
    return word.ljust(columns - sum(east_asian_width(letter) in "WF" for letter in word))


def in_each_language(say: Callable[[], str]) -> dict[str, str]:
    """All translations of a message that is stored, since its reader may use another language. `spoken` picks one."""
    versions = {}
    for name in LANGUAGES.values():
        with speaking(name):
            versions[name] = say()
    return versions


def spoken(versions: Mapping[str, str]) -> str:
    return versions.get(language(), versions[ENGLISH])
