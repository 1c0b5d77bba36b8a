"""Tokens in a vendor's own format."""

import re
from collections.abc import Iterator
from functools import cache

from review_lsp.core.secrets.secret import Secret, compiled

# What each format starts with, and the rest of it. The group is the part to hide.
_FORMATS = {
    "AKIA": r"([A-Z0-9]{16})\b",  # AWS: AKIA…
    "ASIA": r"((?=[A-Z]{0,15}\d) [A-Z0-9]{16})\b",  # AWS: ASIA…, with a digit, unlike ASIANDEVELOPMENTBANK
    "AIza": r"([\w-]{35,})",  # Google: AIza…
    "GOCSPX-": r"([\w-]{24,})",  # Google OAuth: GOCSPX-…
    "ya29.": r"([\w.-]{40,})",  # Google OAuth: ya29.…
    "gh": r"[pousr]_ ([A-Za-z0-9]{30,})",  # GitHub: ghp_…
    "github_pat_": r"(\w{40,})",
    "glpat-": r"([\w-]{20,})",  # GitLab
    "xox": r"[abeprs]- (\d[A-Za-z0-9-]{9,})",  # Slack: xoxb-123…
    "hooks.slack.com/": r"services/T\w{1,20}/B\w{1,20}/ (\w{20,})",
    "sk-": r"""
        (?:ant-|proj-)?
        ( (?<!sk-) [\w-]{20,}             # Anthropic and OpenAI: sk-ant-…, sk-proj-…
        | (?=[\w-]{0,40}[A-Z]) [\w-]{32,}  # with a capital, unlike the CSS class sk-fading-circle-…
        | [a-z0-9]{32,}
        )""",
    "sk_": r"(?:live|test)_ ([A-Za-z0-9]{16,})",  # Stripe: sk_live_…
    "rk_live_": r"([A-Za-z0-9]{16,})",
    "whsec_": r"([A-Za-z0-9+/]{24,})",
    "npm_": r"([A-Za-z0-9]{36})\b",
    "pypi-AgE": r"([\w-]{40,})",
    "hf_": r"([A-Za-z0-9]{34})\b",  # Hugging Face
    "SG.": r"([\w-]{22} \. [\w-]{43})",  # SendGrid
    "dop_v1_": r"([0-9a-f]{64})",  # DigitalOcean
    "shpat_": r"([0-9a-f]{32})",  # Shopify
    "hvs.": r"([\w-]{24,})",  # Vault
    "AGE-SECRET-KEY-1": r"([A-Z0-9]{50,})",
    "eyJ": r"[\w-]{10,2000}+ \.eyJ [\w-]{10,8000}+ \. ([\w-]{20,})",  # a JSON web token: its signature
}


def find_tokens(data: bytes) -> Iterator[Secret]:
    text = data.decode("latin-1")  # `in` is several times quicker on short strings than on short bytes
    for start in [start for start in _FORMATS if start in text]:
        for found in _pattern(start).finditer(data):
            if found[1].strip(b"xX-_"):
                # Web tokens soon expire, and tests are full of them.
                yield Secret(*found.span(1), "named" if start == "eyJ" else "token")


@cache
def _pattern(start: str) -> re.Pattern[bytes]:
    # Looking back from after the literal keeps the literal first, which is what makes the search fast.
    literal = re.escape(start)
    return compiled(rf"""{literal}
        (?: (?<![A-Za-z0-9]{literal})  # at the start of a word
          | (?<=\\[nt]{literal})       # after \n in a string
          | (?<=\dm{literal})          # after a terminal's colour code
        )
        {_FORMATS[start]}""")
