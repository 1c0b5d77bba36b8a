"""The review as a whole: its scope, and taking it elsewhere."""

from typing import Annotated

from review_lsp.commands.context import Context
from review_lsp.commands.declaration import Argument, Option, command
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.result import Result
from review_lsp.review import stepping
from review_lsp.review.landing.preview import preview_url, set_preview_url
from review_lsp.review.listing.wording import describe_scope
from review_lsp.review.opening import set_scope
from review_lsp.review.state.review import Review
from review_lsp.review.status import review_mode, set_review_mode

_BRANCHES_OFFERED = 10


@command(waits=True)
def scope(context: Context, *, scope: str = "", paths: tuple[str, ...] = ()) -> Result | None:
    """Choose the scope and path filter. Without `scope`, asks. For a pull request, gives its worktree."""
    review = context.review
    if not scope:
        offered = list(offered_scopes(review))
        if (chosen := context.choose(_("What do you want to review?"), offered)) is None:
            return None
        scope = offered[chosen]
    scoped = set_scope(review, context.actor, scope, review.repository.path_filter(paths))
    context.switch_to(scoped)
    if (root := scoped.repository.root) != review.repository.root:
        return Result(_("The pull request is checked out in {folder}.").format(folder=root), worktree=root)
    return Result(_("The scope is now {scope}.").format(scope=describe_scope(str(scoped.scope), scoped.paths)))


@command("step")
def step(
    context: Context,
    *,
    back: Annotated[bool, Option("--back", "Go to the commit before.")] = False,
    stop: Annotated[bool, Option("--stop", "Return to the whole.")] = False,
) -> Result:
    """Review the scope's next commit alone. What you accept counts for the whole, which returns after the last one."""
    return stepping.step(context.review, context.actor, back=back, stop=stop)


def offered_scopes(review: Review) -> dict[str, str]:
    """The usual scopes, each with its description."""
    head = review.head
    offered = {
        "auto": _("All the work on this branch, committed or not"),
        "working": _("What is not committed yet"),
        "staged": _("What is staged"),
    }
    if head.commit:
        offered["commit:HEAD"] = _("The last commit")
    for branch in sorted(head.branches - {head.branch}, key=lambda name: (name != head.trunk, name))[
        :_BRANCHES_OFFERED
    ]:
        offered[f"branch:{branch}"] = _("All since this branch left {branch}").format(branch=branch)
    offered.setdefault(str(review.scope), "")
    return offered


@command()
def mode(context: Context, *, on: bool | None = None) -> Result:
    """Switch review mode, or toggle it. While it is off, editors hide hunks, lenses and the rules' findings."""
    on = not review_mode(context.review) if on is None else on
    set_review_mode(context.review, context.actor, on)
    return Result(_("Review mode is on.") if on else _("Review mode is off. Comments still show."))


@command("ignores")
def ignores(context: Context, *, accept: Annotated[bool, Option("--accept", "Accept these rules.")] = False) -> Result:
    """List the new ignore rules that git does not show as a change, such as those in .git/info/exclude."""
    rules = context.review.ignore_rules
    added = "".join(f"{file}: {pattern}\n" for file, patterns in rules.added_unshown().items() for pattern in patterns)
    if accept:
        context.actor.require_person()
        rules.accept_unshown()
        return Result(_("Accepted the ignore rules."), text=added)
    return Result(
        _("Accept them with `review-lsp ignores --accept`.") if added else _("No new ignore rules."), text=added
    )


@command("preview")
def preview(
    context: Context,
    *,
    url: Annotated[str | None, Argument("[URL]")] = None,
    clear: Annotated[bool, Option("--clear", "Forget the URL.")] = False,
    no_open: Annotated[bool, Option("--no-open", "Only print it.")] = False,
) -> Result:
    """Open the project's preview in the browser or, given a URL, set it. An empty URL forgets it."""
    if url is not None or clear:
        url = url and url.strip()
        set_preview_url(context.review, context.actor, url)
        return Result(_("The preview URL is set.") if url else _("No preview URL is set."))
    if not (url := preview_url(context.review)):
        raise ReviewError(_("No preview URL is set."), hint=_("Set one with `review-lsp preview URL`."))
    if not no_open:
        context.open_url(url)
    return Result("", text=url + "\n")


@command("export", scoped=True)
def export(context: Context, *, all: Annotated[bool, Option("--all", "Include resolved comments.")] = False) -> Result:
    """Give the review as Markdown, to post on a pull request."""
    from review_lsp.review.landing.export import export_markdown

    text = export_markdown(context.review, resolved=all, for_agent=context.actor.is_agent)
    return Result("", text=text, format="md")


@command("merge", waits=True)
def merge(
    context: Context,
    *,
    into: Annotated[str | None, Option("--into", "The base, if it is not the trunk.", "BRANCH")] = None,
) -> Result | None:
    """Land this branch on its base, once all is reviewed, resolved and committed. It never pushes."""
    from review_lsp.review.landing import merging

    if context.typed:
        return merging.merge(context.review, context.actor, into)
    into = merging.require_mergeable(context.review, context.actor, into)
    question = _("Merge {branch} into {base}? Nothing is pushed.")
    if not context.confirm(question.format(branch=context.review.head.branch or "HEAD", base=into), _("Merge")):
        return None
    return merging.merge(context.load_review(), context.actor, into)
