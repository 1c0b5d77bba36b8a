"""Values whose name or place says that they are credentials. The patterns run on text in lower case.

They also hold in a diff and inside a JSON string, where a quote is `\\"` and a line end is `\\n`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from review_lsp.core.secrets.secret import Kind, Secret, compiled
from review_lsp.core.secrets.values import is_expression, is_random, judge_literal, judge_unquoted

_QUOTE = r"""\\?["'`]"""
_NEXT_LINE = r"""(?: \r?\n[+-]? | (?:\\r)?\\n | ",\s{0,40}" ) [ \t]{0,40}"""
_PLAIN = r"""[^\s"'`\\\x1b]"""

_AFTER_NAME = rf"""
    (?: _?key (?:_base)? )?                                              # secret_key_base
    (?: {_QUOTE} \]? )?                                                  # config["password"]
    (?: :\ ?&? (?:'static\ )? (?: (?:secret)?str(?:ing)? | \[u8\] )      # password: str
      | \ string                                                         # var password string
    )?
"""
_SIGN = rf"""
      [ \t]{{0,40}} (?: := | => | [:=] ) [ \t]{{0,40}}
      (?: (?: \[\]byte | string::from | secretstr | buffer\.from ) \(    # = String::from("…")
        | field\( (?:default=)?                                          # = Field(default="…")
        | \(? {_NEXT_LINE} (?=[br]?{_QUOTE})                             # the string is on the next line
      )?
    | \)? \ (?: \|\| | \?\? | or ) \ (?={_QUOTE})                        # env.PASSWORD || "…"
    | \)\.unwrap_or (?:_else)? \( (?:\|_\|\ )? (?={_QUOTE})              # var("PASSWORD").unwrap_or("…")
    | \ (?=\\?["'])                                                      # CREATE USER a PASSWORD '…'
    | (?: (?<=setpassword) | (?<=set_password) ) \( (?=\\?["'])          # setPassword("…")
    | (?<=["']) ,\ ? (?=\\?["'])                                         # getenv("PASSWORD", "…")
    | > (?=\S{{6,500}}?</)                                               # <password>…</password>
"""
_QUOTED = r"""
    [br]? (?P<quote> \\?["'`] ) (?: (?P=quote){2} )?
    (?P<quoted> (?: (?!(?P=quote)) (?: [^\s\\\x1b] | \\[^\snrtu] ) ){6,500}+ )
    (?P=quote) (?!\w)
"""
_UNQUOTED = r"""
    (?P<unquoted> (?!["'`]) (?: [^\s"\\\x1b] ){6,500}? )
    (?= (?: [&;] [a-z_\ ]{2,30} = [\w.:/-]*+ )*+ ;?   # …&ssl=true, …;User Id=sa;
        (?: [ \t]*+ (?: $ | [\r"\\\x1b] ) | '[,;)]*+(?:\s|$) | \ +\#
          | </[\w:.-]+>                                      # …</password>
          | \ [a-z_]{2,30} =                          # … dbname=shop
          | \ --?[a-z]                                  # … --verbose
        )
    )
"""
_ASSIGNED = rf"{_AFTER_NAME} (?:{_SIGN}) (?: {_QUOTED} | {_UNQUOTED} )"

# Most keys are no secret, so the word before decides: api_key, apiKey, AccountKey.
_KINDS_OF_KEY = "api access account private signing encryption jwt hmac master app auth license"
_KEY = "key (?:{})".format("|".join(f"(?<={word}.key) | (?<={word}key)" for word in _KINDS_OF_KEY.split()))
_WHOLE_NAME = rf"[\w.-]{{0,60}}? (?: password | passwd | secret (?:_key)? | token | {_KEY} )"


class Place(NamedTuple):
    sign: str  # a literal that the text must hold
    pattern: str
    shortest: int  # a value with fewer characters does not count


_PLACES = (
    Place("pass", rf"pass (?: word | wd | phrase | (?<=_pass) ) {_ASSIGNED}", 6),
    Place("pwd", rf"pwd {_ASSIGNED}", 8),
    Place("secret", rf"secret {_ASSIGNED}", 8),
    Place("token", rf"token {_ASSIGNED}", 16),
    Place("key", rf"{_KEY} {_ASSIGNED}", 16),
    # A Dockerfile: ENV DB_PASSWORD …
    Place("env ", rf"env\ (?<!\ env\ ) {_WHOLE_NAME} \ (?!=) (?P<value> {_PLAIN}{{6,500}}+ ) (?![ \t])", 6),
    # Kubernetes: - name: DB_PASSWORD, and on the next line, value: …
    Place(
        "- name: ",
        rf"""-\ name:\ (?:{_QUOTE})? {_WHOLE_NAME} (?:{_QUOTE})? {_NEXT_LINE}
             value:\ (?: {_QUOTED} | (?P<value> {_PLAIN}{{6,500}}+ ) (?!\ \w) )""",
        6,
    ),
    # A default in a shell or in Spring: ${DB_PASSWORD:-…}, ${db.password:…}
    Place("${", rf"\$\{{ {_WHOLE_NAME} :-?+ (?![?+=]) (?P<value> (?:(?!\}}){_PLAIN}){{6,500}}+ ) \}}", 6),
    # SQL: IDENTIFIED BY '…'
    Place("identified ", rf"identified\ (?:with\ \w+\ )? by\ {_QUOTED}", 6),
    # HTTP: Authorization: Bearer …, Authorization: Basic …
    Place("bearer ", r"bearer\ (?P<value> [\w.~+/=-]{20,} )", 20),
    Place(
        "authorization",
        r"""authorization [\\"']{0,2} [:,]\ ? [\\"']{0,2} (?:basic|token) \ (?P<value> [\w+/=-]{12,} )""",
        12,
    ),
    # A URL: postgres://app:…@db. In docker://node:18-alpine@sha256:… the same shape is a tag and a digest.
    Place(
        "://",
        r""":// [^\s"'`\\/:@]{0,100}+ : (?P<value> [^\s"'`\\/\x1b]{6,200} ) @ (?!sha\d+:) \w""",
        6,
    ),
    # Go's MySQL driver: app:…@tcp(db:3306)
    Place("@tcp(", r""": (?P<value> [^\s"'`\\:\x1b]{6,200} ) @tcp\(""", 6),
)

_SETTING = r"[A-Z]{3} [A-Z_]* = $"  # PASSWORD=, as the environment has it
_LIST_ITEM = r"""[^A-Z\\] \\?["'] ,\ ? \\?["'] $"""  # ("password", "password2"), unlike getenv("PASSWORD", "…")
_MIXED = r"(?=.*[a-z]) (?=.*[A-Z]) .* \d .* [A-Za-z]"  # Zx81kfPq, unlike newPassword2
_CODE_AND_STRINGS = r"""(?: [^"'`\#/] | /(?![/*]) | "(?:\\.|[^"\\])*+" | '(?:\\.|[^'\\])*+' | `[^`]*+` )*+"""
_LOOK_BACK = 300  # characters: a minified line has no useful start


def find_assigned(data: bytes, program: bool) -> Iterator[Secret]:
    lower = data.lower()
    text = lower.decode("latin-1")
    for place in [place for place in _PLACES if place.sign in text]:
        for found in compiled(place.pattern).finditer(lower):
            start, end = found.span(found.lastgroup or 0)
            if end - start >= place.shortest and (kind := _judge(data, found, program)):
                yield Secret(start, end, kind)


def _judge(data: bytes, found: re.Match[bytes], program: bool) -> Kind | None:
    start, end = found.span(found.lastgroup or 0)
    before, value = data[found.start() : start], data[start:end]
    if found.lastgroup != "unquoted":
        is_field_name = compiled(_LIST_ITEM).search(before) and not compiled(_MIXED).match(value)
        return None if is_field_name and not is_random(value) else judge_literal(value)
    if before.endswith(b":") and b"}" in value:
        return None  # ${PASSWORD:-…} has a pattern of its own
    is_setting = compiled(_SETTING).search(before)
    if program and not (is_setting and is_random(value)) and _is_code(data, start):
        return None
    return judge_literal(value) if is_setting and not is_expression(value) else judge_unquoted(value)


def _is_code(data: bytes, position: int) -> bool:
    """Whether `position` lies outside the strings and comments that start on its line."""
    line_start = data.rfind(b"\n", max(position - _LOOK_BACK, 0), position) + 1
    if position - line_start > _LOOK_BACK:
        return True
    return compiled(_CODE_AND_STRINGS).fullmatch(data, line_start, position) is not None
