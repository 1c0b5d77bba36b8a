"""Credentials that were copied out of a secret file. They are hidden wherever they stand, under any name or none."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from review_lsp.core.secrets.detection import find
from review_lsp.core.secrets.masks import mask_for
from review_lsp.core.secrets.quotable import distinctive_values_of, is_distinctive

SecretFiles = tuple[tuple[str, bytes], ...]  # each with its name

_by_worktree: dict[str, Callable[[], SecretFiles]] = {}


def use_secret_files(worktree: str, load: Callable[[], SecretFiles]) -> None:
    """Take a worktree's secret files from `load`, which must remember them: it is called for each text."""
    _by_worktree[worktree] = load


def masking_key() -> bytes:
    """For caches of masked text. It changes whenever the same text could be masked differently."""
    return mask_for(b"\0".join(data for _name, data in _secret_files()))


def known_credentials() -> frozenset[bytes]:
    return _credentials(_secret_files())


def secret_spans(
    data: bytes, known: frozenset[bytes], *, program: bool = False, whole: bool = False
) -> list[tuple[int, int]]:
    """What `find` detects and the copies of `known` credentials, in order and apart."""
    found = [(secret.start, secret.end) for secret in find(data, program=program, whole=whole)]
    found += [copy.span() for value in known if value in data for copy in re.finditer(re.escape(value), data)]
    spans: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _secret_files() -> SecretFiles:
    return tuple(file for load in list(_by_worktree.values()) for file in load())


@lru_cache(maxsize=1)
def _credentials(files: SecretFiles) -> frozenset[bytes]:
    # A private key is detected by its form, and a bundle of certificates has thousands of lines.
    others = [(name, data) for name, data in files if not data.lstrip().startswith(b"-----BEGIN ")]
    return frozenset(value for name, data in others for value in _credentials_in(name, data))


def _credentials_in(name: str, data: bytes) -> Iterator[bytes]:
    """Not settings such as `us-east-1`, which code may hold too and a reviewer has to read."""
    from review_lsp.core.secrets.values import is_generated

    yield from filter(is_generated, distinctive_values_of(name, data))
    yield from filter(is_distinctive, (data[secret.start : secret.end] for secret in find(data)))
