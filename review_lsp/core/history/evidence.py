"""The decision: a commit leaves the review only on evidence."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from msgspec import Struct

from review_lsp.core.changes.diff import diff_with_lines
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.core.history.reflogs import Origin, Parents, descendants
from review_lsp.core.history.reverting import DISTINCTIVE

Leaves = Literal["accepted", "older", "fetched", "trunk", "plain-merge"]
Stays = Literal["unreviewed", "copy", "local", "unknown"]
_STAYS = ("unreviewed", "copy", "local", "unknown")


class Decision(Struct, frozen=True, array_like=True):
    commit: str
    reason: Leaves | Stays
    paths: tuple[str, ...] = ()  # if given, only the commit's changes to these files stay

    @property
    def stays(self) -> bool:
        return self.reason in _STAYS


class Evidence(NamedTuple):
    for_branch: bool  # a branch's review leaves the trunk's commits to the trunk's review
    accepted: Collection[str]
    older: Collection[str]  # than the review
    unreviewed: Collection[str]  # held as work by this review or, unless `for_branch`, by any
    origins: Mapping[str, Origin]
    copies: Mapping[str, tuple[str, ...]]  # the files in which a commit repeats unreviewed work, as a squash does
    merges: Mapping[str, tuple[str, ...]]  # the files in which a merge differs from the automatic result


def decide(commit: str, evidence: Evidence) -> Decision:
    if commit in evidence.accepted:
        return Decision(commit, "accepted")
    if commit in evidence.older:
        return Decision(commit, "older")
    origin = evidence.origins.get(commit, "unknown")
    reason: Stays
    if commit in evidence.unreviewed:
        reason = "unreviewed"
    elif origin != "fetched" and not evidence.for_branch:
        reason = origin
    elif commit in evidence.copies:
        return Decision(commit, "copy", evidence.copies[commit])
    else:
        return Decision(commit, "trunk" if evidence.for_branch else "fetched")
    if evidence.merges.get(commit) == ():
        return Decision(commit, "plain-merge")
    return Decision(commit, reason, evidence.merges.get(commit, ()))


def last_clean(parents: Parents, start: str, staying: Collection[str]) -> str:
    """The newest commit that builds on `start` and on none of those that stay, or else `start`."""
    later = descendants(parents, [start]) if start else set(parents)
    clean = later - descendants(parents, staying)
    return next((commit for commit in reversed(list(parents)) if commit in clean), start)


def changed_lines(old: Version | None, new: Version | None) -> Counter[bytes]:
    """What identifies a change to a file, wherever it is applied: its added lines, or else its removed ones."""
    added, removed = Counter[bytes](), Counter[bytes]()
    for _old, _new, gone, came in diff_with_lines(text_of(old), text_of(new)):
        added.update(b"+" + line.strip() for line in came.splitlines())
        removed.update(b"-" + line.strip() for line in gone.splitlines())
    return added or removed or Counter([f"{new.mode} {new.digest}".encode() if new else b"deleted"])


def new_lines(old: Version | None, new: Version | None) -> set[bytes]:
    """The distinctive lines that `new` has and `old` lacks, without their indentation."""
    before, after = ({line.strip() for line in text_of(version).splitlines()} for version in (old, new))
    return {line for line in after - before if len(line) >= DISTINCTIVE}


def repeats(change: Counter[bytes], work: Counter[bytes]) -> bool:
    """Whether `change` holds all of `work`, or consists mostly of it. Both come from `changed_lines`."""
    shared = change & work
    return shared == work or 2 * _length(shared) >= _length(change)


def _length(lines: Counter[bytes]) -> int:
    return sum(len(line) * count for line, count in lines.items())
