"""From hits to findings. What only moved, or was there before the edit, has a twin on the other side."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from review_lsp.core.changes.diff import Edit
from review_lsp.core.language import _
from review_lsp.core.remarks.findings import SEVERITIES, Claim, Match, Severity, Side
from review_lsp.core.rules.callouts import NEW_DEPENDENCY
from review_lsp.core.rules.catalogue import RULES
from review_lsp.core.rules.dependencies import added_dependencies
from review_lsp.core.rules.files import kinds_of
from review_lsp.core.rules.hits import CONTEXT, Hit, Patterns, compiled, find_hits, patterns_for
from review_lsp.core.rules.memo import remembered
from review_lsp.core.rules.rule import ANYWHERE, CODE, Pattern, Rule
from review_lsp.core.rules.syntax import Reader
from review_lsp.core.text import BOM, Span

_ABOVE = 30  # lines in which a pattern's `unless` looks
_NAMES = 8  # that one finding lists
_RULE_OF = {rule.id: rule for rule in RULES}


class Site(NamedTuple):
    """A hit, placed in its file."""

    line: int
    column: int
    hunk: int
    side: Side
    hit: Hit


def scan(path: str, old: Sequence[bytes], new: Sequence[bytes], edits: Sequence[Edit]) -> list[Match]:
    """What the rules find in the hunks `edits` of one file, whose lines, with their ends, were `old` and are `new`."""
    language, kinds = kinds_of(path)
    patterns = patterns_for(kinds, True)
    old, new, verbatim = _without_bom(old), _without_bom(new), new
    after = _sites(patterns, new, [edit.new for edit in edits], "new")
    after = [site for site in after if _replaces(site, old, new, edits)]
    spoken = frozenset(site.hit.rule for site in after if site.hit.rule.on != "removed")
    before = _before(path, tuple(old), tuple(edit.old for edit in edits), spoken)
    at_stake = spoken.union(site.hit.rule for site in before)
    matches = [
        Match(_claim(NEW_DEPENDENCY, NEW_DEPENDENCY.severity, [name]), Span(line, line + 1))
        for line, name in added_dependencies(path, old, new, edits)
    ]
    if at_stake:
        gone, come = _without_twins(before, _real(after, at_stake, language, new))
        come = [site for site in come if site.hit.rule.on != "removed"]
        gone = [site for site in gone if site.hit.rule.on != "added"]
        for site, *others in _grouped(come + gone, deleted=not new):
            # A dismissal lasts while these lines stay the same, so they hold all that was lost. A callout only points.
            last = others[-1] if others and site.hit.rule.on != "changed" else site
            span = Span(site.line, last.line + last.hit.end - last.hit.start)
            fix = _fix(site.hit.pattern, verbatim[slice(*span)]) if site.side == "new" else None
            names = [each.hit.name for each in (site, *others)]
            matches.append(Match(_claim(site.hit.rule, _severity(site.hit, patterns), names, fix), span, site.side))
    return sorted(matches, key=lambda match: (match.side, match.span, match.claim.rule))


@remembered  # most keystrokes leave the old side as it was
def _before(path: str, old: tuple[bytes, ...], spans: tuple[Span, ...], spoken: frozenset[Rule]) -> list[Site]:
    """The old side's sites: of the rules about removed code, and the possible twins for those `spoken` of."""
    language, kinds = kinds_of(path)
    sites = _sites(patterns_for(kinds, any(rule.on == "added" for rule in spoken)), old, spans, "old")
    return _real(sites, spoken.union(site.hit.rule for site in sites if site.hit.rule.on != "added"), language, old)


def _without_bom(lines: Sequence[bytes]) -> Sequence[bytes]:
    return [lines[0].removeprefix(BOM) or b"\n", *lines[1:]] if lines and lines[0].startswith(BOM) else lines


def _sites(patterns: Patterns, lines: Sequence[bytes], spans: Sequence[Span], side: Side) -> list[Site]:
    sites = []
    for hunk, (start, end) in enumerate(spans):
        top = start - CONTEXT if start > CONTEXT else 0
        for hit in find_hits(patterns, b"".join(lines[top : end + CONTEXT]), start - top, end - start):
            sites.append(Site(start + hit.start, hit.column, hunk, side, hit))
    return sites


def _real(sites: list[Site], rules: frozenset[Rule], language: str, lines: Sequence[bytes]) -> list[Site]:
    """The sites of `rules` that are neither quoted, commented out nor excused: the gravest of each rule and line."""
    reader = Reader(language, lines)
    real: dict[Hashable, Site] = {}
    for site in sorted((site for site in sites if site.hit.rule in rules), key=lambda site: site[:2]):
        pattern = site.hit.pattern
        rival = real.get(key := (site.line, site.hit.rule))
        if rival and _rank(rival.hit) <= _rank(site.hit):
            continue
        if pattern.within != ANYWHERE and reader.place_at(site.line, site.column) not in pattern.within:
            continue
        if not (pattern.unless and compiled(pattern.unless).search(_above(lines, site))):
            real[key] = site
    return list(real.values())


def _above(lines: Sequence[bytes], site: Site) -> bytes:
    above = [line[-200:] for line in lines[max(site.line - _ABOVE, 0) : site.line]]
    return b"".join([*above, lines[site.line][max(site.column - 200, 0) : site.column]]).replace(b"\r\n", b"\n")


_TWINS: tuple[Callable[[Site], Hashable], ...] = (
    lambda site: (site.hit.rule, site.hunk, site.hit.text),  # stayed, or was indented
    lambda site: (site.hit.rule, site.hit.text),  # moved
    lambda site: (site.hit.rule, site.hunk, site.hit.gist),  # its line was edited around it
    lambda site: (site.hit.rule, site.hit.body) if site.hit.rule.renamable else site,  # renamed
)


def _without_twins(before: list[Site], after: list[Site]) -> tuple[list[Site], list[Site]]:
    for key in _TWINS:
        if before and after:
            before, after = _unpaired(before, after, key), _unpaired(after, before, key)
    return before, after


def _unpaired(sites: list[Site], others: list[Site], key: Callable[[Site], Hashable]) -> list[Site]:
    twins = Counter(map(key, others))
    unpaired = []
    for site in sites:
        if twins.get(wanted := key(site)):
            twins[wanted] -= 1
        else:
            unpaired.append(site)
    return unpaired


def _replaces(site: Site, old: Sequence[bytes], new: Sequence[bytes], edits: Sequence[Edit]) -> bool:
    if not site.hit.pattern.replaces:
        return True
    replaced, edit = site.hit.pattern.replaces, edits[site.hunk]
    return _count(replaced, b"".join(old[slice(*edit.old)])) > _count(replaced, b"".join(new[slice(*edit.new)]))


@remembered
def _count(regex: str, text: bytes) -> int:
    return len(compiled(regex).findall(text))


def _grouped(sites: list[Site], *, deleted: bool) -> Iterator[list[Site]]:
    """The sites of each finding."""
    spoken = {(site.hunk, site.hit.rule.id) for site in sites}
    groups: dict[Hashable, list[Site]] = {}
    for site in sites:
        rule = site.hit.rule
        if not any((site.hunk, other) in spoken for other in rule.yields_to.split()):
            groups.setdefault((site.hunk, rule) if rule.once or deleted else site, []).append(site)
    yield from groups.values()


def _rank(hit: Hit) -> int:
    return SEVERITIES.index(hit.pattern.severity or hit.rule.severity)


def _severity(hit: Hit, patterns: Patterns) -> Severity:
    ceiling = hit.rule.in_tests
    if patterns.aside and ceiling not in ("same", "off") and hit.pattern.severity != "critical":
        return SEVERITIES[max(_rank(hit), SEVERITIES.index(ceiling))]
    return SEVERITIES[_rank(hit)]


def _claim(rule: Rule, severity: Severity, names: list[str], fix: str | None = None) -> Claim:
    listed = ", ".join(names[:_NAMES] + ["…"] * (len(names) > _NAMES))
    return worded(Claim("rule", rule.id, severity, "", fix=fix, names=listed))


def worded(claim: Claim) -> Claim:
    """A rule's claim in the language of the moment, whichever it was made in. Other claims stay as they are."""
    if claim.source != "rule" or not (rule := _RULE_OF.get(claim.rule)):
        return claim
    return structs.replace(claim, title=_(rule.title), detail=_(rule.detail).format(names=claim.names))


def _fix(pattern: Pattern, lines: Sequence[bytes]) -> str | None:
    if pattern.fix is None:
        return None
    fixed = compiled(pattern.regex).sub(pattern.fix.encode(), b"".join(lines))
    if not fixed.strip():
        return ""
    if not pattern.fix and pattern.within == CODE:
        return None  # `if (x) debugger;` without its statement would govern the next one
    try:
        return fixed.decode()
    except UnicodeDecodeError:
        return None  # a fix is text, and must not change the line's other bytes
