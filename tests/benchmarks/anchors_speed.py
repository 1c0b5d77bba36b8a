"""What placement costs, against diffing the same texts in the same run.

python -m tests.benchmarks.anchors_speed
"""

import json
import random
import sysconfig
import tempfile
import time
from pathlib import Path
from statistics import median

from review_lsp.core.anchors import Neighbour, place
from review_lsp.core.changes.diff import diff
from review_lsp.core.text import Span, count_lines, split_lines
from tests.benchmarks.anchors import workload
from tests.repo import Repo, scratch_environment

LIBRARY = Path(sysconfig.get_path("stdlib"))


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def show(name, pairs):
    ours, theirs = (median(times) for times in zip(*pairs, strict=True))
    print(f"{name:60}{ours * 1000:9.1f} ms{ours / theirs:8.2f} x")


def against_diff(old, spans, new):
    return seconds(place, "file", old, spans, new, list), seconds(diff, old, new)


def listing():
    before, after, comments = workload(LIBRARY, ".py", 1)
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo.create(Path(folder, "repo"), scratch_environment(Path(folder)))
        repo.commit(before)
        notes = [{"path": path, "line": n + 1, "text": "Why?"} for path in comments for n in comments[path][1]]
        repo.run("comment", "import", "-", stdin=json.dumps(notes))
        for path in before.keys() - after.keys():
            (repo.root / path).unlink()
        for path, text in after.items():
            repo.write(path, text)
        runs = [(seconds(repo.run, "comment", "list", "--json"), seconds(repo.run, "diff", "--json")) for _ in range(7)]
        show(f"comment list, {len(notes)} comments in {len(before)} files, to diff --json", runs)


def typing(rng):
    lines = split_lines((LIBRARY / "_pydecimal.py").read_bytes())[:5000]
    code = [n for n, line in enumerate(lines) if line.strip()]
    commented = rng.sample(code, 20)
    elsewhere = rng.sample([n for n in code if n not in commented], 50)
    for name, typed, edited in [
        ("keystroke away from 20 comments in 5,000 lines", elsewhere[0], []),
        ("keystroke on a commented line", commented[0], []),
        ("keystroke after 50 edits all over the file", elsewhere[0], elsewhere),
        ("the same, and 5 commented lines edited", elsewhere[0], elsewhere + commented[:5]),
    ]:
        now = [line.rstrip() + b" + more\n" if n in edited else line for n, line in enumerate(lines)]
        texts = [
            b"".join([*now[:typed], now[typed].rstrip() + b"x" * n + b"\n", *now[typed + 1 :]]) for n in range(1, 41)
        ]
        show(name, [against_diff(b"".join(lines), [Span(n, n + 1) for n in commented], text) for text in texts])


def extremes(rng):
    distinct = [b"value_%d = compute(%d, other_%d)\n" % (n, n, n % 97) for n in range(100_000)]
    alike = [b"0,\n"] * 100_000
    minified = b";".join(line.strip() for line in distinct)
    for name, old, new in [
        ("100,000 lines, every tenth edited", distinct, [line[n % 10 == 0 :] for n, line in enumerate(distinct)]),
        ("100,000 lines, shuffled", distinct, rng.sample(distinct, len(distinct))),
        (
            "100,000 equal lines, every tenth replaced",
            alike,
            [b"1,\n" if n % 10 == 0 else b"0,\n" for n in range(100_000)],
        ),
        ("one line of 4 MB, edited", [minified], [minified.replace(b"value_500 ", b"price ")]),
    ]:
        old, new = b"".join(old), b"".join(new)
        spans = [Span(n, n + 1) for n in rng.sample(range(count_lines(old)), min(count_lines(old), 10_000))]
        show(f"{name}, {len(spans)} comments", [against_diff(old, spans, new)])


def long_neighbour():
    long = b"".join(b"line %d\n" % n for n in range(300_000))
    neighbours, origin = [Neighbour.of("long", b"", long)], long[: long.index(b"line 50\n")]
    now = origin.replace(b"line 2\n", b"done\n")
    ours = sum(seconds(place, str(n), origin, [Span(2, 3)], now, lambda: neighbours) for n in range(150))
    show("150 files lose a line that a file of 300,000 lines gains", [(ours, seconds(diff, b"", long))])


if __name__ == "__main__":
    listing()
    typing(random.Random(1))
    extremes(random.Random(1))
    long_neighbour()
