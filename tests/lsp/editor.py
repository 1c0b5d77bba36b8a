"""A plain editor, made of pytest-lsp's client, that talks to the real server process."""

import asyncio
from collections import defaultdict
from urllib.parse import quote

import msgspec
import pytest
import pytest_lsp
from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException
from pygls.protocol import default_converter
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features

from tests.repo import COMMAND

CONVERTER = converters.get_converter()
CAPABILITIES = {
    "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}, "codeLens": {"refreshSupport": True}},
    "textDocument": {
        "codeLens": {},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "source"]}}},
    },
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
}
PLUGIN = {"plugin": {"asks": True, "saves": True, "threads": True, "reports": True}}


def lines(first, last=None):
    """The range of whole lines, counted from 1."""
    return {"start": {"line": first - 1, "character": 0}, "end": {"line": last or first, "character": 0}}


def plain(value):
    """pygls gives the JSON of custom methods as named tuples."""
    if hasattr(value, "_asdict"):
        return {name: plain(each) for name, each in value._asdict().items()}
    return [plain(each) for each in value] if isinstance(value, list) else value


class Editor:
    def __init__(self, repo):
        self.repo = repo
        self.texts, self.versions = {}, defaultdict(int)
        self.notices = defaultdict(list)  # of the custom notifications, by name
        self.questions, self.refreshes, self.edits = [], 0, []
        self.answer = None  # the title to choose when asked
        # Or "quietly" (and send no change), "slowly" (one by one), "refuse", or "pretend" (and type something else).
        self.on_edit = "apply"
        self.first_diagnostics = {}  # by URI and version
        self.client = client = pytest_lsp.LanguageClient(converter_factory=default_converter)

        def publish_diagnostics(params):
            client.diagnostics[params.uri] = params.diagnostics
            self.first_diagnostics.setdefault((params.uri, params.version), params.diagnostics)

        register_lsp_features(
            client, DEFAULT_CLIENT_FEATURES | {types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: publish_diagnostics}
        )
        # lsprotocol takes any action that has a command for a bare Command.
        converter = client.protocol._converter
        converter.register_structure_hook(
            types.Command | types.CodeAction, lambda value, _type: converter.structure(value, types.CodeAction)
        )

        @client.feature(types.WORKSPACE_APPLY_EDIT)
        def apply_edit(params):
            (change,) = params.edit.document_changes
            path = next(path for path in self.texts if self.uri(path) == change.text_document.uri)
            self.edits.append(change.edits)
            if self.on_edit == "pretend":
                self.type(path, self.texts[path] + "typed\n")
            elif self.on_edit != "refuse":
                for number, edit in enumerate(reversed(change.edits)):
                    start, end = (self._offset(path, at) for at in (edit.range.start, edit.range.end))
                    self.texts[path] = self.texts[path][:start] + edit.new_text + self.texts[path][end:]
                    if self.on_edit == "slowly":
                        asyncio.get_running_loop().call_later(
                            0.2 * number, self.change, path, {"text": self.texts[path]}
                        )
                if self.on_edit == "apply":
                    self.type(path, self.texts[path])
            return types.ApplyWorkspaceEditResult(applied=self.on_edit != "refuse")

        @client.feature(types.WORKSPACE_CODE_LENS_REFRESH)
        def refresh(params):
            self.refreshes += 1

        @client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)
        def ask(params):
            self.questions.append(params.message)
            return next((action for action in params.actions if action.title == self.answer), None)

        for name in ("statusChanged", "fileChanged", "save", "reload", "output"):
            client.feature(f"review-lsp/{name}")(lambda params, name=name: self.notices[name].append(plain(params)))

    async def start(self, *, options=None, lenses=True, encoding="utf-16", name="test", root=None, locale=None):
        await self.client.start_io(*COMMAND, "server", "--stdio", env=self.repo.env, cwd=self.repo.root.parent)
        self.codec = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}[encoding]
        capabilities = msgspec.to_builtins(CAPABILITIES) | {"general": {"positionEncodings": [encoding]}}
        if not lenses:
            del capabilities["textDocument"]["codeLens"]
        params = {
            "processId": None,
            "capabilities": capabilities,
            "rootUri": (root or self.repo.root).as_uri(),
            "clientInfo": {"name": name},
            "initializationOptions": options,
            "locale": locale,
        }
        self.initialized = await self.client.initialize_session(CONVERTER.structure(params, types.InitializeParams))
        return self

    async def stop(self):
        if self.client._server.returncode is None:
            await self.client.shutdown_session()
        await self.client.stop()

    def uri(self, path=""):
        return f"{self.repo.root.as_uri()}/{quote(path)}".rstrip("/")

    def _offset(self, path, at):
        rows = self.texts[path].split("\n")
        codec, unit = self.codec
        before = rows[at.line].encode(codec)[: at.character * unit].decode(codec)
        return sum(len(row) + 1 for row in rows[: at.line]) + len(before)

    def notify(self, method, params):
        shape = types.METHOD_TO_TYPES[method][2]
        self.client.protocol.notify(method, CONVERTER.structure(params, shape))

    async def send(self, method, params):
        shape = types.METHOD_TO_TYPES[method][2]
        sent = self.client.protocol.send_request_async(method, CONVERTER.structure(params, shape))
        return CONVERTER.unstructure(await asyncio.wait_for(sent, 60))

    def open(self, path, text=None):
        self.texts[path] = self.repo.read(path) if text is None else text
        document = {"uri": self.uri(path), "languageId": "text", "version": 0, "text": self.texts[path]}
        self.notify("textDocument/didOpen", {"textDocument": document})

    def change(self, path, *changes):
        self.versions[path] += 1
        document = {"uri": self.uri(path), "version": self.versions[path]}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def type(self, path, text):
        self.texts[path] = text
        self.change(path, {"text": text})

    def save(self, path):
        self.repo.write(path, self.texts[path])
        self.notify("textDocument/didSave", {"textDocument": {"uri": self.uri(path)}})

    def close(self, path):
        del self.texts[path]
        self.notify("textDocument/didClose", {"textDocument": {"uri": self.uri(path)}})

    async def lenses(self, path, verb=None):
        """Each lens's command, with its `line` from 1."""
        found = await self.send("textDocument/codeLens", {"textDocument": {"uri": self.uri(path)}})
        commands = [lens["command"] | {"line": lens["range"]["start"]["line"] + 1} for lens in found]
        return [command for command in commands if verb is None or command["command"] == f"review-lsp.{verb}"]

    async def hunk_lines(self, path):
        return [lens["line"] for lens in await self.lenses(path, "accept")]

    async def actions(self, path, line, verb=None):
        params = {"textDocument": {"uri": self.uri(path)}, "range": lines(line), "context": {"diagnostics": []}}
        commands = [action["command"] for action in await self.send("textDocument/codeAction", params)]
        return [command for command in commands if verb is None or command["command"] == f"review-lsp.{verb}"]

    async def hover(self, path, line):
        params = {"textDocument": {"uri": self.uri(path)}, "position": {"line": line - 1, "character": 0}}
        found = await self.send("textDocument/hover", params)
        return found and found["contents"]["value"]

    async def click(self, command):
        params = {"command": command["command"], "arguments": command["arguments"]}
        return await self.send("workspace/executeCommand", params)

    async def do(self, verb, path=None, **argument):
        argument |= {} if path is None else {"uri": self.uri(path)}
        return await self.click({"command": f"review-lsp.{verb}", "arguments": [argument]})

    async def comment(self, path, line, text="Why?"):
        return (await self.do("comment", path, range=lines(line), text=text))["id"]

    async def ask(self, name, path=None, **params):
        params |= {} if path is None else {"uri": self.uri(path)}
        return plain(await asyncio.wait_for(self.client.protocol.send_request_async(f"review-lsp/{name}", params), 60))

    def diagnostics(self, path, kind=None):
        found = self.client.diagnostics.get(self.uri(path), ())
        return [each for each in found if kind in (None, each.data["kind"])]

    async def shows(self, path, kind, wanted):
        """Waits until the diagnostics of a kind are on the lines `wanted`, and returns them."""
        await until(lambda: [each.range.start.line + 1 for each in self.diagnostics(path, kind)], wanted)
        return self.diagnostics(path, kind)

    async def first_shown(self, path, kind):
        """The lines of a kind in the first diagnostics for the latest edit, before background work can correct them."""
        latest = self.uri(path), self.versions[path]
        await until(lambda: latest in self.first_diagnostics, True)
        return [each.range.start.line + 1 for each in self.first_diagnostics[latest] if each.data["kind"] == kind]

    async def says(self, words):
        await until(lambda: any(words in each.message for each in self.client.messages) or self.client.messages, True)


async def until(look, wanted):
    for _attempt in range(3000):
        if look() == wanted:
            break
        await asyncio.sleep(0.01)
    assert look() == wanted


async def refusal(attempt):
    with pytest.raises(JsonRpcException) as caught:
        await attempt
    assert caught.value.code in (-32803, -32602)
    assert "unexpectedly" not in caught.value.message
    return caught.value.message
