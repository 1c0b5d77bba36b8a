"""The hits on one side of a file, placed in it. Only hunks that hold a pattern's words are parsed."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from review_lsp.core.remarks.findings import Side
from review_lsp.core.rules.aliases import Aliases, aliases_in
from review_lsp.core.rules.code import grammar_of, scripts_of
from review_lsp.core.rules.excerpts import Excerpt, Excerpts
from review_lsp.core.rules.files import kinds_of
from review_lsp.core.rules.hits import ANYWHERE, CONTEXT, find_hits
from review_lsp.core.rules.library import Patterns, compiled, patterns_for
from review_lsp.core.rules.memo import remembered
from review_lsp.core.rules.nodes import find_node_hits, rank
from review_lsp.core.rules.rule import Hit, Rule
from review_lsp.core.text import BOM, Span, split_lines

_ABOVE = 30  # lines in which a pattern's `unless` looks


class Site(NamedTuple):
    span: Span
    hunk: int
    side: Side
    hit: Hit
    changed: bool = True  # otherwise it is only near the hunk, and can be a twin but no finding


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

    @cached_property
    def _candidates(self) -> list[tuple[frozenset[Rule], frozenset[Rule]]]:
        """For each hunk, the rules for code that its own lines call for, and those that its window does."""
        if not self._grammar:
            return []
        return [
            _called_for(self.patterns, self._aliases, b"".join(self.lines[start:end]), window)
            for (start, end), window in zip(self._hunks, self._windows, strict=True)
        ]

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

    def changed_code(self) -> frozenset[Rule]:
        """The rules that may have a finding on this side: they match code that a hunk touches."""
        if self._side == "new":
            wanted = [frozenset(rule for rule in near if rule.on != "removed") for _own, near in self._candidates]
        else:
            # In a test, the changed line may be the condition above a `t.Error`, or one argument of an assertion.
            called = [near if self.patterns.aside else own for own, near in self._candidates]
            wanted = [frozenset(rule for rule in rules if rule.on != "added") for rules in called]
        return frozenset(site.hit.rule for site in self._code_sites(wanted) if site.changed)

    def code_sites(self, rules: frozenset[Rule]) -> list[Site]:
        """In and near the hunks. What is near is the same on both sides, so it pairs off."""
        sites: dict[Hashable, Site] = {}
        for site in self._code_sites([near & rules for _own, near in self._candidates]) if rules else ():
            key = site.span, site.hit.rule, site.hit.text, site.hit.gist
            if key not in sites or (site.changed and not sites[key].changed):
                sites[key] = site
        return list(sites.values())

    def _code_sites(self, wanted: Sequence[frozenset[Rule]]) -> Iterator[Site]:
        for hunk, rules in enumerate(wanted):
            start, end = self._hunks[hunk]
            for excerpt in self._code.touching(Span(start - CONTEXT, end + CONTEXT)) if rules else ():
                for hit in self._hits(excerpt, rules):
                    first, last = excerpt.line + hit.start, excerpt.line + hit.end
                    if first < end + CONTEXT and start - CONTEXT < last:
                        yield Site(Span(first, last), hunk, self._side, hit, first < end and start < last)

    def _hits(self, excerpt: Excerpt, rules: frozenset[Rule]) -> tuple[Hit, ...]:
        texts = excerpt.before, excerpt.text, excerpt.after
        return find_node_hits(self.patterns, rules, self.language, self._grammar, self._aliases, *texts)


@remembered
def _called_for(
    patterns: Patterns, aliases: Aliases, own: bytes, window: bytes
) -> tuple[frozenset[Rule], frozenset[Rule]]:
    def rules(text: bytes) -> frozenset[Rule]:
        return frozenset(patterns.rule_of[pattern] for pattern in patterns.called_for(text, aliases) if pattern.code)

    near = rules(window)
    return rules(own) if near else near, near
