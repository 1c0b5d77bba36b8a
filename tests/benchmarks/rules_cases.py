"""How many labelled faults the rules find, and how many harmless changes they flag.

    python tests/benchmarks/rules_cases.py CASES.json

CASES.json holds a list of cases:

    [{"path": "shop/cart.py", "before": "…", "after": "…", "rule": "eval", "others": {"app.py": "…"}}]

`before` is null for a new file, and `after` for a deleted one. `rule` is the id of the rule that should speak, or
"none" if no rule should, other than those of severity info. `others`, which is optional, holds files that do not
change. Each case is committed and changed in a git repository of its own.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from review_lsp.review.opening import open_review
from review_lsp.review.remarks.findings import list_findings


def write(root, path, text):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    if text is None:
        (root / path).unlink(missing_ok=True)
    else:
        (root / path).write_bytes(text.encode())


def claims_of(case, root):
    for path, text in {**case.get("others", {}), case["path"]: case["before"]}.items():
        write(root, path, text)
    settings = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
    for step in ("init -q -b main", "add -A", "commit -q --allow-empty -m Base"):
        subprocess.run(["git", *settings, *step.split()], cwd=root, check=True)
    write(root, case["path"], case["after"])
    return [finding.claim for finding in list_findings(open_review(str(root)))]


def main():
    cases = json.loads(Path(sys.argv[1]).read_bytes())
    right, total = Counter(), Counter(case["rule"] for case in cases)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, XDG_CONFIG_HOME=folder)  # the user's own switches must not count
        for number, case in enumerate(cases):
            claims = claims_of(case, Path(folder, str(number)))
            if case["rule"] == "none":
                is_right = all(claim.severity == "info" for claim in claims)
            else:
                is_right = any(claim.rule == case["rule"] for claim in claims)
            right[case["rule"]] += is_right
            if not is_right:
                print(f"case {number}, {case['path']}: {case['rule']}, but found {[claim.rule for claim in claims]}")
    for rule in sorted(total):
        print(f"{right[rule]:4} of {total[rule]:3} {rule}")
    found, faults = right.total() - right["none"], total.total() - total["none"]
    print(f"Found {found} of {faults} faults. Flagged {total['none'] - right['none']} of {total['none']} harmless.")


if __name__ == "__main__":
    main()
