"""`workspace/executeCommand`: each command translates its argument, calls one use case, and says what happened."""

import os
from importlib import import_module

from lsprotocol.types import MessageType
from msgspec.structs import asdict

from review_lsp.core.errors import BadInput
from review_lsp.core.language import _, sentences
from review_lsp.core.result import Result
from review_lsp.lsp.calls import RequestContext
from review_lsp.lsp.client import Client
from review_lsp.lsp.commands.declaring import COMMANDS
from review_lsp.lsp.lanes import aside
from review_lsp.lsp.protocol import explained
from review_lsp.lsp.uris import uri_of
from review_lsp.lsp.wire import Execute
from review_lsp.lsp.workspace import Workspace

PREFIX = "review-lsp."

for _module in ("verdicts", "remarks", "agents", "reviewing"):  # each declares its commands
    import_module(f"{__name__}.{_module}")


def names() -> list[str]:
    return [PREFIX + verb for verb in COMMANDS]


def execute(workspace: Workspace, params: Execute) -> object:
    verb, arguments, client = params.command.removeprefix(PREFIX), params.arguments or [None], workspace.client
    if verb not in COMMANDS or len(arguments) > 1:
        problem = _("A command takes one object.") if verb in COMMANDS else _("There is no command {name}.")
        raise BadInput(problem.format(name=params.command), hint=_("docs/protocol.md lists the commands."))
    call = COMMANDS[verb]
    uri, fields = call.read(arguments[0])
    at = RequestContext(*workspace.require(uri))

    def run() -> object:
        at.worktree.surveyor.hold()
        try:
            result = call.function(at, **fields)
        except Exception as failure:
            error = explained(failure)
            # Helix only logs a failed command, and no editor may still be listening after a long one.
            if not client.plugin.reports and (call.waits or not client.has_lenses):
                client.say(str(error), MessageType.Error)
            raise error from None
        if result and not client.plugin.reports:
            _report(client, at, verb, result)
        return result and {name: value for name, value in asdict(result).items() if value is not None}

    # Through the lane in any case, so that a submit follows the comment that came just before it.
    return at.worktree.commands.put((lambda: aside(run)) if call.waits else run)


def _report(client: Client, at: RequestContext, verb: str, result: Result) -> None:
    if result.message:
        client.say(sentences(result.message, *result.notes), MessageType.Warning if result.notes else MessageType.Info)
    if result.text and result.format:
        # A new name each time: editors show what they have, not what the file holds.
        file = os.path.join(at.review.store.folder, "reports", f"{verb}-{os.urandom(2).hex()}.{result.format}")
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
