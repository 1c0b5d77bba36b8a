"""Who gives a command."""

from typing import Literal

from msgspec import Struct

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _

FrontEnd = Literal["cli", "lsp", "mcp", "web"]


class Actor(Struct, frozen=True):
    kind: Literal["person", "agent"]
    front_end: FrontEnd

    @property
    def is_agent(self) -> bool:
        return self.kind == "agent"

    def require_person(self) -> None:
        if self.is_agent:
            raise ReviewError(
                _("Only the person reviewing can do that, and this is an agent's environment."),
                hint=_("Reply to the comment or report an outcome instead."),
            )
