"""How the page holds up in a large change: `python -m tests.benchmarks.web`.

Each step is timed in Chromium, from the person's key to the drawn result, with 20 and with 2,000 changed files.
"""

import statistics
import sysconfig
import tempfile
import time
from pathlib import Path

from tests.repo import Repo, scratch_environment
from tests.web.served import Served, launch_chromium

SIZES = 20, 2_000
LINES = 300
ROUNDS = 9
PAUSE = 700  # milliseconds: about as soon as a person acts again
FILE = "document.querySelector('.cursor')?.closest('.file')"


def changed_repository(folder, files):
    """Cut from the standard library, with three hunks in each file."""
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    source = [line for module in modules for line in module.read_bytes().splitlines(True)]
    repo = Repo.create(folder / "repo", scratch_environment(folder / "env"))
    texts = {f"pkg{n // 25:02}/file{n:04}.py": source[n * 50 : n * 50 + LINES] for n in range(files)}
    repo.commit({path: b"".join(lines) for path, lines in texts.items()})
    for path, lines in texts.items():
        # Each edit is unlike the others, or they would be folded as a group.
        edited = (f"{path[-11:-3]}_{at} = 1\n".encode() if at % 100 == 50 else line for at, line in enumerate(lines))
        repo.write(path, b"".join(edited))
    return repo


def measure(browser, repo):
    page, served = browser.new_page(), Served(repo)
    page.set_default_timeout(120_000)
    times = {}

    def timed(step, do, until):
        start = time.perf_counter()
        do()
        page.wait_for_function(until)
        times.setdefault(step, []).append(time.perf_counter() - start)

    def changed(value):
        return f"() => {value} !== {page.evaluate(value) or 0!r} && {value} !== undefined"

    try:
        timed("git diff", lambda: repo.git("diff"), "() => true")
        timed("first page", lambda: page.goto(served.url), "() => document.querySelector('body[data-ready] .hunk')")
        page.wait_for_selector("#bar .scope")
        page.wait_for_function("() => performance.getEntriesByType('resource').some(e => e.name.includes('overview'))")
        for turn in range(ROUNDS):
            page.wait_for_timeout(PAUSE)
            timed("next file", lambda: page.keyboard.press("]"), changed(f"{FILE}?.id"))
            page.keyboard.press("n")
            page.wait_for_timeout(PAUSE)
            timed("accept a hunk", lambda: page.keyboard.press("a"), changed(f"{FILE}?.querySelector('.hunk').id"))
            page.wait_for_timeout(PAUSE)
            path = page.evaluate(f"{FILE}.dataset.path")
            edit = lambda path=path, turn=turn: repo.write(path, f"{repo.read(path)}more = {turn}\n")  # noqa: E731
            timed("an agent's edit shows", edit, changed(f"{FILE}.querySelectorAll('.hunk').length"))
    finally:
        page.close()
        served.stop()
    return {step: statistics.median(seconds) for step, seconds in times.items()}


def main():
    with tempfile.TemporaryDirectory() as folder, launch_chromium() as browser:
        small, large = (measure(browser, changed_repository(Path(folder, str(size)), size)) for size in SIZES)
    print(f"{'files':24}{SIZES[0]:>8}{SIZES[1]:>11}   ratio")
    for step in small:
        print(f"{step:24}{small[step] * 1000:5.0f} ms{large[step] * 1000:8.0f} ms{large[step] / small[step]:8.1f}")


if __name__ == "__main__":
    main()
