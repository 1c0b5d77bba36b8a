"""Every command and MCP tool that needs no agent, at two sizes: `python -m tests.benchmarks.commands [CASE…]`.

Each step runs once, in the order of a review. `workload` sets the small workload beside the large one; each other case
has ten times more of one thing.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from review_lsp.core.changes.hunks import Hunk
from review_lsp.core.changes.versions import FILE
from review_lsp.core.language import in_each_language
from review_lsp.store import baselines, journal, rejections, texts
from review_lsp.store.database import Store
from tests.benchmarks.server_growth import CASES, GROWS, build
from tests.benchmarks.workloads import workload
from tests.repo import COMMAND, Repo, numbered, scratch_environment


def with_workload(folder, large):
    subprocess.run(["cp", "-a", workload("large" if large else "small"), folder / "repo"], check=True)
    repo = Repo(folder / "repo", scratch_environment(folder / "env"))
    repo.git("status")  # refreshes the index for the copied files
    return repo


def with_more(name):
    return lambda folder, large: build(folder, *(n * f**large for n, f in zip(CASES[name], GROWS[name], strict=True)))


def with_worktrees(folder, large):
    repo = build(folder, 2_000, 100, 100)
    for number in range(19 if large else 1):
        repo.git("worktree", "add", "-q", f"../other{number}")
        (other := repo.at(f"../other{number}")).write("hot.py", repo.read("hot.py"))
        other.comment("hot.py:2")
    return repo


def with_journal(folder, large):
    """A hundred verdicts on each of a year's working days, in 500 files that have been committed since."""
    repo = build(folder, 2_000, 100, 100)
    store, said = Store(str(repo.root / ".git/review-lsp")), in_each_language(lambda: "Decided.")
    with store.transaction():
        for number in range(25_000 if large else 2_500):
            path = f"old{number % 500}.py"
            kept = texts.StoredVersion(FILE, texts.put(store, numbered(100, l3=str(number)).encode()))
            if number % 5:
                entry = journal.add(store, 1, "accept", "cli", None, said, [])
                baselines.add(store, entry, 1, "auto", [(path, None, kept)])
            else:
                entry = journal.add(
                    store, 1, "reject", "cli", None, said, [journal.StoredWrite("file", path, kept, None)]
                )
                rejections.add(store, entry, 1, [(path, Hunk(f"{number:012}", "text"))], "")
        store.rows("UPDATE journal SET state = 'done'")
        store.rows("UPDATE accepted SET absorbed = 1")
        store.rows("UPDATE rejections SET batch = 'sent'")
    return repo


BUILDERS = {
    "workload": with_workload,
    **{name: with_more(name) for name in CASES},
    "worktrees": with_worktrees,
    "journal": with_journal,
}


def commands(repo, times):
    def step(name, *more, stdin=""):
        start = time.perf_counter()
        printed = repo.run(*name.partition(" (")[0].split(), *more, stdin=stdin)
        times[name] = time.perf_counter() - start
        return printed

    step("--version")
    files = json.loads(step("diff --json"))["files"]
    hunks = [hunk["id"] for file in files if file["path"] == "hot.py" for hunk in file["hunks"]]
    key = step("comment add", "hot.py:2", "Why?").strip()
    for name in ("diff", "diff hot.py", "status", "status --all-worktrees", "comment list --json", "finding list"):
        step(name)
    for name in ("check --no-ai", "export", "reviews", "scope", "runs list", "criteria list", "doctor"):
        step(name)
    step("comment reply", key, "And why here?")
    step("comment move", key, "hot.py:3")
    step("accept (a hunk)", hunks[-1])
    step("reject (a hunk)", hunks[-2])
    step("undo")
    step("redo")
    step("accept hot.py")
    step("diff --all --json")
    repo.run("undo")
    prompt = step("submit --print")
    repo.write("hot.py", (repo.root / "hot.py").read_bytes() + b"answered = True\n")
    ids = [comment["id"] for comment in repo.comments() if comment["id"] in prompt]
    step("batch report", stdin="COMMENT OUTCOMES\n" + "".join(f"- {each} | COMPLETED | Done.\n" for each in ids))
    step("batch list")
    step("batch show")
    step("comment resolve", *ids)
    step("comment reopen", *ids)
    repo.run("diff", "--json")
    step("approve")
    step("status (approved)")
    step("undo (approve)")
    step("reject . (all)")
    step("undo (reject)")
    step("log")
    step("comment delete", key)
    step("purge --yes --days 0")


def tools(repo, times):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*COMMAND, "mcp"], cwd=repo.root, env=repo.env, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def ask(label, method, **params):
            start = time.perf_counter()
            send(id=len(times), method=method, params=params)
            result = json.loads(server.stdout.readline())["result"]
            times[f"MCP {label}"] = time.perf_counter() - start
            assert not result.get("isError") or "Ask about fewer" in str(result), result  # too long for a model
            return result

        def call(name, **arguments):
            return ask(name, "tools/call", name=name, arguments=arguments)

        client = {"name": "benchmark", "version": "1"}
        ask("start", "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        send(method="notifications/initialized")
        key = repo.comment("hot.py:2")
        call("read_diff")
        call("list_comments")
        call("reply", comment=key, text="Which one?")
        call("add_findings", found=[{"path": "hot.py", "line": n, "title": "Unclear"} for n in range(1, 201)])
        taken = set(re.findall(r"\w+", call("take_batch")["content"][0]["text"]))
        ids = [comment["id"] for comment in repo.comments() if comment["id"] in taken]
        call("read_batch")
        call("report_outcomes", outcomes=[{"id": each, "outcome": "completed"} for each in ids])


def measure(case, large):
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        repo = BUILDERS[case](Path(folder), large)
        commands(repo, times)
        tools(repo, times)
    return times


def main(cases):
    for case in cases:
        usual, large = measure(case, False), measure(case, True)
        print(case)
        for step in usual:
            before, after = usual[step] * 1000, large[step] * 1000
            print(f"  {step:24}{before:7.0f} →{after:7.0f} ms{after / before:6.1f}x")


if __name__ == "__main__":
    main(sys.argv[1:] or BUILDERS)
