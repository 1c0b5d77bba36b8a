"""Running the rules on today's hunks. Results are cached by the content that they were computed from."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct, msgpack

from review_lsp.core import globs
from review_lsp.core.changes.diff import Edit, diff
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.merge import follow
from review_lsp.core.changes.versions import text_of
from review_lsp.core.language import language
from review_lsp.core.lru import LruCache
from review_lsp.core.remarks.findings import Match, Side
from review_lsp.core.rules import scan
from review_lsp.core.rules.custom import FOLDER, CustomRule, custom_matches, is_rule_file, read_rules
from review_lsp.core.secrets import unguessable, values_of
from review_lsp.core.text import Span, digest, split_lines
from review_lsp.git import trees
from review_lsp.review.remarks.across_files import Moved, matches_across_files, moves_between_files
from review_lsp.review.remarks.claims import finding_id, without_values
from review_lsp.review.state.review import Review

_baseline_lines = lru_cache(maxsize=4)(split_lines)  # the same at every keystroke
_STALE, _REMOVED = "stale-reference", "public-name-removed"  # the first says all that the second would


class Scanned(Struct, frozen=True, array_like=True):
    id: str
    path: str
    match: Match
    shown_at: Span  # in the current text
    text: bytes  # what it matched


class _Listed(NamedTuple):
    """What the last listing of the review learnt about one file from the others."""

    inputs: object
    found: list[Scanned]
    only_moved: frozenset[str]  # the ids of findings on code that came from another file, or went to one


_listed = LruCache[tuple[str, int, str], _Listed](20_000)


def scan_files(review: Review, changes: Sequence[FileChange]) -> list[Scanned]:
    """Quick enough for a keystroke: no other file is read, and what the last listing found in them stands."""
    scanner = _Scanner(review, changes)
    found = []
    for path, alone in scanner.alone().items():
        listed = _listed.get((review.repository.root, review.id, path))
        if listed and listed.inputs == scanner.inputs[path]:
            found += listed.found
        else:
            found += [each for each in alone if not listed or each.id not in listed.only_moved]
    return found


def scan_review(review: Review, changes: Sequence[FileChange]) -> list[Scanned]:
    """With the rules that compare files."""
    scanner = _Scanner(review, changes)
    alone = scanner.alone()
    across = matches_across_files(review, changes)
    matches = {path: [each.match for each in found] + across.get(path, []) for path, found in alone.items()}
    matches = {path: found for path, found in matches.items() if found}
    moves = moves_between_files(review, changes, matches) if matches else []
    together = scanner.together(across, moves)
    for path, found in alone.items():
        key = review.repository.root, review.id, path
        if path in together or _listed.get(key):
            now = together.get(path, found)
            only_moved = frozenset({each.id for each in found} - {each.id for each in now})
            _listed.put(key, _Listed(scanner.inputs[path], now, only_moved), 1)
    return [each for found in (alone | together).values() for each in found]


def custom_rules(review: Review) -> list[CustomRule]:
    """The repository's own, as last accepted: a change cannot rewrite the rules that it is reviewed by."""
    trusted = review.trusted
    base = trusted.sides.base

    def committed() -> list[str]:
        return trees.every_path(review.repository, base.commit, [FOLDER])

    paths = (
        committed() if base.commit == trees.INDEX else review.cache.get("rule files", base.commit, list[str], committed)
    )
    paths = sorted(filter(is_rule_file, {*paths, *base.held, *trusted.baselines.accepted_paths(is_rule_file)}))
    texts = {path: text_of(pair.baseline) for path, pair in trusted.baselines.pairs(paths).items()} if paths else {}
    inputs = {path: digest(text) for path, text in texts.items()}
    read = review.cache.get_many("rule file", inputs, list[CustomRule], lambda path: read_rules(path, texts[path]))
    return [rule for rules in read.values() for rule in rules]


class _Scanner:
    def __init__(self, review: Review, changes: Sequence[FileChange]) -> None:
        self._cache = review.cache
        self._switches = review.config.rules
        self._custom = custom_rules(review) if changes else []
        self._changes = {change.path: change for change in changes}
        settings = digest(msgpack.encode((self._switches, self._custom, language()), order="deterministic"))
        self.inputs = {change.path: (change.digest, settings) for change in changes}

    def alone(self) -> dict[str, list[Scanned]]:
        """What can be said of each file by itself."""

        def compute(path: str) -> list[Scanned]:
            return self._named(self._changes[path], self._matches(self._changes[path], {}))

        return self._cache.get_many("findings", self.inputs, list[Scanned], compute)

    def together(self, across: Mapping[str, list[Match]], moves: Sequence[Moved]) -> dict[str, list[Scanned]]:
        """Anew for the files that have matches `across` files, or that code left or came to."""
        routes = defaultdict(list)
        for move in moves:
            routes[move.source].append(move)
            routes[move.path].append(move)

        def compute(path: str) -> list[Scanned]:
            moved: dict[Side, list[Span]] = {
                "old": [move.old for move in routes[path] if move.source == path],
                "new": [move.new for move in routes[path] if move.path == path],
            }
            matches = self._matches(self._changes[path], moved)
            matches += [match for move in routes[path] for match in self._edits_within(move, path)]
            stale = {(each.side, each.span.start) for each in across.get(path, ()) if each.claim.rule == _STALE}
            matches = [m for m in matches if m.claim.rule != _REMOVED or (m.side, m.span.start) not in stale]
            for match in across.get(path, ()):
                if match.claim.rule != "near-copy" or not any(span.touches(match.span) for span in moved["new"]):
                    matches.append(match)
            return self._named(self._changes[path], matches)

        inputs = {
            path: (
                self.inputs[path],
                across.get(path),
                [(move, self.inputs[move.source], self.inputs[move.path]) for move in routes[path]],
            )
            for path in {*across, *routes}
        }
        return self._cache.get_many("findings across files", inputs, list[Scanned], compute)

    def _matches(self, change: FileChange, moved: Mapping[Side, Sequence[Span]]) -> list[Match]:
        # A generated file's style is nobody's choice: it gets only the rules for any text, such as those for secrets.
        generated = [Edit(hunk.old, hunk.new) for hunk in change.hunks if hunk.kind == "generated"]
        if not (edits := generated or _with_outputs(change, change.edits)):
            return []
        path = "" if generated else change.path
        return self._scan(path, text_of(change.old), text_of(change.new), edits, moved)

    def _scan(
        self, path: str, old: bytes, new: bytes, edits: Sequence[Edit], moved: Mapping[Side, Sequence[Span]]
    ) -> list[Match]:
        matches = scan(path, _baseline_lines(old), split_lines(new), edits, moved)
        return [*matches, *custom_matches(self._custom, path, (old, new), edits, moved)]

    def _edits_within(self, move: Moved, path: str) -> Iterable[Match]:
        """Those at the end of the move that is in `path`."""
        old, new = text_of(self._changes[move.source].old), text_of(self._changes[move.path].new)
        before, after = b"".join(_baseline_lines(old)[slice(*move.old)]), b"".join(split_lines(new)[slice(*move.new)])
        edits = [
            Edit(_shifted(edit.old, move.old.start), _shifted(edit.new, move.new.start))
            for edit in diff(before, after, join=1)
        ]
        ends = {"old": move.source, "new": move.path}
        return (
            [match for match in self._scan(move.path, old, new, edits, {}) if ends[match.side] == path] if edits else []
        )

    def _named(self, change: FileChange, matches: Sequence[Match]) -> list[Scanned]:
        """Those that are not switched off, with their ids."""
        if not matches:
            return []
        lines = {"old": _baseline_lines(text_of(change.old)), "new": split_lines(text_of(change.new))}
        edits = [Edit(hunk.old, hunk.new) for hunk in change.hunks if hunk.kind in ("text", "generated")]
        edits = _with_outputs(change, edits)
        values = values_of(change.names, text_of(change.old), text_of(change.new))
        found, twins = [], Counter[tuple[str, bytes]]()
        for claim, span, side in ((match.claim, match.span, match.side) for match in matches):
            ignored = (self._switches.ignore.get(key, ()) for key in (claim.rule, "*"))
            if claim.rule in self._switches.off or any(globs.matches(change.path, each) for each in ignored):
                continue
            text = b"".join(lines[side][slice(*span)])
            twins[claim.rule, text] += 1
            key = finding_id(f"{change.path}\0{claim.rule}\0{twins[claim.rule, text]}", unguessable(text, change.names))
            match = Match(without_values(claim, change.names, values), span, side)
            found.append(Scanned(key, change.path, match, follow(edits, span) if side == "old" else span, text))
        return found


def _with_outputs(change: FileChange, edits: list[Edit]) -> list[Edit]:
    """A notebook's outputs are folded, but they may have printed a secret."""
    return sorted(edits + change.output_edits) if any(hunk.kind == "outputs" for hunk in change.hunks) else edits


def _shifted(span: Span, lines: int) -> Span:
    return Span(span.start + lines, span.end + lines)
