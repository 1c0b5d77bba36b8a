"""Imports, name by name: those that only changed their order, and those that a rename sorted to another place."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from review_lsp.core.groups.alignment import Step, differing
from review_lsp.core.groups.cuts import Cut
from review_lsp.core.groups.differences import Difference, Found
from review_lsp.core.groups.model import REORDERED
from review_lsp.core.syntax.imports import Binding, bindings, items
from review_lsp.core.syntax.tokens import Statement
from review_lsp.core.text import Span

Renames = dict[tuple[str, str], Difference]  # one place of each, by the old name and the new


def bindings_in_runs(steps: Sequence[Step], side: int, language: str, scope: int) -> dict[int, list[Binding]]:
    """Of the old or the new statements. A run has one name on both sides, after the partners that stand above it."""
    statements = [(at, step.paired, each) for at, step in enumerate(steps) for each in (step.old, step.new)[side]]
    found = bindings([statement for _at, _paired, statement in statements], language)
    above, others = -1, 0
    for at, paired, statement in statements:
        if statement.start in found:
            run = f"{scope} {above} {others} {statement.depth}"
            found[statement.start] = [each._replace(run=run) for each in found[statement.start]]
        else:
            above, others = (at, 0) if paired else (above, others + 1)
    return found


def item_cuts(a: Statement, b: Statement, language: str) -> list[tuple[Cut, slice, slice]]:
    """If only the lists of two imports differ: a cut for each item, and its number in the old and in the new list."""
    olds, news = items(a, language), items(b, language)
    if not olds or not news or _frame(a, olds) != _frame(b, news):
        return []
    old, new = ([tuple(s.tokens[slice(*span)]) for span in spans] for s, spans in ((a, olds), (b, news)))
    if not set(old) & set(new):
        return []
    cuts = []
    for gone, came in differing(old, new):
        is_one = gone.end - gone.start == came.end - came.start == 1
        if is_one and old[gone.start] not in new and new[came.start] not in old:
            (i, _end), (j, _end) = olds[gone.start], news[came.start]
            (was, now), *more = differing(old[gone.start], new[came.start])
            if more:
                return []
            cut = Cut(Span(i + was.start, i + was.end), Span(j + now.start, j + now.end))
            cuts.append((cut, slice(*gone), slice(*came)))
            continue
        # Each takes a comma along: the one after it or, past the last item that stays, the one before.
        is_last = gone.end == len(old)
        old_edges, new_edges = _edges(olds, is_last), _edges(news, is_last)
        for at in range(*gone):
            cut = Cut(Span(old_edges[at], old_edges[at + 1]), Span(new_edges[came.start], new_edges[came.start]))
            cuts.append((cut, slice(at, at + 1), slice(0)))
        for at in range(*came):
            cut = Cut(Span(old_edges[gone.end], old_edges[gone.end]), Span(new_edges[at], new_edges[at + 1]))
            cuts.append((cut, slice(0), slice(at, at + 1)))
    return cuts


def _frame(statement: Statement, spans: list[Span]) -> tuple[list[str], list[str]]:
    return statement.tokens[: spans[0].start], statement.tokens[spans[-1].end :]


def _edges(spans: list[Span], before_commas: bool) -> list[int]:
    return [*(span.start - before_commas for span in spans), spans[-1].end]


def with_imports_joined(found: Sequence[Found]) -> list[Found]:
    """A name that left one place among the imports and came to another is one edit."""
    renames = {(each.before, each.after): each for _source, _path, each in found if each.is_rename}
    runs: dict[tuple[str, str, str], list[Difference]] = defaultdict(list)
    for source, path, each in found:
        if names := each.unbound + each.bound:
            runs[source, path, names[0].run].append(each)
    if not runs:
        return list(found)
    joined = [Found(*key[:2], each) for key, run in runs.items() for each in _with_halves_joined(run, renames)]
    return [each for each in found if not (each.difference.unbound or each.difference.bound)] + joined


def _with_halves_joined(run: list[Difference], renames: Renames) -> Iterator[Difference]:
    if reordered := _reordered(run):
        yield _joined(reordered, REORDERED)
    rest = [each for each in run if each not in reordered]
    lasting = {name for each in rest for name in each.unbound} & {name for each in rest for name in each.bound}
    # Alone, half of a regrouping would look like an import that came or went.
    yield from (replace(each, kind="other") for each in rest if lasting.intersection(each.unbound + each.bound))
    rest = [each for each in rest if lasting.isdisjoint(each.unbound + each.bound)]
    for gone, came, rename in _renamed(rest, renames):
        yield _joined([gone, came], rename.key, rename.before, rename.after)
        rest = [each for each in rest if each not in (gone, came)]
    yield from rest


def _reordered(differences: list[Difference]) -> list[Difference]:
    """Those that together bind just what they unbind."""
    while True:
        change = Counter(binding for each in differences for binding in each.bound)
        change.subtract(binding for each in differences for binding in each.unbound)
        balanced = [each for each in differences if not any(change[name] for name in each.unbound + each.bound)]
        if len(balanced) == len(differences):
            return balanced
        differences = balanced


def _renamed(differences: list[Difference], renames: Renames) -> Iterator[tuple[Difference, Difference, Difference]]:
    """An import that went, one that came, and the rename elsewhere that makes one of the other."""
    single = [each for each in differences if len(each.unbound + each.bound) == 1 and each.kind == "edit"]
    came = {each.bound[0]: each for each in single if each.bound}
    for gone, old in ((each, each.unbound[0]) for each in single if each.unbound):
        for new in came:
            words = {pair for pair in zip(old.item.split(), new.item.split(), strict=False) if pair[0] != pair[1]}
            is_alike = old.module == new.module and old.item.count(" ") == new.item.count(" ") and len(words) == 1
            if is_alike and (rename := renames.get(words.pop())):
                yield gone, came.pop(new), rename
                break


def _joined(parts: list[Difference], key: str, before: str = "", after: str = "") -> Difference:
    old = sorted(each.old for each in parts if each.unbound)
    new = sorted(each.new for each in parts if each.bound)
    pieces = tuple(sorted(piece for each in parts for piece in each.pieces))
    spans = Span(old[0].start, old[-1].end), Span(new[0].start, new[-1].end)
    return Difference("edit", pieces, *spans, key, before, after)
