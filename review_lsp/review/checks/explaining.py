"""`explain`: an agent's account of a hunk or a file's changes."""

import asyncio
import threading
from collections.abc import Sequence
from typing import NamedTuple

from review_lsp.core.checks import prompts
from review_lsp.core.checks.presets import sift
from review_lsp.core.checks.replies import read_prose
from review_lsp.core.checks.subjects import portions
from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.usage import Usage
from review_lsp.core.language import _
from review_lsp.review.checks.panel import Panel, Question
from review_lsp.review.checks.running import chosen_changes
from review_lsp.review.checks.runs import Work
from review_lsp.review.state.review import Review


class Explanation(NamedTuple):
    text: str  # a model's Markdown: not to be trusted
    usage: Usage
    notices: list[str]


def explain(
    review: Review,
    *,
    hunks: Sequence[str] = (),
    paths: Sequence[str] = (),
    agent: str | None = None,
    model: str | None = None,
    cancel: threading.Event | None = None,
) -> Explanation:
    """Blocks, so call it on a thread without an event loop."""
    subjects = sift(chosen_changes(review, hunks, paths), generated=True)[0]
    if not subjects:
        raise ReviewError(_("No unreviewed text is there to explain."), hint=_("`review-lsp diff` shows what is."))
    if len(portions(subjects)) > 1:
        raise ReviewError(_("That is too much to explain at once."), hint=_("Name a smaller part, such as one hunk."))
    with Panel(review, agent, cancel) as panel:
        panel.show(review, subjects)
        question = Question(prompts.explain(subjects), None, read_prose, subjects, model)
        work = Work()
        return Explanation(asyncio.run(panel.require(question, work)), work.usage, panel.notices)
