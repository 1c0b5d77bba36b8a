"""Writing to the terminal."""

import sys

import click
import msgspec

from review_lsp.core.text import spelled_out


def plain(text: str) -> str:
    """Text from code, people or agents, with its control characters spelled out."""
    return spelled_out(text)


def one_line(text: str) -> str:
    return plain(text).replace("\n", "\\n")


def say(message: str, *notes: str) -> None:
    click.echo(plain(message))
    for note in notes:
        click.secho(plain(note), fg="yellow")


def warn(message: str) -> None:
    click.secho(plain(message), fg="yellow", err=True)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.buffer.flush()
