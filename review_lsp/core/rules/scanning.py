"""From hits to findings. What only moved, or was there before the edit, has a twin on the other side."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence

from review_lsp.core.changes.diff import Edit
from review_lsp.core.remarks.findings import SEVERITIES, Match, Severity, Side
from review_lsp.core.rules.assertions import loosened
from review_lsp.core.rules.catalogue import RULES, claim_of
from review_lsp.core.rules.dependencies import added_dependencies
from review_lsp.core.rules.library import compiled
from review_lsp.core.rules.memo import remembered
from review_lsp.core.rules.nodes import rank
from review_lsp.core.rules.rule import Hit, Pattern, Rule
from review_lsp.core.rules.sites import FileSide, Site, Stakes
from review_lsp.core.text import Span

_NAME = re.compile(rb"[\w$]+")
_LAYOUT = b" \t\r\n\"'(),;"


def scan(
    path: str,
    old: Sequence[bytes],
    new: Sequence[bytes],
    edits: Sequence[Edit],
    moved: Mapping[Side, Sequence[Span]] | None = None,
) -> list[Match]:
    """What the rules find in the hunks `edits` of one file, whose lines, with their ends, were `old` and are `new`.

    The lines in `moved` went to another file or came from one, and are left out.
    """
    side = FileSide(path, "new", new, [edit.new for edit in edits])
    after = side.text_sites(additions=True)
    additions = any(site.hit.rule.on == "added" for site in after)
    before, at_stake = _before(path, tuple(old), tuple(edit.old for edit in edits), additions, side.stakes())
    after += side.code_sites(at_stake)
    if moved:
        before, after = ([site for site in sites if not _is_in(site, moved[site.side])] for sites in (before, after))
    gone, come = _without_twins(before, after)
    come += _weakened(gone, come)
    gone, come = _without_twins(gone, come, _REPLACEMENTS)
    sites = [site for site in come if site.hit.rule.on != "removed" and _replaces(site, old, new, edits)]
    sites += [site for site in gone if site.hit.rule.on != "added" and not _went_whole(site, old, new, edits)]
    if side.patterns.program:
        sites = [site for site in sites if site.hit.rule.on != "changed" or _says_more(old, new, edits[site.hunk])]
    matches = [
        Match(claim_of(RULES["new-dependency"], [name]), Span(line, line + 1))
        for line, name in added_dependencies(path, old, new, edits)
    ]
    for site, *others in _grouped([site for site in sites if site.changed], deleted=not new):
        # A dismissal lasts while these lines stay the same, so they hold all that was lost. A callout only points.
        last = others[-1] if others and site.hit.rule.on != "changed" else site
        span = Span(site.span.start, max(site.span.end, last.span.end))
        fix = _fix(site.hit.pattern, new[slice(*span)]) if site.side == "new" else None
        names = [each.hit.name for each in (site, *others)]
        gravest = min((each.hit for each in (site, *others)), key=rank)
        claim = claim_of(site.hit.rule, names, _severity(gravest, aside=side.patterns.aside), fix)
        matches.append(Match(claim, span, site.side))
    return sorted(matches, key=lambda match: (match.side, match.span, match.claim.rule))


@remembered  # most keystrokes leave the old side as it was
def _before(
    path: str, old: tuple[bytes, ...], spans: tuple[Span, ...], additions: bool, spoken: Stakes
) -> tuple[list[Site], Stakes]:
    """The old side's sites, and the rules for code that may have a finding: those `spoken` of, and those it adds."""
    side = FileSide(path, "old", old, spans)
    at_stake = spoken | side.stakes()
    return side.text_sites(additions=additions) + side.code_sites(at_stake), at_stake


def _is_in(site: Site, spans: Sequence[Span]) -> bool:
    return any(span.start <= site.span.start < span.end for span in spans)


Key = Callable[[Site], Hashable]
_TWINS: tuple[Key, ...] = (
    lambda site: (site.hit.rule, site.hunk, site.hit.text, site.changed),  # stayed, or was indented
    lambda site: (site.hit.rule, site.hit.text),  # moved
    lambda site: (site.hit.rule, site.hunk, site.hit.gist, site.hit.severity),  # its line was edited around it
    lambda site: (site.hit.rule, site.hit.body) if site.hit.rule.renamable else site,  # renamed
)
_REPLACEMENTS: tuple[Key, ...] = (lambda site: (site.hit.rule, site.hunk) if site.hit.rule.counted else site,)


def _without_twins(
    before: list[Site], after: list[Site], keys: Sequence[Key] = _TWINS
) -> tuple[list[Site], list[Site]]:
    for key in keys:
        if before and after:
            before, after = _unpaired(before, after, key), _unpaired(after, before, key)
    return before, after


def _unpaired(sites: list[Site], others: list[Site], key: Key) -> list[Site]:
    twins = Counter(map(key, others))
    unpaired = []
    for site in sites:
        if twins.get(wanted := key(site)):
            twins[wanted] -= 1
        else:
            unpaired.append(site)
    return unpaired


def _weakened(gone: list[Site], come: list[Site]) -> list[Site]:
    hunks: dict[int, dict[Side, list[Site]]] = defaultdict(lambda: {"old": [], "new": []})
    for site in gone + come:
        if site.hit.rule.id == "assertion-removed" and site.changed:
            hunks[site.hunk][site.side].append(site)
    weakened = []
    for sides in hunks.values():
        for at in loosened([site.hit.code for site in sides["old"]], [site.hit.code for site in sides["new"]]):
            site = sides["new"][at]
            weakened.append(site._replace(hit=site.hit._replace(rule=RULES["test-weakened"])))
    return weakened


def _went_whole(site: Site, old: Sequence[bytes], new: Sequence[bytes], edits: Sequence[Edit]) -> bool:
    """Whether the function that held it is gone too."""
    if not site.hit.rule.needs_owner:
        return False
    edit = edits[site.hunk]
    above, now = b"".join(old[edit.old.start : site.span.start]), b"".join(new[slice(*edit.new)])
    name = site.hit.owner.encode()
    return not new or (name in _NAME.findall(above) and name not in _NAME.findall(now))


def _says_more(old: Sequence[bytes], new: Sequence[bytes], edit: Edit) -> bool:
    """Whether the hunk changes more than layout."""
    before, after = b"".join(old[slice(*edit.old)]), b"".join(new[slice(*edit.new)])
    return before.translate(None, _LAYOUT) != after.translate(None, _LAYOUT)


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
    ends: dict[tuple[Rule, Side], int] = {}
    for site in sorted(sites, key=lambda site: (site.side, site.span.start, rank(site.hit), -site.span.end)):
        rule = site.hit.rule
        if any((site.hunk, other) in spoken for other in rule.yields_to.split()):
            continue
        if rule.once or deleted:
            group = groups.setdefault((site.hunk, rule), [])
            if not group or group[0].side == site.side:
                group.append(site)
        elif site.span.start >= ends.get((rule, site.side), 0):  # nodes nest, and each may match
            ends[rule, site.side] = site.span.end
            groups[site] = [site]
    yield from groups.values()


def _severity(hit: Hit, *, aside: bool) -> Severity:
    ceiling = hit.rule.in_tests
    if aside and ceiling not in ("same", "off") and hit.severity != "critical":
        return SEVERITIES[max(rank(hit), SEVERITIES.index(ceiling))]
    return hit.severity


def _fix(pattern: Pattern, lines: Sequence[bytes]) -> str | None:
    if pattern.fix is None:
        return None
    fixed, count = compiled(pattern.fixes or pattern.text).subn(pattern.fix.encode(), b"".join(lines))
    if not fixed.strip():
        return ""
    if not count or (pattern.code and not pattern.fix):
        return None  # `if (x) debugger;` without its statement would govern the next one
    try:
        return fixed.decode()
    except UnicodeDecodeError:
        return None  # a fix is text, and must not change the line's other bytes
