"""One request, as the pages and actions see it."""

from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import urlencode

import msgspec
from starlette.requests import Request
from starlette.responses import HTMLResponse

from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _
from review_lsp.core.nesting import shallow
from review_lsp.core.secrets import masked_lines
from review_lsp.review.opening import open_review
from review_lsp.review.remarks.anchoring import side_text
from review_lsp.review.remarks.comments import Thread
from review_lsp.review.remarks.findings import Finding
from review_lsp.review.session.snapshots import ReviewSnapshot
from review_lsp.review.state.actors import identify
from review_lsp.review.state.review import Review
from review_lsp.review.views.remarks import CommentView, comment_view
from review_lsp.web.rendering import TEMPLATES
from review_lsp.web.site import Site

MOST_QUOTED = 8  # lines

T = TypeVar("T")


class _Whereabouts(msgspec.Struct):
    worktree: str = ""


class PageRequest:
    def __init__(self, site: Site, request: Request, body: bytes, language: str) -> None:
        self.site = site
        self.actor = identify("web", in_browser="sec-fetch-site" in request.headers)
        self.http = request
        self.query = request.query_params
        self._body = body
        self._language = language

    @cached_property
    def worktree(self) -> str:
        """The root of another worktree that the request is about, or "" for the one that the page shows."""
        return self.asked(_Whereabouts).worktree

    @cached_property
    def review(self) -> Review:
        return self.review_in(self.worktree)

    def review_in(self, root: str) -> Review:
        own = self.site.session.synced_review()
        if root in ("", own.repository.root):
            return own
        if root not in own.repository.worktrees():
            raise ReviewError(_("There is no {path}.").format(path=root), hint=_("Reload the page."))
        return open_review(root, pull="stay")

    @cached_property
    def snapshot(self) -> ReviewSnapshot:
        return self.site.session.snapshot()

    def asked(self, kind: type[T]) -> T:
        """What the script sent, or else what the address says."""
        try:
            if self._body:
                return shallow(lambda: msgspec.json.decode(self._body, type=kind))
            return msgspec.convert(dict(self.query), kind, strict=False)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            message = _("The request is malformed ({cause}).").format(cause=error)
            raise BadInput(message, hint=_("Reload the page.")) from None

    def comment(self, thread: Thread) -> CommentView:
        return comment_view(self.review, thread)

    def code_of(self, finding: Finding) -> str:
        lines = masked_lines(side_text(self.review, finding.path, finding.side) or b"", [finding.path])
        return "\n".join(lines[slice(*finding.span)][:MOST_QUOTED]) if finding.state != "outdated" else ""

    def link(self, address: str, **query: object) -> str:
        given = {name: value for name, value in query.items() if value is not None}
        return f"{address}?{urlencode({'token': self.site.access.token, **given}, doseq=True, safe='/')}"

    def html(self, template: str, /, **values: Any) -> str:
        shared = {"link": self.link, "language": self._language.replace("_", "-"), "request": self}
        return TEMPLATES.get_template(template).render(shared | values)

    def render(self, template: str, code: int = 200, /, **values: Any) -> HTMLResponse:
        return HTMLResponse(self.html(template, **values), code)
