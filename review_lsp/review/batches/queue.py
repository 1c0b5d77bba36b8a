"""What is waiting to be sent, and who could take it."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from review_lsp.agents import discovery, presence, waking
from review_lsp.agents.presence import OpenAgent
from review_lsp.core.actors import Actor
from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.batches import Batch
from review_lsp.core.language import _, sentences
from review_lsp.core.text import digest
from review_lsp.review.batches import states
from review_lsp.review.opening import open_review
from review_lsp.review.remarks.comments import list_comments
from review_lsp.review.state.review import Review
from review_lsp.review.views.remarks import CommentView, comment_view
from review_lsp.store import batches, comments, editors, rejections

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Recipient(Struct, frozen=True):
    """Who would get a batch: an agent that is `waiting` to pull, one that is `open`, a `new` one, or `nobody`."""

    kind: Literal["waiting", "open", "new", "nobody"]
    agent: str  # empty if it is not known
    text: str  # a sentence for the person
    is_second: bool = False  # a new one, though another is or may be open in the worktree


class Preview(Struct, frozen=True):
    """What a submit would do now."""

    comments: int
    rejections: int
    unsaved: list[str]  # the agent will not see these edits
    agents: list[str]  # the installed ones, the default first
    agent_waiting: bool  # one that is already running would take it
    turn: str | None  # the batch that it would wait for
    unknown: list[str]  # batches whose fate is unknown
    recipient: Recipient  # if no agent is named


class FileQueue(Struct, frozen=True):
    path: str | None  # None: the whole review
    comments: list[CommentView]


class WorktreeQueue(Struct, frozen=True):
    root: str
    branch: str
    files: list[FileQueue]  # all open comments, each with its status
    queued: int
    rejections: int
    turn: str | None


def preview(review: Review) -> Preview:
    out, taker = states.live(review), recipient(review)
    turn = states.turn_of(out)
    names = [agent.name for agent in discovery.installed(review.user_config.agents)]
    offers = [batch for batch in out if states.is_offered(batch) and batch.review == review.id]
    return Preview(
        comments=comments.count(review.store, review.id).get("queued", 0) + sum(len(offer.items) for offer in offers),
        rejections=rejections.count_queued(review.store, review.id) + sum(offer.rejections for offer in offers),
        unsaved=unsaved(review),
        agents=list(dict.fromkeys([taker.agent, *names] if taker.agent else names)),
        agent_waiting=taker.kind in ("waiting", "open"),
        turn=turn.id if turn else None,
        unknown=[batch.id for batch in out if batch.state == "unknown"],
        recipient=taker,
    )


def recipient(review: Review, agent: str | None = None, *, needs_new: bool = False) -> Recipient:
    """`needs_new`: the person chose something, such as a model, that only an agent which we start can be given."""
    if not (agent or needs_new) and agent_waiting(review, states.turn_of(states.live(review))):
        return Recipient("waiting", "", _("An agent that is already running takes this batch."))
    if not needs_new and (opened := open_agent(review, agent)):
        return Recipient("open", opened.name, describe_waking(opened, waking.can_wake(opened)))
    try:
        name = discovery.choose(agent or default_agent(review), review.user_config.agents).name
    except ReviewError as error:
        return Recipient("nobody", "", str(error))
    words = [_("review-lsp starts {agent} for this batch.").format(agent=name)]
    last = batches.last_submitted(review.store, review.repository.name)
    if opened := open_agent(review):
        words.append(_("It is a second agent: {agent} is open in this worktree.").format(agent=opened.name))
    elif last and last.route == "pulled" and not last.session:
        words.append(_("If the agent that took the last batch is still open, this is a second one."))
    return Recipient("new", name, sentences(*words), is_second=len(words) > 1)


def open_agent(review: Review, name: str | None = None) -> OpenAgent | None:
    """Of those that the person has open in the worktree, the one that they used last."""
    return next((agent for agent in presence.open_in(review.repository.root) if name in (None, agent.name)), None)


def describe_waking(agent: OpenAgent, can_wake: bool) -> str:
    if agent.is_busy:
        words = _("{agent} is at work in this worktree, and gets the batch when its turn ends.")
    elif can_wake:
        words = _("{agent} is open in this worktree, and is woken for the batch.")
    else:
        words = _(
            "{agent} is open in this worktree but cannot be woken, so the batch goes with your next prompt to it."
        )
    return words.format(agent=agent.name)


def current_turn(review: Review) -> Batch | None:
    """Cheap enough to ask at each refresh."""
    return states.turn_of(states.live(review))


def unsaved(review: Review) -> list[str]:
    own, name = (review.editor.unsaved(), review.editor.name) if review.editor else ({}, "")
    return sorted({*editors.unsaved(review.store, review.repository.name, but=name), *own})


def default_agent(review: Review) -> str | None:
    """The configured one or else, so that the conversation goes on, the one that had the last batch."""
    last = batches.last_sent(review.store, review.id)
    names = [agent.name for agent in discovery.installed(review.user_config.agents)]
    return review.user_config.agent or (last.agent if last and last.agent in names else None)


def waiting_lock(review: Review) -> "BaseFileLock":
    """Held by an agent that waits to pull a batch."""
    return review.store.lock(_waiting(review))


def agent_waiting(review: Review, turn: Batch | None) -> bool:
    """One that is at work on a pulled batch counts, since it will ask for the next."""
    return bool(turn and turn.route == "pulled" and not turn.session) or review.store.is_locked(_waiting(review))


def _waiting(review: Review) -> str:
    return f"waiting-{digest(review.repository.name.encode())[:16]}"


def worktree_reviews(review: Review) -> Iterator[Review]:
    for root in review.repository.worktrees():
        other = open_review(root, pull="stay")
        yield review if other.repository.root == review.repository.root else other


def worktree_queue(review: Review, actor: Actor) -> WorktreeQueue:
    turn = current_turn(review)
    threads = list_comments(review, for_agent=actor.is_agent)
    views = [comment_view(review, thread, masked=actor.is_agent) for thread in threads]
    return WorktreeQueue(
        review.repository.root,
        review.head.review_name,
        [FileQueue(path, list(group)) for path, group in groupby(views, lambda view: view.path)],
        sum(view.status == "queued" for view in views),
        rejections.count_queued(review.store, review.id),
        turn.id if turn else None,
    )
