"""`sync` between real clones."""

import json
import shutil

import pytest

from review_lsp.core.sharing import records
from tests.repo import numbered
from tests.review.clones import Team

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def team(repo, person):
    """The branch `topic` changes lines 3 and 20 of f, and adds app.py."""
    repo.commit({"f": numbered(30), "old": numbered(40)})
    repo.git("switch", "-qc", "topic")
    repo.commit({"f": numbered(30, l3="three", l20="twenty"), "app.py": "def run(text):\n    return eval(text)\n"})
    return Team(repo, person)


@pytest.fixture
def ada(team):
    return team.clone("Ada")


@pytest.fixture
def bob(team):
    return team.clone("Bob")


def sync(*clones):
    for clone in clones:
        clone("sync")


def test_a_thread_goes_there_and_back(team, ada, bob):
    mine = ada.comment("f:3", "Why?")
    assert "Sent 2 updates" in ada("sync")
    bob.repo.write("f", "new\n" + bob.repo.read("f"))
    assert "Received 1 comment" in bob("sync")
    theirs = bob.comments()["Why?"]
    assert (theirs["author"], theirs["status"], theirs["line"], theirs["excerpt"]) == ("Ada", "open", 4, ["three"])
    bob("comment", "reply", theirs["id"], "Because")
    bob("comment", "resolve", theirs["id"])
    ada("comment", "edit", mine, "Why three?")
    sync(bob, ada, bob)
    for clone in (ada, bob):
        thread = clone.comments()["Why three?"]
        assert (thread["status"], [reply["text"] for reply in thread["replies"]]) == ("resolved", ["Because"])
    before = team.logs()
    assert "Received nothing new. Sent nothing." in ada("sync")
    assert team.logs() == before


def test_an_agent_reads_a_teammates_words_only_once_they_are_queued(ada, bob):
    ada.comment("f:3", "THEIRS")
    sync(ada, bob)
    as_agent = {"env": {"CLAUDECODE": "1"}}
    assert "THEIRS" not in bob.repo.run("comment", "list", "--json", **as_agent)
    assert "Only the person" in bob.repo.refused("sync", **as_agent)
    bob("comment", "queue", bob.comments()["THEIRS"]["id"])
    assert "THEIRS" in bob("submit", "--print")


def test_only_comments_and_masked_excerpts_are_uploaded(team, ada):
    def objects():
        return set(team.remote.git("cat-file", "--batch-all-objects", "--batch-check").splitlines())

    ada.repo.commit({"g": "COMMITTED above\ncommented\nCOMMITTED below\n"}, "COMMITTED message")
    ada.repo.git("tag", "-am", "TAGGED", "v1")
    ada.repo.git("config", "push.followTags", "true")
    ada.repo.write("f", numbered(30, l3="ACCEPTED", l9="REJECTED", l20=f'token = "{TOKEN}"'))
    ada.repo.write("UNTRACKED.py", "UNTRACKED = 1\n")
    ada.repo.write("app.py", "def run(DISMISSED):\n    return eval(DISMISSED)\n")
    ada.repo.write(".env", "PASSWORD=hunter2hunter2\n")
    ada.comment("g:2", "On a commit")
    ada.comment("f:20", f"Remove {TOKEN}")
    ada.comment(".env:1", "Not hunter2hunter2")
    ada("comment", "delete", ada.comment("f:3", "DELETED"))
    ada("reject", "f:9")
    ada("finding", "dismiss", next(f["id"] for f in ada.json("finding", "list")["findings"] if f["rule"] == "eval"))
    ada("approve", "--unseen")
    before = objects()
    ada("sync")
    uploaded = [line.split() for line in objects() - before]
    assert sorted(kind for _oid, kind, _size in uploaded) == ["blob", "commit", "tree"]
    text = "".join(team.remote.git("cat-file", "-p", oid) for oid, _kind, _size in uploaded)
    assert all(word in text for word in ("On a commit", "commented", "token = ", '"dismissal"', '"verdict"'))
    hidden = ["COMMITTED", "ACCEPTED", "REJECTED", "UNTRACKED", "DISMISSED", "DELETED", TOKEN, "hunter2"]
    guessable = ada.repo.git("hash-object", ".env", "f").split()
    assert [word for word in hidden + guessable if word in text] == []


def test_a_comment_on_unpushed_code_finds_its_lines_when_they_arrive(ada, bob):
    ada.repo.write("g", "same\nother\nsame\n")
    ada.repo.write("f", "unpushed\n" + ada.repo.read("f"))
    ada.comment("g:3", "The second")
    ada.comment("f:4", "On a pushed line")
    sync(ada, bob)
    found = bob.comments()
    assert (found["The second"]["anchor"], found["The second"]["excerpt"]) == ("outdated", ["same"])
    assert (found["On a pushed line"]["anchor"], found["On a pushed line"]["line"]) == ("exact", 3)
    ada.repo.commit()
    ada.repo.git("push", "-q")
    bob.repo.git("pull", "-q")
    assert "Sent nothing" in bob("sync")
    assert [(each["anchor"], each["line"]) for each in bob.comments().values()] == [("exact", 4), ("exact", 3)]


def test_every_kind_of_place_travels(ada, bob):
    ada("comment", "add", "f:3", "Removed", "--old")
    ada.comment("f", "File")
    ada.comment(".", "Review")
    moved = ada.comment("f:1", "Moved")
    sync(ada, bob)
    ada("comment", "move", moved, "f:19-21")
    sync(ada, bob)

    def places(clone):
        keys = ("path", "line", "end_line", "side", "anchor", "excerpt")
        return {text: [comment[key] for key in keys] for text, comment in clone.comments().items()}

    assert places(bob) == places(ada)


def test_a_deletion_travels_from_the_author_but_loses_no_reply(ada, bob):
    gone, answered, _kept = (ada.comment("f:3", text) for text in ("Gone", "Answered", "Kept"))
    sync(ada, bob)
    bob("comment", "reply", bob.comments()["Answered"]["id"], "An answer")
    bob("comment", "delete", bob.comments()["Kept"]["id"])
    ada("comment", "delete", gone, answered)
    sync(ada, bob, ada)
    assert (list(ada.comments()), list(bob.comments())) == (["Answered", "Kept"], ["Answered"])
    ada("undo")
    sync(ada, bob)
    assert list(bob.comments()) == ["Gone", "Answered"]


def test_a_dismissal_and_its_restoring_travel(ada, bob):
    def rules(clone):
        return [finding["rule"] for finding in clone.json("finding", "list")["findings"]]

    ada("finding", "dismiss", ada.json("finding", "list")["findings"][0]["id"])
    bob.repo.write("app.py", "import os\n" + bob.repo.read("app.py"))
    sync(ada, bob)
    assert rules(bob) == []
    bob("finding", "restore", bob.json("finding", "list", "--dismissed")["findings"][0]["id"])
    sync(bob, ada, bob)
    assert rules(ada) == rules(bob) == ["eval"]


def test_a_dismissal_waits_for_its_finding(ada, bob, tmp_path):
    place = {"artifactLocation": {"uri": "f"}, "region": {"startLine": 3}}
    result = {"ruleId": "spelling", "message": {"text": "Use digits"}, "locations": [{"physicalLocation": place}]}
    run, report = {"tool": {"driver": {"name": "lint"}}, "results": [result]}, tmp_path / "lint.sarif"
    report.write_text(json.dumps({"version": "2.1.0", "runs": [run]}))

    def imported(clone):
        return [each["id"] for each in clone.json("finding", "list")["findings"] if each["source"] == "imported"]

    ada("import", str(report))
    ada("finding", "dismiss", *imported(ada))
    sync(ada, bob)
    bob("import", str(report))
    assert len(imported(bob)) == 1
    bob("sync")
    assert imported(bob) == []


def test_a_thread_crosses_to_a_second_remote_and_back(repo, person, ada, bob):
    fork = Team(repo, person, "fork")
    eve = fork.clone("Eve")
    bob.repo.git("remote", "add", "fork", str(fork.remote.root))
    ada.comment("f:3", "Why?")
    sync(ada, bob)
    bob("sync", "fork")
    eve("sync")
    eve("comment", "reply", eve.comments()["Why?"]["id"], "Because")
    eve("sync")
    bob("sync", "fork")
    sync(bob, ada)
    assert [(reply["author"], reply["text"]) for reply in ada.comments()["Why?"]["replies"]] == [("Eve", "Because")]


def test_own_verdicts_are_offered_on_a_second_machine(team, ada):
    laptop = team.clone("Laptop", "ada@example.invalid")
    ada("accept", "f:3", "app.py")
    ada("sync")
    assert "2 hunks here were accepted" in laptop("sync")
    assert len(laptop.hunks()) == 3
    laptop("sync", "--yes")
    assert [hunk["added"] for hunk in laptop.hunks()] == [["twenty"]]


def test_a_refused_push_loses_nothing(team, ada, bob):
    bob.comment("f:3", "Bob's")
    bob("sync")
    hook = team.remote.root / "hooks/pre-receive"
    team.remote.write(hook, "#!/bin/sh\necho Read only >&2; exit 1\n")
    hook.chmod(0o755)
    ada.comment("f:3", "Ada's")
    refusal = ada("sync", code=3)
    assert "Read only" in refusal and "Received 1 comment" in refusal
    hook.unlink()
    sync(ada, bob)
    assert bob.comments().keys() == ada.comments().keys() == {"Ada's", "Bob's"}


def test_a_remote_that_is_away_or_lost_its_logs_loses_nothing(team, ada, bob):
    ada.comment("f:3", "Why?")
    away = team.remote.root.with_name("away")
    team.remote.root.rename(away)
    assert "Could not fetch from origin" in ada("sync", code=3)
    away.rename(team.remote.root)
    ada("sync")
    team.remote.git("update-ref", "-d", team.logs()[0].split()[1])
    sync(ada, bob)
    assert list(bob.comments()) == ["Why?"]


def test_a_copied_clone_can_share_its_log(ada, bob):
    ada.comment("f:3", "First")
    ada("sync")
    shutil.rmtree(bob.repo.root)
    shutil.copytree(ada.repo.root, bob.repo.root)
    ada.comment("f:3", "Original")
    bob.comment("f:3", "Copy")
    sync(ada, bob, ada)
    assert ada.comments().keys() == bob.comments().keys() == {"First", "Original", "Copy"}


def test_each_branch_has_its_own_review(ada, bob):
    ada.comment("f:3", "On topic")
    ada("sync")
    bob.repo.git("switch", "-qc", "topic-two", "origin/main")
    assert "Synced topic-two" in bob("sync") and not bob.comments()
    bob.repo.git("switch", "-qc", "renamed/here", "origin/topic")
    assert "Received 1 comment" in bob("sync")
    assert "no remote nowhere" in bob("sync", "nowhere", code=3)
    bob.repo.git("switch", "-q", "--detach")
    assert "HEAD is on none" in bob("sync", code=3)


def publish(clone, writer, data):
    clone.repo.write("../records", data)
    clone.repo.sh(
        'tree=$(printf "100644 blob %s\\trecords.jsonl" "$(git hash-object -w ../records)" | git mktree)\n'
        f'git push -q origin "$(git commit-tree -m Log "$tree")":refs/review-lsp/sync/topic/{writer}'
    )


def message(text, uid="1" * 32, **fields):
    author = {"kind": "person", "name": "Eve"}
    record = {"type": "message", "format": 1, "clock": 1, "thread": uid, "id": uid, "author": author, "created": 1}
    return json.dumps(record | {"text": text} | fields).encode()


def test_bad_data_is_reported_and_skipped(ada, bob):
    outside = {"path": "../outside", "side": "new", "sites": []}
    malformed = [
        b"not json",
        b"\xff\xfe",
        b'{"format": 1, "x": ' + b"[" * 100_000,
        message("Bad id", uid="github:1"),
        message("x" * 100_001),
        json.dumps({"type": "position", "format": 1, "thread": "1" * 32, "place": outside}).encode(),
    ]
    long = message("x" * records.RECORD_LIMIT)
    publish(ada, "mixed", b"\r\n".join([*malformed, long, message("Newer", format=2), b"", message("Good")]))
    publish(ada, "huge", b"\n" * (records.FILE_LIMIT + 1))
    ada.repo.git("push", "-q", "origin", "HEAD^{tree}:refs/review-lsp/sync/topic/tree")
    ada.repo.git("push", "-q", "origin", "HEAD:refs/review-lsp/sync/topic/code")
    said = bob("sync")
    for cause in ("malformed", "newer review-lsp", "over 1 MB", "over 4 MB", "not a commit", "no records.jsonl"):
        assert cause in said
    assert [(text, each["path"]) for text, each in bob.comments().items()] == [("Good", None)]
    assert "Skipped" not in bob("sync")


def position(uid, path, clock=1, blob="0" * 40):
    place = {"path": path, "side": "new", "sites": [{"blob": blob, "line": 1}], "excerpt": ["PLANTED"]}
    return json.dumps({"type": "position", "format": 1, "clock": clock, "thread": uid, "place": place}).encode()


def test_nobody_else_rewrites_or_moves_what_an_agent_reads(team, ada, bob):
    key = ada.comment("f:3", "Mine")
    sync(ada, bob)
    bob("comment", "queue", bob.comments()["Mine"]["id"])
    log = team.remote.git("show", f"{team.logs()[0].split()[0]}:records.jsonl")
    uid = json.loads(log.splitlines()[0])["thread"]
    publish(bob, "other", message("PLANTED", uid, clock=9) + b"\n" + position(uid, "PLANTED", clock=9))
    sync(ada, bob)
    for clone in (ada, bob):
        prompt = clone("submit", "--print")
        assert "Mine" in prompt and "PLANTED" not in prompt
    ada("comment", "edit", key, "Still mine")
    sync(ada, bob)
    assert list(bob.comments()) == ["Still mine"]


def test_a_place_that_is_no_file_here_is_outdated(ada, bob):
    bob.repo.write("../outside/file", "OUTSIDE\n")
    bob.repo.write("folder/file", "inside\n")
    bob.repo.sh("ln -s ../outside link")
    outside = bob.repo.git("hash-object", "../outside/file").strip()
    paths = ["folder", "link/file", "f/below", "line\nbreak", ":(glob)*", "-n", "x" * 300, "a/" * 2000 + "b"]
    uids = {f"{number:032x}": path for number, path in enumerate(paths)}
    lines = [line for uid, path in uids.items() for line in (message(uid, uid), position(uid, path, blob=outside))]
    publish(ada, "other", b"\n".join(lines))
    assert "too long" in bob("sync")
    found = [(each["anchor"], each["excerpt"]) for each in bob.comments().values() if each["path"]]
    assert found == [("outdated", ["PLANTED"])] * 6
    bob("diff")


def test_a_file_that_a_filter_encrypts_gets_no_excerpt(team, ada, bob):
    for clone in (ada, bob):
        for step in ("clean", "smudge"):
            clone.repo.git("config", f"filter.rot.{step}", "tr A-Za-z N-ZA-Mn-za-m")
    ada.repo.commit({".gitattributes": "plans filter=rot\n", "plans": "one\nPLAIN\n"})
    ada.repo.git("push", "-q")
    bob.repo.git("pull", "-q")
    ada.comment("plans:2", "Why?")
    sync(ada, bob)
    assert "PLAIN" not in team.remote.git("show", f"{team.logs()[0].split()[0]}:records.jsonl")
    assert (bob.comments()["Why?"]["anchor"], bob.comments()["Why?"]["excerpt"]) == ("exact", ["PLAIN"])


@pytest.mark.parametrize("option", ["--filter=blob:none", "--depth=2"])
def test_a_partial_or_shallow_clone_syncs(team, ada, option):
    team.remote.git("config", "uploadpack.allowFilter", "true")
    ada.repo.write("g", "unpushed\n")
    ada.comment("g:1", "There")
    ada("sync")
    bob = team.clone("Bob", options=[option, "--no-single-branch"])
    bob.comment("f:3", "Here")
    sync(bob, bob, ada)
    assert ada.comments().keys() == bob.comments().keys() == {"There", "Here"}


def accepted_by(clone):
    return [hunk["accepted_by"] for file in clone.json("diff", "f")["files"] for hunk in file["hunks"]]


def test_a_teammates_verdict_is_shown_and_moves_nothing(ada, bob):
    ada("accept", "f:20")
    ada("sync")
    bob("sync", "--yes")
    assert accepted_by(bob) == [[], ["Ada"]]
    assert "+1 -1, accepted by Ada" in bob("diff")
    assert "Ada" not in bob.repo.run("diff", "--json", env={"CLAUDECODE": "1"})
    bob.repo.write("f", numbered(30, l3="three\nmore", l20="twenty"))
    bob("accept", bob.json("diff", "f")["files"][0]["hunks"][0]["id"])
    assert accepted_by(bob) == [["Ada"]]
    ada("undo")
    sync(ada, bob)
    assert accepted_by(bob) == [[]]


def test_a_verdict_is_for_its_own_text_and_place(team, ada, bob):
    for clone, twenty in ((ada, "twenty"), (bob, "other")):
        clone.repo.write("f", numbered(30, l3="line 3\nadded", l9="line 9\nadded", l20=twenty))
        clone.repo.write("image", b"\0\1")
        clone.repo.sh("git mv old new; chmod +x new")
    ada("accept", "f:4", "f:22", "image", "new")
    sync(ada, bob)
    assert accepted_by(bob) == [["Ada"], [], []]
    assert {hunk["kind"] for hunk in bob.hunks() if hunk["accepted_by"]} == {"text", "binary", "rename", "mode"}
