"""A reviewer's reply, checked against the code that it quotes."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from msgspec import Struct

from review_lsp.core.checks.quotes import QuoteLocation, locate, unfenced
from review_lsp.core.checks.replies import Unreadable, as_text, closing_object
from review_lsp.core.checks.subjects import Subject
from review_lsp.core.remarks.findings import SEVERITIES, Claim, Match, Severity, reaches
from review_lsp.core.secrets import MASK, mask
from review_lsp.core.text import readable, split_lines

Verdict = Literal["correct", "incorrect"]
DropReason = Literal["malformed", "outside", "unquoted"]

SEVERITY_WORDS: dict[str, Severity] = {severity: severity for severity in SEVERITIES} | {"warning": "medium"}
_LOOSE_WORDS: dict[str, Severity] = {"blocker": "critical", "error": "high", "major": "high", "minor": "low"}
_LONGEST_TITLE = 200


class Found(Struct, frozen=True):
    path: str
    match: Match
    code: str  # the quoted lines, masked


class Dropped(Struct, frozen=True):
    reason: DropReason
    path: str = ""
    title: str = ""
    severity: Severity = "medium"
    detail: str = ""
    quote: str = ""  # masked


class Report(Struct, frozen=True):
    found: tuple[Found, ...]
    dropped: tuple[Dropped, ...]
    verdict: Verdict | None
    summary: str


def read_report(reply: str, criterion: str, subjects: Mapping[str, Subject], root: str = "") -> Report:
    """`subjects` are the files that a finding may be about; an absolute path must lie under `root`."""
    answer = closing_object(reply, "findings")
    results = [_read_finding(entry, criterion, subjects, root) for entry in answer["findings"]]
    found = tuple(result for result in results if isinstance(result, Found))
    dropped = tuple(result for result in results if isinstance(result, Dropped))
    if dropped and all(each.reason == "malformed" for each in dropped) and not found:
        raise Unreadable('each finding needs a "path", a "quote" and a "title"')
    said = as_text(answer.get("verdict")).lower()
    verdict: Verdict | None = "correct" if "correct" in said or not results else None
    if "incorrect" in said or any(reaches(each.match.claim.severity, "medium") for each in found):
        verdict = "incorrect"
    return Report(found, dropped, verdict, _prose(answer.get("summary")))


def _read_finding(entry: Any, rule: str, subjects: Mapping[str, Subject], root: str) -> Found | Dropped:
    if not isinstance(entry, dict):
        return Dropped("malformed")
    detail = _prose(entry.get("detail") or entry.get("description"))
    title = " ".join((_prose(entry.get("title")) or detail.partition("\n")[0]).split())[:_LONGEST_TITLE]
    path = as_text(entry.get("path") or entry.get("file"))
    quote = entry.get("quote")
    quote = "\n".join(map(as_text, quote)) if isinstance(quote, list) else as_text(quote)
    word = as_text(entry.get("severity")).strip().lower()
    severity = SEVERITY_WORDS.get(word) or _LOOSE_WORDS.get(word, "medium")
    if not (title and path and quote.strip()):
        return Dropped("malformed", mask(path), title, severity, detail, _prose(quote))
    subject = _subject(path, subjects, root)
    if subject is None:
        return Dropped("outside", mask(path), title, severity, detail, _prose(quote))
    line, side = _line(entry.get("line")), as_text(entry.get("side")).lower()
    place = locate(subject, quote, line, side) or locate(subject, mask(quote), line, side)
    if place is None:
        return Dropped("unquoted", subject.path, title, severity, detail, _prose(quote))

    code = (subject.old_lines if place.side == "old" else subject.new_lines)[slice(*place.span)]
    fix = mask(as_text(entry.get("fix")))
    fix = fix if code[0].lstrip().startswith("```") else unfenced(fix)
    advice = _prose(entry.get("suggestion"))
    if fix and (MASK.decode() in fix or not _replaceable(subject, place, code)):
        fix, advice = "", fix
    elif fix and (indent := _indent(code[0])) and not _indent(unfenced(quote)) and not _indent(fix):
        # The model left out the indentation. It can be restored for one line, but not for several.
        fix, advice = ("", fix) if "\n" in fix.strip() else (indent + fix, advice)
    detail = "\n\n".join(filter(None, (detail, advice)))
    claim = Claim("ai", rule, severity, title, detail, fix or None, _command(entry.get("command")))
    return Found(subject.path, Match(claim, place.span, place.side), "\n".join(code))


def _subject(path: str, subjects: Mapping[str, Subject], root: str) -> Subject | None:
    tidy = posixpath.normpath(path.strip())
    spellings = [path, tidy, tidy.removeprefix(f"{root}/") if root else tidy, re.sub("^[ab]/", "", tidy)]
    named = next((subjects[spelling] for spelling in spellings if spelling in subjects), None)
    return named or next((subject for subject in subjects.values() if subject.old_path in spellings), None)


def _replaceable(subject: Subject, place: QuoteLocation, code: Sequence[str]) -> bool:
    """A fix replaces whole lines, so one that was written for part of a line or for masked text would lose code."""
    real = [readable(line) for line in split_lines(subject.new)[slice(*place.span)]]
    return place.side == "new" and place.whole_lines and real == code


def _indent(code: str) -> str:
    return code[: len(code) - len(code.lstrip(" \t"))]


def _line(value: object) -> int | None:
    number = re.match(r"\d{1,9}", str(value))
    return int(number[0]) - 1 if number else None


def _command(value: object) -> tuple[str, ...]:
    # Only a list of arguments counts as a command, because no text is ever given to a shell.
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        return tuple(map(_prose, value))
    return ()


def _prose(value: object) -> str:
    return mask(as_text(value)).strip()
