"""Verdicts on what the multi-file view shows."""

from collections.abc import Collection, Sequence

from msgspec import structs

from review_lsp.core.actors import Actor
from review_lsp.core.changes.definitions import is_long
from review_lsp.core.changes.hunks import FileChange, Hunk
from review_lsp.core.changes.merge import splice
from review_lsp.core.changes.parts import part_between, part_on_lines
from review_lsp.core.changes.versions import shared_encoding
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, in_each_language, sentences, spoken
from review_lsp.core.result import Result
from review_lsp.core.text import Span
from review_lsp.review.batches import evidence
from review_lsp.review.journal.entries import exclusively
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.groups import list_groups
from review_lsp.review.listing.order import reading_places
from review_lsp.review.listing.seen import unseen_hunks
from review_lsp.review.remarks import comments
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.since.sections import Section, compare_since
from review_lsp.review.since.views import CONTEXT
from review_lsp.review.state.review import Review
from review_lsp.review.verdicts.accepting import accept
from review_lsp.review.verdicts.rejecting import reject
from review_lsp.review.verdicts.selection import Selection, changed_since_shown, nothing_seen, unseen_note
from review_lsp.store import journal

Chosen = list[tuple[FileChange, list[Section]]]  # today's changes, each with sections in it


def accept_shown(review: Review, actor: Actor, since: str, ids: Collection[str]) -> Result:
    actor.require_person()
    with exclusively(review):
        chosen = _chosen(review, since, ids)
        exact = [section.id for _change, sections in chosen for section in sections if section.is_exact]
        selection, unseen = _to_accept(review, chosen, exact)
        if selection is None:
            raise nothing_seen(unseen) if unseen else _only_a_part()
        result = accept(review, actor, selection)
    return structs.replace(result, notes=(*result.notes, *unseen_note(unseen)))


def reject_shown(review: Review, actor: Actor, since: str, ids: Collection[str], reason: str = "") -> Result:
    """Put back the lines that the view shows as removed, which need not be the baseline's."""
    actor.require_person()
    with exclusively(review):
        hunks, parts = [], []
        for change, sections in _chosen(review, since, ids):
            if all(section.is_exact for section in sections):
                hunks += [section.id for section in sections]
            elif change.new and all(section.hunk.kind == "text" for section in sections):
                encoding = shared_encoding(change.new, change.old or change.new)
                text = splice(change.new.text, [(section.span, section.hunk.removed) for section in sections])
                parts.append(part_between(change, "reject", change.new.with_text(text, encoding)))
            else:
                raise _only_a_part()
        return reject(review, actor, Selection(hunks, parts=parts), reason)


def resolve_with_fix(review: Review, actor: Actor, key: str) -> Result:
    """Resolve a comment and accept what the person has seen of its fix, as one action. Gives the next comment."""
    actor.require_person()
    with exclusively(review):
        comment = comments.find_comment(review, key)
        following = _next_addressed(review, comment.id)
        # Any change could be the fix for a comment on the whole review, so none is taken for it.
        has_fix = comment.anchor is not None and evidence.has_fix(review, comment.id)
        files = compare_since(review, f"comment:{comment.id}").files if has_fix else []
        fix, is_in_move = _outside_moves(review, [(file.today, file.sections) for file in files])
        selection, unseen = _to_accept(review, fix, ())
        done, entry = Result(""), 0
        if selection:
            done = accept(review, actor, selection)
            entry = journal.latest(review.store, review.id, 1)[0].id
        comments.resolve(review, actor, [comment.id], continues=entry)
        if entry and comment.status != "resolved":  # so that the log and an undo name both halves
            accepted = journal.summary(review.store, entry)
            both = in_each_language(lambda: sentences(_resolved(comment.id), spoken(accepted)))
            journal.set_summary(review.store, entry, both)
    message = _resolved(comment.id)
    message = sentences(message, done.message) if done.message else message
    notes = [*done.notes, *unseen_note(unseen)]
    if is_in_move:
        notes.append(_("The fix is in moved code. Accept it with its group."))
    if following is None:
        return Result(message, [*notes, _("No other comment is addressed.")])
    notes.append(_("Next: comment {id}.").format(id=following.comment.id))
    line = following.shown_at.start + 1 if following.shown_at else 1
    return Result(message, notes, following.comment.id, path=following.path, line=line)


def _resolved(key: str) -> str:
    return _("Resolved comment {ids}.").format(ids=key)


def _outside_moves(review: Review, chosen: Chosen) -> tuple[Chosen, bool]:
    """Also whether any was left out. With a piece of it accepted, moved code would have to be read as new code."""
    moves = list_groups(review, list_changes(review)).moves if chosen else []
    outside, is_in_move = [], False
    for change, sections in chosen:
        moved = [place.new for place in moves if place.path == change.path]
        rest = [
            section
            for section in sections
            if not any(start <= section.span.start and section.span.end <= end for start, end in moved)
        ]
        outside.append((change, rest))
        is_in_move |= len(rest) < len(sections)
    return outside, is_in_move


def _chosen(review: Review, since: str, ids: Collection[str]) -> Chosen:
    changes, sections = {}, dict[str, list[Section]]()
    for file in compare_since(review, since).files:
        for section in file.sections:
            if section.id in ids and section.is_current and section.holders:
                changes[file.today.path] = file.today
                sections.setdefault(file.today.path, []).append(section)
    if not ids or set(ids) - {section.id for found in sections.values() for section in found}:
        raise changed_since_shown()
    return [(change, sections[path]) for path, change in changes.items()]


def _to_accept(review: Review, chosen: Chosen, shown: Collection[str]) -> tuple[Selection | None, int]:
    """The hunks that hold the sections, and how many of them stay because they were neither seen nor just `shown`.

    To have had a long hunk on the screen is not to have read it, so only a section and its context are taken from one.
    """
    unseen = unseen_hunks(review, [change for change, _sections in chosen])
    ids: list[str] = []
    parts, left = [], set()
    for change, sections in chosen:
        hidden = {hunk.id for hunk in unseen[change.path]}.difference(shown)
        whole: dict[str, Hunk] = {}
        lines: list[Span] = []
        for section in sections:
            for holder in section.holders:
                if holder.id in hidden:
                    left.add(holder.id)
                elif holder.id == section.id or not is_long(holder):
                    whole[holder.id] = holder
                elif section.is_current:
                    start, end = section.span.start - CONTEXT, section.span.end + CONTEXT
                    lines.append(Span(max(start, holder.new.start), min(end, holder.new.end)))
        if not lines:
            ids += whole
        elif (part := part_on_lines(change, "accept", "new", [*lines, *_lines_of(list(whole.values()))])).hunks:
            parts.append(part)
    return Selection(ids, parts=parts) if ids or parts else None, len(left)


def _lines_of(hunks: Sequence[Hunk]) -> list[Span]:
    """A deletion is named by the lines on both its sides."""
    spans = [hunk.new for hunk in hunks if hunk.kind == "text"]
    return [Span(start, end) if start < end else Span(start - 1, end + 1) for start, end in spans]


def _only_a_part() -> ReviewError:
    return ReviewError(_("That is only a part of the file's change."), hint=_("Decide its hunks one by one."))


def _next_addressed(review: Review, key: str) -> Thread | None:
    """In reading order, wrapping round."""
    places = reading_places(review, list_changes(review))

    def position(thread: Thread) -> tuple[int, str, int]:
        path = thread.path or ""
        return places.get(path, len(places)), path, thread.shown_at.start if thread.shown_at else 0

    threads = sorted(comments.list_comments(review), key=position)
    here = next((number for number, thread in enumerate(threads) if thread.comment.id == key), -1)
    others = [*threads[here + 1 :], *threads[: max(here, 0)]]
    return next((thread for thread in others if thread.comment.status == "addressed"), None)
