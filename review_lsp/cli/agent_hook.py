"""`review-lsp hook AGENT [--listen]`, which agents run around each turn. It does without click, to start quickly."""

import gc
import json
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from review_lsp.agents.hook_events import HookEvent
from review_lsp.review.batches import hook_command

if TYPE_CHECKING:
    from review_lsp.review.state.review import Review

WAKE = 2  # the exit code by which a background hook gives its standard error to the model


def run_hook(arguments: Sequence[str]) -> int:
    """A failure never reaches the agent as one, since that could stop its turn."""
    if os.environ.get("REVIEW_LSP_AGENT"):  # review-lsp drives this agent itself
        return 0
    try:
        event = msgspec.convert(json.loads(_valid(sys.stdin.buffer.read())), HookEvent)
        if "--listen" not in arguments:
            sys.stdout.write(hook_command.handle(arguments[0], event, _open))
        elif _may_listen(arguments[0]):
            gc.enable()
            if prompt := hook_command.listen(event, _open):
                sys.stderr.buffer.write(prompt.encode())
                return WAKE
    except Exception as error:
        print(f"review-lsp: {error}", file=sys.stderr)
    return 0


def _valid(data: bytes) -> str:
    """The same JSON without lone surrogates, which the store cannot hold."""
    return json.dumps(json.loads(data), ensure_ascii=False).encode(errors="replace").decode()


def _may_listen(agent: str) -> bool:
    """`claude -p` waits for its background hooks, and has no later turn."""
    return agent != "claude" or os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "cli"


def _open(root: str) -> "Review":
    from review_lsp.core.language import use_language
    from review_lsp.core.secrets import use_key
    from review_lsp.review.opening import open_review
    from review_lsp.review.state.mask_key import mask_key
    from review_lsp.review.state.settings import configured_language

    use_language(configured_language())
    use_key(mask_key)
    return open_review(root, pull="stay")
