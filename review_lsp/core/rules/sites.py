"""The hits on one side of a file, placed in it. Only hunks that hold a pattern's words are parsed."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from review_lsp.core.remarks.findings import Side
from review_lsp.core.rules.aliases import Aliases, aliases_in
from review_lsp.core.rules.catalogue import RULES
from review_lsp.core.rules.code import grammar_of, scripts_of
from review_lsp.core.rules.excerpts import Excerpts
from review_lsp.core.rules.files import kinds_of
from review_lsp.core.rules.hits import ANYWHERE, CONTEXT, find_hits
from review_lsp.core.rules.library import Patterns, code_index, compiled, patterns_for
from review_lsp.core.rules.memo import remembered
from review_lsp.core.rules.nodes import find_node_hits, rank
from review_lsp.core.rules.rule import Hit, Rule
from review_lsp.core.text import BOM, Span, split_lines

_ABOVE = 30  # lines in which a pattern's `unless` looks
_RULES_ABOUT = {
    "old": frozenset(rule for rule in RULES.values() if rule.on != "added"),
    "new": frozenset(rule for rule in RULES.values() if rule.on != "removed"),
}


class Site(NamedTuple):
    span: Span
    hunk: int
    side: Side
    hit: Hit
    changed: bool = True  # otherwise it is only near the hunk, and can be a twin but no finding


class Stake(NamedTuple):
    rule: Rule
    hunk: int
    sticks_out: bool  # the code that it matches is only partly in the hunk


Stakes = frozenset[Stake]


class FileSide:
    def __init__(self, path: str, side: Side, lines: Sequence[bytes], hunks: Sequence[Span]) -> None:
        self.language, kinds = kinds_of(path)
        self.patterns = patterns_for(kinds)
        self.lines = [lines[0].removeprefix(BOM) or b"\n", *lines[1:]] if lines and lines[0].startswith(BOM) else lines
        self._path, self._side, self._hunks = path, side, hunks
        self._grammar = grammar_of(path) if self.language else ""
        self._excerpts = Excerpts(self.language, self.lines)
        self._windows = [b"".join(self.lines[max(start - CONTEXT, 0) : end + CONTEXT]) for start, end in hunks]

    @cached_property
    def _aliases(self) -> Aliases:
        return aliases_in(self.language, self.lines)

    @cached_property
    def _code(self) -> Excerpts:
        if not self._path.endswith((".vue", ".svelte")):
            return self._excerpts
        scripts = scripts_of(self._path, b"".join(self.lines).decode(errors="replace"))
        return Excerpts(self.language, split_lines(scripts.encode()))

    def _candidates(self, rules: frozenset[Rule]) -> Iterator[tuple[int, Rule]]:
        """Each hunk, with those of `rules` that its words call for."""
        for hunk, (start, end) in enumerate(self._hunks if self._grammar else ()):
            own = b"".join(self.lines[start:end])
            for rule in _called_for(self.patterns, rules, self._aliases, own, self._windows[hunk]):
                yield hunk, rule

    def text_sites(self, *, additions: bool) -> list[Site]:
        """Neither quoted, commented out nor excused: the gravest of each rule and line."""
        real: dict[Hashable, Site] = {}
        for hunk, (start, end) in enumerate(self._hunks):
            for hit in find_hits(self.patterns, self._windows[hunk], min(start, CONTEXT), end - start, additions):
                line, pattern = start + hit.start, hit.pattern
                rival = real.get((line, hit.rule))
                if rival and rank(rival.hit) <= rank(hit):
                    continue
                if pattern.within != ANYWHERE and self._excerpts.token_at(line, hit.column) not in pattern.within:
                    continue
                if not (pattern.unless and compiled(pattern.unless).search(self._above(line, hit.column))):
                    real[line, hit.rule] = Site(Span(line, start + hit.end), hunk, self._side, hit)
        return list(real.values())

    def _above(self, line: int, column: int) -> bytes:
        above = [text[-200:] for text in self.lines[max(line - _ABOVE, 0) : line]]
        return b"".join([*above, self.lines[line][max(column - 200, 0) : column]]).replace(b"\r\n", b"\n")

    def stakes(self) -> Stakes:
        """The rules that may have a finding on this side, since they match code that a hunk touches."""
        found = set()
        for hunk, rule in self._candidates(_RULES_ABOUT[self._side]):
            start, end = self._hunks[hunk]
            for site in self._code_sites(hunk, rule, 0):
                found.add(Stake(rule, hunk, site.span.start < start or end < site.span.end))
        return frozenset(found)

    def code_sites(self, stakes: Stakes) -> list[Site]:
        """Those of the rules at stake. Where code sticks out of a hunk, its twin may lie beside the other side's."""
        if not stakes:
            return []
        margins = dict.fromkeys(self._candidates(frozenset(stake.rule for stake in stakes)), 0)
        margins |= {(stake.hunk, stake.rule): CONTEXT for stake in stakes if stake.sticks_out}
        sites: dict[Hashable, Site] = {}
        for hunk, rule in sorted(margins, key=lambda key: (key[0], key[1].id)):
            for site in self._code_sites(hunk, rule, margins[hunk, rule]):
                key = site.span, rule, site.hit.text, site.hit.gist
                if key not in sites or (site.changed and not sites[key].changed):
                    sites[key] = site
        return list(sites.values())

    def _code_sites(self, hunk: int, rule: Rule, margin: int) -> Iterator[Site]:
        start, end = self._hunks[hunk]
        for excerpt in self._code.touching(Span(start - margin, end + margin)):
            texts = excerpt.before, excerpt.text, excerpt.after
            for hit in find_node_hits(self.patterns, rule, self.language, self._grammar, self._aliases, *texts):
                first, last = excerpt.line + hit.start, excerpt.line + hit.end
                if first < end + margin and start - margin < last:
                    yield Site(Span(first, last), hunk, self._side, hit, first < end and start < last)


@remembered
def _called_for(
    patterns: Patterns, rules: frozenset[Rule], aliases: Aliases, own: bytes, window: bytes
) -> tuple[Rule, ...]:
    called = code_index(patterns, rules, False).called_for(own, aliases)
    called += code_index(patterns, rules, True).called_for(window, aliases)
    return tuple({patterns.rule_of[pattern] for pattern in called})
