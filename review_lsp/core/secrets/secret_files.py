"""Which files hold nothing but credentials and settings, so that none of their values may leave."""

import re
from functools import cache, lru_cache
from typing import Literal

Format = Literal["dotenv", "shell", "ini", "yaml", "json", "netrc", "opaque"]

# Each pattern matches the end of a path in lower case, from a slash on. The first that matches decides.
_NAMES: dict[Format, str] = {
    "shell": r"\.envrc (?:\.[^/]+)?",
    "json": r"""
          (?: (?:[^/]*[._-])? credentials | \.?secrets? | client_secret[^/]* | [^/]*service[_-]?account[^/]*
            | [^/]*-adminsdk-[^/]* | \.env (?:\.[^/]+)? | [^/]+\.env | \.docker/config | \.codex/auth
          ) \.json
        | \.dockercfg | [^/]+\.jwk""",
    "yaml": r"""
          (?: \.?secrets? | \.?credentials | \.env (?:\.[^/]+)? ) \.ya?ml
        | (?:[^/]+\.)? kubeconfig | \.kube/config | \.gem/credentials""",
    "ini": r"\.pypirc | \.?credentials (?:\.ini)? | secrets\.ini | \.my\.cnf | \.s3cfg | \.boto | \.pg_service\.conf",
    "dotenv": r"""
          \.env (?:[._-][^/]+)?                                     # .env, .env.local, .env-prod
        | [^/]+\.env (?:\.(?:local|dev|development|test|staging|prod|production))?  # app.env, app.env.local
        | \.envs/.+ | \.env\.d/.+ | \.flaskenv | \.dev\.vars (?:\.[^/]+)? | \.secrets
        | \.npmrc
        | (?: \.?secrets? | credentials ) \. (?: toml | properties | (?:auto\.)?tfvars )""",
    "netrc": r"[._]netrc | \.authinfo",
    "opaque": r"""
          [^/]* \. (?: pem | key | p8 | ppk | p12 | pfx | jks | keystore | secret )
        | (?:[^/]*[._-])? id_ (?: rsa | dsa | ecdsa | ed25519 ) (?:[_-][^/.]+)?  # but not id_rsa.pub
        | ssh_host_\w+_key
        | \.pgpass | pgpass\.conf | \.git-credentials | \.htpasswd | \.vault-token | \.vault[_-]pass[^/]*""",
}
# A template is written to be published, and its values are what there is to review.
_TEMPLATE = r"[/._-] (?: example | sample | template | dist | schema ) (?: \.env | \.json | \.ya?ml )? $"
_PROGRAM = r"\. (?: py | [cm]?[jt]sx? | go | rs | rb | php | java | md ) $"  # .env.d.ts, id_rsa_test.go
_BACKUP = r"(?: ~ | \.(?: bak | backup | old | orig | save | tmp | \d+ ) )+ $"
# One quick search spares nearly all paths the patterns above.
_HINT = (
    r"env|secret|credential|account|adminsdk|docker|codex|kube|rc\b|\.cnf|s3cfg|boto|pg_?[sp]|\.vars|authinfo"
    r"|\.(?:pem|key|p8|ppk|p12|pfx|jks|jwk|vault|htpasswd)|id_|ssh_host"
)


def is_secret_file(*paths: str) -> bool:
    """Whether the file is one under any of its names."""
    return format_of(*paths) is not None


def format_of(*paths: str) -> Format | None:
    """How the file with these names is written, if it is a secret file."""
    return next(filter(None, map(_format_of, paths)), None)


@lru_cache(maxsize=4096)
def _format_of(path: str) -> Format | None:
    path = "/" + path.lower()
    if not _compiled(_HINT).search(path):
        return None
    path = _compiled(_BACKUP).sub("", path)
    found = next((name for name, pattern in _NAMES.items() if _compiled(f"/(?:{pattern}\n)$").search(path)), None)
    if _compiled(_PROGRAM).search(path) or (found != "opaque" and _compiled(_TEMPLATE).search(path)):
        return None
    return found


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)
