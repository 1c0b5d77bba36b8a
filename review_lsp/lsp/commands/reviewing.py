"""The review as a whole: its scope, moving about in it, and taking it elsewhere."""

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, padded
from review_lsp.core.result import Result
from review_lsp.lsp import requests
from review_lsp.lsp.calls import RequestContext
from review_lsp.lsp.commands.declaring import command, done
from review_lsp.lsp.remarks import as_diff
from review_lsp.lsp.shapes import summary
from review_lsp.lsp.uris import uri_of
from review_lsp.review.listing.wording import describe_left, describe_scope
from review_lsp.review.opening import set_scope
from review_lsp.review.status import review_mode, set_review_mode


@command(waits=True)
def scope(at: RequestContext, *, scope: str = "", paths: tuple[str, ...] = ()) -> Result | None:
    """Choose the scope and path filter. Without `scope`, asks. For a pull request, gives its worktree as `uri`."""
    if not scope:
        offered = [each["scope"] for each in requests.scopes(at)["scopes"]]
        if (chosen := at.client.choose(_("What do you want to review?"), offered)) is None:
            return None
        scope = offered[chosen]
    review = set_scope(at.review, at.actor, scope, [at.review.repository.relative(path) for path in paths])
    if (root := review.repository.root) != at.review.repository.root:
        return Result(_("The pull request is checked out in {folder}.").format(folder=root), (), uri=uri_of(root))
    return done(_("The scope is now {scope}.").format(scope=describe_scope(str(review.scope), review.paths)))


@command()
def mode(at: RequestContext, *, on: bool | None = None) -> Result:
    """Switch review mode, or toggle it. Off, hunks, lenses and rules' findings are quiet."""
    on = not review_mode(at.review) if on is None else on
    set_review_mode(at.review, at.actor, on)
    return done(_("Review mode is on.") if on else _("Review mode is off. Comments still show."))


@command()
def next_(at: RequestContext, *, line: int = 0, kind: requests.Kind = "hunk", backward: bool = False) -> Result:
    """Show the next `hunk`, `comment` or `finding`."""
    stop = requests.next_(at, line=line, kind=kind, backward=backward)
    if stop is None:
        return done(_("There is no more of that."))
    if not stop["exists"]:
        return diff(RequestContext(at.worktree, stop["path"]))
    at.client.show(stop["uri"], f"{stop['path']}:{stop['line']}", stop["line"] - 1)
    return done("", stop["id"])


@command()
def status(at: RequestContext) -> Result:
    """Say where the review stands."""
    now = at.overview().status
    return Result(summary(now) + ".", now.warnings)


@command()
def diff(at: RequestContext, *, hunk: str | None = None, since_batch: bool = False, reveal: bool = False) -> Result:
    """The unreviewed changes of a hunk, a file or the review, as a diff in `text`."""
    if reveal:
        at.actor.require_person()
    changes = requests.changes_at(at, since_batch=since_batch, seeing=hunk is None)
    return (
        Result("", (), None, as_diff(changes, hunk, reveal=reveal), "diff")
        if changes
        else done(describe_left(0, 0) + ".")
    )


@command()
def preview(at: RequestContext, *, url: str | None = None) -> Result:
    """Open the project's preview URL, or set it. An empty `url` forgets it."""
    from review_lsp.review.landing.preview import preview_url, set_preview_url

    if url is not None:
        set_preview_url(at.review, at.actor, url)
        return done(_("The preview URL is set.") if url else _("No preview URL is set."))
    if not (url := preview_url(at.review)):
        raise ReviewError(_("No preview URL is set."), hint=_("Set one with `review-lsp preview URL`."))
    at.client.show(url, url)
    return done("")


@command()
def export(at: RequestContext) -> Result:
    """The review as Markdown, in `text`."""
    from review_lsp.review.landing.export import export_markdown

    return Result("", (), None, export_markdown(at.review), "md")


@command(waits=True)
def merge(at: RequestContext, *, into: str | None = None) -> Result | None:
    """Land the reviewed branch on its base, once the person confirms."""
    from review_lsp.review.landing import merging

    branch, into = at.review.head.branch or "HEAD", merging.require_mergeable(at.review, at.actor, into)
    question = _("Merge {branch} into {base}? Nothing is pushed.").format(branch=branch, base=into)
    return merging.merge(at.worktree.review(), at.actor, into) if at.client.confirm(question, _("Merge")) else None


@command(waits=True)
def doctor(at: RequestContext) -> Result:
    """Check git, the store, editors and agents; the report is `text`."""
    from review_lsp.review.doctor import diagnose

    found = list(diagnose(at.worktree.root))
    text = "".join(f"{each.state:5} {padded(each.subject, 14)} {each.detail}\n" for each in found)
    faults = [each.detail for each in found if each.state == "fault"]
    return Result(_("Something is wrong.") if faults else "", faults, None, text, None if faults else "txt")
