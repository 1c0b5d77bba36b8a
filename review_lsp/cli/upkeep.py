"""Looking after the installation: doctor, purge, completion."""

import os

import click

from review_lsp.cli.options import current_actor, current_review, json_option
from review_lsp.cli.terminal import plain, print_json, say
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, padded
from review_lsp.review import upkeep

_MARKS = {"ok": ("✓", "green"), "note": ("-", "yellow"), "fault": ("✗", "red")}


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check git, the store, editors and agents, and say how to mend what is missing."""
    from review_lsp.review.doctor import diagnose

    found = list(diagnose(os.getcwd()))
    if as_json:
        print_json({"checks": found})
    else:
        for one in found:
            click.echo(f"{click.style(*_MARKS[one.state])} {padded(plain(one.subject), 14)} {plain(one.detail)}")
    if any(one.state == "fault" for one in found):
        raise ReviewError(_("Something is wrong."), hint=_("Mend it as described above."))


@click.command()
@click.option(
    "--days",
    default=upkeep.KEEP_DAYS,
    type=click.IntRange(0, 10**6),
    show_default=True,
    help="Keep this much of the journal.",
)
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
def purge(days: int, yes: bool) -> None:
    """Remove resolved comments and old rejected bytes. Open comments and baselines always stay."""
    review = current_review()
    current_actor().require_person()
    found = upkeep.purgeable(review, days)
    question = _(
        "Remove {comments} resolved or deleted comments, "
        "and the saved bytes of {entries} actions older than {days} days?"
    )
    if not (yes or click.confirm(question.format(days=days, **found._asdict()))):
        raise ReviewError(_("Nothing was removed."), hint=_("Answer yes, or pass --yes."))
    upkeep.purge(review, current_actor(), days)
    say(_("The store now takes {size:.1f} MB.").format(size=os.path.getsize(review.store.file) / 2**20))


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands in SHELL: eval "$(review-lsp completion bash)"."""
    from click.shell_completion import shell_complete

    shell_complete(context.find_root().command, {}, "review-lsp", "_REVIEW_LSP_COMPLETE", f"{shell}_source")
