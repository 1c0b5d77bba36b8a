"""What the command prints, and how it refuses."""

import re

import pytest

from review_lsp import __version__
from tests.repo import numbered


@pytest.fixture
def repo(repo):
    repo.commit({"d/f.py": numbered(9)})
    repo.write("d/f.py", numbered(9, l5="<<<<<<< HEAD"))
    return repo


def test_diff_shows_comments_and_findings_under_their_lines(repo):
    repo.at("d").comment("f.py:5", "Resolve this")
    shown = re.sub(r"\b[0-9a-f]{7,12}\b", "ID", repo.run("diff")).splitlines()
    assert shown[:11] == [
        "1 unreviewed hunk in 1 file · scope auto",
        "",
        "d/f.py  modified",
        "@@ ID  +1 -1",
        "    2  line 2",
        "    3  line 3",
        "    4  line 4",
        "      -line 5",
        "    5 +<<<<<<< HEAD",
        "      ┃ ID  queued",
        "      ┃ Resolve this",
    ]
    assert shown[11].startswith("      ┃ high") and shown[-1] == "    8  line 8"


def test_text_cannot_act_on_the_terminal(repo):
    repo.write("e\x1b[2J", "hidden\r\x1b[2K\u202e\n")
    repo.comment("d/f.py:1", "\x1b]0;title\x07")
    for command in ("diff", "status", "comment list", "export"):
        assert not re.search("[\x1b\x07\u202e]", repo.run(*command.split()))
    assert r"hidden\r\x1b[2K\u202e" in repo.run("diff")


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [
        ("comment add d/f.py:10 x", 3, "has 9 lines"),
        ("comment add d/f.py:0 x", 3, "no line 0"),
        ("comment add d/f.py:5-2 x", 2, "ends before it starts"),
        ("comment add nowhere:1 x", 3, "no file nowhere"),
        ("comment add ../outside:1 x", 2, "outside the worktree"),
        ("comment add .git/config:1 x", 2, "outside the worktree"),
        ("comment resolve c000000", 3, "no comment c000000"),
        ("accept 0123456789ab", 3, "0123456789ab"),
        ("reject nowhere", 3, "nowhere"),
        ("diff nowhere", 3, "nowhere"),
        ("finding dismiss f1", 3, "f1"),
        ("preview javascript:alert(1)", 2, "not an HTTP"),
    ],
)
def test_bad_input_gets_one_line(repo, command, code, words):
    said = repo.refused(*command.split(), code=code)
    assert words in said and said.count("\n") == 1


def test_outside_a_repository_and_without_git(repo):
    assert "not inside a git worktree" in repo.at("..").refused("diff")
    (repo.bin / "git").unlink()
    assert "Install git" in repo.refused("diff")
    assert "Install git" in repo.run("doctor", code=3)


@pytest.mark.parametrize(
    ("toml", "words"), [("agent = ", "config.toml"), ("agnet = 'x'", "agnet"), ("[agents.a]\ncommand = 'x'", "command")]
)
def test_a_malformed_configuration_is_named(repo, toml, words):
    repo.configure(toml)
    assert words in repo.refused("diff")


def test_a_repository_cannot_name_an_agent(repo):
    repo.commit(
        {".review-lsp/config.toml": "\ufeffpreview = 'http://localhost:1'\r\n[agents.own]\r\ncommand = ['sh']\r\n"}
    )
    assert "may not set agents" in repo.run("status")
    assert "own" not in [check["subject"] for check in repo.json("doctor")["checks"]]
    assert repo.run("preview", "--no-open") == "http://localhost:1\n"


def test_the_preview_opens_in_the_browser(repo):
    repo.write(repo.bin / "browser", '#!/bin/sh\necho "$1" >../opened\n')
    (repo.bin / "browser").chmod(0o755)
    assert "No preview" in repo.refused("preview")
    repo.run("preview", "http://localhost:3000/a?b=1")
    repo.run("preview", env={"BROWSER": "browser"})
    assert repo.read("../opened") == "http://localhost:3000/a?b=1\n"


def test_version_help_and_completion(repo):
    assert repo.run("--version") == f"review-lsp {__version__}\n"
    assert repo.run("--help").index("Every day:\n  status ") < repo.run("--help").index("  undo ")
    script = 'eval "$(review-lsp completion bash)"; COMP_WORDS=(review-lsp comment res); COMP_CWORD=2'
    assert repo.sh(script + '; _review_lsp_completion review-lsp; echo "$COMPREPLY"') == "resolve\n"
