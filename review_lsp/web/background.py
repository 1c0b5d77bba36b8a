"""A check or a tour that was started from the page. Its result goes to the store, where the pages find it."""

import threading
from collections.abc import Callable
from contextvars import copy_context

from review_lsp.commands.context import Job
from review_lsp.core.errors import ReviewError


class BackgroundJob(Job):
    def __init__(self, run: Callable[[Job], object], changed: Callable[[], None]) -> None:
        super().__init__()
        self.is_running = True
        self.error: ReviewError | None = None
        self._changed = changed
        self._thread = threading.Thread(target=copy_context().run, args=[self._run, run])
        self._thread.start()

    def stop(self) -> None:
        self.cancel.set()
        self._thread.join()

    def _run(self, run: Callable[[Job], object]) -> None:
        try:
            run(self)
        except ReviewError as error:
            self.error = error
        finally:
            self.is_running = False
            self._changed()
