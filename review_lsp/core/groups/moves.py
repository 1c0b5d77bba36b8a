"""Finding definitions that moved, within a file or to another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from review_lsp.core.groups.alignment import best_chain, similarity
from review_lsp.core.groups.cache import Cache
from review_lsp.core.groups.model import Move, Piece, Place
from review_lsp.core.groups.texts import File, Text
from review_lsp.core.syntax.outline import Member, outline

_SAME_NAME, _OTHER_NAME = 0.5, 0.75  # how similar two definitions must be
_DISTINCTIVE = 16  # tokens, for a definition that changed its name or its class too
_LONGEST_HEAD = 80  # of a new class, which the title has to quote
_COMPARISONS = 100_000  # of definitions with different names
_TOKENS = re.compile(r"\w+|[^\w\s\"'(),;]")
_PACKAGE = re.compile(r"^package \w+\r?\n", re.M)
_ORDER_IS_FREE = ("definition", "class", "namespace")


@dataclass(eq=False)
class _Body:
    """The members of a file, class or namespace."""

    file: File
    holder: "_End | None" = None  # the class or namespace
    old: list["_End"] = field(default_factory=list)
    new: list["_End"] = field(default_factory=list)

    @property
    def owner(self) -> str:
        return ".".join(filter(None, (self.holder.body.owner, self.holder.member.name))) if self.holder else ""

    @property
    def in_class(self) -> bool:
        return bool(self.holder and self.holder.member.role == "class")

    @property
    def frames(self) -> list["_End"]:
        """The classes and namespaces around it that only one side has, innermost first."""
        return [self.holder, *self.holder.body.frames] if self.holder and not self.holder.partner else []

    def fill(self, old: Sequence[Member], new: Sequence[Member]) -> "_Body":
        if self.holder:
            self.holder.opened = True
        self.old = [_End(self, self.file.old, member, at) for at, member in enumerate(old)]
        self.new = [_End(self, self.file.new, member, at) for at, member in enumerate(new)]
        return self


@dataclass(eq=False)
class _End:
    """A member on one side, which may be one end of a move."""

    body: _Body
    text: Text
    member: Member
    position: int
    partner: "_End | None" = None
    moved: bool = False
    opened: bool = False

    @cached_property
    def tokens(self) -> list[str]:
        return _TOKENS.findall(self.text.text, self.member.start, self.member.end)

    @property
    def head(self) -> str:
        """The lines of a class or namespace above its members."""
        return " ".join(self.text.text[self.member.head : self.member.members[0].start].split())

    @property
    def stays(self) -> bool:
        return self.partner is not None and not self.moved


def find_moves(files: Sequence[File], cache: Cache) -> list[Place]:
    known = outlines([text for file in files for text in (file.old, file.new)], cache)
    tops = [
        _Body(file).fill(known[file.old], known[file.new]) for file in files if file.old in known and file.new in known
    ]
    # Where a name exists on both sides, a definition that only looks alike is not its new form.
    lasting = _names(end.member for top in tops for end in top.old) & _names(
        end.member for top in tops for end in top.new
    )
    bodies = [body for top in tops for body in _pair_within(top, lasting)]
    opened = bodies
    while opened:  # a class that did not move as a whole may have lost or gained members
        _pair_across(bodies)
        gone = [_Body(b.file, e).fill(e.member.members, ()) for b in opened for e in b.old if _is_lone_holder(e)]
        came = [_Body(b.file, e).fill((), e.member.members) for b in opened for e in b.new if _is_lone_holder(e)]
        opened = gone + came
        bodies = bodies + opened
    ends = [end for body in bodies for end in body.old if end.moved]
    # An import follows definitions, but is no move by itself. Nor is a short variable, which many files may have.
    routes = {_route(end) for end in ends if end.member.role in _ORDER_IS_FREE}
    sizes = Counter(_route(end) for end in ends if end.member.role == "variable" for _token in end.tokens)
    routes.update(route for route, size in sizes.items() if size >= _DISTINCTIVE)
    return [_place(end) for end in ends if _route(end) in routes]


def _names(members: Iterable[Member]) -> set[str]:
    return {name for member in members for name in (member.name, *_names(member.members))}


def _is_lone_holder(end: _End) -> bool:
    return bool(end.member.members) and not end.partner and end.member.role != "statement"


def outlines(texts: Sequence[Text], cache: Cache) -> dict[Text, tuple[Member, ...]]:
    """Of those texts that parse."""

    def compute(text: Text) -> list[tuple[Member, ...]]:
        members = outline(text.text, text.language)
        return [] if members is None else [members]

    found = cache.get_many("outlines", {text: text.key for text in texts}, list[tuple[Member, ...]], compute)
    return {text: each[0] for text, each in found.items() if each}


def _pair_within(body: _Body, lasting: set[str]) -> Iterator[_Body]:
    """Pair the members of one body, note those that changed their order, and descend into those that did not."""
    named = defaultdict(list)
    for end in body.new:
        named[end.member.name].append(end)
    _pair([(a, b) for a in body.old for b in named[a.member.name][:50]], least=0)
    olds, news = ([end for end in side if end.member.name not in lasting] for side in (body.old, body.new))
    _pair(_strangers(olds, news), least=_OTHER_NAME)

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
                yield from _pair_within(_Body(body.file, b).fill(a.member.members, b.member.members), lasting)
            continue
        # Among definitions of one name, the order says which one counts.
        is_unique = old_names[a.member.name] == len(named[b.member.name]) == 1
        if a.member.role in _ORDER_IS_FREE and is_unique and _may_move(a, b) and _score(a, b) >= _SAME_NAME:
            a.moved = b.moved = True
        else:
            a.partner = b.partner = None


def _pair_across(bodies: list[_Body]) -> None:
    gone = [end for body in bodies for end in body.old if _is_free(end)]
    came = [end for body in bodies for end in body.new if _is_free(end)]
    named = defaultdict(list)
    for end in came:
        named[end.member.name].append(end)
    namesakes = [(a, b) for a in gone for b in named[a.member.name][:50]]
    for least in (_SAME_NAME, _OTHER_NAME):
        pairs = namesakes if least == _SAME_NAME else _strangers(gone, came)
        _pair([(a, b) for a, b in pairs if a.body is not b.body and _may_move(a, b)], least)
    for end in gone + came:
        end.moved = end.partner is not None


def _is_free(end: _End) -> bool:
    """A class that was opened no longer moves as a whole."""
    return not end.partner and not end.opened and end.member.role != "statement"


def _strangers(gone: list[_End], came: list[_End]) -> list[tuple[_End, _End]]:
    """Pairs of definitions that may be one under two names."""

    def free(ends: list[_End]) -> list[_End]:
        return [e for e in ends if _is_free(e) and e.member.role in _ORDER_IS_FREE and len(e.tokens) >= _DISTINCTIVE]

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
    """A method stays as private as it was. Fields stay where they are."""
    if a.member.role not in _ORDER_IS_FREE and (a.body.owner or b.body.owner):
        return False
    if a.member.section != b.member.section or _family(a.text) != _family(b.text):
        return False
    if a.body.in_class != b.body.in_class:
        return _may_leave_class(a, b) if a.body.in_class else _may_leave_class(b, a)
    is_in_other_class = a.body.in_class and a.body.owner.rpartition(".")[2] != b.body.owner.rpartition(".")[2]
    if is_in_other_class and (len(a.tokens) < _DISTINCTIVE or _score(a, b) < _OTHER_NAME):
        return False  # many classes have a short method of one name
    if a.body.frames and b.body.frames and a.body.file is b.body.file:  # a class that was renamed and rewritten
        return False
    if a.text.language == "python" and a.text.indentation(a.member.head) != b.text.indentation(b.member.head):
        return False
    return len(_new_head(a, b)) <= _LONGEST_HEAD


def _may_leave_class(method: _End, function: _End) -> bool:
    """Or enter it. Not where only its indentation changed, which may be a slip."""
    if method.text.language not in ("python", "rust") or method.body.frames or function.body.owner:
        return False
    indents = {end.text.indentation(end.member.head) for end in (*method.body.old, *method.body.new)}
    is_meant = method.body.file is not function.body.file or method.tokens != function.tokens
    is_alike = len(method.tokens) >= _DISTINCTIVE and _score(method, function) >= _OTHER_NAME
    return len(indents) == 1 and is_meant and is_alike


def _new_head(a: _End, b: _End) -> str:
    if package := _package(b):
        return "" if package[0] in a.text.text else package[0].strip()
    known, holder = set(), a.body.holder
    while holder:
        known.add(holder.head)
        holder = holder.body.holder
    return " ".join(frame.head for frame in reversed(b.body.frames) if frame.head not in known)


def _family(text: Text) -> str:
    return {"tsx": "typescript", "c": "cpp"}.get(text.language, text.language)


def _route(end: _End) -> tuple[str, str]:
    return end.body.file.path, end.partner.body.file.path if end.partner else ""


def _place(a: _End) -> Place:
    b = a.partner
    assert b
    old_slot, new_slot = _slot([b, *b.body.frames][-1]), _slot([a, *a.body.frames][-1])
    extent = Piece(a.member.start, a.member.end, b.member.start, b.member.end)
    name = "" if b.member.role == "import" else b.member.name
    move = Move(name, a.body.owner, b.body.owner, extent, old_slot, new_slot, _frame(a), _frame(b), _new_head(a, b))
    old, new = a.text.lines(*extent[:2]), b.text.lines(*extent[2:])
    return Place(a.body.file.path, old, b.body.file.path, new, move=move)


def _package(end: _End) -> re.Match[str] | None:
    """The line that a Go file needs before any definition, if only this side has the file."""
    file = end.body.file
    return (
        _PACKAGE.search(end.text.text)
        if file.language == "go" and not (file.old.version and file.new.version)
        else None
    )


def _frame(end: _End) -> tuple[tuple[int, int], ...]:
    if package := _package(end):
        return (package.span(),)
    holders = [frame.member for frame in end.body.frames]
    heads = [(holder.head, holder.members[0].start) for holder in holders]
    return (*heads, *((holder.members[-1].end, holder.end) for holder in holders))


def _slot(end: _End) -> int:
    """The offset, on the other side of its body, that stands for this member's position."""
    own, others = (end.body.old, end.body.new) if end.text is end.body.file.old else (end.body.new, end.body.old)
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
