"""How often the rules speak about real releases.

    python tests/benchmarks/rules_noise.py FOLDER [--show RULE|SEVERITY]

FOLDER holds unpacked releases as GROUP-PACKAGE/VERSION/. Each is compared with the one before it. A release holds
many commits, so the share of releases with a high finding is above the share of commits with one.
"""

import argparse
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

from review_lsp.core.changes.diff import diff
from review_lsp.core.remarks.findings import reaches
from review_lsp.core.rules import scan
from review_lsp.core.secrets import mask
from review_lsp.core.text import is_binary, readable, split_lines


def files_of(release):
    return {path.relative_to(release).as_posix(): path.read_bytes() for path in release.rglob("*") if path.is_file()}


def changes(before, after):
    for path in sorted(before.keys() | after.keys()):
        old, new = before.get(path, b""), after.get(path, b"")
        if old != new and not is_binary(old) and not is_binary(new):
            yield path, split_lines(old), split_lines(new), diff(old, new, join=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", nargs="*", default=[], help="print the findings of these rules or severities")
    options = parser.parse_args()
    groups, rules = {}, Counter()
    for package in sorted(options.folder.iterdir()):
        tally = groups.setdefault(package.name.partition("-")[0], Counter())
        versions = sorted(package.iterdir(), key=lambda path: [int(n) for n in re.findall(r"\d+", path.name)])
        for (_, before), (version, after) in pairwise((version, files_of(version)) for version in versions):
            loud_files = 0
            for path, old, new, edits in changes(before, after):
                matches = scan(path, old, new, edits)
                loud_files += any(reaches(match.claim.severity, "high") for match in matches)
                tally.update(files=1, hunks=len(edits), findings=len(matches))
                for match in matches:
                    claim = match.claim
                    rules[claim.rule, claim.severity] += 1
                    if {claim.rule, claim.severity}.intersection(options.show):
                        line = mask(readable((new if match.side == "new" else old)[match.span.start])).strip()
                        place = f"{package.name}/{version.name}/{path}:{match.span.start + 1}"
                        print(claim.severity, claim.rule, place, line[:120])
            tally.update({"releases": 1, "releases with a high": bool(loud_files), "files with a high": loud_files})
    for (rule, severity), count in sorted(rules.items()):
        print(f"{count:6} {rule} ({severity})")
    for group, tally in groups.items():
        print(group, dict(tally))


if __name__ == "__main__":
    main()
