"""The shape in which rules are declared."""

from typing import Literal

from msgspec import Struct

from review_lsp.core.remarks.findings import Severity

TokenKind = Literal["code", "comment", "string"]

CODE: tuple[TokenKind, ...] = ("code",)
COMMENT: tuple[TokenKind, ...] = ("code", "comment")  # a match that opens its comment starts in code
QUERY: tuple[TokenKind, ...] = ("code", "string")
ANYWHERE: tuple[TokenKind, ...] = ("code", "comment", "string")


class Pattern(Struct, frozen=True, eq=False):
    """One way to write what a rule looks for."""

    files: str  # any of these kinds of file (see files.py), and none of those after a `!`
    words: str  # tried only near one of these: a run of letters and digits in lower case, or else a literal sign
    regex: str  # `^` and `$` mean a line's ends; may span lines only if it spells `\n`; may capture a `name`
    within: tuple[TokenKind, ...] = CODE  # where the match must start
    severity: Severity | None = None  # instead of the rule's
    unless: str = ""  # no finding if this is in the lines above; `\Z` is where the match starts
    replaces: str = ""  # a finding only if the hunk holds fewer of these than it did
    fix: str | None = None  # what to put in place of the match; code is removed only with a line of its own


class Rule(Struct, frozen=True, eq=False):
    id: str
    severity: Severity
    title: str
    detail: str  # may hold {names}
    patterns: tuple[Pattern, ...]
    on: Literal["added", "removed", "changed"] = "added"
    in_tests: Severity | Literal["same", "off"] = "same"  # the ceiling in tests, examples and documentation
    once: bool = False  # one finding a hunk is enough
    counted: bool = False  # any match in the same hunk makes up for a lost one
    renamable: bool = False  # a match above the same lines makes up for a lost one
    yields_to: str = ""  # silent in a hunk where one of these rules speaks
