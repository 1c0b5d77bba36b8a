"""Checking that all that a review needs is in place."""

import re
import subprocess
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from review_lsp.agents import discovery
from review_lsp.core.errors import NotARepository, ReviewError
from review_lsp.core.language import _
from review_lsp.core.settings.config import Config, combine
from review_lsp.git.repository import git_version
from review_lsp.review.opening import open_review
from review_lsp.review.state.settings import user_config_file, user_settings
from review_lsp.system.programs import find_program, find_vscode

OLDEST_GIT = (2, 38)
OLDEST_NEOVIM = (0, 11)


class Diagnosis(Struct, frozen=True):
    subject: str
    state: Literal["ok", "note", "fault"]  # a note is about something optional
    detail: str


def diagnose(folder: str) -> Iterator[Diagnosis]:
    yield _git()
    config = Config()
    try:
        config = combine(user_settings(), {}, {})
        yield Diagnosis(_("configuration"), "ok", user_config_file())
        yield from _repository(folder)
    except ReviewError as error:
        yield Diagnosis(_("configuration"), "fault", str(error))
    yield from _editors()
    yield from _agents(config)
    yield _optional("gh", _("Install GitHub's `gh` to review pull requests."))
    yield _optional("bwrap", _("On Linux, install bubblewrap so that AI reviewers see your checkout read-only."))


def _git() -> Diagnosis:
    try:
        version = git_version()
    except ReviewError as error:
        return Diagnosis("git", "fault", str(error))
    if _numbers(version) < OLDEST_GIT:
        return Diagnosis("git", "fault", _too_old(version, OLDEST_GIT))
    return Diagnosis("git", "ok", version)


def _repository(folder: str) -> Iterator[Diagnosis]:
    try:
        review = open_review(folder)
        review.store.verify()
        yield Diagnosis(_("store"), "ok", review.store.file)
        review.repository_settings()
        yield Diagnosis(_("scope"), "ok", f"{review.scope} ({review.sides.base.commit[:12]})")
    except ReviewError as error:
        yield Diagnosis(_("repository"), "note" if isinstance(error, NotARepository) else "fault", str(error))


def _editors() -> Iterator[Diagnosis]:
    if not find_program("review-lsp"):
        yield Diagnosis("PATH", "note", _("Editors will not find `review-lsp`: add its folder to PATH."))
    yield diagnose_neovim()
    if vscode := find_vscode():
        detail = _("{program}. `review-lsp setup vscode` installs the extension.").format(program=vscode)
        yield Diagnosis("VS Code", "ok", detail)
    if helix := find_program("hx") or find_program("helix"):
        detail = _("{program}. {page} says how to set it up.").format(program=helix, page="docs/other-editors.md")
        yield Diagnosis("Helix", "ok", detail)


def diagnose_neovim() -> Diagnosis:
    if not (neovim := find_program("nvim")):
        return Diagnosis("Neovim", "note", _("Not found. With Neovim 0.11 or newer, run `review-lsp setup nvim`."))
    if _numbers(version := _first_line(neovim, "--version")) < OLDEST_NEOVIM:
        return Diagnosis("Neovim", "note", _too_old(version, OLDEST_NEOVIM))
    detail = _("{version}. `review-lsp setup nvim` installs the plugin.").format(version=version)
    return Diagnosis("Neovim", "ok", detail)


def _agents(config: Config) -> Iterator[Diagnosis]:
    """Agents are only looked for: starting one may cost money."""
    installed = {agent.name: agent for agent in discovery.installed(config.agents)}
    for name, agent in installed.items():
        yield Diagnosis(name, "ok", agent.config.command[0])
    wanted = {*config.agents, *filter(None, [config.agent])} - installed.keys()
    for missing in sorted(wanted) or [""] * (not installed):
        try:
            discovery.choose(missing or None, config.agents)
        except ReviewError as error:
            yield Diagnosis(missing or "agents", "fault" if missing else "note", str(error))


def _optional(program: str, advice: str) -> Diagnosis:
    found = find_program(program)
    return Diagnosis(program, "ok", found) if found else Diagnosis(program, "note", advice)


def _first_line(*command: str) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    return done.stdout.partition("\n")[0]


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def _too_old(version: str, oldest: tuple[int, int]) -> str:
    return _("{version} is too old. Install {oldest} or newer.").format(version=version, oldest="{}.{}".format(*oldest))
