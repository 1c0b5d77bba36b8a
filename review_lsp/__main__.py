"""The `review-lsp` command."""

import gc
import io
import os
import sys
from contextlib import suppress

from review_lsp.system import programs


def main() -> None:
    # Start-up makes many objects and no garbage, so collecting is wasted. Commands that stay running turn it back on.
    gc.disable()
    programs.ignore_current_folder()
    with suppress(FileNotFoundError):  # the current folder was deleted
        programs.distrust(os.getcwd())
    _use_utf8_in_pipes()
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


def _use_utf8_in_pipes() -> None:
    """Windows would use a code page there, which lacks most characters. A terminal keeps its own encoding."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")


if __name__ == "__main__":
    main()
