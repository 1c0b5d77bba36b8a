"""What the commands share: opening the review, and reading paths."""

import os
from collections.abc import Iterable

import click

from review_lsp.core.actors import Actor
from review_lsp.core.language import ENGLISH, use_language
from review_lsp.review.batches.resuming import resume
from review_lsp.review.opening import Pull, open_review
from review_lsp.review.state.actors import identify
from review_lsp.review.state.review import Review


def english_for_json(context: click.Context, option: click.Parameter, value: bool | str) -> bool | str:
    """Programs read JSON, so no sentence in it depends on the person's language."""
    if value in (True, "json", "sarif"):
        use_language(ENGLISH)
    return value


def only_the_person(context: click.Context, option: click.Parameter, value: bool) -> bool:
    if value:
        current_actor().require_person()
    return value


reveal_option = click.option("--reveal", is_flag=True, callback=only_the_person, help="Show secrets instead of masks.")
scope_option = click.option("--scope", metavar="SCOPE", help="Compare other versions than the review's own scope does.")
json_option = click.option("--json", "as_json", is_flag=True, callback=english_for_json, help="Print JSON.")


def current_actor() -> Actor:
    return identify("cli")


def current_review(scope: str | None = None, *, pull: Pull = "enter") -> Review:
    return resume(open_review(os.getcwd(), scope=scope, pull=pull))


def latest_review(scope: str | None) -> Review:
    """For looking: a pull request that is named as the scope is fetched first."""
    return current_review(scope, pull="fetch" if scope else "enter")


def worktree_path(review: Review, argument: str) -> str:
    return review.entered_from.relative(argument, os.getcwd())


def worktree_paths(review: Review, arguments: Iterable[str]) -> list[str]:
    return review.entered_from.path_filter(arguments, os.getcwd())
