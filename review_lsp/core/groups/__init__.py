"""Groups: one mechanical edit, wherever it occurs. docs/groups.md gives the method.

This is what showing them takes. `finding` and `planning` are slow to import, so only their callers load them.
"""

from review_lsp.core.groups.kept import with_kept
from review_lsp.core.groups.model import Group, Grouping, Line, Move, Place
from review_lsp.core.groups.titles import title

__all__ = ["Group", "Grouping", "Line", "Move", "Place", "title", "with_kept"]
