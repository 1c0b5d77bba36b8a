"""All the rules, and their words. What they look for is in patterns/, in a file named by the id."""

from collections.abc import Sequence

from msgspec import structs

from review_lsp.core.language import N_, _
from review_lsp.core.remarks.findings import Claim, Severity
from review_lsp.core.rules.rule import Rule

_NAMES = 8  # that one finding lists

_RULES = (
    Rule(
        "test-deleted",
        "medium",
        N_("Test deleted"),
        N_("No longer in this file: {names}."),
        on="removed",
        renamable=True,
    ),
    Rule("test-skipped", "high", N_("Test skipped"), N_("A skipped test cannot fail. Check that the reason is real.")),
    Rule("test-focused", "high", N_("Test focused"), N_("The other tests will not run while this one is focused.")),
    Rule(
        "test-weakened",
        "medium",
        N_("Assertion weakened"),
        N_("This assertion accepts more than a test should, or than the one that it replaces did."),
        once=True,
    ),
    Rule(
        "assertion-removed",
        "medium",
        N_("Assertion removed"),
        N_("Less is checked than before."),
        on="removed",
        once=True,
        counted=True,
        yields_to="test-deleted test-weakened",
    ),
    Rule("conflict-marker", "high", N_("Conflict marker"), N_("A merge conflict was left unresolved.")),
    Rule(
        "placeholder",
        "high",
        N_("Placeholder in place of code"),
        N_("This comment stands for code that is not here. Check that none was lost."),
    ),
    Rule(
        "stub", "medium", N_("Stub left in place of code"), N_("This says that the work is not done."), in_tests="low"
    ),
    Rule("swallowed-error", "medium", N_("Error swallowed"), N_("A failure here would go unnoticed."), in_tests="low"),
    Rule(
        "suppression",
        "low",
        N_("Check suppressed"),
        N_("A linter, type checker or CI step was silenced rather than satisfied."),
    ),
    Rule(
        "debug-leftover",
        "medium",
        N_("Debugging code left in"),
        N_("This looks like it was meant to be removed."),
        in_tests="low",
    ),
    Rule(
        "secret",
        "high",
        N_("Secret in the code"),
        N_("This looks like a credential. If it is real, take it out and replace it."),
        in_tests="low",
    ),
    Rule(
        "hidden-character",
        "high",
        N_("Hidden character"),
        N_("An invisible character can make this line read differently to you than to a compiler or a model."),
    ),
    Rule(
        "tls-disabled",
        "high",
        N_("Certificate check switched off"),
        N_("Anyone on the network path could read or change this traffic."),
        in_tests="low",
    ),
    Rule(
        "eval", "medium", N_("Text run as code"), N_("Whoever controls this text controls the program."), in_tests="low"
    ),
    Rule(
        "shell-string",
        "medium",
        N_("Command run through a shell"),
        N_("A value in this string could run another command. Pass a program and its arguments instead."),
        in_tests="low",
    ),
    Rule(
        "sql-string",
        "medium",
        N_("SQL built from a string"),
        N_("A value in this string could change the query. Pass it as a parameter instead."),
        in_tests="off",
    ),
    Rule(
        "new-dependency",
        "info",
        N_("New dependency"),
        N_("Check that {names} is the package that was meant, and that it is needed."),
    ),
    Rule(
        "destructive-sql",
        "medium",
        N_("Destructive SQL"),
        N_("This destroys data. Check that it is meant, and that there is a way back."),
        in_tests="off",
    ),
    Rule(
        "migration",
        "info",
        N_("Migration changed"),
        N_("Check that it suits the data in production, and that it can be undone."),
        on="changed",
        in_tests="off",
        once=True,
        yields_to="destructive-sql",
    ),
    Rule(
        "public-name-removed",
        "low",
        N_("Public name removed"),
        N_("Other code may still use {names}."),
        on="removed",
        in_tests="off",
        once=True,
        yields_to="test-deleted",
    ),
    Rule(
        "auth-change",
        "info",
        N_("Access control changed"),
        N_("Check who can now do what."),
        on="changed",
        in_tests="off",
        once=True,
    ),
    Rule(
        "crypto-change",
        "info",
        N_("Cryptography changed"),
        N_("Check the algorithm, and where keys and random values come from."),
        on="changed",
        in_tests="off",
        once=True,
    ),
    Rule(
        "locking-change",
        "info",
        N_("Locking changed"),
        N_("Check for races and deadlocks."),
        on="changed",
        in_tests="off",
        once=True,
    ),
    Rule(
        "ci-change",
        "info",
        N_("CI changed"),
        N_("This changes what is checked, or what runs with the project's credentials."),
        on="changed",
        once=True,
    ),
    Rule(
        "guard-removed",
        "medium",
        N_("Guard removed"),
        N_("What this stopped can now go on."),
        on="removed",
        in_tests="off",
        once=True,
        counted=True,
        needs_owner=True,
        yields_to="swallowed-error stub placeholder assertion-removed",
    ),
    Rule(
        "stale-reference",
        "medium",
        N_("Still used the old way"),
        N_("Code that did not change still relies on this: {names}."),
        on="removed",
    ),
    Rule(
        "near-copy",
        "low",
        N_("Nearly a copy"),
        N_("This function nearly repeats {names}. Check that one of them would not do."),
        in_tests="off",
    ),
)
RULES = {rule.id: rule for rule in _RULES}


def claim_of(rule: Rule, names: Sequence[str], severity: Severity | None = None, fix: str | None = None) -> Claim:
    listed = [name for name in dict.fromkeys(names) if name]
    if len(listed) > _NAMES:
        listed[_NAMES:] = ["…"]
    return worded(Claim("rule", rule.id, severity or rule.severity, "", fix=fix, names=", ".join(listed)))


def worded(claim: Claim) -> Claim:
    """A rule's claim in the language of the moment, whichever it was made in. Other claims stay as they are."""
    if claim.source != "rule" or not (rule := RULES.get(claim.rule)):
        return claim
    return structs.replace(claim, title=_(rule.title), detail=_(rule.detail).format(names=claim.names))
