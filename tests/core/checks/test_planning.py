import json

import pytest

from review_lsp.core.checks.judging import read_judgement
from review_lsp.core.checks.partitions import Share, needs_agent, read_partition
from review_lsp.core.checks.replies import Unreadable
from review_lsp.core.checks.requests import read_resolution


def test_one_task_a_file_needs_no_model():
    for sentence in ("", "One task per file", "one task per matched file.", "per-file"):
        assert not needs_agent(sentence)
    assert needs_agent("one task per file, but tests with their source")


def test_a_partition_keeps_focus_and_reason_and_adds_no_file():
    reply = json.dumps({"tasks": [{"files": ["./a", "../x"], "focus": "f()", "reason": "r"}, {"files": ["a", "b"]}]})
    assert read_partition(reply, ["a", "b"]) == [Share(("a",), "f()", "r"), Share(("a", "b"))]
    with pytest.raises(Unreadable, match="no task covers c"):
        read_partition(reply, ["a", "b", "c"])


@pytest.mark.parametrize(("scope", "files"), [("pr:1", []), ("folder:../..", []), ("current", ["/elsewhere"])])
def test_a_resolver_cannot_leave_the_repository(scope, files):
    with pytest.raises(Unreadable):
        read_resolution(json.dumps({"scope": scope, "files": files}))


def judgement(found_by, verdicts):
    return json.dumps(
        {
            "expectations": [{"expected": "e", "found_by": number} for number in found_by],
            "labels": [{"finding": number, "verdict": verdict} for number, verdict in enumerate(verdicts, 1)],
        }
    )


def test_scores_count_the_judges_labels():
    result = read_judgement(judgement([1, None], ["correct", "wrong_severity", "wrong", "out_of_scope"]), 4)
    assert (result.scores, result.passed) == ({"recall": 0.5, "precision": 0.25, "scope_compliance": 0.75}, False)
    assert read_judgement(judgement([1], ["correct"] * 4 + ["wrong"]), 5).passed
    assert read_judgement(judgement([], []), 0).passed


@pytest.mark.parametrize("reply", [judgement([1], []), judgement([2], ["correct"]), judgement([1], ["fine"]), "Good."])
def test_a_judgement_with_a_gap_is_unreadable(reply):
    with pytest.raises(Unreadable):
        read_judgement(reply, 1)
