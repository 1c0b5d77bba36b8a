"""Reading the user's configuration."""

import os
from typing import Any

from review_lsp.core.config import parse_config
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _


def user_config_file() -> str:
    home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(home, "review-lsp", "config.toml")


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
            hint=_("Mend that, then try again."),
        ) from None
