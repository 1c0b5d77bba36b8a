"""The user's own folders."""

import os


def config_folder() -> str:
    """Under `~/.config` on every system, as git's own is, so that one set of dotfiles serves all."""
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or _in_home(".config"), "review-lsp")


def data_folder() -> str:
    """The system's usual one, unless the XDG one is asked for or already in use."""
    chosen = os.environ.get("XDG_DATA_HOME")
    xdg = os.path.join(chosen or _in_home(".local", "share"), "review-lsp")
    if chosen or os.path.isdir(xdg):
        return xdg
    from platformdirs import user_data_dir  # slow to import

    return user_data_dir("review-lsp", appauthor=False)


def _in_home(*names: str) -> str:
    return os.path.join(os.path.expanduser("~"), *names)
