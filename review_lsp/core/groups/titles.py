"""A group in one line, in the person's language."""

from review_lsp.core.groups.model import REORDERED, Group, Move, Place, group_id, route
from review_lsp.core.language import _, listed, ngettext
from review_lsp.core.text import spelled_out

_WIDTH = 80  # of a quotation
_NAMED = 3  # definitions; the others are counted


def title(group: Group) -> str:
    if group.kind == "format":
        count = len({place.path for place in group.places})
        return ngettext("Formatting only, {count} file", "Formatting only, {count} files", count).format(count=count)
    return spelled_out(_repeat(group) if group.kind == "repeat" else _move(group))


def _repeat(group: Group) -> str:
    count, files = len(group.places), len({place.path for place in group.places})
    is_order = group.id == group_id("repeat", REORDERED)
    text = _("{edit}, {places} in {files}").format(
        edit=_("Imports reordered") if is_order else listed(_edit(before, after) for before, after in group.edits),
        places=ngettext("{count} place", "{count} places", count).format(count=count),
        files=ngettext("{count} file", "{count} files", files).format(count=files),
    )
    for name in dict(group.clashes):
        paths = [path for each, path in group.clashes if each == name]
        where = _and_more(paths[0], len(paths) - 1)
        text = _("{title}; {name} was already in use in {paths}").format(title=text, name=_quoted(name), paths=where)
    if not (kept := len(group.kept)):
        return text
    if group.old_form.isidentifier():
        ending = ngettext(
            "{title}; {count} place keeps the old name", "{title}; {count} places keep the old name", kept
        )
    else:
        ending = ngettext(
            "{title}; {count} place keeps the old form", "{title}; {count} places keep the old form", kept
        )
    return ending.format(title=text, count=kept)


def _edit(before: str, after: str) -> str:
    if not before.strip("…"):
        return _("{text} added").format(text=_quoted(after))
    if not after.strip("…"):
        return _("{text} removed").format(text=_quoted(before))
    return f"{_quoted(before)} → {_quoted(after)}"


def _quoted(text: str) -> str:
    return f"`{text}`" if len(text) <= _WIDTH else f"`{text[:_WIDTH]}…`"


def _move(group: Group) -> str:
    moves = [place.move for place in group.places if place.move]
    files = [place for place in group.places if place.renamed_from]
    parts = [_files(files) if files else _definitions(group.places[0], moves)]
    for head in dict.fromkeys(move.new_head for move in moves if move.new_head):
        parts.append(_("into the new {head}").format(head=_quoted(head)))
    if count := len(group.places) - len(files) - sum(bool(move.name) for move in moves):
        parts.append(ngettext("with {count} import", "with {count} imports", count).format(count=count))
    if count := sum(map(_lines_that_differ, moves)):
        parts.append(ngettext("{count} line differs", "{count} lines differ", count).format(count=count))
    return listed(parts)


def _files(places: list[Place]) -> str:
    old, new = places[0].renamed_from, places[0].path
    if len(places) == 1:
        return _("{old} moved to {new}").format(old=old, new=new)
    old, new = (f"{folder or '.'}/" for folder in route(old, new))
    what = ngettext("{count} file", "{count} files", len(places)).format(count=len(places))
    return _("{what} moved from {old} to {new}").format(what=what, old=old, new=new)


def _definitions(place: Place, moves: list[Move]) -> str:
    # Each change of class is named, since it changes what a definition means.
    named = [move for move in moves if move.name]
    rehomed = {(move.old_owner, move.new_owner): move for move in reversed(named) if move.old_owner != move.new_owner}
    names = [f"`{_full(move.old_owner, move)}` → `{_full(move.new_owner, move)}`" for move in rehomed.values()]
    names += [_quoted(_full(move.new_owner, move)) for move in named if move.old_owner == move.new_owner][:_NAMED]
    what = _and_more(listed(names), len(named) - len(names))
    if place.source == place.path:
        return _("{what} moved within {path}").format(what=what, path=place.path)
    return _("{what} moved from {old} to {new}").format(what=what, old=place.source, new=place.path)


def _and_more(names: str, count: int) -> str:
    more = ngettext("{names} and {count} more", "{names} and {count} more", count)
    return more.format(names=names, count=count) if count else names


def _full(owner: str, move: Move) -> str:
    return f"{owner}.{move.name}" if owner else move.name


def _lines_that_differ(move: Move) -> int:
    old = {line for edit in move.differs for line in range(*edit.old)}
    new = {line for edit in move.differs for line in range(*edit.new)}
    return max(len(old), len(new))
