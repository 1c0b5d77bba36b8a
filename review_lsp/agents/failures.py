"""Why an agent did not finish, in words that a person can act on."""

import re

from review_lsp.agents.discovery import KNOWN, Agent
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.core.secrets import mask

_LOGIN = re.compile(r"\b401\b|unauthori[sz]ed|authenticat|api[ _-]?key|\blog ?in\b|credential", re.IGNORECASE)
_LIMIT = re.compile(r"\b429\b|rate[ _-]?limit|too many requests|quota|overloaded", re.IGNORECASE)
_AUTH_REQUIRED, _QUOTA_EXCEEDED = -32000, -32003


class AgentFailed(ReviewError):
    """The agent answered with an error."""


class AgentLost(AgentFailed):
    """The agent exited or stopped responding, so the result of the request is unknown."""


class Cancelled(AgentLost):
    """The person cancelled, and the agent was ended before it answered."""


def refusal(agent: Agent, code: int, said: str) -> AgentFailed:
    """Agents use different error codes, so the message is examined too."""
    names = {"agent": agent.name, "said": gist(said)}
    if code in (429, _QUOTA_EXCEEDED) or _LIMIT.search(said):
        return AgentFailed(
            _("{agent} reached a usage limit ({said}).").format(**names),
            hint=_("Try again later, or with another agent or model."),
        )
    if code in (401, _AUTH_REQUIRED) or _LOGIN.search(said):
        return AgentFailed(_("{agent} is not logged in ({said}).").format(**names), hint=_login_hint(agent))
    return AgentFailed(_("{agent} failed ({said}).").format(**names), hint=_terminal_hint(agent))


def is_usage_limit_message(reply: str) -> bool:
    """At a usage limit, Codex ends the turn normally and gives the error as its last message."""
    return len(reply) < 400 and bool(re.match(r"\s*(exceeded retry limit.*429|You.ve hit your usage limit)", reply))


def unreadable(agent: Agent, cause: str) -> AgentLost:
    message = _("The agent's reply could not be read: {cause}.").format(cause=cause)
    return AgentLost(message, hint=_terminal_hint(agent))


def process_ended(agent: Agent, stderr: str) -> AgentLost:
    if not stderr:
        return AgentLost(_("{agent} stopped without any output.").format(agent=agent.name), hint=_terminal_hint(agent))
    said = " ".join(stderr.splitlines()[-3:])
    return AgentLost(
        _("{agent} stopped ({said}).").format(agent=agent.name, said=gist(said)),
        hint=_login_hint(agent) if _LOGIN.search(said) else _terminal_hint(agent),
    )


def timed_out(agent: Agent, seconds: float) -> AgentLost:
    return AgentLost(
        _("{agent} said nothing for {seconds:.0f} seconds and was stopped.").format(agent=agent.name, seconds=seconds),
        hint=_("Check its login and network, or raise `silence_limit` under [agents.{agent}].").format(
            agent=agent.name
        ),
    )


def gist(said: str) -> str:
    """What an agent said, as one short line. It is masked, because it may hold the API key that was refused."""
    return "".join(filter(str.isprintable, " ".join(mask(said).split())))[:300]


def _login_hint(agent: Agent) -> str:
    if agent.family:
        return _("Log in by running `{command}` in a terminal.").format(command=KNOWN[agent.family].login)
    return _("Log in by running the agent in a terminal.")


def _terminal_hint(agent: Agent) -> str:
    return _("Run {agent} in a terminal to see whether it works there.").format(agent=agent.name)
