"""All the rules."""

from review_lsp.core.rules import callouts, hazards, shortcuts, testing

RULES = (*testing.RULES, *shortcuts.RULES, *hazards.RULES, *callouts.RULES)
