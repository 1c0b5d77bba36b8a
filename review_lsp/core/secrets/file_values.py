"""Where the values are in a secret file.

Each format has a pattern that matches the file piece by piece. Only what its named groups match is shown: a
setting's name, or punctuation. All else counts as a value, comments and malformed lines included.
"""

from collections.abc import Iterator

from review_lsp.core.secrets.secret import compiled
from review_lsp.core.secrets.secret_files import Format

# A quote that is never closed runs to the end of the file.
_QUOTED = r"""(?s: "{3}.*?(?:"{3}|\Z) | '{3}.*?(?:'{3}|\Z) | "(?:\\.|[^"\\])*+"? | '(?:\\.|[^'\\])*+'? | `[^`]*+`? )"""
_REST_OF_LINE = r"(?: \\\r?\n | [^\n] )*+"  # a backslash continues it
_NAME = r"""
    (?! [A-Za-z0-9+/]+ ==+ \r?$ )                        # the last line of some base64: QUJDRA==
    (?! (?=.*[a-z]) (?=.*[A-Z]) [A-Za-z0-9+/]+ = \r?$ )  # the same: c2VjcmV0cyE=
    (?: [A-Za-z_][\w.-]*+ | (?: //[\w.:/-]+ | @[\w.-]+ ) : [\w-]++ )  # DB_HOST, or npm's //host/:_authToken
"""
_ASSIGNMENT = rf"[ \t]*+ (?: (?:export|set|readonly|declare\ -x) [ \t]+ )? {_NAME} (?: [ \t]*= | :(?=\s) ) [ \t]*"
# Of a comment, only a setting's name is shown: # OLD_PASSWORD=…
_COMMENT = r"(?P<comment> [ \t]*+ [#;]+ [ \t]*+ (?: (?:export\ )? [A-Z][A-Z0-9]*_[A-Z0-9_]+ = )? ) [^\n]*"
_SECTION = r"(?P<section> [ \t]*+ \[ [\w.\ -]+ \] ) (?=[ \t]*\r?$)"
_OTHER_LINE = r"[^\n]+"

_PATTERNS: dict[Format, str] = {
    "dotenv": rf"""^(?:
          (?P<name>{_ASSIGNMENT}) (?:{_QUOTED})*+ {_REST_OF_LINE}
        | {_COMMENT} | {_SECTION} | {_OTHER_LINE}
    )""",
    "shell": rf"""^(?:
          {_COMMENT}
        | (?P<command> [ \t]*+ (?: use | layout | dotenv\w* | source\w* | watch_file | PATH_add | strict_env | fi )
                       (?: \ [\w./\ -]*+ )? \r?$ )   # direnv's own commands
        | (?P<name>{_ASSIGNMENT})?
          (?: <<-?\ ?["']?(?P<end>\w+) (?s:.*?) (?: ^[ \t]*+(?P=end)\r?$ | \Z )  # a here-document
            | {_QUOTED} | \( [^)]*+ | \\\r?\n | [ \t]\#[^\n]* | [^\n]
          )*+
    )""",
    "ini": rf"""^(?:
          (?P<name> (?P<indent>[ \t]*+) {_ASSIGNMENT} ) [^\n]*
          (?: \n (?:[ \t\r]*+\n)*+ (?P=indent) [ \t] [^\n]* )*   # lines that are indented further continue the value
        | {_COMMENT} | {_SECTION} | {_OTHER_LINE}
    )""",
    "yaml": rf"""^(?:
          (?P<name> (?P<indent>[ \t]*+) (?P<dash>-\ )? {_NAME} :(?=\s|\Z) [ \t]*+ )
          (?: (?=\S) (?:{_QUOTED})?+ [^\n]*
              (?: \n (?:[ \t\r]*+\n)*+ (?P=indent) (?(dash)\ \ ) [ \t] [^\n]* )*  # a block, or a folded value
          )?
        | {_COMMENT} | [ \t]*+ (?:-\ )? {_QUOTED} [^\n]* | {_OTHER_LINE}
    )""",
    "json": r"""
          (?P<name> "[\w./:@$-]*+" \s*+ : | [\s{}\[\],]++ )
        | " (?: \\. | [^"\\] )*+ "? | [^\s{}\[\],]++
    """,
    "netrc": rf"""
          (?P<name> (?: machine | login | password | account | port ) \s++ ) (?: (?=") {_QUOTED} )? \S*
        | \S+
    """,
    "opaque": rf"^(?: (?P<name> -----(?:BEGIN|END)\ [A-Z0-9\ ]+----- ) [^\n]* | {_OTHER_LINE} )",
}
_SHOWN_GROUPS = ("name", "comment", "section", "command")
_TEXT_OF_LINE = r"\S (?: [^\n]* \S )?"


def value_spans(data: bytes, written_as: Format) -> Iterator[tuple[int, int]]:
    """Each value's start and end, in order. A value of several lines has a span for each."""
    pattern = compiled(_PATTERNS[written_as])
    shown = [group for group in _SHOWN_GROUPS if group in pattern.groupindex]
    for piece in pattern.finditer(data):
        start = max(piece.start(), *map(piece.end, shown))
        for line in compiled(_TEXT_OF_LINE).finditer(data, start, piece.end()):
            yield line.span()
