"""`tour`: an agent's order for reading the change."""

import asyncio
import threading
from functools import partial

from review_lsp.core.actors import Actor
from review_lsp.core.checks import prompts
from review_lsp.core.checks.presets import sift
from review_lsp.core.checks.tours import read_tour
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.review.checks.explaining import Explanation
from review_lsp.review.checks.panel import Panel, Question
from review_lsp.review.checks.runs import Work
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.order import in_reading_order, remember_order
from review_lsp.review.state.review import Review
from review_lsp.store import tours

MOST_HUNKS = 2000


def write_tour(
    review: Review, actor: Actor, *, agent: str | None = None, cancel: threading.Event | None = None
) -> Explanation:
    """Store the tour, and list the files in its order. Blocks, so call it on a thread without an event loop."""
    actor.require_person()
    changes = in_reading_order(review, list_changes(review))
    subjects = sift(changes, generated=False)[0]
    hunks = {(change.path, hunk.old, hunk.new): hunk.id for change in changes for hunk in change.hunks}
    stops = [(each.path, edit) for each in subjects for edit in each.edits if (each.path, *edit) in hunks]
    if not stops:
        raise ReviewError(_("No unreviewed text is there to explain."), hint=_("`review-lsp diff` shows what is."))
    if len(stops) > MOST_HUNKS:
        raise ReviewError(
            _("A tour can cover at most {limit} hunks.").format(limit=MOST_HUNKS),
            hint=_("Accept the groups first, or narrow the scope to a folder."),
        )
    ids = [hunks[path, edit.old, edit.new] for path, edit in stops]
    with Panel(review, agent, cancel, use_cache=False) as panel:
        panel.show(review, subjects)
        work = Work()
        question = Question(prompts.tour(subjects, stops), "steps", partial(read_tour, ids=ids), None)
        tour = asyncio.run(panel.require(question, work))
    tours.save(review.store, review.id, tour)
    paths = {key: path for key, (path, _edit) in zip(ids, stops, strict=True)}
    toured = [paths[key] for step in tour.steps for key in step.hunks]
    remember_order(review, list(dict.fromkeys([*toured, *(change.path for change in changes)])))
    return Explanation(tour.purpose, work.usage, panel.notices)
