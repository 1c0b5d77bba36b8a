"""Hunks: the differences between a file's baseline and its current version."""

from collections.abc import Sequence
from functools import cached_property
from hashlib import blake2b, sha256
from typing import TYPE_CHECKING, Literal

from msgspec import Struct, msgpack

from review_lsp.core.changes.diff import Edit, diff_with_lines
from review_lsp.core.changes.merge import splice
from review_lsp.core.changes.numbering import Numbering
from review_lsp.core.changes.versions import LINK, SUBMODULE, Version, identity, read_alike, shared_encoding, text_of
from review_lsp.core.paths import is_notebook
from review_lsp.core.text import Span, count_lines, split_lines

if TYPE_CHECKING:
    from review_lsp.core.notebooks.edits import NotebookEdits

Kind = Literal[
    "text",
    "rename",
    "mode",
    "encoding",
    "binary",
    "link",
    "submodule",
    "empty",
    "large",
    "generated",
    "outputs",
    "conflict",
    "folder",
]
Status = Literal["modified", "added", "deleted", "renamed", "conflicted"]

NOWHERE = Span(0, 0)
PARTIAL_KINDS = {"text", "outputs", "mode", "encoding"}  # a hunk of any other kind stands for the whole content


class Hunk(Struct, frozen=True, gc=False):
    id: str
    kind: Kind
    old: Span = NOWHERE
    new: Span = NOWHERE
    removed: bytes = b""
    added: bytes = b""
    accepted: bool = False  # only in listings that ask for accepted hunks too
    partly: bool = False  # accepted, but it also holds unreviewed hunks, which are listed beside it

    @property
    def size(self) -> tuple[int, int]:
        """Lines added and lines removed."""
        return count_lines(self.added), count_lines(self.removed)


class FileChange(Struct, frozen=True, dict=True):
    path: str
    old_path: str  # differs from `path` after a rename
    old: Version | None
    new: Version | None
    hunks: tuple[Hunk, ...]
    conflicted: bool = False
    untracked: int = 0  # for a folder with too many untracked files to list: how many

    @property
    def names(self) -> tuple[str, str]:
        return self.path, self.old_path

    @property
    def status(self) -> Status:
        if self.conflicted:
            return "conflicted"
        if self.old_path != self.path:
            return "renamed"
        return "added" if self.old is None else "deleted" if self.new is None else "modified"

    @cached_property
    def size(self) -> tuple[int, int]:
        """Lines added and lines removed."""
        sizes = [hunk.size for hunk in self.hunks]
        return sum(added for added, _removed in sizes), sum(removed for _added, removed in sizes)

    @property
    def edits(self) -> list[Edit]:
        return [Edit(hunk.old, hunk.new) for hunk in self.hunks if hunk.kind == "text"]

    @cached_property
    def output_edits(self) -> list[Edit]:
        """Those that a notebook's hunk of the kind `outputs` stands for."""
        edits = edits_in_notebook(self.path, self.old, self.new)
        return edits.outputs if edits else []

    @cached_property
    def digest(self) -> bytes:
        """What stands for the change in a cache's key."""
        fields = self.names, self.status, identity(self.old), identity(self.new), self.hunks
        return sha256(msgpack.encode(fields)).digest()


def hunk_id(name: str, removed: bytes = b"", added: bytes = b"") -> str:
    return blake2b(b"%b\0%d\0%b%b" % (name.encode(), len(removed), removed, added), digest_size=6).hexdigest()


def compare(
    path: str,
    old_path: str,
    old: Version | None,
    new: Version | None,
    numbering: Numbering,
    *,
    generated: bool = False,
    conflicted: bool = False,
) -> FileChange:
    hunks: list[Hunk] = []
    if old_path != path:
        hunks.append(Hunk(hunk_id(f"rename\0{old_path}\0{path}"), "rename"))
    if old and new and old.is_file and new.is_file:
        old, new = read_alike(old, new)
        if old.mode != new.mode:
            hunks.append(Hunk(hunk_id(f"mode\0{numbering.seed}\0{new.mode}"), "mode"))
        if old != new and old.is_text and new.is_text and not shared_encoding(old, new):
            hunks.append(Hunk(hunk_id(f"encoding\0{numbering.seed}\0{old.encoding}\0{new.encoding}"), "encoding"))
        if not old.same_content(new):
            in_notebook = None if generated else edits_in_notebook(path, old, new)
            if in_notebook is None:
                hunks += _content_hunks(old, new, numbering, generated)
            else:
                hunks += _notebook_hunks(in_notebook, old, new, numbering)
    elif old != new:
        hunks += _content_hunks(old, new, numbering, generated)
    if conflicted and not hunks:
        hunks.append(Hunk(hunk_id(f"conflict\0{path}"), "conflict"))
    return FileChange(path, old_path, old, new, tuple(hunks), conflicted)


def _content_hunks(old: Version | None, new: Version | None, numbering: Numbering, generated: bool) -> list[Hunk]:
    kind = _kind([version for version in (old, new) if version], generated)
    if kind == "text" and old and new:
        return [_text_hunk(numbering, *edit) for edit in diff_with_lines(old.text, new.text, join=1)]

    # The others stand for the whole content. The mode is part of it unless it has a hunk of its own.
    mode = new.mode if new and not (old and old.is_file and new.is_file) else 0
    whole = hunk_id(f"{numbering.seed}\0{old and old.digest}\0{new and new.digest}\0{mode}")
    removed, added = (text_of(v) if v is None or v.is_file else v.data for v in (old, new))
    if kind == "generated" and removed == added:  # only the encoding differs, or a file of no text came or went
        return [] if old and new else [Hunk(whole, "empty")]
    if kind == "generated":
        olds, news, lines_removed, lines_added = zip(*diff_with_lines(removed, added), strict=True)
        gone, came = Span(olds[0].start, olds[-1].end), Span(news[0].start, news[-1].end)
        return [Hunk(whole, kind, gone, came, b"".join(lines_removed), b"".join(lines_added))]
    if kind == "large":
        removed = added = b""
    return [Hunk(whole, kind, Span(0, count_lines(removed)), Span(0, count_lines(added)), removed, added)]


def _text_hunk(numbering: Numbering, gone: Span, came: Span, removed: bytes, added: bytes) -> Hunk:
    # An insertion lies between two lines. Once it is accepted, a twin would have the same line below it.
    above = numbering.label(gone.start - 1) if gone.start and not removed else ""
    name = f"{numbering.seed}\0{above}\0{numbering.label(gone.start)}"
    return Hunk(hunk_id(name, removed, added), "text", gone, came, removed, added)


def edits_in_notebook(path: str, old: Version | None, new: Version | None) -> "NotebookEdits | None":
    if not is_notebook(path):
        return None
    from review_lsp.core.notebooks.edits import notebook_edits  # few reviews need it

    return notebook_edits(path, text_of(old), text_of(new))


def _notebook_hunks(edits: "NotebookEdits", old: Version, new: Version, numbering: Numbering) -> list[Hunk]:
    old_lines, new_lines = split_lines(old.text), split_lines(new.text)

    def hunk(gone: Span, came: Span) -> Hunk:
        return _text_hunk(numbering, gone, came, b"".join(old_lines[slice(*gone)]), b"".join(new_lines[slice(*came)]))

    written, outputs = [hunk(*edit) for edit in edits.written], [hunk(*edit) for edit in edits.outputs]
    if not outputs:
        return written
    removed, added = b"".join(each.removed for each in outputs), b"".join(each.added for each in outputs)
    name = " ".join(each.id for each in outputs)
    return [Hunk(hunk_id(name), "outputs", removed=removed, added=added), *written]


def _kind(versions: list[Version], generated: bool) -> Kind:
    if all(version.is_text for version in versions):
        return "empty" if not any(v.data for v in versions) else "generated" if generated else "text"
    modes = {version.mode for version in versions}
    if SUBMODULE in modes:
        return "submodule"
    if LINK in modes:
        return "link"
    return "large" if any(version.large for version in versions) else "binary"


def plan_accept(change: FileChange, hunks: Sequence[Hunk]) -> Version | None:
    """The baseline with these hunks in it."""
    lines = [(hunk.old, hunk.added) for hunk in hunks if hunk.kind == "text"]
    if any(hunk.kind == "outputs" for hunk in hunks):
        lines += _lines_for(change.output_edits, change.new)
    return checked(change, change.old, _take(change.old, change.new, hunks, lines))


def plan_reject(change: FileChange, hunks: Sequence[Hunk]) -> Version | None:
    """The current version without these hunks."""
    lines = [(hunk.new, hunk.removed) for hunk in hunks if hunk.kind == "text"]
    if any(hunk.kind == "outputs" for hunk in hunks):
        lines += _lines_for([Edit(came, gone) for gone, came in change.output_edits], change.old)
    return checked(change, change.new, _take(change.new, change.old, hunks, lines))


def _lines_for(edits: Sequence[Edit], source: Version | None) -> list[tuple[Span, bytes]]:
    lines = split_lines(text_of(source))
    return [(edit.old, b"".join(lines[slice(*edit.new)])) for edit in edits]


def checked(change: FileChange, before: Version | None, result: Version | None) -> Version | None:
    """`result`, unless it is a mixture of the two sides that breaks a notebook."""
    if is_notebook(change.path) and result and text_of(result) not in (text_of(change.old), text_of(change.new)):
        from review_lsp.core.notebooks.edits import require_valid

        require_valid(change.path, text_of(before), text_of(result))
    return result


def _take(
    target: Version | None, source: Version | None, hunks: Sequence[Hunk], lines: list[tuple[Span, bytes]]
) -> Version | None:
    kinds = {hunk.kind for hunk in hunks} - {"rename", "conflict"}
    if not kinds:
        return target
    if not (target and source and target.is_file and source.is_file):
        return source
    mode = source.mode if "mode" in kinds else target.mode
    if kinds == {"mode"}:
        return target.with_mode(mode)
    if not (target.is_text and source.is_text):
        return source.with_mode(mode)
    target, source = read_alike(target, source)
    text = splice(target.text, lines) if kinds <= PARTIAL_KINDS else source.text
    encoding = source.encoding if "encoding" in kinds else shared_encoding(target, source) or target.encoding
    is_source = text == source.text and ("encoding" in kinds or shared_encoding(target, source))
    # Git's id stays with a version that is taken whole, so that the index gets the very same blob.
    return (source if is_source and not lines else target.with_text(text, encoding)).with_mode(mode)
