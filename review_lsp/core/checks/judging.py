"""Scoring a criterion on a fixture. The judging model only labels the findings, and the scores are computed here."""

import re
from typing import Literal

import msgspec
from msgspec import Struct

from review_lsp.core.checks.replies import Unreadable, essence

PASS_MARK = 0.8
_VERDICT = re.compile(r'("verdict": ")([\w ]+)')


class Expectation(Struct, frozen=True):
    expected: str
    found_by: int | None  # a finding's number, from 1


class Label(Struct, frozen=True):
    finding: int
    verdict: Literal["correct", "wrong_severity", "wrong", "out_of_scope"]
    reason: str = ""


class Judgement(Struct, frozen=True):
    expectations: tuple[Expectation, ...]
    labels: tuple[Label, ...]

    @property
    def scores(self) -> dict[str, float]:
        return {
            "recall": _share([each.found_by is not None for each in self.expectations]),
            "precision": _share([label.verdict == "correct" for label in self.labels]),
            "scope_compliance": _share([label.verdict != "out_of_scope" for label in self.labels]),
        }

    @property
    def passed(self) -> bool:
        return min(self.scores.values()) >= PASS_MARK


def read_judgement(reply: str, findings: int) -> Judgement:
    """This is stricter than reading findings, because a missing label would raise a score."""
    tidy = _VERDICT.sub(lambda found: found[1] + found[2].lower().replace(" ", "_"), essence(reply, "expectations"))
    try:
        judgement = msgspec.json.decode(tidy, type=Judgement, strict=False)
    except msgspec.DecodeError as error:
        raise Unreadable(str(error)) from None
    numbers = range(1, findings + 1)
    if sorted(label.finding for label in judgement.labels) != list(numbers):
        raise Unreadable(f"each of the {findings} findings needs exactly one label")
    if any(each.found_by is not None and each.found_by not in numbers for each in judgement.expectations):
        raise Unreadable('a "found_by" names no finding')
    return judgement


def _share(outcomes: list[bool]) -> float:
    return sum(outcomes) / len(outcomes) if outcomes else 1.0
