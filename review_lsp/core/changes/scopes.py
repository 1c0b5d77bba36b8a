"""Scopes as people write them."""

import re
from typing import Literal, NamedTuple, cast

from review_lsp.core.errors import BadInput
from review_lsp.core.language import _

Kind = Literal["auto", "working", "staged", "branch", "commit", "folder", "pr", "range"]


class Scope(NamedTuple):
    kind: Kind
    argument: str = ""

    def __str__(self) -> str:
        if self.kind == "range":
            return self.argument
        return f"{self.kind}:{self.argument}" if self.argument else self.kind

    @property
    def can_reject(self) -> bool:
        return self.kind not in ("commit", "range", "folder")


def parse_scope(text: str) -> Scope:
    text = text.strip()
    kind, _colon, argument = text.partition(":")
    kind = kind.lower()
    if found := re.fullmatch(
        r"(?:pr:)?(https?://[^/]+/[^/]+/[^/]+/pull/\d+)(?:[/?#].*)?|pr:#?0*(\d+)", text, re.IGNORECASE
    ):
        return Scope("pr", found[1] or found[2])
    if kind in (("branch", "commit", "folder") if argument else ("auto", "working", "staged")):
        return Scope(cast(Kind, kind), argument)
    if ".." in text:
        return Scope("range", text)
    raise BadInput(
        _("“{scope}” is not a scope.").format(scope=text),
        hint=_("Use auto, working, staged, branch:BASE, commit:REV, A..B, A...B, pr:NUMBER or folder:PATH."),
    )
