"""Each path's version on the two sides of a scope."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from threading import Lock

from review_lsp.core.changes.merge import with_line_ends_of
from review_lsp.core.changes.versions import EXECUTABLE, FILE, LINK, SUBMODULE, Summary, Version, with_buffer
from review_lsp.core.lru import LruCache
from review_lsp.core.paths import included, within
from review_lsp.git import blobs, history, ignores, trees, watch
from review_lsp.git.blobs import Attributes
from review_lsp.git.files import SCRATCH, Files
from review_lsp.git.repository import Repository
from review_lsp.git.trees import INDEX, WORKTREE, Difference, TreeEntry, TreeStatus
from review_lsp.review.state.auto_base import Base
from review_lsp.review.state.editor import Editor
from review_lsp.review.state.scopes import Compared
from review_lsp.store.cache import Cache

_BLOBS_LIMIT = 64 * 2**20  # bytes


class Sides:
    """Git is asked once about each path, so these hold until git's state changes. The disk is always read afresh."""

    def __init__(
        self,
        repository: Repository,
        compared: Compared,
        files: Files,
        editor: Editor | None,
        cache: Cache | None = None,
    ) -> None:
        self.repository = repository
        self.settings = repository.settings
        self.base, self.new = compared
        self.files = files
        self._cache = cache
        self.editor = editor if self.new == WORKTREE else None
        self.untracked: set[str] = set()
        self.conflicted: set[str] = set()
        self.ignored_rule_files: set[str] = set()
        self._deleted: set[str] = set()  # from the disk or from the index
        self._ignored: dict[str, bool] = {}
        self._differing: set[str] = set(self.base.held)
        self.left_out: set[str] = set()  # by a sparse checkout
        self._surveyed: set[str] = set()
        self._entries: dict[str, dict[str, TreeEntry | None]] = {}
        self._versions = LruCache[tuple[str, TreeEntry], Version](_BLOBS_LIMIT)
        self._differences: dict[str, dict[str, Difference]] = {}
        self._staged: dict[str, tuple[object, dict[str, Difference]]] = {}
        self._attributes: dict[str, Attributes] = {}
        self._earlier: dict[str, Sides] = {}
        self._lock = Lock()

    def since(self, commit: str) -> "Sides":
        """The same new side against an earlier base. It is surveyed once: later writes are among our own candidates."""
        if commit == self.base.commit:
            return self
        if commit not in self._earlier:
            if not history.find_commit(self.repository, commit):
                return self
            self._earlier[commit] = Sides(
                self.repository, Compared(Base(commit), self.new), self.files, self.editor, self._cache
            )
        return self._earlier[commit]

    def candidates(self, paths: Sequence[str] = ()) -> set[str]:
        """The paths under `paths` whose two sides may differ."""
        if "" not in self._surveyed and (
            missing := [path for path in included(paths) or [""] if path not in self._surveyed]
        ):
            self.survey(missing)
        with self._lock:
            found = self._differing | self.untracked | self.conflicted
        if self.editor and (unsaved := self.editor.unsaved().keys() - found):
            found |= {path for path, entry in self.entries(self.base.commit, unsaved).items() if entry}
        starts = tuple(included(paths)) or ""  # a quick first sieve
        return {path for path in found if path.startswith(starts) and within(path, paths)} if paths else found

    def is_candidate(self, path: str) -> bool:
        """Like `candidates` for one file, at a cost that does not grow with the change."""
        if self._surveyed.isdisjoint(("", path)):
            self.survey([path])
        return path in self._differing or path in self.untracked or path in self.conflicted

    def survey(self, paths: Sequence[str]) -> None:
        """Ask git again about these files and folders."""
        paths = [""] if len(paths) > trees.MOST_ARGUMENTS else paths
        self._take(trees.survey(self.repository, self.base.commit, self.new, paths), paths)

    def suspect(self, paths: Iterable[str]) -> list[str]:
        """Note that these paths were written. Returns those of them that need a `survey`."""
        known = self._entries.get(self.base.commit, {})
        with self._lock:
            self._differing.update(path for path in paths if known.get(path))
            return [path for path in paths if not known.get(path)]

    def index_changed(self) -> None:
        self._entries.pop(INDEX, None)
        self._staged.clear()
        self._ignored = {}
        self._surveyed.clear()

    def _take(self, found: TreeStatus, paths: Sequence[str]) -> None:
        absent = {
            p for p, sparse in found.unchecked.items() if sparse and not os.path.lexists(self.repository.absolute(p))
        }
        untracked = {path for path in found.untracked if path.rpartition("/")[2] != SCRATCH}
        old = self._entries.setdefault(self.base.commit, {})
        old.update(dict.fromkeys(untracked) | {path: difference.old for path, difference in found.differing.items()})
        if self.new != WORKTREE:
            new = {path: entry for path, (_old, entry) in found.differing.items() if path not in found.conflicted}
            self._entries.setdefault(self.new, {}).update(new)
        with self._lock:
            self._differing |= found.differing.keys() | (found.unchecked.keys() - absent)
            self.left_out |= absent
            self.untracked = {path for path in self.untracked if not within(path, paths)} | untracked
            kept = {path for path in self.ignored_rule_files if not within(path, paths)}
            self.ignored_rule_files = kept | found.ignored_rule_files
            self._deleted |= {path for path, difference in found.differing.items() if difference.new is None}
            self.conflicted |= found.conflicted
            self._surveyed.update(paths)

    def differences(self, tree: str) -> dict[str, Difference]:
        """From the base to a commit, or to the index."""
        if tree == INDEX:
            return self.staged(self.base.commit)
        if tree not in self._differences:
            self._differences[tree] = trees.survey(self.repository, self.base.commit, tree).differing
        return self._differences[tree]

    def staged(self, commit: str) -> dict[str, Difference]:
        """From a commit to the index as it is at this moment. Git is asked again only if that was written."""
        mark, known = watch.marks([self.repository.index_file]), self._staged.get(commit)
        if known is None or known[0] != mark:
            known = self._staged[commit] = mark, trees.staged_changes(self.repository, commit)
        return known[1]

    def old(self, paths: Collection[str]) -> dict[str, Version | None]:
        held = self.base.held
        versions = self.versions(self.base.commit, [path for path in paths if path not in held] if held else paths)
        return versions | {path: held[path] for path in paths if path in held} if held else versions

    def current(self, paths: Collection[str]) -> dict[str, Version | None]:
        """The editor's text where that is unsaved, otherwise the disk's."""
        if self.new != WORKTREE:
            return self.versions(self.new, paths)
        found = self.decoded(self.files.read_all(paths))
        if self.editor:
            for path, text in self.editor.unsaved().items():
                if path in found and ((disk := found[path]) is None or disk.is_file):
                    found[path] = with_buffer(disk, text)
        return found | self._as_git_sees(found)

    def decoded(self, versions: Mapping[str, Version | None]) -> dict[str, Version | None]:
        """Versions from the disk or the store, each read in the encoding that is declared for its path."""
        attributes = self.attributes([path for path, version in versions.items() if version])
        return {path: version and version.read_as(attributes[path].declared) for path, version in versions.items()}

    def decode(self, path: str, version: Version | None) -> Version | None:
        return self.decoded({path: version})[path]

    def tracked(self, paths: Collection[str]) -> dict[str, Version | None]:
        """Like `current`, but a file that is `no_longer_tracked` is deleted, as it will be for everyone else."""
        found = self.current(paths)
        return found | dict.fromkeys(
            self.no_longer_tracked([path for path in self._deleted.intersection(paths) if found[path]])
        )

    def no_longer_tracked(self, paths: Collection[str]) -> list[str]:
        """Those of `paths` that the base has, but that git now ignores, as after `git rm --cached`."""
        deleted = self._deleted.intersection(paths) if self.new == WORKTREE else set()
        known = self._ignored
        if unknown := deleted.difference(known):
            ignored = ignores.ignored(self.repository, unknown)
            known.update({path: path in ignored for path in unknown})
        return [path for path in deleted if known[path]]

    def absent(self, paths: Collection[str]) -> bool:
        """Whether any of `paths` may be missing from the new side. Far cheaper than reading them."""
        return self.new != WORKTREE or not self._deleted.isdisjoint(paths) or not self.files.all_exist(paths)

    def _as_git_sees(self, found: dict[str, Version | None]) -> dict[str, Version | None]:
        """What only the index knows: files and submodules that are not checked out, and modes that the disk lacks."""
        absent = [path for path, version in found.items() if version is None]
        folders = [path for path in absent if os.path.isdir(self.repository.absolute(path))]
        submodules = [path for path, entry in self.entries(INDEX, folders).items() if entry and entry.mode == SUBMODULE]
        seen = self.versions(INDEX, [*submodules, *self.left_out.intersection(absent)])
        settings = self.settings
        unreliable = set()
        if settings.get("core.filemode") == "false":
            unreliable |= {FILE, EXECUTABLE}
        if settings.get("core.symlinks") == "false":
            unreliable.add(LINK)
        for path, entry in self.entries(INDEX, found if unreliable else ()).items():
            mode = entry.mode if entry else FILE
            if (version := found[path]) and version.is_file and mode in unreliable:
                seen[path] = version.with_mode(mode)
        return seen

    def entries(self, tree: str, paths: Collection[str]) -> dict[str, TreeEntry | None]:
        known = self._entries.setdefault(tree, {})
        if missing := [path for path in paths if path not in known]:
            known.update(dict.fromkeys(missing) | trees.entries(self.repository, tree, missing))
        return {path: known[path] for path in paths}

    def versions(self, tree: str, paths: Collection[str]) -> dict[str, Version | None]:
        return self.check_out(self.entries(tree, paths))

    def check_out(self, entries: Mapping[str, TreeEntry | None]) -> dict[str, Version | None]:
        found = {path: entry and self._versions.get((path, entry)) for path, entry in entries.items()}
        if missing := {path: entry for path, entry in entries.items() if entry and not found[path]}:
            for path, version in self._read(missing).items():
                found[path] = version
                self._versions.put((path, missing[path]), version, version.size)
        return found

    def _read(self, entries: Mapping[str, TreeEntry]) -> dict[str, Version]:
        """Blobs that were read before, by any process, are not read again until their bytes are needed."""
        attributes = self.attributes(entries)
        if self._cache is None:
            return blobs.check_out(self.repository, entries, attributes)
        # A submodule has no blob, and what a filter writes depends on programs that no key could name.
        uncached = {path: e for path, e in entries.items() if e.mode == SUBMODULE or attributes[path].filtered}
        read = blobs.check_out(self.repository, uncached, attributes)

        def summarise(paths: list[str]) -> dict[str, Summary]:
            read.update(blobs.check_out(self.repository, {path: entries[path] for path in paths}, attributes))
            return {path: read[path].summary() for path in paths}

        inputs = {path: (entry, attributes[path]) for path, entry in entries.items() if path not in uncached}
        summaries = self._cache.get_batch("blobs", inputs, Summary, summarise)
        unread = {path: entry for path, entry in entries.items() if path not in read}
        checkout = blobs.LazyCheckout(self.repository, unread, attributes)
        for path, (mode, oid) in unread.items():
            read[path] = Version.lazy(
                mode, summaries[path], partial(checkout.read, path), oid, attributes[path].declared
            )
        return read

    def attributes(self, paths: Collection[str]) -> Mapping[str, Attributes]:
        if missing := [path for path in paths if path not in self._attributes]:
            self._attributes.update(blobs.read_attributes(self.repository, missing))
        return self._attributes

    def conformed(
        self, path: str, version: Version | None, model: Version | None, base: Version | None
    ) -> Version | None:
        """`version` with the line ends of `model`, if git ignores them in this file."""
        if not (version and model and (marks := self.attributes([path])[path]).normalised):
            return version
        if not (marks.filtered or model.encoding.extends_ascii):  # git takes it for binary
            return version
        committed_with_crlf = base and base.has_cr and not marks.crlf and b"\r\n" in base.data  # git leaves those alone
        return version if committed_with_crlf else with_line_ends_of(version, model)

    def inherit(self, earlier: "Sides") -> None:
        """Keep the blobs that `earlier` read, unless git would now check them out differently."""
        if earlier.settings == self.settings and earlier.base.commit == self.base.commit:
            before = dict(earlier._attributes)
            now = self.attributes(before)
            for (path, entry), version in earlier._versions.items():
                if now.get(path) == before.get(path):
                    self._versions.put((path, entry), version, version.size)
