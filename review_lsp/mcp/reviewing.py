"""Tools to read the review, and add to it."""

from collections.abc import Callable
from typing import Annotated

from mcp.server.mcpserver.exceptions import ToolError
from msgspec import json
from pydantic import BaseModel, Field

from review_lsp.core.paths import within
from review_lsp.core.remarks.comments import TEXT_LIMIT
from review_lsp.core.remarks.findings import Claim, Match, Severity
from review_lsp.core.text import Span
from review_lsp.mcp.answers import Page, as_json
from review_lsp.review.listing.changes import list_changes, require_known
from review_lsp.review.listing.order import in_reading_order
from review_lsp.review.remarks import comments, findings
from review_lsp.review.remarks.anchoring import side_text
from review_lsp.review.state.review import Review
from review_lsp.review.views.listing import diff_view
from review_lsp.review.views.remarks import comment_view

_GROUP_FIELDS = ("id", "kind", "title", "places", "paths")


class NewFinding(BaseModel):
    path: str
    line: Annotated[int, Field(ge=1)]
    end_line: Annotated[int, Field(ge=0, description="The last line, if there are several.")] = 0
    severity: Severity = "medium"
    title: Annotated[str, Field(min_length=1, max_length=300)]
    detail: Annotated[str, Field(max_length=TEXT_LIMIT)] = ""


class ReviewTools:
    def __init__(self, opened: Callable[[], Review]) -> None:
        self._opened = opened

    def list_comments(self, paths: list[str] | None = None, page: Page = 1) -> str:
        """The open comments with their threads, where their code is today. This takes no batch."""
        review = self._opened()
        chosen = review.repository.path_filter(paths or ())
        listed = comments.list_comments(review, for_agent=True)
        threads = [thread for thread in listed if within(thread.path or "", chosen)]
        return as_json({"comments": [comment_view(review, thread, masked=True) for thread in threads]}, page)

    def read_diff(self, paths: list[str] | None = None, accepted_too: bool = False, page: Page = 1) -> str:
        """The hunks that the person has not accepted yet. Paths are files or folders, from the worktree's root."""
        review = self._opened()
        chosen = review.repository.path_filter(paths or ())
        require_known(review, chosen)
        changes = in_reading_order(review, list_changes(review, chosen, everything=accepted_too), chosen)
        diff = json.decode(json.encode(diff_view(review, changes, chosen)))
        # Without what only helps a person's eye, or repeats the hunks.
        diff["groups"] = [{key: group[key] for key in _GROUP_FIELDS} for group in diff["groups"]]
        for file in diff["files"]:
            del file["parts"], file["since_look"]
            for hunk in file["hunks"]:
                del hunk["changed"]
        return as_json(diff, page)

    def add_findings(self, found: Annotated[list[NewFinding], Field(max_length=200)]) -> str:
        """Point the person at problems in the code, all of them or none. Lines count from 1."""
        review = self._opened()
        by_path: dict[str, dict[int, Match]] = {}
        for number, each in enumerate(found):
            claim = Claim("ai", "agent", each.severity, each.title, each.detail)
            span = Span(each.line - 1, max(each.end_line, each.line))
            by_path.setdefault(review.repository.relative(each.path), {})[number] = Match(claim, span)
        recorded: dict[int, findings.Finding] = {}
        with review.store.transaction():
            for path, matches in by_path.items():
                if (text := side_text(review, path, "new")) is None:
                    raise ToolError(f"There is no file {path}.")
                recorded.update(
                    zip(matches, findings.record(review, path, [*matches.values()], b"", text), strict=True)
                )
        added = [recorded[number] for number in range(len(found))]
        return as_json({"findings": [{"id": each.id, "dismissed_before": each.dismissed} for each in added]})
