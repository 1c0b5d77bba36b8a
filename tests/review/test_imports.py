import json
import os

import pytest

from tests.core.test_sarif import fixing, log, region, result
from tests.repo import numbered


@pytest.fixture
def repo(repo):
    repo.commit({"src/a.py": numbered(9), "b.py": numbered(3)})
    repo.write("src/a.py", numbered(9, l2="import os", l7="x = 1"))
    return repo


def on(line, uri="src/a.py", text="Bad.", **fields):
    return result(uri, region(line), ruleId="R1", message={"text": text}, **fields)


def imported(repo, *results, options=(), code=0, env=None, **run):
    return json.loads(
        repo.run("import", "-", "--json", *options, stdin=json.dumps(log(*results, **run)), code=code, env=env)
    )


def listed(repo):
    return [(finding["path"], finding["line"]) for finding in repo.json("finding", "list")["findings"]]


def test_only_results_on_changed_lines_become_findings_and_the_rest_are_counted(repo):
    outside = [on(1, "../secret.py"), on(1, "file:///etc/passwd"), on(1, ".git/config"), on(1, "a%00b")]
    done = imported(repo, on(2), on(2), on(5), on(1, "b.py"), on(99), *outside)
    assert [(each["source"], each["rule"], each["line"]) for each in done["findings"]] == [("imported", "lint/R1", 2)]
    assert (done["unchanged"], done["misplaced"], done["outside"]) == (2, 1, 4)
    assert listed(repo) == [("src/a.py", 2)]


def test_paths_may_be_absolute_or_count_from_the_current_folder(repo):
    imported(repo.at("src"), on(2, "a.py"), on(7, (repo.root / "src/a.py").as_uri()))
    assert listed(repo) == [("src/a.py", 2), ("src/a.py", 7)]


def test_importing_twice_adds_nothing_and_findings_follow_their_code(repo):
    imported(repo, on(2), on(2, text="Worse."))
    repo.write("src/a.py", "top\n" + repo.read("src/a.py"))
    assert listed(repo) == [("src/a.py", 3)] * 2
    imported(repo, on(3), on(3, text="Worse."))
    assert listed(repo) == [("src/a.py", 3)] * 2


def test_a_fix_is_applied_and_undone(repo):
    before = repo.read("src/a.py")
    [finding] = imported(repo, on(2, fixes=fixing((region(2, 8), "re"), uri="src/a.py")))["findings"]
    repo.run("finding", "fix", finding["id"])
    assert (repo.read("src/a.py"), listed(repo)) == (before.replace("import os", "import re"), [])
    repo.run("undo")
    assert (repo.read("src/a.py"), listed(repo)) == (before, [("src/a.py", 2)])


def test_a_report_older_than_the_file_gives_no_fix(repo, tmp_path):
    report = tmp_path / "lint.sarif"
    report.write_text(json.dumps(log(on(2, fixes=fixing((region(2, 8), "re"), uri="src/a.py")))))
    os.utime(report, (1, 1))
    done = repo.json("import", str(report))
    assert (done["findings"][0]["fix"], done["newer_files"]) == (None, ["src/a.py"])


def test_a_later_report_removes_only_what_it_can_speak_for(repo):
    imported(repo, on(2), on(7))
    assert imported(repo)["superseded"] == 0  # it may have looked elsewhere
    assert imported(repo, on(7), env={"REVIEW_LSP_AGENT": "1"})["superseded"] == 0
    assert imported(repo, on(7))["superseded"] == 1
    assert listed(repo) == [("src/a.py", 7)]
    imported(repo, options=["--replace"])
    assert listed(repo) == []


def test_a_tool_that_did_not_finish_is_no_clean_result(repo):
    imported(repo, on(2))
    done = imported(repo, on(7), invocations=[{"executionSuccessful": False}], options=["--replace"], code=3)
    assert not done["complete"]
    assert listed(repo) == [("src/a.py", 2), ("src/a.py", 7)]


def test_one_broken_file_is_named_and_nothing_is_imported(repo, tmp_path):
    (tmp_path / "good.sarif").write_text(json.dumps(log(on(2))))
    (tmp_path / "bad.sarif").write_text('{\n"runs": [,]}')
    assert "bad.sarif:2" in repo.refused("import", str(tmp_path / "good.sarif"), str(tmp_path / "bad.sarif"))
    assert listed(repo) == []


def test_a_finding_keeps_its_line_when_its_fix_reaches_further(repo):
    fixes = fixing((region(2, 8), "sys"), (region(7, 5), "sys.argv"), uri="src/a.py")
    [finding] = imported(repo, on(7, fixes=fixes))["findings"]
    assert (finding["line"], finding["end_line"]) == (7, 7)
    repo.write("src/a.py", numbered(9, l2="import os", l4="edited", l7="x = 1"))
    assert "has changed" in repo.refused("finding", "fix", finding["id"])
    repo.write("src/a.py", "top\n" + numbered(9, l2="import os", l7="x = 1"))
    repo.run("finding", "fix", finding["id"])
    assert repo.read("src/a.py") == "top\n" + numbered(9, l2="import sys", l7="x = sys.argv")


def test_a_report_made_in_a_subfolder_is_read_from_there(repo):
    imported(repo, on(2, "a.py"))
    repo.write("a.py", numbered(9))
    repo.write("src/lint.sarif", json.dumps(log(on(7, "a.py"))))
    repo.run("import", "src/lint.sarif")
    assert listed(repo) == [("src/a.py", 7)]


def test_a_report_without_runs_is_no_clean_result(repo):
    assert "did not finish" in repo.refused("import", "-", stdin='{"version": "2.1.0", "runs": null}')
