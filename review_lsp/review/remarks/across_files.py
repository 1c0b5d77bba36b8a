"""What the rules need to know of other files: who uses a definition, where its like is, and where it moved."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import identity, text_of
from review_lsp.core.language import language
from review_lsp.core.remarks.findings import Match
from review_lsp.core.rules.code import grammar_of
from review_lsp.core.rules.copies import near_copies, new_functions, telling_words
from review_lsp.core.rules.definitions import Definition, Survey, may_change_definitions, survey
from review_lsp.core.rules.files import is_aside, kinds_of
from review_lsp.core.rules.references import SourceFile, names_in, stale_references
from review_lsp.core.text import Span, split_lines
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
    matched: dict[tuple[str, bytes], set[str]] = defaultdict(set)
    for change in sources:
        for side, version in (("old", change.old), ("new", change.new)):
            spans = [match.span for match in matches.get(change.path, ()) if match.side == side]
            lines = split_lines(text_of(version)) if spans else []
            for span in spans:
                matched[side, lines[span.start].strip()].add(change.path)
    paths = set()
    for change in sources:
        for hunk in change.hunks:
            for side, text in (("old", hunk.added), ("new", hunk.removed)):
                for line in text.split(b"\n"):
                    if others := matched.get((side, line.strip()), set()) - {change.path}:
                        paths.update([change.path, *others])
    return paths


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
    for (path, _function), paths in homes.items():
        related[path].update(paths)
    wanted = set().union(*related.values())
    # If there are too many to read, those in the changed files' folders come first.
    folders = set(map(posixpath.dirname, surveys))
    others = sorted(wanted - by_path.keys(), key=lambda path: (posixpath.dirname(path) not in folders, path))
    versions = review.sides.current(others[:MOST_READ]) | {path: by_path[path].new for path in wanted & by_path.keys()}
    files = {
        path: SourceFile(path, text_of(version), [edit.new for edit in by_path[path].edits] if path in by_path else ())
        for path, version in versions.items()
        if version
    }

    def compute(path: str) -> list[Match]:
        own = {each: files[each] for each in sorted(related[path] & files.keys())}
        matches = list(stale_references(path, surveys[path], own))
        for function in (function for holder, function in added if holder == path):
            existing = [
                (home, each)
                for home in homes[path, function]
                if home in files
                for each in files[home].definitions
                if each not in surveys.get(home, Survey()).added
            ]
            matches += near_copies([function], existing)
        return matches

    # For each file, so that an edit has only the files that it concerns worked out again.
    inputs = {
        path: (by_path[path].digest, [(each, identity(versions.get(each))) for each in sorted(paths)], language())
        for path, paths in related.items()
    }
    found = review.cache.get_many("matches across files", inputs, list[Match], compute)
    return {path: matches for path, matches in found.items() if matches}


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
