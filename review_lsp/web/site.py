"""All that one running `review-lsp web` holds."""

import os

from review_lsp.core.language import first_known
from review_lsp.review.session.session import Session
from review_lsp.review.session.snapshots import ReviewSnapshot
from review_lsp.review.state.review import Review
from review_lsp.web.background import BackgroundJob
from review_lsp.web.drawn import DrawnFiles
from review_lsp.web.events import Events
from review_lsp.web.guard import Access
from review_lsp.web.turns import TurnWatcher


class Site:
    def __init__(self, review: Review, access: Access) -> None:
        self.access = access
        self.name = os.path.basename(review.repository.root)
        self.language = first_known([review.user_config.language or ""])
        self.events = Events()
        self.drawn = DrawnFiles()
        self.grouped: ReviewSnapshot | None = None  # the one in which groups were last found
        self.jobs: dict[str, BackgroundJob] = {}  # the last of each command
        self.turns = TurnWatcher(review, self.events.announce)
        self.session = self._follow(review)

    def switch_to(self, review: Review) -> None:
        """A pull request's review, for one, lies in another worktree."""
        earlier, self.session = self.session, self._follow(review)
        self.grouped = None
        earlier.close()

    def close(self) -> None:
        self.events.close()
        self.session.close()
        for job in self.jobs.values():
            job.stop()
        self.turns.close()

    def _follow(self, review: Review) -> Session:
        session = Session(lambda: review)
        session.subscribe(lambda event: self.events.announce())
        session.start_watching()
        return session
