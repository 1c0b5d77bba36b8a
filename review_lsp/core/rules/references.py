"""Code that still uses a definition which is gone, or calls it with its old parameters.

No types are known, so a name counts only where the text ties it to the definition: by an import, a qualifier, the
package, or a name that is too particular to be anything else.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from review_lsp.core.remarks.findings import Match, Side
from review_lsp.core.rules.catalogue import RULES, claim_of
from review_lsp.core.rules.code import Code, Node
from review_lsp.core.rules.definitions import Definition, Signature, Survey, definitions, read_code
from review_lsp.core.rules.files import kinds_of
from review_lsp.core.text import Span

_IMPORT = re.compile(
    r"""(?m)^[ \t]*+(?:from \S+ import (?:\([^)]{0,4000}\)|.*)|(?:pub )?use [^;]{0,4000}"""
    r"""|(?:import|export|const|let|var)\b[^;'"\n{]*+(?:\{[^}]{0,4000}\}[^;'"\n]*)?"""
    r"""(?:from |require\()['"].*|import .*)"""
)
_QUALIFIER = re.compile(r"(?:(\w*)|\))(?:\??\.|::|->)$")
_BINDS = re.compile(r"\b(?:as|for|let|const|var|def|function|class) $")
_SEVERAL_WORDS = re.compile(r"[a-z]_[a-z]|[a-z][A-Z]")
_MOST_USERS = 20  # files that are parsed for one name
_MOST_DEFINERS = 2
_FOLDER_FILES = ("__init__", "index", "mod", "lib")
_SELF = ("self", "this", "cls", "Self")
_ONLY_NAMES = bytes(byte if byte > 127 or chr(byte).isalnum() or byte in b"_$" else 32 for byte in range(256))


def names_in(text: bytes) -> list[bytes]:
    return text.translate(_ONLY_NAMES).split()


class Use(NamedTuple):
    line: int
    qualifier: str | None  # the name before the dot, "" for any other expression, and None without a dot
    call: Node | None


class SourceFile:
    """A file as it is now, with the lines that the review changed in it."""

    def __init__(self, path: str, data: bytes, changed: Sequence[Span] = ()) -> None:
        self.path, self.changed = path, changed
        self.language = kinds_of(path)[0]
        self._data = data

    @cached_property
    def code(self) -> Code | None:
        return read_code(self.path, self._data)

    @property
    def flat(self) -> str:
        return self.code.flat if self.code else ""

    @cached_property
    def _words(self) -> frozenset[bytes]:
        return frozenset(names_in(self._data))

    def _holds(self, name: str) -> bool:
        return name.encode() in self._words

    def mentions(self, name: str) -> bool:
        """The file is parsed only if it does."""
        return self._holds(name) and self.code is not None

    def may_know(self, name: str, path: str, owner: str) -> bool:
        """Without parsing: whether it holds the name, and something that ties it to the file `path` or to `owner`."""
        if not self._holds(name):
            return False
        ties = {owner} if owner else {*re.findall(r"[\w$]+", posixpath.splitext(path)[0])[-3:], "crate"}
        is_particular = bool(owner and _SEVERAL_WORDS.search(name))
        return is_particular or _share_names(path, self) or any(map(self._holds, ties))

    def may_define(self, name: str) -> bool:
        if not self._holds(name):
            return False
        word = re.escape(name).encode()
        return bool(re.search(rb"(?:def|class|fn|func|function|\)) %b\b|%b\(.*\{" % (word, word), self._data))

    def may_concern(self, path: str, names: Sequence[tuple[str, str]]) -> bool:
        """Without parsing: whether `stale_references` could read it for the file `path`. Names come with owners."""
        return any(self.may_know(name, path, owner) or self.may_define(name) for owner, name in names)

    @cached_property
    def definitions(self) -> list[Definition]:
        return definitions(self.code) if self.code else []

    @cached_property
    def imports(self) -> list[list[str]]:
        """The words of each."""
        statements = _IMPORT.findall(self._data.decode("utf-8-sig", "replace"))
        return [re.findall(r"[\w$-]+", re.sub(r" (?:#|//).*", "", statement)) for statement in statements]

    @cached_property
    def _calls(self) -> dict[int, Node]:
        """By the offset of their arguments."""
        assert self.code
        calls = ((node, node.tree.field("arguments")) for node in self.code.nodes("call"))
        return {self.code.node(arguments).start: node for node, arguments in calls if arguments}

    def _mentions(self, name: str) -> Iterator[tuple[str, int, int]]:
        """The text just before each, and its offsets."""
        assert self.code
        for found in re.finditer(rf"(?<![\w$]){re.escape(name)}(?![\w$])", self.flat):
            if not self.code.is_quoted(found.start(), self.code.nodes("file")[0]):
                yield self.flat[max(found.start() - 60, 0) : found.start()], *found.span()

    def uses(self, name: str) -> Iterator[Use]:
        assert self.code
        heads = {each.head.start for each in self.definitions if each.name == name}
        for before, start, end in self._mentions(name):
            qualifier, line = _QUALIFIER.search(before), self.code.lines(start, end).start
            if line not in heads:
                yield Use(line, (qualifier[1] or "") if qualifier else None, self._calls.get(end))

    def assigns(self, name: str) -> bool:
        """Whether a variable, field or parameter may have this name."""
        signatures = (each.signature for each in self.definitions if each.signature)
        return any(name in each.positional + each.named for each in signatures) or any(
            _BINDS.search(before) or re.match(r":?=(?![=>])", self.flat[end : end + 3])
            for before, _start, end in self._mentions(name)
        )


def stale_references(path: str, survey: Survey, files: Mapping[str, SourceFile]) -> Iterator[Match]:
    """For the file `path`. `files` are those that may mention its definitions, and itself unless it was deleted."""
    peers = [file for file in files.values() if file.language == kinds_of(path)[0]]
    side: Side
    owners_gone = {each.name for each in survey.gone if not each.owner}
    for old in {each.key: each for each in (*survey.gone, *survey.altered) if each.owner not in owners_gone}.values():
        users = [file for file in peers if file.may_know(old.name, path, old.owner)]
        users = [file for file in sorted(users, key=lambda file: file.path != path)[:_MOST_USERS] if file.code]
        definers = list(islice((f for f in peers if f not in users and f.may_define(old.name)), _MOST_DEFINERS))
        namesakes = [(file, each) for file in users + definers for each in file.definitions if each.name == old.name]
        if old in survey.gone:
            places = [
                (file, use)
                for file in users
                if not _lives_on(path, old, file, files.get(path), namesakes)
                for use in _uses(path, old, file, is_unique=not namesakes)
            ]
            span, side = old.head, "old"
        else:
            own = [each for file, each in namesakes if file.path == path and each.key == old.key and each.signature]
            rivals = [each for _file, each in namesakes if old.owner and each.owner and each not in own]
            places = [
                (file, use)
                for file in (users if own else ())
                if old.owner or file.path == path or all(other is not file for other, _each in namesakes)
                for use in _uses(path, old, file, is_unique=True)
                if use.call and _breaks(old, own + rivals, use, file)
            ]
            span, side = own[0].head if own else old.head, "new"
        if places:
            names = [f"{file.path}:{use.line + 1}" for file, use in places]
            yield Match(claim_of(RULES["stale-reference"], names), span, side)


def _lives_on(
    path: str,
    old: Definition,
    user: SourceFile,
    home: SourceFile | None,
    namesakes: Sequence[tuple[SourceFile, Definition]],
) -> bool:
    """Whether `user` may find something else under the name."""
    if old.owner:
        return any(each.owner for _file, each in namesakes) or user.assigns(old.name)
    if home and home.mentions(old.name) and (home.assigns(old.name) or any(old.name in each for each in home.imports)):
        return True
    if home and any(each[0] in ("export", "pub") or each[-1] == "import" for each in home.imports) and namesakes:
        return True  # it may be passed on from where it went
    nearby = [file for file, each in namesakes if not each.owner and _share_names(path, file)]
    return bool(nearby) or user.assigns(old.name) or any(file is user and not each.owner for file, each in namesakes)


def _share_names(path: str, file: SourceFile) -> bool:
    """Whether they see each other's definitions without an import."""
    in_package = file.language in ("go", "java") and posixpath.dirname(file.path) == posixpath.dirname(path)
    return in_package or file.path == path


def _uses(path: str, old: Definition, file: SourceFile, *, is_unique: bool) -> list[Use]:
    uses = list(file.uses(old.name))
    if old.owner:
        return [use for use in uses if _is_member(path, old, file, use)]
    *folders, stem = posixpath.splitext(path)[0].split("/")
    module = folders[-1] if folders and (stem in _FOLDER_FILES or file.language == "go") else stem
    # A package may pass its modules' names on.
    sources = {module, *folders[-2:], "crate"} if is_unique else {module}
    qualifiers = {module} | {
        each[each.index("as") + 1] for each in file.imports if module in each and "as" in each[:-1]
    }
    imported = any(old.name in each and not sources.isdisjoint(each) for each in file.imports)
    is_in_scope = imported or _share_names(path, file)
    is_known = any(module in each for each in file.imports) or file.language in ("go", "rust")
    return [use for use in uses if (is_in_scope if use.qualifier is None else is_known and use.qualifier in qualifiers)]


def _is_member(path: str, old: Definition, file: SourceFile, use: Use) -> bool:
    if use.qualifier is None:
        return file.language == "java" and file.path == path and use.call is not None
    knows_owner = file.mentions(old.owner) or _share_names(path, file)
    if _SEVERAL_WORDS.search(old.name) and (knows_owner or old.owner.lower().endswith(use.qualifier.lower() or "?")):
        return True
    if use.qualifier in _SELF:
        return knows_owner
    name, owner = use.qualifier, old.owner
    declared = rf"\b{name}(?::?=(?:new |&|\w+\.)?(?:New)?|:&?|\*| ){owner}\b|\b{owner} {name}\b"
    return bool(name) and (name.lower().lstrip("_") == owner.lower() or bool(re.search(declared, file.flat)))


def _breaks(old: Definition, now: Sequence[Definition], use: Use, file: SourceFile) -> bool:
    assert use.call
    assert old.signature
    arguments = [each for each in use.call.tree.field("arguments").named_children() if "comment" not in each.kind()]  # type: ignore[union-attr]
    if any(re.search(r"splat|spread|variadic", each.kind()) for each in arguments):
        return False
    names = [each.text().partition("=")[0].strip() for each in arguments if each.kind() == "keyword_argument"]
    count = len(arguments) - len(names)
    fitting = [each.signature for each in now if each.signature and _fits(each.signature, count, names)]
    if not fitting:
        return _fits(old.signature, count, names)
    if any(span.start <= use.line < span.end for span in file.changed):
        return False
    parent = use.call.tree.parent()
    is_plain = parent is not None and parent.kind() in ("expression_statement", "assignment", "variable_declarator")
    return all(
        _is_shifted(old.signature, new, count) or (new.is_async and not old.signature.is_async and is_plain)
        for new in fitting
    )


def _fits(signature: Signature, count: int, names: Sequence[str]) -> bool:
    if count > len(signature.positional) and not signature.more_positional:
        return False
    free = signature.positional[count:] + signature.named
    known = signature.more_named or all(name in free for name in names)
    return known and signature.required.intersection(free) <= set(names)


def _is_shifted(old: Signature, new: Signature, count: int) -> bool:
    """Whether an argument now goes to another parameter than it did."""
    pairs = zip(old.positional[:count], new.positional, strict=False)
    return any(before != after and (before in new.positional or after in old.positional) for before, after in pairs)
