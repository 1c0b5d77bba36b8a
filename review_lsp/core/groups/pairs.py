"""The differences between two statements that are partners."""

import re
from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from review_lsp.core.groups.cuts import Cut, pieces_of
from review_lsp.core.groups.differences import SMALL, Difference, TextPair, one_line
from review_lsp.core.groups.model import Piece
from review_lsp.core.syntax.tokens import Statement
from review_lsp.core.text import Span

_PLACE_SIZE = 20  # gaps
_LONGEST_CALL = 500  # tokens
_VALUE = re.compile(r"[\d.]\w*|true|false|True|False")


def compare_pair(texts: TextPair, a: Statement, b: Statement, edits: list[list[Cut]]) -> Iterator[Difference]:
    """The layout, and then one difference for each of the `edits`."""
    cuts = sorted(cut for edit in edits for cut in edit)
    pieces = pieces_of(cuts, a, b, texts.old.text, texts.new.text)
    yield from _layout(texts, a, b, pieces)
    for edit in edits:
        yield _edit(texts, a, b, edit, tuple(pieces[cut] for cut in edit))


def _layout(texts: TextPair, a: Statement, b: Statement, cuts: dict[Cut, Piece]) -> Iterator[Difference]:
    """All that the edits leave: the gaps between tokens, and tokens in another spelling."""
    pieces = []
    i = j = 0
    old_done, new_done = a.start, b.start
    end = Cut(Span(len(a.tokens), 0), Span(len(b.tokens), 0)), Piece(a.end, a.end, b.end, b.end)
    for cut, piece in [*cuts.items(), end]:
        for old_end, new_end in zip(a.ends[i : cut.gone.start], b.ends[j : cut.came.start], strict=True):
            pieces.append(Piece(old_done, old_end, new_done, new_end))
            old_done, new_done = old_end, new_end
        pieces.append(Piece(old_done, piece.old_start, new_done, piece.new_start))
        i, j, old_done, new_done = cut.gone.end, cut.came.end, piece.old_end, piece.new_end
    changed = {piece: pair for piece in pieces if (pair := texts.of(piece))[0] != pair[1]}
    bracketed = {piece: gaps for piece, gaps in changed.items() if _brackets(gaps[0]) != _brackets(gaps[1])}
    if a.depth != b.depth and all(_unindented(old) == _unindented(new) for old, new in changed.values()):
        doubtful = changed  # it went into or out of a block
    else:
        doubtful = {} if not bracketed or _are_optional(a, b, list(cuts), list(bracketed.values())) else bracketed
    if doubtful:
        yield texts.difference("other", list(doubtful))
    part: list[Piece] = []
    for piece in (piece for piece in changed if piece not in doubtful):
        # A long table is several places, so that a comment in it does not hold back all of it.
        if len(part) >= _PLACE_SIZE and not bracketed and "\n" in "".join(changed[piece]):
            yield texts.difference("layout", part)
            part = []
        part.append(piece)
    if part:
        yield texts.difference("layout", part)


def _are_optional(a: Statement, b: Statement, cuts: list[Cut], gaps: list[tuple[str, str]]) -> bool:
    """Only a second parse proves it. This tells the brackets that plainly matter, so that the rest can pass."""
    if all(gone.end - gone.start == came.end - came.start == 1 and a.is_name(gone.start) for gone, came in cuts):
        return a.shapes[1:] == b.shapes[1:] or any(not b.is_name(came.start) for _gone, came in cuts)
    old, new = ("".join(side) for side in zip(*gaps, strict=True))
    is_balanced = old.count("(") - old.count(")") == new.count("(") - new.count(")")
    # A tuple that lost its comma has left its brackets behind.
    edited = ["".join(side.tokens[slice(*span)]) for gone, came in cuts for side, span in ((a, gone), (b, came))]
    return is_balanced and "(" not in edited


def _brackets(text: str) -> list[str]:
    return re.findall(r"[()]", text)


def _unindented(text: str) -> str:
    return re.sub(r"\n[ \t]*", "\n", text)


def _edit(texts: TextPair, a: Statement, b: Statement, cuts: list[Cut], pieces: tuple[Piece, ...]) -> Difference:
    changes = [(_argument(a.tokens[slice(*gone)]), _argument(b.tokens[slice(*came)])) for gone, came in cuts]
    tokens = [token for gone, came in changes for token in gone + came]
    words = [token for token in tokens if re.match(r"\w", token)]
    in_code = any(map(a.is_code, range(*cuts[0].gone))) or any(map(b.is_code, range(*cuts[0].came)))
    # Without a word, an edit in prose or of a comma or bracket could mean anything.
    is_vague = not words and (not (in_code or a.is_import) or all(token in ",;()[]{}" for token in tokens))
    if is_vague or len(tokens) > SMALL or _has_loose_bracket(a, b, cuts):
        return texts.difference("other", pieces)

    shown = [pair for pair, _same in groupby(tuple(map(_shown, texts.of(piece))) for piece in pieces)]
    before, after = "…".join(pair[0] for pair in shown), "…".join(pair[1] for pair in shown)
    # Brackets between the edit's tokens are not proven optional.
    key: list[object] = [[change for change, _same in groupby(changes)], re.findall(r"[()→]", f"{before}→{after}")]
    if words and all(map(_VALUE.fullmatch, words)):  # a value changed in the same way only if it has the same name
        named = [at for at in range(max(cuts[0].gone.start - 10, 0), cuts[0].gone.start) if a.tokens[at].isidentifier()]
        if named:
            context = one_line(texts.old.text[a.starts[named[-1]] : pieces[0].old_start] + "|").removesuffix("|")
            key, before, after = [a.tokens[named[-1]], key], context + before, context + after
    is_rename = len(words) == len(tokens) == 2 and _is_name(a, cuts[0].gone) and _is_name(b, cuts[0].came)
    edit = texts.edit(pieces, key, before, after, b, is_rename=is_rename and not texts.is_broken)
    return edit if before else replace(edit, callee=_callee(b, cuts[0].came))


def _callee(statement: Statement, argument: Span) -> str:
    depth = 0
    for at in filter(statement.is_bracket, range(argument.start - 1, max(argument.start - _LONGEST_CALL, 0), -1)):
        depth += 1 if statement.tokens[at] in ")]}”" else -1
        if depth < 0:
            return statement.tokens[at - 1] if statement.tokens[at] == "(" and statement.is_name(at - 1) else ""
    return ""


def _has_loose_bracket(a: Statement, b: Statement, cuts: list[Cut]) -> bool:
    """One whose other end is in another statement."""
    gone = sum(a.is_bracket(at) for cut in cuts for at in range(*cut.gone))
    came = sum(b.is_bracket(at) for cut in cuts for at in range(*cut.came))
    return (gone - came) % 2 == 1


def _is_name(statement: Statement, span: Span) -> bool:
    """A single word that is no keyword."""
    return span.end - span.start == 1 and (not statement.is_code(span.start) or statement.is_name(span.start))


def _argument(tokens: list[str]) -> list[str]:
    """An argument is the same, whether it is first, last or alone."""
    if len(tokens) > 1 and tokens[0] == ",":
        return tokens[1:]
    return tokens[:-1] if len(tokens) > 1 and tokens[-1] == "," else tokens


def _shown(text: str) -> str:
    return one_line(text).strip(", ") or text.strip()
