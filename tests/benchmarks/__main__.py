"""Run the benchmarks: `python -m tests.benchmarks [NAME…]`. docs/performance.md says what each measures."""

import os
import subprocess
import sys

NAMES = ["listing", "server", "commands", "server_growth", "anchors_speed", "rules_speed", "web", "sync"]
NAMES += ["racing"]  # of lost writes
NAMES += ["groups", "anchors", "anchors_real"]  # of accuracy; the last fetches packages


def main(names):
    if unknown := [name for name in names if name not in NAMES]:
        sys.exit(f"There is no benchmark {unknown[0]}. Choose from: {', '.join(NAMES)}.")
    # An installed package has its bytecode. Without it, each start would compile the source again.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    failed = []
    for name in names:
        print(f"\n== {name}", flush=True)
        if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], env=env).returncode:
            failed.append(name)
    sys.exit(f"\nThese did not finish: {', '.join(failed)}." if failed else 0)


main(sys.argv[1:] or NAMES)
