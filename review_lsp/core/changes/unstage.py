"""What a rejection means for git's index."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from review_lsp.core.changes.diff import diff
from review_lsp.core.changes.hunks import PARTIAL_KINDS, FileChange, Hunk, edits_in_notebook
from review_lsp.core.changes.merge import meets, splice
from review_lsp.core.changes.versions import Version, shared_encoding, text_of
from review_lsp.core.text import split_lines


class Staged(NamedTuple):
    """A path at which the index differs from HEAD."""

    head: Version | None
    now: Version | None


def plan_unstage(change: FileChange, hunks: Sequence[Hunk], staged: Mapping[str, Staged]) -> dict[str, Version | None]:
    """What the index should hold without the rejected hunks. What is merely committed stays: that takes a commit."""
    # After `git mv` the index has the file at its new path; after a plain `mv`, at its old one.
    path = change.path if change.path in staged else change.old_path
    if path not in staged:
        return {}
    head = staged.get(change.old_path, staged[path]).head or staged[path].head
    version = _without(change, hunks, head, staged[path].now)
    rename_is_committed = path == change.path and staged[path].head
    if rename_is_committed or not any(hunk.kind == "rename" for hunk in hunks):
        return {path: version}
    return {change.path: None, change.old_path: version or head}


def _without(change: FileChange, hunks: Sequence[Hunk], head: Version | None, staged: Version | None) -> Version | None:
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
    if not (kinds <= PARTIAL_KINDS and staged.is_text):
        return old.with_mode(mode)
    rejected = sorted(hunk.old for hunk in hunks if hunk.kind == "text")
    fresh = [edit.new for edit in diff(text_of(head), staged.text)]
    in_notebook = edits_in_notebook(change.path, old, staged)
    written, outputs = in_notebook or (diff(old.text, staged.text), [])
    undone = [edit for edit in written if meets(edit.old, rejected)] + (outputs if "outputs" in kinds else [])
    lines = split_lines(old.text)
    back = [(came, b"".join(lines[slice(*gone)])) for gone, came in undone if meets(came, fresh)]
    encoding = old.encoding if "encoding" in kinds else shared_encoding(old, staged)
    return staged.with_text(splice(staged.text, back), encoding).with_mode(mode)
