"""Messages are worded for every front end, and some name a terminal command. The page offers a button instead."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from review_lsp.core.language import N_


class Offer(NamedTuple):
    label: str
    address: str = ""  # of a page or a dialog
    verb: str = ""
    arguments: Mapping[str, object] = {}


_CHANGES = Offer(N_("Changes"), "/")
_TIMELINE = Offer(N_("Timeline"), "/timeline")
_OFFERS = {
    "batch": _TIMELINE,
    "check": Offer(N_("Start a check"), "/part/check"),
    "comment list": Offer(N_("Comments"), "/comments"),
    "diff": _CHANGES,
    "finding list": Offer(N_("Findings"), "/findings"),
    "ignores": Offer(N_("Show the ignore rules"), "/part/ignores"),
    "runs": Offer(N_("Runs"), "/runs"),
    "scope": Offer(N_("Scope and preview"), "/part/settings"),
    "status": _CHANGES,
    "step": Offer(N_("Review commit by commit"), verb="step"),
    "submit": Offer(N_("Submit"), "/part/submit"),
    "undo --skip": Offer(N_("Pass over this action"), verb="undo", arguments={"skip": True}),
}
_COMMAND = re.compile(rf"`review-lsp ({'|'.join(_OFFERS)})[^`]*`")
_CLAUSE_END = re.compile(r"(?<=[.;:] )|(?<=[。；：，])|(?<=, )(?=or |and )")


def without_commands(text: str) -> tuple[str, list[Offer]]:
    """Each clause that names such a command goes. A command that the page cannot stand in for stays as it is."""
    offers = {_OFFERS[name].label: _OFFERS[name] for name in _COMMAND.findall(text)}
    if not offers:
        return text, []
    kept = "".join(clause for clause in _CLAUSE_END.split(text) if not _COMMAND.search(clause)).rstrip()
    return re.sub("[；：，]$", "。", re.sub("[;:,]$", ".", kept)), list(offers.values())
