"""`sync` with 20 clones and 10,000 comments: `python -m tests.benchmarks.sync`.

Times are CPU time, git's included, so that other work on the machine matters less.
"""

import os
import statistics
import tempfile
from pathlib import Path

from review_lsp.core.actors import Actor
from review_lsp.core.text import Span
from review_lsp.review.opening import open_review
from review_lsp.review.remarks.comments import Target, add_comments
from review_lsp.review.sharing.syncing import sync
from review_lsp.store import comments
from tests.repo import Repo, numbered, scratch_environment
from tests.review.clones import Team

PERSON = Actor("person", "cli")
CLONES, FILES, LINES = 20, 100, 200


def cpu(step):
    before = sum(os.times()[:4])
    step()
    return sum(os.times()[:4]) - before


def comment(review, count):
    targets = [Target(f"file{n % FILES}", Span(n % LINES, n % LINES + 1)) for n in range(count)]
    add_comments(review, PERSON, [(target, "Why is this needed here?") for target in targets])


def measure(folder, each):
    """Every clone writes `each` comments. One more clone reads them all, and then what one of the others adds."""
    repo = Repo.create(folder / "repo", scratch_environment(folder / "env"))
    os.environ.clear()
    os.environ.update(repo.env)
    repo.commit({f"file{number}": f"{number}\n{numbered(LINES)}" for number in range(FILES)})
    team = Team(repo, None)
    reader, *writers = (open_review(str(team.clone(f"Clone{n}").repo.root)) for n in range(CLONES + 1))
    # The others' logs are put back only at the end, so that building does not read each log twenty times.
    logs = []
    for writer in writers:
        comment(writer, each)
        sync(writer, PERSON)
        logs += team.logs()
        team.remote.git("update-ref", "-d", logs[-1].split()[1])
    for log in logs:
        team.remote.git("update-ref", *reversed(log.split()))

    def run(*args):
        return Repo(reader.repository.root, repo.env).run(*args)

    times = {"first sync": cpu(lambda: run("sync"))}
    assert comments.count(reader.store, reader.id) == {"open": CLONES * each}
    rounds = {"nothing new": [], "send 1": [], "receive 1": [], "receive 100": []}
    for _round in range(3):
        rounds["nothing new"].append(cpu(lambda: run("sync")))
        comment(reader, 1)
        rounds["send 1"].append(cpu(lambda: run("sync")))
        for count in (1, 100):
            comment(writers[0], count)
            sync(writers[0], PERSON)
            rounds[f"receive {count}"].append(cpu(lambda: run("sync")))
    return times | {name: statistics.median(values) for name, values in rounds.items()}


def main():
    with tempfile.TemporaryDirectory() as folder:
        few, many = (measure(Path(folder, str(each)), each) for each in (5, 500))
    print(f"{CLONES} clones, with {CLONES * 5} and with {CLONES * 500} comments")
    for name in few:
        print(f"  {name:12} {few[name]:6.2f} → {many[name]:6.2f} s  {many[name] / few[name]:5.1f}x")


if __name__ == "__main__":
    main()
