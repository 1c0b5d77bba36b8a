"""Reject: putting the baseline's bytes back, in the file and in git's index."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress

from review_lsp.core.actors import Actor
from review_lsp.core.changes.hunks import FileChange, Hunk, plan_reject
from review_lsp.core.changes.unstage import Staged, plan_unstage
from review_lsp.core.changes.versions import Version
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, in_each_language, ngettext, spoken
from review_lsp.core.result import Result
from review_lsp.git import history, index
from review_lsp.git.trees import INDEX, WORKTREE
from review_lsp.review.journal import writes
from review_lsp.review.journal.entries import commit, exclusively
from review_lsp.review.journal.index_writes import plan_index_writes
from review_lsp.review.journal.writes import Write
from review_lsp.review.listing.seen import staying_seen
from review_lsp.review.remarks.comments import Commented, list_comments, require_text
from review_lsp.review.state.review import Review
from review_lsp.review.verdicts.accepting import Decided, first_position, undecidable
from review_lsp.review.verdicts.selection import (
    Selection,
    changed_since_shown,
    describe,
    nothing_seen,
    pick,
    unseen_note,
)
from review_lsp.review.verdicts.withdrawing import held_by
from review_lsp.store import rejections


def reject(review: Review, actor: Actor, selection: Selection, reason: str = "") -> Result:
    actor.require_person()
    reason = reason.strip() and require_text(reason)
    if not review.scope.can_reject:
        raise ReviewError(
            _("The scope {scope} is read-only.").format(scope=review.scope),
            hint=_("Comment instead, or reject in the scope auto."),
        )
    with exclusively(review):
        decided, notes = _decide(review, selection)
        head = review.head.commit or history.empty_tree(review.repository)
        planned = _index_writes(review, head, decided)
        if review.sides.new == WORKTREE:
            planned += [write for change, hunks in decided for write in _file_writes(review, change, hunks)]
        summary = in_each_language(lambda: _("Rejected {what}.").format(what=describe(decided)))
        rejected = [(change.path, hunk) for change, hunks in decided for hunk in hunks]
        results = {write.path: write.after for write in planned if write.place == "file"}
        with (
            staying_seen(review, actor, results)
            if selection.ids or selection.lines or selection.parts
            else nullcontext()
        ):
            entry = commit(
                review,
                actor,
                "reject",
                summary,
                planned,
                lambda entry: rejections.add(review.store, entry, review.id, rejected, reason),
                position=first_position(decided),
            )
        with suppress(ReviewError):  # they hold no text, so a locked index may keep them
            index.drop_intents(review.repository, head, [w.path for w in planned if w.place == "file" and not w.after])
    return Result(spoken(summary), (*notes, *_committed_note(review, entry, decided)))


def _committed_note(review: Review, entry: int, decided: Decided) -> list[str]:
    if not review.head.commit or review.sides.new != WORKTREE:
        return []
    if review.head.commit == review.sides.base.commit and not review.sides.base.held:
        return []
    paths = [change.path for change, _hunks in decided]
    committed = review.sides.versions(review.head.commit, paths)
    for change, _hunks in decided:
        committed[change.path] = review.sides.conformed(change.path, committed[change.path], change.new, change.old)
    made = [one for one in rejections.unsent(review.store, review.id, paths) if one.entry == entry]
    held = sorted({rejection.path for rejection in held_by(review, made, committed)})
    note = _("The last commit still holds what you rejected in {paths}. Commit again before you push.")
    return [note.format(paths=", ".join(held))] if held else []


def _decide(review: Review, selection: Selection) -> tuple[Decided, tuple[str, ...]]:
    picked, notes = pick(review, selection, "reject")
    threads = Commented(list_comments(review) if selection.paths else ())
    decided, unseen, commented = [], 0, 0
    for change, named, covered in picked:
        hunks = set(named)
        if covered:
            seen = covered.unchanged(change)
            hunks.update(hunk for hunk in seen if not threads.are_on(change, hunk))
            unseen += len(set(change.hunks).difference(seen, named))
            commented += len(set(seen) - hunks)
        if hunks:
            _require_rejectable(change, hunks)
            decided.append((change, [hunk for hunk in change.hunks if hunk in hunks]))
    skipped = ngettext(
        "Skipped {count} hunk that has a comment.", "Skipped {count} hunks that have comments.", commented
    ).format(count=commented)
    if not decided:
        raise ReviewError(skipped, hint=_("Reject a commented hunk by itself.")) if commented else nothing_seen(unseen)
    notes += unseen_note(unseen)
    return decided, (*notes, skipped) if commented else tuple(notes)


def _require_rejectable(change: FileChange, hunks: set[Hunk]) -> None:
    if change.conflicted or change.untracked:
        raise undecidable(change)
    if any(hunk.kind == "submodule" for hunk in hunks):
        raise ReviewError(
            _("{path} is a repository of its own.").format(path=change.path),
            hint=_("Review it from inside, or use `git submodule update`."),
        )


def _file_writes(review: Review, change: FileChange, hunks: Sequence[Hunk]) -> list[Write]:
    if review.sides.no_longer_tracked([change.path]) and review.files.read(change.path):
        return []  # the file is still there, and only the index lost it
    # The review may see another mode than the disk has: see core.fileMode.
    now, restored = writes.present(review, "file", [change.path])[change.path], plan_reject(change, hunks)
    if now is None and change.path in review.sides.left_out:
        raise ReviewError(
            _("{path} is outside the sparse checkout.").format(path=change.path),
            hint=_("Add its folder with `git sparse-checkout add`, then try again."),
        )
    if (now is None) != (change.new is None) or (now and change.new and not now.same_content(change.new)):
        raise changed_since_shown()
    if now and change.new and restored and restored.mode == change.new.mode:
        restored = restored.with_mode(now.mode)
    wanted = _placed(change, hunks, restored)
    permissions = review.files.permissions(change.path)  # a renamed file takes them along
    return [
        Write("file", path, now if path == change.path else None, version, permissions)
        for path, version in wanted.items()
    ]


def _placed(change: FileChange, hunks: Sequence[Hunk], restored: Version | None) -> dict[str, Version | None]:
    renamed = any(hunk.kind == "rename" for hunk in hunks)
    return {change.path: None, change.old_path if renamed else change.path: restored}


def _index_writes(review: Review, head: str, decided: Decided) -> list[Write]:
    sides = review.sides
    changes = {path: change for change, _hunks in decided for path in (change.path, change.old_path)}
    found = sides.staged(head)
    old = {path: entry for path, (entry, _new) in found.items() if entry and path in changes}
    new = {path: entry for path, (_old, entry) in found.items() if entry and path in changes}
    committed, indexed = sides.check_out(old), sides.check_out(new)

    def like_baseline(path: str, version: Version | None) -> Version | None:
        return sides.conformed(path, version, changes[path].old, changes[path].old)

    staged = {p: Staged(like_baseline(p, committed.get(p)), like_baseline(p, indexed.get(p))) for p in old | new}
    wanted: dict[str, Version | None] = {}
    for change, hunks in decided:
        if sides.new == INDEX:
            wanted |= _placed(change, hunks, plan_reject(change, hunks))
        else:
            wanted |= plan_unstage(change, hunks, staged)
    wanted |= {path: changes[path].old for path in sides.no_longer_tracked(changes) if review.files.read(path)}
    wanted = {path: version for path, version in wanted.items() if path not in staged or version != staged[path].now}

    in_head = {path: old[change.old_path] for path, change in changes.items() if change.old_path in old}
    return plan_index_writes(review, wanted, in_head)
