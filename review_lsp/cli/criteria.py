"""`init` and `criteria …`"""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click
from click import style

from review_lsp.cli.checks import agent_option, cache_option, interruptible
from review_lsp.cli.options import current_actor, current_review, json_option
from review_lsp.cli.terminal import one_line, print_json, say, warn
from review_lsp.core.errors import ReviewError
from review_lsp.core.handover.usage import Usage
from review_lsp.core.language import _
from review_lsp.review.checks.rubric import read_rubric, scaffold
from review_lsp.review.checks.views import describe_usage

if TYPE_CHECKING:
    from review_lsp.review.checks.fixtures import Case


@click.command()
def init() -> None:
    """Write an example criterion for AI review, with fixtures that test it."""
    if written := scaffold(current_review(), current_actor()):
        say("\n".join(written), _("Edit them, then `review-lsp accept --unseen .review-lsp` puts them to use."))
    else:
        say(_("The examples are already there."))


@click.group()
def criteria() -> None:
    """The criteria of AI review, as their files are now."""


@criteria.command("list")
@json_option
def list_command(as_json: bool) -> None:
    """List the criteria, or name the one that is broken."""
    review = current_review()
    rubric = read_rubric(review, accepted=False)
    chosen = rubric.choose((), built_in=review.config.check.built_in)
    if as_json:
        print_json({"criteria": chosen, "notices": rubric.notices})
        return
    for each in chosen:
        globs = style(one_line(" ".join(each.globs)), dim=True)
        click.echo(f"{style(one_line(each.name), bold=True)}  {one_line(each.description)}  {globs}")
    for notice in rubric.notices:
        warn(notice)


@criteria.command("test")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@agent_option
@cache_option
@json_option
def test_command(names: tuple[str, ...], agent: str | None, no_cache: bool, as_json: bool) -> None:
    """Run criteria on their fixtures, and have a judge compare with expected.md.

    Exits with 1 if a score is under 0.8, and with 3 if a case could not be judged.
    """
    from review_lsp.review.checks.fixtures import try_criteria

    with interruptible() as cancel:
        cases, notices = try_criteria(current_review(), names, agent=agent, use_cache=not no_cache, cancel=cancel)
    passed = sum(case.passed for case in cases)
    if as_json:
        print_json({"passed": passed == len(cases), "cases": list(map(_view, cases)), "notices": notices})
    else:
        click.echo("\n".join(line for case in cases for line in _lines(case)))
        usage = describe_usage(sum((case.usage for case in cases), Usage()))
        say(_("Passed: {passed} of {count}. {usage}.").format(passed=passed, count=len(cases), usage=usage), *notices)
    if cause := next((case.error for case in cases if case.error), None):
        raise ReviewError(_("Not every case could be judged."), hint=cause)
    sys.exit(passed < len(cases))


def _view(case: "Case") -> dict[str, Any]:
    view = {"criterion": case.criterion.name, "case": case.name, "passed": case.passed, "error": case.error}
    return view | {"usage": case.usage, "judgement": case.judgement} | (case.judgement.scores if case.judgement else {})


def _lines(case: "Case") -> Iterator[str]:
    mark = style(_("passed"), fg="green") if case.passed else style(_("failed"), fg="red")
    head = f"{mark}  {one_line(f'{case.criterion.name}/{case.name}')}"
    if case.judgement is None:
        yield f"{head}  {one_line(case.error)}"
        return
    scores = _("recall {recall:.2f}, precision {precision:.2f}, scope compliance {scope_compliance:.2f}")
    yield f"{head}  {scores.format(**case.judgement.scores)}"
    for each in case.judgement.expectations:
        if each.found_by is None:
            yield "    " + one_line(_("missed: {expected}").format(expected=each.expected))
    for label in case.judgement.labels:
        if label.verdict != "correct":
            yield "    " + one_line(
                f"{label.verdict}: {case.found[label.finding - 1].match.claim.title}. {label.reason}"
            )
