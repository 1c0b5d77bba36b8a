"""The names under which a file imports things, so that `from os import system as run` hides nothing."""

import re
from collections.abc import Iterator, Sequence

from review_lsp.core.rules.memo import remembered

Aliases = frozenset[tuple[str, str]]  # a name, and the dotted name that it stands for

_HEAD = 80  # lines in which imports are looked for, besides those of the code in question
_MODULES = (
    r"os|subprocess|asyncio|builtins|pickle|marshal|dill|yaml|ssl|requests|httpx|pytest|unittest|i?pdb|hashlib"
    r"|contextlib|child_process|vm|crypto|exec|md5|sha1"
)
_NAMES = r"(?P<names>[\w\s,:]{1,400})"
_FROM = rf"""["'](?:node:)?(?P<module>{_MODULES})["']"""
_IMPORTS = {
    "python": (
        rf"import (?P<module>{_MODULES}) as (?P<alias>\w+)",
        rf"from (?P<module>{_MODULES}) import (?:\(\s*)?(?P<names>\w[\w ,]*(?:,\s+\w[\w ]*)*)",
    ),
    "js": (
        rf"import (?:\* as )?(?P<alias>\w+) from {_FROM}",
        rf"import \{{{_NAMES}\}} from {_FROM}",
        rf" (?P<alias>\w+) = require\({_FROM}\)(?!\.)",
        rf"\{{{_NAMES}\}} = (?:require|await import)\({_FROM}\)",
        r" (?P<alias>\w+) = (?:util\.)?promisify\((?:\w+\.)?(?P<module>exec)\)",
    ),
    "go": (r'\s(?P<alias>\w+) "(?:os|crypto)/(?P<module>exec|md5|sha1)"',),
}
_MENTION = re.compile(rb"import|require\(|promisify")


def aliases_in(language: str, lines: Sequence[bytes]) -> Aliases:
    return aliases_of(language, b"".join(lines[:_HEAD])) if language in _IMPORTS else frozenset()


@remembered
def aliases_of(language: str, text: bytes) -> Aliases:
    if language not in _IMPORTS or not _MENTION.search(text):
        return frozenset()
    return frozenset(_aliases(language, text[:20_000].decode(errors="replace")))


def _aliases(language: str, text: str) -> Iterator[tuple[str, str]]:
    for regex in _IMPORTS[language]:
        for found in re.finditer(regex, text):
            if "alias" in found.re.groupindex:
                yield found["alias"], found["module"]
                continue
            for item in found["names"].split(","):
                if words := re.findall(r"\w+", item):
                    yield words[-1], f"{found['module']}.{words[0]}"
