"""Tools to have the changes reviewed by other agents. A check outlasts a tool call, so it starts and is read later."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from typing import Annotated

from pydantic import Field

from review_lsp.mcp.answers import Page, as_json
from review_lsp.review.state.review import Review
from review_lsp.review.views.remarks import finding_view


class CheckTools:
    def __init__(self, opened: Callable[[], Review]) -> None:
        self._opened = opened
        self.cancel = threading.Event()

    def start_check(self, paths: list[str] | None = None, instructions: str = "") -> str:
        """Have fresh, read-only agents review the unreviewed changes against the project's criteria.

        This spends model tokens. Gives the id of a run, for read_check.
        """
        from review_lsp.review.checks.running import CheckRequest, check
        from review_lsp.review.checks.runs import Run

        review = self._opened()
        request = CheckRequest(paths=tuple(map(review.repository.relative, paths or ())), extra=instructions)
        started: Future[str] = Future()

        def progress(run: Run) -> None:
            if not started.done():
                started.set_result(run.id)

        def carry_out() -> None:
            try:
                check(review, request, progress, self.cancel)
            except Exception as error:  # once it has started, the run itself records what stopped it
                if not started.done():
                    started.set_exception(error)

        threading.Thread(target=copy_context().run, args=[carry_out]).start()
        return as_json({"run": started.result()})

    def read_check(
        self, run: str | None = None, wait_seconds: Annotated[float, Field(ge=0, le=50)] = 0, page: Page = 1
    ) -> str:
        """A check's state and findings so far; by default, the newest. Only a complete one has covered everything."""
        from review_lsp.review.checks import runs, views

        review, deadline = self._opened(), time.monotonic() + wait_seconds
        while (found := runs.read_run(review, run)).state == "running" and time.monotonic() < deadline:
            time.sleep(0.2)
        listed = [finding_view(finding) for finding in views.findings_of(review.reopened(), found)]
        return as_json(views.run_summary(found) | {"findings": listed, "remarks": views.remarks(found)}, page)
