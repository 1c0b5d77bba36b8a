"""Just enough of each language to tell code from comments and strings, without a parser."""

import re

# Families of languages that write comments and strings alike, and their file extensions.
LANGUAGES = {
    "python": "py pyi pyw",
    "js": "js jsx mjs cjs ts tsx mts cts vue svelte",
    "go": "go",
    "rust": "rs",
    "java": "java kt kts groovy gradle scala",
    "c": "c h cc cpp cxx hpp cs swift php dart",
    "sql": "sql psql pgsql ddl",
    "ruby": "rb rake",
    "shell": "sh bash zsh dockerfile makefile mk",
    "config": "yml yaml toml cfg ini conf tf env properties npmrc",
}
_LANGUAGE_OF = {ending: language for language, endings in LANGUAGES.items() for ending in endings.split()}

COMMENT_OPENERS = ("#", "//", "/*", "--")

# What opens a comment or a string, and a pattern for the rest of it. If one opener starts with another, it comes first.
_QUOTES = {'"': r'(?:[^"\\\n]++|\\.)*+["\n]', "'": r"(?:[^'\\\n]++|\\.)*+['\n]"}
_TRIPLE = {'"""': r'(?:[^"\\]++|\\.|"(?!""))*+"""', "'''": r"(?:[^'\\]++|\\.|'(?!''))*+'''"}
_SLASHES = {"//": r"[^\n]*+\n", "/*": r".*?\*/"}
_HASH = {"#": r"[^\n]*+\n"}
DELIMITERS = {
    "python": _TRIPLE | _QUOTES | _HASH,
    "js": _QUOTES | _SLASHES | {"`": r"(?:[^`\\]++|\\.)*+`"},
    "go": _QUOTES | _SLASHES | {"`": r"[^`]*+`"},
    "rust": _SLASHES | {'##"': r'.*?"##', '#"': r'.*?"#', '"': r'(?:[^"\\]++|\\.)*+"'},
    "java": _TRIPLE | _QUOTES | _SLASHES,
    "c": _QUOTES | _SLASHES,
    "sql": {"--": r"[^\n]*+\n", "/*": _SLASHES["/*"], "'": r"[^']*+'"},
    "ruby": _QUOTES | _HASH,
    "shell": _QUOTES | _HASH,
    "config": _QUOTES | _HASH,
}
# Literals that may hold a quote which opens no string: a regular expression, a character, a raw string.
_OTHER_LITERALS = {
    "js": r"(?:(?<=[(,=:\[!])|(?<=[,=:n&|?] ))/(?![/*])(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.){0,80}+\]){1,200}+/",
    "rust": r"""'(?:\\.|")'|(?<=\Wr)"[^"\n]{0,200}+\"""",
}


def extension_of(path: str) -> str:
    """In lower case and without the dot. For a name without one, such as Makefile, it is the name."""
    return path.rpartition("/")[2].rpartition(".")[2].lower()


def language_of(path: str) -> str:
    """A key of LANGUAGES, or "" if the language is not known."""
    return _LANGUAGE_OF.get(extension_of(path), "")


def literal_pattern(language: str) -> str:
    """Matches one whole comment or string. Compile it with re.DOTALL."""
    delimiters = DELIMITERS[language]
    choices = [_OTHER_LITERALS[language]] if language in _OTHER_LITERALS else []
    for opener, rest in delimiters.items():
        not_tripled = f"(?!{re.escape(opener * 3)})" if opener * 3 in delimiters else ""
        choices.append(not_tripled + re.escape(opener) + rest)
    return "|".join(choices)
