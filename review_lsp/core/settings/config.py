"""The settings, and which of them a repository may make."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct, field, structs

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, first_known
from review_lsp.core.nesting import read_toml
from review_lsp.core.remarks.commands import CommandConfig
from review_lsp.core.settings import check_config
from review_lsp.core.settings.agent_config import AgentConfig
from review_lsp.core.settings.check_config import CheckConfig

REPOSITORY_FILE = ".review-lsp/config.toml"
_SLIP = 2  # letters


class RulesConfig(Struct, frozen=True, forbid_unknown_fields=True):
    off: tuple[str, ...] = ()  # rule ids
    ignore: dict[str, tuple[str, ...]] = {}  # a rule's id, or "*", and the globs where it is off


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    language: str | None = None
    trunk: str = ""
    preview: str | None = None
    agent: str | None = None
    review_mode: bool = True
    agents: dict[str, AgentConfig] = {}
    rules: RulesConfig = field(default_factory=RulesConfig)
    check: CheckConfig = field(default_factory=CheckConfig)
    verify: dict[str, CommandConfig] = {}

    def __post_init__(self) -> None:
        if self.language and not first_known([self.language]):
            raise ValueError(_("`language` must be en or zh-CN, not “{value}”").format(value=self.language))


# The repository is under review, so it may not choose what runs, nor where the review starts.
FROM_REPOSITORY = frozenset({"preview", "rules", "check", "verify"})


def parse_config(data: bytes, source: str) -> dict[str, Any]:
    """The file's settings, checked."""
    try:
        settings = read_toml(data.decode("utf-8-sig"))
    except ValueError as error:
        raise _malformed(source, error) from None
    _check_rules(to_config(settings, source).rules, data, source)
    return settings


def _check_rules(rules: RulesConfig, data: bytes, source: str) -> None:
    """A misspelt switch would be ignored without a word."""
    if not rules.off and not rules.ignore:
        return
    from review_lsp.core import globs
    from review_lsp.core.rules import RULE_IDS

    def mistake(word: str, cause: str, hint: str) -> ReviewError:
        at = re.search(rb"""(?m)^[^#\n]*?(?<![\w-])%b["' =]""" % re.escape(word.encode()), data)
        line = data.count(b"\n", 0, at.end() if at else 0) + 1
        return ReviewError(_("{source}, line {line}: {cause}").format(source=source, line=line, cause=cause), hint=hint)

    for name in sorted({*rules.off, *rules.ignore} - RULE_IDS - {"*"}):
        from rapidfuzz.distance import Levenshtein

        # Any other name may be that of a repository's own rule, and the user's file serves every repository.
        if any(Levenshtein.distance(name, each) <= _SLIP for each in RULE_IDS):
            hint = _("The rules are: {names}.").format(names=", ".join(sorted(RULE_IDS)))
            raise mistake(name, _("There is no rule {name}.").format(name=name), hint)
    for glob in (glob for listed in rules.ignore.values() for glob in listed):
        try:
            globs.validate([glob])
        except ReviewError as error:
            raise mistake(glob, error.message, error.hint) from None


def to_config(settings: Mapping[str, Any], source: str) -> Config:
    try:
        return msgspec.convert(settings, Config)
    except msgspec.ValidationError as error:
        raise _malformed(source, error) from None


def overlay(settings: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(settings)
    for name, value in over.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(name), dict)
        merged[name] = overlay(merged[name], value) if both_tables else value
    return merged


def combine(user: Mapping[str, Any], repository: Mapping[str, Any], editor: Mapping[str, Any]) -> Config:
    """Later sources win, but the repository only where it may."""
    allowed = {name: value for name, value in repository.items() if name in FROM_REPOSITORY - {"check"}}
    config = to_config(overlay(user, allowed), REPOSITORY_FILE)
    if "check" in repository:
        suggested = to_config(repository, REPOSITORY_FILE).check
        config = structs.replace(config, check=check_config.from_repository(config.check, suggested))
    return to_config(overlay(msgspec.to_builtins(config), editor), _("the editor's settings")) if editor else config


def _malformed(source: str, error: Exception) -> ReviewError:
    return ReviewError(
        _("There is a mistake in {source}: {cause}.").format(source=source, cause=str(error).replace("$.", "")),
        hint=_("Correct it; docs/configuration.md lists the settings."),
    )
