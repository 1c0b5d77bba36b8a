"""Batches as front ends show them."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.attribution import Attribution
from review_lsp.core.handover.batches import Batch, Change
from review_lsp.core.handover.outcomes import RESULTS
from review_lsp.core.language import N_, _, listed, ngettext
from review_lsp.core.paths import some_paths
from review_lsp.core.retelling import retold
from review_lsp.review.batches import evidence, states
from review_lsp.review.listing.masking import rejected_code
from review_lsp.review.remarks.anchoring import masked_words
from review_lsp.review.state.review import Review
from review_lsp.review.views.hunks import FileView, file_views
from review_lsp.store import batches, comments, journal, rejections

# The values of `state`, `route` and `outcome`; show them through `_`.
TERMS = (
    *(N_("waiting"), N_("starting"), N_("sent"), N_("unknown")),
    *(N_("done"), N_("failed"), N_("cancelled"), N_("released")),
    *(N_("driven"), N_("pulled"), N_("pasted"), N_("typed")),
    *(N_("completed"), N_("stale"), N_("unresolved"), N_("missing"), N_("returned to the queue")),
)


class ItemView(Struct):
    id: str
    path: str | None
    outcome: str | None
    detail: str
    code_changed: bool | None
    change: Change | None
    line: int | None  # when the batch left

    @property
    def unfounded(self) -> bool:
        return self.outcome == "completed" and self.change == "nothing"


class BatchView(Struct):
    id: str
    created: float
    state: str
    route: str
    agent: str
    note: str
    comments: list[ItemView]
    rejections: int
    left_out: int
    outcomes: dict[str, int]  # by result, and `missing`
    files: int  # that the turn changed
    unasked: int  # hunks of the turn that are at no comment's code
    tokens: int
    cost: float | None
    currency: str
    problem: str
    reverted: bool  # its turn was taken back
    sensitive: list[str]  # files outside the review that the turn changed, such as git's hooks

    @property
    def no_outcome(self) -> str:
        """The term for its comments that have no outcome. Only an agent that had its whole turn owes one."""
        if self.state in ("failed", "cancelled", "released"):
            return "returned to the queue"
        return "missing" if self.state in ("done", "unknown") else "sent"


class RejectionView(Struct):
    path: str
    line: int
    removed: list[str]
    added: list[str]
    reason: str


class BatchDetail(Struct):
    batch: BatchView
    prompt: str
    reply: str
    at_comments: dict[str, list[FileView]]  # what the turn changed for each one
    unasked: list[FileView]
    texts: dict[str, str]  # of the comments that still exist
    rejections: list[RejectionView]


class Receipt(Struct):
    """What became of a submit or a report, in words for the person."""

    batch: BatchView
    message: str
    notes: tuple[str, ...]  # what they should look at
    complete: bool  # False if outcomes are missing, or the turn was cut short


def timeline(review: Review, count: int = 50) -> list[BatchView]:
    """The worktree's batches, newest first."""
    return [
        batch_view(batch, _is_reverted(review, batch))
        for batch in batches.latest(review.store, review.repository.name, count)
    ]


def view_of(review: Review, key: str) -> BatchView:
    batch = states.find(review, key)
    return batch_view(batch, _is_reverted(review, batch))


def find_batch(review: Review, key: str | None) -> Batch:
    """With no id, the newest."""
    if key:
        return states.find(review, key)
    for batch in batches.latest(review.store, review.repository.name, 1):
        return batch
    raise ReviewError(_("This worktree has no batch yet."), hint=_("`review-lsp submit` sends one."))


def prompt_of(review: Review, key: str | None = None) -> str:
    """With no id: that of the batch which is being worked on, or else the newest."""
    out = [batch for batch in states.live(review) if batch.route != "typed"]
    batch = (
        None if key else states.turn_of(out) or batches.last_submitted(review.store, review.repository.name)
    ) or find_batch(review, key)
    if not batch.commit:
        raise ReviewError(_("Batch {id} was not sent.").format(id=batch.id), hint=_("See `review-lsp batch list`."))
    return batches.prompt(review.store, batch.id)


def detail(review: Review, key: str | None = None, *, reveal: bool = False) -> BatchDetail:
    batch = find_batch(review, key)
    attribution = Attribution(evidence.turn_changes(review, batch), batch.items)
    found = (comments.find(review.store, batch.review, key) for key in batch.items)
    rejected = rejections.queued(review.store, batch.review, batch.id)
    return BatchDetail(
        batch_view(batch, _is_reverted(review, batch)),
        batches.prompt(review.store, batch.id),
        batches.reply(review.store, batch.id),
        {key: file_views(attribution.of(key), reveal=reveal) for key in batch.items},
        file_views(attribution.unasked(), reveal=reveal),
        {comment.id: masked_words(review, comment).text for comment in found if comment},
        [
            RejectionView(one.path, one.line + 1, *code)
            for one, code in zip(rejected, rejected_code(review, rejected), strict=True)
        ],
    )


def _is_reverted(review: Review, batch: Batch) -> bool:
    entry = journal.find(review.store, batch.reverted_by) if batch.reverted_by else None
    return entry is not None and entry.state != "undone"


def batch_view(batch: Batch, reverted: bool = False) -> BatchView:
    items = []
    for key, item in batch.items.items():
        result, words = item.outcome or (None, "")
        items.append(
            ItemView(
                key,
                item.path,
                result,
                words,
                item.code_changed,
                item.change,
                item.span.start + 1 if item.span else None,
            )
        )
    counts = Counter(item.outcome or "missing" for item in items)
    return BatchView(
        *(batch.id, batch.created, batch.state, batch.route, batch.agent, batch.note),
        comments=items,
        rejections=batch.rejections,
        left_out=batch.left_out,
        outcomes={result: counts[result] for result in (*RESULTS, "missing")},
        files=batch.files,
        unasked=batch.unasked,
        tokens=batch.usage.tokens,
        cost=batch.usage.cost,
        currency=batch.usage.currency,
        problem=retold(batch.problem),
        reverted=reverted,
        sensitive=list(batch.sensitive),
    )


def describe_outcomes(view: BatchView) -> str:
    parts = [_counted(view)]
    if view.reverted:
        parts.append(_("taken back"))
    if view.sensitive:
        parts.append(_("changed {paths}").format(paths=", ".join(view.sensitive)))
    return listed(parts)


def sensitive_note(paths: Sequence[str]) -> str:
    return _("The turn changed {paths}, which no review shows and no undo restores. Check that yourself.").format(
        paths=", ".join(paths)
    )


def _counted(view: BatchView) -> str:
    if view.route == "typed":
        return _("your prompt: {prompt}").format(prompt=view.note[:60])
    counts = Counter(item.outcome or view.no_outcome for item in view.comments)
    if view.state not in ("done", "failed", "cancelled") or not view.comments:
        parts = []
        if count := len(view.comments):
            parts.append(ngettext("{count} comment", "{count} comments", count).format(count=count))
        if count := view.rejections:
            parts.append(ngettext("{count} rejection", "{count} rejections", count).format(count=count))
        return listed(parts)
    kinds = [kind for kind in (*RESULTS, view.no_outcome) if counts[kind]]
    return listed(_("{count} {kind}").format(count=counts[kind], kind=_(kind)) for kind in kinds)


def receipt(batch: Batch) -> Receipt:
    view = batch_view(batch)
    message = _("Batch {id} ({state}): {outcomes}.").format(
        id=batch.id, state=_(batch.state), outcomes=describe_outcomes(view)
    )
    over = batch.state in ("done", "failed", "cancelled")
    notes = [view.problem] if view.problem else []
    if batch.sensitive:
        notes.append(sensitive_note(batch.sensitive))
    if batch.redone:
        notes.append(_("A change that you rejected is back in {paths}.").format(paths=some_paths(batch.redone)))
    if unchanged := [item.id for item in view.comments if item.unfounded]:
        notes.append(_("Called completed, but the code there did not change: {ids}.").format(ids=", ".join(unchanged)))
    if moved := [item.id for item in view.comments if item.outcome == "completed" and item.change == "elsewhere"]:
        notes.append(_("Called completed, but only other code changed: {ids}.").format(ids=", ".join(moved)))
    if asking := [item.id for item in view.comments if item.outcome == "unresolved"]:
        notes.append(_("The agent waits for your answer: {ids}.").format(ids=", ".join(asking)))
    if over and batch.unanswered:
        notes.append(_("No outcome, so back in the queue: {ids}.").format(ids=", ".join(batch.unanswered)))
    if batch.state == "unknown":
        notes.append(unknown_note(batch))
    if batch.unasked:
        words = ngettext(
            "{count} change is at no comment's code: see `review-lsp batch show {id}`.",
            "{count} changes are at no comment's code: see `review-lsp batch show {id}`.",
            batch.unasked,
        )
        notes.append(words.format(count=batch.unasked, id=batch.id))
    if batch.left_out:
        words = ngettext(
            "{count} entry did not fit the prompt, and stays queued.",
            "{count} entries did not fit the prompt, and stay queued.",
            batch.left_out,
        )
        notes.append(words.format(count=batch.left_out))
    complete = batch.state in ("waiting", "sent") or (batch.state == "done" and not batch.unanswered)
    return Receipt(view, message, tuple(notes), complete)


def unknown_note(batch: Batch) -> str:
    return _(
        "Nobody knows what became of batch {id}, so its comments stay claimed: "
        "`review-lsp batch settle` asks the agent's history, and `review-lsp batch release {id}` queues them again."
    ).format(id=batch.id)
