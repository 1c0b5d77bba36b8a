"""A pull request's threads and reviews, as GitHub's GraphQL API reads and writes them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Generic, Literal, TypeVar

from msgspec import Struct, field

from review_lsp.core.pulls.plans import NewThread, Verdict
from review_lsp.git import gh
from review_lsp.git.gh import PAGE_INFO, Page
from review_lsp.git.github import PullRequest, api_of
from review_lsp.git.repository import Repository

T = TypeVar("T")

_EVENTS = {"comment": "COMMENT", "approve": "APPROVE", "request-changes": "REQUEST_CHANGES"}
_SIDES = {"old": "LEFT", "new": "RIGHT"}
_POST = "id body state viewerDidAuthor viewerCanUpdate viewerCanDelete"
_COMMENT = _POST + " createdAt author { __typename login }"
_THREAD = f"""id path subjectType diffSide startDiffSide line startLine originalLine originalStartLine
  isResolved viewerCanReply viewerCanResolve viewerCanUnresolve
  origin: comments(first: 1) {{ nodes {{ diffHunk originalCommit {{ oid }} }} {PAGE_INFO} }}
  comments(first: 100) {{ nodes {{ {_COMMENT} }} {PAGE_INFO} }}"""


class Account(Struct):
    kind: str = field(name="__typename")
    login: str


class Commit(Struct):
    oid: str


class Post(Struct, rename="camel"):
    """A review's own text, or a comment."""

    id: str
    body: str
    state: str  # PENDING until the review is submitted
    viewer_did_author: bool
    viewer_can_update: bool
    viewer_can_delete: bool


class Comment(Post):
    created_at: datetime
    author: Account | None  # None: the account was deleted


class Origin(Struct, rename="camel"):
    diff_hunk: str  # ends with the commented line
    original_commit: Commit | None


class Thread(Struct, rename="camel"):
    id: str
    path: str
    subject_type: Literal["LINE", "FILE"]
    diff_side: Literal["LEFT", "RIGHT"]
    start_diff_side: str | None
    line: int | None  # None: outdated
    start_line: int | None
    original_line: int | None
    original_start_line: int | None
    is_resolved: bool
    viewer_can_reply: bool
    viewer_can_resolve: bool
    viewer_can_unresolve: bool
    origin: Page[Origin]
    comments: Page[Comment]

    @property
    def submitted(self) -> list[Comment]:
        return [comment for comment in self.comments.nodes if comment and comment.state != "PENDING"]


class _Node(Struct):
    id: str


class _Connection(Struct, Generic[T]):
    page: Page[T]


class _Listed(Struct, Generic[T]):
    node: _Connection[T]


class _Payload(Struct):
    made: _Node


class _Changed(Struct):
    payload: _Payload


class Reviews:
    """Those of one pull request."""

    def __init__(self, repository: Repository, pull: PullRequest) -> None:
        self._api, self._pull = api_of(repository, pull.url), pull

    def threads(self) -> list[Thread]:
        """Each with all its comments. Those that only a pending review holds are left out."""
        threads = self._list(Thread, "PullRequest", self._pull.id, "reviewThreads", _THREAD)
        for thread in threads:
            if thread.comments.page_info.has_next_page:
                thread.comments.nodes = [*self._list(Comment, "PullRequestReviewThread", thread.id)]
        return [thread for thread in threads if thread.submitted]

    def own(self) -> list[Post]:
        """The user's reviews, oldest first."""
        found = self._list(Post, "PullRequest", self._pull.id, "reviews", _POST)
        return [review for review in found if review.viewer_did_author]

    def comments_in(self, review: str) -> list[Comment]:
        return self._list(Comment, "PullRequestReview", review)

    def start(self, body: str, threads: Sequence[NewThread]) -> str:
        """Make a pending review, which nobody else sees. GitHub allows the user one at a time."""
        drafts = [_draft(thread) for thread in threads]
        values = {"pullRequestId": self._pull.id, "commitOID": self._pull.head_ref_oid, "body": body, "threads": drafts}
        return self._change("addPullRequestReview", "pullRequestReview", values)

    def add_on_file(self, review: str, path: str, body: str) -> None:
        values = {"pullRequestReviewId": review, "path": path, "subjectType": "FILE", "body": body}
        self._change("addPullRequestReviewThread", "thread", values)

    def add_reply(self, review: str, thread: str, body: str) -> None:
        values = {"pullRequestReviewId": review, "pullRequestReviewThreadId": thread, "body": body}
        self._change("addPullRequestReviewThreadReply", "comment", values)

    def submit(self, review: str, verdict: Verdict, body: str) -> None:
        values = {"pullRequestReviewId": review, "event": _EVENTS[verdict], "body": body}
        self._change("submitPullRequestReview", "pullRequestReview", values)

    def discard(self, review: str) -> None:
        """GitHub refuses this once the review is submitted."""
        self._change("deletePullRequestReview", "pullRequestReview", {"pullRequestReviewId": review})

    def set_resolved(self, thread: str, resolved: bool) -> None:
        self._change("resolveReviewThread" if resolved else "unresolveReviewThread", "thread", {"threadId": thread})

    def edit_review(self, review: str, body: str) -> None:
        self._change("updatePullRequestReview", "pullRequestReview", {"pullRequestReviewId": review, "body": body})

    def edit_comment(self, comment: str, body: str) -> None:
        values = {"pullRequestReviewCommentId": comment, "body": body}
        self._change("updatePullRequestReviewComment", "pullRequestReviewComment", values)

    def delete_comment(self, comment: str) -> None:
        """It asks for nothing back, since the comment's review may go with it."""
        query = """mutation($input: DeletePullRequestReviewCommentInput!) {
          deletePullRequestReviewComment(input: $input) { clientMutationId } }"""
        self._api.graphql(query, object, input={"id": comment})

    def _list(self, shape: type[T], kind: str, key: str, name: str = "comments", fields: str = _COMMENT) -> list[T]:
        """All of the connection `name` of the node `key`, whose type is `kind`."""
        query = f"""query($id: ID!, $after: String) {{ node(id: $id) {{ ... on {kind} {{
          page: {name}(first: 100, after: $after) {{ nodes {{ {fields} }} {PAGE_INFO} }} }} }} }}"""

        def after(cursor: str | None) -> Page[T]:
            return self._api.graphql(query, _Listed[shape], id=key, after=cursor).node.page  # type: ignore[valid-type]

        return list(gh.every(after(None), after))

    def _change(self, mutation: str, made: str, values: object) -> str:
        """Returns the id of the payload's field `made`. GitHub can answer null there without an error."""
        input_type = f"{mutation[0].upper()}{mutation[1:]}Input"
        query = f"mutation($input: {input_type}!) {{ payload: {mutation}(input: $input) {{ made: {made} {{ id }} }} }}"
        return self._api.graphql(query, _Changed, input=values).payload.made.id


def _draft(thread: NewThread) -> dict[str, object]:
    assert thread.span
    side = _SIDES[thread.side]
    draft: dict[str, object] = {"path": thread.path, "body": thread.message.body, "line": thread.span.end, "side": side}
    if thread.span.end - thread.span.start > 1:
        draft |= {"startLine": thread.span.start + 1, "startSide": side}
    return draft
