"""What stands above the files: why the change was made, the review's totals, and its groups."""

from starlette.responses import Response

from review_lsp.review.listing.purpose import purpose
from review_lsp.review.since.comparisons import choices
from review_lsp.review.views.groups import whole_group_view
from review_lsp.web.actions import Subject
from review_lsp.web.requests import PageRequest


def overview(request: PageRequest) -> Response:
    """Groups can take seconds in a large change, so only this part waits for them. The others use the last found."""
    site, snapshot = request.site, request.snapshot
    groups = site.session.find_groups(snapshot)
    site.grouped = snapshot
    paths = {path for group in groups for path in group.paths}
    listed = site.drawn.keep_listing([change for change in snapshot.changes if change.path in paths])
    has_tour = any(choice.since == "tour" for choice in choices(snapshot.review))
    return request.render(
        "parts/overview.html",
        has_tour=has_tour,
        snapshot=snapshot,
        purpose=purpose(snapshot.review),
        groups=groups,
        listed=listed,
    )


def group_places(request: PageRequest) -> Response:
    group = whole_group_view(request.review, request.snapshot.changes, request.asked(Subject).id)
    return request.render("parts/places.html", group=group)
