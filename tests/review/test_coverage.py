"""Real tools wrote coverage/reports for the programs beside it. Their root was then replaced by /ci/project."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.repo import numbered

SAMPLES = Path(__file__).parent / "coverage"
PYTHON = [("py/shop/cart.py", 4, 6), ("py/shop/cart.py", 11, 11)]
UNTESTED = {
    "coverage-py.xml": PYTHON,
    "coverage-py.lcov": PYTHON,
    "c8.xml": [("js/src/cart.js", 3, 5)],
    "c8.lcov": [("js/src/cart.js", 3, 5)],
    "nyc.xml": [("js/src/cart.js", 3, 4)],
    "nyc.lcov": [("js/src/cart.js", 3, 4)],
    "cargo-llvm-cov.xml": [("rs/src/main.rs", 3, 4)],
    "cargo-llvm-cov.lcov": [("rs/src/main.rs", 3, 4)],
    "go.out": [("go/shop/cart.go", 5, 7)],
}


@pytest.fixture
def repo(repo):
    repo.commit({"a.py": numbered(9)})
    repo.write("a.py", numbered(9, l2="two", l3="three", l7="seven"))
    return repo


def lcov(*missed, name="a.py"):
    return f"SF:{name}\n" + "".join(f"DA:{n},{int(n not in missed)}\n" for n in range(1, 10)) + "end_of_record\n"


def untested(person):
    findings = json.loads(person("finding", "list", "--json"))["findings"]
    return [(each["path"], each["line"], each["end_line"]) for each in findings if each["rule"] == "untested"]


def total(person):
    return json.loads(person("status", "--json"))["coverage"]


@pytest.fixture
def take(person, tmp_path):
    def import_text(text, *options, code=0):
        (tmp_path / "report").write_bytes(text if isinstance(text, bytes) else text.encode())
        return person("import", str(tmp_path / "report"), *options, code=code)

    return import_text


def test_real_reports_mark_the_lines_that_did_not_run(repo, person, take):
    shutil.copytree(SAMPLES, repo.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("reports", "__pycache__"))
    for name, expected in UNTESTED.items():
        elsewhere = (SAMPLES / "reports" / name).read_text()
        here = elsewhere.replace("/ci/project", str(repo.root))
        for text in (elsewhere, here, "\ufeff\r\n" + here.replace("\n", "\r\n\r\n"), here.encode("utf-16")):
            take(text, "--replace")
            assert untested(person) == expected, name


def test_only_unreviewed_lines_count(person, take):
    assert total(person) is None
    assert "2 of 3" in take(lcov(1, 3, 4, 7))
    assert untested(person) == [("a.py", 3, 3), ("a.py", 7, 7)]
    person("accept", person.hunks()[0]["id"])
    assert (untested(person), total(person)) == ([("a.py", 7, 7)], {"lines": 1, "untested": 1, "stale": []})


def test_a_line_ran_if_it_did_in_any_record(person, take):
    take(lcov(2, 7) + lcov(3, 7))
    assert untested(person) == [("a.py", 7, 7)]


def test_a_report_older_than_the_code_says_so_and_marks_nothing(repo, person, take, tmp_path):
    take(lcov(2))
    repo.write("a.py", "top\n" + repo.read("a.py"))
    assert untested(person) == []
    assert "older than the code" in person("status")
    os.utime(tmp_path / "report", (1, 1))
    assert "older than the code" in person("import", str(tmp_path / "report"))
    assert "older than the code" in take("mode: set\na.py:1.1,999999999.2 1 0\n")
    assert untested(person) == []


def test_other_text_with_an_old_time_does_not_pass_as_measured(repo, person, tmp_path):
    (report := tmp_path / "report").write_text(lcov(2))
    os.utime(report, (1000, 1000))
    repo.write("a.py", numbered(9, l2="another"))
    os.utime(repo.root / "a.py", (1, 1))  # as `mv` or `cp -p` leaves it
    assert "older than the code" in person("import", str(report))


def test_a_touch_or_a_checkout_does_not_make_an_imported_report_old(repo, person, take, tmp_path):
    take(lcov(2))
    repo.sh("git stash -q; git stash pop -q; touch a.py")
    assert untested(person) == [("a.py", 2, 2)]
    person("import", "--replace", str(tmp_path / "report"))
    assert untested(person) == [("a.py", 2, 2)]


@pytest.mark.parametrize(("during", "stale"), [("touch a.py", []), ("echo more >>a.py", ["a.py"])])
def test_verify_judges_its_report_by_the_files_text(repo, tmp_path, during, stale):
    (tmp_path / "made").write_text(lcov(7))
    (tmp_path / "tests.sh").write_text(f"{during}; cp {tmp_path}/made lcov.info")
    repo.configure(f'[verify.tests]\ncommand = ["sh", "{tmp_path}/tests.sh"]\nreport = "lcov.info"\n')
    assert repo.json("verify", "tests", "--confirm", f"sh {tmp_path}/tests.sh")["coverage"]["stale"] == stale


def test_a_dismissal_outlasts_the_next_report(person, take):
    [finding] = json.loads(take(lcov(2), "--json"))["findings"]
    person("finding", "dismiss", finding["id"])
    assert "Dismissed before: 1" in take(lcov(2))
    person("finding", "restore", finding["id"])
    assert untested(person) == [("a.py", 2, 2)]
    take(lcov())
    assert untested(person) == []


def test_an_agent_takes_no_mark_away(repo, person, take):
    take(lcov(2))
    repo.run("import", "-", stdin=lcov(), env={"REVIEW_LSP_AGENT": "1"})
    assert untested(person) == [("a.py", 2, 2)]


def test_source_files_that_the_report_leaves_out_are_named(repo, take):
    for path in ("b.py", "tests/test_a.py", "notes.md"):
        repo.write(path, "x\n")
    assert json.loads(take(lcov(), "--json"))["unmeasured"] == ["b.py"]


def test_names_count_from_the_report_s_own_package(repo, person, take):
    for package in ("one", "two"):
        repo.write(f"{package}/src/x.js", numbered(9))
    assert "cannot be found" in take(lcov(1, name="src/x.js"), code=3)
    repo.write("two/coverage/lcov.info", lcov(1, name="src\\x.js"))
    person("import", "two/coverage/lcov.info")
    assert untested(person) == [("two/src/x.js", 1, 1)]


BOMB = '<!DOCTYPE coverage [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><coverage>&b;</coverage>'


def test_bad_reports_are_refused_with_their_cause(person, take):
    take(lcov(2))
    for text, cause in {
        "SF:a.py\nDA:1,1\n": "report:2 is not a valid LCOV report: it is cut off",
        "SF:a.py\nDA:one,1\nend_of_record": "report:2 is not a valid LCOV",
        "mode: set\na.go:3.1,4": "report:2 is not a valid Go cover",
        "mode: set\n": "measures no file",
        "\n<coverage>\n<packages>": "report:3 is not a valid Cobertura",
        "<report/>": "expected <coverage>",
        "<coverage>" * 200: "nested more than 100",
        BOMB: "declares XML entities",
        lcov(name="../a.py"): "cannot be found",
        "": "is empty",
    }.items():
        assert cause in take(text, code=3)
    assert untested(person) == [("a.py", 2, 2)]


def test_a_huge_report_is_refused_unread(person, tmp_path):
    with open(tmp_path / "huge", "wb") as file:
        file.truncate(2**30)
    assert "larger than 200 MiB" in person("import", str(tmp_path / "huge"), code=3)


def test_verify_imports_the_report_that_its_command_wrote(repo, person, tmp_path):
    (tmp_path / "made").write_text(lcov(7))
    table = '[verify.{}]\ncommand = {}\nreport = "lcov.info"\n'
    copy = ["cp", str(tmp_path / "made"), "lcov.info"]
    repo.configure(table.format("tests", json.dumps(copy)) + table.format("idle", '["true"]'))
    done = repo.json("verify", "tests", "--confirm", " ".join(copy))
    assert (done["coverage"]["untested"], done["stale"], untested(person)) == (1, False, [("a.py", 7, 7)])
    assert repo.json("verify", "idle", "--confirm", "true")["notes"] == ["The command did not write lcov.info."]
