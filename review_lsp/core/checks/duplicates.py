"""Detects duplicate findings. When in doubt both are kept, because a lost finding is worse than a repeated one."""

import re

from review_lsp.core.remarks.findings import Claim, Match

_FILLERS = frozenset(
    ["a", "an", "the", "in", "of", "on", "to", "is", "are", "for", "by", "via", "possible", "potential"]
)


def same_claim(one: Match, other: Match) -> bool:
    """Whether they share a line, and one's title says nothing that the other's does not."""
    if one.side != other.side or not one.span.touches(other.span):
        return False
    fewer, more = sorted((_words(one.claim.title), _words(other.claim.title)), key=len)
    return fewer <= more and 2 * len(fewer) >= len(more)


def may_reword(one: Claim, other: Claim) -> bool:
    """Whether two claims on the same lines may be one: their titles share a word stem, or their details are equal."""
    stems, others = ({word[:5] for word in _words(claim.title)} for claim in (one, other))
    return not stems.isdisjoint(others) or (bool(one.detail) and one.detail == other.detail)


def _words(title: str) -> set[str]:
    words = {word.removesuffix("s") for word in re.findall(r"\w+", title.casefold()) if word not in _FILLERS}
    return words or {title}
