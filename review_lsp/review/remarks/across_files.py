"""What the rules need to know of other files: who uses a definition, where its like is, and where it moved."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from msgspec import msgpack

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import Version, identity, text_of
from review_lsp.core.language import language
from review_lsp.core.remarks.findings import Match, Side
from review_lsp.core.rules.code import grammar_of
from review_lsp.core.rules.copies import near_copies, new_functions, telling_words
from review_lsp.core.rules.definitions import Definition, Survey, may_change_definitions, survey
from review_lsp.core.rules.files import is_aside, kinds_of
from review_lsp.core.rules.references import SourceFile, names_in, stale_references
from review_lsp.core.text import Span, digest
from review_lsp.git.search import find_words
from review_lsp.git.trees import INDEX
from review_lsp.review.state.review import Review

MOST_SURVEYED = 50  # changed files whose definitions are compared
MOST_READ = 200  # other files
_MOST_FUNCTIONS = 40  # new ones whose original is looked for
_MOST_NAMES = 200
_ORIGINALS = 3  # files in which one function's original is looked for


class Moved(NamedTuple):
    source: str
    old: Span
    path: str
    new: Span


def moves_between_files(
    review: Review, changes: Sequence[FileChange], matches: Mapping[str, Sequence[Match]]
) -> list[Moved]:
    """Those that may explain `matches`.

    Not between tests and the program: a test there would not run, and a test's shortcut would be a fault.
    """

    def compute() -> list[Moved]:
        if not (paths := _may_have_moved(changes, matches)):
            return []
        from review_lsp.review.listing.groups import list_groups

        places = list_groups(review, [change for change in changes if change.path in paths]).moves
        moves = [Moved(each.source, each.old, each.path, each.new) for each in places if each.source != each.path]
        return [move for move in moves if is_aside(move.source) == is_aside(move.path)]

    return review.cache.get(
        "moves between files", ([change.digest for change in changes], matches), list[Moved], compute
    )


def _may_have_moved(changes: Sequence[FileChange], matches: Mapping[str, Sequence[Match]]) -> set[str]:
    """Grouping is slow, so it gets only the files that lost a matched line which another gained, or the reverse."""
    sources = [change for change in changes if grammar_of(change.path)]
    matched: dict[Side, dict[bytes, set[str]]] = {"old": defaultdict(set), "new": defaultdict(set)}
    for change in sources:
        for match in matches.get(change.path, ()):
            matched[match.side][_first_line(change, match).strip()].add(change.path)
    paths = set()
    for change in sources:
        added, removed = b"".join(h.added for h in change.hunks), b"".join(h.removed for h in change.hunks)
        for holders, text in ((matched["old"], added), (matched["new"], removed)):
            for line in holders.keys() & map(bytes.strip, text.split(b"\n")):
                if holders[line] != {change.path}:
                    paths.update([change.path, *holders[line]])
    return paths


def _first_line(change: FileChange, match: Match) -> bytes:
    """Of those of its lines that changed."""
    for hunk in change.hunks:
        span, text = (hunk.old, hunk.removed) if match.side == "old" else (hunk.new, hunk.added)
        if text and span.start < match.span.end and match.span.start < span.end:
            return text.split(b"\n")[min(max(match.span.start - span.start, 0), text.count(b"\n"))]
    return b"\0"  # no line of source


def matches_across_files(review: Review, changes: Sequence[FileChange]) -> dict[str, list[Match]]:
    by_path = {change.path: change for change in changes if _is_edited_source(change)}
    if not (surveys := _surveys(review, by_path)):
        return {}
    names = {path: {each.name for each in (*found.gone, *found.altered)} for path, found in surveys.items()}
    searched = sorted(set().union(*names.values()))[:_MOST_NAMES]
    added = [(path, each) for path, found in surveys.items() if not is_aside(path) for each in new_functions(found)]
    added = added[:_MOST_FUNCTIONS]
    holders = _holders(review, {*searched, *(word for _path, each in added for word in telling_words(each))})
    gainers = _gainers(review, by_path, searched)
    homes = {(path, function): _likely_homes(path, function, holders) for path, function in added}
    related = {path: {path}.union(*(holders.get(name, ()) for name in names[path])) for path in surveys}
    for path in surveys:
        related[path].update(gainers if names[path] else ())
    versions = _versions(review, by_path, set().union(*related.values(), *homes.values()), near=surveys)

    @cache
    def source(path: str) -> SourceFile:
        changed = [edit.new for edit in by_path[path].edits] if path in by_path else ()
        return SourceFile(path, text_of(versions[path]), changed)

    related = _concerned(review, surveys, related, versions, source)
    for (path, _function), paths in homes.items():
        related[path].update(versions.keys() & paths)

    def compute(path: str) -> list[Match]:
        own = {each: source(each) for each in sorted(related[path])}
        matches = list(stale_references(path, surveys[path], own))
        for function in (function for holder, function in added if holder == path):
            existing = [
                (home, each)
                for home in homes[path, function]
                if home in own
                for each in own[home].definitions
                if each not in surveys.get(home, Survey()).added
            ]
            matches += near_copies([function], existing)
        return matches

    # For each file, so that an edit has only the files that it concerns worked out again.
    inputs = {
        path: (by_path[path].digest, [(each, identity(versions[each])) for each in sorted(paths)], language())
        for path, paths in related.items()
    }
    found = review.cache.get_many("matches across files", inputs, list[Match], compute)
    return {path: matches for path, matches in found.items() if matches}


def _concerned(
    review: Review,
    surveys: Mapping[str, Survey],
    related: Mapping[str, set[str]],
    versions: Mapping[str, Version],
    source: Callable[[str], SourceFile],
) -> dict[str, set[str]]:
    """Of the files `related` to each surveyed one: itself, and those that may use or define what it lost or altered."""
    keys = {path: sorted(each.key for each in (*found.gone, *found.altered)) for path, found in surveys.items()}
    asked = {file: [path for path in surveys if file in related[path]] for file in versions}
    all_keys = digest(msgpack.encode(keys))

    def compute(file: str) -> list[str]:
        return [path for path in asked[file] if path == file or source(file).may_concern(path, keys[path])]

    inputs = {file: (file, identity(version), asked[file], all_keys) for file, version in versions.items()}
    concerned: dict[str, set[str]] = {path: set() for path in surveys}
    for file, paths in review.cache.get_many("concerned by definitions", inputs, list[str], compute).items():
        for path in paths:
            concerned[path].add(file)
    return concerned


def _versions(
    review: Review, changes: Mapping[str, FileChange], paths: set[str], near: Collection[str]
) -> dict[str, Version]:
    """If there are too many unchanged files to read, those in the folders of the files `near` come first."""
    folders = {path.rpartition("/")[0] for path in near}
    others = sorted(sorted(paths - changes.keys()), key=lambda path: path.rpartition("/")[0] not in folders)
    versions = review.sides.current(others[:MOST_READ]) | {path: changes[path].new for path in paths & changes.keys()}
    return {path: version for path, version in versions.items() if version}


def _is_edited_source(change: FileChange) -> bool:
    return bool(grammar_of(change.path)) and any(hunk.kind == "text" for hunk in change.hunks)


def _gainers(review: Review, changes: Mapping[str, FileChange], names: Sequence[str]) -> set[str]:
    """The files that may hold one of the names now, though they did not in the base."""
    if not names:
        return set()
    wanted = {name.encode() for name in names}
    added = {path: b"".join(hunk.added for hunk in change.hunks) for path, change in changes.items()}
    changed = {path for path, text in added.items() if not wanted.isdisjoint(names_in(text))}
    return changed.union(review.baselines.accepted_paths(lambda path: bool(grammar_of(path))))


def _surveys(review: Review, changes: Mapping[str, FileChange]) -> dict[str, Survey]:
    inputs = {path: change.digest for path, change in changes.items()}

    def texts(path: str) -> tuple[bytes, bytes]:
        return text_of(changes[path].old), text_of(changes[path].new)

    def is_candidate(path: str) -> bool:
        return may_change_definitions(*texts(path), changes[path].edits)

    paths = [path for path, wanted in review.cache.get_many("to survey", inputs, bool, is_candidate).items() if wanted]
    paths = sorted(paths, key=lambda path: (is_aside(path), changes[path].old is None, path))[:MOST_SURVEYED]
    found = review.cache.get_many("survey", {p: inputs[p] for p in paths}, Survey, lambda p: survey(p, *texts(p)))
    return {path: each for path, each in found.items() if each != Survey()}


def _holders(review: Review, words: Collection[str]) -> dict[str, list[str]]:
    """For each word, the source files that hold it in the base."""
    base = review.sides.base.commit

    def search() -> dict[str, list[str]]:
        found = find_words(review.repository, base, words) if words else {}
        return {word: [path for path in paths if grammar_of(path)] for word, paths in found.items()}

    return search() if base == INDEX else review.cache.get("words", (base, sorted(words)), dict[str, list[str]], search)


def _likely_homes(path: str, function: Definition, holders: Mapping[str, Sequence[str]]) -> list[str]:
    """Where the function's original would be: in its own file, or in those that share its rarest words."""
    scores: dict[str, float] = defaultdict(float)
    for word in telling_words(function):
        for holder in holders.get(word, ()):
            if holder != path and kinds_of(holder)[0] == kinds_of(path)[0] and not is_aside(holder):
                scores[holder] += 1 / len(holders[word])
    ranked = sorted(scores, key=lambda each: (-scores[each], posixpath.dirname(each) != posixpath.dirname(path)))
    return [path, *ranked[:_ORIGINALS]]
