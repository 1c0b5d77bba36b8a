"""Where the project under review can be seen running."""

from urllib.parse import urlsplit

from review_lsp.core.actors import Actor
from review_lsp.core.errors import BadInput
from review_lsp.core.language import _
from review_lsp.review.state.review import Review
from review_lsp.store import reviews


def preview_url(review: Review) -> str | None:
    """The one that was set for this repository, or else the configuration's."""
    url = reviews.setting(review.store, "preview") or review.config.preview
    return _checked(url) if url else None


def set_preview_url(review: Review, actor: Actor, url: str | None) -> None:
    actor.require_person()
    reviews.set_setting(review.store, "preview", _checked(url.strip()) if url else "")


def _checked(url: str) -> str:
    """Other schemes can run programs or scripts when they are opened."""
    try:
        parts = urlsplit(url)
        if (
            parts.scheme in ("http", "https")
            and parts.hostname
            and parts.port != 0
            and url.isprintable()
            and " " not in url
        ):
            return url
    except ValueError:
        pass
    raise BadInput(
        _("“{url}” is not an HTTP or HTTPS address.").format(url=url), hint=_("Give one such as http://localhost:3000.")
    )
