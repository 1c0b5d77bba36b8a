"""Words for hunks and scopes, the same in every front end."""

from collections.abc import Sequence

from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.versions import DETAIL_LIMIT, EXECUTABLE
from review_lsp.core.handover.batches import Change
from review_lsp.core.language import N_, _, ngettext
from review_lsp.core.paths import as_typed
from review_lsp.core.text import is_utf8

# The values of JSON's `status`, `anchor`, `severity` and `source`; show them through `_`.
TERMS = (
    *(N_("modified"), N_("added"), N_("deleted"), N_("renamed"), N_("conflicted")),
    *(N_("open"), N_("queued"), N_("sent"), N_("addressed"), N_("resolved")),
    *(N_("exact"), N_("edited"), N_("ambiguous"), N_("outdated")),
    *(N_("critical"), N_("high"), N_("medium"), N_("low"), N_("info")),
    *(N_("rule"), N_("ai"), N_("imported"), N_("command"), N_("you"), N_("check")),
)


def describe_hunk(change: FileChange, hunk: Hunk, accepted_by: Sequence[str] = ()) -> str:
    """Its size or, if it is not lines of text, what it is. Then who accepted it in another clone."""
    if not accepted_by:
        return _describe_content(change, hunk)
    return _("{hunk}, accepted by {names}").format(
        hunk=_describe_content(change, hunk), names=_(", ").join(accepted_by)
    )


def _describe_content(change: FileChange, hunk: Hunk) -> str:
    size = "+{} -{}".format(*hunk.size)
    match hunk.kind:
        case "text" if not (is_utf8(hunk.removed) and is_utf8(hunk.added)):
            words = _("{size}, with bytes that do not decode: set git's gui.encoding or working-tree-encoding")
            return words.format(size=size)
        case "text" if hunk.removed.split() == hunk.added.split():
            return _("{size}, white space or line ends only").format(size=size)
        case "text":
            return size
        case "generated":
            return _("generated file, {size}").format(size=size)
        case "outputs":
            return _("outputs and counters, {size}").format(size=size)
        case "rename":
            return _("renamed from {path}").format(path=change.old_path)
        case "mode":
            return _("made executable") if change.new and change.new.mode == EXECUTABLE else _("no longer executable")
        case "encoding":
            old, new = (version.encoding.name if version else "" for version in (change.old, change.new))
            return _("encoding changed from {old} to {new}").format(old=old, new=new)
        case "binary":
            return _("binary file")
        case "large":
            return _("file over {size} MB").format(size=DETAIL_LIMIT >> 20)
        case "link":
            return _("symbolic link")
        case "submodule":
            return _("repository of its own: review it from inside")
        case "empty":
            return _("empty file")
        case "conflict":
            return _("unresolved conflict")
        case "folder":
            return _("{count} untracked files, too many to list").format(count=change.untracked)


def describe_scope(scope: str, paths: Sequence[str]) -> str:
    paths = [] if scope.startswith("folder:") else [path for path in as_typed(paths) if path]
    return f"{scope} ({', '.join(paths)})" if paths else scope


def describe_left(hunks: int, files: int) -> str:
    if not hunks:
        return _("Nothing left to review")
    return _("{hunks} in {files}").format(
        hunks=ngettext("{count} unreviewed hunk", "{count} unreviewed hunks", hunks).format(count=hunks),
        files=ngettext("{count} file", "{count} files", files).format(count=files),
    )


def describe_move(name: str, side: str, path: str, line: int) -> str:
    """Stands for the lines of a definition that moved. `path` and `line` are its other end."""
    words = _("`{name}` moved to {path}:{line}") if side == "old" else _("`{name}` moved here from {path}:{line}")
    return words.format(name=name, path=path, line=line)


def describe_paths(paths: Sequence[str], most: int = 8) -> str:
    paths = list(dict.fromkeys(paths))
    named = ", ".join(paths[:most])
    return named if len(paths) <= most else _("{some} and {count} more").format(some=named, count=len(paths) - most)


def describe_answer(change: Change | None, awaits_answer: bool) -> list[str]:
    """What to say of a comment after its status, if the agent's answer needs a look."""
    if awaits_answer:
        return [_("the agent waits for your answer")]
    if change == "elsewhere":
        return [_("changed elsewhere")]
    return [_("but its code did not change")] if change == "nothing" else []
