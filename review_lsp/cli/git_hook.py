"""git's pre-push hook: `setup git`, and the command that the hook runs."""

import sys

import click

from review_lsp.cli.options import current_actor, current_review
from review_lsp.cli.terminal import say
from review_lsp.core.language import _
from review_lsp.git import hooks, jj
from review_lsp.review.landing.pushing import require_reviewed


def set_up_git(*, remove: bool) -> None:
    current_actor().require_person()
    repository = current_review(pull="stay").repository  # opening it records where the review starts
    if not remove:
        hooks.add_pre_push(repository, (sys.executable, "-P", "-m", "review_lsp", "pre-push"))
        message = _("{path} now stops a push that holds unreviewed text. `git push --no-verify` skips it.")
    elif hooks.remove_pre_push(repository):
        message = _("Removed review-lsp from {path}.")
    else:
        message = _("review-lsp is not in {path}.")
    say(message.format(path=hooks.pre_push_file(repository)))
    if not remove and jj.is_used(repository):
        say(_("`jj git push` runs no hooks, so only `git push` is checked."))


@click.command("pre-push", hidden=True)
def pre_push() -> None:
    """Refuse if the refs that git names on standard input hold unreviewed text."""
    rows = (line.rsplit(" ", 3) for line in sys.stdin.read().splitlines() if line)
    require_reviewed(current_review("auto", pull="stay"), [(row[0], row[1]) for row in rows])
