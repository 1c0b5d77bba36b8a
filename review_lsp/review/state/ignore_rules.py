"""An ignore rule keeps files out of a review only once the person has accepted it.

A .gitignore is accepted like any file. Rules that git itself never shows (.git/info/exclude, core.excludesFile and a
.gitignore that is ignored) count as accepted as they were at the first look.
"""

import posixpath
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property

from msgspec import json

from review_lsp.core.changes.versions import Version
from review_lsp.core.paths import parents, within
from review_lsp.git import ignores, trees
from review_lsp.git.files import SCRATCH
from review_lsp.git.ignores import IGNORE_FILE, is_ignore_file, parse_patterns
from review_lsp.review.state.baselines import Baselines
from review_lsp.store import reviews

Patterns = dict[str, list[str]]  # by the file that holds them

# Tools fill these folders, and many put a .gitignore in them. Any rule may ignore them.
TOOL_FOLDERS = (
    ".hypothesis",
    ".import_linter_cache",
    ".jj",
    ".mypy_cache",
    ".nox",
    ".pixi",
    ".pytest_cache",
    ".ruff_cache",
    ".tox",
    ".venv",
    "__pycache__",
    "htmlcov",
    "node_modules",
    "venv",
)
_OUTSIDE = "ignore rules"  # the name of the store's setting


class IgnoreRules:
    def __init__(self, baselines: Baselines) -> None:
        self._baselines = baselines
        self._sides = baselines.sides
        self._store = baselines.store
        self._repository = baselines.sides.repository
        self._inside = f"{_OUTSIDE} of worktree {self._repository.name}"

    def hidden(self, paths: Sequence[str] = ()) -> set[str]:
        """The untracked files under `paths` that git ignores only because of rules that nobody accepted."""
        patterns = self.accepted_patterns(paths)
        if patterns is None:
            return set()
        listed = set(trees.untracked_with(self._repository, patterns, paths)) - self._sides.untracked
        return {path for path in listed if within(path, paths) and posixpath.basename(path) != SCRATCH}

    def left_out(self, paths: Collection[str]) -> set[str]:
        """Those of `paths` that are untracked, and ignored by accepted rules. A file of rules always stays."""
        found = ignores.ignored(self._repository, [path for path in paths if not is_ignore_file(path)])
        patterns = self.accepted_patterns(sorted(found)) if found else None
        return found if patterns is None else ignores.ignored_by(patterns, found)

    def accepted_patterns(self, paths: Sequence[str] = ()) -> list[str] | None:
        """The accepted rules for `paths`, as patterns from the root. None if they are the rules that git uses."""
        if self._sides.new != trees.WORKTREE:
            return None
        outside = self._stored(_OUTSIDE, self._read_outside)
        self_ignored = self._stored(self._inside, self._read_self_ignored)
        above = [posixpath.join(folder, IGNORE_FILE) for path in paths for folder in (*parents(path), "")]
        where = sorted({*paths, *above})
        changed = {
            *self._sides.candidates(where),
            *self._baselines.accepted_paths(is_ignore_file),
            *self._self_ignored(),
        }
        now, accepted = self._read_inside(filter(is_ignore_file, changed), self_ignored)
        if now == accepted and outside == self._read_outside():
            return None
        accepted |= self._read_inside(self._tracked, self_ignored)[1]
        from_outside = [pattern for patterns in outside.values() for pattern in patterns]
        return [*from_outside, *ignores.from_root(accepted), *(f"{folder}/" for folder in TOOL_FOLDERS)]

    def added_unshown(self) -> Patterns:
        """The rules that git never shows, and that were added since those were last accepted."""
        accepted = self._stored(_OUTSIDE, self._read_outside) | self._stored(self._inside, self._read_self_ignored)
        added = {
            name: [pattern for pattern in patterns if pattern not in accepted.get(name, ())]
            for name, patterns in (self._read_outside() | self._read_self_ignored()).items()
        }
        return {name: patterns for name, patterns in added.items() if patterns}

    def accept_unshown(self) -> None:
        outside, inside = self._read_outside(), self._read_self_ignored()
        with self._store.transaction():
            reviews.set_setting(self._store, _OUTSIDE, json.encode(outside).decode())
            reviews.set_setting(self._store, self._inside, json.encode(inside).decode())

    def _read_inside(self, paths: Iterable[str], self_ignored: Patterns) -> tuple[Patterns, Patterns]:
        """The patterns of these .gitignore files as they are on the disk, and as they were accepted."""
        on_disk = self._sides.files.read_all(list(paths))
        now, accepted = {}, {}
        for path, (_base, baseline, current) in self._baselines.pairs(on_disk, on_disk).items():
            now[path] = _patterns_of(current)
            accepted[path] = _patterns_of(baseline) if baseline else self_ignored.get(path, [])
        return now, accepted

    def _read_outside(self) -> Patterns:
        return {name: ignores.read_patterns(file) for name, file in ignores.outside_files(self._repository).items()}

    def _read_self_ignored(self) -> Patterns:
        self._sides.candidates()
        return {path: ignores.read_patterns(self._repository.absolute(path)) for path in self._self_ignored()}

    def _self_ignored(self) -> list[str]:
        return [path for path in self._sides.ignored_rule_files if set(path.split("/")).isdisjoint(TOOL_FOLDERS)]

    @cached_property
    def _tracked(self) -> list[str]:
        return ignores.tracked_ignore_files(self._repository)

    def _stored(self, name: str, read: Callable[[], Patterns]) -> Patterns:
        """At the first look, the patterns that `read` finds are stored."""
        text = reviews.setting(self._store, name)
        if text is None:
            text = json.encode(read()).decode()
            with self._store.transaction(durable=False):
                reviews.set_setting(self._store, name, text)
        return json.decode(text, type=Patterns)


def _patterns_of(version: Version | None) -> list[str]:
    """Git matches a pattern's bytes, whatever their encoding."""
    return parse_patterns(version.data) if version and version.is_text else []
