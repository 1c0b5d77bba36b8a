"""The shape in which rules are declared. patterns/README.md explains how to write a pattern."""

from typing import Literal, NamedTuple

from msgspec import Struct

from review_lsp.core.remarks.findings import Severity

TokenKind = Literal["code", "comment", "string"]


class Rule(Struct, frozen=True, eq=False):
    id: str
    severity: Severity
    title: str
    detail: str  # may hold {names}
    on: Literal["added", "removed", "changed"] = "added"
    in_tests: Severity | Literal["same", "off"] = "same"  # the ceiling in tests, examples and documentation
    once: bool = False  # one finding a hunk is enough
    counted: bool = False  # any match in the same hunk makes up for a lost one
    renamable: bool = False  # a match above the same lines makes up for a lost one
    needs_owner: bool = False  # silent where the whole function went
    yields_to: str = ""  # silent in a hunk where one of these rules speaks


class Pattern(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """One way to write what a rule looks for: either `text`, or `node` and `code`."""

    files: str = ""  # any of these kinds of file (see files.py), and none of those after a `!`
    words: str = ""  # tried only near one of these: a run of letters and digits in lower case, or else a literal sign
    severity: Severity | None = None  # instead of the rule's
    replaces: str = ""  # a finding only if the hunk holds fewer of these than it did
    fix: str | None = None  # what to put in place of `fixes`; code is removed only with a line of its own
    fixes: str = ""  # by default, `text`

    text: str = ""  # a regex for lines; may span several only if it spells `\n`
    within: tuple[TokenKind, ...] = ("code",)  # where the match must start
    unless: str = ""  # no finding if this is in the lines above; `\Z` is where the match starts

    node: str = ""  # roles, from patterns/syntax.toml
    code: str = ""  # a regex for such a node without its layout; may capture a `name`, and the place to point `at`
    hint: str = ""  # a regex that the lines must fit too, where the words are too common to be worth a parse
    near: bool = False  # the words may be in the lines around the hunk
    only: str = ""  # a regex that the node must fit first, where `code` picks out its parts
    outside: dict[str, str] = {}  # roles, each with a regex that no node around the match may fit
    inside: dict[str, str] = {}  # likewise, but some node must
    commented: Severity | None = None  # the severity if the node holds a comment


class Example(Struct, frozen=True, forbid_unknown_fields=True, array_like=True):
    path: str
    severity: Severity | Literal["none"]
    change: str  # new code, or a diff whose every line starts with `+`, `-` or a space


class PatternFile(Struct, frozen=True, forbid_unknown_fields=True):
    examples: tuple[Example, ...]
    terms: dict[str, str] = {}  # parts of regexes, used as <NAME>
    pattern: tuple[Pattern, ...] = ()


class Hit(NamedTuple):
    """Where a pattern matches, before anything is known of the other side."""

    rule: Rule
    pattern: Pattern
    start: int  # lines, counted from the first of the hunk or of the excerpt
    end: int
    column: int
    name: str  # what the pattern captured, if anything
    text: int  # a hash of its code without the layout: equal after a move
    gist: int  # a hash of the match alone: equal after an edit elsewhere on its line
    body: int  # a hash of what follows the name: equal after a renaming
    severity: Severity
    code: str = ""  # the match, without its layout
    owner: str = ""  # the name of the function that holds it, for a rule that asks
