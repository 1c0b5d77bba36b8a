"""Lasting names for the lines of a baseline, from which hunks get their ids.

Line numbers will not do: accepting one hunk shifts them, and an identical twin could slide into
the place of the hunk that an id meant.
"""

from bisect import bisect_right

from msgspec import Struct

from review_lsp.core.changes.diff import diff
from review_lsp.core.text import count_lines


class Run(Struct, frozen=True, array_like=True):
    """From line `start` on, the lines first appeared in the text `origin`, from its line `first` on."""

    start: int
    origin: str
    first: int


class Numbering(Struct, frozen=True, array_like=True):
    seed: str  # the path at which the file was first seen
    runs: tuple[Run, ...]

    @classmethod
    def fresh(cls, path: str, key: str) -> "Numbering":
        return cls(path, (Run(0, key, 0),))

    def label(self, line: int) -> str:
        run = self.runs[self._run_at(line)]
        return f"{run.origin}:{run.first + line - run.start}"

    def carried(self, old: bytes, new: bytes, key: str) -> "Numbering":
        """The numbering of the text `new`, named `key`: lines that survive from `old` keep their labels."""
        runs: list[Run] = []

        def keep(start: int, end: int, shift: int) -> None:
            for run in self.runs[self._run_at(start) : self._run_at(end - 1) + 1] if start < end else ():
                at = max(run.start, start)
                runs.append(Run(at + shift, run.origin, run.first + at - run.start))

        done = shift = 0
        for gone, came in diff(old.replace(b"\r\n", b"\n"), new.replace(b"\r\n", b"\n")):
            keep(done, gone.start, shift)
            if came.start < came.end:
                runs.append(Run(came.start, key, came.start))
            done, shift = gone.end, came.end - gone.end
        keep(done, count_lines(old) + 1, shift)  # the end of the file has a label too
        return Numbering(self.seed, tuple(runs))

    def _run_at(self, line: int) -> int:
        return bisect_right(self.runs, line, key=lambda run: run.start) - 1 if len(self.runs) > 1 else 0
