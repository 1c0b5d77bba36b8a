"""How well comments follow their code through edits whose right answer is known.

    python -m tests.benchmarks.anchors [--seed N] [--source FOLDER --suffix .java] [--misses]

It takes one indented block from each of 200 real files, comments on five of its lines and edits it. Every line
carries its old number through the edit. All files change at once, so each is a place where the others' code might be.
"""

import argparse
import random
import re
import sysconfig
from collections import Counter, defaultdict
from pathlib import Path

from review_lsp.core.anchors import Neighbour, place
from review_lsp.core.changes.diff import diff
from review_lsp.core.text import Span

VARIABLE = re.compile(rb"\b([a-z]\w*) = ")


class Tally:
    """Right: on its code, or on none when that is gone. Wrong: on other code. The rest is ambiguous or outdated."""

    def __init__(self):
        self.rows = defaultdict(Counter)
        self.misses = []

    def add(self, kinds, answers, ours, by_diff, name):
        for kind in (*kinds, "all"):
            self.rows[kind]["lines"] += 1
            for method, found in (("ours", ours), ("diff", by_diff)):
                self.rows[kind][method, "right" if found in answers else "wrong" if found else "lost"] += 1
        if ours not in answers:
            self.misses.append(f"{name}: expected {answers}, got {ours}")

    def show(self, misses):
        if misses:
            print(*self.misses, sep="\n")
        print(f"{'% right / wrong':28}{'lines':>6}{'review-lsp':>16}{'diff alone':>16}")
        for kind, row in sorted(self.rows.items(), key=lambda item: item[0] == "all"):
            shares = [100 * row[m, v] / row["lines"] for m in ("ours", "diff") for v in ("right", "wrong")]
            print(f"{kind:28}{row['lines']:6}" + "{:10.1f} /{:4.1f}{:10.1f} /{:4.1f}".format(*shares))


def landing(placement):
    path, span = placement.location
    return (path, span.start) if placement.state in ("exact", "edited") else None


def shifted(path, old, new, line):
    """What review sites do: shift a line through the diff, and give up if the diff touches it."""
    before = [edit for edit in diff(old, new) if edit.old.start <= line]
    if not before:
        return path, line
    return None if line < before[-1].old.end else (path, line + before[-1].new.end - before[-1].old.end)


def depth(text):
    return len(text) - len(text.lstrip())


def blocks(lines):
    """Each function, more or less: a line with a bracket that heads 8 to 60 deeper ones, after a blank or a remark."""
    for start, (_, head) in enumerate(lines):
        if start and depth(head) <= 4 and re.search(rb"\w\(.*[:{]$", head) and len(lines[start - 1][1].strip()) < 3:
            ends = (
                n for n in range(start + 1, len(lines)) if lines[n][1].strip() and depth(lines[n][1]) <= depth(head)
            )
            end = next(ends, len(lines))
            end += end < len(lines) and lines[end][1].strip().startswith(b"}")
            if 8 <= end - start <= 60:
                yield start, end


def rename(block, rng):
    names = sorted({name for _, text in block for name in VARIABLE.findall(text)})
    for name in rng.sample(names, min(2, len(names))):
        other = rng.choice([b"item", b"outcome", b"pending", b"entry"]) + b"%d" % rng.randrange(9)
        block = [(n, re.sub(rb"\b%s\b" % name, other, text)) for n, text in block]
    return block


def guard(block, rng):
    pad = b" " * (depth(block[0][1]) + 4)
    body = [(n, b"    " + text) for n, text in block[1:-1]]
    return [block[0], (None, pad + b"if (enabled(%d)) {" % rng.randrange(99)), *body, (None, pad + b"}"), block[-1]]


def rewrap(block, rng):
    """One argument a line."""
    result = []
    for n, text in block:
        if call := re.fullmatch(rb"( *)([^(]+\()([^()]+, [^()]+)(\).*)", text):
            pad, head, arguments, tail = call.groups()
            wrapped = [(None, pad + b"    " + argument + b",") for argument in arguments.split(b", ")]
            result += [(n, pad + head), *wrapped, (None, pad + tail)]
        else:
            result.append((n, text))
    return result


def reorder(block, rng):
    block = list(block)
    for _ in range(3):
        a = rng.randrange(1, len(block) - 1)
        b = rng.choice([n for n in range(1, len(block) - 1) if depth(block[n][1]) == depth(block[a][1])])
        if block[a][1].strip() not in (b"", b"}") and block[b][1].strip() not in (b"", b"}"):
            block[a], block[b] = block[b], block[a]
    return block


def thin(block, rng):
    return [block[0], *(line for line in block[1:] if rng.random() > 0.3 or len(line[1].strip()) < 3)]


def twin(block, rng):
    copy = [(None, re.sub(rb"\w+\(", b"second_try(", block[0][1], count=1)), *((None, text) for _, text in block[1:])]
    return rng.choice([copy + block, block + copy])


# What happens to the block, and where it goes.
EDITS = {
    "rename variables": ([rename], "here"),
    "indent under a guard": ([guard], "here"),
    "rewrap arguments": ([rewrap], "here"),
    "reorder lines": ([reorder], "here"),
    "delete some lines": ([thin], "here"),
    "all of those": ([thin, reorder, rename, rewrap, guard], "here"),
    "add a twin": ([twin], "here"),
    "delete the block": ([], "nowhere"),
    "move and rename": ([rename], "down"),
    "move to another file": ([guard], "next file"),
    "rename the file": ([rename], "new name"),
}


def workload(source, suffix, seed, count=200):
    """The files before and after, and for each commented file its edit and its lines' new places."""
    rng = random.Random(seed)
    paths = sorted(
        p for p in source.rglob(f"*{suffix}") if not {"test", "site-packages"} & set(p.relative_to(source).parts)
    )
    rng.shuffle(paths)
    before, after, commented, carried = {}, {}, {}, []
    for file in paths:
        data = file.read_bytes()
        lines = list(enumerate(data.splitlines()))
        if len(lines) > 3000 or data in before.values() or len(found := list(blocks(lines))) < 3:
            continue
        path, kind = f"{len(before)}/{file.name}", list(EDITS)[len(before) % len(EDITS)]
        start, end = rng.choice(found[:-1])
        block, (changes, goes) = lines[start:end], EDITS[kind]
        code = [n for n, text in block if text.strip()]
        before[path], commented[path] = joined(lines), (kind, rng.sample(code, min(5, len(code))))
        for change in changes:
            block = change(block, rng)
        above, block, below = ([((path, n), text) for n, text in part] for part in (lines[:start], block, lines[end:]))
        stays, sinks = block * (goes in ("here", "new name")), block * (goes == "down")
        after[path + ".moved" * (goes == "new name")] = [(None, b""), *above, *stays, *below, *sinks, *carried]
        carried = block * (goes == "next file")
        if len(before) >= count and not carried:
            break
    places = {origin: (path, n) for path, lines in after.items() for n, (origin, _) in enumerate(lines)}
    comments = {path: (kind, {n: places.get((path, n)) for n in lines}) for path, (kind, lines) in commented.items()}
    return before, {path: joined(lines) for path, lines in after.items()}, comments


def joined(lines):
    return b"".join(text + b"\n" for _, text in lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--source", type=Path, default=Path(sysconfig.get_path("stdlib")))
    parser.add_argument("--suffix", default=".py")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    before, after, comments = workload(options.source, options.suffix, options.seed)
    neighbours = [Neighbour.of(path, before.get(path, b""), now) for path, now in after.items()]
    tally = Tally()
    for path, (kind, answers) in comments.items():
        placements = place(path, before[path], [Span(n, n + 1) for n in answers], after.get(path), lambda: neighbours)
        for (line, answer), placement in zip(answers.items(), placements, strict=True):
            by_diff = shifted(path, before[path], after.get(path, b""), line)
            text = before[path].split(b"\n")[line].strip()
            tally.add([kind], [answer], landing(placement), by_diff, f"{kind}, {path}:{line + 1} {text!r}")
    tally.show(options.misses)


if __name__ == "__main__":
    main()
