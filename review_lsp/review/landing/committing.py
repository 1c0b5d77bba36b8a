"""Staging and committing the accepted text. The working tree and the unreviewed hunks stay as they are."""

from collections.abc import Mapping, Sequence
from functools import partial

from review_lsp.core.actors import Actor
from review_lsp.core.changes.merge import adopt, carry, strays
from review_lsp.core.changes.versions import SUBMODULE, Version
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _, in_each_language, ngettext, spoken
from review_lsp.core.result import Result
from review_lsp.git import history
from review_lsp.git.commits import commit_entries
from review_lsp.git.trees import INDEX, WORKTREE
from review_lsp.review.journal.entries import commit as journal_action
from review_lsp.review.journal.entries import exclusively
from review_lsp.review.journal.index_writes import plan_index_writes
from review_lsp.review.journal.writes import Write, index_entries, keep_writes
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.wording import describe_left, describe_paths
from review_lsp.review.state.review import Review
from review_lsp.store import journal

Versions = Mapping[str, Version | None]


def stage(review: Review, actor: Actor) -> Result:
    """Make the index hold the accepted text, and nothing else."""
    actor.require_person()
    with exclusively(review):
        committed, wanted = _accepted_text(review)
        staged, on_disk = review.sides.versions(INDEX, wanted), review.sides.current(wanted)
        count = sum(wanted[path] != committed[path] for path in wanted)
        summary = in_each_language(
            lambda: (
                ngettext(
                    "Staged the accepted text of {count} file.", "Staged the accepted text of {count} files.", count
                ).format(count=count)
                if count
                else _("No accepted text is left to stage.")
            )
        )
        notes = _left_out(review)
        if planned := _index_writes(review, wanted):
            record = partial(journal.set_head, review.store, commit=review.head.commit)
            entry = journal_action(review, actor, "stage", summary, planned, record)
            if unique := [
                path for path in wanted if strays(staged[path], committed[path], wanted[path], on_disk[path])
            ]:
                words = _(
                    "Text that only the index held is unstaged: {paths}. `review-lsp log {entry} PATH` prints it."
                )
                notes.append(words.format(paths=describe_paths(unique), entry=entry))
    return Result(spoken(summary), notes)


def commit(review: Review, actor: Actor, message: str) -> Result:
    """Commit the accepted text. Other text that is staged stays staged."""
    actor.require_person()
    if not message.strip():
        raise BadInput(_("The commit message is empty."), hint=_("Say what the change does."))
    with exclusively(review):
        before, wanted = _accepted_text(review)
        if not (count := sum(wanted[path] != before[path] for path in wanted)):
            raise ReviewError(_("No accepted text is left to commit."), hint=_("Accept some changes first."))
        with review.store.transaction():
            kept = keep_writes(review, _index_writes(review, wanted))
        entries = index_entries(review, {write.path: write.after for write in kept})
    # Without the lock, since a hook may run review-lsp.
    rewritten = commit_entries(review.repository, entries, message)

    after = review.reopened()
    summary = in_each_language(
        lambda: ngettext(
            "Committed the accepted text of {count} file as {commit}.",
            "Committed the accepted text of {count} files as {commit}.",
            count,
        ).format(count=count, commit=after.head.commit[:12])
    )
    notes = _left_out(after)
    if rewritten:
        words = _("A hook changed {paths} in the commit. What you had not accepted there is unreviewed.")
        notes.append(words.format(paths=describe_paths(rewritten)))
    try:
        _update_index(after, actor, summary, _head(review), [*wanted, *rewritten])
    except ReviewError as error:
        notes.append(_("The index still holds the text from before the commit: {cause}").format(cause=error))
    return Result(spoken(summary), notes, after.head.commit)


def _head(review: Review) -> str:
    return review.head.commit or history.empty_tree(review.repository)


def _accepted_text(review: Review) -> tuple[Versions, Versions]:
    """For each file that is accepted, committed or staged: its version in HEAD, and the one to commit."""
    sides, head = review.sides, _head(review)
    if sides.new not in (WORKTREE, INDEX) or review.scope.kind == "folder":
        raise ReviewError(
            _("The scope {scope} is read-only.").format(scope=review.scope), hint=_("Use the scope auto.")
        )
    if review.head.busy:
        raise ReviewError(_("A merge or rebase is under way."), hint=_("Finish it with git first."))
    if review.head.change:  # jj ignores the index, and would keep its change as a twin beside git's commit
        raise ReviewError(
            _("jj has no index, and commits the whole change."),
            hint=_("Decide every hunk, then run `jj commit`; or choose a part with `jj split`."),
        )
    accepted = review.baselines.accepted_paths()
    ignored = review.ignore_rules.left_out(accepted)  # build output, accepted before the rule that ignores it
    paths = sorted({*accepted, *sides.differences(head), *sides.staged(head)}.difference(ignored))
    in_head, pairs = sides.versions(head, paths), review.baselines.pairs(paths)
    committed, wanted = {}, {}
    for path, (base, baseline, now) in pairs.items():
        committed[path] = sides.conformed(path, in_head[path], baseline, base)
        # Unreviewed text that is committed already stays so, unless the file no longer has it.
        version = baseline if committed[path] == base else adopt(base, committed[path], baseline, now)
        if version and version.mode == SUBMODULE:  # only its commit can be staged
            version = Version(SUBMODULE, version.data.partition(b"-")[0])
        wanted[path] = in_head[path] if version == committed[path] else version
    return in_head, wanted


def _index_writes(review: Review, wanted: Versions) -> list[Write]:
    staged = review.sides.versions(INDEX, wanted)
    differing = {path: version for path, version in wanted.items() if version != staged[path]}
    in_head = {path: entry for path, entry in review.sides.entries(_head(review), differing).items() if entry}
    return [write for write in plan_index_writes(review, differing, in_head) if write.before != write.after]


def _update_index(
    review: Review, actor: Actor, summary: Mapping[str, str], old_head: str, paths: Sequence[str]
) -> None:
    """Lay what was staged over the new commit. Where the commit changed the same lines, the journal keeps it."""
    with exclusively(review):
        old, new, staged = (review.sides.versions(tree, paths) for tree in (old_head, _head(review), INDEX))
        wanted = {path: carry(old[path], staged[path], new[path]).version for path in paths}
        entry = journal_action(review, actor, "commit", summary, _index_writes(review, wanted))
        journal.set_state(review.store, entry, "skipped")  # only git can take a commit back


def _left_out(review: Review) -> list[str]:
    if not (changes := list_changes(review, [""])):
        return []
    left = describe_left(sum(len(change.hunks) for change in changes), len(changes))
    paths = describe_paths([change.path for change in changes])
    return [_("Left out: {left} ({paths}).").format(left=left, paths=paths)]
