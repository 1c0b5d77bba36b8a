"""The one state machine behind all three ways to hand over a batch.

    waiting ─▶ starting ─▶ sent ─▶ done, failed or cancelled
       │          │          └─▶ unknown ─▶ done, failed or released
       └──────────┴─▶ failed or cancelled, and never sent

Whoever works on a batch holds its lock, which the system takes from a killed process: that is how a live
batch is told from an abandoned one. Each step reads the batch again, since another process may have moved it.
"""

import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from review_lsp.agents import presence
from review_lsp.agents.failures import Cancelled
from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.attribution import Attribution
from review_lsp.core.handover.batches import OPEN, Batch, Item, Route, State
from review_lsp.core.handover.outcomes import Outcome, read_outcomes
from review_lsp.core.handover.prompt import SIZE_LIMIT
from review_lsp.core.language import _, ngettext
from review_lsp.core.remarks.comments import Author
from review_lsp.core.secrets import mask
from review_lsp.review.batches import evidence, prompting, sensitive, trees
from review_lsp.review.batches.turn_log import TurnLog
from review_lsp.review.listing.masking import local_values
from review_lsp.review.remarks.anchoring import secret_values_near
from review_lsp.review.remarks.rejected_again import rejected_again
from review_lsp.review.state.review import Review
from review_lsp.store import authors, batches, comments, rejections
from review_lsp.store.database import Store
from review_lsp.store.events import Cause

DETAIL_LIMIT = 4000  # characters of an outcome's detail
REPLY_LIMIT = 100_000  # characters kept, from the end


class NoSuchBatch(ReviewError):
    """The worktree has no batch of that id."""


class NothingQueued(ReviewError):
    def __init__(self) -> None:
        super().__init__(_("Nothing is queued."), hint=_("Write a comment, or see `review-lsp batch list`."))


def new_id() -> str:
    return "b" + os.urandom(4).hex()


@contextmanager
def owning(review: Review, key: str) -> Iterator[None]:
    """Hold the batch's lock. Afterwards, even after an error, the batch is in a state that needs no owner."""
    lock = review.store.lock(f"batch-{key}")
    try:
        with lock, failing_unsent(review, key):
            yield
    finally:
        with suppress(OSError):
            os.unlink(lock.lock_file)
        recover(review)


@contextmanager
def failing_unsent(review: Review, key: str) -> Iterator[None]:
    """An error ends the batch, if it has not left yet."""
    try:
        yield
    except ReviewError as error:
        batch = batches.find(review.store, key)
        if batch and needs_owner(batch) and not batch.commit:
            end(review, key, "cancelled" if isinstance(error, Cancelled) else "failed", problem=error.message)
        raise


@contextmanager
def changing(review: Review, key: str) -> Iterator[Batch]:
    with review.store.transaction():
        batch = find(review, key)
        yield batch
        batches.save(review.store, batch)


def find(review: Review, key: str) -> Batch:
    batch = batches.find(review.store, key.strip().lower())
    if batch is None or batch.worktree != review.repository.name:
        raise NoSuchBatch(
            _("This worktree has no batch {id}.").format(id=key), hint=_("`review-lsp batch list` shows the ids.")
        )
    return batch


def is_offered(batch: Batch) -> bool:
    """Submitted, and left for an agent to pull."""
    return batch.state == "waiting" and batch.route == "pulled"


def needs_owner(batch: Batch) -> bool:
    """Whether a process of ours must be working on the batch in its present state."""
    if batch.state == "waiting":
        return batch.route != "pulled"
    if batch.state == "sent":
        return batch.route == "driven"
    return batch.state == "starting"


def has_owner(store: Store, key: str) -> bool:
    """In this order, since a turn's process takes its lock before the submitter lets go of the batch's."""
    return store.is_locked(f"batch-{key}") or TurnLog(store, key).is_driven()


def is_abandoned(store: Store, batch: Batch) -> bool:
    """Whether the process or the open agent that should move it on is gone."""
    if needs_owner(batch):
        return not has_owner(store, batch.id)
    if batch.session:
        agent = presence.find(batch.session)
        return not (agent and agent.is_alive())
    return False


def live(review: Review) -> list[Batch]:
    """The worktree's open batches that are not abandoned, oldest first. Unlike `recover`, it only reads."""
    out = batches.still_open(review.store, review.repository.name)
    return [batch for batch in out if not is_abandoned(review.store, batch)]


def recover(review: Review) -> list[Batch]:
    """Settle what killed processes left. Returns the worktree's open batches, oldest first."""
    for seen in batches.still_open(review.store, review.repository.name):
        # Read again: its owner may have moved it on, and only then let go.
        if (
            is_abandoned(review.store, seen)
            and (now := batches.find(review.store, seen.id))
            and now.state == seen.state
        ):
            _end_abandoned(review, now)
    return batches.still_open(review.store, review.repository.name)


def _end_abandoned(review: Review, batch: Batch) -> None:
    finish = partial(end, review, batch.id, only_from=batch.state, on_time=False)
    if batch.route == "typed":
        end_typed(review, batch, on_time=False)
    elif not needs_owner(batch):
        finish("failed", problem=_("{agent} was closed before it answered.").format(agent=batch.agent))
    elif batch.state != "sent":
        finish("failed", problem=_("review-lsp stopped before sending."))
    else:
        said = TurnLog(review.store, batch.id).said()
        keep_reply(review, batch, said)
        outcomes = read_outcomes(said, batch.items, prompt=batches.prompt(review.store, batch.id))
        if outcomes and outcomes.keys() == batch.items.keys():
            finish("done", outcomes)
        else:
            finish("unknown", problem=_("review-lsp stopped during the turn."))


def end_typed(review: Review, turn: Batch, *, on_time: bool = True) -> None:
    """A prompt that changed nothing, such as a question, is no turn worth keeping."""
    with suppress(NoSuchBatch):  # another process was first
        ended = end(review, turn.id, "done", only_from="sent", on_time=on_time)
        if ended.recorded and not (ended.files or ended.sensitive):
            batches.delete(review.store, turn.id)


def note_overlap(review: Review, batch: Batch) -> None:
    """Two agents' edits in one worktree cannot be told apart. The caller saves `batch`."""
    for other in batches.still_open(review.store, batch.worktree):
        if other.id != batch.id and other.state == "sent" and other.route != "pasted":
            batch.overlapped = other.overlapped = True
            batches.save(review.store, other)


def claim(review: Review, key: str, route: Route, agent: str = "", note: str = "", session: str = "") -> Batch:
    """Make one batch of all that is queued, and of any earlier batch that is still waiting to be pulled."""
    store = review.store
    with store.transaction():
        offers = [
            b for b in batches.still_open(store, review.repository.name) if is_offered(b) and b.review == review.id
        ]
        for offer in offers:
            end(review, offer.id, "cancelled", problem=_("It became part of batch {id}.").format(id=key))
        items = {c.id: Item(c.revision) for c in comments.load(store, review.id) if c.status == "queued"}
        rejected = [rejection.id for rejection in rejections.queued(store, review.id)]
        if not items and not rejected:
            raise NothingQueued
        note = "\n\n".join(dict.fromkeys(filter(None, [*(offer.note for offer in offers), note])))
        note = note or _unheeded_note(review, items)
        batch = Batch(key, review.id, review.repository.name, time.time(), route, "waiting", agent, note, items)
        batch.session = session
        _hold(store, batch, rejected)
    return batch


def _hold(store: Store, batch: Batch, rejected: Sequence[int]) -> None:
    """Take the batch's comments and these rejections out of the queue, and save it."""
    batch.rejections = len(rejected)
    batches.save(store, batch)
    batches.claim_rejections(store, batch.id, rejected)
    for comment, item in batch.items.items():
        comments.advance(store, comment, item.revision, "queued", "sent")


def _unheeded_note(review: Review, items: Mapping[str, Item]) -> str:
    """The last batch's note, if that batch was not delivered and its comments are being sent again."""
    if last := batches.last_submitted(review.store, review.repository.name):
        came_back = last.review == review.id and last.state in ("failed", "cancelled", "released")
        if came_back and (last.rejections or not items.keys().isdisjoint(last.items)):
            return last.note
    return ""


def turn_of(open_batches: list[Batch]) -> Batch | None:
    """The batch that an agent is working on. Pasted batches don't count, since we cannot know."""
    working = (b for b in open_batches if b.state == "starting" or (b.state == "sent" and b.route != "pasted"))
    return next(working, None)


def is_at_work(store: Store, worktree: str) -> bool:
    """Whether an agent has a turn in that worktree."""
    turn = turn_of(batches.still_open(store, worktree))
    return turn is not None and not is_abandoned(store, turn)


def start(review: Review, key: str) -> Batch | None:
    """Start the batch's turn. If another batch must go first, return that one instead."""
    with review.store.transaction():
        batch = _require(find(review, key), "waiting")
        # A typed turn holds up nothing: where the person stops one, some agents run no hook.
        others = [other for other in batches.still_open(review.store, batch.worktree) if other.route != "typed"]
        ahead = turn_of(others) or next(b for b in others if b.id == key or (b.state == "waiting" and needs_owner(b)))
        if ahead.id != key:
            return ahead
        batch.state = "starting"
        batches.save(review.store, batch)
    return None


def depart(review: Review, key: str, conversation: str = "") -> str:
    """Mark the batch as sent, record the tree, and return the prompt."""
    review, batch, store = prompting.on_disk(review), find(review, key), review.store
    if review.id != batch.review:
        raise ReviewError(_("The worktree went to another branch meanwhile."), hint=_("Submit again."))
    prompt = prompting.compose(review, batch)
    if not prompt.comments and not prompt.rejections:
        raise _too_long(prompt.left_out) if prompt.left_out else NothingQueued()
    before = trees.read_before(review, batch)
    with store.transaction():
        _require(find(review, key), "starting")
        submitted, rejected = batch.items, {each.id for each in rejections.queued(store, batch.review, key)}
        _give_back(review, batch)
        batch.items = {comment.id: submitted[comment.id] for comment in prompt.comments}
        batch.left_out = 0 if batch.session else prompt.left_out
        batch.state, batch.conversation = "sent", conversation
        if batch.route != "pasted":
            note_overlap(review, batch)
        _hold(store, batch, [rejection.id for rejection in prompt.rejections])
        batches.set_prompt(store, key, prompt.text)
        trees.keep_before(review, batch, before)
        if batch.session and prompt.left_out:
            _offer_rest(store, batch, submitted, rejected)
    return prompt.text


def _offer_rest(store: Store, first: Batch, submitted: Mapping[str, Item], rejected: Collection[int]) -> None:
    """What was submitted to an open agent, and did not fit its hook's answer, is its next batch."""
    queued = {(each.id, each.revision) for each in comments.load(store, first.review) if each.status == "queued"}
    items = {key: Item(item.revision) for key, item in submitted.items() if (key, item.revision) in queued}
    rest = Batch(
        new_id(), first.review, first.worktree, time.time(), "pulled", "waiting", first.agent, first.note, items
    )
    rest.session, rest.continues = first.session, first.id
    _hold(store, rest, [each.id for each in rejections.queued(store, first.review) if each.id in rejected])


def end(
    review: Review,
    key: str,
    state: State,
    outcomes: Mapping[str, Outcome] | None = None,
    *,
    problem: str = "",
    only_from: State | None = None,
    on_time: bool = True,
) -> Batch:
    """Record the tree and apply the outcomes. A comment without one is queued again, unless the state is `unknown`.

    `on_time` is False if the turn may have ended long ago, so that the tree may hold later edits.
    """
    seen = find(review, key)
    # An interrupted turn keeps its first record. After a late report, work has gone on, so record it again.
    look = bool(seen.commit) and not (seen.recorded and seen.state == "unknown")
    changed, touched = None, seen.sensitive
    try:
        if look and seen.fingerprints:
            touched = sensitive.changed_since(review.repository, seen.fingerprints)
        changed = trees.read_changed(review, seen) if look else trees.changed_by(review, seen)
    except ReviewError as error:  # an unreadable file must not cost the outcomes, nor hold the worktree's turn
        problem = " ".join([problem, _("What the turn changed is not on record."), error.message]).strip()
    changes = evidence.file_changes(changed or {})
    with changing(review, key) as batch:
        if only_from not in (None, batch.state) or (batch.state not in OPEN and not outcomes):
            return batch
        batch.sensitive = touched
        if look and changed is not None:
            trees.keep_changed(review.store, batch, changed)
            batch.end_known = on_time and not (batch.recorded or batch.overlapped)
            batch.recorded, batch.files = True, len(changes)
            batch.redone = tuple(sorted({each.change.path for each in rejected_again(review, changes)}))
        if batch.state in OPEN and state != "unknown":
            _give_back(review, batch, rejected=state != "done")
        answered = {key: outcome for key, outcome in (outcomes or {}).items() if batch.items[key].outcome is None}
        values = _secret_values(review, batch)
        for comment, outcome in answered.items():
            detail = mask(outcome.detail.encode(errors="replace").decode(), values)[:DETAIL_LIMIT]
            batch.items[comment].outcome = Outcome(outcome.result, detail)
        if changed is not None:
            _attribute(batch, Attribution(changes, batch.items), answered)
        for comment in answered:
            _apply(review, batch, comment)
        batch.state, batch.problem = state, problem
        if state != "done":  # an agent that was stopped must not be woken for the rest
            for rest in batches.still_open(review.store, batch.worktree):
                if rest.continues == batch.id and is_offered(rest):
                    end(review, rest.id, "cancelled")
    return batch


def keep_reply(review: Review, batch: Batch, reply: str) -> None:
    masked = mask(reply.encode(errors="replace").decode(), _secret_values(review, batch))
    batches.set_reply(review.store, batch.id, masked[-REPLY_LIMIT:])


def _secret_values(review: Review, batch: Batch) -> frozenset[bytes]:
    """The agent reads and writes secret files on disk, and may quote them in its answer."""
    review.forget_secret_files()
    found = (comments.find(review.store, batch.review, key) for key in batch.items)
    return local_values(review).union(*(secret_values_near(review, comment.anchor) for comment in found if comment))


def _give_back(review: Review, batch: Batch, *, rejected: bool = True) -> None:
    for comment, item in batch.items.items():
        comments.advance(review.store, comment, item.revision, "sent", "queued")
    if rejected:
        batches.return_rejections(review.store, batch.id)


def _attribute(batch: Batch, attribution: Attribution, comments: Iterable[str]) -> None:
    if batch.route != "typed":
        batch.unasked = sum(len(change.hunks) for change in attribution.unasked())
    for comment in comments:
        item = batch.items[comment]
        item.code_changed = bool(attribution.here(comment))
        item.changed_elsewhere = not item.code_changed and bool(attribution.elsewhere(comment))


def _apply(review: Review, batch: Batch, comment: str) -> None:
    item = batch.items[comment]
    assert item.outcome
    result, detail = item.outcome
    if result == "completed":
        comments.advance(review.store, comment, item.revision, "queued", "addressed", item.code_changed)
    else:
        detail = ": ".join(filter(None, [result.upper(), detail]))
    if detail and comments.find(review.store, batch.review, comment):
        author = authors.put(review.store, Author("agent", batch.agent or "agent"))
        comments.add_reply(review.store, Cause(author), comment, detail)


def _require(batch: Batch, state: State) -> Batch:
    if batch.state != state:
        raise ReviewError(
            _("Batch {id} was taken back meanwhile.").format(id=batch.id), hint=_("See `review-lsp batch list`.")
        )
    return batch


def _too_long(count: int) -> ReviewError:
    return ReviewError(
        ngettext(
            "{count} queued comment is too long for a prompt of {limit} characters.",
            "{count} queued comments are each too long for a prompt of {limit} characters.",
            count,
        ).format(count=count, limit=SIZE_LIMIT),
        hint=_("Shorten or split it."),
    )
