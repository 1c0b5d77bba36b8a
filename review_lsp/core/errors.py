"""Errors that a person can act on. Each front end translates them in one place."""

from review_lsp.core.language import _, sentences


class ReviewError(Exception):
    """Refused or failed: one sentence, and the next step."""

    def __init__(self, message: str, *, hint: str) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return sentences(self.message, self.hint)


class BadInput(ReviewError):
    """The request itself is malformed."""


class CannotAsk(ReviewError):
    def __init__(self) -> None:
        super().__init__(_("This editor cannot ask you to choose or confirm."), hint=_("Do it in a terminal instead."))


class NotARepository(ReviewError):
    """The folder lies in no git worktree."""


class Unanswered(ReviewError):
    """An editor was asked for an edit, and may yet make it."""


class StaleHunk(ReviewError):
    """What the person looked at is no longer there."""
