"""Every difference between two texts, cut into parts that can be applied one by one."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from review_lsp.core.groups.alignment import differing, matching, similar_pairs
from review_lsp.core.groups.model import Piece
from review_lsp.core.groups.texts import Text
from review_lsp.core.syntax.tokens import Statement, split_words
from review_lsp.core.text import Span

SMALL = 60  # an edit of more tokens is read where it stands
_OPENERS, _CLOSERS = ("(", "[", "{", "${"), (")", "]", "}")
_VALUE = re.compile(r"[\d.]\w*|true|false|True|False")


class Difference(Struct, frozen=True, array_like=True):
    kind: Literal["layout", "edit", "other"]  # "other" never joins a group
    pieces: tuple[Piece, ...]
    old: Span
    new: Span
    key: str = ""  # equal for edits that are the same
    before: str = ""
    after: str = ""
    statement: int = -1  # the offset of the current statement that holds it
    imports: str = ""  # if that statement is an import, its words
    is_rename: bool = False  # one word for another, which cannot break the syntax


class Differ:
    def __init__(self, old: Text, new: Text, *, is_code: bool) -> None:
        self.old, self.new, self.is_code = old, new, is_code
        self.found: list[Difference] = []
        self._indents: list[Piece] = []

    def compare(self, old: Sequence[Statement], new: Sequence[Statement], extent: Piece, holes: "Holes") -> None:
        """Find the differences between two runs of statements, which fill `extent` but for what moved."""
        steps = list(self._steps(old, new))
        gone = {tuple(s.tokens) for olds, _news, paired in steps if not paired for s in olds}
        reordered = gone & {tuple(s.tokens) for _olds, news, paired in steps if not paired for s in news}
        old_done, new_done = extent.old_start, extent.new_start
        unpaired: tuple[Sequence[Statement], Sequence[Statement]] = ((), ())
        last = ([Statement(extent.old_end, extent.old_end)], [Statement(extent.new_end, extent.new_end)], True)
        for olds, news, paired in [*steps, last]:
            if not paired:
                unpaired = (olds, news)
                continue
            a, b = olds[0], news[0]
            if not a.depth:
                self._flush_indents()
            gap = Piece(old_done, a.start, new_done, b.start)
            if any(unpaired) or holes.within(gap):
                self._block(*unpaired, gap, reordered, is_whole=not holes.within(gap))
                gap = self._indentation(a, b)
            self._lead(gap, a, b)
            if self.old.text[a.start : a.end] != self.new.text[b.start : b.end]:
                self._pair(a, b)
            old_done, new_done, unpaired = a.end, b.end, ((), ())
        self._flush_indents()

    def _steps(
        self, old: Sequence[Statement], new: Sequence[Statement]
    ) -> Iterator[tuple[Sequence[Statement], Sequence[Statement], bool]]:
        """Single statements that are partners, and between them the runs that have none."""
        for gone, came, is_same in matching(old, new):
            olds, news = old[slice(*gone)], new[slice(*came)]
            if is_same:
                yield from (([a], [b], True) for a, b in zip(olds, news, strict=True))
                continue
            if not self.is_code:
                olds, news = [split_words(line) for line in olds], [split_words(line) for line in news]
            old_done = new_done = 0
            for i, j in similar_pairs(olds, news):
                yield olds[old_done:i], news[new_done:j], False
                yield [olds[i]], [news[j]], True
                old_done, new_done = i + 1, j + 1
            yield olds[old_done:], news[new_done:], False

    def _add(self, kind: Literal["layout", "other"], pieces: Sequence[Piece]) -> None:
        if pieces:
            self.found.append(Difference(kind, tuple(pieces), *self._lines(pieces)))

    def _lines(self, pieces: Sequence[Piece]) -> tuple[Span, Span]:
        first, last = pieces[0], pieces[-1]
        return self.old.lines(first.old_start, last.old_end), self.new.lines(first.new_start, last.new_end)

    def _texts(self, piece: Piece) -> tuple[str, str]:
        return self.old.text[piece.old_start : piece.old_end], self.new.text[piece.new_start : piece.new_end]

    # Between statements

    def _indentation(self, a: Statement, b: Statement) -> Piece:
        old_start, new_start = _line_start(self.old.text, a.start), _line_start(self.new.text, b.start)
        piece = Piece(old_start, a.start, new_start, b.start)
        return Piece(a.start, a.start, b.start, b.start) if "".join(self._texts(piece)).strip() else piece

    def _lead(self, gap: Piece, a: Statement, b: Statement) -> None:
        """The layout before two partners."""
        before, after = self._texts(gap)
        if before == after:
            if a.depth != b.depth and a.tokens and self.old.language == "python" and not _is_comment(a):
                self._add("other", [Piece(a.start, a.end, b.start, b.end)])
            return
        shared = before.find("\n") + 1  # the end of the line above is no part of the change
        if after.startswith(before[:shared]):
            gap = gap._replace(old_start=gap.old_start + shared, new_start=gap.new_start + shared)
        is_indented = before.rpartition("\n")[2] != after.rpartition("\n")[2]
        if is_indented and a.depth != b.depth:
            self._add("other", [gap])
        elif (is_indented and self.old.language == "python" and "\n" in before) or (
            is_indented and self.old.language == "python" and "\n" not in after and before.isspace()
        ):
            self._indents.append(gap)
        else:
            self._add("layout", [gap])

    def _flush_indents(self) -> None:
        """Python's lines can only be indented anew together."""
        self._add("layout", self._indents)
        self._indents = []

    def _block(
        self,
        olds: Sequence[Statement],
        news: Sequence[Statement],
        gap: Piece,
        reordered: set[tuple[str, ...]],
        *,
        is_whole: bool,
    ) -> None:
        """Statements without a partner. They are one edit, but for imports, each of which is its own."""
        if not (olds or news):
            return None
        old_lines = _whole_lines(self.old.text, gap.old_start, gap.old_end, olds)
        new_lines = _whole_lines(self.new.text, gap.new_start, gap.new_end, news)
        if not (old_lines and new_lines):
            return self._unexplained(olds, news, gap)
        block = Piece(*old_lines, *new_lines)
        statements = [*olds, *news]
        if len(statements) > 1 and any(statement.is_import for statement in statements):
            for a in olds:
                lines = _own_lines(self.old.text, a)
                piece = Piece(*(lines or (a.start, a.end)), block.new_start, block.new_start)
                self._statements([a], [], piece, bool(lines) and a.is_import and tuple(a.tokens) not in reordered)
            for b in news:
                lines = _own_lines(self.new.text, b)
                piece = Piece(block.old_start, block.old_start, *(lines or (b.start, b.end)))
                self._statements([], [b], piece, bool(lines) and b.is_import and tuple(b.tokens) not in reordered)
        elif is_whole:
            self._statements(
                olds, news, block, not any(tuple(s.tokens) in reordered for s in statements if _has_name(s))
            )
        else:
            self._unexplained(olds, news, block)
        return None

    def _unexplained(self, olds: Sequence[Statement], news: Sequence[Statement], gap: Piece) -> None:
        for a in olds:
            self._add("other", [Piece(a.start, a.end, gap.new_start, gap.new_start)])
        for b in news:
            self._add("other", [Piece(gap.old_start, gap.old_start, b.start, b.end)])

    def _statements(self, olds: Sequence[Statement], news: Sequence[Statement], piece: Piece, may_repeat: bool) -> None:
        statements = [*olds, *news]
        size = sum(not token.isspace() for statement in statements for token in statement.tokens)
        if not may_repeat or size > 2 * SMALL or not any(map(_has_name, statements)):
            return self._add("other", [piece])
        # With the shapes, so that a block with one statement indented differently is not the same block.
        sides = [[(s.tokens, s.depth - side[0].depth, s.shapes[1:]) for s in side] for side in (olds, news)]
        before, after = map(_one_line, self._texts(piece))
        self.found.append(Difference("edit", (piece,), *self._lines([piece]), ascii(sides), before, after))
        return None

    # Within a statement

    def _pair(self, a: Statement, b: Statement) -> None:
        edits = [] if a.tokens == b.tokens else differing(a.tokens, b.tokens)
        cuts = [_cut(a, b, gone, came) for gone, came in edits]
        self._layout(a, b, cuts)
        waiting: list[tuple[list[_Cut], int, int]] = []  # edits that opened a bracket, and how many on each side
        for cut in cuts:
            old_open, new_open = _opened(a, cut.gone), _opened(b, cut.came)
            if old_open == new_open == 0:
                self._edit(a, b, [cut])
                continue
            together = [cut]
            if waiting and (old_open < 0 or new_open < 0):
                earlier, old_before, new_before = waiting.pop()
                together, old_open, new_open = earlier + together, old_open + old_before, new_open + new_before
            if old_open == new_open:
                self._edit(a, b, together)
            else:
                waiting.append((together, old_open, new_open))
        for together, _old_open, _new_open in waiting:
            self._add("other", [cut.piece for cut in together])

    def _layout(self, a: Statement, b: Statement, cuts: list["_Cut"]) -> None:
        """All that the edits leave: the gaps between tokens, and tokens in another spelling."""
        pieces = []
        i = j = 0
        old_done, new_done = a.start, b.start
        end = _Cut(Span(len(a.tokens), 0), Span(len(b.tokens), 0), Piece(a.end, a.end, b.end, b.end))
        for cut in [*cuts, end]:
            for at, to in zip(range(i, cut.gone.start), range(j, cut.came.start), strict=True):
                pieces.append(Piece(old_done, a.ends[at], new_done, b.ends[to]))
                old_done, new_done = a.ends[at], b.ends[to]
            pieces.append(Piece(old_done, cut.piece.old_start, new_done, cut.piece.new_start))
            i, j, old_done, new_done = cut.gone.end, cut.came.end, cut.piece.old_end, cut.piece.new_end
        texts = [self._texts(piece) for piece in pieces]
        changed = [piece for piece, (before, after) in zip(pieces, texts, strict=True) if before != after]
        is_regular = all(cut.gone.end - cut.gone.start == cut.came.end - cut.came.start for cut in cuts)
        reshaped = not cuts and a.shapes[1:] != b.shapes[1:]
        only_indented = a.depth != b.depth and all(
            x.split() == y.split() and x.count("\n") == y.count("\n") for x, y in texts
        )
        opened = sum(_brackets(after) - _brackets(before) for before, after in texts)
        unbalanced = not is_regular and opened != 0
        self._add("other" if reshaped or only_indented or unbalanced else "layout", changed)

    def _edit(self, a: Statement, b: Statement, cuts: list["_Cut"]) -> None:
        pieces = tuple(cut.piece for cut in cuts)
        gone = [a.tokens[slice(*cut.gone)] for cut in cuts]
        came = [b.tokens[slice(*cut.came)] for cut in cuts]
        tokens = [token for part in gone + came for token in part]
        words = [token for token in tokens if re.match(r"\w", token)]
        # Outside code, punctuation and white space could mean anything.
        in_text = not self.is_code or all(a.shapes[at][-1:] in ('"', "#") for at in range(*cuts[0].gone))
        in_text = in_text and (not self.is_code or all(b.shapes[at][-1:] in ('"', "#") for at in range(*cuts[0].came)))
        is_vague = not words and ((in_text and not a.is_import) or all(t in ",;()[]{}" for t in tokens))
        if is_vague or len(tokens) > SMALL:
            return self._add("other", pieces)
        texts = [self._texts(piece) for piece in pieces]
        before, after = ("…".join(_one_line(pair[side]).strip(", ") for pair in texts) for side in (0, 1))
        # Optional brackets inside the edit are not proven optional.
        brackets = [re.findall(r"[()]", text) for pair in texts for text in pair]
        key = ascii([[_without_commas(part) for part in gone + came], brackets])
        if words and all(map(_VALUE.fullmatch, words)):  # two values are the same edit only for the same name
            named = next((at for at in reversed(range(cuts[0].gone.start)) if a.tokens[at].isidentifier()), None)
            if named is not None:
                context = _one_line(self.old.text[a.starts[named] : pieces[0].old_start] + "|")[:-1]
                key, before, after = ascii(a.tokens[named]) + key, context + before, context + after
        is_rename = len(words) == len(tokens) == 2 and len(gone[0]) == len(came[0]) == 1
        is_rename = is_rename and a.shapes[cuts[0].gone.start].lstrip(")") == b.shapes[cuts[0].came.start].lstrip(")")
        imports = " ".join(re.findall(r"\w+", " ".join(b.tokens))) if b.is_import else ""
        self.found.append(
            Difference("edit", pieces, *self._lines(pieces), key, before, after, b.start, imports, is_rename)
        )
        return None


class Holes(Struct, frozen=True):
    """The extents of the definitions that left the old text, and of those that came to the new one."""

    old: tuple[tuple[int, int], ...] = ()
    new: tuple[tuple[int, int], ...] = ()

    def within(self, gap: Piece) -> bool:
        return any(gap.old_start <= start < gap.old_end for start, _end in self.old) or any(
            gap.new_start <= start < gap.new_end for start, _end in self.new
        )


class _Cut(Struct, frozen=True):
    """Tokens that changed, and their characters."""

    gone: Span
    came: Span
    piece: Piece


def _cut(a: Statement, b: Statement, gone: Span, came: Span) -> _Cut:
    if gone.start < gone.end and came.start < came.end:
        return _Cut(
            gone, came, Piece(a.starts[gone.start], a.ends[gone.end - 1], b.starts[came.start], b.ends[came.end - 1])
        )
    if gone.start < gone.end:
        flipped = _cut(b, a, came, gone)
        return _Cut(gone, came, flipped.piece.flipped())
    # Inserted tokens bring one of the gaps beside them, so that the other has a partner.
    is_last = came.end == len(b.tokens)
    if not came.start and is_last:
        return _Cut(gone, came, Piece(a.start, a.start, b.starts[0], b.ends[-1]))
    if came.start and (is_last or b.tokens[came.start] in (",", ".") or b.tokens[came.end] in (",", ":", *_CLOSERS)):
        at = a.ends[gone.start - 1]
        return _Cut(gone, came, Piece(at, at, b.ends[came.start - 1], b.ends[came.end - 1]))
    at = a.starts[gone.start]
    return _Cut(gone, came, Piece(at, at, b.starts[came.start], b.starts[came.end]))


def _opened(statement: Statement, span: Span) -> int:
    """How many more brackets these tokens open than close, outside strings and comments."""
    code = [statement.tokens[at] for at in range(*span) if statement.shapes[at][-1:] not in ('"', "#")]
    return sum(token in _OPENERS for token in code) - sum(token in _CLOSERS for token in code)


def _brackets(text: str) -> int:
    return text.count("(") - text.count(")")


def _without_commas(tokens: list[str]) -> list[str]:
    """An argument is the same, whether it is first, last or alone."""
    if len(tokens) > 1 and tokens[0] == ",":
        return tokens[1:]
    return tokens[:-1] if len(tokens) > 1 and tokens[-1] == "," else tokens


def _has_name(statement: Statement) -> bool:
    return any(letter.isalpha() for token in statement.tokens for letter in token)


def _is_comment(statement: Statement) -> bool:
    return statement.shapes[0].startswith("(comment")


def _one_line(text: str) -> str:
    return " ".join(text.split()).encode(errors="replace").decode()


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
