"""Finds the installed agents: the known ones on PATH, and those in the user's configuration."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from review_lsp.core.errors import BadInput, ReviewError
from review_lsp.core.language import _
from review_lsp.core.settings.agent_config import AgentConfig
from review_lsp.system.programs import find_program


class Known(NamedTuple):
    command: tuple[str, ...]
    package: str  # on npm
    login: str  # what a person runs to log in


KNOWN = {
    "claude": Known(("claude-agent-acp",), "@agentclientprotocol/claude-agent-acp", "claude /login"),
    "codex": Known(("codex-acp",), "@agentclientprotocol/codex-acp", "codex login"),
    "gemini": Known(("gemini", "--acp"), "@google/gemini-cli", "gemini"),
    "opencode": Known(("opencode", "acp"), "opencode-ai", "opencode auth login"),
}


class Agent(Struct, frozen=True):
    name: str
    config: AgentConfig  # its command starts with an absolute path

    @property
    def family(self) -> str | None:
        """Which of the known agents this is, whatever the user calls it."""
        program = os.path.splitext(os.path.basename(self.config.command[0]))[0]
        by_program = (name for name, known in KNOWN.items() if known.command[0] == program)
        return next(by_program, self.name if self.name in KNOWN else None)


def installed(configured: Mapping[str, AgentConfig]) -> list[Agent]:
    """The agents whose program exists, the user's own first."""
    return [agent for name in {**configured, **KNOWN} if (agent := _locate(name, configured))]


def choose(
    name: str | None, configured: Mapping[str, AgentConfig], *, model: str | None = None, effort: str | None = None
) -> Agent:
    """The agent of that name or, with none given, the first that is installed."""
    agent = _locate(name, configured) if name else next(iter(installed(configured)), None)
    if agent is None:
        raise _missing(name, configured)
    config = replace(agent.config, model=model or agent.config.model, effort=effort or agent.config.effort)
    return Agent(agent.name, config)


def _command(name: str, configured: Mapping[str, AgentConfig]) -> tuple[str, ...]:
    return configured.get(name, AgentConfig()).command or (KNOWN[name].command if name in KNOWN else ())


def _locate(name: str, configured: Mapping[str, AgentConfig]) -> Agent | None:
    command = _command(name, configured)
    program = find_program(os.path.expanduser(command[0])) if command else None
    if program is None:
        return None
    return Agent(name, replace(configured.get(name, AgentConfig()), command=(program, *command[1:])))


def _missing(name: str | None, configured: Mapping[str, AgentConfig]) -> ReviewError:
    if not name:
        return ReviewError(
            _("No coding agent that speaks ACP is installed."),
            hint=_("Install one of {programs}, or paste the prompt from `review-lsp submit --print`.").format(
                programs=", ".join(known.command[0] for known in KNOWN.values())
            ),
        )
    if name not in configured and name not in KNOWN:
        return BadInput(
            _("There is no agent called {name}.").format(name=name),
            hint=_("Choose one of {names}, or add it to your configuration.").format(
                names=", ".join({**configured, **KNOWN})
            ),
        )
    command = _command(name, configured)
    if not command:
        return BadInput(
            _("The agent {name} has no command.").format(name=name),
            hint=_("Set `command` under [agents.{name}] in your configuration.").format(name=name),
        )
    if name in KNOWN and command == KNOWN[name].command:
        hint = _("Install it with `npm install -g {package}`.").format(package=KNOWN[name].package)
    else:
        hint = _("Check `command` under [agents.{name}] in your configuration.").format(name=name)
    return ReviewError(_("{program} was not found.").format(program=command[0]), hint=hint)
