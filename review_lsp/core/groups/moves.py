"""Finding definitions that moved, within a file or to another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from review_lsp.core.groups.alignment import best_chain, similarity
from review_lsp.core.groups.cache import Cache, cached
from review_lsp.core.groups.model import Move, Piece, Place
from review_lsp.core.groups.texts import File, Text
from review_lsp.core.syntax.outline import Member, outline

_SAME_NAME, _OTHER_NAME = 0.5, 0.75  # how similar two definitions must be
_DISTINCTIVE = 20  # tokens, for a definition that changed its name too
_COMPARISONS = 100_000  # of definitions with different names
_TOKENS = re.compile(r"\w+|[^\w\s\"'(),;]")
_ORDER_IS_FREE = ("definition", "class", "namespace")


@dataclass(eq=False)
class _Body:
    """The members of a file, class or namespace that exists before and after."""

    file: File
    owner: str
    in_class: bool
    old: list["_End"] = field(default_factory=list)
    new: list["_End"] = field(default_factory=list)


@dataclass(eq=False)
class _End:
    body: _Body
    text: Text
    member: Member
    position: int
    partner: "_End | None" = None
    moved: bool = False

    @cached_property
    def tokens(self) -> list[str]:
        return _TOKENS.findall(self.text.text, self.member.start, self.member.end)

    @property
    def indentation(self) -> str:
        first = self.text.text[self.member.start : self.member.start + 80]
        return first[: len(first) - len(first.lstrip(" \t"))]

    @property
    def stays(self) -> bool:
        return self.partner is not None and not self.moved


def find_moves(files: Sequence[File], cache: Cache) -> list[Place]:
    bodies: list[_Body] = []
    for file in files:
        old, new = _outline(file.old, cache), _outline(file.new, cache)
        if old is not None and new is not None:
            bodies += _bodies(file, "", False, old, new)
    _pair_across(bodies)
    ends = [end for body in bodies for end in body.old if end.moved]
    # An import or a variable follows definitions, but is no move by itself.
    routes = {_route(end) for end in ends if end.member.role in _ORDER_IS_FREE}
    places = [_place(end) for end in ends if _route(end) in routes]
    return [place for place in places if place]


def _outline(text: Text, cache: Cache) -> tuple[Member, ...] | None:
    result: type[tuple[Member, ...] | None] = tuple[Member, ...] | None  # type: ignore[assignment]
    return cached(cache, ("outline", text.key), result, lambda: _checked_outline(text))


def _checked_outline(text: Text) -> tuple[Member, ...] | None:
    return None if text.code is None else outline(text.text, text.language)


def _bodies(file: File, owner: str, in_class: bool, old: Sequence[Member], new: Sequence[Member]) -> Iterator[_Body]:
    """Pair the members of one body, note those that changed their order, and descend into those that did not."""
    body = _Body(file, owner, in_class)
    body.old = [_End(body, file.old, member, at) for at, member in enumerate(old)]
    body.new = [_End(body, file.new, member, at) for at, member in enumerate(new)]
    named = defaultdict(list)
    for end in body.new:
        named[end.member.name].append(end)
    _pair([(a, b) for a in body.old for b in named[a.member.name][:50]], least=0)
    _pair(_strangers(body.old, body.new), least=_OTHER_NAME)

    def weight(end: _End) -> float:  # statements hold still, and definitions move around them
        size = end.member.end - end.member.start
        return size if end.member.role in _ORDER_IS_FREE else size + 1e6

    pairs = [(a, a.partner) for a in body.old if a.partner]
    in_order = set(best_chain([(a.position, b.position, weight(a)) for a, b in pairs]))
    old_names = Counter(end.member.name for end in body.old)
    yield body
    for a, b in pairs:
        if (a.position, b.position) in in_order:
            if a.member.members and b.member.members:
                name = f"{owner}.{b.member.name}" if owner else b.member.name
                yield from _bodies(file, name, a.member.role == "class", a.member.members, b.member.members)
            continue
        # Among definitions of one name, the order says which one counts.
        is_unique = old_names[a.member.name] == len(named[b.member.name]) == 1
        if a.member.role in _ORDER_IS_FREE and is_unique and _may_move(a, b) and _score(a, b) >= _SAME_NAME:
            a.moved = b.moved = True
        else:
            a.partner = b.partner = None


def _pair_across(bodies: list[_Body]) -> None:
    gone = [end for body in bodies for end in body.old if not end.partner and end.member.role != "statement"]
    came = [end for body in bodies for end in body.new if not end.partner and end.member.role != "statement"]
    named = defaultdict(list)
    for end in came:
        named[end.member.name].append(end)
    namesakes = [(a, b) for a in gone for b in named[a.member.name][:50]]
    for least in (_SAME_NAME, _OTHER_NAME):
        pairs = namesakes if least == _SAME_NAME else _strangers(gone, came)
        _pair([(a, b) for a, b in pairs if a.body is not b.body and _may_move(a, b)], least)
    for end in gone + came:
        end.moved = end.partner is not None


def _strangers(gone: list[_End], came: list[_End]) -> list[tuple[_End, _End]]:
    """Pairs of definitions that may be one under two names."""

    def free(ends: list[_End]) -> list[_End]:
        return [e for e in ends if not e.partner and e.member.role in _ORDER_IS_FREE and len(e.tokens) >= _DISTINCTIVE]

    olds, news = free(gone), free(came)
    if len(olds) * len(news) > _COMPARISONS:
        return []
    return [(a, b) for a in olds for b in news if 0.6 < len(a.tokens) / len(b.tokens) < 1 / 0.6]


def _pair(pairs: list[tuple[_End, _End]], least: float) -> None:
    """The most similar first."""
    scored = [(_score(a, b), a, b) for a, b in pairs if a.member.role == b.member.role]
    for score, a, b in sorted(scored, key=lambda triple: -triple[0]):
        if score >= least and not a.partner and not b.partner:
            a.partner, b.partner = b, a


def _score(a: _End, b: _End) -> float:
    return similarity(a.tokens, b.tokens)


def _may_move(a: _End, b: _End) -> bool:
    """A method stays a method, and as private as it was. Fields stay where they are."""
    if a.member.role not in _ORDER_IS_FREE and (a.body.owner or b.body.owner):
        return False
    same_setting = a.body.in_class == b.body.in_class and a.member.section == b.member.section
    return same_setting and a.indentation == b.indentation and _family(a.text) == _family(b.text)


def _family(text: Text) -> str:
    return {"tsx": "typescript", "c": "cpp"}.get(text.language, text.language)


def _route(end: _End) -> tuple[str, str]:
    return end.body.file.path, end.partner.body.file.path if end.partner else ""


def _place(a: _End) -> Place | None:
    b = a.partner
    assert b
    old_slot, new_slot = _slot(b, b.body.new, b.body.old), _slot(a, a.body.old, a.body.new)
    extent = Piece(a.member.start, a.member.end, b.member.start, b.member.end)
    name = "" if b.member.role == "import" else b.member.name
    move = Move(name, a.body.owner, b.body.owner, extent, old_slot, new_slot)
    old, new = a.text.lines(*extent[:2]), b.text.lines(*extent[2:])
    return Place(a.body.file.path, old, b.body.file.path, new, move=move)


def _slot(end: _End, own: list[_End], others: list[_End]) -> int:
    """The offset, on the other side of its body, that stands for this member's position."""
    above = next((e for e in reversed(own[: end.position]) if e.stays), None)
    below = next((e for e in own[end.position :] if e.stays), None)
    first = above.partner.position + 1 if above and above.partner else 0
    last = below.partner.position if below and below.partner else len(others)
    # Members without a partner were probably edited: as many of them come first on both sides.
    edited = [e for e in others[first:last] if not e.partner]
    before = sum(not e.partner for e in own[above.position if above else 0 : end.position])
    after = sum(not e.partner for e in own[end.position : below.position if below else None])
    if passed := (edited[:before] if after else edited):
        return passed[-1].member.end
    if first:
        return others[first - 1].member.end
    return others[0].member.start if others else 0
