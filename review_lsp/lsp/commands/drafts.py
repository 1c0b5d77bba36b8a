"""LSP cannot ask for text, so a command that comes without its `text` opens a Markdown file to write it in."""

from collections.abc import Callable

from review_lsp.core.language import _
from review_lsp.core.result import Result
from review_lsp.core.secrets import masked_lines
from review_lsp.lsp.context import RequestContext
from review_lsp.lsp.uris import uri_of
from review_lsp.review.remarks import comments, drafts
from review_lsp.review.remarks.anchoring import require_lines
from review_lsp.review.remarks.comments import Target
from review_lsp.review.remarks.drafts import Draft
from review_lsp.review.views.hunks import line_numbers

_QUOTED = 20  # lines of code


def draft_comment(context: RequestContext, *, target: Target) -> Result:
    about = [target.path or _("The whole review")]
    if target.path and target.span:
        require_lines(target.path, target.span, target.side, target.seen)
        code = masked_lines(target.seen or b"", [target.path], target.span)[:_QUOTED]
        about = ["{}:{}-{}".format(target.path, *line_numbers(target.span)), *(f"    {line}" for line in code)]
    return _open(context, Draft(context.review.repository.name, "comment", target), [*context.notes, *about])


def draft_group_comment(context: RequestContext, *, id: str) -> Result:
    from review_lsp.review.remarks.groups import group_target

    target, postscript = group_target(context.review, id)
    return _open(context, Draft(context.review.repository.name, "comment", target, text=postscript), [id])


def draft_reply(context: RequestContext, *, id: str) -> Result:
    found = comments.find_comment(context.review, id)
    thread = [found.text, *(f"↳ {_(each.author)}: {each.text}" for each in found.replies)]
    return _open(context, Draft(context.review.repository.name, "reply", comment=found.id), thread)


def draft_edit(context: RequestContext, *, id: str) -> Result:
    found = comments.find_comment(context.review, id)
    return _open(
        context, Draft(context.review.repository.name, "comment", comment=found.id, text=found.text), [found.id]
    )


def _open(context: RequestContext, draft: Draft, about: list[str]) -> Result:
    file = drafts.begin(context.review, draft, about)
    context.client.show(uri_of(file), _("Write your comment in {file}, and save it.").format(file=file), line=0)
    return Result("")


DRAFTS: dict[str, Callable[..., Result]] = {
    "comment": draft_comment,
    "commentGroup": draft_group_comment,
    "reply": draft_reply,
    "edit": draft_edit,
}
