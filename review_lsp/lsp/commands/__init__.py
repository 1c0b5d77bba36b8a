"""`workspace/executeCommand`: read the argument, run the declared command, and say what happened."""

import os
from collections.abc import Sequence

from lsprotocol.types import MessageType
from msgspec import Struct, structs

from review_lsp.commands import all_commands
from review_lsp.commands.binding import Binding
from review_lsp.commands.declaration import declared_in
from review_lsp.core.errors import BadInput
from review_lsp.core.language import _, sentences
from review_lsp.core.result import Result
from review_lsp.lsp.calls import RequestContext
from review_lsp.lsp.client import Client
from review_lsp.lsp.commands import editor
from review_lsp.lsp.commands.drafts import DRAFTS
from review_lsp.lsp.commands.readers import READERS
from review_lsp.lsp.lanes import aside
from review_lsp.lsp.protocol import explained, parse
from review_lsp.lsp.uris import uri_of
from review_lsp.lsp.wire import Execute
from review_lsp.lsp.workspace import Workspace

PREFIX = "review-lsp."
COMMANDS = {command.verb: Binding(command, READERS) for command in (*all_commands(), *declared_in(editor))}


class Anywhere(Struct):
    uri: str | None = None


class OnPath(Struct):
    uri: str


class CommandResult(Struct, omit_defaults=True):
    message: str
    notes: Sequence[str]
    id: str | None = None
    text: str | None = None
    format: str | None = None
    uri: str | None = None


def names() -> list[str]:
    return [PREFIX + verb for verb in COMMANDS]


def execute(workspace: Workspace, params: Execute) -> object:
    verb, arguments, client = params.command.removeprefix(PREFIX), params.arguments or [None], workspace.client
    if verb not in COMMANDS or len(arguments) > 1:
        problem = _("A command takes one object.") if verb in COMMANDS else _("There is no command {name}.")
        raise BadInput(problem.format(name=params.command), hint=_("docs/protocol.md lists the commands."))
    # Lua writes an empty object as a list, and null means left out.
    argument = {} if arguments[0] in (None, []) else arguments[0]
    if isinstance(argument, dict):
        argument = {name: value for name, value in argument.items() if value is not None}
    binding = COMMANDS[verb]
    command = binding.command
    uri = parse(argument, OnPath).uri if command.needs_path else parse(argument, Anywhere).uri
    if verb in DRAFTS and "text" not in argument:
        binding = Binding(command._replace(handler=DRAFTS[verb]), READERS)
    values = structs.asdict(parse(argument, binding.shape))
    context = RequestContext(*workspace.require(uri))

    def run() -> CommandResult | None:
        context.worktree.surveyor.hold()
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
        result = structs.replace(result, notes=[*context.notes, *result.notes])
        if not client.plugin.reports:
            _report(client, context, verb, result)
        worktree = result.worktree and uri_of(result.worktree)
        return CommandResult(result.message, result.notes, result.id, result.text, result.format, worktree)

    # In order in any case, so that a submit follows the comment that came just before it.
    return context.worktree.commands.put((lambda: aside(run)) if command.waits else run)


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
