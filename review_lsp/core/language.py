"""Messages in the person's language."""

import gettext
import os
from contextvars import ContextVar
from functools import cache

LOCALES = os.path.join(os.path.dirname(os.path.dirname(__file__)), "locale")

# Per context, because one web server answers browsers of different languages.
_language: ContextVar[str | None] = ContextVar("language", default=None)


def use_language(tag: str | None) -> None:
    """Speak `tag` (such as `zh-CN`) from here on; None follows the system's locale."""
    _language.set(tag)


def language() -> str | None:
    return _language.get()


@cache
def catalogue(tag: str | None) -> gettext.NullTranslations:
    languages = [tag.replace("-", "_")] if tag else None
    return gettext.translation("review_lsp", LOCALES, languages, fallback=True)


def _(message: str) -> str:
    return catalogue(_language.get()).gettext(message)


def ngettext(one: str, many: str, count: int) -> str:
    return catalogue(_language.get()).ngettext(one, many, count)


def N_(message: str) -> str:
    """Mark a constant for translation; `_` translates it where it is shown."""
    return message
