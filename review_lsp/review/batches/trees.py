"""The working tree before and after a turn: a commit, and the files that differed from it."""

from collections import Counter

from review_lsp.core.changes.merge import carry
from review_lsp.core.changes.versions import Version, with_buffer
from review_lsp.core.handover.batches import Batch
from review_lsp.core.paths import parents
from review_lsp.git import history, trees
from review_lsp.review.batches import sensitive
from review_lsp.review.listing.changes import UNTRACKED_LIMIT
from review_lsp.review.state.auto_base import Base
from review_lsp.review.state.review import Review
from review_lsp.review.state.scopes import Compared
from review_lsp.review.state.sides import Sides
from review_lsp.store import batches, journal, texts
from review_lsp.store.database import Store
from review_lsp.store.journal import StoredWrite
from review_lsp.store.texts import StoredVersion

Versions = dict[str, Version | None]
Changed = dict[str, tuple[Version | None, Version | None]]  # by path: before and after


def read_before(review: Review, batch: Batch) -> Versions:
    """The files that differ from HEAD. Also records in `batch` what else is needed to tell what the turn changes."""
    batch.commit = review.head.commit or history.empty_tree(review.repository)
    sides = _disk(review, batch.commit)
    paths, crowds = _listed(sides)
    # Were the agent to stop ignoring a file, it would otherwise seem to have made it, and an undo would delete it.
    ignored = trees.ignored(review.repository)
    batch.unrecorded = (*ignored, *crowds)
    batch.fingerprints = sensitive.fingerprints(review.repository, ignored)
    batch.last_entry = journal.newest_id(review.store)
    return sides.current(paths | {item.path for item in batch.items.values() if item.path})  # even if ignored


def read_changed(review: Review, batch: Batch) -> Changed:
    """From the tree on record to the disk as it is now, without the person's verdicts in between."""
    held = batches.tree(review.store, batch.id)
    verdicts = _verdicts_during(review, batch)
    sides = _disk(review, batch.commit)
    paths = _listed(sides)[0] | held.keys() | verdicts.keys()
    committed, now = sides.old(paths - held.keys()), sides.current(paths)
    unrecorded = set(batch.unrecorded)
    changed = {}
    for path, after in now.items():
        if path in held:
            before = sides.decode(path, _version(review.store, held[path][0]))
        else:
            before = sides.conformed(path, committed[path], after, committed[path])
            if before is None and _is_unrecorded(path, unrecorded):
                continue
        for write in verdicts.get(path, ()):
            # Where the verdict was on the turn's own lines, this conflicts and changes nothing.
            old, new = texts.version(review.store, write.before), texts.version(review.store, write.after)
            before = carry(old, new, before).version
        if before != after:
            changed[path] = before, after
    return changed


def _verdicts_during(review: Review, batch: Batch) -> dict[str, list[StoredWrite]]:
    """The files that the person's commands wrote since the batch left, oldest write first."""
    found: dict[str, list[StoredWrite]] = {}
    if batch.last_entry is not None:
        for entry in journal.done_after(review.store, batch.worktree, batch.last_entry):
            for write in journal.writes(review.store, entry.id):
                if write.place == "file":
                    found.setdefault(write.path, []).append(write)
    return found


def keep_typing(review: Review, key: str, path: str, before: bytes, after: bytes) -> None:
    """Make an edit that the person saved during a turn in the tree before it too, so that it is not the turn's."""
    store, current = review.store, review.sides.decode(path, review.files.read(path))
    batch = batches.find(store, key)
    if not (batch and current and current.is_file):
        return
    sides = _disk(review, batch.commit)
    committed = sides.old([path])[path]
    committed = sides.conformed(path, committed, current, committed)
    with store.transaction():
        batch, held = batches.find(store, key) or batch, batches.tree(store, key)
        start = _version(store, held[path][0]) if path in held else committed
        if batch.recorded or (start is None and path not in held and _is_unrecorded(path, set(batch.unrecorded))):
            return
        old = with_buffer(current, before) if before or start else None
        merged, clean = carry(old, with_buffer(current, after), start)
        kept = _keep(store, merged)
        batches.set_tree(store, key, {path: (kept, kept)})
        if not clean and path not in batch.shared:
            batch.shared += (path,)
            batches.save(store, batch)


def _is_unrecorded(path: str, unrecorded: set[str]) -> bool:
    return not unrecorded.isdisjoint([path, *parents(path)])


def between(review: Review, first: Batch, second: Batch) -> Changed:
    """From the tree as one batch left it to the tree as another did."""
    paths = {path for batch in (first, second) for path in batches.tree(review.store, batch.id)}
    paths |= _disk(review, first.commit).differences(second.commit).keys()
    before, after = _as_sent(review, first, paths), _as_sent(review, second, paths)
    return {path: (before[path], after[path]) for path in before.keys() & after.keys() if before[path] != after[path]}


def _as_sent(review: Review, batch: Batch, paths: set[str]) -> Versions:
    """Without the paths of which there is no record."""
    held = {
        path: _version(review.store, before) for path, (before, _after) in batches.tree(review.store, batch.id).items()
    }
    committed, unrecorded = _disk(review, batch.commit).old(paths - held.keys()), set(batch.unrecorded)
    recorded = {path: kept for path, kept in committed.items() if kept or not _is_unrecorded(path, unrecorded)}
    return recorded | review.sides.decoded(held)


def keep_before(review: Review, batch: Batch, versions: Versions) -> None:
    store = review.store
    kept = {path: _keep(store, version) for path, version in versions.items()}
    batches.set_tree(store, batch.id, {path: (version, version) for path, version in kept.items()})
    batches.set_permissions(store, batch.id, {path: review.files.permissions(path) for path in kept})


def keep_changed(store: Store, batch: Batch, changed: Changed) -> None:
    tree = {path: (before, before) for path, (before, _after) in batches.tree(store, batch.id).items()}
    tree |= {path: (_keep(store, before), _keep(store, after)) for path, (before, after) in changed.items()}
    batches.set_tree(store, batch.id, tree)


def changed_by(review: Review, batch: Batch) -> Changed:
    """What the turn changed; so far, if it is not over."""
    if not batch.recorded:
        return read_changed(review, batch) if batch.commit else {}
    kept = {path: pair for path, pair in batches.tree(review.store, batch.id).items() if pair[0] != pair[1]}
    decode = _disk(review, batch.commit).decoded
    before = decode({path: _version(review.store, old) for path, (old, _new) in kept.items()})
    after = decode({path: _version(review.store, new) for path, (_old, new) in kept.items()})
    return {path: (before[path], after[path]) for path in kept}


def _disk(review: Review, commit: str) -> Sides:
    return Sides(review.repository, Compared(Base(commit)), review.files, None)


def _listed(sides: Sides) -> tuple[set[str], set[str]]:
    """The paths that may differ from the commit, and the folders with too many untracked files to look into."""
    paths = sides.candidates()
    folders = Counter(path.partition("/")[0] for path in sides.untracked)
    crowds = {folder for folder, count in folders.items() if count > UNTRACKED_LIMIT}
    return paths - {path for path in sides.untracked if path.partition("/")[0] in crowds}, crowds


def _keep(store: Store, version: Version | None) -> StoredVersion | None:
    if version and version.large:  # only its digest is kept, which a negative mode marks
        return StoredVersion(-version.mode, texts.put(store, version.large.encode()))
    return StoredVersion(version.mode, texts.put(store, version.data)) if version else None


def _version(store: Store, kept: StoredVersion | None) -> Version | None:
    if kept and kept.mode < 0:
        return Version(-kept.mode, b"", large=texts.get(store, kept.digest).decode())
    return texts.version(store, kept)
