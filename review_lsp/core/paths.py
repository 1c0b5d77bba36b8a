"""Paths inside a worktree: relative to its root, with forward slashes. The root itself is ""."""

from collections.abc import Collection, Iterable, Iterator, Sequence

# Bytes of a name that are not UTF-8 become private-use characters, which JSON and SQLite can store.
_TO_PRIVATE = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_FROM_PRIVATE = {private: surrogate for surrogate, private in _TO_PRIVATE.items()}

EXCLUDED = "/!"  # starts a path that a filter leaves out; no path of a worktree starts with a slash

LOCK_FILES = frozenset(
    [
        "package-lock.json",
        "npm-shrinkwrap.json",
        "yarn.lock",
        "pnpm-lock.yaml",
        "bun.lock",
        "deno.lock",
        "poetry.lock",
        "uv.lock",
        "pdm.lock",
        "pixi.lock",
        "Pipfile.lock",
        "pylock.toml",
        "Cargo.lock",
        "go.sum",
        "Gemfile.lock",
        "composer.lock",
        "flake.lock",
        "mix.lock",
        "pubspec.lock",
        "Podfile.lock",
        "Package.resolved",
        "packages.lock.json",
        "gradle.lockfile",
    ]
)


def decode_path(raw: bytes) -> str:
    return raw.decode() if raw.isascii() else raw.decode(errors="surrogateescape").translate(_TO_PRIVATE)


def encode_path(path: str) -> bytes:
    return path.encode() if path.isascii() else path.translate(_FROM_PRIVATE).encode(errors="surrogateescape")


def within(path: str, folders: Collection[str]) -> bool:
    """Whether `path` is, or lies under, one of `folders` and no excluded one. No folders means everywhere."""
    if not folders:
        return True
    places = (path, *parents(path), "")
    return any(place in folders for place in places) and not any(EXCLUDED + place in folders for place in places)


def included(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if not path.startswith(EXCLUDED)]


def as_typed(paths: Iterable[str]) -> tuple[str, ...]:
    """A path filter as people write it."""
    return tuple(":!" + path.removeprefix(EXCLUDED) if path.startswith(EXCLUDED) else path for path in paths)


def parents(path: str) -> Iterator[str]:
    """The folders above `path`, innermost first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def is_lock_file(path: str) -> bool:
    return path.rpartition("/")[2] in LOCK_FILES


def some_paths(paths: Sequence[str]) -> str:
    """The first few, for a message."""
    return ", ".join(paths[:5]) + (", …" if len(paths) > 5 else "")


def is_notebook(path: str) -> bool:
    return path[-6:].lower() == ".ipynb"
