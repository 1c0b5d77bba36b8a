"""A review, opened: what every use case is given."""

import os
import time
from collections.abc import Sequence
from functools import cache, cached_property, partial
from typing import Any

from review_lsp.core.changes.scopes import Scope, parse_scope
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.paths import within
from review_lsp.core.secrets import use_secret_files
from review_lsp.core.settings.config import REPOSITORY_FILE, Config, combine, parse_config
from review_lsp.git.files import Files
from review_lsp.git.history import read_head
from review_lsp.git.repository import Repository, not_a_repository
from review_lsp.review.state.baselines import Baselines
from review_lsp.review.state.editor import Editor
from review_lsp.review.state.ignore_rules import IgnoreRules
from review_lsp.review.state.moving import is_up_to_date, move_base
from review_lsp.review.state.scopes import resolve
from review_lsp.review.state.secret_files import read_secret_files
from review_lsp.review.state.settings import user_settings
from review_lsp.review.state.sides import Sides
from review_lsp.store import pull_requests, reviews, texts
from review_lsp.store.cache import Cache
from review_lsp.store.database import Store
from review_lsp.store.texts import StoredVersion


class Review:
    """Holds for one state of git: after HEAD, the index or the scope changes, use `reopened()`.

    Opening it moves the base if need be. Reading it afterwards writes nothing to the store.
    """

    def __init__(self, files: Files, store: Store, scope: str | None, editor: Editor | None) -> None:
        self.repository = files.repository
        self.files = files
        self.store = store
        self.editor = editor
        self.cache = Cache(store.folder, writes_to_disk=editor is None)  # or each keystroke would write
        self._chosen = scope
        self._settings = (user_settings(), editor.settings if editor else {})
        self.user_config = combine(self._settings[0], {}, self._settings[1])
        self.head = read_head(self.repository, self.user_config.trunk)
        self.record = move_base(files, store, self.head)
        self.id = self.record.id
        self.scope = parse_scope(scope or self.record.scope)
        self.paths = () if scope else self.record.paths  # the remembered path filter
        self.entered_from = self.repository  # the worktree in which the person names paths
        self.elsewhere: Scope | None = None  # a pull request that was chosen here, but has a worktree of its own
        if self.scope.kind == "pr":
            checkout = pull_requests.in_worktree(store, self.repository.name)
            if checkout and checkout.is_named(self.scope.argument):
                self.scope = Scope("pr", str(checkout.number))
            else:
                self.elsewhere, self.scope = self.scope, Scope("auto")
        elif self.scope.kind == "folder":
            self.paths = self.paths or (self.repository.relative(self.scope.argument),)
        self._config: tuple[bytes, Config] | None = None
        self.forget_secret_files()

    def forget_secret_files(self) -> None:
        """Have them read again when they are next needed. Most are ignored, so no watch reports a write to them."""
        self.secret_files = cache(partial(read_secret_files, self.repository.root))
        use_secret_files(self.repository.root, self.secret_files)

    @cached_property
    def sides(self) -> Sides:
        """Resolved on first use, so that a scope which no longer resolves can still be changed."""
        compared = resolve(self.scope, self.repository, self.store, self.record, self.head)
        return Sides(self.repository, compared, self.files, self.editor, self.cache)

    @cached_property
    def baselines(self) -> Baselines:
        return Baselines(self.store, self.id, str(self.scope), self.sides, lambda: self._auto_sides, self.head.change)

    @cached_property
    def _auto_sides(self) -> Sides | None:
        if self.scope.kind == "auto" or not (self.record.pin and self.record.pin.base):
            return None
        compared = resolve(Scope("auto"), self.repository, self.store, self.record, self.head)
        return Sides(self.repository, compared, self.files, None, self.cache)

    def is_current(self) -> bool:
        """False once the store calls for `reopened()`: another scope, or a verdict that may move the base."""
        if self.store.is_replaced():
            return False
        if reviews.find(self.store, self.repository.name, self.head.review_name) != self.record:
            return False
        return not (self.record.pin and self.record.pin.base) or is_up_to_date(
            self.repository, self.store, self.record, self.head
        )

    @cached_property
    def ignore_rules(self) -> IgnoreRules:
        return IgnoreRules(self.trusted.baselines)

    @property
    def config(self) -> Config:
        """With the repository's settings as last accepted: a change cannot quiet its own review."""
        data = self.accepted_text(REPOSITORY_FILE)
        if self._config is None or self._config[0] != data:
            self._config = data, combine(self._settings[0], self.repository_settings(), self._settings[1])
        return self._config[1]

    def repository_settings(self) -> dict[str, Any]:
        data = self.accepted_text(REPOSITORY_FILE)
        try:
            return parse_config(data, _("{file} as last accepted").format(file=REPOSITORY_FILE)) if data else {}
        except ReviewError as error:
            then = _("Then run `review-lsp diff --json {file}` and accept the file.").format(file=REPOSITORY_FILE)
            raise ReviewError(error.message, hint=f"{error.hint} {then}") from None

    @cached_property
    def trusted(self) -> "Review":
        """The review whose baseline may quiet this one. A folder has no baseline, so that of `auto` serves."""
        if self.scope.kind != "folder":
            return self
        has_base = self.record.pin and self.record.pin.base  # a shallow clone may lack it
        return self.reopened("auto" if has_base else "working")

    def accepted_text(self, path: str) -> bytes:
        return text_of(self.trusted.baselines.pairs([path])[path].baseline)

    def stored(self, path: str, kept: StoredVersion | None) -> Version | None:
        return self.sides.decode(path, texts.version(self.store, kept))

    def text_on_disk(self, path: str) -> bytes:
        return text_of(self.sides.decode(path, self.files.read(path)))

    def narrowed(self, paths: Sequence[str]) -> Sequence[str]:
        """`paths` if any are given, otherwise the review's own filter."""
        return paths or self.paths

    def covers(self, path: str) -> bool:
        return within(path, self.paths)

    def files_changed(self, paths: Sequence[str]) -> None:
        """Take note of files or folders that were written since the review was opened."""
        if unknown := self.sides.suspect(paths):
            self.sides.survey(unknown)
        if self.trusted is not self:
            self.trusted.files_changed(paths)

    def reopened(self, scope: str | None = None) -> "Review":
        self.repository.forget_settings()
        return Review(self.files, self.store, scope or self._chosen, self.editor)

    def in_new_store(self) -> "Review":
        if not os.path.exists(self.store.file) and os.path.isdir(self.repository.common_dir):
            time.sleep(1)  # the repository may be being deleted, and a new store would make that fail
        if Repository.find(self.repository.root).common_dir != self.repository.common_dir:
            raise not_a_repository(self.repository.root)
        self.repository.forget_settings()
        return Review(self.files, Store(self.store.folder), self._chosen, self.editor)
