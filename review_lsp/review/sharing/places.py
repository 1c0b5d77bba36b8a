"""Telling another clone where an anchor is, without sending the file that it is in."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache, cached_property

from review_lsp.core import anchors
from review_lsp.core.changes.versions import Version, text_of
from review_lsp.core.errors import ReviewError
from review_lsp.core.remarks.comments import Anchor
from review_lsp.core.secrets import mask, unguessable
from review_lsp.core.sharing.records import EXCERPT_LINES, EXCERPT_WIDTH, Place, Site, is_valid_path
from review_lsp.core.text import Span, count_lines
from review_lsp.git import sharing
from review_lsp.git.sharing import Remote
from review_lsp.review.listing.masking import local_values
from review_lsp.review.remarks.anchoring import anchor_on_excerpt, excerpt
from review_lsp.review.state.review import Review
from review_lsp.store import received, texts


class OutgoingPlaces:
    def __init__(self, review: Review, remote: Remote) -> None:
        self._review = review
        self._remote = remote
        self._published: dict[str, list[Version | None]] = {}
        self._origin_id = cache(lambda names, origin: self.blob_id(names, texts.recent(review.store, origin)))

    @cached_property
    def secret_values(self) -> frozenset[bytes]:
        return local_values(self._review)

    @cached_property
    def _commits(self) -> list[str]:
        """What the remote has of the new side, and of the old one."""
        review = self._review
        tips = (review.head.commit, review.sides.base.commit)
        return [sharing.last_published(review.repository, self._remote, tip) for tip in tips]

    def load(self, paths: Collection[str]) -> None:
        """Read the remote's versions of these files, all at once."""
        if missing := [path for path in paths if path not in self._published]:
            self._review.sides.attributes(missing)
            sides = [self._review.sides.versions(commit, missing) if commit else {} for commit in self._commits]
            self._published |= {path: [side.get(path) for side in sides] for path in missing}

    def blob_id(self, names: tuple[str, ...], text: bytes) -> str | None:
        """None if the id would let a reader test guesses of a secret that the remote does not have."""
        self.load(names[:1])
        for version in self._published[names[0]]:
            if version and version.is_text and version.data == text:
                return version.oid
        return sharing.blob_id(text, self._review.sides.base.commit) if unguessable(text, names) == text else None

    def describe(self, anchor: Anchor, *, with_excerpt: bool = True) -> Place | None:
        if not is_valid_path(anchor.path):
            return None
        own = self._origin_id(anchor.names, anchor.origin)
        sites = [_site(own, anchor.span)] if own else []
        # The same lines in the remote's version, for a reader who lacks the text that the author saw.
        newer, older = self._published[anchor.path]
        published = newer if anchor.side == "new" else older
        if published and published.is_text and published.oid != own:
            if anchor.span is None:
                sites.append(Site(published.oid))
            else:
                origin = texts.recent(self._review.store, anchor.origin)
                (placed,) = anchors.place(anchor.path, origin, [anchor.span], published.data, list)
                if placed.state == "exact":
                    sites.append(_site(published.oid, placed.location.span))
        is_filtered = self._review.sides.attributes([anchor.path])[anchor.path].filtered  # perhaps to encrypt it
        lines = excerpt(self._review, anchor)[:EXCERPT_LINES] if with_excerpt and not is_filtered else []
        if self.secret_values:
            lines = [mask(line, self.secret_values) for line in lines]
        return Place(anchor.path, anchor.side, tuple(sites), tuple(line[:EXCERPT_WIDTH] for line in lines))


def _site(blob: str, span: Span | None) -> Site:
    return Site(blob, span.start + 1, max(span.end, span.start + 1)) if span else Site(blob)


class IncomingPlaces:
    def __init__(self, review: Review, places: Iterable[Place]) -> None:
        """Looks for the texts that these places name, in git and in the working tree."""
        self._review = review
        paths = {site.blob: place.path for place in places for site in place.sites}
        self._texts = _find_texts(review, paths) if paths else {}
        self._stored = cache(lambda blob: (texts.put(review.store, self._texts[blob]), count_lines(self._texts[blob])))

    def on_known_text(self, place: Place) -> Anchor | None:
        """Call this and `anchor` in the one transaction that stores the anchors."""
        for site in place.sites:
            if site.blob in self._texts:
                origin, count = self._stored(site.blob)
                span = Span(site.line - 1, site.end_line or site.line) if site.line else None
                if span is None or span.start < span.end <= count:
                    return Anchor(place.path, origin, span, place.side, self._review.sides.base.commit)
        return None

    def anchor(self, place: Place) -> Anchor:
        lines = "\n".join(map(received.readable, place.excerpt)).split("\n") if place.excerpt else []
        return self.on_known_text(place) or anchor_on_excerpt(self._review, place.path, lines, place.side)

    def awaited(self, place: Place) -> str | None:
        """The text that the author saw, if this repository does not have it yet."""
        return next((site.blob for site in place.sites[:1] if site.blob not in self._texts), None)


def _find_texts(review: Review, paths: Mapping[str, str]) -> dict[str, bytes]:
    """`paths` has each blob's. Behind a filter a blob is not the file, so only checked-out versions serve there."""
    sides, names = review.sides, set(paths.values())
    commits = filter(None, (review.head.commit, sides.base.commit))
    known = [version for commit in commits for version in sides.versions(commit, names).values()]
    found = {version.oid: version.data for version in known if version and version.oid in paths and version.is_text}
    attributes = sides.attributes(names)
    plain = [blob for blob, path in paths.items() if blob not in found and not attributes[path].filtered]
    found |= sharing.read_texts(review.repository, plain)
    for path in {path for blob, path in paths.items() if blob not in found}:
        with suppress(ReviewError):  # the file cannot be read
            text = text_of(sides.current([path])[path])
            found[sharing.blob_id(text, sides.base.commit)] = text
    return found
