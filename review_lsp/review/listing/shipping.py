"""Text that nobody accepted, but that a push or the next commit would carry."""

from review_lsp.core.changes.merge import strays
from review_lsp.git.trees import INDEX, WORKTREE
from review_lsp.review.state.review import Review


def unaccepted(review: Review, tree: str, *, hidden_only: bool = False) -> list[str]:
    """The files in which a commit, or the index, holds such text. `hidden_only`: text that is in no hunk."""
    sides = review.sides
    differing = sides.differences(tree)
    paths = sorted((differing.keys() | sides.base.held.keys()) - sides.conflicted)
    held = sides.versions(tree, [path for path in paths if path not in differing])
    held |= sides.check_out({path: differing[path].new for path in paths if path in differing})
    listed = sides.candidates() if hidden_only else ()  # an ignored file is on the disk, but in no hunk
    return [
        path
        for path, (base, baseline, now) in review.baselines.pairs(paths).items()
        if strays(sides.conformed(path, held[path], now, base), base, baseline, *([now] if path in listed else []))
        and not (hidden_only and review.baselines.was_accepted(path, held[path]))
    ]


def would_ship(review: Review) -> dict[str, list[str]]:
    """For HEAD and the index, the files with unaccepted text that the working tree no longer has."""
    if review.sides.new != WORKTREE or review.scope.kind == "folder":
        return {}
    review.sides.candidates()
    head, base = review.head, review.sides.base
    # During a merge, HEAD lacks what the base already has. The index says what will be committed.
    behind = head.commit and not head.merging and (head.commit != base.commit or base.held)
    committed = unaccepted(review, review.head.commit, hidden_only=True) if behind else []
    staged = [path for path in unaccepted(review, INDEX, hidden_only=True) if path not in committed]
    return {place: paths for place, paths in (("HEAD", committed), ("index", staged)) if paths}
