"""Comments on groups."""

from review_lsp.core.actors import Actor
from review_lsp.core.changes.versions import text_of
from review_lsp.core.groups import title
from review_lsp.core.language import ENGLISH, speaking
from review_lsp.core.secrets import mask
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.groups import list_groups, require_group
from review_lsp.review.remarks.comments import Target, add_comment, require_text
from review_lsp.review.state.review import Review


def comment_on_group(review: Review, actor: Actor, key: str, text: str) -> str:
    """One comment, on the group's example, that says that it is about all of the group. Returns its id."""
    target, postscript = group_target(review, key)
    return add_comment(review, actor, target, require_text(text) + postscript)


def group_target(review: Review, key: str) -> tuple[Target, str]:
    """Where a comment on a group goes, and the words that end it."""
    changes = {change.path: change for change in list_changes(review)}
    group = require_group(list_groups(review, list(changes.values()), [key]), key)
    place = group.example
    if place.new.start < place.new.end:
        target = Target(place.path, place.new, "new", text_of(changes[place.path].new))
    elif place.old.start < place.old.end:
        target = Target(place.source, place.old, "old", text_of(changes[place.source].old))
    else:
        target = Target(place.path)
    with speaking(ENGLISH):  # a model reads it
        about = mask(title(group))
    return target, f"\n\nThis is about all of: {about}"
