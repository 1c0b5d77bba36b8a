"""Installing the Neovim plugin that this package carries."""

import json
import os
import shutil
import sys
from pathlib import Path

import platformdirs

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _

# -P keeps the working folder off the import path: it is under review, so its modules must not run.
SERVER = (sys.executable, "-P", "-m", "review_lsp", "server")
_RECEIPT = "server.json"  # the plugin reads it, so the server need not be on Neovim's PATH


def plugin_source() -> Path:
    package = Path(__file__).parents[1]
    in_wheel = package / "nvim"
    return in_wheel if in_wheel.is_dir() else package.parent / "editors" / "nvim"


def plugin_destination() -> Path:
    """In Neovim's own folder for packages that load at start."""
    name, data = os.environ.get("NVIM_APPNAME") or "nvim", Path.home() / ".local/share"  # on macOS too
    if sys.platform == "win32":
        name, data = f"{name}-data", platformdirs.user_data_path()
    return Path(os.environ.get("XDG_DATA_HOME") or data, name, "site/pack/review-lsp/start/review-lsp")


def remove_plugin() -> bool:
    """Returns whether it was installed."""
    destination = plugin_destination()
    if not os.path.lexists(destination):
        return False
    if not (destination / _RECEIPT).exists():
        raise ReviewError(
            _("{path} was not installed by this command.").format(path=destination),
            hint=_("Move it away, then try again."),
        )
    shutil.rmtree(destination)
    return True


def install_plugin() -> Path:
    remove_plugin()
    destination = plugin_destination()
    destination.mkdir(parents=True)
    (destination / _RECEIPT).write_text(json.dumps(SERVER))  # first, so that an interrupted copy can be redone
    shutil.copytree(plugin_source(), destination, dirs_exist_ok=True)
    return destination
