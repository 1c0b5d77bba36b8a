"""The key of the fingerprints in masks. It is made on first use, and stays on this machine."""

import os
from contextlib import suppress

from review_lsp.core.secrets.masks import KEY_SIZE
from review_lsp.system.folders import data_folder


def mask_key() -> bytes:
    path = os.path.join(data_folder(), "mask-key")
    with suppress(OSError):
        if not os.path.exists(path):
            _create(path)
        with open(path, "rb") as file:
            if len(key := file.read()) == KEY_SIZE:
                return key
    return os.urandom(KEY_SIZE)  # as safe, but other processes give other fingerprints


def _create(path: str) -> None:
    import tempfile

    os.makedirs(os.path.dirname(path), exist_ok=True)
    # Linked once it is complete, so that processes which start together agree on one key.
    with tempfile.NamedTemporaryFile(dir=os.path.dirname(path), buffering=0) as file, suppress(FileExistsError):
        file.write(os.urandom(KEY_SIZE))
        os.link(file.name, path)
