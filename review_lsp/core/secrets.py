"""Credentials in text, and how to hide them."""

import re

_TOKENS = r"(AKIA(?=[A-Z0-9]{16})|gh[pousr]_(?=\w{36}))\w+"


def mask(text: str) -> str:
    """`text` with detected secrets hidden, line for line."""
    return re.sub(_TOKENS, r"\1********", text)
