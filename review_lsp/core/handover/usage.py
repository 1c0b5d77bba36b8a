"""The tokens and money that an agent has used."""

from msgspec import Struct


class Usage(Struct, frozen=True):
    tokens: int = 0
    cost: float | None = None
    currency: str = "USD"

    def __add__(self, other: "Usage") -> "Usage":
        if other.cost is None:
            return Usage(self.tokens + other.tokens, self.cost, self.currency)
        return Usage(self.tokens + other.tokens, (self.cost or 0) + other.cost, other.currency)
