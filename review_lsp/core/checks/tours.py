"""A guided tour: an order in which to read the hunks, with an agent's notes."""

from collections.abc import Sequence

from msgspec import Struct

from review_lsp.core.checks.replies import Unreadable, as_text, closing_object
from review_lsp.core.secrets import mask

LONGEST_NOTE = 2000  # characters


class TourStep(Struct, frozen=True):
    title: str
    note: str
    hunks: list[str]  # their ids


class Tour(Struct, frozen=True):
    purpose: str
    steps: list[TourStep]


def read_tour(reply: str, ids: Sequence[str]) -> Tour:
    """The reply numbers the hunks as in `ids`, from 1. A hunk belongs to the first step that names it."""
    answer = closing_object(reply, "steps")
    left = {str(number): key for number, key in enumerate(ids, 1)}
    steps = []
    for step in answer["steps"]:
        if not (isinstance(step, dict) and isinstance(step.get("hunks"), list)):
            raise Unreadable('each step must be an object with a "hunks" list')
        if hunks := [left.pop(str(number)) for number in step["hunks"] if str(number) in left]:
            steps.append(TourStep(" ".join(_words(step.get("title")).split()), _words(step.get("note")), hunks))
    if not steps:
        raise Unreadable("no step names a hunk by its number")
    return Tour(_words(answer.get("purpose")), steps)


def _words(value: object) -> str:
    return mask(as_text(value)).strip()[:LONGEST_NOTE]
