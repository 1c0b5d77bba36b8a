"""The `review-lsp` command."""

import gc
import os
import sys
from contextlib import suppress


def main() -> None:
    # Start-up makes many objects and no garbage, so collecting is wasted. Commands that stay running turn it back on.
    gc.disable()
    if sys.argv[1:2] == ["hook"]:
        from review_lsp.cli.agent_hook import run_hook

        sys.exit(run_hook(sys.argv[2:]))
    from review_lsp.cli.main import cli

    try:
        cli(prog_name="review-lsp")
    except SystemExit as end:
        # A brief command has committed all that it wrote. Taking the interpreter apart would add a tenth to its time.
        if not gc.isenabled() and isinstance(end.code, int):
            with suppress(OSError, AttributeError):  # a stream that is broken or absent: the usual exit reports it
                sys.stdout.flush()
                sys.stderr.flush()
                os._exit(end.code)
        raise
    finally:
        gc.freeze()  # or the interpreter would search all objects for garbage on its way out


if __name__ == "__main__":
    main()
