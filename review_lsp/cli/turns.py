"""Watching an agent's turn in the terminal: its progress, its questions, and Ctrl-C."""

import os
import select
import signal
import sys
import threading
import time
from functools import partial

import click

from review_lsp.agents.audience import Audience, PermissionRequest, Progress
from review_lsp.cli.terminal import one_line, plain
from review_lsp.commands.context import Job
from review_lsp.core.language import _
from review_lsp.core.secrets import mask


class Console(Job):
    """Writes to standard error, so that standard output holds the result alone."""

    def __init__(self, *, only_watches: bool = False) -> None:
        super().__init__()
        self._asking = threading.Lock()
        stop = self.leave if only_watches else self.cancel
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, frame: stop.set())

    def audience(self, root: str) -> Audience:
        label = root and f"[{one_line(os.path.basename(root))}] "  # tells apart agents that work side by side
        attended = sys.stdin.isatty() and sys.stderr.isatty()
        withdrawn = threading.Event()
        permit = partial(self._ask, label, withdrawn) if attended else None
        return Audience(partial(_show, label), permit, self.cancel, withdrawn, self.leave, in_process=True)

    def outlive_terminal(self) -> None:
        if sys.platform != "win32":  # where closing the terminal ends its programs
            signal.signal(signal.SIGHUP, lambda number, frame: self.leave.set())

    def _ask(self, label: str, withdrawn: threading.Event, request: PermissionRequest) -> str | None:
        with self._asking:
            if withdrawn.is_set():
                return None
            choices = {str(number): choice for number, choice in enumerate(request.choices, 1)}
            click.secho(plain(label + "\n  ".join(request.question())), bold=True, err=True)
            offer = "  ".join(f"[{number}] {one_line(choice.label)}" for number, choice in choices.items())
            click.echo(f"{offer}  {_('[Enter] refuses:')} ", err=True, nl=False)
            while not _has_input(0.1):
                if withdrawn.is_set():
                    click.echo(_("That question is no longer open."), err=True)
                    return None
            # Unbuffered, since a thread that is stuck in a buffered read would abort the interpreter's exit.
            with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as terminal:
                choice = choices.get(terminal.readline().decode(errors="replace").strip())
        return choice.id if choice else None


def _has_input(seconds: float) -> bool:
    if sys.platform == "win32":  # where `select` takes only sockets
        import msvcrt

        time.sleep(seconds)
        return msvcrt.kbhit()
    return bool(select.select([sys.stdin], [], [], seconds)[0])


def _show(label: str, progress: Progress) -> None:
    if progress.kind == "text":
        _print(label, progress.text.removesuffix("\n"))
    elif progress.kind == "tool":
        _print(label, "· " + one_line(progress.text), "cyan")
    elif progress.kind == "notice":
        _print(label, mask(progress.text), "yellow")


def _print(label: str, text: str, colour: str | None = None) -> None:
    for line in plain(text).split("\n"):
        click.secho(label + line, fg=colour, err=True)
