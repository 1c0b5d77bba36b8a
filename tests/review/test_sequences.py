"""Any sequence of edits, verdicts and commits, against a model that knows what was accepted."""

import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from review_lsp.core.errors import ReviewError
from review_lsp.review.listing.changes import last_shown, list_changes, remember_shown
from review_lsp.review.state.context import open_review
from review_lsp.review.verdicts import journal
from review_lsp.review.verdicts.accepting import accept, approve
from review_lsp.review.verdicts.choices import Choice
from review_lsp.review.verdicts.rejecting import reject
from tests.repo import Repo, numbered

VERBS = ["edit"] * 4 + ["delete", "look", "accept", "reject", "approve", "undo", "redo", "stage", "commit"]
steps = st.lists(
    st.tuples(st.sampled_from(VERBS), st.integers(0, 30), st.sampled_from(["auto", "working"])), min_size=8, max_size=16
)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps)
def test_no_unaccepted_line_is_ever_hidden(repo, in_process, steps):
    repo = Repo.create(Path(tempfile.mkdtemp(dir=repo.root.parent), "repo"), repo.env)
    repo.commit({"f": numbered(12)})

    def review(scope="auto"):
        return open_review(str(repo.root), "cli", scope=scope)

    def lines(hunks):
        return {line for hunk in hunks for line in hunk.added.decode().splitlines()}

    def hunks(scope="auto"):
        return [hunk for change in list_changes(review(scope)) for hunk in change.hunks]

    blessed, seen = set(numbered(12).splitlines()), {}
    hunks()
    for number, (verb, at, scope) in enumerate(steps):
        text = repo.read("f").splitlines(keepends=True)
        waiting = hunks(scope)
        chosen = waiting[at % len(waiting) :][:1] if waiting else []
        with suppress(ReviewError):
            if verb in ("edit", "delete"):
                at %= len(text) + 1
                text[at : at + (number % 2 or verb == "delete")] = [f"new {number}\n"] * (verb == "edit")
                repo.write("f", "".join(text))
            elif verb == "look":
                remember_shown(review(scope), list_changes(review(scope)), ())
                seen[scope] = lines(waiting)
            elif verb == "accept" and chosen:
                accept(review(scope), Choice([chosen[0].id]))
                blessed |= lines(chosen)
            elif verb == "reject" and chosen:
                reject(review(scope), Choice([chosen[0].id]))
            elif verb == "approve":
                approve(review(scope), last_shown(review(scope)))
                blessed |= seen.get(scope, lines(waiting))
            elif verb in ("undo", "redo"):
                getattr(journal, verb)(review())
        if verb in ("stage", "commit"):
            repo.git("add", "f") if verb == "stage" else repo.commit()
        assert set(repo.read("f").splitlines()) - blessed <= lines(hunks())
