"""The `review-lsp` command."""

import gc


def main() -> None:
    # Start-up makes many objects and no garbage, so collecting is wasted. Commands that stay running turn it back on.
    gc.disable()
    from review_lsp.cli.main import cli

    cli(prog_name="review-lsp")


if __name__ == "__main__":
    main()
