"""The `review-lsp` command."""

import gc


def main() -> None:
    # Start-up makes many objects and no garbage, so collecting is wasted. Commands that stay running turn it back on.
    gc.disable()
    from review_lsp.cli.main import cli

    try:
        cli(prog_name="review-lsp")
    finally:
        gc.freeze()  # or the interpreter would search all objects for garbage on its way out


if __name__ == "__main__":
    main()
