"""Commands and requests are declared once, as functions whose keyword parameters are their argument's fields."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

import msgspec
from msgspec import Struct

from review_lsp.commands.context import Context, Job
from review_lsp.core.errors import BadInput
from review_lsp.core.language import _
from review_lsp.lsp.pictures import Picture
from review_lsp.lsp.protocol import parse
from review_lsp.lsp.worktree import Worktree
from review_lsp.review.session.overview import Overview
from review_lsp.review.state.review import Review

T = TypeVar("T")

Needs = Literal["anywhere", "uri"]


class RequestContext(Context):
    """The worktree and the path that an argument's `uri` names."""

    def __init__(self, worktree: Worktree, path: str) -> None:
        super().__init__(worktree.actor, path)
        self.worktree = worktree
        self.client = worktree.client
        self.notes: list[str] = []  # about how the argument was read

    def load_review(self) -> Review:
        return self.worktree.review()

    def choose(self, question: str, options: Sequence[str]) -> int | None:
        return self.client.choose(question, options)

    def job(self, name: str, title: str) -> AbstractContextManager[Job]:
        return self.worktree.jobs.run(name, title)

    def open_url(self, url: str) -> None:
        self.client.show(url, url)

    def picture(self) -> Picture:
        if not self.path:
            raise BadInput(_("That needs a file."), hint=_("Give a file's URI as `uri`."))
        self.review  # noqa: B018 (first catch up with the disk)
        return self.worktree.painter.picture(self.path)

    def overview(self) -> Overview:
        self.review  # noqa: B018
        return self.worktree.live().overview()


class Call(Generic[T]):
    def __init__(self, function: Callable[..., T], needs: Needs, waits: bool = False) -> None:
        """One that `waits`, for a person or an agent, holds up no other."""
        self.function = function
        self.needs = needs
        self.waits = waits

    @cached_property
    def shape(self) -> type[Struct]:
        fields: list[Any] = [("uri", str) if self.needs == "uri" else ("uri", str | None, None)]
        for name, parameter in list(inspect.signature(self.function).parameters.items())[1:]:
            default = () if parameter.default is parameter.empty else (parameter.default,)
            fields.append((name, parameter.annotation, *default))
        return msgspec.defstruct(self.function.__name__, fields, kw_only=True)

    def read(self, argument: object) -> tuple[str | None, dict[str, Any]]:
        """The URI, and the function's keywords. Lua writes an empty object as a list, and null means left out."""
        argument = {} if argument in (None, []) else argument
        if isinstance(argument, dict):
            argument = {name: value for name, value in argument.items() if value is not None}
        fields = msgspec.structs.asdict(parse(argument, self.shape))
        return fields.pop("uri"), fields

    def reference(self, name: str) -> str:
        """Its row in docs/protocol.md."""
        fields = ", ".join(
            f"`{each.name}{'' if each.required else '?'}`" for each in msgspec.structs.fields(self.shape)
        )
        return f"| `{name}` | {fields} | {' '.join((self.function.__doc__ or '').split())} |"
