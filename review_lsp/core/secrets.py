"""Credentials in text, and how to hide them.

Patterns start with a literal, and are compiled only once a telling one has been seen, so ordinary text costs a few
plain searches. A secret never includes a quote, a backslash or a line end: masked JSON is still JSON.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Literal, NamedTuple

MASK = b"********"

Kind = Literal[
    "token",  # in a vendor's own format
    "key",  # a private key
    "named",  # a value that its place calls a credential
    "doubtful",  # the same, but it may be mere words
    "fragment",  # a line that may come from the middle of a key: worth hiding, but not worth a finding
]


class Secret(NamedTuple):
    start: int
    end: int
    kind: Kind


# What each format starts with, and the rest of it. The group is the part to hide.
_TOKENS = {
    "AKIA": r"([A-Z0-9]{16})\b",  # AWS
    "ASIA": r"((?=[A-Z]{0,15}\d)[A-Z0-9]{16})\b",
    "AIza": r"([\w-]{35,})",  # Google
    "GOCSPX-": r"([\w-]{24,})",
    "gh": r"[pousr]_([A-Za-z0-9]{30,})",  # GitHub
    "github_pat_": r"(\w{40,})",
    "glpat-": r"([\w-]{20,})",  # GitLab
    "xox": r"[abeprs]-(\d[A-Za-z0-9-]{9,})",  # Slack
    "hooks.slack.com/": r"services/T\w{1,20}/B\w{1,20}/(\w{20,})",
    "sk-": r"(?:ant-|proj-)?((?<!sk-)[\w-]{20,}|(?=[\w-]{0,40}[A-Z])[\w-]{32,}|[a-z0-9]{32,})",  # Anthropic, OpenAI
    "sk_": r"(?:live|test)_([A-Za-z0-9]{16,})",  # Stripe
    "rk_live_": r"([A-Za-z0-9]{16,})",
    "whsec_": r"([A-Za-z0-9+/]{24,})",
    "npm_": r"([A-Za-z0-9]{36})\b",
    "pypi-AgE": r"([\w-]{40,})",
    "hf_": r"([A-Za-z0-9]{34})\b",  # Hugging Face
    "SG.": r"([\w-]{22}\.[\w-]{43})",  # SendGrid
    "AGE-SECRET-KEY-1": r"([A-Z0-9]{50,})",
    "eyJ": r"[\w-]{10,2000}+\.eyJ[\w-]{10,8000}+\.([\w-]{20,})",  # a JSON web token's signature
}

# A line's end and the next one's indentation, also as a diff or JSON has them.
_BREAK = r"(?:\r?\n[+-]?|(?:\\r)?\\n|\",\s{0,40}\")[ \t]{0,40}"
_WRAPPER = r"(?:\[\]byte|string::from|secretstr|buffer\.from)\(|field\((?:default=)?"
_ASSIGNED = (
    r"(?:(?:_?key(?:_base)?)?(?:\\?[\"'`]\]?)?(?:: ?&?(?:'static )?(?:(?:secret)?str(?:ing)?|\[u8\])| string)?"
    rf"(?:[ \t]{{0,40}}(?::=|=>|[:=])[ \t]{{0,40}}(?:{_WRAPPER}|\(?{_BREAK}(?=[br]?\\?[\"'`]))?"
    # The default of an environment variable.
    r"|\)? (?:\|\||\?\?|or) (?=\\?[\"'`])|\)\.unwrap_or(?:_else)?\((?:\|_\| )?(?=\\?\")"
    r"|(?: |(?<=setpassword)\(|(?<=set_password)\(|(?<=[\"']), ?)(?=\\?[\"'])|>(?=[^<\s]{6,500}+</))"
    r"(?:[br]?(?:(?:\\?[\"']){3}|\\?[\"'`])([^\s\"'`\\\x1b]{6,500}+)\\?[\"'`](?!\w)"
    r"|([\w+/=@!#%^*~-]{6,500}+)(?=[ \t]*(?:$|[\r\"'\\\x1b]| #|</)))"
    # In a connection string, a query, a properties file or a shell's default, no space stands around the sign.
    r"|(?:_?key)?(?:=|:-)([\w+/=@!#%^*~.$-]{6,500}+)(?=[&; ]\w[\w ]{0,30}=|[;}]?(?:$|[\r\"'\\\x1b])))"
)
_KINDS_OF_KEY = "|".join(
    f"(?<={word}.key)|(?<={word}key)"
    for word in ("api", "access", "account", "private", "signing", "encryption", "jwt", "hmac", "master")
)
_SECRET_NAME = rf"[\w.-]{{0,60}}?(?:password|passwd|secret|token|key(?:{_KINDS_OF_KEY}|(?<=secret_key)))"
# In lower case: a literal that must be there, the whole pattern, and the shortest value that counts.
_NAMED = {
    "pass": (rf"pass(?:word|wd|phrase|(?<=_pass)){_ASSIGNED}", 6),
    "pwd": (f"pwd{_ASSIGNED}", 8),
    "secret": (f"secret{_ASSIGNED}", 8),
    "token": (f"token{_ASSIGNED}", 16),
    "key": (rf"key(?:{_KINDS_OF_KEY}){_ASSIGNED}", 16),
    "env ": (
        rf"env (?<! env ){_SECRET_NAME} ([^\s\"'`\\=\x1b]{{6,500}}+)(?![ \t=])",
        6,
    ),  # a Dockerfile
    "- name: ": (  # Kubernetes
        rf"- name: \\?[\"']?{_SECRET_NAME}\\?[\"']?{_BREAK}value: \\?[\"']?([^\s\"'`\\\x1b]{{6,500}}+)(?! \w)",
        6,
    ),
    "${": (rf"\$\{{{_SECRET_NAME}:(?![-?+=])([\w+/=@!#%^*~.-]{{6,500}}+)\}}", 6),  # Spring's default
    "identified ": (r"identified (?:with \w+ )?by \\?[\"']([^\s\"'`\\\x1b]{6,500}+)\\?[\"']", 6),
    "bearer ": (r"bearer ([\w.~+/=-]{20,})", 20),
    "authorization": (r"""authorization[\\"']{0,2}[:,] ?[\\"']{0,2}(?:basic|token) ([\w+/=-]{12,})""", 12),
    "://": (r"://[^\s\"'`\\/:@]{0,100}+:([^\s\"'`\\/@\x1b]{6,200}+)@\w", 6),
    "@tcp(": (r":([^\s\"'`\\:@\x1b]{6,200}+)@tcp\(", 6),  # Go's MySQL driver
}
_TEMPLATE = r"\*\*\*|\.\.\.|://|^[$%<{\[(/~.-]|^[),+].*[(+]$|\$[{(]|\{\w*\}|\{\{|%[s(]|[^\0-\x7f]|^[^A-Za-z]*$"
_PLACEHOLDER = r"(?i)example|placeholder|change.?(?:me|this)|your[_-]|dummy|fake|redacted|xxxx"
_MIXED = r"(?=.*[a-z])(?=.*[A-Z]).*\d.*[A-Za-z]"  # unlike `newPassword2`
_ADDRESS = r"#[a-z][A-Za-z_-]*|\w*\[[\w-]+=.*|[a-z]+(?:/[a-z0-9_-]+){3,}"  # a selector, or a path in a vault
# `reset_password`, `auth.v2.Token` and `X-Api-Key` name things; they are not the things.
_WORDS = r"[_:@-]*+(?:(?:[A-Z]?[a-z]++|[A-Z]++|(?<=\b[vV])\d|(?<=_[vV])\d)[_.:/-]*+)++"

_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_RUNS = bytes(ord("x") if byte in _BASE64 else ord(" ") for byte in range(256))
_KEY_BLOCK = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?s:(?:(?!-----).){0,200}?[A-Za-z0-9+/]{8}.{0,16000}?)(?:(?=-----)|\Z)"
)
# An escape, a colour and a diff's plus sign are no part of a line.
_KEY_LINE = r"\\u....|\\.|\x1b\[[\d;]*m|^\+|([A-Za-z0-9+/]++=*)"
_KEY_START = r"\+?(?:MII...IBA(?:AK|DAN)|MIGHAgEAMB|MHcCAQEE|MC4CAQAw|b3BlbnNzaC1rZXktdjE)"  # DER and OpenSSH headers
_HEX = r"\+?(?:0x)?[0-9A-Fa-f]{60}"
_FRAGMENT = (
    r"(?:(?<![^\s\"'])|(?<=(?<!\w)-))[A-Za-z0-9+/]{64,71}+(?![^\s\"'\\\x1b])"
    r"(?:(?:\r?\n[ \t-]{0,40}|\",\s{0,40}\")[A-Za-z0-9+/]{2,70}+(?:=+|(?<=\S{20}))(?=$|[\r\"]))*"
)


def mask(text: str) -> str:
    """`text` with detected secrets hidden, line for line."""
    data = text.encode(errors="surrogatepass")
    secrets = find(data)
    if not secrets:
        return text
    kept = zip([0, *(secret.end for secret in secrets)], [*(secret.start for secret in secrets), None], strict=True)
    return MASK.join(data[start:end] for start, end in kept).decode(errors="surrogatepass")


def suspects(blocks: Sequence[bytes]) -> set[bytes]:
    """Those of `blocks` that may hold a secret. One search of them all is far quicker than one of each."""
    ends = list(accumulate(len(block) + 1 for block in blocks))
    spans = ((bisect_right(ends, one.start), bisect_right(ends, one.end)) for one in find(b"\n".join(blocks)))
    return {block for first, last in spans for block in blocks[first : last + 1]}


def find(data: bytes) -> list[Secret]:
    """The secrets in `data`, in order and apart."""
    secrets: list[Secret] = []
    for secret in sorted([*_tokens(data), *_keys(data), *_named(data)], key=lambda found: found.start):
        if not secrets or secret.start >= secrets[-1].end:
            secrets.append(secret)
            continue
        last = secrets[-1]
        kind = last.kind if last.kind in ("token", "key") or secret.kind == "fragment" else secret.kind
        secrets[-1] = Secret(last.start, max(last.end, secret.end), kind)
    return secrets


@cache
def _compiled(pattern: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode(), re.MULTILINE)


@cache
def _token(start: str) -> re.Pattern[bytes]:
    # Looking back from after the literal keeps the literal first, which is what makes the search fast.
    literal = re.escape(start)
    return _compiled(rf"{literal}(?:(?<![A-Za-z0-9]{literal})|(?<=\\[nt]{literal})|(?<=\dm{literal})){_TOKENS[start]}")


def _tokens(data: bytes) -> Iterator[Secret]:
    text = data.decode("latin-1")  # `in` is several times quicker on short strings than on short bytes
    for start in [start for start in _TOKENS if start in text]:
        for found in _token(start).finditer(data):
            if found[1].strip(b"xX-_"):
                # Web tokens soon expire, and tests are full of them.
                yield Secret(*found.span(1), "named" if start == "eyJ" else "token")


def _named(data: bytes) -> Iterator[Secret]:
    lower = data.lower()
    text = lower.decode("latin-1")
    for start in [start for start in _NAMED if start in text]:
        pattern, shortest = _NAMED[start]
        for found in _compiled(pattern).finditer(lower):
            begin, end = found.span(found.lastindex or 0)
            if end - begin >= shortest and (
                kind := _judge(data[found.start() : begin], data[begin:end], found.lastindex == 1)
            ):
                yield Secret(begin, end, kind)


def _judge(before: bytes, value: bytes, delimited: bool) -> Kind | None:
    """What a value is, given the text from its name on, and whether it is in quotes or a URL."""
    capitals = before[:3].isupper()
    if _compiled(_TEMPLATE).search(value) and not (_is_random(value) and not value.translate(None, _BASE64)):
        return None
    if (len(value) < 40 and _compiled(_PLACEHOLDER).search(value)) or _compiled(_ADDRESS).fullmatch(value):
        return None
    if before.strip(b" \\\"'").endswith(b",") and not capitals and not _compiled(_MIXED).match(value):
        return None  # a list of fields, where capitals would be a variable's name and its default
    if _is_random(value):
        return "named"
    if not delimited and not (capitals and before.endswith(b"=") and b" " not in before):
        # Outside a .env file, it may be a variable: `token = utf8_token`.
        return "named" if _compiled(r"^(?!.*_).*(?:\d.*[\d!@#]|[!@#].*\d)").search(value) else None
    if not _compiled(_WORDS).fullmatch(value):
        return "named" if len(value) >= 8 or _compiled(r"\d").search(value) else None
    return "doubtful" if _compiled(r"[a-z]{10,}|[a-z]+(?:-[a-z]+){2,}").fullmatch(value) else None


def _is_random(value: bytes) -> bool:
    """Whether it switches between capitals, small letters and digits more often than words do."""
    return len(value) >= 16 and len(_compiled(r"[A-Z]?[a-z]+|[A-Z]+|\d+").findall(value)) * 3 >= len(value)


def _keys(data: bytes) -> Iterator[Secret]:
    if data.find(b"PRIVATE KEY") >= 0:
        for block in _compiled(_KEY_BLOCK).finditer(data):
            yield from _key_lines(data, block, "key")
    # A hunk that replaces a key holds its lines without the header above them.
    runs = data.translate(_RUNS)
    start = runs.find(b"x" * 64)
    while start >= 0:
        found = _compiled(_FRAGMENT).match(data, start)
        is_key = _compiled(_KEY_START).match(data, start) is not None
        if found and (is_key or (_is_random(found[0][:64]) and not _compiled(_HEX).match(found[0]))):
            yield from _key_lines(data, found, "key" if is_key else "fragment")
        gap = runs.find(b" ", found.end() if found else start)
        start = runs.find(b"x" * 64, gap) if gap >= 0 else -1


def _key_lines(data: bytes, block: re.Match[bytes], kind: Kind) -> Iterator[Secret]:
    """The runs of base64 in `block`, from a key's first line to its last: code around them stays readable."""
    inside = False
    for run in _compiled(_KEY_LINE).finditer(data, *block.span()):
        if line := run[1]:
            full = len(line) >= 40 or _is_random(line) or line.startswith((b"MI", b"MH", b"MC", b"b3Bl"))
            if full or (inside and len(line) % 4 == 0 and not line.isdigit()):
                yield Secret(*run.span(1), kind)
            inside = full or (inside and line.isdigit())  # a line's number may stand between
