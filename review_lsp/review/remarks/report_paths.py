"""From the names in a tool's report to the worktree's paths."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from review_lsp.core.changes.versions import text_of
from review_lsp.core.errors import BadInput
from review_lsp.core.paths import parents
from review_lsp.git import trees
from review_lsp.review.state.review import Review

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


class ReportPaths:
    """A report seldom says where its tool ran, so that is taken to be the folder that has most of its files."""

    def __init__(self, review: Review, report: str, folder: str) -> None:
        """`report` is the report's own file, and `folder` the one in which it was imported."""
        self._review = review
        beside = self._inside(os.path.join(folder, report))
        self._likely = [*parents(beside or ""), self._inside(folder) or "", ""]

    def resolve(self, names: Collection[str], sources: Sequence[str] = ()) -> dict[str, str]:
        """The names that stand for a path in the worktree. `sources` are folders that the report gives."""
        found = {name: path for name in names if _ABSOLUTE.match(name) and (path := self._inside(name))}
        relative = {name for name in names if not _ABSOLUTE.match(name)}
        folders = {self._inside(source) for source in sources if _ABSOLUTE.match(source)}
        in_sources = [self._under(folder, relative) for folder in folders if folder is not None]
        holders = Counter(name for paths in in_sources for name in paths)
        found |= {name: path for paths in in_sources for name, path in paths.items() if holders[name] == 1}
        relative -= holders.keys()  # a name that two sources have could be either file
        best = max((self._under(folder, relative) for folder in self._likely), key=len)
        if len(best) < len(relative):
            best = max(best, self._under_another_folder(relative), key=len)
        return found | best

    def resolve_coverage(self, names: Collection[str], sources: Sequence[str]) -> dict[str, str]:
        """Like `resolve`, also for Go's import paths, and for a report that another machine made."""
        forward = {name: name.replace("\\", "/") for name in names}
        wanted = set(forward.values())
        found = self._in_go_modules([name for name in wanted if name.endswith(".go")])
        wanted -= found.keys()
        if (
            len(sources) == 1
            and _ABSOLUTE.match(source := sources[0].replace("\\", "/"))
            and not os.path.exists(source)
        ):
            found |= self._from_elsewhere({name: posixpath.join(source, name) for name in wanted})
        found |= self.resolve(wanted - found.keys(), sources)
        if not found:
            found = self._from_elsewhere(
                {name: name for name in filter(_ABSOLUTE.match, wanted) if not os.path.lexists(name)}
            )
        return {name: found[spelled] for name, spelled in forward.items() if spelled in found}

    def _inside(self, name: str) -> str | None:
        try:
            return self._review.repository.relative(name)
        except (BadInput, ValueError):
            return None

    def _under(self, folder: str, names: Iterable[str]) -> dict[str, str]:
        paths = {name: self._inside(posixpath.join(folder, name)) for name in names}
        absolute = self._review.repository.absolute
        return {name: path for name, path in paths.items() if path and os.path.lexists(absolute(path))}

    @cached_property
    def _by_file_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in sorted({*trees.every_path(self._review.repository, trees.INDEX), *self._review.sides.candidates()}):
            paths[posixpath.basename(path)].append(path)
        return paths

    def _under_another_folder(self, names: Collection[str]) -> dict[str, str]:
        folders = Counter(
            path.removesuffix(ending)
            for ending in {"/" + posixpath.normpath(name) for name in names}
            for path in self._by_file_name.get(posixpath.basename(ending), ())
            if path.endswith(ending)
        )
        ranked = folders.most_common(2)
        if not ranked or (len(ranked) == 2 and ranked[0][1] == ranked[1][1]):
            return {}  # a guess could mark the wrong file
        return self._under(ranked[0][0], names)

    def _in_go_modules(self, names: Collection[str]) -> dict[str, str]:
        modules = {}
        for path in self._by_file_name.get("go.mod", ()) if names else ():
            text = text_of(self._review.files.read(path)).decode("utf-8-sig", errors="replace")
            if declared := re.search(r'(?m)^\s*module\s+"?([^\s"]+)', text):
                modules[declared[1]] = posixpath.dirname(path)
        found = {}
        for name in names:
            if module := next((folder for folder in parents(name) if folder in modules), None):
                found[name] = posixpath.join(modules[module], name.removeprefix(module + "/"))
        return found

    def _from_elsewhere(self, full_names: Mapping[str, str]) -> dict[str, str]:
        """Each full name ends with a path of ours. What comes before that is where the other checkout was."""
        by_root: dict[str, dict[str, str]] = defaultdict(dict)
        for name, full in full_names.items():
            for path in self._by_file_name.get(posixpath.basename(full), ()):
                if full.endswith("/" + path):
                    by_root[full.removesuffix(path)][name] = path
        return max((by_root[root] for root in sorted(by_root, key=len)), key=len, default={})
