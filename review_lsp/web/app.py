"""The addresses, and the one place where errors become responses."""

import os
from collections.abc import Callable

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _, use_language
from review_lsp.core.result import Result
from review_lsp.core.secrets import mask
from review_lsp.core.text import spelled_out
from review_lsp.web import batches, changes, diffs, looking, overview, remarks, runs, search, since
from review_lsp.web.actions import ACTIONS, Action, Question, question_key
from review_lsp.web.guard import guarded
from review_lsp.web.offers import without_commands
from review_lsp.web.rendering import language_for
from review_lsp.web.requests import PageRequest
from review_lsp.web.site import Site

MOST_BYTES = 2 * 2**20  # of a request

Page = Callable[[PageRequest], Response]

PAGES: dict[str, Page] = {
    "/": changes.page,
    "/since": since.page,
    "/comments": remarks.comments_page,
    "/findings": remarks.findings_page,
    "/queue": batches.queue_page,
    "/timeline": batches.timeline_page,
    "/timeline/{batch}": batches.batch_page,
    "/runs": runs.list_page,
    "/runs/{run}": runs.run_page,
    "/runs/{run}/tasks/{task:int}": runs.task_page,
    "/runs/{run}/criteria/{criterion:path}": runs.criterion_page,
    # Parts, which the script puts into a page.
    "/part/bar": changes.bar,
    "/part/inbox": changes.inbox_part,
    "/part/files": changes.files,
    "/part/file": diffs.file,
    "/part/image": diffs.image,
    "/part/overview": overview.overview,
    "/part/places": overview.group_places,
    "/part/search": search.search,
    "/part/approve": changes.approve_dialog,
    "/part/settings": changes.settings_dialog,
    "/part/commit": changes.commit_dialog,
    "/part/ignores": changes.ignores_dialog,
    "/part/check": runs.check_dialog,
    "/part/submit": batches.submit_dialog,
    "/part/undo_turn": batches.undo_turn_dialog,
    "/part/turns": batches.turns_part,
    "/part/evidence": since.evidence,
    "/part/text": remarks.text_to_edit,
}
LOOKS = looking.see, looking.see_groups, looking.see_sections, looking.keep_text


def create_app(site: Site) -> ASGIApp:
    def route(address: str, page: Page, *methods: str) -> Route:
        async def endpoint(request: Request) -> Response:
            language = site.language or language_for(request.headers.get("accept-language", ""))
            use_language(language)
            body = b""
            async for chunk in request.stream():
                if len(body := body + chunk) > MOST_BYTES:
                    error = BadInput(_("The request is too large."), hint=_("Shorten or split it."))
                    return _refusal(PageRequest(site, request, b"", language), error)
            return await run_in_threadpool(_answer, page, PageRequest(site, request, body, language))

        return Route(address, endpoint, methods=methods)

    async def events(request: Request) -> Response:
        return StreamingResponse(site.events.stream(), media_type="text/event-stream")

    routes = [
        *(route(address, page, "GET", "POST") for address, page in PAGES.items()),
        *(route(f"/do/{verb}", _acting(action), "POST") for verb, action in ACTIONS.items()),
        *(route(f"/do/{look.__name__}", _answering(look), "POST") for look in LOOKS),
        Route("/events", events),
        Mount("/static", StaticFiles(directory=os.path.join(os.path.dirname(__file__), "static"))),
    ]
    return guarded(Starlette(routes=routes), site.access)


def _answering(action: Action) -> Page:
    return lambda request: _said(request, action(request))


def _acting(action: Action) -> Page:
    def act(request: PageRequest) -> Response:
        try:
            return _said(request, action(request))
        except Question as question:
            key = question_key(question.text, question.options)
            return JSONResponse({"question": request.html("dialogs/question.html", question=question, key=key)})
        finally:
            request.site.events.announce()

    return act


def _answer(page: Page, request: PageRequest) -> Response:
    try:
        return page(request)
    except OSError as error:
        return _refusal(request, ReviewError(f"{error}.", hint=_("Fix the cause, then try again.")))
    except ReviewError as error:
        return _refusal(request, error)


def _refusal(request: PageRequest, error: ReviewError) -> Response:
    code = 400 if isinstance(error, BadInput) else 409
    if request.http.url.path.startswith(("/do/", "/part/")):
        return _said(request, Result(error.message, (error.hint,)), code)
    return request.render("error.html", code, error=error)


def _said(request: PageRequest, outcome: Result, code: int = 200) -> Response:
    lines, offers = zip(*(without_commands(text) for text in (outcome.message, *outcome.notes)), strict=True)
    message, *notes = (spelled_out(mask(line)) for line in lines)
    offered = [offer for some in offers for offer in some]
    said = {
        "message": message,
        "notes": list(filter(None, notes)),
        "id": outcome.id,
        "path": outcome.path,
        "line": outcome.line,
    }
    return JSONResponse(said | {"offers": request.html("parts/offers.html", offered=offered) if offered else ""}, code)
