"""docs/commands.md is generated from the commands. To write it again: python -m tests.cli.test_reference"""

from inspect import cleandoc
from pathlib import Path

import click

from review_lsp.cli.main import cli

PAGE = Path(__file__).parents[2] / "docs/commands.md"
INTRODUCTION = """\
# Commands

<!-- Generated from the commands' definitions by `python -m tests.cli.test_reference`. -->

`review-lsp` works from any folder of a worktree. Paths in arguments are absolute or relative to that folder; paths in
JSON are relative to the worktree's root. Lines count from 1. JSON may gain fields.

| Exit | Meaning |
|---|---|
| 0 | Done |
| 1 | Findings reached `--fail-on` |
| 2 | Wrong usage |
| 3 | Refused, failed or incomplete |
"""


def sections(group, parent):
    for name in group.list_commands(parent):
        command = group.get_command(parent, name)
        context = click.Context(command, parent, name)
        if isinstance(command, click.Group):
            yield from sections(command, context)
        elif not command.hidden:
            usage = " ".join([context.command_path, *command.collect_usage_pieces(context)[1:]])
            text = cleandoc(command.help).replace("\b\n", "")
            options = [
                record
                for one in command.params
                if isinstance(one, click.Option) and (record := one.get_help_record(context))
            ]
            yield (
                f"## `{usage}`\n\n{text}\n"
                + "\n" * bool(options)
                + "".join(f"- `{flag}` {words}\n" for flag, words in options)
            )


def reference():
    return "\n".join([INTRODUCTION, *sections(cli, click.Context(cli, info_name="review-lsp"))])


def test_the_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), __doc__


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
