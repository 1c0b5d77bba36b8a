"""What a rejection means for git's index."""

from collections.abc import Sequence

from review_lsp.core.diff import diff
from review_lsp.core.hunks import FileChange, Hunk
from review_lsp.core.merge import meets, splice
from review_lsp.core.text import split_lines
from review_lsp.core.versions import Version, text_of


def plan_unstage(
    change: FileChange, hunks: Sequence[Hunk], head: Version | None, staged: Version | None
) -> Version | None:
    """The staged version without the rejected hunks. What is merely committed stays: that takes a commit."""
    old, kinds = change.old, {hunk.kind for hunk in hunks} - {"rename"}
    if staged == head or not kinds:
        return staged
    if old is None or change.new is None:
        return old if old is None or staged is None else staged
    if staged is None:
        return None
    if not (old.is_file and staged.is_file):
        return old
    mode = old.mode if "mode" in kinds and (head is None or head.mode != staged.mode) else staged.mode
    if kinds == {"mode"} or (head and staged.same_content(head)):
        return staged.with_mode(mode)
    if "text" not in kinds or not staged.is_text:
        return old.with_mode(mode)
    rejected = sorted(hunk.old for hunk in hunks if hunk.kind == "text")
    fresh = [edit.new for edit in diff(text_of(head), staged.data)]
    lines = split_lines(old.data)
    back = [
        (came, b"".join(lines[slice(*gone)]))
        for gone, came in diff(old.data, staged.data)
        if meets(gone, rejected) and meets(came, fresh)
    ]
    return Version(mode, splice(staged.data, back))
