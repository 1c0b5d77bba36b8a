"""The templates, and all that turns a value into a page's text."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, repeat

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from review_lsp.core.handover.outcomes import RESULTS
from review_lsp.core.language import ENGLISH, _, first_known, ngettext
from review_lsp.core.remarks.findings import SEVERITIES
from review_lsp.core.remarks.untested import describe_total
from review_lsp.core.secrets import mask
from review_lsp.core.text import spelled_out
from review_lsp.review.batches.timeline import describe_outcomes, sensitive_note
from review_lsp.review.checks import views as checks
from review_lsp.review.checks.runs import WORDS
from review_lsp.review.listing.explaining import explain_empty
from review_lsp.review.listing.wording import describe_hunk, describe_left, describe_move, describe_scope
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.stepping import describe_step
from review_lsp.review.views.hunks import HunkView
from review_lsp.review.views.remarks import finding_view
from review_lsp.web.colours import colour, paint
from review_lsp.web.offers import without_commands

MOST_SHOWN = 200  # lines of each side of a hunk, away from its file

_ACCEPTED = re.compile(r"(?:^|,) *([a-z]+)[\w-]*(?: *; *q=(\d(?:\.\d*)?))?")
_FENCED = re.compile(r"^(`{3,})[^`\n]*\n(.*?)\n\1`*$", re.MULTILINE | re.DOTALL)


def language_for(accept_language: str) -> str:
    """The language that the browser likes best, of those that we speak."""
    asked = [(name, float(weight or 1)) for name, weight in _ACCEPTED.findall(accept_language.lower())]
    return first_known(name for name, weight in sorted(asked, key=lambda pair: -pair[1]) if weight) or ENGLISH


def passages(text: str) -> Iterator[tuple[str, list[str]]]:
    """Text from people or models, split at its fences. Code is all of Markdown that is shown: no links, no images."""
    parts = _FENCED.split(mask(text))
    for number, part in enumerate(parts):
        if number % 3 == 2:
            yield "code", [part]
        elif number % 3 == 0 and part.strip():
            yield "words", re.split(r"`([^`\n]+)`", part.strip("\n"))


def code_lines(text: str, path: str) -> list[Markup]:
    """`text` is masked already, by whoever had its whole file."""
    text = text.removesuffix("\n")
    colours = colour(path, text)
    return [paint(line, colours[at] if at < len(colours) else ()) for at, line in enumerate(text.split("\n"))]


def hunk_rows(hunk: HunkView, path: str, most: int | None) -> Iterator[tuple[str, int, Markup]]:
    """The kind, number and HTML of each line of a hunk that is shown away from its file."""
    marks = defaultdict(list)
    for mark in hunk.changed if hunk.removed and hunk.added else ():
        marks[mark.side, mark.line].append((mark.start, mark.end))
    for side, kind, first, lines in (
        ("old", "removed", hunk.old_start, hunk.removed[:most]),
        ("new", "added", hunk.new_start, hunk.added[:most]),
    ):
        for at, (line, colours) in enumerate(
            zip(lines, chain(colour(path, "\n".join(lines)), repeat(())), strict=False)
        ):
            yield kind, first + at, paint(line, colours, marks[side, first + at])


def split_outcome(reply: str) -> tuple[str | None, str]:
    """An agent's reply is stored with its outcome in front, as "UNRESOLVED: …". The page names that in its language."""
    outcome, _colon, rest = reply.partition(": ")
    return (outcome.lower(), rest) if outcome.isupper() and outcome.lower() in RESULTS else (None, reply)


def when(seconds: float) -> str:
    then = time.localtime(seconds)
    return time.strftime("%H:%M" if then[:3] == time.localtime()[:3] else "%Y-%m-%d %H:%M", then)


def _visible(value: object) -> object:
    """Markup too, since a template makes Markup of any text that it joins to some."""
    return type(value)(spelled_out(value)) if isinstance(value, str) else value


TEMPLATES = Environment(
    loader=PackageLoader("review_lsp.web"),
    autoescape=True,
    finalize=_visible,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {
    "mask": mask,
    "passages": passages,
    "code_lines": code_lines,
    "hunk_rows": hunk_rows,
    "when": when,
}
TEMPLATES.filters |= {"paint": paint, "split_outcome": split_outcome, "without_commands": without_commands}
TEMPLATES.tests["thread"] = lambda remark: isinstance(remark, Thread)
TEMPLATES.globals.update(
    _=_,
    ngettext=ngettext,
    SEVERITIES=SEVERITIES,
    MOST_SHOWN=MOST_SHOWN,
    WORDS=WORDS,
    checks=checks,
    describe_outcomes=describe_outcomes,
    describe_hunk=describe_hunk,
    describe_move=describe_move,
    describe_total=describe_total,
    describe_left=describe_left,
    describe_scope=describe_scope,
    explain_empty=explain_empty,
    describe_step=describe_step,
    sensitive_note=sensitive_note,
    finding_view=finding_view,
)
