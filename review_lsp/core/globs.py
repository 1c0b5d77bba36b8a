"""Globs over paths from the worktree's root: `*` stays within a folder, `**` crosses folders, `!` excludes."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from review_lsp.core.errors import BadInput
from review_lsp.core.language import _
from review_lsp.core.nesting import NestedTooDeeply, shallow

_MAX_EXPANSIONS = 1000
_ESCAPE_OR_SET = re.compile(r"\\.|\[[!^]?\]?[^\]]*\]")


def matches(path: str, globs: Sequence[str]) -> bool:
    """Whether some glob matches `path` and no `!` glob does.

    If there are only `!` globs, every other path matches. If there are no globs, no path matches.
    """
    return bool(globs) and _matcher(tuple(globs))(path)


def validate(globs: Sequence[str]) -> None:
    """Refuse a malformed glob, because it would silently leave files out."""
    for glob in globs:
        if cause := _fault(glob.removeprefix("!")):
            raise BadInput(
                _("The glob {glob!r} is broken: {cause}.").format(glob=glob, cause=cause),
                hint=_("Write it from the repository's root, such as src/**/*.py or !**/vendor/**."),
            )


def _fault(pattern: str) -> str | None:
    from wcmatch._wcparse import PatternLimitException

    bare = _ESCAPE_OR_SET.sub("x", pattern)
    if not pattern.strip():
        return _("it is empty")
    if "[" in bare:
        return _("a [ is never closed")
    if bare.count("{") != bare.count("}"):
        return _("its braces do not pair up")
    if ".." in pattern.split("/"):
        return _("it leads out of the repository")
    if re.search(r"\\[\w*]|\\$", pattern):
        return _("folders are separated by /, not by a backslash")
    try:
        shallow(_matcher, (pattern,))
    except (PatternLimitException, NestedTooDeeply, re.error) as error:
        return str(error)
    return None


@lru_cache(maxsize=512)
def _matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX | glob.EXTGLOB
    included = [_from_root(each) for each in globs if not each.startswith("!")] or ["**"]
    excluded = [_from_root(each[1:]) for each in globs if each.startswith("!")]
    return glob.compile(included, flags=flags, exclude=excluded or None, limit=_MAX_EXPANSIONS).match


def _from_root(pattern: str) -> str:
    pattern = pattern.removeprefix("./").removeprefix("/")
    return pattern + "**" if pattern.endswith("/") else pattern
