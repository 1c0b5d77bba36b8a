"""An `[agents.NAME]` table of the user's configuration."""

from typing import Annotated

from msgspec import Meta, Struct

DRIVEN = "REVIEW_LSP_AGENT"  # set for every agent that we start, so that the CLI refuses its verdicts


class AgentConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """An agent of the user's own, or their settings for a known one."""

    command: tuple[str, ...] = ()  # speaks ACP on its standard streams; a known agent needs none
    model: str | None = None
    effort: str | None = None  # the thinking level
    mode: str | None = None  # the agent's own permission mode, for batches
    env: dict[str, str] = {}
    silence_limit: Annotated[float, Meta(gt=0)] = 900  # seconds without a word, after which a turn is given up
