"""Since I last looked: which of a file's changes are new to the person.

Showing a file records it as seen at once, so the look before that is kept too, and is what "last looked" means. A file
that stays open may be rewritten several times with nobody there: that is one look, until the person does something.
"""

import time
from collections.abc import Collection, Mapping, Sequence

from msgspec import structs

from review_lsp.core.actors import Actor
from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.merge import carry
from review_lsp.core.changes.seen import SeenFile, baseline_key, change_since
from review_lsp.core.changes.versions import FILE, Version, text_of
from review_lsp.git import blobs
from review_lsp.git.trees import TreeEntry
from review_lsp.review.state.review import Review
from review_lsp.store import batches, earlier_looks, journal, rejections, seen, texts
from review_lsp.store.earlier_looks import EarlierLook
from review_lsp.store.seen import Stamp

Look = tuple[Stamp, SeenFile]


def text_name(review: Review, change: FileChange) -> str:
    text = f"{change.new.mode} {change.new.key}" if change.new else "absent"
    return _compared(review) + text


def _compared(review: Review) -> str:
    return f"{review.scope} {review.sides.base.commit} "


def keep_earlier_looks(review: Review, actor: Actor, changes: Sequence[FileChange]) -> None:
    """Call it just before these files are recorded as seen."""
    # An open file that had no hunks may be written with nobody there, and would otherwise have no news.
    if outdated := _outdated_looks(review, changes, even_clean=actor.front_end == "lsp"):
        going_on = _going_on(review, _earlier_looks(review, outdated))
        now, printed = time.time(), actor.front_end == "cli"
        looks = {path: EarlierLook(*going_on.get(path, look), now, printed) for path, look in outdated.items()}
        with review.store.transaction(durable=False):
            earlier_looks.delete_printed(review.store, review.id)
            earlier_looks.save(review.store, review.id, looks)


def keep_first_looks(review: Review, actor: Actor, changes: Sequence[FileChange]) -> None:
    """Call it just before these files are shown as new. Those never seen then stay new while they are being read."""
    stamps = seen.stamps(review.store, review.id, "seen", [change.path for change in changes])
    now = time.time()
    looks = {
        change.path: EarlierLook(
            Stamp(text_name(review, change), baseline_key(change), 0), SeenFile.of(change, []), now, False
        )
        for change in changes
        if change.path not in stamps
    }
    if looks and actor.front_end != "cli" and not actor.is_agent:
        earlier_looks.save(review.store, review.id, looks)


def catch_up(review: Review, actor: Actor, changes: Sequence[FileChange]) -> None:
    """From now on, only what was not shown yet counts as new in these files."""
    actor.require_person()
    earlier_looks.delete(review.store, review.id, [change.path for change in changes])


def since_last_look(review: Review, changes: Sequence[FileChange]) -> dict[str, FileChange]:
    """By path, for the files that changed after the person saw them: the change from that text to the current one."""
    outdated = _outdated_looks(review, changes)
    earlier = _earlier_looks(review, [change.path for change in changes])
    # What was printed before stays new only until there is something newer.
    looks = {path: (look.stamp, look.file) for path, look in earlier.items() if not (look.printed and outdated)}
    return _changes_since(review, changes, looks | outdated | _going_on(review, earlier))


def not_shown_yet(review: Review, changes: Sequence[FileChange]) -> dict[str, FileChange]:
    """Like `since_last_look`, from the very last text that was shown."""
    return _changes_since(review, changes, _outdated_looks(review, changes))


def _outdated_looks(review: Review, changes: Sequence[FileChange], *, even_clean: bool = False) -> dict[str, Look]:
    """The records of the files that have gained a hunk since. What the person types is not news to them."""
    stamps = seen.stamps(review.store, review.id, "seen", [change.path for change in changes])
    others = {c.path: c for c in changes if c.path in stamps and stamps[c.path].text != text_name(review, c)}
    typed = review.editor.unsaved().keys() if others and review.editor else ()
    looks = seen.load(review.store, review.id, "seen", others.keys() - typed) if others else {}
    return {
        path: (stamp, file)
        for path, (stamp, file) in looks.items()
        if (file.hunks or even_clean) and len(file.unchanged(others[path])) < len(others[path].hunks)
    }


def _earlier_looks(review: Review, paths: Collection[str]) -> dict[str, EarlierLook]:
    """Sending a batch ends them all: the person has read that round."""
    looks = earlier_looks.load(review.store, review.id, paths)
    batch = batches.last_sent(review.store, review.id) if looks else None
    return {path: look for path, look in looks.items() if batch is None or look.replaced > batch.created}


def _going_on(review: Review, earlier: Mapping[str, EarlierLook]) -> dict[str, Look]:
    """The looks in an open view, since whose last change the person has done nothing."""
    latest = journal.latest(review.store, review.id, 1) if earlier else []
    acted = latest[0].time if latest else 0
    return {
        path: (look.stamp, look.file) for path, look in earlier.items() if not look.printed and look.replaced > acted
    }


def _changes_since(review: Review, changes: Sequence[FileChange], looks: Mapping[str, Look]) -> dict[str, FileChange]:
    rejected = rejections.by_path(review.store, review.id) if looks else {}
    found = {}
    for change in changes:
        if change.path in looks:
            stamp, file = looks[change.path]
            # What was rejected after the look, and is there again, was written anew.
            gone = {key for key, entry in rejected.get(change.path, {}).items() if entry > stamp.rejection}
            file = structs.replace(file, hunks=tuple(hunk for hunk in file.hunks if hunk.id not in gone))
            since = change_since(change, file, _seen_text(review, change, stamp, file))
            if since.hunks:
                found[change.path] = since
    return found


def _seen_text(review: Review, change: FileChange, stamp: Stamp, file: SeenFile) -> bytes | None:
    """None if it cannot be told any more."""
    if file.baseline == baseline_key(change):
        return file.text(text_of(change.old))
    if not file.baseline:
        baseline = b""
    elif texts.has(review.store, file.baseline):
        baseline = text_of(
            review.sides.decode(change.old_path, Version(FILE, texts.recent(review.store, file.baseline)))
        )
    else:
        (blob,) = blobs.read_blobs(review.repository, [TreeEntry(FILE, file.baseline)])
        # Git stores a file that has a working-tree-encoding as UTF-8.
        default = review.sides.attributes([change.old_path])[change.old_path].declared._replace(attribute="")
        baseline = text_of(blob and blob.read_as(default))
    text = file.text(baseline)
    if text is None or stamp.text.startswith(_compared(review)):
        return text
    # Against another base, lines that were only context then may be changes now. Those have not been reviewed.
    before, after, onto = (Version(FILE, data) for data in (baseline, text, text_of(change.old)))
    return text_of(carry(before, after, onto).version)
