"""Reads each comment's outcome from an agent's reply, allowing for the many ways in which models format it."""

import re
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple, cast, get_args

OutcomeKind = Literal["completed", "stale", "failed", "unresolved"]
RESULTS: tuple[OutcomeKind, ...] = get_args(OutcomeKind)

_HEADING = re.compile(r"comment[\s_]outcomes?[*_` ]*(\([^()]*\)|for batch `?\w+)?\W*$", re.IGNORECASE)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # in a reply piped from an agent's command line
_FENCE = re.compile(r"\s*(`{3,}|~{3,})[\w-]*\s*$")
_SEPARATOR = r"(?:\\\||[|:\u2502\uff5c\uff1a\u2013\u2014\u2192]|->|-+\s)"
_SUBJECT = rf"""
    [\W_]*+ (?:\d+(?:[.)]\s|\s*\|) | x\]\s)? [\W_]*+  # any bullet, number or ticked box; a table's edge
    (?:(?:comment|id)\b\W*+)?
    (?P<id>[^\W_]+(?:-[^\W_]+)*) [*_`\]\s]*+
    (?:\([^()|]*\) [*_`\s]*+ | \|\s*+ (?=[^\s|]*[./]\w) [^\s|]++ \s*+)?  # its place, in brackets or a column
    {_SEPARATOR}
"""
_LINE = re.compile(
    rf"""{_SUBJECT}
    [^\w|~]*+ _*+ (?P<result>{"|".join(RESULTS)})     # perhaps in bold or after an emoji, but not struck out
    [*_`\]\s\u2705\u274c\u2714\ufe0f]*+ (?: \.?$ | (?:{_SEPARATOR}|\.\s) (?P<detail>.*) )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# "NOT COMPLETED" or "FAILED (tests)" is not an outcome, but it cancels an outcome given for the same comment.
_QUALIFIED = re.compile(rf"{_SUBJECT} [\W_]*+ (?:\w+\s)? (?:{'|'.join(RESULTS)})\b", re.IGNORECASE | re.VERBOSE)


class Outcome(NamedTuple):
    result: OutcomeKind
    detail: str = ""


def read_outcomes(
    reply: str, ids: Collection[str], *, prompt: str = "", need_heading: bool = True
) -> dict[str, Outcome]:
    """The outcome of each of `ids`, unless the reply contradicts itself. Lines copied from `prompt` are ignored."""
    lines = _own_words(_lines(reply))
    start = next((number for number, line in enumerate(lines) if _HEADING.search(line)), None)
    if start is None and need_heading:
        return {}
    quoted = {_claim(line) for line in _lines(prompt)}
    known = {id.casefold(): id for id in ids}
    claims: dict[str, list[Outcome]] = {}
    for (id, outcome), continuation in _claims(lines[start or 0 :]):
        if id in known and (id, outcome) not in quoted:
            detail = "\n".join([outcome.detail, *continuation]).strip()
            claims.setdefault(known[id], []).append(Outcome(outcome.result, detail))
    for line in lines[start or 0 :]:
        if (qualified := _QUALIFIED.match(line)) and not _claim(line):
            claims.pop(known.get(qualified["id"].casefold(), ""), None)
    return {id: found[-1] for id, found in claims.items() if len({outcome.result for outcome in found}) == 1}


def _lines(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", _COLOUR.sub("", text.removeprefix("\ufeff")))


def _own_words(lines: list[str]) -> list[str]:
    """Drop block quotes and examples. An example is a code block that holds the heading and has text after it."""
    lines = [line for line in lines if not line.lstrip().startswith(">")]
    last = max((number for number, line in enumerate(lines) if line.strip()), default=0)
    own: list[str] = []
    fence, opened = "", 0
    for number, line in enumerate(lines):
        if not (marks := _FENCE.match(line)):
            own.append(line)
        elif not fence:
            fence, opened = marks[1], len(own)
        elif marks[1].startswith(fence):
            fence = ""
            if number < last and any(map(_HEADING.search, own[opened:])):
                del own[opened:]
    return own


def _claim(line: str) -> tuple[str, Outcome] | None:
    if not (found := _LINE.match(line)):
        return None
    detail = (found["detail"] or "").strip().removesuffix("|").removesuffix("\u2502").strip()
    for mark in ("`", "**"):
        if detail.count(mark) % 2:  # the matching mark is at the start of the line, or before the result
            detail = detail.removesuffix(mark) if detail.endswith(mark) else detail.removeprefix(mark)
    return found["id"].casefold(), Outcome(cast(OutcomeKind, found["result"].lower()), detail.strip())


def _claims(lines: list[str]) -> Iterator[tuple[tuple[str, Outcome], list[str]]]:
    """Each outcome line, with the lines indented under it."""
    for number, line in enumerate(lines):
        if claim := _claim(line):
            end = number + 1
            while end < len(lines) and _indent(lines[end]) > _indent(line) and not _claim(lines[end]):
                end += 1
            yield claim, [more.strip() for more in lines[number + 1 : end]]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
