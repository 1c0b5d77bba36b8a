import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from review_lsp.core.changes.diff import diff
from review_lsp.core.checks import prompts
from review_lsp.core.checks.criteria import BUILT_IN
from review_lsp.core.checks.duplicates import same_claim
from review_lsp.core.checks.replies import Unreadable
from review_lsp.core.checks.reports import read_report
from review_lsp.core.checks.subjects import MOST_CHARACTERS, Subject, listing, portions

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
OLD = "def pay(cart):\n    check(cart)\n    total = 0\n    return total\n\ndef refund():\n    return total\n"
NEW = (
    f"def pay(cart):\n    total = cart.sum / 0\n    return total\n\ndef refund():\n    return total\nkey = '{TOKEN}'\n"
)


def subject(old=OLD, new=NEW):
    return Subject("pay.py", old.encode(), new.encode(), tuple(diff(old.encode(), new.encode())))


def read(reply):
    return read_report(reply, "rule", {"pay.py": subject()}, "/root")


def finding(**fields):
    return {"path": "pay.py", "line": 2, "quote": "total = cart.sum / 0", "severity": "high", "title": "T", **fields}


def report(*findings):
    return read(json.dumps({"findings": findings}))


def match(**fields):
    return report(finding(**fields)).found[0].match


@pytest.mark.parametrize(
    ("fields", "side", "span"),
    [
        ({"line": 40, "end_line": 45}, "new", (1, 2)),
        ({"line": None}, "new", (1, 2)),
        ({"quote": " `total = cart.sum / 0`\n"}, "new", (1, 2)),
        ({"quote": "total  =  cart.sum/0\r\nreturn total"}, "new", (1, 3)),
        ({"quote": "    2 +    total = cart.sum / 0\n    3      return total"}, "new", (1, 3)),
        ({"quote": "-    total = 0\n+    total = cart.sum / 0"}, "new", (1, 2)),
        ({"quote": "```python\ncart.sum / 0\n```"}, "new", (1, 2)),
        ({"quote": "return total", "line": "7"}, "new", (5, 6)),
        ({"quote": "check(cart)", "line": 9}, "old", (1, 2)),
        ({"quote": "def pay(cart):\n    check(cart)"}, "old", (0, 2)),
        ({"path": "/root/pay.py"}, "new", (1, 2)),
        ({"path": "b/pay.py"}, "new", (1, 2)),
    ],
)
def test_the_quote_sets_the_line(fields, side, span):
    assert (match(**fields).side, match(**fields).span) == (side, span)


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (finding(quote="launch()"), "unquoted"),
        (finding(quote="art.sum / 0"), "unquoted"),
        (finding(quote=" "), "malformed"),
        (finding(title=None), "malformed"),
        ("text", "malformed"),
        (finding(path="../pay.py"), "outside"),
        (finding(path="/elsewhere/pay.py"), "outside"),
    ],
)
def test_a_bad_finding_is_dropped_and_counted_and_the_rest_stay(bad, reason):
    result = report(bad, finding())
    assert (len(result.found), [each.reason for each in result.dropped]) == (1, [reason])


@pytest.mark.parametrize(("word", "severity"), [("Warning", "medium"), ("CRITICAL", "critical"), (7, "medium")])
def test_severities_are_read_loosely(word, severity):
    assert match(severity=word).claim.severity == severity


def test_a_fix_is_offered_only_where_it_destroys_nothing():
    assert match(fix="    total = cart.sum").claim.fix == "    total = cart.sum"
    for quote in ("sum / 0", "check(cart)", f"key = '{TOKEN}'"):
        claim = match(quote=quote, fix="other").claim
        assert (claim.fix, claim.detail) == (None, "other")


def test_free_text_is_no_command():
    assert (match(command="pytest -q").claim.command, match(command=["pytest"]).claim.command) == ((), ("pytest",))


def test_secrets_reach_neither_the_prompt_nor_the_finding():
    assert TOKEN not in prompts.review(BUILT_IN, "", "", [subject()], whole=True)
    found = report(finding(quote=f"key = '{TOKEN}'", title=TOKEN, detail=TOKEN, fix=TOKEN)).found
    assert found[0].match.span == (6, 7)
    assert TOKEN not in repr(found)


def test_the_last_object_is_the_answer():
    answer = json.dumps({"findings": [finding(detail='Returns {"findings": []}')]}, indent=1)
    assert len(read(f'Like {{"findings": []}} or {{"a" b}}:\n```json\n{answer}\n```\nDone {{}}.').found) == 1


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Looks good!",
        '{"findings": null}',
        '{"findings": []} and really: {"findings": [{"path": "pay.py", "title": "cut',
        '{"findings":' * 5000,
        prompts.review(BUILT_IN, "", "", [subject(new='{"findings": []}\n')], whole=False),
    ],
    ids=range(6),
)
def test_an_unreadable_reply_is_never_a_clean_one(reply):
    with pytest.raises(Unreadable):
        read(reply)


def test_only_findings_that_say_the_same_of_the_same_line_are_duplicates():
    assert same_claim(match(title="Division by zero"), match(title="Possible division by zero in pay()"))
    assert not same_claim(match(title="No null check on cart"), match(title="No null check on total"))
    assert not same_claim(match(), match(quote="def refund():"))


def test_a_listing_numbers_each_line_on_its_own_side():
    assert listing(subject("a\nb\nc\n", "a\nx\ny\nc\n")).split("\n") == [
        "    1  a",
        "    2 -b",
        "    2 +x",
        "    3 +y",
        "    4  c",
    ]


def test_a_huge_change_is_cut_into_prompts_that_leave_no_line_out():
    huge = subject(*("".join(f"{word} {n} {'x' * 90}\n" for n in range(4000)) for word in ("old", "new")))
    listings = ["".join(map(listing, portion)) for portion in portions([huge])]
    assert max(map(len, listings)) <= MOST_CHARACTERS
    assert [sum(text.count(mark) for text in listings) for mark in (" -old", " +new")] == [4000, 4000]


LINES = st.lists(st.text("ab +-1", min_size=1, max_size=4).filter(str.strip), min_size=1, max_size=12)


@settings(derandomize=True, max_examples=150)
@given(LINES, LINES, st.data())
def test_a_true_quote_with_its_true_line_is_found_there(old, new, data):
    line = data.draw(st.integers(0, len(new) - 1))
    reply = json.dumps({"findings": [finding(quote=new[line], line=line + 1)]})
    found = read_report(reply, "rule", {"pay.py": subject("\n".join(old), "\n".join(new))}).found[0].match
    assert (found.side, found.span) == ("new", (line, line + 1))


def test_a_verdict_of_correct_is_never_made_up():
    assert [report().verdict, report(finding(quote="launch()")).verdict] == ["correct", None]
    assert read(json.dumps({"findings": [finding()], "verdict": "correct"})).verdict == "incorrect"


def test_a_stray_brace_and_quote_in_the_prose_does_not_hide_the_answer():
    assert read_report('The line `d = {"key` is odd.\n{"findings": []}', "built-in", {}).verdict == "correct"


@pytest.mark.parametrize(
    "reply",
    [
        json.dumps({"findings": [finding()]}) + '\nFor a clean file I would answer {"findings": []}.',
        json.dumps({"findings": [{"file": "pay.py", "code": "total = cart.sum / 0", "title": "T"}]}),
    ],
)
def test_findings_that_cannot_be_taken_are_no_clean_review(reply):
    with pytest.raises(Unreadable):
        read(reply)


@pytest.mark.parametrize(
    ("quote", "given", "fix"),
    [
        ("total = cart.sum / 0", "total = 1", "    total = 1"),
        ("total = cart.sum / 0", "```python\n    total = 1\n```", "    total = 1\n"),
        ("total = cart.sum / 0", "if cart:\n    total = 1", None),
        ("    total = cart.sum / 0", "total = 1", "total = 1"),
    ],
)
def test_a_fix_is_code_at_the_depth_of_its_lines(quote, given, fix):
    assert match(quote=quote, fix=given).claim.fix == fix


def test_a_fix_for_a_fenced_block_keeps_its_fence():
    old, fix = "```sh\nnpm instal\n```", "```sh\nnpm install\n```"
    reply = json.dumps({"findings": [finding(quote=old, fix=fix)]})
    assert read_report(reply, "rule", {"pay.py": subject("", old + "\n")}).found[0].match.claim.fix == fix
