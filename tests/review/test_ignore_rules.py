"""An ignore rule keeps files out of a review only once the person has accepted it."""

import json
import random

import pytest

from review_lsp.git import ignores, trees
from review_lsp.git.repository import Repository

OUTPUT = "mkdir -p build/deep; for n in $(seq 50); do echo junk >build/deep/$n.o; done"
RULES = {
    "the root's .gitignore": "echo x.py >>.gitignore",
    "a new nested .gitignore": "echo x.py >src/.gitignore",
    "a .gitignore that ignores itself": "echo '*' >src/.gitignore",
    "a whole folder": "echo src/ >>.gitignore",
    "a committed .gitignore": "echo x.py >>.gitignore; git commit -qam Ignore",
    "info/exclude": "echo x.py >>.git/info/exclude",
    "core.excludesFile": "echo x.py >../Rules; git config core.excludesFile ../Rules",
    "the default excludes file": "mkdir -p ~/.config/git; echo x.py >~/.config/git/ignore",
}


@pytest.fixture(autouse=True)
def started(repo):
    repo.commit({".gitignore": "*.log\n", "src/a.py": "a\n", "local.ini": "MODE=dev\n"})
    repo.git("switch", "-qc", "work")


def paths(person, *args):
    return sorted(file["path"] for file in json.loads(person("diff", "--json", *args))["files"])


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_hides_a_file_only_once_it_is_accepted(repo, person, rule):
    person("status")
    repo.sh(f"echo 'bad()' >src/x.py; echo noise >src/run.log; {RULES[rule]}")
    assert person.lines("src/x.py") == ["+bad()"]
    assert "src/x.py" in person("status").partition("would hide")[2]
    listed = paths(person)
    assert [path for path in listed if not ignores.is_ignore_file(path)] == ["src/x.py"]
    if len(listed) > 1:
        person("accept", *filter(ignores.is_ignore_file, listed))
    else:
        assert "x.py" in person("ignores")
        person("ignores", "--accept")
    assert paths(person) == []
    assert "would hide" not in person("status")


def test_undoing_the_acceptance_of_a_rule_brings_its_files_back(repo, person):
    repo.sh("echo 'bad()' >x.py; echo x.py >>.gitignore")
    person("accept", ".gitignore")
    person("undo")
    assert paths(person) == [".gitignore", "x.py"]


def test_an_agent_cannot_accept_rules(repo):
    repo.run("status")
    repo.sh("echo 'bad()' >x.py; echo x.py >>.git/info/exclude")
    repo.refused("ignores", "--accept", env={"CLAUDECODE": "1"})
    assert repo.added() == ["bad()"]


@pytest.mark.parametrize("rule", ["echo build >>.git/info/exclude", "echo '*' >build/.gitignore"])
def test_a_first_look_takes_the_rules_that_git_does_not_show_as_they_are(repo, person, rule):
    repo.sh(f"{OUTPUT}; {rule}")
    assert paths(person, "src") == paths(person) == []


def test_much_output_behind_a_new_rule_is_one_entry_until_the_rule_is_approved(repo, person):
    repo.sh(f"{OUTPUT}; echo few >x.tmp; printf 'build/\\n*.tmp\\n' >>.gitignore")
    assert paths(person) == [".gitignore", "build/deep", "x.tmp"]
    assert "too many" not in person("approve")
    repo.sh("echo again >x.tmp")
    assert paths(person) == []
    repo.sh("rm -r x.tmp build")
    assert paths(person) == []


def test_the_folders_of_tools_need_no_accepted_rule(repo, person):
    person("status")
    repo.sh("mkdir -p .pytest_cache src/__pycache__; echo '*' >.pytest_cache/.gitignore")
    repo.sh("touch .pytest_cache/nodeids src/__pycache__/a.pyc; echo __pycache__ >>.gitignore")
    assert paths(person) == [".gitignore"]


def test_a_file_of_secrets_behind_a_new_rule_is_named_but_not_listed(repo, person):
    repo.sh("echo KEY=1 >.env; echo .env >>.gitignore")
    assert paths(person) == [".gitignore"]
    assert "would hide .env" in person("status")


@pytest.mark.parametrize("then", ["true", "git add -A; git commit -qm Untrack"])
def test_a_file_that_is_no_longer_tracked_is_a_deletion(repo, person, then):
    repo.sh(f"git rm -q --cached local.ini; echo local.ini >>.gitignore; echo mine >>local.ini; {then}")
    assert person.lines("local.ini") == ["-MODE=dev"]
    person("reject", "local.ini")
    assert (repo.git("show", ":local.ini"), repo.read("local.ini")) == ("MODE=dev\n", "MODE=dev\nmine\n")
    assert person.lines("local.ini") == ["+mine"]
    person("undo")
    person("diff")
    person("approve")
    assert (paths(person), repo.read("local.ini")) == ([], "MODE=dev\nmine\n")


def test_combined_patterns_ignore_what_git_does(repo, in_process):
    chance = random.Random(0)
    folders = ["", "d/", "d/e/", "[x]/", "e/"]
    files = [folder + name for folder in folders for name in ("a", "b.o", "c ", "#n", "!m")]
    for file in files:
        repo.write(file, "")
    choices = [
        "a",
        "/a",
        "*.o",
        "e/",
        "e",
        "/e/",
        "e/a",
        "**/a",
        "e/**",
        "*",
        "*/",
        "c\\ ",
        "a  ",
        "#n",
        "\\#n",
        "\\!m",
        "/",
    ]
    repository = Repository.find(str(repo.root))
    for _round in range(60):
        texts = {}
        for folder in folders:
            lines = [chance.choice(["", "", "!"]) + chance.choice(choices) for _line in range(chance.randrange(3))]
            texts[folder + ".gitignore"] = chance.choice(["\n", "\r\n"]).join([*lines, ""]).encode()
            repo.write(folder + ".gitignore", texts[folder + ".gitignore"])
        patterns = ignores.from_root({path: ignores.parse_patterns(text) for path, text in texts.items()})
        shown = repo.git("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
        assert trees.untracked_with(repository, patterns, ()) == shown, texts
        assert ignores.ignored_by(patterns, files) == set(files) - set(shown), texts
