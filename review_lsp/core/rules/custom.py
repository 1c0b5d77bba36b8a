"""A repository's own rules, in ast-grep's YAML."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct

from review_lsp.core import globs
from review_lsp.core.changes.diff import Edit
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.nesting import shallow
from review_lsp.core.remarks.findings import Claim, Match, Severity, Side
from review_lsp.core.rules.catalogue import RULES
from review_lsp.core.rules.code import grammar_of
from review_lsp.core.rules.library import syntax
from review_lsp.core.syntax.parser import parse
from review_lsp.core.text import Span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

FOLDER = ".review-lsp/rules"
MOST_BYTES = 100_000

_LONGEST_PATTERN = 2000  # characters: ast-grep recurses over a pattern, and an overflow would end the process
_MOST_PARTS = 2000  # of a rule, with its utils written out
_SEVERITIES: dict[str, Severity] = {"error": "high", "warning": "medium", "info": "low", "hint": "info"}
_SHORT_NAMES = {"py": "python", "js": "javascript", "jsx": "javascript", "ts": "typescript", "rs": "rust"}
_SHORT_NAMES |= {"golang": "go", "kt": "kotlin", "rb": "ruby", "cs": "csharp", "c++": "cpp"}


class CustomRule(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    language: str
    rule: dict[str, Any]
    constraints: dict[str, Any] = {}
    utils: dict[str, Any] = {}
    message: str = ""
    note: str = ""
    severity: Literal["error", "warning", "info", "hint", "off"] = "warning"
    files: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ()
    # ast-grep's own command uses these.
    fix: Any = None
    transform: Any = None
    rewriters: Any = None
    labels: Any = None
    url: Any = None
    metadata: Any = None

    @property
    def grammar(self) -> str:
        return _SHORT_NAMES.get(self.language.lower(), self.language.lower())

    def applies_to(self, path: str) -> bool:
        is_listed = not self.files or globs.matches(path, self.files)
        return grammar_of(path) == self.grammar and is_listed and not globs.matches(path, self.ignores)


def is_rule_file(path: str) -> bool:
    return path.startswith(FOLDER + "/") and path.lower().endswith((".yml", ".yaml"))


def read_rules(path: str, data: bytes) -> list[CustomRule]:
    """Those that are not switched off."""
    import yaml

    try:
        if len(data) > MOST_BYTES:
            raise ValueError(_("it is larger than {limit} bytes").format(limit=MOST_BYTES))
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(data)):  # they could fill the memory
            raise ValueError(_("YAML's aliases are not supported; use utils"))
        documents = shallow(lambda: [each for each in yaml.safe_load_all(data) if each is not None])
        rules = [msgspec.convert(document, CustomRule) for document in documents]
        for rule in rules:
            _check(rule)
    except (yaml.YAMLError, msgspec.MsgspecError, ValueError, ReviewError) as error:
        cause = " ".join(str(error).replace('in "<byte string>", ', "").split())[:400]
        message = _("{path} is not a valid rule file: {cause}").format(path=path, cause=cause)
        raise ReviewError(message, hint=_("Fix the file, and accept it.")) from None
    return [rule for rule in rules if rule.severity != "off"]


def _check(rule: CustomRule) -> None:
    grammars = sorted({*syntax().roles, "tsx"})
    if rule.grammar not in grammars:
        raise ValueError(_("the language must be one of {names}").format(names=", ".join(grammars)))
    if rule.id in RULES:
        raise ValueError(_("{name} is the id of a built-in rule").format(name=rule.id))
    globs.validate([*rule.files, *rule.ignores])
    waiting: list[Any] = [rule.rule, rule.constraints, rule.utils]
    for _part in range(_MOST_PARTS):
        if not waiting:
            break
        part = waiting.pop()
        if isinstance(part, dict):
            waiting += [rule.utils.get(str(value)) if key == "matches" else value for key, value in part.items()]
        elif isinstance(part, list):
            waiting += part
        elif isinstance(part, str) and len(part) > _LONGEST_PATTERN:
            raise ValueError(_("a pattern is longer than {limit} characters").format(limit=_LONGEST_PATTERN))
    if waiting:
        raise ValueError(_("a util refers to itself, or the rule has over {limit} parts").format(limit=_MOST_PARTS))
    _find(rule, parse("", rule.grammar))


def _find(rule: CustomRule, root: "SgNode | None") -> "list[SgNode]":
    config: Any = {"rule": rule.rule, "constraints": rule.constraints, "utils": rule.utils}
    try:
        return root.find_all(config) if root else []
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        raise ValueError(str(error).partition("Stack backtrace")[0].rpartition("Caused by:")[2]) from None


def custom_matches(
    rules: Sequence[CustomRule],
    path: str,
    texts: tuple[bytes, bytes],
    edits: Sequence[Edit],
    moved: Mapping[Side, Sequence[Span]],
) -> Iterator[Match]:
    """The matches on changed lines that the old text did not hold already."""
    if not (rules := [rule for rule in rules if rule.applies_to(path)]):
        return
    old, new = (text.decode("utf-8-sig", errors="replace") for text in texts)
    new_root, old_root = parse(new, grammar_of(path)), None
    for rule in rules:
        try:
            if found := _changed(_find(rule, new_root), [edit.new for edit in edits], moved.get("new", ())):
                old_root = old_root or parse(old, rule.grammar)
                known = _changed(_find(rule, old_root), [edit.old for edit in edits], moved.get("old", ()))
        except ValueError as error:
            message = _("The rule {name} failed on {path}: {cause}").format(name=rule.id, path=path, cause=error)
            raise ReviewError(message, hint=_("Fix the file, and accept it.")) from None
        twins = Counter(text for _span, text in known) if found else Counter()
        for span, text in found:
            twins[text] -= 1
            if twins[text] < 0:
                yield Match(
                    Claim("rule", rule.id, _SEVERITIES[rule.severity], rule.message or rule.id, rule.note), span
                )


def _changed(nodes: "list[SgNode]", hunks: Sequence[Span], moved: Sequence[Span]) -> list[tuple[Span, str]]:
    """The lines of each node that a hunk touches, and its text without layout."""
    found = []
    for node in nodes:
        extent = node.range()
        span = Span(extent.start.line, max(extent.end.line + bool(extent.end.column), extent.start.line + 1))
        is_changed = any(span.start < hunk.end and hunk.start < span.end for hunk in hunks)
        if is_changed and not any(each.start <= span.start < each.end for each in moved):
            found.append((span, "".join(node.text().replace("'", '"').replace(",", "").split())))
    return found
