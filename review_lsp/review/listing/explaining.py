"""What a review compares, what it leaves out, and why its base is where it is."""

from msgspec import Struct

from review_lsp.core.history.evidence import Leaves, Stays
from review_lsp.core.language import N_, _, ngettext
from review_lsp.git import history
from review_lsp.git.trees import INDEX, WORKTREE
from review_lsp.review.state.review import Review

_SHORT = 12  # digits of a commit's id
_REASONS: dict[Leaves | Stays, str] = {
    "accepted": N_("left the review: you accepted its text"),
    "older": N_("left the review: it is older than the review"),
    "fetched": N_("left the review: a fetch brought it, and no review holds it"),
    "trunk": N_("left the review: it belongs to the trunk's review"),
    "plain-merge": N_("left the review: it is a merge with no changes of its own"),
    "unreviewed": N_("stays: a review holds it as unreviewed work"),
    "copy": N_("stays: it repeats unreviewed work, as a squash does"),
    "local": N_("stays: it was here before any fetch brought it"),
    "unknown": N_("stays: nothing shows that a fetch brought it"),
}


class Reason(Struct, frozen=True):
    """Why one of the trunk's commits stays in the review, or left it."""

    commit: str
    stays: bool
    reason: Leaves | Stays
    paths: tuple[str, ...]  # if any, only the changes to these files stay


def reasons(review: Review) -> tuple[Reason, ...]:
    """For the `auto` scope: the latest commits that left the review, then all that stay."""
    decisions = review.record.pin.decisions if review.record.pin and review.scope.kind == "auto" else ()
    return tuple(Reason(one.commit, one.stays, one.reason, one.paths) for one in decisions)


def describe_reasons(review: Review) -> list[str]:
    """One line for each of the `reasons`."""
    found = reasons(review)
    subjects = history.subjects(review.repository, [one.commit for one in found]) if found else {}
    return [
        f"  {one.commit[:_SHORT]} {subjects.get(one.commit, '')} · {_(_REASONS[one.reason])}"
        + (f" ({', '.join(one.paths)})" if one.paths else "")
        for one in found
    ]


def describe_comparison(review: Review) -> str:
    base, new, pin = review.sides.base, review.sides.new, review.record.pin
    old = base.commit[:_SHORT]
    if review.scope.kind == "folder" or history.is_empty_tree(base.commit):
        old = _("an empty folder")
    elif base.held:
        old = _("{commit}, without its unreviewed commits,").format(commit=old)
    elif review.scope.kind == "auto" and pin and pin.began == base.commit:
        old = _("{commit}, where this review began,").format(commit=old)
    elif base.commit == review.head.commit:
        old = f"HEAD ({old})"
    names = {WORKTREE: _("the working tree"), INDEX: _("the index")}
    return _("Compared {old} with {new}.").format(old=old, new=names.get(new, new[:_SHORT]))


def offer(review: Review) -> str:
    """For an empty review: the commits that the person may have meant, and the scope that shows them."""
    pin, scope, head = review.record.pin, review.scope, review.head
    if scope.kind == "branch" and review.sides.base.commit == head.commit:
        other = history.require_commit(review.repository, scope.argument)
        if count := len(history.commits_between(review.repository, [head.commit], other)):
            words = ngettext(
                "{branch} is {count} commit ahead of HEAD. To review it, use the scope {scope}",
                "{branch} is {count} commits ahead of HEAD. To review them, use the scope {scope}",
                count,
            )
            return words.format(branch=scope.argument, count=count, scope=f"HEAD...{scope.argument}")
    # Once there is a verdict, the person has chosen where the review starts.
    is_new = scope.kind == "auto" and pin and pin.began == review.sides.base.commit == head.commit
    if pin and is_new and len(pin.recent) > 1 and not review.baselines.accepted_paths():
        count = len(pin.recent) - 1
        words = ngettext(
            "{count} recent commit is older than this review. To review it, use the scope {scope}",
            "{count} recent commits are older than this review. To review them, use the scope {scope}",
            count,
        )
        return words.format(count=count, scope=f"branch:{pin.recent[-1][:_SHORT]}")
    return ""


def explain_empty(review: Review) -> list[str]:
    """The sentences that follow "Nothing left to review"."""
    return [sentence for sentence in (describe_comparison(review), offer(review)) if sentence]
