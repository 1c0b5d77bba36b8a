"""Groups: one mechanical edit, wherever it occurs. docs/groups.md gives the method."""

from review_lsp.core.groups.cache import Cache
from review_lsp.core.groups.finding import find_groups
from review_lsp.core.groups.model import Group, Grouping, Line, Move, Place
from review_lsp.core.groups.planning import Plan, plan_accept, plan_reject
from review_lsp.core.groups.repeats import with_kept
from review_lsp.core.groups.titles import title

__all__ = [
    "Cache",
    "Group",
    "Grouping",
    "Line",
    "Move",
    "Place",
    "Plan",
    "find_groups",
    "plan_accept",
    "plan_reject",
    "title",
    "with_kept",
]
