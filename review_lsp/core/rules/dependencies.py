"""The packages that a change adds to a manifest. A new version of a known package is not one."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from review_lsp.core.changes.diff import Edit
from review_lsp.core.nesting import read_toml, shallow
from review_lsp.core.rules.memo import remembered

_REQUIREMENT = r"(?m)^(?:-e +)?(\w[\w.+-]*://\S+|[A-Za-z0-9][\w.-]*)"
_WORDS = (r"[\w@][\w@./-]*", r"[\w.-]+(?::[\w.-]+)?", r"[\w-]+", r"\S+")


def added_dependencies(
    path: str, old: Sequence[bytes], new: Sequence[bytes], edits: Sequence[Edit]
) -> Iterator[tuple[int, str]]:
    """Each new package's line and name."""
    if (read := _reader(path)) is None:
        return
    try:
        added = set(_added(read, b"".join(old), b"".join(new)))
    except ValueError:
        return  # half typed, or nested too deeply; the hunk itself is still there to be reviewed
    # A name may also stand in a list of features or a script: its own line is where it comes earliest.
    mentions = [
        (place, line, word)
        for line in (line for edit in edits for line in range(*edit.new) if added)
        for shape in _WORDS
        for place, word in enumerate(re.findall(shape, new[line].decode(errors="replace")))
        if word in added
    ]
    yield from {name: (line, name) for _, line, name in sorted(mentions, reverse=True)}.values()


@remembered
def _added(read: Callable[[str], Iterator[str]], old: bytes, new: bytes) -> list[str]:
    known = {_canonical(name) for name in read(old.decode("utf-8-sig", errors="replace"))} if old.strip() else set()
    names = read(new.decode("utf-8-sig", errors="replace")) if new.strip() else ()
    return [name for name in names if _canonical(name) not in known]


def _canonical(name: str) -> str:
    return re.sub(r"[_.]", "-", name.lower())


def _tables(table: Any, inside: bool = False) -> Iterator[str]:
    """The names under every key that speaks of dependencies, as npm, Cargo and Python's tools lay them out."""
    for key, value in table.items() if isinstance(table, dict) else ():
        listing = key.lower().endswith(("dependencies", "dependency-groups")) or key in ("requires", "require")
        if isinstance(value, list) and (inside or listing):
            yield from (name for item in value if isinstance(item, str) for name in re.findall(_REQUIREMENT, item))
        elif inside and key != "python":
            yield key
        else:
            yield from _tables(value, listing)


def _matching(pattern: str) -> Callable[[str], Iterator[str]]:
    return lambda text: (found[1] for found in re.finditer(pattern, text))


def _setup_py(text: str) -> Iterator[str]:
    for listed in re.findall(r"(?s)_requires?\s*=\s*\[(.{0,5000}?)(?<!\w)\]", text):
        yield from re.findall(r"""[\[,\s]["']([A-Za-z][\w.-]*)""", " " + listed)


_MANIFESTS: dict[str, Callable[[str], Iterator[str]]] = {
    r"(?:package|composer)\.json": lambda text: _tables(shallow(msgspec.json.decode, text)),
    r"(?:pyproject|Cargo)\.toml": lambda text: _tables(read_toml(text)),
    r"(?:[\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.(?:txt|in)": _matching(_REQUIREMENT),
    r"setup\.py": _setup_py,
    r"go\.mod": _matching(r"(?m)^(?:require)?[ \t]+(\S+) v\d(?!.*// indirect)"),
    r"pom\.xml": _matching(r"<(?:dependency|plugin)>(?s:.{0,300}?)<artifactId>\s*([\w.-]+)"),
    r"build\.gradle(?:\.kts)?": _matching(r"""["']([\w.-]+:[\w.-]+)(?::[^"'\s]{0,80})?["']"""),
    r"Gemfile": _matching(r"""(?m)^[ \t]*gem ["']([\w.-]+)"""),
}


@lru_cache(maxsize=4096)
def _reader(path: str) -> Callable[[str], Iterator[str]] | None:
    if path.endswith((".json", ".toml", ".txt", ".in", "setup.py", ".mod", ".xml", ".gradle", ".kts", "Gemfile")):
        return next((read for name, read in _MANIFESTS.items() if re.search(f"(?:^|/){name}$", path)), None)
    return None
