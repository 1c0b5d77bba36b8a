"""Bringing a pull request's inline threads into the review."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from review_lsp.core.language import ngettext
from review_lsp.core.pulls.marks import split_marks
from review_lsp.core.remarks.comments import Author
from review_lsp.core.result import Result
from review_lsp.git import github, github_reviews
from review_lsp.git.github import PullRequest
from review_lsp.git.github_reviews import Reviews, Thread
from review_lsp.review.pulls.anchoring import ThreadAnchors
from review_lsp.review.state.review import Review
from review_lsp.store import comments, published, pull_requests, received
from review_lsp.store.events import AUTOMATIC
from review_lsp.store.published import Link
from review_lsp.store.received import Words

_GITHUB = Author("agent", "GitHub")  # signs resolutions, since GitHub does not say who reopened a thread


class Fetched(NamedTuple):
    pull: PullRequest
    threads: dict[str, Thread]  # by the id of their comment here
    own_reviews: list[github_reviews.Post]
    news: Counter[str]  # how many threads, replies and resolutions were new


def fetch_threads(review: Review) -> Result:
    fetched = fetch(review)
    message = ngettext(
        "Pull request {number} has {count} thread. New threads: {threads}, replies: {replies}, resolved: {resolved}.",
        "Pull request {number} has {count} threads. New threads: {threads}, replies: {replies}, resolved: {resolved}.",
        len(fetched.threads),
    )
    news = {name: fetched.news[name] for name in ("threads", "replies", "resolved")}
    return Result(message.format(number=fetched.pull.number, count=len(fetched.threads), **news))


def pull_of(review: Review) -> PullRequest:
    """The pull request that this worktree was made for or, in any other, that of its branch."""
    checkout = pull_requests.in_worktree(review.store, review.repository.name)
    return github.view(review.repository, checkout.url if checkout else "")


def fetch(review: Review) -> Fetched:
    pull = pull_of(review)
    reviews, store = Reviews(review.repository, pull), review.store
    own, threads = reviews.own(), reviews.threads()
    github.fetch_commits(review.repository, pull)
    anchors = ThreadAnchors(review, pull, [thread for thread in threads if not published.link_of(store, thread.id)])
    fetched = Fetched(pull, {}, own, Counter())
    with store.transaction():
        for each in own:
            if each.state != "PENDING":
                _note_published(review, pull, split_marks(each.body)[1])
        for thread in threads:
            link = published.link_of(store, thread.id) or _link(review, fetched, thread, anchors)
            fetched.threads[link.comment] = thread
            _merge(review, fetched, thread, link)
    return fetched


def _link(review: Review, fetched: Fetched, thread: Thread, anchors: ThreadAnchors) -> Link:
    """The comment that a thread was published from, or else a new one."""
    store, first = review.store, thread.submitted[0]
    words = _words(first)
    for uid in (*_originals(review, first)[:1], words.uid):
        if (key := received.comment_with(store, uid)) and key not in fetched.threads:
            return Link(key, resolved=False)
    fetched.news["threads"] += 1
    return Link(received.add_comment(store, review.id, words, anchors.of(thread)), resolved=False)


def _merge(review: Review, fetched: Fetched, thread: Thread, link: Link) -> None:
    store, key = review.store, link.comment
    first, *replies = thread.submitted
    received.show_in(store, review.id, key)
    if published.uid_of(store, key) == (words := _words(first)).uid:
        received.edit_comment(store, key, words.author, words.text)
    new = 0
    for reply in replies:
        if not any(published.has_reply(store, key, uid) for uid in _originals(review, reply)):
            new += received.put_reply(store, key, _words(reply))
    for each in thread.submitted:
        for uid in split_marks(each.body)[1][:1]:
            published.note_original(store, uid, _words(each).uid)
        if each.viewer_did_author:
            _note_published(review, fetched.pull, split_marks(each.body)[1])
    # A resolution made here waits to be published, unless GitHub has news: a new reply must not stay hidden.
    if thread.is_resolved != link.resolved or (new and not thread.is_resolved):
        received.set_resolved(store, key, _GITHUB, thread.is_resolved)
    fetched.news.update(replies=new, resolved=int(thread.is_resolved and not link.resolved))
    published.put_link(store, thread.id, Link(key, thread.is_resolved))


def _originals(review: Review, comment: github_reviews.Comment) -> list[str]:
    """The uids that it was published from. Someone else's mark may name what `sync` brought, but never our words."""
    marks = split_marks(comment.body)[1]
    return [uid for uid in marks if comment.viewer_did_author or published.is_foreign(review.store, uid)]


def _note_published(review: Review, pull: PullRequest, uids: Sequence[str]) -> None:
    """A comment that was published to someone else's pull request is theirs to act on, so it leaves the queue."""
    store = review.store
    for uid in published.add(store, pull.url, uids):
        key = received.comment_with(store, uid)
        comment = comments.find(store, review.id, key) if key else None
        if comment and comment.status == "queued" and not pull.viewer_did_author:
            comments.set_open(store, AUTOMATIC, comment)


def _words(comment: github_reviews.Comment) -> Words:
    if comment.author and comment.author.kind == "Bot":
        author = Author("agent", f"{comment.author.login}[bot]")
    else:
        author = Author("person", comment.author.login if comment.author else "ghost")
    return Words(f"github:{comment.id}", author, split_marks(comment.body)[0], comment.created_at.timestamp())
