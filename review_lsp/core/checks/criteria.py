"""Criteria: Markdown files that say what to look for, and in which files."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from msgspec import Struct

from review_lsp.core import globs
from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _
from review_lsp.core.nesting import NestedTooDeeply, shallow
from review_lsp.core.secrets import mask

GUIDELINES = "REVIEW_GUIDELINES.md"
EXPECTED = "expected.md"
HOMES = (".review-lsp", "deskcheck")  # each holds criteria/ and tests/; if a name is in both, the first wins
MAX_BYTES = 200_000

_AGENT_INSTRUCTIONS = ("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md")
_TEXTS = ("description", "partition", "model", "effort", "severity")
_LISTS = ("globs", "tools")
_FRONT_MATTER = re.compile(r"\A(\s*---[ \t]*\n)(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)


class Criterion(Struct, frozen=True):
    name: str
    description: str
    globs: tuple[str, ...]
    body: str
    path: str = ""  # the built-in rubric has none
    partition: str = ""
    model: str = ""
    effort: str = ""
    severity: str = ""  # how much the criterion matters, as older deskcheck files say
    tools: tuple[str, ...] = ()


class BrokenCriterion(ReviewError):
    def __init__(self, path: str, line: int, cause: str, *, hint: str | None = None) -> None:
        super().__init__(
            f"{path}:{line}: {cause}",
            hint=hint or _("Fix the file and accept the change; `review-lsp init` writes an example."),
        )


BUILT_IN = Criterion(
    name="built-in",
    description="Defects that the change introduced",
    globs=("**",),
    body="""\
Look for defects that this change introduced: wrong results, lost or corrupted data, security holes, crashes, races,
leaks, callers that no longer work, and tests that no longer test what they name. Removing code can be a defect too.

Report a defect only if all of these hold:
- The change caused it or exposed it. Older faults are not its author's to answer for.
- You can name a concrete failure: this input or state leads to that wrong outcome. If it depends on other code, read
  that code first.
- Its author would want to fix it on hearing of it.

Leave out style, naming, taste and general advice. Report each defect once, at the lines that cause it.""",
)


def name_of(path: str) -> str | None:
    """The name of the criterion that the file `path` holds, if it holds one."""
    for home in HOMES:
        name = path.removeprefix(f"{home}/criteria/")
        if name != path and name.lower().endswith(".md") and name.lower().rpartition("/")[2] != "readme.md":
            return name[:-3]
    return None


def is_rubric(path: str) -> bool:
    return path == GUIDELINES or name_of(path) is not None


def instructs_agents(path: str) -> bool:
    """Whether a reviewer would take the file as instructions, by itself or because a criterion points to it."""
    name = path.rpartition("/")[2]
    return is_rubric(path) or name in _AGENT_INSTRUCTIONS or path.startswith(".claude/rules/")


def is_fixture_answer(path: str) -> bool:
    return path.lower().endswith(f"/{EXPECTED}") and path.startswith(tuple(f"{home}/tests/" for home in HOMES))


def prose(path: str, data: bytes) -> str:
    """Decode a criterion, the guidelines or a fixture's expected.md."""
    if len(data) > MAX_BYTES:
        cause = _("The file is larger than {limit} bytes.").format(limit=MAX_BYTES)
        raise BrokenCriterion(path, 1, cause, hint=_("Shorten or split it."))
    try:
        return re.sub(r"\r\n?", "\n", data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BrokenCriterion(path, line, _("The file is not UTF-8."), hint=_("Save it as UTF-8.")) from None


def parse(path: str, data: bytes) -> Criterion:
    text = mask(prose(path, data))
    front = _FRONT_MATTER.match(text)
    if not front:
        raise BrokenCriterion(path, 1, _("A criterion starts with front matter between two lines of ---."))
    fields = _fields(path, front[2].replace("\N{NO-BREAK SPACE}", " "), first_line=front[1].count("\n") + 1)
    for required in ("description", "globs"):
        if not fields.get(required):
            raise BrokenCriterion(path, 1, _("The front matter has no {key}.").format(key=required))
    body = text[front.end() :].strip()
    if not body:
        raise BrokenCriterion(path, front[0].count("\n") + 1, _("Nothing after the front matter says what to check."))
    return Criterion(name=name_of(path) or path, body=body, path=path, **fields)


def choose(criteria: Sequence[Criterion], names: Sequence[str]) -> list[Criterion]:
    """The criteria that `names` select. A name is a criterion's full name, its file name or its folder."""
    chosen: dict[str, Criterion] = {}
    for name in names:
        wanted = name.strip().lower().removesuffix(".md").strip("/")
        found = {
            each.name: each
            for each in criteria
            if f"/{each.name.lower()}".endswith(f"/{wanted}") or each.name.lower().startswith(f"{wanted}/")
        }
        if not found:
            raise BadInput(
                _("No criterion is named {name}.").format(name=name),
                hint=_("Choose from: {names}.").format(names=", ".join(each.name for each in criteria)),
            )
        chosen |= found
    return list(chosen.values())


def _fields(path: str, source: str, first_line: int) -> dict[str, Any]:
    """Read the front matter. It uses YAML's nodes, because they have line numbers and keep `no` or `1.10` as text."""
    import yaml

    def broken(node: yaml.Node, cause: str, hint: str | None = None) -> BrokenCriterion:
        return BrokenCriterion(path, first_line + node.start_mark.line, cause, hint=hint)

    def text(key: str, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode):
            raise broken(node, _("{key} must be text.").format(key=key))
        if not node.tag.startswith("tag:yaml.org"):
            raise broken(node, _("YAML reads a leading ! as a tag."), _("Put the value in quotes."))
        return "" if node.tag.endswith(":null") else str(node.value).strip()

    def texts(key: str, node: yaml.Node) -> tuple[str, ...]:
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        found = []
        for item in items:
            value = text(key, item)
            # Commas separate values, but a comma within braces belongs to its glob.
            parts = [part.strip() for part in re.split(r",(?![^{]*\})", value) if part.strip()]
            try:
                if key == "globs":
                    globs.validate(parts or [value])
            except BadInput as error:
                raise broken(item, error.message, error.hint) from None
            found += parts
        return tuple(found)

    try:
        root = shallow(yaml.compose, source, Loader=yaml.SafeLoader)
    except yaml.reader.ReaderError as error:
        line = first_line + source.count("\n", 0, error.position)
        raise BrokenCriterion(path, line, _("The front matter holds a control character.")) from None
    except (yaml.YAMLError, NestedTooDeeply) as error:
        mark = getattr(error, "problem_mark", None)
        line = min(mark.line, source.count("\n") - 1) if mark else 0
        cause = _("The front matter is not valid YAML: {cause}.").format(cause=getattr(error, "problem", error))
        hint = _("Put globs, and text that holds a colon, in quotes.")
        raise BrokenCriterion(path, first_line + line, cause, hint=hint) from None
    if not isinstance(root, yaml.MappingNode):
        raise BrokenCriterion(path, first_line, _("The front matter must be lines of key: value."))

    fields: dict[str, Any] = {}
    for key_node, node in root.value:
        if not isinstance(key_node, yaml.ScalarNode):  # expanding a list of aliases could fill the memory
            raise broken(key_node, _("The front matter must be lines of key: value."))
        key = key_node.value.lower()
        key = "partition" if key == "mode" else key  # deskcheck's earlier name for it
        if key in fields:
            raise broken(key_node, _("{key} is given twice.").format(key=key))
        if key in _TEXTS:
            fields[key] = text(key, node)
        elif key in _LISTS:
            fields[key] = texts(key, node)
        elif meant := get_close_matches(key, _TEXTS + _LISTS, n=1, cutoff=0.8):  # other keys may be for other tools
            hint = _("Did you mean {key}?").format(key=meant[0])
            raise broken(key_node, _("{key} is not a key of a criterion.").format(key=key), hint)
    return fields
