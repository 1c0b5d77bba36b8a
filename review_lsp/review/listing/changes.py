"""Listing what is left to review."""

import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from msgspec import structs

from review_lsp.core.changes.hunks import FileChange, Hunk, compare, hunk_id
from review_lsp.core.changes.merge import meets
from review_lsp.core.changes.renames import find_renames
from review_lsp.core.changes.versions import Version, identity, with_buffer
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.paths import EXCLUDED, is_lock_file, parents, within
from review_lsp.core.secrets import is_secret_file
from review_lsp.git import trees
from review_lsp.git.ignores import is_ignore_file
from review_lsp.review.state.baselines import FileVersions
from review_lsp.review.state.review import Review

UNTRACKED_LIMIT = 10_000  # past this many untracked files, the fullest folders are one entry each
HIDDEN_LIMIT = 20  # the same for files that an unaccepted rule ignores, which are mostly build output


def list_changes(review: Review, paths: Sequence[str] = (), *, everything: bool = False) -> list[FileChange]:
    """The files with unreviewed hunks, by path. With `everything`: against the base, accepted hunks marked."""
    paths = review.narrowed(paths)
    pairs, crowds = survey(review, paths)
    if paths and any((pair.baseline is None) != (pair.current is None) for pair in pairs.values()):
        pairs |= _added_and_deleted(review)  # the other half of a rename may lie outside the filter
    changes = compare_pairs(review, pairs)
    if everything:
        changes = _with_accepted(review, pairs, changes)
    changes = [change for change in changes if within(change.path, paths) or within(change.old_path, paths)]
    return sorted(changes + crowds, key=lambda change: change.path)


def require_known(review: Review, paths: Sequence[str]) -> None:
    """A mistyped path must not pass for a clean review."""
    for path in (path.removeprefix(EXCLUDED) for path in paths):
        if not (os.path.lexists(review.repository.absolute(path)) or _candidates(review, [path])[0]):
            raise ReviewError(_("There is no {path}.").format(path=path), hint=_("Check the path."))


def file_change(
    review: Review, path: str, text: bytes | None = None, *, nearby: Collection[str] | None = None
) -> FileChange:
    """One file, with or without hunks. `text` stands in for its current content, as an editor shows it.

    `nearby` limits the search for the other half of a rename to these paths, which is quick enough for a keystroke.
    """
    known = review.sides.is_candidate(path) or review.sides.old([path])[path]
    if not known and path not in _candidates(review, [path])[0]:
        return FileChange(path, path, None, None, ())  # ignored, or nowhere
    current = review.sides.tracked([path])
    if text is not None and review.sides.new == trees.WORKTREE and (now := current[path]) and now.is_file:
        current[path] = now if now.text == text else with_buffer(now, text)
    pairs = review.baselines.pairs([path], current)
    _base, old, new = pairs[path]
    if (old is None) != (new is None):
        pairs = _added_and_deleted(review, nearby, gone_only=old is None) | pairs
    found = (change for change in compare_pairs(review, pairs, only=path) if review.covers(path))
    return next(found, FileChange(path, path, old, new, ()))


def survey(review: Review, paths: Sequence[str] = ()) -> tuple[dict[str, FileVersions], list[FileChange]]:
    """The versions of each path that may have hunks, and the folders too full to list."""
    candidates, crowds = _candidates(review, paths)
    return review.baselines.pairs(candidates), crowds


def _candidates(review: Review, paths: Sequence[str]) -> tuple[list[str], list[FileChange]]:
    """The paths that may have hunks, and an entry for each folder that is too full to list."""
    # An ignored file of secrets is only named in the status: its text should reach no model.
    hidden = {path for path in review.ignore_rules.hidden(paths) if not is_secret_file(path)}
    found = review.sides.candidates(paths)
    hidden -= found
    accepted = set(review.baselines.accepted_paths(lambda path: within(path, paths)))
    if review.sides.new == trees.WORKTREE:
        in_base = review.sides.entries(review.sides.base.commit, accepted - found - hidden)
        accepted -= review.ignore_rules.left_out([path for path, entry in in_base.items() if not entry])
    output = {path for path in hidden - accepted if not is_ignore_file(path)}
    crowds = [
        *_crowds(found & review.sides.untracked, UNTRACKED_LIMIT),
        *_crowds(output, UNTRACKED_LIMIT if paths and "" not in paths else HIDDEN_LIMIT),
    ]
    listed = (found | hidden).difference(*crowds) | accepted
    return sorted(listed), _folder_entries(crowds)


def _crowds(paths: set[str], limit: int) -> Iterator[list[str]]:
    """The files of the fullest folders, until no more than `limit` are left."""
    excess = len(paths) - limit
    for members in _by_folder(paths, 0) if excess > 0 else ():
        yield (crowd := _innermost(members))
        if (excess := excess - len(crowd)) <= 0:
            return


def _folder_entries(crowds: Iterable[list[str]]) -> list[FileChange]:
    counts = Counter[str]()
    for members in crowds:
        folder = posixpath.commonpath([posixpath.dirname(path) for path in (min(members), max(members))])
        counts[folder or "."] += len(members)
    return [
        FileChange(folder, folder, None, None, (Hunk(hunk_id(f"folder\0{folder}"), "folder"),), untracked=count)
        for folder, count in counts.items()
    ]


def _by_folder(paths: Iterable[str], depth: int) -> list[list[str]]:
    """The paths, grouped by their folder at this depth, fullest first."""
    folders: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for path in paths:
        folders[tuple(path.split("/")[:-1][: depth + 1])].append(path)
    return sorted(folders.values(), key=len, reverse=True)


def _innermost(paths: list[str]) -> list[str]:
    """The paths in the innermost folder that holds nearly all of them, so that web/dist does not hide web/app.js."""
    for depth in range(1, max(path.count("/") for path in paths)):
        fullest = _by_folder(paths, depth)[0]
        if len(fullest) < 0.9 * len(paths):
            break
        paths = fullest
    return paths


def _added_and_deleted(
    review: Review, nearby: Collection[str] | None = None, *, gone_only: bool = False
) -> dict[str, FileVersions]:
    """The files that a rename could join."""
    candidates = _candidates(review, ())[0] if nearby is None else list(nearby)
    if gone_only and not review.sides.absent(candidates):
        return {}
    pairs = review.baselines.pairs(candidates)
    return {path: pair for path, pair in pairs.items() if (pair.baseline is None) != (pair.current is None)}


def compare_pairs(review: Review, pairs: Mapping[str, FileVersions], only: str | None = None) -> list[FileChange]:
    conflicted = review.sides.conflicted
    pairs = {path: pair for path, pair in pairs.items() if pair.baseline != pair.current or path in conflicted}
    gone = {path: old for path, (_base, old, new) in pairs.items() if old and not new and path not in conflicted}
    came = {path: new for path, (_base, old, new) in pairs.items() if new and not old and path not in conflicted}
    renames = _renames(review, gone, came)
    moved = set(renames.values())
    sources = {path: renames.get(path, path) for path in pairs if path not in moved and only in (None, path)}
    numberings = review.baselines.numberings({source: pairs[source].baseline for source in sources.values()})
    changes, inputs = {}, {}
    generated = {path for path in sources if is_generated(review, path)}
    for path, source in sources.items():
        old, new = pairs[source].baseline, pairs[path].current
        if source != path:
            old = review.sides.conformed(path, old, new, pairs[source].base)
        changes[path] = FileChange(path, source, old, new, (), path in conflicted)
        inputs[path] = (
            path,
            source,
            identity(old),
            identity(new),
            numberings[source],
            path in generated,
            path in conflicted,
        )

    def find_hunks(path: str) -> tuple[Hunk, ...]:
        change = changes[path]
        numbering = numberings[change.old_path]
        return compare(
            path,
            change.old_path,
            change.old,
            change.new,
            numbering,
            generated=path in generated,
            conflicted=change.conflicted,
        ).hunks

    hunks = review.cache.get_many("hunks", inputs, tuple[Hunk, ...], find_hunks)
    return [structs.replace(change, hunks=hunks[path]) for path, change in changes.items()]


def _renames(review: Review, gone: Mapping[str, Version], came: Mapping[str, Version]) -> dict[str, str]:
    if not (gone and came):
        return {}
    inputs = [[(path, identity(version)) for path, version in side.items()] for side in (gone, came)]
    return review.cache.get("renames", inputs, dict[str, str], lambda: find_renames(gone, came))


def is_generated(review: Review, path: str) -> bool:
    if is_lock_file(path):
        return True
    if not review.sides.attributes([path])[path].generated:
        return False
    # git reads the mark from the disk. It counts only if each file that could hold it was accepted as it is there.
    holders = [posixpath.join(folder, ".gitattributes") for folder in (*parents(path), "")]
    pairs = review.trusted.baselines.pairs(holders, {holder: review.files.read(holder) for holder in holders})
    return all(pair.baseline == pair.current for pair in pairs.values())


def _with_accepted(review: Review, pairs: Mapping[str, FileVersions], unreviewed: list[FileChange]) -> list[FileChange]:
    """Each file against its base. An unreviewed hunk that undoes accepted text is not in that diff, so it is added."""
    waiting = {change.path: change for change in unreviewed}
    whole = compare_pairs(
        review, {path: FileVersions(base, base, now) for path, (base, _baseline, now) in pairs.items()}
    )
    changes = []
    for change in whole:
        left = waiting.pop(change.path).hunks if change.path in waiting else ()
        changes.append(structs.replace(change, hunks=_interleaved(change.hunks, left)))
    return changes + list(waiting.values())


def _interleaved(whole: Sequence[Hunk], unreviewed: Sequence[Hunk]) -> tuple[Hunk, ...]:
    same = {(hunk.kind, hunk.new, hunk.removed, hunk.added): hunk for hunk in unreviewed}
    spans = [hunk.new for hunk in unreviewed if hunk.kind == "text"]
    kinds = {hunk.kind for hunk in unreviewed}
    hunks = []
    for hunk in whole:
        twin = same.pop((hunk.kind, hunk.new, hunk.removed, hunk.added), None)
        partly = meets(hunk.new, spans) if hunk.kind == "text" else hunk.kind in kinds
        hunks.append(structs.replace(hunk, id=twin.id) if twin else structs.replace(hunk, accepted=True, partly=partly))
    return tuple(sorted([*hunks, *same.values()], key=lambda hunk: (hunk.kind == "text", hunk.new.start)))


def whole_side(review: Review, paths: Sequence[str] = (), *, baseline: bool = False) -> Iterator[tuple[str, Version]]:
    """Every file under `paths`, changed or not: as it is now or, with `baseline`, as last accepted."""
    review = review.trusted if baseline else review
    tracked = trees.every_path(review.repository, review.sides.base.commit, paths)
    listed = {*tracked, *_candidates(review, paths)[0]} - review.ignore_rules.hidden(paths)
    every = sorted(listed.difference(() if baseline else review.sides.no_longer_tracked(listed)))
    for start in range(0, len(every), 1000):  # a part at a time, since there may be very many
        part = every[start : start + 1000]
        if baseline:
            versions = {path: pair.baseline for path, pair in review.baselines.pairs(part).items()}
        else:
            versions = review.sides.current(part)
            review.files.forget(part)
        yield from ((path, version) for path, version in versions.items() if version)
