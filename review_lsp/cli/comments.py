"""`comment …`"""

import os
import re
from collections.abc import Collection
from typing import Annotated, BinaryIO

import click
import msgspec
from msgspec import Meta, Struct

from review_lsp.cli.options import (
    current_actor,
    current_review,
    json_option,
    reveal_option,
    scope_option,
    worktree_path,
)
from review_lsp.cli.terminal import print_json, say
from review_lsp.core.errors import BadInput
from review_lsp.core.language import _, ngettext
from review_lsp.core.nesting import shallow
from review_lsp.core.remarks.findings import Side
from review_lsp.core.text import BOM, Span
from review_lsp.review.remarks import comments
from review_lsp.review.remarks.comments import Target
from review_lsp.review.state.review import Review
from review_lsp.review.views import comment_view

IMPORT_LIMIT = 64 * 2**20

id_argument = click.argument("key", metavar="ID")
ids_argument = click.argument("keys", metavar="ID...", nargs=-1, required=True)
place_argument = click.argument("place", metavar="PATH[:LINE[-END]]", type=click.Path(readable=False))
old_option = click.option("--old", is_flag=True, help="The lines are removed ones, counted in the baseline.")


class Imported(Struct):
    text: str
    path: str | None = None
    line: Annotated[int, Meta(ge=1)] | None = None
    end_line: Annotated[int, Meta(ge=1)] | None = None
    side: Side = "new"


def _imported_target(review: Review, item: Imported, keys: Collection[str]) -> Target:
    """A misnamed key must not turn a comment on lines into one on the file, or on the whole review."""
    missing = "line" if item.path else "path"
    strange = set(keys).difference(Imported.__struct_fields__)
    if (strange and missing not in keys) or (not getattr(item, missing) and (item.line or item.end_line)):
        raise BadInput(
            _("The comment “{text}” has no {key}.").format(text=item.text[:40], key=missing),
            hint=_("The keys are path, line, end_line, side and text."),
        )
    return _target(review, item.path, item.line, item.end_line, item.side) if item.path else Target()


def _target(review: Review, path: str, line: int | None, end: int | None, side: Side) -> Target:
    if line is not None and end is not None and end < line:
        raise BadInput(
            _("The range {line}-{end} ends before it starts.").format(line=line, end=end),
            hint=_("Put the smaller number first."),
        )
    name = worktree_path(review, path)
    if not name and line is None:
        return Target()
    return Target(name, None if line is None else Span(line - 1, end or line), side)


def _parse_place(review: Review, place: str, old: bool) -> Target:
    found = None if os.path.lexists(place) else re.fullmatch(r"(.+):(\d{1,18})(?:-(\d{1,18}))?", place, re.DOTALL)
    path, line, end = found.groups() if found else (place, None, None)
    return _target(review, path, int(line) if line else None, int(end) if end else None, "old" if old else "new")


@click.group()
def comment() -> None:
    """Write, read and settle comments."""


@comment.command()
@place_argument
@click.argument("text")
@old_option
@scope_option
@json_option
def add(place: str, text: str, old: bool, scope: str | None, as_json: bool) -> None:
    """Comment on lines, on a file or, with the worktree's root as PATH, on the whole review. Prints its id."""
    review = current_review(scope)
    key = comments.add_comment(review, current_actor(), _parse_place(review, place, old), text)
    print_json({"id": key}) if as_json else say(key)


@comment.command("import")
@click.argument("file", type=click.File("rb"))
@scope_option
def import_command(file: BinaryIO, scope: str | None) -> None:
    """Add all the comments in a JSON list of {path, line, end_line?, text}, or none. FILE may be -."""
    review = current_review(scope)
    data = file.read(IMPORT_LIMIT + 1)
    if len(data) > IMPORT_LIMIT:
        raise BadInput(_("The file is over {size} MB.").format(size=IMPORT_LIMIT >> 20), hint=_("Shorten or split it."))
    try:
        objects = shallow(msgspec.json.decode, data.removeprefix(BOM), type=list[dict[str, object]])
        items = msgspec.convert(objects, list[Imported], strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInput(
            _("These are not comments in UTF-8 JSON: {cause}.").format(cause=error),
            hint=_('Give a list such as [{"path": "cart.py", "line": 3, "text": "Why?"}].'),
        ) from None
    targets = [_imported_target(review, item, keys) for item, keys in zip(items, objects, strict=True)]
    count = len(
        comments.add_comments(
            review, current_actor(), [(target, i.text) for target, i in zip(targets, items, strict=True)]
        )
    )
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
    views = [
        comment_view(review, thread, masked=current_actor().is_agent, reveal=reveal)
        for thread in comments.list_comments(review, resolved=resolved, of=number)
    ]
    if as_json:
        print_json({"comments": views})
        return
    from review_lsp.cli.rendering import comment_lines

    click.echo("\n\n".join("\n".join(comment_lines(view)) for view in views) or _("No open comments."))


@comment.command()
@id_argument
@click.argument("text")
def reply(key: str, text: str) -> None:
    """Add to a thread, which queues it again."""
    comments.reply(current_review(), current_actor(), key, text)


@comment.command()
@id_argument
@click.argument("text")
def edit(key: str, text: str) -> None:
    """Replace a comment's text, which queues it again."""
    comments.edit(current_review(), current_actor(), key, text)


@comment.command()
@id_argument
@place_argument
@old_option
@scope_option
def move(key: str, place: str, old: bool, scope: str | None) -> None:
    """Put a comment on other lines."""
    review = current_review(scope)
    comments.move(review, current_actor(), key, _parse_place(review, place, old))


@comment.command()
@ids_argument
def resolve(keys: tuple[str, ...]) -> None:
    """Close threads."""
    comments.resolve(current_review(), current_actor(), keys)


@comment.command()
@ids_argument
def reopen(keys: tuple[str, ...]) -> None:
    """Queue addressed or resolved threads again."""
    comments.reopen(current_review(), current_actor(), keys)


@comment.command()
@ids_argument
def delete(keys: tuple[str, ...]) -> None:
    """Delete threads. `undo` brings them back."""
    say(comments.delete(current_review(), current_actor(), keys).message)
