"""Where the code that a comment was written on is today. docs/anchors.md has the method."""

from review_lsp.core.anchors.model import Location, Neighbour, Placement
from review_lsp.core.anchors.placing import place

__all__ = ["Location", "Neighbour", "Placement", "place"]
