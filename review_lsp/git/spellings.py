"""Paths that differ only in letter case. Where the file system ignores case, one file answers to all of them."""

import os
from collections.abc import Collection

from review_lsp.core.paths import parents
from review_lsp.git.repository import Repository


class Spellings:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._twins: dict[str, frozenset[str]] = {}

    def note(self, paths: Collection[str]) -> None:
        """Record the paths that differ only in case. Any other path may have any case on the disk, as in git."""
        first: dict[str, str] = {}
        for path in paths:
            if (twin := first.setdefault(path.casefold(), path)) != path:
                twins = self._twins.get(twin, frozenset()) | {twin, path}
                self._twins.update(dict.fromkeys(twins, twins))

    def true_name(self, path: str) -> str | None:
        """The twin that the disk really holds, if `path` is not there as it is spelled."""
        if path not in self._twins or self._is_listed(path):
            return None
        return next(filter(self._is_listed, self._twins[path]), None)

    def _is_listed(self, path: str) -> bool:
        places = (os.path.split(self._repository.absolute(part)) for part in (path, *parents(path)))
        return all(os.path.isdir(folder) and name in os.listdir(folder) for folder, name in places)
