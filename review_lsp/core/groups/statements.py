"""The differences between two runs of statements: in the partners, between them, and in those without one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from review_lsp.core.groups.alignment import Step, align, import_halves
from review_lsp.core.groups.cuts import find_cuts
from review_lsp.core.groups.differences import SMALL, Difference, TextPair, one_line
from review_lsp.core.groups.imports import bindings_in_runs, item_cuts
from review_lsp.core.groups.model import Piece
from review_lsp.core.groups.pairs import compare_pair
from review_lsp.core.syntax.imports import Binding
from review_lsp.core.syntax.tokens import Statement


class Holes(NamedTuple):
    """The extents of the definitions that left the old text, and of those that came to the new one."""

    old: tuple[tuple[int, int], ...] = ()
    new: tuple[tuple[int, int], ...] = ()

    def within(self, gap: Piece) -> bool:
        in_old = any(gap.old_start <= start < gap.old_end for start, _end in self.old)
        return in_old or any(gap.new_start <= start < gap.new_end for start, _end in self.new)


class Comparison:
    """Of two runs of statements, which fill `extent` but for the holes."""

    def __init__(
        self, texts: TextPair, old: Sequence[Statement], new: Sequence[Statement], extent: Piece, holes: Holes
    ) -> None:
        self.texts, self.extent, self.holes = texts, extent, holes
        self.steps = list(align(old, new))
        gone = {tuple(s.tokens) for step in self.steps if not step.paired for s in step.old}
        self.reordered = gone & {tuple(s.tokens) for step in self.steps if not step.paired for s in step.new}
        self.indents: list[Piece] = []
        self.gone_imports: list[tuple[Statement, Piece]] = []
        self.came_imports: list[tuple[Statement, Piece]] = []

    def differences(self) -> Iterator[Difference]:
        old_done, old_end, new_done, new_end = self.extent
        alone = Step((), (), False)
        for step in [*self.steps, Step([Statement(old_end, old_end)], [Statement(new_end, new_end)], True)]:
            if not step.paired:
                alone = step
                continue
            a, b = step.old[0], step.new[0]
            if not a.depth:
                yield from self._indented_anew()
            gap = Piece(old_done, a.start, new_done, b.start)
            if alone.old or alone.new or self.holes.within(gap):
                yield from self._block(alone.old, alone.new, gap)
                gap = self._indentation(a, b)
            yield from self._lead(gap, a, b)
            before, after = self.texts.of(Piece(a.start, a.end, b.start, b.end))
            if before != after:
                yield from self._pair(a, b)
            old_done, new_done, alone = a.end, b.end, Step((), (), False)
        yield from self._indented_anew()
        yield from self._imports()

    @cached_property
    def _bindings(self) -> list[dict[int, list[Binding]]]:
        return [bindings_in_runs(self.steps, side, self.texts.old.language, self.extent.old_start) for side in (0, 1)]

    def _pair(self, a: Statement, b: Statement) -> list[Difference]:
        has_bindings = a.is_import and a.tokens != b.tokens
        old, new = (self._bindings[0].get(a.start), self._bindings[1].get(b.start)) if has_bindings else (None, None)
        if not old or not new:
            return list(compare_pair(self.texts, a, b, find_cuts(a, b)))
        by_item = item_cuts(a, b, self.texts.old.language)
        edits = [[cut] for cut, _gone, _came in by_item] or find_cuts(a, b)
        if set(old) & set(new) and ("{" in a.tokens) != ("{" in b.tokens):  # Rust's braces go with the second item
            edits = [sorted(cut for edit in edits for cut in edit)]
        differences = list(compare_pair(self.texts, a, b, edits))
        changes = [(old[gone], new[came]) for _cut, gone, came in by_item]
        if len(edits) == 1 and not by_item:
            changes = [([each for each in old if each not in new], [each for each in new if each not in old])]
        for at, (unbound, bound) in enumerate(changes, -len(changes)):
            differences[at] = replace(differences[at], unbound=tuple(unbound), bound=tuple(bound))
        return differences

    def _indentation(self, a: Statement, b: Statement) -> Piece:
        piece = Piece(
            _line_start(self.texts.old.text, a.start), a.start, _line_start(self.texts.new.text, b.start), b.start
        )
        return Piece(a.start, a.start, b.start, b.start) if "".join(self.texts.of(piece)).strip() else piece

    def _lead(self, gap: Piece, a: Statement, b: Statement) -> Iterator[Difference]:
        """The layout before two partners."""
        before, after = self.texts.of(gap)
        if before == after:
            return
        above = before.find("\n") + 1  # the end of the line above is no part of the change
        if after.startswith(before[:above]):
            gap = gap._replace(old_start=gap.old_start + above, new_start=gap.new_start + above)
        if before.rpartition("\n")[2] == after.rpartition("\n")[2]:
            yield self.texts.difference("layout", [gap])
        elif a.depth != b.depth and not (a.tokens and a.is_comment):
            yield self.texts.difference("other", [gap])
        elif self.texts.old.language == "python" and ("\n" in before) == ("\n" in after):
            self.indents.append(gap)
        else:
            yield self.texts.difference("layout", [gap])

    def _indented_anew(self) -> Iterator[Difference]:
        """The lines of a Python statement can only be indented anew together."""
        if self.indents:
            yield self.texts.difference("layout", self.indents)
        self.indents = []

    def _block(self, olds: Sequence[Statement], news: Sequence[Statement], gap: Piece) -> Iterator[Difference]:
        """Statements without a partner. They are one edit, but for imports, each of which is its own."""
        old_lines = _whole_lines(self.texts.old.text, gap.old_start, gap.old_end, olds)
        new_lines = _whole_lines(self.texts.new.text, gap.new_start, gap.new_end, news)
        block = Piece(*old_lines, *new_lines) if old_lines and new_lines else None
        statements = [*olds, *news]
        is_plain = not self.holes.within(gap) and not any(statement.is_import for statement in statements)
        if block and is_plain:
            yield self._replacement(olds, news, block)
            return
        old_slot, new_slot = (block.old_start, block.new_start) if block else (gap.old_start, gap.new_start)
        if block and len(statements) == 1 and statements[0].is_import and not self.holes.within(gap):
            (self.gone_imports if olds else self.came_imports).append((statements[0], block))
            return
        for a in self._with_whole_lists(olds, 0):
            if block and a.is_import and (lines := _own_lines(self.texts.old.text, a)):
                self.gone_imports.append((a, Piece(*lines, new_slot, new_slot)))
            else:
                yield self.texts.difference("other", [Piece(a.start, a.end, new_slot, new_slot)])
        for b in self._with_whole_lists(news, 1):
            if block and b.is_import and (lines := _own_lines(self.texts.new.text, b)):
                self.came_imports.append((b, Piece(old_slot, old_slot, *lines)))
            else:
                yield self.texts.difference("other", [Piece(old_slot, old_slot, b.start, b.end)])

    def _with_whole_lists(self, statements: Sequence[Statement], side: int) -> Sequence[Statement]:
        """Go's `import (…)` comes or goes as one statement."""
        tokens = [statement.tokens for statement in statements]
        first = tokens.index(["import", "("]) if ["import", "("] in tokens else len(tokens)
        if [")"] not in tokens[first:]:
            return statements
        last, known = tokens.index([")"], first), self._bindings[side]
        specs = [known.get(statement.start) for statement in statements[first + 1 : last]]
        if not all(specs):
            return statements
        words = [token for each in tokens[first : last + 1] for token in each]
        whole = Statement(statements[first].start, statements[last].end, 0, True, words)
        known[whole.start] = [binding for spec in specs for binding in spec or ()]
        return [*statements[:first], whole, *statements[last + 1 :]]

    def _replacement(self, olds: Sequence[Statement], news: Sequence[Statement], piece: Piece) -> Difference:
        if self.texts.is_broken:  # nothing tells what these lines do
            return self.texts.difference("other", [piece])
        named = [s for s in [*olds, *news] if any(letter.isalpha() for token in s.tokens for letter in token)]
        size = sum(not token.isspace() for statement in named for token in statement.tokens)
        if not named or size > 2 * SMALL or any(tuple(statement.tokens) in self.reordered for statement in named):
            return self.texts.difference("other", [piece])
        # With depths and shapes: a block in which one statement is indented differently is another block.
        key = [[(s.tokens, s.depth - side[0].depth, s.shapes[1:]) for s in side] for side in (olds, news)]
        before, after = map(one_line, self.texts.of(piece))
        return replace(self.texts.edit([piece], key, before, after, named[0]), statement=-1)

    def _imports(self) -> Iterator[Difference]:
        """An import with another path is often sorted to another line. That is one edit, the same as if it stayed."""
        by_names = defaultdict(list)
        for b, piece in self.came_imports:
            by_names[import_halves(b)[1]].append((b, piece))
        for a, removal in self.gone_imports:
            namesakes = by_names[import_halves(a)[1]]
            is_free = len(namesakes) == 1 and not {tuple(a.tokens), tuple(namesakes[0][0].tokens)} & self.reordered
            inner = [d for d in self._pair(a, namesakes[0][0]) if d.kind != "layout"] if is_free else []
            if len(inner) == 1 and inner[0].kind == "edit":
                _b, insertion = namesakes.pop()
                old, new = self.texts.old.lines(*removal[:2]), self.texts.new.lines(*insertion[2:])
                yield replace(inner[0], pieces=(removal, insertion), old=old, new=new, is_rename=False)
            else:
                yield replace(self._replacement([a], [], removal), unbound=tuple(self._bindings[0].get(a.start, ())))
        for b, piece in (pair for namesakes in by_names.values() for pair in namesakes):
            yield replace(self._replacement([], [b], piece), bound=tuple(self._bindings[1].get(b.start, ())))


def _line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def _own_lines(text: str, statement: Statement) -> tuple[int, int] | None:
    start, end = _line_start(text, statement.start), text.find("\n", statement.end) + 1
    is_alone = end and not text[start : statement.start].strip() and not text[statement.end : end].strip()
    return (start, end) if is_alone else None


def _whole_lines(text: str, start: int, end: int, statements: Sequence[Statement]) -> tuple[int, int] | None:
    """The lines between two offsets, if they hold all of the statements."""
    first = text.find("\n", start, end) + 1 if start and text[start - 1] != "\n" else start
    last = _line_start(text, end)
    if not start <= first <= last:
        return None
    return (first, last) if not statements or (first <= statements[0].start and statements[-1].end < last) else None
