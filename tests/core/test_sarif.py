import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from review_lsp.core.errors import ReviewError
from review_lsp.core.remarks import sarif
from review_lsp.core.remarks.fixes import lines_to_fix
from review_lsp.core.text import Span, split_lines


def log(*results, rules=(), **run):
    driver = {"name": "lint", "rules": rules}
    return {"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results, **run}]}


def result(uri="a.py", region=None, address=None, **fields):
    place = {"artifactLocation": address or {"uri": uri}, "region": {"startLine": 1} if region is None else region}
    return {"message": {"text": "Bad."}, "locations": [{"physicalLocation": place}], **fields}


def region(*numbers):
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), numbers, strict=False))


def fixing(*replacements, uri="a.py"):
    replaced = [{"deletedRegion": where, "insertedContent": {"text": text}} for where, text in replacements]
    return [{"artifactChanges": [{"artifactLocation": {"uri": uri}, "replacements": replaced}]}]


def read(document):
    return sarif.read("lint.sarif", json.dumps(document).encode())


def applied(text, *replacements, **run):
    """`text` after the fix, or None if there is none."""
    lines = split_lines(text.encode())
    [found] = read(log(result(region=replacements[0][0], fixes=fixing(*replacements)), **run)).results
    match = sarif.match_of(found, sarif.lines_of(found.region, lines), lines)
    if match.claim.fix is None:
        return None
    start, end = lines_to_fix(text.encode(), match.span, match.claim.reach)
    return b"".join([*lines[:start], match.claim.fix.encode(), *lines[end:]]).decode()


def test_a_result_takes_its_level_and_words_from_its_rule():
    rule = {
        "id": "R1",
        "helpUri": "https://example.org/R1",
        "defaultConfiguration": {"level": "error"},
        "messageStrings": {"m": {"text": "{0} is unused.\nRemove it."}},
    }
    [found] = read(log(result(ruleIndex=0, message={"id": "m", "arguments": ["os"]}), rules=[rule])).results
    claim = found.claim
    assert (claim.source, claim.rule, claim.severity, claim.title) == ("imported", "lint/R1", "high", "os is unused.")
    assert claim.detail == "Remove it.\nhttps://example.org/R1"


def test_a_security_score_outranks_the_level():
    rules = [{"id": "R1", "properties": {"security-severity": "9.8"}}]
    found = read(log(result(ruleId="R1", level="note"), result(level="note"), result(), rules=rules)).results
    assert [each.claim.severity for each in found] == ["critical", "low", "medium"]


def test_passed_suppressed_and_vanished_results_are_no_findings():
    closed = [result(kind="pass"), result(suppressions=[{"kind": "inSource"}]), result(baselineState="absent")]
    assert len(read(log(*closed, result(suppressions=[{"status": "rejected"}]))).results) == 1


def test_a_tool_that_failed_is_named():
    assert read(log(invocations=[{"executionSuccessful": False}])).failed_tools == ["lint"]
    assert read(log()).failed_tools == []


@pytest.mark.parametrize(
    ("address", "path"),
    [
        ({"uri": "src/a%20b.py"}, "src/a b.py"),
        ({"uri": "src\\a.py"}, "src/a.py"),
        ({"uri": "file:///shop/caf%C3%A9.py"}, "/shop/café.py"),
        ({"uri": "a.py", "uriBaseId": "SRC"}, "/shop/src/a.py"),
        ({"uri": "a.py", "uriBaseId": "%SRCROOT%"}, "a.py"),
        ({"uri": "a.py", "uriBaseId": "LOOP"}, "x/a.py"),
        ({"index": 0}, "listed.py"),
        ({"uri": "https://example.org/a.py"}, None),
        ({"index": 7}, None),
    ],
)
def test_addresses_become_paths(address, path):
    bases = {"ROOT": {"uri": "file:///shop/"}, "SRC": {"uri": "src/", "uriBaseId": "ROOT"}}
    bases["LOOP"] = {"uri": "x/", "uriBaseId": "LOOP"}
    document = log(result(address=address), originalUriBaseIds=bases, artifacts=[{"location": {"uri": "listed.py"}}])
    assert read(document).results[0].path == path


@pytest.mark.parametrize(
    ("where", "span"),
    [
        (region(2), Span(1, 2)),
        (region(1, 1, 3, 1), Span(0, 2)),
        (region(2, 1, 99), Span(1, 3)),
        (region(9), None),
        ({}, Span(0, 3)),
        ({"charOffset": 2, "charLength": 2}, Span(1, 2)),
        ({"byteOffset": 5}, Span(2, 3)),
    ],
)
def test_regions_become_lines(where, span):
    assert sarif.lines_of(read(log(result(region=where))).results[0].region, split_lines("é\nb\nc\n".encode())) == span


def test_a_fix_keeps_line_ends_and_the_bom():
    assert applied("\ufeffé = 1\r\nb\r\n", (region(1, 5), "2")) == "\ufeffé = 2\r\nb\r\n"


def test_a_fix_may_remove_or_join_lines():
    assert applied("a\nb\nc\n", (region(1, 1, 2, 1), "")) == "b\nc\n"
    assert applied("a\nb\nc\n", (region(1, 2, 2, 1), " ")) == "a b\nc\n"


def test_a_fix_that_cannot_be_placed_with_certainty_is_left_out():
    assert applied("😀 a\n", (region(1, 4), "b")) is None
    assert applied("😀 a\n", (region(1, 4), "b"), columnKind="utf16CodeUnits") == "😀 b\n"
    assert applied("abc\n", (region(1, 1, 1, 3), ""), (region(1, 2, 1, 4), "")) is None
    assert applied("abc\n", (region(1), ""), ({}, "x")) is None
    assert read(log(result(fixes=fixing((region(1), ""), uri="b.py")))).results[0].replacements == ()


@settings(derandomize=True, deadline=None)
@given(st.text("aé😀\n", min_size=1, max_size=12), st.text("b\n", max_size=3), st.data())
def test_a_fix_does_what_its_replacement_says(text, inserted, data):
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, len(text)))
    corners = [n for at in (start, end) for n in (text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at))]
    fixed = applied(text, (region(*corners), inserted), columnKind="unicodeCodePoints")
    assert fixed == text[:start] + inserted + text[end:]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_a_windows_shell_reads_the_same(encoding):
    assert sarif.read("x", json.dumps(log(result())).encode(encoding)) == read(log(result()))


def test_broken_json_is_named_with_its_line():
    with pytest.raises(ReviewError, match=r"lint\.sarif:3 .*Expecting value"):
        sarif.read("lint.sarif", b'{\n"runs":\n oops}')


def test_a_wrong_value_is_named_with_its_line():
    text = json.dumps(log(result(), result(region={"startLine": "seven"})), indent=1)
    line = text[: text.index("seven")].count("\n") + 1
    with pytest.raises(ReviewError, match=rf"lint\.sarif:{line} .*Expected `int`, got `str`.*startLine"):
        sarif.read("lint.sarif", text.encode())


@pytest.mark.parametrize(
    "data", [b"", b"[]", b"{}", b'{"version": "1.0.0", "runs": []}', b"[" * 100_000, b"\xff\xfe\0"]
)
def test_other_files_are_refused(data):
    with pytest.raises(ReviewError, match="not valid SARIF"):
        sarif.read("lint.sarif", data)
