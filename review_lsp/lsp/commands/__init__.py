"""`workspace/executeCommand`: read the argument, run the declared command, and say what happened."""

import os
from collections.abc import Sequence

from lsprotocol.types import MessageType
from msgspec import structs

from review_lsp.commands import all_commands
from review_lsp.commands.binding import Binding
from review_lsp.commands.declaration import declared_in
from review_lsp.core.errors import BadInput
from review_lsp.core.language import _, sentences
from review_lsp.core.pacing import COMMAND, KEYSTROKE, hold_background, release_background
from review_lsp.core.result import Result
from review_lsp.lsp import shapes
from review_lsp.lsp.client import Client
from review_lsp.lsp.commands import editor
from review_lsp.lsp.commands.drafts import DRAFTS
from review_lsp.lsp.commands.readers import READERS
from review_lsp.lsp.context import RequestContext, read_argument
from review_lsp.lsp.errors import explained, parse
from review_lsp.lsp.executors import WAITS
from review_lsp.lsp.messages import CommandResult
from review_lsp.lsp.uris import uri_of
from review_lsp.lsp.workspace import Workspace

_UNTIL_LENSES = 0.1  # seconds: the editor asks for lenses right after a command

COMMANDS = {command.verb: Binding(command, READERS) for command in (*all_commands(), *declared_in(editor))}


async def execute(workspace: Workspace, verb: str, arguments: Sequence[object]) -> CommandResult | None:
    if len(arguments) > 1:
        raise BadInput(_("A command takes one object."), hint=_("docs/protocol.md lists the commands."))
    binding, client = COMMANDS[verb], workspace.client
    command = binding.command
    uri, fields = read_argument(arguments[0] if arguments else None, needs_path=command.needs_path)
    if verb in DRAFTS and "text" not in fields:
        binding = Binding(command._replace(handler=DRAFTS[verb]), READERS)
    values = structs.asdict(parse(fields, binding.shape))
    context = RequestContext(*workspace.require(uri))

    def run() -> CommandResult | None:
        try:
            result = binding.run(context, values)
        except Exception as failure:
            error = explained(failure)
            # Helix only logs a failed command, and no editor may still be listening after a long one.
            if not client.plugin.reports and (command.waits or not client.has_lenses):
                client.say(str(error), MessageType.Error)
            raise error from None
        if result is None:
            return None
        if client.plugin.reloads:  # it hears which files to wait for before it gets the result
            context.worktree.on_loop(context.worktree.catch_up())
        result = structs.replace(result, notes=[*context.notes, *result.notes])
        if not client.plugin.reports:
            _report(client, context, verb, result)
        worktree = result.worktree and uri_of(result.worktree)
        location = None
        if result.path:
            location = shapes.location(context.worktree, context.review, result.path, result.line or 1)
        if location and verb == "resolveFix" and not client.plugin.reports:  # a plugin goes there itself
            client.show(location.uri, f"{result.path}:{result.line}", (result.line or 1) - 1)
        return CommandResult(result.message, result.notes, result.id, result.text, result.format, worktree, location)

    context.worktree.edits.flush()
    context.worktree.postpone_background(_UNTIL_LENSES)
    if not command.waits:
        hold_background(COMMAND)
        try:
            return await context.worktree.commands.run(run)
        finally:
            release_background(after=KEYSTROKE)  # for the lenses
    await context.worktree.commands.finish_queued()  # so that a submit follows the comment that came just before it
    return await WAITS.run(run)


def _report(client: Client, context: RequestContext, verb: str, result: Result) -> None:
    if result.message:
        client.say(sentences(result.message, *result.notes), MessageType.Warning if result.notes else MessageType.Info)
    if result.text and result.format:
        # A new name each time: editors show what they have, not what the file holds.
        file = os.path.join(context.review.store.folder, "reports", f"{verb}-{os.urandom(2).hex()}.{result.format}")
        _keep_few(os.path.dirname(file))
        with open(file, "w", encoding="utf-8") as report:
            report.write(result.text)
        client.show(uri_of(file), _("Open {file}.").format(file=file))
    elif result.text:
        client.log(result.text)


def _keep_few(folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.stat().st_mtime)[:-20]:
        os.unlink(entry)
