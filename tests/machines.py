"""How long the state machines run. REVIEW_LSP_EXAMPLES=200 makes a long run, with new random examples each time."""

import os

from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

LONG_RUN = int(os.environ.get("REVIEW_LSP_EXAMPLES", "0"))


def run_machine(factory, *, examples, steps):
    chosen = settings(
        max_examples=LONG_RUN or examples,
        stateful_step_count=steps,
        derandomize=not LONG_RUN,
        suppress_health_check=list(HealthCheck),
        # Shrinking takes minutes, since every step runs git.
        phases=[Phase.generate, Phase.shrink] if LONG_RUN else [Phase.generate],
    )
    run_state_machine_as_test(factory, settings=chosen)
