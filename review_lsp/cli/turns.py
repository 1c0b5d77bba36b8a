"""Watching an agent's turn in the terminal: its progress, its questions, and Ctrl-C."""

import signal
import sys
import threading

import click

from review_lsp.agents.audience import Audience, PermissionRequest, Progress
from review_lsp.cli.terminal import one_line, plain
from review_lsp.core.language import _
from review_lsp.core.secrets import mask


class Console:
    """Writes to standard error, so that standard output holds the result alone."""

    def __init__(self) -> None:
        self.cancel = threading.Event()
        self._asking = threading.Lock()
        self._unfinished: dict[str, str] = {}
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, frame: self.cancel.set())

    def audience(self, label: str = "") -> Audience:
        """`label` tells apart agents that work side by side."""
        attended = sys.stdin.isatty() and sys.stderr.isatty()
        permit = (lambda request: self._ask(label, request)) if attended else None
        return Audience(lambda progress: self._show(label, progress), permit, self.cancel)

    def flush(self) -> None:
        for label in list(self._unfinished):
            self._finish_line(label)

    def _show(self, label: str, progress: Progress) -> None:
        if progress.kind == "text":
            # By whole lines, so that agents do not write into each other's, and a secret is recognised.
            lines, newline, self._unfinished[label] = (self._unfinished.get(label, "") + progress.text).rpartition("\n")
            if newline:
                _print(label, lines)
        elif progress.kind != "thought":
            self._finish_line(label)
            if progress.kind == "tool":
                _print(label, "· " + one_line(progress.text), "cyan")
            else:
                _print(label, progress.text, "yellow")

    def _finish_line(self, label: str) -> None:
        if rest := self._unfinished.pop(label, ""):
            _print(label, rest)

    def _ask(self, label: str, request: PermissionRequest) -> str | None:
        with self._asking:
            self._finish_line(label)
            details = [detail for detail in (request.command, *request.paths) if detail not in request.title]
            choices = {str(number): choice for number, choice in enumerate(request.choices, 1)}
            # Not masked: the person must see exactly what they allow.
            question = [_("{agent} asks: {title}").format(agent=request.agent, title=request.title), *details]
            click.secho(plain(label + "\n  ".join(question)), bold=True, err=True)
            offer = "  ".join(f"[{number}] {one_line(choice.label)}" for number, choice in choices.items())
            click.echo(f"{offer}  {_('[Enter] refuses:')} ", err=True, nl=False)
            # Unbuffered, since a thread that is stuck in a buffered read would abort the interpreter's exit.
            with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as terminal:
                choice = choices.get(terminal.readline().decode(errors="replace").strip())
        return choice.id if choice else None


def _print(label: str, text: str, colour: str | None = None) -> None:
    for line in plain(mask(text.replace("\r\n", "\n"))).split("\n"):
        click.secho(label + line, fg=colour, err=True)
