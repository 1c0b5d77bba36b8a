"""Pairing files that vanished with files that appeared."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from review_lsp.core.changes.versions import SUBMODULE, Version

SIMILAR = 0.5  # git's threshold
COMMON = 20  # a line in more files than this says nothing, and would make the search quadratic


def find_renames(gone: Mapping[str, Version], came: Mapping[str, Version]) -> dict[str, str]:
    """Each new path that is a renamed file, and its old path."""
    if not gone or not came:
        return {}
    renames: dict[str, str] = {}
    for by_name in (True, False):  # among identical files, those that kept their name pair first
        taken = set(renames.values())
        twins: dict[tuple[bool, str, str], list[str]] = defaultdict(list)
        for path, version in reversed(list(gone.items())):
            if (version.data or version.large) and version.mode != SUBMODULE and path not in taken:
                twins[version.is_file, version.digest, _name(path) * by_name].append(path)
        for path, version in came.items():
            if path not in renames and (found := twins.get((version.is_file, version.digest, _name(path) * by_name))):
                renames[path] = found.pop()

    taken = set(renames.values())
    old = {path: _lines(version) for path, version in gone.items() if path not in taken and version.is_text}
    new = {path: _lines(version) for path, version in came.items() if old and path not in renames and version.is_text}
    for *_rank, old_path, path in sorted(_similar(old, new), reverse=True):
        if path not in renames and old_path not in taken:
            renames[path] = old_path
            taken.add(old_path)
    return renames


def _similar(old: dict[str, set[bytes]], new: dict[str, set[bytes]]) -> list[tuple[float, bool, str, str]]:
    holders: dict[bytes, list[str]] = defaultdict(list)
    for path, lines in old.items():
        for line in lines:
            holders[line].append(path)
    pairs = []
    for path, lines in new.items():
        votes = Counter(
            holder for line in lines & holders.keys() if len(holders[line]) <= COMMON for holder in holders[line]
        )
        for old_path, _votes in votes.most_common(3):
            score = _weight(lines & old[old_path]) / max(_weight(lines), _weight(old[old_path]))
            if score >= SIMILAR:
                pairs.append((score, _name(old_path) == _name(path), old_path, path))
    return pairs


def _lines(version: Version) -> set[bytes]:
    return set(version.text.splitlines()) - {b""}


def _weight(lines: set[bytes]) -> int:
    return sum(map(len, lines))


def _name(path: str) -> str:
    return path.rpartition("/")[2]
