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
    """The agent died or fell silent, so nobody knows what became of the request."""


class Cancelled(AgentLost):
    """The person cancelled, and the agent was ended before it answered."""


def refusal(agent: Agent, code: int, said: str) -> AgentFailed:
    """Agents agree on no error codes, so their words count too."""
    names = {"agent": agent.name, "said": gist(said)}
    if code in (429, _QUOTA_EXCEEDED) or _LIMIT.search(said):
        return AgentFailed(
            _("{agent} reached a usage limit ({said}).").format(**names),
            hint=_("Try again later, or with another agent or model."),
        )
    if code in (401, _AUTH_REQUIRED) or _LOGIN.search(said):
        return AgentFailed(_("{agent} is not logged in ({said}).").format(**names), hint=_login_hint(agent))
    return AgentFailed(_("{agent} failed ({said}).").format(**names), hint=_try_alone(agent))


def is_limit_in_disguise(reply: str) -> bool:
    """Codex ends such a turn as usual, with the error as its last message."""
    return len(reply) < 400 and bool(re.match(r"\s*(exceeded retry limit.*429|You.ve hit your usage limit)", reply))


def unreadable(agent: Agent, cause: str) -> AgentLost:
    message = _("The agent's reply could not be read: {cause}.").format(cause=cause)
    return AgentLost(message, hint=_try_alone(agent))


def death(agent: Agent, last_words: str) -> AgentLost:
    if not last_words:
        return AgentLost(_("{agent} stopped without a word.").format(agent=agent.name), hint=_try_alone(agent))
    said = " ".join(last_words.splitlines()[-3:])
    return AgentLost(
        _("{agent} stopped ({said}).").format(agent=agent.name, said=gist(said)),
        hint=_login_hint(agent) if _LOGIN.search(said) else _try_alone(agent),
    )


def silence(agent: Agent, seconds: float) -> AgentLost:
    return AgentLost(
        _("{agent} said nothing for {seconds:.0f} seconds and was stopped.").format(agent=agent.name, seconds=seconds),
        hint=_("Check its login and network, or raise `silence_limit` under [agents.{agent}].").format(
            agent=agent.name
        ),
    )


def gist(said: str) -> str:
    """One short line of what an agent said, which may hold the key that was refused."""
    return "".join(filter(str.isprintable, " ".join(mask(said).split())))[:300]


def _login_hint(agent: Agent) -> str:
    if agent.family:
        return _("Log in by running `{command}` in a terminal.").format(command=KNOWN[agent.family].login)
    return _("Log in by running the agent in a terminal.")


def _try_alone(agent: Agent) -> str:
    return _("Run {agent} in a terminal to see whether it works there.").format(agent=agent.name)
