"""Private keys: lines of base64, mostly under a header."""

import re
from collections.abc import Iterator

from review_lsp.core.secrets.secret import Kind, Secret, compiled
from review_lsp.core.secrets.values import BASE64, decoded_text, is_random

_WIDTH = 64  # of a key's lines
_BASE64_AS_X = bytes(ord("x") if byte in BASE64 else ord(" ") for byte in range(256))

_BLOCK = r"""
    -----BEGIN [A-Z\ ]{0,20} PRIVATE\ KEY (?:\ BLOCK)? -----
    (?s: (?:(?!-----).){0,200}? [A-Za-z0-9+/]{8} .{0,16000}? )  # base64 follows soon, or it is only a mention
    (?: (?=-----) | \Z )
"""
_RUN = r"""
      \\u.... | \\.        # an escape in a string,
    | \x1b\[[\d;]*m        # a colour code
    | ^\+                  # and a diff's plus sign are no part of a key
    | ([A-Za-z0-9+/]++=*)
"""
_FIRST_LINE = r"""
    \+? (?: MII...IBA(?:AK|DAN)               # RSA, as PKCS 1 or 8
          | MIGHAgEAMB | MHcCAQEE | MC4CAQAw  # elliptic curves
          | b3BlbnNzaC1rZXktdjE               # OpenSSH
        )
"""
_HEXADECIMAL = r"\+? (?:0x)? [0-9A-Fa-f]{60}"
_LINES = r"""
    (?: (?<![^\s"']) | (?<=(?<!\w)-) )            # after a space, a quote or a diff's minus sign
    [A-Za-z0-9+/]{64,71}+ (?![^\s"'\\\x1b])       # one full line
    (?: (?: \r?\n[ \t-]{0,40} | ",\s{0,40}" )     # further lines, also as a JSON list has them
        [A-Za-z0-9+/]{2,70}+ (?: =+ | (?<=\S{20}) ) (?=$|[\r"])
    )*
"""
_ON_ONE_LINE = r"[A-Za-z0-9+/]++=*"


def find_keys(data: bytes, whole: bool) -> Iterator[Secret]:
    if data.find(b"PRIVATE KEY") >= 0:
        for block in compiled(_BLOCK).finditer(data):
            yield from _key_lines(data, block, "key")
    runs = data.translate(_BASE64_AS_X)
    start = runs.find(b"x" * _WIDTH)
    while start >= 0:
        secrets = _without_header(data, start, whole)
        yield from secrets
        gap = runs.find(b" ", secrets[-1].end if secrets else start)
        start = runs.find(b"x" * _WIDTH, gap) if gap >= 0 else -1


def _without_header(data: bytes, start: int, whole: bool) -> list[Secret]:
    """The key, if any, in the long run of base64 at `start`."""
    first = data[start : start + _WIDTH]
    lines = compiled(_LINES).match(data, start)
    text = decoded_text(first)
    # Kubernetes and kubeconfig files encode a whole key file once more.
    if compiled(_FIRST_LINE).match(first) or (text.startswith(b"-----BEGIN") and b"PRIVATE KEY" in text):
        run = lines or compiled(_ON_ONE_LINE).match(data, start)
        return list(_key_lines(data, run, "key")) if run else []
    # A piece of a file may hold the middle of a key.
    if lines and not whole and not text and is_random(first) and not compiled(_HEXADECIMAL).match(first):
        return list(_key_lines(data, lines, "fragment"))
    return []


def _key_lines(data: bytes, block: re.Match[bytes], kind: Kind) -> Iterator[Secret]:
    """The runs of base64 in `block`, from a key's first line to its last: code around them stays readable."""
    inside = False
    for run in compiled(_RUN).finditer(data, *block.span()):
        if line := run[1]:
            full = len(line) >= 40 or is_random(line) or line.startswith((b"MI", b"MH", b"MC", b"b3Bl"))
            if full or (inside and len(line) % 4 == 0 and not line.isdigit()):
                yield Secret(*run.span(1), kind)
            inside = full or (inside and line.isdigit())  # a line's number may stand between
