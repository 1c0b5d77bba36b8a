"""Reject: putting the baseline's bytes back, in the file and in git's index."""

from collections.abc import Sequence

from review_lsp.core.errors import ReviewError
from review_lsp.core.hunks import FileChange, Hunk, plan_reject
from review_lsp.core.language import _, ngettext
from review_lsp.core.shown import Shown
from review_lsp.core.unstage import plan_unstage
from review_lsp.core.versions import Version
from review_lsp.git import blobs, history, trees
from review_lsp.git.trees import INDEX, WORKTREE, Entry
from review_lsp.review import writes
from review_lsp.review.accepting import Decided, undecidable
from review_lsp.review.choices import Choice, changed_since_shown, describe, pick, unseen_note
from review_lsp.review.comments import Thread, list_comments, require_text
from review_lsp.review.context import Review
from review_lsp.review.journal import Outcome, commit, exclusively
from review_lsp.review.writes import Write
from review_lsp.store import rejections, texts


def reject(review: Review, choice: Choice, reason: str = "") -> Outcome:
    review.require_person()
    reason = reason.strip() and require_text(reason)
    if not review.scope.can_reject:
        raise ReviewError(
            _("The scope {scope} is read-only.").format(scope=review.scope),
            hint=_("Comment instead, or reject in the scope auto."),
        )
    with exclusively(review):
        decided, notes = _decide(review, choice)
        planned = _index_writes(review, decided)
        if review.sides.new == WORKTREE:
            planned += [write for change, hunks in decided for write in _file_writes(review, change, hunks)]
        summary = _("Rejected {what}.").format(what=describe(decided))
        rejected = [(change.path, hunk) for change, hunks in decided for hunk in hunks]
        commit(
            review,
            "reject",
            summary,
            planned,
            lambda entry: rejections.add(review.store, entry, review.id, rejected, reason),
        )
    return Outcome(summary, notes)


def _decide(review: Review, choice: Choice) -> tuple[Decided, tuple[str, ...]]:
    picked = pick(review, choice)
    threads: dict[str | None, list[Thread]] = {}
    for thread in list_comments(review) if choice.paths else ():
        threads.setdefault(thread.path, []).append(thread)
    decided, unseen, commented = [], 0, 0
    for change, named, whole in picked:
        hunks = set(named)
        if whole:
            seen = (choice.shown or Shown()).hunks(change)
            free = [hunk for hunk in seen if not any(thread.is_on(hunk) for thread in threads.get(change.path, ()))]
            hunks.update(free)
            unseen += len(set(change.hunks).difference(seen, named))
            commented += len(set(seen) - hunks)
        if hunks:
            _require_rejectable(change, hunks)
            decided.append((change, [hunk for hunk in change.hunks if hunk in hunks]))
    skipped = ngettext(
        "Skipped {count} hunk that has a comment.", "Skipped {count} hunks that have comments.", commented
    ).format(count=commented)
    if not decided:
        raise ReviewError(skipped, hint=_("Reject a commented hunk by itself.")) if commented else changed_since_shown()
    return decided, (*unseen_note(unseen), *[skipped] * bool(commented))


def _require_rejectable(change: FileChange, hunks: set[Hunk]) -> None:
    if change.conflicted or change.untracked:
        raise undecidable(change)
    if any(hunk.kind == "submodule" for hunk in hunks):
        raise ReviewError(
            _("{path} is a repository of its own.").format(path=change.path),
            hint=_("Review it from inside, or use `git submodule update`."),
        )


def _file_writes(review: Review, change: FileChange, hunks: Sequence[Hunk]) -> list[Write]:
    # The review may see another mode than the disk has: see core.fileMode.
    now, restored = writes.present(review, "file", [change.path])[change.path], plan_reject(change, hunks)
    if (now is None) != (change.new is None) or (now and change.new and not now.same_content(change.new)):
        raise changed_since_shown()
    if now and change.new and restored and restored.mode == change.new.mode:
        restored = restored.with_mode(now.mode)
    if any(hunk.kind == "rename" for hunk in hunks):
        return [Write("file", change.path, now, None), Write("file", change.old_path, None, restored)]
    return [Write("file", change.path, now, restored)]


def _index_writes(review: Review, decided: Decided) -> list[Write]:
    repository, sides = review.repository, review.sides
    paths = sorted({path for change, _hunks in decided for path in (change.path, change.old_path)})
    if sides.new == INDEX:
        staged = dict(sides.entries(INDEX, paths).items())
        head = {}
    else:
        found = trees.staged_changes(repository, review.head.commit or history.empty_tree(repository), paths)
        staged = {path: found[path].new for path in paths if path in found}
        head = sides.check_out({path: found[path].old for path in staged})
    versions = sides.check_out(staged)
    wanted: dict[str, Version | None] = {}
    for change, hunks in decided:
        # After `git mv` the index has the file at its new path; after a plain `mv`, at its old one.
        path = change.path if change.path in staged else change.old_path
        if path not in staged:
            continue
        if sides.new == INDEX:
            version = plan_reject(change, hunks)
        else:
            committed, now = (
                sides.conformed(path, version, change.old, change.old)
                for version in (head.get(change.old_path) or head[path], versions[path])
            )
            version = plan_unstage(change, hunks, committed, now)
            version = versions[path] if version == now else version
        if any(hunk.kind == "rename" for hunk in hunks) and not (
            version is None and path == change.old_path and sides.new != INDEX
        ):
            wanted |= {change.path: None, change.old_path: version}
        elif any(hunk.kind == "rename" for hunk in hunks):
            wanted[path] = head[path]
        elif version != versions[path]:
            wanted[path] = version
    before = writes.present(review, "index", list(wanted))
    entries = {path: Entry(version.mode, _blob(review, path, version)) for path, version in wanted.items() if version}
    after = writes.stored_versions(review, entries)
    return [Write("index", path, before[path], after.get(path)) for path in wanted]


def _blob(review: Review, path: str, version: Version) -> str:
    if version.oid:
        return version.oid
    data = texts.get(review.store, version.digest) if version.large else version.data
    return blobs.write_blob(review.repository, data, path if version.is_file else None)
