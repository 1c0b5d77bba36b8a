"""Writing and settling comments."""

from typing import Annotated, NewType

from review_lsp.commands.context import Context
from review_lsp.commands.declaration import Argument, Option, command
from review_lsp.core.language import _, listed, ngettext
from review_lsp.core.result import Created, Result
from review_lsp.review.remarks import comments, replies
from review_lsp.review.remarks.comments import Target
from review_lsp.review.remarks.groups import comment_on_group

CommentId = NewType("CommentId", str)
Id = Annotated[CommentId, Argument("ID")]
Ids = Annotated[str | tuple[str, ...], Argument("ID...")]
Text = Annotated[str, Argument("TEXT")]


@command("comment add", scoped=True)
def comment(context: Context, *, target: Target, text: Text) -> Created:
    """Comment on lines, on a file or on the whole review. Gives the comment's id."""
    key = comments.add_comment(context.review, context.actor, target, text)
    return Created(_("Your comment is queued."), id=key)


@command("comment group", scoped=True)
def comment_group(context: Context, *, id: Annotated[str, Argument("GROUP")], text: Text) -> Created:
    """Comment on a group of mechanical changes as a whole. Gives the comment's id."""
    key = comment_on_group(context.review, context.actor, id, text)
    return Created(_("Your comment is queued."), id=key)


@command("comment reply", for_agents=True)
def reply(context: Context, *, id: Id, text: Text) -> Result:
    """Add to a comment's thread. The person's reply queues their own comment again; any other leaves its status."""
    comments.reply(context.review, context.actor, id, text)
    is_queued = not context.actor.is_agent and comments.find_comment(context.review, id).status == "queued"
    return Result(_("Your reply is queued.") if is_queued else _("Replied."), id=id)


@command("comment queue")
def queue_comment(context: Context, *, id: Ids) -> Result:
    """Queue threads for the agent, with what other people have written in them so far."""
    found = comments.queue(context.review, context.actor, _several(id))
    passed_on = [message for comment in found for message in comment.messages if message.withheld]
    authors = {message.author for message in passed_on}
    notes = [_("The agent will read the words of {names}.").format(names=listed(sorted(authors)))] if authors else []
    message = ngettext("Queued {count} comment.", "Queued {count} comments.", len(found))
    # A terminal shows no thread live, and a fetch may have changed the words since they were listed.
    words = "".join(f"{each.author}: {each.text}\n" for each in passed_on) if context.typed else None
    return Result(message.format(count=len(found)), notes, id=found[0].id if found else None, text=words)


@command("comment edit")
def edit(context: Context, *, id: Id, text: Text) -> Result:
    """Replace a comment's text, which queues it again."""
    comments.edit(context.review, context.actor, id, text)
    return Result(_("Saved the comment."), id=id)


@command()
def edit_reply(context: Context, *, id: Id, created: float, text: Text) -> Result:
    """Replace the text of your reply that was `created` then, which queues its thread again."""
    number, _reply = replies.own_reply(context.review, id, created)
    comments.edit_reply(context.review, context.actor, id, number, text)
    return Result(_("Saved the reply."), id=id)


@command()
def delete_reply(context: Context, *, id: Id, created: float) -> Result:
    """Delete your reply that was `created` then. `undo` brings it back."""
    return replies.delete_reply(context.review, context.actor, id, created)


@command("comment move", scoped=True, needs_path=True)
def move(context: Context, *, id: Id, target: Target) -> Result:
    """Put a comment on other lines."""
    comments.move(context.review, context.actor, id, target)
    return Result(_("Moved the comment."), id=id)


@command("comment resolve")
def resolve(context: Context, *, id: Ids) -> Result:
    """Close threads."""
    keys = _several(id)
    comments.resolve(context.review, context.actor, keys)
    message = ngettext("Resolved {count} comment.", "Resolved {count} comments.", len(keys))
    return Result(message.format(count=len(keys)), id=keys[0] if keys else None)


@command("comment reopen")
def reopen(
    context: Context, *, id: Ids, reason: Annotated[str, Option("-m --message", "Tell the agent why.", "WHY")] = ""
) -> Result:
    """Queue addressed or resolved threads again."""
    keys = _several(id)
    comments.reopen(context.review, context.actor, keys, reason)
    message = ngettext("Reopened {count} comment.", "Reopened {count} comments.", len(keys))
    return Result(message.format(count=len(keys)), id=keys[0] if keys else None)


@command("comment delete")
def delete(context: Context, *, id: Ids) -> Result:
    """Delete threads. `undo` brings them back."""
    return comments.delete(context.review, context.actor, _several(id))


def _several(ids: str | tuple[str, ...]) -> tuple[str, ...]:
    return (ids,) if isinstance(ids, str) else ids
