"""Reading the user's configuration."""

import os
from contextlib import suppress
from typing import Any

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, first_known
from review_lsp.core.nesting import read_toml
from review_lsp.core.settings.config import parse_config
from review_lsp.system.folders import config_folder


def user_config_file() -> str:
    return os.path.join(config_folder(), "config.toml")


def configured_language() -> str | None:
    """Even from a file with other mistakes, so that they are reported in it."""
    with suppress(OSError, ValueError), open(user_config_file(), "rb") as file:
        tag = read_toml(file.read().decode("utf-8-sig")).get("language")
        return first_known([tag]) if isinstance(tag, str) else None
    return None


def user_settings() -> dict[str, Any]:
    name = user_config_file()
    try:
        with open(name, "rb") as file:
            return parse_config(file.read(), name)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise ReviewError(
            _("{path} cannot be read ({cause}).").format(path=name, cause=error.strerror),
            hint=_("Fix the cause and run the command again."),
        ) from None
