"""`comment …`"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import click
import msgspec

from review_lsp.cli.declared import DeclaredGroup
from review_lsp.cli.options import (
    current_actor,
    current_review,
    json_option,
    reveal_option,
    scope_option,
)
from review_lsp.cli.readers import target_at
from review_lsp.cli.terminal import print_json, say
from review_lsp.core.errors import BadInput
from review_lsp.core.language import _, ngettext
from review_lsp.core.nesting import shallow
from review_lsp.core.text import BOM
from review_lsp.review.remarks import comments
from review_lsp.review.remarks.comment_imports import ImportedComment, import_comments, naming_entry
from review_lsp.review.remarks.comments import Target
from review_lsp.review.state.review import Review
from review_lsp.review.views.remarks import comment_view

IMPORT_LIMIT = 64 * 2**20
_PLAIN_KEYS = ("text", "path", "line", "end_line", "side")


def _imported_target(review: Review, item: ImportedComment, keys: Collection[str]) -> Target:
    """A misnamed key must not turn a comment on lines into one on the file, or on the whole review."""
    missing = "line" if item.path else "path"
    strange = set(keys).difference(_PLAIN_KEYS)
    if (strange and missing not in keys) or (not getattr(item, missing) and (item.line or item.end_line)):
        raise BadInput(
            _("The comment “{text}” has no {key}.").format(text=item.text[:40], key=missing),
            hint=_("The keys are path, line, end_line, side and text."),
        )
    return target_at(review, item.path, item.line, item.end_line, item.side) if item.path else Target()


@contextmanager
def _decoding(message: str) -> Iterator[None]:
    try:
        yield
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        hint = _('Give a list such as [{"path": "cart.py", "line": 3, "text": "Why?"}].')
        raise BadInput(message.format(cause=error), hint=hint) from None


@click.group(cls=DeclaredGroup)
def comment() -> None:
    """Write, read and settle comments."""


@comment.command("import")
@click.argument("file", type=click.File("rb"))
@scope_option
def import_command(file: BinaryIO, scope: str | None) -> None:
    """Add all the comments in a JSON list of {path, line, end_line?, text}, or none. FILE may be -.

    It also takes what `comment list --json` writes, with authors, replies and states.
    """
    review = current_review(scope)
    data = file.read(IMPORT_LIMIT + 1)
    if len(data) > IMPORT_LIMIT:
        raise BadInput(_("The file is over {size} MB.").format(size=IMPORT_LIMIT >> 20), hint=_("Shorten or split it."))
    with _decoding(_("These are not comments in UTF-8 JSON: {cause}.")):
        found = shallow(msgspec.json.decode, data.removeprefix(BOM))
        entries = msgspec.convert(found.get("comments", found) if isinstance(found, dict) else found, list[Any])
    items = []
    for number, entry in enumerate(entries, 1):
        with naming_entry(number), _decoding(_("This is not a comment: {cause}.")):
            item = msgspec.convert(entry, ImportedComment, strict=False)
            items.append((_imported_target(review, item, entry), item))
    count = len(import_comments(review, current_actor(), items))
    say(ngettext("Added {count} comment.", "Added {count} comments.", count).format(count=count))


@comment.command("list")
@click.option("--all", "resolved", is_flag=True, help="List resolved comments too.")
@click.option("--review", "number", type=click.IntRange(1, 2**62), help="Another review's, by its number in `reviews`.")
@reveal_option
@scope_option
@json_option
def list_command(resolved: bool, number: int | None, reveal: bool, scope: str | None, as_json: bool) -> None:
    """List the comments where their code is today."""
    review = current_review(scope)
    for_agent = current_actor().is_agent
    views = [
        comment_view(review, thread, masked=for_agent, reveal=reveal)
        for thread in comments.list_comments(review, resolved=resolved, of=number, for_agent=for_agent)
    ]
    if as_json:
        print_json({"comments": views})
        return
    from review_lsp.cli.rendering import comment_lines

    click.echo("\n\n".join("\n".join(comment_lines(view)) for view in views) or _("No open comments."))
