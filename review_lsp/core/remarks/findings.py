"""What a rule, a model or another tool claims about some lines."""

from typing import Literal

from msgspec import Struct

from review_lsp.core.text import Span

Severity = Literal["critical", "high", "medium", "low", "info"]
Source = Literal["rule", "ai", "imported", "command"]
Side = Literal["new", "old"]

SEVERITIES: tuple[Severity, ...] = ("critical", "high", "medium", "low", "info")
UNTESTED = "untested"  # the rule of lines that no test ran


class Reach(Struct, frozen=True):
    """The lines that a fix replaces, if they go beyond the finding's lines, for example to add an import."""

    above: int  # how many lines before the finding they start
    text: str


class Claim(Struct, frozen=True, omit_defaults=True):
    """A finding's content, apart from where it is."""

    source: Source
    rule: str  # a rule's id, or a criterion's name
    severity: Severity
    title: str
    detail: str = ""
    fix: str | None = None  # replaces the whole lines of the finding, or those of `reach` if it is set
    command: tuple[str, ...] = ()  # a program and its arguments that would verify the claim
    names: str = ""  # the names in a rule's detail, kept so that the detail can be translated later
    reach: Reach | None = None

    @property
    def is_derived(self) -> bool:
        """Whether it is worked out afresh from today's files, so that only its dismissal is stored."""
        return self.source == "rule" or (self.source, self.rule) == ("imported", UNTESTED)


class Match(Struct, frozen=True):
    """A claim about lines of one side of a file."""

    claim: Claim
    span: Span
    side: Side = "new"


def reaches(severity: Severity, threshold: Severity) -> bool:
    return SEVERITIES.index(severity) <= SEVERITIES.index(threshold)
