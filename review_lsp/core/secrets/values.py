"""Telling a credential from the other things that are given to a name like `password`."""

import binascii

from review_lsp.core.secrets.masks import MASK
from review_lsp.core.secrets.secret import Kind, compiled

BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

_WORD = r"(?: [A-Z]?[a-z]{2,}+ | [A-Z]{2,}+(?![a-z]) | [A-Z]{2,}(?=[A-Z][a-z]) | (?<![A-Za-z\d])[A-Za-z](?![A-Za-z]) )"
_NAME = rf"_*+ (?: {_WORD} \d{{0,3}}+ _*+ )++"  # db_password2, getHTTPToken, x
_EXPRESSION = rf"""
    [(\[<*&!$]*+ {_NAME}
    (?: [)\]>?]*+ (?: [-+*/%.,|(\[<] | :: | -> | \|\| | && | \?\? | \(\)\. )  # a+b, get_token(user), Option<String>
        [(\[*&$]*+ (?: {_NAME} | \d{{1,3}}+ )
    )*+
    (?: [)\]>}}(\[{{,;:?] )*+
"""
_CALL = rf"(?: {_NAME} \. )*+ [a-z]{{4}} [A-Za-z_]*+ \("  # fs.readFileSync('a.key'), function(){…}
_FIELD = r"""
      \$\{ [A-Za-z_][^{}]*+ \}                # ${PASSWORD}, ${PASSWORD:?}
    | \$?\{\{ [^{}]*+ \}\}                    # {{password}}
    | [#]?\{ (?: [a-z_]{3}[\w.()\[\]'!:]*+ | [A-Z_]{3,} | \w? ) \}  # {password}, {read(path)}, #{password}
    | \$\( [A-Za-z_]{2} [\w<|./-]*+ (?:\)|$)  # $(PASSWORD), $(cat<file)
    | ^ \$ (?: [A-Z_]{2,}\d* | [a-z_]{2,}\d* ) $  # $PASSWORD
    | ^ < [A-Za-z_-]{3,} >                    # <password>
    | %\( \w+ \)s | %[sdv]\b | ^%\w+%$        # %(password)s, %s, %PASSWORD%
"""
_NO_CREDENTIAL = r"""
      \*{4} | \.\.\. | ://                        # already hidden, cut short, or an address
    | [^\0-\x7f]                                  # a translation: Contraseña
    | ^ [^A-Za-z]* $                              # a number, or only signs
    | ^ ["']? [),+.] [\w.()]{2,} [(+.] ["']? $    # the code between two strings: "password: " + x + "!"
    | ^ \)\.\w+\( .* \( $                         # the same, as .append("password: ").append(x).append("!")
    | ^ [~.]{0,2} (?: / [A-Z]?[a-z_.-][a-z\d_.-]+ )+ /? $  # a path: /run/secrets/db
    | ^ [a-z]+ (?: / [a-z0-9_-]+ ){3,} $          # a path in a vault: projects/123/secrets/db
    | ^ [#.] [a-z][a-z_-]*+ (?:[A-Z][a-z]++)* $   # a selector: #password-input
    | ^ \w* \[ [\w-]+ = [^\]]* \] $               # a selector: input[type=password]
    | ^ --? [a-z-]+ $                             # an option: --password
    | \[ \^? (?: [aA]-[zZ] | 0-9 ) | \(\?[=!:P]   # a regular expression: [a-z0-9]{8,}
"""
_PLACEHOLDER = r"(?i) example | placeholder | change.?(?:me|this) | your[_-] | dummy | fake | redacted | xxxx"
# reset_password, auth.v2.Token and X-Api-Key name things; they are not the things.
_WORDS = r"[_:@-]*+ (?: (?: [A-Z]?[a-z]++ | [A-Z]++ | (?<=\b[vV])\d | (?<=_[vV])\d ) [_.:/-]*+ )++"
_PASSPHRASE = r"[a-z]{10,} | [a-z]+ (?: -[a-z]+ ){2,}"  # supersecret, correct-horse-battery
_STATEMENT = r"\w\( | \|\ ?\w | ^\#!"  # a call, a pipe or a script
_RUN = r"[A-Z]?[a-z]+ | [A-Z]+ | \d+ | [^\w\s]"


def judge_literal(value: bytes) -> Kind | None:
    """What a value is that cannot be code, as one in quotes."""
    if _is_something_else(value):
        return None
    if _is_jumbled(value) or (is_random(value) and not compiled(_NAME).fullmatch(value)):
        return "named"
    if compiled(_WORDS).fullmatch(value):
        return "doubtful" if compiled(_PASSPHRASE).fullmatch(value) else None
    return "named" if len(value) >= 8 or compiled(r"\d").search(value) else None


def judge_unquoted(value: bytes) -> Kind | None:
    """What a value is that may be a variable or an expression: `token = utf8_token`."""
    if _is_something_else(value) or compiled(_CALL).match(value):
        return None
    if compiled(_EXPRESSION).fullmatch(value):
        is_one_word = value.isalnum() and compiled(r"\d.*\d").search(value)  # s3cr3tvalue
        return "named" if is_one_word or _is_jumbled(value) else None
    return judge_literal(value)


def is_expression(value: bytes) -> bool:
    """Whether it joins names with operators, as `first+second` does."""
    return bool(compiled(r"[+*(\[|]").search(value) and compiled(_EXPRESSION).fullmatch(value))


def is_random(value: bytes) -> bool:
    """Whether it switches between capitals, small letters, digits and signs more often than words do."""
    return len(value) >= 16 and len(compiled(_RUN).findall(value)) * 3 >= len(value)


def is_generated(value: bytes) -> bool:
    """Whether it looks like a credential under any name."""
    return (is_random(value) or _is_jumbled(value)) and judge_unquoted(value) is not None


def _is_jumbled(value: bytes) -> bool:
    """Whether it is letters and digits that make no words: qIkKRHJLFk, unlike newPassword."""
    return len(value) >= 10 and value.isalnum() and len(compiled(_RUN).findall(value)) * 2.7 >= len(value)


def decoded_text(value: bytes) -> bytes:
    """What `value` stands for if it is plain text in base64, or else nothing."""
    try:
        text = binascii.a2b_base64(value, strict_mode=True)
    except binascii.Error:
        return b""
    return text if compiled(r"[\t\n\r\ -~]*").fullmatch(text) else b""


def _is_something_else(value: bytes) -> bool:
    if MASK in value or (len(value) < 40 and compiled(_PLACEHOLDER).search(value)):
        return True
    if compiled(_STATEMENT).search(decoded_text(value)):
        return True  # code, which may be decoded and run
    outside_fields = compiled(_FIELD).sub(b"", value)
    if outside_fields != value:
        return not is_random(outside_fields)
    return bool(compiled(_NO_CREDENTIAL).search(value))
