"""Where the patterns for code match in an excerpt."""

import re
from collections.abc import Iterator
from functools import lru_cache

from review_lsp.core.remarks.findings import SEVERITIES
from review_lsp.core.rules.aliases import Aliases, aliases_of
from review_lsp.core.rules.code import Code, Node
from review_lsp.core.rules.library import Patterns, code_index, compiled_code
from review_lsp.core.rules.memo import remembered
from review_lsp.core.rules.rule import Hit, Pattern, Rule

_LONGEST = 1500  # characters of a node that a pattern reads
_FIRST_NAME = re.compile(r"@?(\w+)")
_STYLE = str.maketrans("", "", "\"'`(), ")  # what formatters add, drop and exchange

_parse = lru_cache(maxsize=4)(Code.parse)  # each rule asks for it in turn


@remembered
def find_node_hits(
    patterns: Patterns,
    rule: Rule,
    language: str,
    grammar: str,
    aliases: Aliases,
    before: bytes,
    text: bytes,
    after: bytes,
) -> tuple[Hit, ...]:
    """The hits of `rule` that start in `text`: the gravest for each node."""
    aliases |= aliases_of(language, text)
    called = code_index(patterns, frozenset([rule])).called_for(text, aliases)
    code = _parse((before + text + after).decode(errors="replace"), language, grammar) if called else None
    if code is None:
        return ()
    above, length, names = before.count(b"\n"), text.rstrip().count(b"\n") + 1, dict(aliases)
    hits: dict[object, Hit] = {}
    for pattern in called:
        for place, hit in _hits(code, rule, pattern, names):
            rival = hits.get(place)
            if 0 <= hit.start - above < length and not (rival and rank(rival) <= rank(hit)):
                hits[place] = hit._replace(start=hit.start - above, end=min(hit.end - above, length))
    return tuple(hits.values())


def rank(hit: Hit) -> int:
    """The lower, the graver."""
    return SEVERITIES.index(hit.severity)


def _hits(code: Code, rule: Rule, pattern: Pattern, aliases: dict[str, str]) -> Iterator[tuple[object, Hit]]:
    regex = compiled_code(pattern.code)
    for role in pattern.node.split():
        # The links of a very long chain all start with the same text.
        for node in {(each.start, min(each.end, each.start + _LONGEST)): each for each in code.nodes(role)}.values():
            text = code.flat if role == "file" else code.flat[node.start : min(node.end, node.start + _LONGEST)]
            if pattern.only and not compiled_code(pattern.only).search(text):
                continue
            matches, shift = list(regex.finditer(text)), 0
            if not matches and aliases and (first := _FIRST_NAME.match(text)) and first[1] in aliases:
                spelled_out = text.replace(first[1], aliases[first[1]], 1)
                matches, shift = list(regex.finditer(spelled_out)), len(spelled_out) - len(text)
            for found in matches:
                begin = node.start + max(found.start() - shift, 0)
                if code.is_quoted(begin, node) or not _is_placed(code, node, pattern):
                    continue
                groups = found.groupdict()
                start, end = found.span("at" if groups.get("at") else 0)
                start, end = node.start + max(start - shift, 0), node.start + end - shift
                name = groups.get("name") or ""
                gist = hash((groups.get("at") or found[0]).translate(_STYLE))
                identity = hash(name or (text if role != "file" else found[0]).translate(_STYLE))
                if role == "decorator":  # one that went from one test to another has not just moved
                    identity = hash((identity, code.flat[node.end : node.end + 80].partition("(")[0]))
                body = hash(text[found.end() : found.end() + 60].translate(_STYLE)) if name else 0
                severity = pattern.severity or rule.severity
                if pattern.commented and code.has_comment(start, end):
                    severity = pattern.commented
                lines = code.lines(start, end)
                owner = _owner(code, node) if rule.needs_owner else ""
                hit = Hit(rule, pattern, *lines, 0, name, identity, gist, body, severity, found[0], owner)
                yield (begin, name), hit


def _owner(code: Code, node: Node) -> str:
    names = (function.tree.field("name") for function in code.around(node, "function"))
    return next((name.text() for name in names if name), "")


def _is_placed(code: Code, node: Node, pattern: Pattern) -> bool:
    def is_in(role: str, regex: str) -> bool:
        texts = (code.flat[each.start : min(each.end, each.start + _LONGEST)] for each in code.around(node, role))
        return any(map(compiled_code(regex).search, texts))

    is_inside = all(is_in(role, regex) for role, regex in pattern.inside.items())
    return is_inside and not any(is_in(role, regex) for role, regex in pattern.outside.items())
