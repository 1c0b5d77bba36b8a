"""Local rules: what can be said about a change without a model.

catalogue.py lists the rules, and patterns/ holds what each looks for, with examples. Patterns are tried on both sides
of each hunk, on its lines (hits.py) or on its syntax tree (nodes.py). A finding is a hit on one side that has no twin
on the other (scanning.py). references.py and copies.py compare a change with other files, and custom.py runs a
repository's own rules.
"""

from review_lsp.core.rules.catalogue import RULES, worded
from review_lsp.core.rules.scanning import scan

RULE_IDS = frozenset(RULES)

__all__ = ["RULES", "RULE_IDS", "scan", "worded"]
