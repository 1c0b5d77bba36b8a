"""The names that import statements bind, in Python, JavaScript, TypeScript, Go and Rust."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from review_lsp.core.syntax.tokens import IN_COMMENT, Statement
from review_lsp.core.text import Span


class Binding(NamedTuple):
    module: str  # the statement without its items
    item: str  # such as `a as b`
    name: str  # what the file calls it
    run: str = ""  # equal for imports that no other statement parts


def items(statement: Statement, language: str) -> list[Span]:
    """The tokens of each thing that it imports. None if it has a comment, or does more than bind a flat list."""
    tokens = statement.tokens
    if not (statement.is_import and tokens) or "__future__" in tokens:
        return []
    if any(IN_COMMENT in shape for shape in statement.shapes):
        return []
    if language == "go" and tokens[-1] == '"':
        start, end = int(tokens[0] == "import"), len(tokens)
    elif language == "python":
        start, end = tokens.index("import") + 1, len(tokens)
    elif tokens.count("{") == tokens.count("}") == 1 and "," not in tokens[: tokens.index("{")]:
        start, end = tokens.index("{") + 1, tokens.index("}")
    elif language == "rust" and "::" in tokens and "{" not in tokens:
        start, end = len(tokens) - tokens[::-1].index("::"), len(tokens) - 1
    elif "“" in tokens and "from" in tokens[: tokens.index("“")] and "{" not in tokens:
        start, end = 1, tokens.index("“") - 1
    else:
        return []
    commas = [start - 1, *(at for at in range(start, end) if tokens[at] == ","), end]
    spans = [Span(before + 1, after) for before, after in pairwise(commas)]
    is_unnamed = any(s.start >= s.end or tokens[s.end - 1] == "*" or tokens[s.start] in ("_", ".") for s in spans)
    return [] if is_unnamed else spans


def bindings(statements: Sequence[Statement], language: str) -> dict[int, list[Binding]]:
    """By their offset, those imports that only bind names, and would bind the same in another order."""
    found = {}
    for above, statement in pairwise([Statement(0, 0), *statements]):
        if (spans := items(statement, language)) and not _applies_to_next(above):
            found[statement.start] = [_binding(statement.tokens, span, spans, language) for span in spans]
    times = Counter(each.name for each in {each for listed in found.values() for each in listed if not _is_whole(each)})
    used = {token for statement in statements if not statement.is_import for token in statement.tokens}

    def is_plain(each: Binding) -> bool:
        if _is_whole(each):  # unused, it is there for what it runs
            return each.name in used and not times[each.name]
        return times[each.name] == 1

    return {start: listed for start, listed in found.items() if all(map(is_plain, listed))}


def _applies_to_next(statement: Statement) -> bool:
    """Rust's `#[cfg]`, or a comment such as `@ts-ignore`."""
    return statement.tokens[:2] == ["#", "["] or statement.is_directive


def _is_whole(binding: Binding) -> bool:
    """Python's `import a.b`, which shares its name with `import a.c`."""
    return binding.module == "import" and " as " not in binding.item


def _binding(tokens: list[str], span: Span, spans: list[Span], language: str) -> Binding:
    item, module = tokens[slice(*span)], tokens[: spans[0].start] + tokens[spans[-1].end :]
    if language == "go":
        return Binding("", " ".join(item), item[-2] if item[0] == '"' else item[0])
    if language == "rust":
        module = [token for token in module if token not in ("{", "}", ";")]
    name = "".join(module[-2:-1]) if item == ["self"] and language == "rust" else item[-1]
    return Binding(" ".join(module), " ".join(item), item[0] if module == ["import"] and "as" not in item else name)
