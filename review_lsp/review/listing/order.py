"""The reading order of a review. It is remembered, so that no verdict or edit shuffles it while the person reads."""

from collections.abc import Sequence

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.order import Role, extend_order, imports_of, reading_order, role_of
from review_lsp.core.changes.versions import identity
from review_lsp.review.state.review import Review
from review_lsp.store import reading_orders


def in_reading_order(review: Review, changes: Sequence[FileChange], paths: Sequence[str] = ()) -> list[FileChange]:
    """`paths` are those that the listing was narrowed to, if it was."""
    places = reading_places(review, changes, paths)
    return sorted(changes, key=lambda change: places[change.path])


def reading_places(review: Review, changes: Sequence[FileChange], paths: Sequence[str] = ()) -> dict[str, int]:
    """Each file's number in the order. Files that were listed before and are accepted now keep theirs."""
    order = stored = reading_orders.load(review.store, review.id, str(review.scope))
    if not changes:
        order = []  # the reading is over, and the next change gets an order of its own
    elif not {change.path for change in changes}.issubset(stored):
        kept = review.sides.candidates().union(change.path for change in changes) if stored and not paths else None
        known = [path for path in stored if kept is None or path in kept]
        order = extend_order(known, _fresh_order(review, changes, known))
    if order != stored and not any(paths):
        remember_order(review, order)
    return {path: place for place, path in enumerate(order or stored)}


def remember_order(review: Review, paths: list[str]) -> None:
    reading_orders.save(review.store, review.id, str(review.scope), paths)


def _fresh_order(review: Review, changes: Sequence[FileChange], known: Sequence[str]) -> list[str]:
    roles = {change.path: _role(change) for change in changes}
    code = {c.path: c.new for c in changes if c.new and c.new.is_text and roles[c.path] in ("source", "test")}
    inputs = {path: identity(version) for path, version in code.items()}
    imports = review.cache.get_many("imports", inputs, list[str], lambda path: imports_of(code[path].peek()))
    return reading_order({path: role_of(path) for path in known if path not in roles} | roles, imports)


def _role(change: FileChange) -> Role:
    return "generated" if any(hunk.kind in ("generated", "folder") for hunk in change.hunks) else role_of(change.path)
