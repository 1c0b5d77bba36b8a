"""Finds the current position of the code that a comment was written on. docs/anchors.md describes the method."""

from review_lsp.core.anchors.model import Location, Neighbour, Placement
from review_lsp.core.anchors.placing import place

__all__ = ["Location", "Neighbour", "Placement", "place"]
