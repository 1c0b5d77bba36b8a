"""The pattern files, and the cheap look at a text that tells which patterns are worth trying on it."""

import os
import re
from collections.abc import Iterable
from functools import cache, lru_cache

import msgspec
from msgspec import structs

from review_lsp.core.rules.catalogue import RULES
from review_lsp.core.rules.files import ASIDE
from review_lsp.core.rules.rule import Pattern, PatternFile, Rule

FOLDER = os.path.join(os.path.dirname(__file__), "patterns")

_WORDS = bytes(ord(chr(byte).lower()) if byte < 128 and chr(byte).isalnum() else 32 for byte in range(256))
_TERM = re.compile(r"<([A-Z_]+)>")


class Syntax(msgspec.Struct):
    terms: dict[str, str]  # those that every pattern may use
    roles: dict[str, dict[str, str]]  # for each grammar and role, the kinds of node


def _read(name: str) -> bytes:
    with open(os.path.join(FOLDER, f"{name}.toml"), "rb") as file:
        return file.read()


@cache
def syntax() -> Syntax:
    return msgspec.toml.decode(_read("syntax"), type=Syntax)


@cache
def pattern_file(rule: str) -> PatternFile:
    if not os.path.exists(os.path.join(FOLDER, f"{rule}.toml")):
        return PatternFile(())  # the rule is written in Python
    file = msgspec.toml.decode(_read(rule), type=PatternFile)
    terms = syntax().terms | file.terms

    def spelled(regex: str) -> str:
        """A line break in a regex is layout, with the indentation after it."""
        return _TERM.sub(lambda term: f"(?:{spelled(terms[term[1]])})", re.sub(r"(?:\A|\n) *", "", regex))

    patterns = [
        structs.replace(
            pattern,
            text=spelled(pattern.text),
            code=spelled(pattern.code),
            hint=spelled(pattern.hint),
            outside={role: spelled(regex) for role, regex in pattern.outside.items()},
        )
        for pattern in file.pattern
    ]
    return structs.replace(file, terms={name: spelled(term) for name, term in terms.items()}, pattern=tuple(patterns))


def words_in(text: bytes) -> list[bytes]:
    return text.translate(_WORDS).split()


class Index:
    """Patterns, by the words that call for them."""

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self._position = {pattern: position for position, pattern in enumerate(patterns)}
        self._by_word: dict[bytes, list[Pattern]] = {}
        self._by_sign: list[tuple[bytes, Pattern]] = []
        for pattern in self._position:
            for word in pattern.words.encode("latin-1").split() or [b""]:
                if word.isalnum():
                    self._by_word.setdefault(word, []).append(pattern)
                else:
                    self._by_sign.append((word, pattern))
        self._words = frozenset(self._by_word)

    def called_for(self, text: bytes, aliases: Iterable[tuple[str, str]] = ()) -> list[Pattern]:
        if not (self._position and text):
            return []
        words = words_in(text)
        for alias, target in aliases:
            if alias.encode() in text:
                words += words_in(target.encode())
        called = {pattern for sign, pattern in self._by_sign if text.find(sign) >= 0}
        for word in self._words.intersection(words):
            called.update(self._by_word[word])
        fitting = [pattern for pattern in called if not pattern.hint or compiled(pattern.hint).search(text)]
        return sorted(fitting, key=self._position.__getitem__)


class Patterns:
    """The patterns for one kind of file."""

    def __init__(self, kinds: frozenset[str]) -> None:
        # In a program, every literal has quotes.
        self.program = not kinds.isdisjoint(("source", "minified")) and kinds.isdisjoint(("shell", "sql"))
        self.aside = not kinds.isdisjoint(ASIDE)
        self.rule_of: dict[Pattern, Rule] = {}
        for rule in RULES.values():
            if self.aside and rule.in_tests == "off":
                continue
            for pattern in pattern_file(rule.id).pattern:
                wanted, _, barred = pattern.files.partition("!")
                if not kinds.isdisjoint(wanted.split()) and kinds.isdisjoint(barred.split()):
                    self.rule_of[pattern] = rule


@cache
def text_index(patterns: Patterns, additions: bool) -> Index:
    return Index(each for each, rule in patterns.rule_of.items() if each.text and (additions or rule.on != "added"))


@lru_cache(maxsize=1024)
def code_index(patterns: Patterns, rules: frozenset[Rule], near: bool | None = None) -> Index:
    """With `near`, only those that have it so."""
    chosen = (each for each, rule in patterns.rule_of.items() if each.code and rule in rules)
    return Index(each for each in chosen if near in (None, each.near))


@cache
def patterns_for(kinds: frozenset[str]) -> Patterns:
    return Patterns(kinds)


@cache
def compiled(regex: str) -> re.Pattern[bytes]:
    return re.compile(regex.encode(), re.MULTILINE)


@cache
def compiled_code(regex: str) -> re.Pattern[str]:
    return re.compile(regex, re.DOTALL)
