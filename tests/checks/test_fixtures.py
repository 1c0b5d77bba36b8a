import json

import pytest

SOURCE = ".review-lsp/tests/defects/rounding/pages.py"
FOUND = {
    "expectations": [{"expected": "Rounds down", "found_by": 1}],
    "labels": [{"finding": 1, "verdict": "Correct"}],
}
MISSED = {
    "expectations": [{"expected": "Rounds down", "found_by": None}],
    "labels": [{"finding": 1, "verdict": "out_of_scope"}],
}


def test_init_writes_a_working_criterion_and_overwrites_nothing(ai):
    ai.repo.write(SOURCE, "mine")
    assert SOURCE not in ai.repo.run("init")
    assert ai.repo.read(SOURCE) == "mine"
    assert "defects.md are not used until you accept" in ai.repo.json("criteria", "list")["notices"][0]
    ai.repo.run("accept", ".review-lsp", "--unseen")
    assert [task["criterion"] for task in ai.check("--dry-run")["tasks"]] == ["defects"]


@pytest.mark.parametrize(("judgement", "code", "score"), [(FOUND, 0, 1), (MISSED, 1, 0), ("All good!", 3, None)])
def test_a_judge_scores_a_criterion_whose_reviewer_never_sees_the_answer(ai, judgement, code, score):
    ai.configure('judge_model = "large"')
    ai.repo.sh("review-lsp init; rm -r .review-lsp/tests/defects/clean")
    report = ai.report(ai.finding(path=SOURCE, quote="len(items) // per_page"))
    ai.fake.script([{"run": ["grep", "-r", "", "."]}, {"say": json.dumps(report)}], [{"say": json.dumps(judgement)}])
    (case,) = json.loads(ai.repo.run("criteria", "test", "--json", code=code))["cases"]
    assert [case.get(name) for name in ("recall", "precision", "scope_compliance")] == [score] * 3
    assert "rounds down" not in ai.fake.prompts[0] + ai.fake.ran[0]["stdout"]
    assert "rounds down" in ai.fake.prompts[1]
    assert [setting["value"] for setting in ai.fake.received("session/set_config_option")] == ["large"]


def test_missing_fixtures_never_pass(ai):
    ai.criterion("maths")
    assert "no fixtures" in ai.repo.refused("criteria", "test")
    ai.repo.write("deskcheck/tests/maths/half/a.py", "x = 1\n")
    assert "deskcheck/tests/maths/half needs" in ai.repo.refused("criteria", "test")


def test_criteria_that_git_ignores_are_pointed_out(ai):
    ai.repo.sh("echo .review-lsp > .gitignore; review-lsp init")
    assert "git ignores it" in ai.repo.run("check", "--dry-run")


def test_fixtures_of_no_criterion_are_pointed_out(ai):
    ai.repo.sh("review-lsp init; cd .review-lsp/tests; mkdir defect; mv defects/rounding defect/")
    ai.answers(ai.report(), {"expectations": [], "labels": []})
    assert "fixtures: .review-lsp/tests/defect/rounding." in ai.repo.run("criteria", "test")
