"""The parameters that clients send, as far as the server reads them."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

Count = Annotated[int, Meta(ge=0)]


class Wire(Struct, rename="camel", frozen=True, gc=False):
    pass


class Position(Wire, frozen=True):
    line: Count
    character: Count = 0


class Range(Wire, frozen=True):
    start: Position
    end: Position


class DocumentId(Wire, frozen=True):
    uri: str
    version: int | None = None
    text: str = ""  # when it is opened


class OfDocument(Wire, frozen=True):
    text_document: DocumentId


class Change(Wire, frozen=True):
    text: str
    range: Range | None = None


class DidChange(OfDocument, frozen=True):
    content_changes: list[Change]


class DidSave(OfDocument, frozen=True):
    text: str | None = None


class AtPosition(OfDocument, frozen=True):
    position: Position


class ActionContext(Wire, frozen=True):
    only: list[str] | None = None


class ForActions(OfDocument, frozen=True):
    range: Range
    context: ActionContext = field(default_factory=ActionContext)


class Execute(Wire, frozen=True):
    command: str
    arguments: list[Any] | None = None


class OfProgress(Wire, frozen=True):
    token: str | int


class Configuration(Wire, frozen=True):
    settings: Any = None


class Folder(Wire, frozen=True):
    uri: str


class FolderChanges(Wire, frozen=True):
    added: list[Folder]
    removed: list[Folder]


class DidChangeFolders(Wire, frozen=True):
    event: FolderChanges


class Program(Wire, frozen=True):
    name: str = ""


class Initialize(Wire, frozen=True):
    capabilities: Any = None
    client_info: Program | None = None
    locale: str | None = None
    root_uri: str | None = None
    root_path: str | None = None
    workspace_folders: list[Folder] | None = None
    initialization_options: Any = None


class Plugin(Wire, frozen=True):
    asks: bool = False
    saves: bool = False
    threads: bool = False
    reports: bool = False


class Options(Wire, frozen=True):
    settings: dict[str, Any] | list[None] | None = None  # Lua writes an empty table as a list
    plugin: Plugin | list[None] | None = None
