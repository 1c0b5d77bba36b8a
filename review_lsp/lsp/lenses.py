"""Code lenses."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Raw, Struct, json

from review_lsp.core.language import _, ngettext
from review_lsp.core.text import Span, spelled_out
from review_lsp.lsp.document_views import DocumentView
from review_lsp.lsp.moves import move_ends
from review_lsp.review.listing.wording import describe_scope
from review_lsp.review.views.groups import GroupView
from review_lsp.review.views.hunks import HunkView, PartView

_LONGEST_ORIGIN = 200  # characters


class Offer(Struct, gc=False):
    """LSP's Command. Making lsprotocol's own types for hundreds of lenses would double the cost of a keystroke."""

    title: str
    command: str
    arguments: list[dict[str, object]]


def offer(title: str, verb: str, **argument: object) -> Offer:
    return Offer(title, f"review-lsp.{verb}", [argument])


def submit_title(queued: int) -> str:
    return _("Submit ({count})").format(count=queued) if queued else _("Submit")


def lenses(view: DocumentView) -> Raw:
    """A list of CodeLens, as JSON."""
    file, uri = view.file, view.uri
    if not file.mode:
        return Raw(b"[]")
    rows = defaultdict(list, {0: _of_file(view)})
    accept, reject, comment, can_reject = _("Accept"), _("Reject"), _("Comment"), file.can_reject
    for hunk in file.hunks:
        marked = view.range_of(hunk)
        row = rows[marked.start.line]
        if group := file.group_of(hunk):
            row += [offer(group.title, "diff", uri=uri, group=group.id), *group_verdicts(view, group)]
            row.append(offer(comment, "commentGroup", uri=uri, id=group.id))
            continue
        row.append(offer(file.describe(hunk), "diff", uri=uri, hunk=hunk.id))
        if hunk.kind != "conflict":
            row.append(offer(accept, "accept", uri=uri, id=hunk.id))
        if can_reject:
            row.append(offer(reject, "reject", uri=uri, id=hunk.id))
        row.append(offer(comment, "comment", uri=uri, range=marked, hunk=hunk.id))
    ungrouped = {hunk.id for hunk in file.hunks if not file.group_of(hunk)} if file.parts else ()
    for part in (part for part in file.parts if part.hunk in ungrouped):
        rows[view.rows_of(part)[0]] += _of_part(view, part)
    for line, command in moves(view):
        rows[line].append(command)
    for line, origin in _differences(view):
        rows[line].append(origin)
    for thread in file.threads:
        if thread.comment.status == "addressed" and not view.client.plugin.threads:
            verbs = [(_("Addressed: see the change"), "evidence"), (_("Resolve"), "resolve"), (_("Reopen"), "reopen")]
            if thread.has_fix:
                verbs.insert(1, (_("Resolve and accept the fix"), "resolveFix"))
            line, _last = view.rows_of(thread)
            rows[line] += [offer(title, verb, uri=uri, id=thread.comment.id) for title, verb in verbs]
    found = []
    for line, row in rows.items():
        for column, command in enumerate(row):  # Neovim sorts a line's lenses by column, and not stably
            position = {"line": line, "character": column}
            found.append({"range": {"start": position, "end": position}, "command": command})
    return Raw(json.encode(found))


def lens_inputs(view: DocumentView) -> object:
    """All that the lenses depend on, besides the document's text."""
    file = view.file
    threads = [(thread.comment.status, thread.has_fix, thread.shown_at) for thread in file.threads]
    return (
        file.hunks,
        file.accepted_by,
        file.groups,
        file.mode,
        file.queued,
        threads,
        file.review.scope,
        file.review.paths,
    )


def group_verdicts(view: DocumentView, group: GroupView) -> list[Offer]:
    verdicts = [offer(_("Accept all {count}").format(count=group.places), "accept", uri=view.uri, id=group.id)]
    if view.file.can_reject:
        verdicts.append(offer(_("Reject all {count}").format(count=group.places), "reject", uri=view.uri, id=group.id))
    return verdicts


def moves(view: DocumentView) -> Iterator[tuple[int, Offer]]:
    """For each end of a moved definition in this file: its line, and each command there."""
    file = view.file
    for move in move_ends(file.groups, file.path, view.uri_of):
        jump = offer(move.title, "goTo", uri=move.other_uri, line=move.other_line)
        span = Span(move.line - 1, move.end_line)
        if move.side == "new":
            jump.arguments[0]["side"] = "old"
            row = view.index.line(span.start)
            hunk = next((hunk for hunk in file.hunks if hunk.new.touches(span)), None)
        elif hunk := next((hunk for hunk in file.hunks if hunk.old.touches(span)), None):
            row = view.rows_of(hunk)[0]
        else:
            continue
        if move.differs:  # first, since that line may be off the screen, and all that is on it is dimmed
            count = max(sum(each.old_lines for each in move.differs), sum(each.new_lines for each in move.differs))
            title = ngettext("{count} line differs", "{count} lines differ", count).format(count=count)
            arrival = view.uri if move.side == "new" else move.other_uri
            yield row, offer(title, "goTo", uri=arrival, line=_first_line(move.differs[0]))
        if not (hunk and file.group_of(hunk)):  # such a hunk has the group's verdicts already
            yield row, offer(_("Accept the move"), "accept", uri=view.uri, id=move.group)
        yield row, jump


def _differences(view: DocumentView) -> Iterator[tuple[int, Offer]]:
    """What stood in place of each line that changed in moved code. A diff of this file cannot show that."""
    for move in move_ends(view.file.groups, view.file.path, view.uri_of):
        for each in move.differs if move.side == "new" else ():
            before = spelled_out(" ".join(line.strip() for line in each.removed)[:_LONGEST_ORIGIN])
            title = _("Before the move: {text}").format(text=before) if each.removed else _("Added in the move")
            yield view.index.line(_first_line(each) - 1), offer(title, "diff", uri=view.uri, group=move.group)


def _first_line(hunk: HunkView) -> int:
    return hunk.new_start if hunk.new_lines else hunk.new_start + 1


def file_verdicts(view: DocumentView) -> list[Offer]:
    if not view.file.hunks:
        return []
    verdicts = [offer(_("Accept file"), "acceptFile", uri=view.uri, shown=view.file.shown)]
    if view.file.can_reject:
        verdicts.append(offer(_("Reject file"), "rejectFile", uri=view.uri, shown=view.file.shown))
    return verdicts


def _of_part(view: DocumentView, part: PartView) -> list[Offer]:
    name = part.name or _("lines {first}-{last}").format(first=part.line, last=part.end_line)
    offers = [offer(_("Accept {name}").format(name=name), "accept", uri=view.uri, id=part.id)]
    if view.file.can_reject:
        offers.append(offer(_("Reject {name}").format(name=name), "reject", uri=view.uri, id=part.id))
    if not part.is_first:  # there, the hunk has a lens for that
        offers.append(offer(_("Comment"), "comment", uri=view.uri, range=view.range_of(part)))
    return offers


def _of_file(view: DocumentView) -> list[Offer]:
    file = view.file
    submit = offer(submit_title(file.queued), "submit", uri=view.uri)
    if not file.hunks:
        was_reviewed = file.accepted and not view.client.plugin.attests  # or the person only typed in it
        return [submit] if file.queued and (file.threads or was_reviewed) else []
    done = file.accepted + file.rejected
    total = done + len(file.hunks)
    progress = ngettext("{done} of {total} hunk reviewed", "{done} of {total} hunks reviewed", total)
    scope = describe_scope(str(file.review.scope), file.review.paths)
    title = f"{progress.format(done=done, total=total)} · {scope}"
    return [offer(title, "next", uri=view.uri), *file_verdicts(view), submit]
