"""What reviewers are told to look for. It comes from the baseline, so that a change cannot rewrite its own rubric."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from review_lsp.core.actors import Actor
from review_lsp.core.changes.versions import FILE, Version
from review_lsp.core.checks import criteria, examples
from review_lsp.core.checks.criteria import BUILT_IN, GUIDELINES, HOMES, Criterion
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.paths import within
from review_lsp.core.secrets import mask
from review_lsp.git import writing
from review_lsp.review.listing.changes import whole_side
from review_lsp.review.state.review import Review

_PLACES = (GUIDELINES, *(f"{home}/criteria" for home in HOMES))


class Rubric(NamedTuple):
    criteria: list[Criterion]  # the repository's
    guidance: str  # added to each criterion
    notices: list[str]  # about files that their author may believe to be in use

    def choose(self, names: Sequence[str], *, built_in: bool = False) -> list[Criterion]:
        if names:
            return criteria.choose([*self.criteria, BUILT_IN], names)
        return [*self.criteria, BUILT_IN] if built_in or not self.criteria else self.criteria


def read_rubric(review: Review, extra: str = "", *, accepted: bool = True) -> Rubric:
    """Unless `accepted`, as the files are now: for the person who is writing them."""
    before, now = (_files(whole_side(review.trusted, _PLACES, baseline=baseline)) for baseline in (True, False))
    files = before if accepted else now
    found: dict[str, Criterion] = {}
    for path, data in files.items():
        if (name := criteria.name_of(path)) and name not in found:
            found[name] = criteria.parse(path, data)
    texts = (criteria.prose(GUIDELINES, files.get(GUIDELINES, b"")), review.config.check.instructions, extra)
    guidance = mask("\n\n".join(text.strip() for text in texts if text.strip()))
    return Rubric(list(found.values()), guidance, list(_unused(review.trusted, before, now)))


def _unused(review: Review, before: dict[str, bytes], now: dict[str, bytes]) -> Iterator[str]:
    if waiting := sorted(path for path in before | now if before.get(path) != now.get(path)):
        yield _("Changes to {files} are not used until you accept them.").format(files=", ".join(waiting))
    for place in _PLACES:
        if os.path.lexists(review.repository.absolute(place)) and not any(within(p, [place]) for p in before | now):
            yield _("Nothing in {path} is used: git ignores it, or this scope does not hold it.").format(path=place)


def _files(versions: Iterable[tuple[str, Version]]) -> dict[str, bytes]:
    files = {}
    for path, version in versions:
        if criteria.is_rubric(path):
            if version.large or not version.is_file:
                raise ReviewError(
                    _("{path} is a link, or far too large.").format(path=path), hint=_("Put the text itself there.")
                )
            files[path] = version.text
    return files


def scaffold(review: Review, actor: Actor) -> list[str]:
    """Write an example criterion with its fixtures. Returns the files written; those that exist are left alone."""
    actor.require_person()
    missing = [path for path in examples.FILES if review.files.read(path) is None]
    for path in missing:
        writing.create(review.files, path, Version(FILE, examples.FILES[path].encode()))
    return missing
