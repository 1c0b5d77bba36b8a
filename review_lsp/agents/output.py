"""An agent's output, with its secrets masked."""

import threading
from collections.abc import Callable
from contextvars import copy_context
from typing import Literal

from review_lsp.agents.audience import Progress
from review_lsp.core.secrets import mask

STALLED = 0.7  # seconds after which an unfinished line is shown


class MaskedOutput:
    """Passes streams on by whole lines, since a secret that arrives in pieces would not be recognised."""

    def __init__(self, show: Callable[[Progress], None]) -> None:
        self._show = show
        self._lock = threading.RLock()
        self._kind: Literal["text", "thought"] = "text"
        self._line = ""  # the unfinished line
        self._shown = 0  # how many of its characters were shown
        self._timer: threading.Timer | None = None

    def write(self, progress: Progress) -> None:
        with self._lock:
            if progress.kind != self._kind:
                self.end_line()
            if progress.kind == "tool" or progress.kind == "notice":
                self._show(Progress(progress.kind, mask(progress.text)))
                return
            self._kind = progress.kind
            lines, newline, rest = (self._line + progress.text).rpartition("\n")
            if newline:
                self._pass_on(lines + newline)
                self._shown = 0
            self._line = rest
            if rest and not self._timer:
                self._watch_for_stall()

    def end_line(self) -> None:
        with self._lock:
            if self._line:
                self.write(Progress(self._kind, "\n"))

    def _watch_for_stall(self) -> None:
        self._timer = threading.Timer(STALLED, copy_context().run, [self._show_if_stalled, self._line])
        self._timer.daemon = True
        self._timer.start()

    def _show_if_stalled(self, line: str) -> None:
        with self._lock:
            self._timer = None
            if self._line == line:
                self._pass_on(line)
            elif self._line:
                self._watch_for_stall()

    def _pass_on(self, text: str) -> None:
        masked = mask(text.replace("\r\n", "\n"))
        if new := masked[min(self._shown, len(masked.partition("\n")[0])) :]:
            self._show(Progress(self._kind, new))
        self._shown = len(masked)
