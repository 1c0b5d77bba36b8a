"""A seeded random walk over real git: a clone under review, agents' worktrees, a colleague and a forge.

Each edit writes a line that exists nowhere else, so the oracle needs no history: it only remembers who wrote each
line, and whether it was accepted. REVIEW_LSP_WALKS=100 makes a long run; add `-s` for its counts.
"""

import json
import os
import random
from collections import Counter
from itertools import count

import pytest

from tests.repo import Repo

WALKS = int(os.environ.get("REVIEW_LSP_WALKS", "2"))
STEPS = 25
SLOTS = 30  # in each file; four lines apart, so that edits to two slots never conflict
OTHER = {f"GIT_{who}_EMAIL": "colleague@example.invalid" for who in ("AUTHOR", "COMMITTER")}
totals = Counter()


class Walk:
    def __init__(self, repo, person, monkeypatch, seed):
        self.random, self.person, self.monkeypatch = random.Random(seed), person, monkeypatch
        repo.commit({name: "".join(f"{name} {n}\n" for n in range(4 * SLOTS)) for name in "abc"})
        repo.sh("git clone -q --bare . ../origin; git clone -q ../origin ../mine; git clone -q ../origin ../theirs")
        self.mine, self.theirs = repo.at("../mine"), Repo(repo.at("../theirs").root, repo.env | OTHER)
        if self.random.random() < 0.3:
            self.mine.git("branch", "--unset-upstream")
        self.free = [f"{name} {4 * slot}" for name in "abc" for slot in range(SLOTS)]
        self.random.shuffle(self.free)
        self.serial = count()
        self.unreviewed, self.accepted = set(), set()
        self.replaced = {}  # for each line of ours, the one that it replaced
        self.look()

    def run(self):
        steps = [self.edit, self.commit, self.commit, self.rewrite, self.push, self.push, self.pull, self.pull]
        steps += [self.colleague_edits, self.colleague_renames, self.colleague_adjoins, self.expire]
        steps += [self.agent_works, self.agent_works, self.look, self.look, self.accept, self.approve]
        for _ in range(STEPS):
            step = self.random.choice(steps)
            print(step.__name__, end=" ")
            step()
            totals["steps"] += 1
        self.pull()
        self.look()

    def files(self, repo):
        return {path.name: path.read_text().splitlines() for path in sorted(repo.root.iterdir()) if path.name != ".git"}

    def replace(self, repo, old, new):
        for name, lines in self.files(repo).items():
            if old in lines:
                repo.write(name, "".join(f"{new if line == old else line}\n" for line in lines))

    def write_ours(self, repo):
        line = f"our work {next(self.serial)}"
        self.unreviewed.add(line)
        self.replaced[line] = self.free.pop()
        self.replace(repo, self.replaced[line], line)
        return line

    # In the clone under review.

    def edit(self):
        self.write_ours(self.mine)

    def commit(self):
        self.edit()
        tree = "$(git commit-tree -p HEAD -m Work $(git write-tree))"
        ways = ["git commit -qm Work", f"git reset -q --soft {tree}", f"git update-ref HEAD {tree}"]
        self.mine.sh(f"git add -A; {self.random.choice(ways)}")

    def rewrite(self):
        """Give every commit that is not pushed a new id, in one step."""
        if self.mine.git("rev-list", "--merges", "origin/main..HEAD"):
            return
        self.mine.sh(
            f"""new=$(git merge-base HEAD origin/main)
            for old in $(git rev-list --reverse $new..HEAD); do
                new=$(git commit-tree -p $new -m "Again {next(self.serial)}" $old^{{tree}})
            done
            git update-ref -m reword HEAD $new"""
        )

    def pull(self):
        ways = [
            "git pull -q --rebase origin main",
            "git pull -q --no-rebase --no-edit origin main",
            "git fetch -q; git merge -q --no-edit origin/main",
            "git fetch -q; git rebase -q origin/main",
        ]
        self.mine.sh(f"git diff --quiet || git commit -qam Work; {self.random.choice(ways)}")

    def push(self):
        self.pull()
        self.mine.git("push", "-q", "origin", "main")

    def expire(self):
        self.mine.git("reflog", "expire", "--expire=now", "--all")

    def agent_works(self):
        """On a branch in a worktree of its own. The work lands in one of four ways, and the branch is deleted."""
        self.pull()
        name = f"agent{next(self.serial)}"
        landing = self.random.choice(["merge", "squash", "remote merge", "remote squash"])
        self.mine.git("worktree", "add", "-q", "--no-track", "-b", name, f"../{name}", "origin/main")
        agent, lines = self.mine.at(f"../{name}"), set()
        opened = landing.startswith("remote") or self.random.random() < 0.5
        for _ in range(self.random.randint(1, 2)):
            lines.add(self.write_ours(agent))
            agent.commit()
        if opened:
            self.check(agent, lines)
            self.colleague_edits()
            agent.sh("git fetch -q; git rebase -q origin/main")
            self.check(agent, lines)
            if self.random.random() < 0.4:
                self.person("approve")
                self.mark_accepted(lines)
        if landing.startswith("remote"):
            agent.git("push", "-q", "origin", name)
            self.theirs.git("pull", "-q")
            self.land(self.theirs, f"origin/{name}", squash="squash" in landing)
            self.theirs.git("push", "-q", "origin", "main", f":{name}")
        else:
            self.land(self.mine, name, squash=landing == "squash" and not opened)
        self.monkeypatch.chdir(self.mine.root)
        self.mine.sh(f"git worktree remove ../{name}; git branch -qD {name}")

    def land(self, repo, branch, *, squash):
        repo.sh(f"git merge -q --squash {branch}; git commit -qm Squash" if squash else f"git merge --no-edit {branch}")

    # In the colleague's clone.

    def colleague_pushes(self, change):
        self.theirs.git("pull", "-q")
        change()
        self.theirs.commit()
        self.theirs.git("push", "-q")

    def colleague_edits(self):
        self.colleague_pushes(lambda: self.replace(self.theirs, self.free.pop(), f"theirs {next(self.serial)}"))

    def colleague_adjoins(self):
        """Change the line below one of ours that is not reviewed yet."""

        def change():
            pushed = self.unreviewed.intersection(line for lines in self.files(self.theirs).values() for line in lines)
            if pushed:
                name, number = self.replaced[self.random.choice(sorted(pushed))].split()
                self.replace(self.theirs, f"{name} {int(number) + 1}", f"theirs {next(self.serial)}")

        self.colleague_pushes(change)

    def colleague_renames(self):
        name = self.random.choice(list(self.files(self.theirs)))
        self.colleague_pushes(lambda: self.theirs.git("mv", name, f"file{next(self.serial)}"))

    # The person, and the oracle.

    def look(self):
        present = {line for lines in self.files(self.mine).values() for line in lines}
        return self.check(self.mine, self.unreviewed & present)

    def check(self, repo, expected):
        self.monkeypatch.chdir(repo.root)
        files = json.loads(self.person("diff", "--json"))["files"]
        hunks = [hunk for file in files for hunk in file["hunks"]]
        added = {line for hunk in hunks for line in hunk["added"]}
        removed = {line for hunk in hunks for line in hunk["removed"]}
        assert not expected - added, "work has vanished from the review"
        assert not added - expected - self.accepted, "the review shows lines that are not its own"
        assert removed == {self.replaced[line] for line in added}
        assert {file["status"] for file in files} <= {"modified"}
        totals.update({"looks": 1, "unreviewed lines": len(expected), "shown again": len(added & self.accepted)})
        totals["accepted lines"] += len(self.accepted) if repo is self.mine else 0
        return hunks

    def mark_accepted(self, lines):
        self.unreviewed.difference_update(lines)
        self.accepted.update(lines)

    def accept(self):
        if hunks := self.look():
            hunk = self.random.choice(hunks)
            self.person("accept", hunk["id"])
            self.mark_accepted(hunk["added"])

    def approve(self):
        hunks = self.look()
        self.person("approve")
        self.mark_accepted([line for hunk in hunks for line in hunk["added"]])
        assert self.look() == []


@pytest.mark.parametrize("seed", range(WALKS))
def test_our_work_stays_in_review_and_a_colleagues_never_shows(repo, person, monkeypatch, seed):
    Walk(repo, person, monkeypatch, seed).run()
    if seed == WALKS - 1:
        print(dict(totals))
