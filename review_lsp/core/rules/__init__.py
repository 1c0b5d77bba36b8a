"""Local rules: what can be said about a change without a model.

The rules are data, in testing.py, shortcuts.py, hazards.py and callouts.py. Their patterns are tried on both sides of
each hunk (hits.py), and a finding is a hit on one side that has no twin on the other (scanning.py).
"""

from review_lsp.core.rules.catalogue import RULES
from review_lsp.core.rules.scanning import scan, worded

RULE_IDS = frozenset(rule.id for rule in RULES)

__all__ = ["RULES", "RULE_IDS", "scan", "worded"]
