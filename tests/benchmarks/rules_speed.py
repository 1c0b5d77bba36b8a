"""What the rules and masking cost, against diffing and hashing the same text in the same run.

    python tests/benchmarks/rules_speed.py

The code is Python's own standard library, and each hunk puts lines from one place in place of others.
"""

import hashlib
import random
import re
import sysconfig
import time
from pathlib import Path
from statistics import median

from review_lsp.core.changes.diff import diff
from review_lsp.core.rules import RULES, scan
from review_lsp.core.rules.library import pattern_file
from review_lsp.core.secrets import mask
from review_lsp.core.text import split_lines

LIBRARY = b"".join(path.read_bytes() for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")))
LINES = split_lines(LIBRARY)
PATHS = ["a.py", "test_a.py", "a.js", "a.go", "a.rs", "A.java", "a.sql", "a.sh", "pom.xml", "setup.py"]


def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def changed_file(chance, length, hunks):
    start = chance.randrange(len(LINES) - length)
    old = LINES[start : start + length]
    new = list(old)
    for line in range(5, length, length // hunks):
        source = chance.randrange(len(LINES) - 3)
        new[line : line + 3] = LINES[source : source + 3]
    return old, new


def costs(old, new):
    before, after = b"".join(old), b"".join(new)
    lines, edits = split_lines(after), diff(before, after, join=1)
    return seconds(scan, "a.py", old, lines, edits), seconds(diff, before, after)


def report(what, cost, reference, name):
    print(f"{what}: {cost * 1000:.2f} ms, {cost / reference:.2f} times {name}")


def keystrokes(chance):
    old, new = changed_file(chance, 5000, 100)
    report("first scan of 5,000 lines with 100 hunks", *costs(old, new), "the diff")
    samples = []
    for _ in range(200):
        new[2505] = b"x" + new[2505]
        samples.append(costs(old, new))
    report("keystroke in that file", *map(median, zip(*samples, strict=True)), "the diff")


def many_files(chance):
    samples = [costs(*changed_file(chance, 200, 5)) for _ in range(2000)]
    report("2,000 files with 10,000 hunks", *map(sum, zip(*samples, strict=True)), "the diffs")


def masking():
    reference = seconds(lambda: hashlib.blake2b(LIBRARY).digest())
    report(f"masking {len(LIBRARY) / 1e6:.1f} MB", seconds(mask, LIBRARY.decode()), reference, "BLAKE2")
    hunks = [b"".join(LINES[start : start + 6]).decode() for start in range(0, 60_000, 6)]
    report("masking 10,000 hunks", seconds(lambda: [mask(hunk) for hunk in hunks]), reference, "BLAKE2 of the above")


def long_lines(*, wrapped):
    """Lines that repeat a pattern's own words and signs: time should grow with their length, and no faster."""
    words = " ".join(
        {word for rule in RULES for pattern in pattern_file(rule).pattern for word in pattern.words.split()}
    )
    units = [" ", "a", "(", "'", "/", "#", "# ", "\n", "eval(", "catch(e){", "assert ", "public a ", "password=", "sk-"]
    units += ["eyJ", "a://b:", "PRIVATE KEY-----", "SELECT a FROM ", "if ", "run(", "@Test\n", "<dependency>", "=/["]
    results = []
    for path in PATHS:
        for unit in units:
            times = []
            for size in (20_000, 80_000):
                code = unit * (size // len(unit))
                if wrapped:
                    code = "\n".join(code[start : start + 100] for start in range(0, size, 100))
                text = re.sub(r"[^\0-\x7f]", "", f"{words}\nexcept:{code}x\n").encode()
                times.append(seconds(scan, path, [], split_lines(text), diff(b"", text)))
            results.append((times[1], times[1] / times[0], path, unit))
    for cost, growth, path, unit in sorted(results, reverse=True)[:5]:
        print(f"80 kB of {unit!r} in {path}: {cost * 1000:.0f} ms, {growth:.1f} times a quarter of it")


if __name__ == "__main__":
    keystrokes(random.Random(1))
    many_files(random.Random(2))
    masking()
    long_lines(wrapped=False)
    long_lines(wrapped=True)  # short enough to be parsed
