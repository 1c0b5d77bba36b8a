"""Reading SARIF 2.1, the format in which linters report."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

import msgspec
from msgspec import Meta, Struct

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.nesting import shallow
from review_lsp.core.remarks.findings import Claim, Match, Reach, Severity
from review_lsp.core.text import BOM, Span

Level = Literal["error", "warning", "note", "none"]
Count = Annotated[int, Meta(ge=0)]  # from 1 by the standard, but tools write 0 for "the whole file"

_SEVERITIES: dict[Level, Severity] = {"error": "high", "warning": "medium", "note": "low", "none": "info"}
_SCORES: tuple[tuple[float, Severity], ...] = ((9, "critical"), (7, "high"), (4, "medium"), (0.1, "low"))  # CVSS
_FIX_REACH = 30  # lines that a finding may grow by, to cover its fix


class _Part(Struct, frozen=True, rename="camel"):
    pass


class _Text(_Part, frozen=True):
    text: str = ""
    id: str = ""
    arguments: tuple[str, ...] = ()


class Region(_Part, frozen=True):
    start_line: Count = 0
    end_line: Count = 0
    start_column: Count = 1
    end_column: Count | None = None
    char_offset: int = -1
    char_length: Count = 0
    byte_offset: int = -1
    byte_length: Count = 0


class _Address(_Part, frozen=True):
    uri: str = ""
    uri_base_id: str = ""
    index: int = -1


class _Physical(_Part, frozen=True):
    artifact_location: _Address = _Address()
    region: Region = Region()


class _Location(_Part, frozen=True):
    physical_location: _Physical = _Physical()


class _Inserted(_Part, frozen=True):
    text: str = ""
    binary: str = ""


class Replacement(_Part, frozen=True):
    deleted_region: Region
    inserted_content: _Inserted | None = None


class _Change(_Part, frozen=True):
    artifact_location: _Address
    replacements: tuple[Replacement, ...]


class _Fix(_Part, frozen=True):
    artifact_changes: tuple[_Change, ...]


class _Suppression(_Part, frozen=True):
    status: str = "accepted"


class _Reference(_Part, frozen=True):
    id: str = ""


class _Result(_Part, frozen=True):
    message: _Text
    rule_id: str | None = None
    rule_index: int = -1
    rule: _Reference = _Reference()
    kind: str = "fail"
    level: Level | None = None
    baseline_state: str = "new"
    locations: tuple[_Location, ...] = ()
    fixes: tuple[_Fix, ...] = ()
    suppressions: tuple[_Suppression, ...] | None = None


class _Configuration(_Part, frozen=True):
    level: Level = "warning"


class _Rule(_Part, frozen=True):
    id: str = ""
    help_uri: str | None = None
    message_strings: dict[str, _Text] = {}
    default_configuration: _Configuration = _Configuration()
    properties: dict[str, Any] = {}


class _Component(_Part, frozen=True):
    name: str
    rules: tuple[_Rule, ...] = ()


class _Tool(_Part, frozen=True):
    driver: _Component
    extensions: tuple[_Component, ...] = ()


class _Artifact(_Part, frozen=True):
    location: _Address = _Address()


class _Invocation(_Part, frozen=True):
    execution_successful: bool = True


class _Run(_Part, frozen=True):
    tool: _Tool
    results: tuple[_Result, ...] | None = None  # None: the tool failed before it analysed anything
    artifacts: tuple[_Artifact, ...] = ()
    invocations: tuple[_Invocation, ...] = ()
    original_uri_base_ids: dict[str, _Address] = {}
    column_kind: str = ""


class _Log(_Part, frozen=True):
    version: Literal["2.1.0"]
    runs: tuple[_Run, ...] | None  # None: the tool failed before it began a run


class SarifResult(NamedTuple):
    """What a tool claims about one place."""

    tool: str
    path: str | None  # absolute or relative, as the tool gave it; None if it names no local file
    claim: Claim
    region: Region
    replacements: tuple[Replacement, ...]
    column_kind: str


class Report(NamedTuple):
    results: list[SarifResult]
    tools: list[str]
    failed_tools: list[str]  # for these, a missing result does not mean that the code is fine


def read(name: str, data: bytes) -> Report:
    """The open results in the SARIF file called `name`."""
    runs = _parse(name, data).runs
    if runs is None:
        return Report([], [], [name])
    failed = [run for run in runs if run.results is None or not all(i.execution_successful for i in run.invocations)]
    results = [result for run in runs for result in _results(run)]
    return Report(results, [run.tool.driver.name for run in runs], [run.tool.driver.name for run in failed])


def _parse(name: str, data: bytes) -> _Log:
    text = data.decode(json.detect_encoding(data), errors="replace")
    try:
        return shallow(lambda: msgspec.convert(json.loads(text), _Log))
    except json.JSONDecodeError as error:
        line, cause = error.lineno, error.msg.removesuffix(" at")
    except msgspec.ValidationError as error:
        line, cause = _line_of(text, str(error).partition(" - at `$")[2]), str(error)
    except ValueError as error:
        line, cause = 1, str(error)
    raise ReviewError(
        _("{name}:{line} is not valid SARIF: {cause}.").format(name=name, line=line, cause=cause),
        hint=_("Have the tool write SARIF 2.1.0, and nothing else, to this file."),
    )


def _line_of(text: str, path: str) -> int:
    """The line of the value at a `path` like `.runs[0].tool` in the valid JSON `text`."""
    value_at = json.JSONDecoder().raw_decode
    gap = re.compile(r"[\s,:]*")

    def after(position: int) -> int:
        return gap.match(text, position).end()  # type: ignore[union-attr]  # it always matches

    position = after(0)
    for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", path.partition("[...]")[0]):
        position = after(position + 1)
        for _item in range(int(index or 0)):
            position = after(value_at(text, position)[1])
        while key:
            found, end = value_at(text, position)
            position = after(end)
            if found == key:
                break
            position = after(value_at(text, position)[1])
    return text.count("\n", 0, position) + 1


def _results(run: _Run) -> Iterator[SarifResult]:
    driver = run.tool.driver
    rules = {rule.id: rule for component in (*run.tool.extensions, driver) for rule in component.rules}
    for result in run.results or ():
        suppressed = any(suppression.status == "accepted" for suppression in result.suppressions or ())
        if suppressed or result.kind in ("pass", "notApplicable") or result.baseline_state == "absent":
            continue
        indexed = driver.rules[result.rule_index].id if 0 <= result.rule_index < len(driver.rules) else ""
        rule_id = result.rule_id or result.rule.id or indexed
        claim = _claim(driver.name, rules.get(rule_id) or _Rule(rule_id), result)
        for location in result.locations or (_Location(),):
            place = location.physical_location
            path = _path(run, place.artifact_location)
            # A fix for several files is not offered, because applying it to one of them would break the code.
            changes = result.fixes[0].artifact_changes if result.fixes else ()
            whole = len(changes) == 1 and _path(run, changes[0].artifact_location) == path
            replacements = changes[0].replacements if whole else ()
            yield SarifResult(driver.name, path, claim, place.region, replacements, run.column_kind)


def _claim(tool: str, rule: _Rule, result: _Result) -> Claim:
    message = result.message.text or rule.message_strings.get(result.message.id, _Text()).text
    if arguments := {str(index): value for index, value in enumerate(result.message.arguments)}:
        message = re.sub(r"\{(\d+)\}", lambda field: arguments.get(field[1], field[0]), message)
    name = f"{tool}/{rule.id}" if rule.id else tool
    title, _end, detail = message.strip().partition("\n")
    detail = f"{detail.strip()}\n{rule.help_uri or ''}".strip()
    return Claim("imported", name, _severity(rule, result), title.strip() or name, detail)


def _severity(rule: _Rule, result: _Result) -> Severity:
    score = str(rule.properties.get("security-severity", ""))
    if re.fullmatch(r"\d+(\.\d+)?", score):
        return next((severity for least, severity in _SCORES if float(score) >= least), "info")
    return _SEVERITIES[result.level or (rule.default_configuration.level if result.kind == "fail" else "none")]


def _path(run: _Run, address: _Address) -> str | None:
    if not address.uri and 0 <= address.index < len(run.artifacts):
        address = run.artifacts[address.index].location
    uri, bases = address.uri.replace("\\", "/"), dict(run.original_uri_base_ids)
    try:
        while uri and (address := bases.pop(address.uri_base_id, _Address())).uri:
            uri = urljoin(address.uri.removesuffix("/") + "/", uri)
        parts = urlsplit(uri)
    except ValueError:
        return None
    if parts.scheme == "file" and parts.netloc in ("", "localhost"):
        return re.sub(r"^/(?=[A-Za-z]:/)", "", unquote(parts.path, errors="surrogateescape"))
    return unquote(uri, errors="surrogateescape") if uri and len(parts.scheme) < 2 else None  # `C:` is a drive


def lines_of(region: Region, lines: Sequence[bytes]) -> Span | None:
    """The lines that a region covers, or None if the file has no such place. No position means the whole file."""
    if region.start_line:
        last_line = region.end_line - 1 if region.end_column == 1 else region.end_line
        start, end = region.start_line - 1, max(last_line, region.start_line)
        if start == len(lines) and region.start_column <= 1:
            start -= 1  # the position after the last line end belongs to the last line
        return Span(start, min(end, len(lines))) if 0 <= start < len(lines) else None
    if region.char_offset < 0 and region.byte_offset < 0:
        return Span(0, len(lines))
    data = b"".join(lines)
    begin, end = _offsets(region, data)
    if begin >= len(data):
        return None
    return Span(data.count(b"\n", 0, begin), data.count(b"\n", 0, max(min(end, len(data)) - 1, begin)) + 1)


def _offsets(region: Region, data: bytes) -> tuple[int, int]:
    if region.char_offset < 0:
        return region.byte_offset, region.byte_offset + region.byte_length
    start = region.char_offset
    return _bytes_in(data, start, ""), _bytes_in(data, start + region.char_length, "")


def _bytes_in(data: bytes, count: int, column_kind: str) -> int:
    """The length in bytes of the first `count` characters, a BOM not counting as one."""
    text = data.removeprefix(BOM).decode(errors="surrogateescape")[:count]
    if column_kind == "utf16CodeUnits":
        text = text.encode("utf-16-le", "surrogatepass")[: 2 * count].decode("utf-16-le", "ignore")
    size = len(text.encode(errors="surrogateescape"))
    return size + len(BOM) if data.startswith(BOM) else size


def match_of(result: SarifResult, span: Span, lines: Sequence[bytes]) -> Match:
    """The result on its lines `span`, with its fix if that can be applied with certainty."""
    plain = Match(result.claim, span)
    spans = [lines_of(replacement.deleted_region, lines) for replacement in result.replacements]
    known = [each for each in spans if each]
    nowhere = any(replacement.deleted_region == Region() for replacement in result.replacements)
    if not known or len(known) < len(spans) or nowhere:
        return plain
    start, end = min(each.start for each in (span, *known)), max(each.end for each in (span, *known))
    old = b"".join(lines[start:end])
    text = old.decode(errors="replace")
    miscounted = not result.column_kind and max(text) > "\uffff"  # tools count these as one column or as two
    if end - start > span.end - span.start + _FIX_REACH or "\ufffd" in text or miscounted:
        return plain
    edits = sorted(_edits(result, lines, start), key=lambda edit: edit[:2])
    fixed, position = b"", 0
    for begin, stop, inserted in edits:
        if not position <= begin <= stop <= len(old) or inserted is None:
            return plain
        fixed += old[position:begin] + inserted
        position = stop
    fix = (fixed + old[position:]).decode(errors="replace")
    if fix and not fix.endswith("\n") and end < len(lines):
        # The fix joins the next line on, so that line is part of it.
        fix, end = fix + lines[end].decode(errors="replace"), end + 1
    if "\ufffd" in fix:
        return plain
    reach = None if (start, end) == span else Reach(span.start - start, b"".join(lines[start:end]).decode())
    return Match(msgspec.structs.replace(result.claim, fix=fix, reach=reach), span)


def _edits(result: SarifResult, lines: Sequence[bytes], start: int) -> Iterator[tuple[int, int, bytes | None]]:
    """Each replacement, as offsets into the lines from `start` on, and the bytes to put there."""

    def offset(line: int, column: int | None) -> int:
        text = b"".join(lines[line - 1 : line])
        within = (
            len(text.rstrip(b"\r\n")) if column is None else _bytes_in(text, max(column - 1, 0), result.column_kind)
        )
        return sum(map(len, lines[start : line - 1])) + within

    for replacement in result.replacements:
        region, content = replacement.deleted_region, replacement.inserted_content or _Inserted()
        if region.start_line:
            begin = offset(region.start_line, region.start_column)
            stop = offset(region.end_line or region.start_line, region.end_column)
        else:
            above = sum(map(len, lines[:start]))
            begin, stop = (each - above for each in _offsets(region, b"".join(lines)))
        yield begin, stop, None if content.binary else content.text.encode(errors="replace")
