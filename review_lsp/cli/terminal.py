"""Writing to the terminal."""

import re
import sys

import click
import msgspec

# Escape sequences could redraw the screen, and direction marks could reorder it, to hide a line from review.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Text from code, people or agents, with its control characters spelled out."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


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
