"""Any sequence of edits, verdicts, comments and commits, against a model that predicts each hunk and each refusal.

In the model, a file is a tuple of slots, or None if it does not exist. A slot is a tuple of lines. Three lines that
never change stand before each slot, and no line is written twice, so each slot that differs is one hunk.
"""

import json
import os
from dataclasses import dataclass, field
from itertools import count
from unittest.mock import patch

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.machines import run_machine
from tests.repo import Repo

COMMITTED, UNTRACKED = ["a.txt", "src/b.txt"], ["src/new.txt"]
PATHS = COMMITTED + UNTRACKED
SLOTS = range(3)
WHOLE_FILE = None  # in place of a slot, for a file that was added or deleted
REFUSED = 3

paths, slots, choices = st.sampled_from(PATHS), st.sampled_from(SLOTS), st.integers(0, 11)
scopes = st.sampled_from(["auto", "working"])


def original(path):
    return ((f"{path} first",), (), (f"{path} second", f"{path} third"))


def lines_of(path, file):
    lines = []
    for slot, content in enumerate(file or ()):
        lines += [f"{path} fixed {slot}.{row}" for row in range(3)]
        lines += content
    return lines


def differences(old, new):
    if old == new:
        return []
    if old is None or new is None:
        return [WHOLE_FILE]
    return [slot for slot in SLOTS if old[slot] != new[slot]]


def with_slot(file, slot, content):
    return tuple(content if index == slot else kept for index, kept in enumerate(file))


def copy_slot(source, target, slot):
    return source if slot is WHOLE_FILE else with_slot(target, slot, source[slot])


def hunk(path, slot, old, new):
    if slot is WHOLE_FILE:
        return path, tuple(lines_of(path, old)), tuple(lines_of(path, new))
    return path, old[slot], new[slot]


class Conflict(Exception):
    pass


def reverse(before, after, now):
    """`now` without the change from `before` to `after`."""
    if now in (before, after):
        return before
    if None in (before, after, now):
        raise Conflict
    for slot in differences(before, after):
        if now[slot] not in (before[slot], after[slot]):
            raise Conflict
        now = copy_slot(before, now, slot)
    return now


@dataclass
class Action:
    """What one journal entry changed, as (before, after) for each path or comment id."""

    baselines: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)
    statuses: dict = field(default_factory=dict)


class Review(RuleBasedStateMachine):
    def __init__(self, repo, person):
        super().__init__()
        self.repo, self.person = repo, person
        self.baseline = {path: original(path) for path in COMMITTED} | dict.fromkeys(UNTRACKED)
        self.base, self.current = dict(self.baseline), {}
        for path, file in self.baseline.items():
            self.write(path, file)
        repo.commit()
        self.seen = {}  # each file as it was last shown
        self.shown, self.rejected = set(), set()  # hunks, since the last look or undo
        self.places, self.statuses = {}, {}  # of the comments, by id
        self.done, self.undone = [], []
        self.serial = count()
        self.listed = self.listing()

    def write(self, path, file):
        self.current[path] = file
        if file is None:
            (self.repo.root / path).unlink(missing_ok=True)
        else:
            self.repo.write(path, "".join(f"{line}\n" for line in lines_of(path, file)))

    def listing(self, scope="auto"):
        """The id of each hunk. This asks as an agent, so it does not count as a look."""
        with patch.dict(os.environ, REVIEW_LSP_AGENT="1"):
            files = json.loads(self.person("diff", "--json", "--scope", scope))["files"]
        return {(f["path"], tuple(h["removed"]), tuple(h["added"])): h["id"] for f in files for h in f["hunks"]}

    def waiting(self):
        return [(path, slot) for path in PATHS for slot in differences(self.baseline[path], self.current[path])]

    def hunk_at(self, path, slot):
        return hunk(path, slot, self.baseline[path], self.current[path])

    def choose(self, choice):
        waiting = self.waiting()
        return waiting[choice % len(waiting)]

    def refused(self, words, *args):
        assert words in self.person(*args, code=REFUSED)

    def apply(self, action):
        self.baseline |= {path: after for path, (_before, after) in action.baselines.items()}
        self.statuses |= {key: after for key, (_before, after) in action.statuses.items()}
        for path, (_before, after) in action.files.items():
            assert self.on_disk(path) == lines_of(path, after)
            self.current[path] = after

    def record(self, action):
        self.apply(action)
        self.done.append(action)
        self.undone.clear()

    def on_disk(self, path):
        return self.repo.read(path).splitlines() if (self.repo.root / path).exists() else []

    # What an agent does.

    @initialize(edits=st.lists(st.tuples(paths, slots), min_size=3, max_size=5))
    def begin_with_changes(self, edits):
        for path, slot in edits:
            self.edit(path, slot, 1)

    @rule(path=paths, slot=slots, size=st.sampled_from([1, 2, 0]))
    def edit(self, path, slot, size):
        lines = tuple(f"edit {next(self.serial)}" for _ in range(size))
        self.write(path, with_slot(self.current[path] or original(path), slot, lines))

    @rule(path=paths)
    def delete(self, path):
        self.write(path, None)

    @rule(commit=st.booleans())
    def stage_or_commit(self, commit):
        self.repo.git("add", "-A")
        if commit:
            self.repo.commit()

    # What the person does.

    @rule()
    def look(self):
        self.person("diff")
        self.seen |= {path: self.current[path] for path, _slot in self.waiting()}
        self.shown, self.rejected = {self.hunk_at(path, slot) for path, slot in self.waiting()}, set()

    @precondition(waiting)
    @rule(verb=st.sampled_from(["accept", "reject"]), choice=choices, scope=scopes)
    def decide_hunk(self, verb, choice, scope):
        path, slot = self.choose(choice)
        listed = self.listed if scope == "auto" else self.listing(scope)
        # After a commit, `working` has another base. And text accepted there does not carry over text accepted here.
        if self.hunk_at(path, slot) not in listed or (verb == "accept" and self.baseline[path] != self.base[path]):
            scope, listed = "auto", self.listed
        self.person(verb, listed[self.hunk_at(path, slot)], "--scope", scope)
        old, new = self.baseline[path], self.current[path]
        if verb == "accept":
            self.record(Action(baselines={path: (old, copy_slot(new, old, slot))}))
            if scope != "auto":
                # It counts in `auto` only while the code stays as it is, which the model does not follow further.
                self.the_hunks_are_the_unaccepted_changes()
                self.undo()
                self.the_hunks_are_the_unaccepted_changes()
                self.decide_hunk(verb, choice, "auto")
        else:
            self.rejected.add(self.hunk_at(path, slot))
            self.record(Action(files={path: (new, copy_slot(old, new, slot))}))

    @rule(verb=st.sampled_from(["accept", "reject"]), path=st.sampled_from(COMMITTED))
    def decide_file(self, verb, path):
        self.look()
        old, new = self.baseline[path], self.current[path]
        commented = any(self.places[key][0] == path and status == "queued" for key, status in self.statuses.items())
        if old == new:
            self.refused("Nothing is left to review" if new else path, verb, path)
        elif verb == "accept":
            self.person(verb, path)
            self.record(Action(baselines={path: (old, new)}))
        elif not (commented and None in (old, new)):  # rejecting a file skips the hunks that have comments
            self.person(verb, path)
            self.rejected |= {self.hunk_at(path, slot) for slot in differences(old, new)}
            self.record(Action(files={path: (new, old)}))

    @precondition(waiting)
    @rule(verb=st.sampled_from(["accept", "reject"]), choice=choices)
    def decide_stale_hunk(self, verb, choice):
        path, slot = self.choose(choice)
        key = self.listed[self.hunk_at(path, slot)]
        self.edit(path, slot or 0, 1)
        self.refused("No unreviewed hunk has the id", verb, key)

    @rule(path=paths)
    def reject_in_a_read_only_scope(self, path):
        self.refused("read-only", "reject", path, "--scope", "commit:HEAD")

    @rule()
    def approve(self):
        entries = self.journal_length()
        self.person("approve")
        listed, approved = self.listing(), dict(self.baseline)
        for path, slot in self.waiting():
            approved[path] = self.after_approving(path, slot, approved[path], listed)
        changed = {path: (self.baseline[path], new) for path, new in approved.items() if new != self.baseline[path]}
        if changed or self.journal_length() > entries:  # letting the base pass commits is an action too
            self.record(Action(baselines=changed))

    def after_approving(self, path, slot, baseline, listed):
        """The file's baseline, once `approve` has dealt with one hunk."""
        now = self.current[path]
        if path not in self.seen or self.hunk_at(path, slot) in self.rejected:
            return baseline
        if self.hunk_at(path, slot) in self.shown:
            return copy_slot(now, baseline, slot)
        seen = self.seen[path]
        # The hunk is not as it was shown. It may stay, or the text that was seen may be accepted, but nothing else.
        if self.hunk_at(path, slot) in listed:
            return baseline
        return seen if seen is None else copy_slot(seen, baseline, slot)

    def journal_length(self):
        return len(json.loads(self.person("log", "--json", "-n", "1000"))["entries"])

    @rule()
    def undo(self):
        if not self.take_back("undo", self.done, self.undone) and self.done:
            self.person("undo", "--skip")
            self.done.pop()

    @precondition(lambda self: self.done or self.undone)
    @rule(undo_first=st.booleans())
    def redo(self, undo_first):
        if undo_first:
            self.undo()
        self.take_back("redo", self.undone, self.done)

    def take_back(self, verb, source, target):
        """Reverse the last action in `source`, and say whether that was possible."""
        if not source:
            self.refused(f"nothing to {verb}", verb)
            return False
        action = source[-1]
        try:
            files = {p: (self.current[p], reverse(*write, self.current[p])) for p, write in action.files.items()}
        except Conflict:
            self.refused("cannot be reversed", verb)
            return False
        self.person(verb)
        opposite = Action(
            baselines={path: (after, before) for path, (before, after) in action.baselines.items()},
            files={path: (before, after) for path, (before, after) in files.items() if before != after},
            statuses={key: (after, before) for key, (before, after) in action.statuses.items()},
        )
        self.apply(opposite)
        source.pop()
        target.append(opposite)
        self.shown, self.rejected = set(), set()  # hunks may have new ids now
        return True

    @rule(path=paths, slot=slots)
    def comment(self, path, slot):
        line = f"{path} fixed {slot}.1"
        if self.current[path] is None:
            self.refused(path, "comment", "add", f"{path}:99", "Why?")
            return
        number = lines_of(path, self.current[path]).index(line) + 1
        key = self.person("comment", "add", f"{path}:{number}", "Why?").strip()
        self.places[key] = path, line
        self.set_status(key, "queued")

    @precondition(lambda self: self.statuses)
    @rule(choice=choices, delete=st.booleans())
    def change_comment(self, choice, delete):
        key = list(self.statuses)[choice % len(self.statuses)]
        if self.statuses[key] is None:
            self.refused(key, "comment", "resolve", key)
            return
        if delete:
            verb, status = "delete", None
        elif self.statuses[key] == "queued":
            verb, status = "resolve", "resolved"
        else:
            verb, status = "reopen", "queued"
        self.person("comment", verb, key)
        self.set_status(key, status)

    def set_status(self, key, status):
        self.record(Action(statuses={key: (self.statuses.get(key), status)}))

    @invariant()
    def the_hunks_are_the_unaccepted_changes(self):
        self.listed = self.listing()
        assert set(self.listed) == {self.hunk_at(path, slot) for path, slot in self.waiting()}

    @invariant()
    def no_file_was_written_unasked(self):
        for path, file in self.current.items():
            assert self.on_disk(path) == lines_of(path, file)

    @precondition(lambda self: self.statuses)
    @invariant()
    def each_comment_is_on_its_line(self):
        comments = json.loads(self.person("comment", "list", "--all", "--json"))["comments"]
        assert {each["id"]: each["status"] for each in comments} == {k: s for k, s in self.statuses.items() if s}
        for comment in comments:
            path, line = self.places[comment["id"]]
            if self.current[path] and comment["status"] == "queued":
                assert (comment["path"], comment["line"]) == (path, self.on_disk(path).index(line) + 1)


def test_any_sequence_of_actions_agrees_with_the_model(repo, person, monkeypatch):
    numbers = count()

    def new_review():
        fresh = Repo.create(repo.root.parent / f"repo{next(numbers)}", repo.env)
        monkeypatch.chdir(fresh.root)
        return Review(fresh, person)

    run_machine(new_review, examples=12, steps=25)
