"""The order in which to read a change. It depends on the files alone, and needs no parser and no model."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal

from review_lsp.core.paths import is_lock_file
from review_lsp.core.text import BOM

Role = Literal["source", "test", "docs", "configuration", "generated"]

HEAD_LIMIT = 8 * 1024  # bytes at the top of a file in which its imports are looked for
_MOST_NAMESAKES = 50  # a name that more files share tells nothing

_CODE = frozenset(
    [
        "py",
        "pyi",
        "js",
        "jsx",
        "mjs",
        "cjs",
        "ts",
        "tsx",
        "mts",
        "cts",
        "vue",
        "svelte",
        "go",
        "rs",
        "java",
        "kt",
        "kts",
        "scala",
        "cs",
        "fs",
        "swift",
        "m",
        "mm",
        "c",
        "h",
        "cc",
        "cpp",
        "cxx",
        "hpp",
        "hh",
        "rb",
        "php",
        "lua",
        "ex",
        "exs",
        "erl",
        "hs",
        "ml",
        "clj",
        "dart",
        "zig",
        "jl",
        "r",
        "pl",
        "sh",
        "bash",
        "zsh",
        "ps1",
        "sql",
        "proto",
        "graphql",
        "html",
        "css",
        "scss",
        "vim",
        "el",
        "ipynb",
    ]
)
_PROSE = frozenset(["md", "mdx", "rst", "txt", "adoc", "org", "tex"])
_GENERATED = re.compile(r"[.-]min\.\w+$|\.(?:map|snap|pb\.go|mo)$|_pb2\.pyi?$|/(?:vendor|node_modules|generated)/")
_TEST_FOLDER = re.compile(r"/(?:tests?|__tests__|specs?|testdata|e2e|fixtures)/")
_TEST_NAME = re.compile(r"^(?:test_|conftest$|tests?$)|[._-](?:tests?|spec|cy)$|(?<=[a-z])(?:Tests?|IT)$")
_DOCS = re.compile(r"/(?:docs?|examples?)/|/(?:README|CHANGE(?:S|LOG)|LICEN[CS]E|NEWS|AUTHORS)$")
_CONFIGURATION = re.compile(
    r"/\.|/(?:setup\.py|noxfile\.py|CMakeLists\.txt|requirements[^/]*\.txt|[^/]*\.config\.\w+)$"
)
_IMPORT = re.compile(
    rb"""\n[ \t]*+(?:
        from[ \t]+([\w.]+)[ \t]+import[ \t]+(\([^)]{0,2000}|.*)  # Python
      | import[ \t]*\(([^)]{0,4000})  # Go
      | (?:import|export|\}|const|let|var|local|require|\#[ \t]*include)
        (?:[^"'\n]{0,300}?(?:from|require|import))?[ \t\w(]{0,30}["'<]([^"'>\n]+)  # a quoted path
      | (?:import|using|(?:pub[ \t]+)?(?:use|mod))[ \t]+(?:static[ \t]+)?([\w.:\\]+)(\{[^}]{0,2000})?
    )""",
    re.VERBOSE,
)
_STANDS_FOR_FOLDER = ("__init__", "index", "mod", "init")


def role_of(path: str) -> Role:
    stem, extension = _stem_and_extension(path)
    rooted = "/" + path
    if is_lock_file(path) or _GENERATED.search(rooted):
        return "generated"
    if _TEST_FOLDER.search(rooted) or (extension in _CODE and _TEST_NAME.search(stem)):
        return "test"
    if _CONFIGURATION.search(rooted):
        return "configuration"
    if extension in _PROSE or _DOCS.search(rooted):
        return "docs"
    return "source" if extension in _CODE else "configuration"


def imports_of(text: bytes) -> list[str]:
    """What a source file imports, each as a path without an extension. Those that begin with a dot are relative."""
    found = []
    for module, members, block, quoted, dotted, braced in _IMPORT.findall(b"\n" + text[:HEAD_LIMIT].removeprefix(BOM)):
        if block or quoted:
            for name in re.findall(rb'"([^"\n]+)"', block) or [quoted]:
                path, extension = posixpath.splitext(written := name.decode(errors="replace"))
                found.append(path if extension[1:] in _CODE else written)
        else:
            path = _as_path((module or dotted).decode())
            found += [path, *(posixpath.join(path, name.decode()) for name in re.findall(rb"\w+", members or braced))]
    return list(dict.fromkeys(found))


def _as_path(module: str) -> str:
    """`..shop.cart` is `./../shop/cart`, and `crate::shop::cart` is `shop/cart`."""
    name = module.lstrip(".")
    dots = len(module) - len(name)
    parts = [part for part in re.split(r"[.:\\]+", name) if part not in ("", "crate", "self", "super")]
    return "/".join([".", *[".."] * (dots - 1), *parts] if dots else parts)


def reading_order(roles: Mapping[str, Role], imports: Mapping[str, Sequence[str]]) -> list[str]:
    """Source first, a file before those that import it and each test after its code. Then the other roles."""
    by_role = defaultdict(list)
    for path in sorted(roles):
        by_role[roles[path]].append(path)
    modules = _Modules(by_role["source"])
    source = list(_dependencies_first({path: modules.used_by(path, imports) for path in by_role["source"]}))
    place = {path: number for number, path in enumerate(source)}
    tests = defaultdict(list)
    for test in by_role["test"]:
        used = modules.used_by(test, imports)
        named = modules.tested_by(test)
        subjects = [path for path in named if path in used] or named or used
        tests[max(subjects, key=place.__getitem__, default=None)].append(test)
    code = [each for path in source for each in (path, *tests[path])]
    return [*code, *tests[None], *by_role["docs"], *by_role["configuration"], *by_role["generated"]]


class _Modules:
    """The changed source files, by each name under which they can be imported."""

    def __init__(self, paths: Collection[str]) -> None:
        self._by_name = defaultdict(list)  # whole names: "src/shop/cart"
        self._by_ending = defaultdict(list)  # also "shop/cart" and "cart"
        self._by_stem = defaultdict(list)
        for path in paths:
            folder = posixpath.dirname(path)
            stem, extension = _stem_and_extension(path)
            name = folder if stem in _STANDS_FOR_FOLDER or extension == "go" else posixpath.join(folder, stem)
            self._by_name[name].append(path)
            self._by_stem[stem.lower()].append(path)
            for ending in _endings(name):
                self._by_ending[ending].append(path)

    def used_by(self, path: str, imports: Mapping[str, Sequence[str]]) -> list[str]:
        folder = posixpath.dirname(path)
        used = []
        for name in imports.get(path, ()):
            if name.startswith("."):
                used += self._by_name.get(posixpath.normpath(posixpath.join(folder, name)), [])
            elif path.endswith(".go"):  # the import path begins with the module's name
                used += next((self._by_name[ending] for ending in _endings(name) if ending in self._by_name), [])
            elif not _is_standard(path, name):
                used += _nearest(path, self._named(name.removeprefix("@/")))
        return sorted(set(used) - {path})

    def _named(self, name: str) -> list[str]:
        """The last part may be a name inside the file, as in Rust's `use`. Lua writes a path with dots."""
        spellings = name, posixpath.dirname(name), name.replace(".", "/")
        return next((self._by_ending[each] for each in spellings if each and each in self._by_ending), [])

    def tested_by(self, test: str) -> list[str]:
        subject = _TEST_NAME.sub("", _stem_and_extension(test)[0])
        return _nearest(test, self._by_stem.get(subject.lower(), []))


def _is_standard(path: str, name: str) -> bool:
    """Python's `import types` is not the `types.py` of the package, which would make a cycle where there is none."""
    return path.endswith((".py", ".pyi")) and name.partition("/")[0] in sys.stdlib_module_names


def _nearest(path: str, namesakes: list[str]) -> list[str]:
    """Those that share the most folders with `path`."""
    if len(namesakes) < 2:
        return namesakes
    if len(namesakes) > _MOST_NAMESAKES:
        return []
    folders = set(path.split("/")[:-1])
    shared = {other: len(folders.intersection(other.split("/")[:-1])) for other in namesakes}
    most = max(shared.values())
    return [other for other in namesakes if shared[other] == most]


def _dependencies_first(uses: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Depth first, so that a file stays close to what it uses. A cycle is cut where it closes."""
    met = set()
    for start in uses:
        if start in met:
            continue
        met.add(start)
        stack = [(start, iter(uses[start]))]
        while stack:
            path, left = stack[-1]
            following = next((used for used in left if used not in met), None)
            if following is None:
                stack.pop()
                yield path
            else:
                met.add(following)
                stack.append((following, iter(uses[following])))


def _endings(name: str) -> list[str]:
    parts = name.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _stem_and_extension(path: str) -> tuple[str, str]:
    stem, extension = posixpath.splitext(posixpath.basename(path))
    return stem, extension[1:].lower()


def extend_order(known: Sequence[str], fresh: Sequence[str]) -> list[str]:
    """`known`, with each further path of `fresh` after the one that it follows there. No known path moves."""
    placed = set(known)
    following: dict[str | None, list[str]] = defaultdict(list)
    last = None
    for path in fresh:
        if path in placed:
            last = path
        else:
            following[last].append(path)
    return [*following[None], *(each for path in known for each in (path, *following[path]))]
