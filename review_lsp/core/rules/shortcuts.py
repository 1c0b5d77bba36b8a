"""Work left undone, and complaints silenced rather than answered."""

from review_lsp.core.language import N_
from review_lsp.core.rules.rule import ANYWHERE, COMMENT, Pattern, Rule
from review_lsp.core.rules.testing import PYTHON_BRANCH

_OPENS = r"(?:#|//|/\*|--|<!--)[ \t]{0,8}"
_DOTS = r"(?:\.\.\.|\xe2\x80\xa6)[ \t]?"
_CODE = (
    r"(?:code|file|class|functions?|methods?|implementation|logic|imports|tests|components?|content|config\w*|routes"
    r"|handlers|columns|fields|endpoints)"
)
_SAME = (
    r"(?:(?:remains?|stays?|is|are) )?"
    r"(?:unchanged|(?:the )?same(?: as before)?|as before|as is|omitted(?: for brevity)?|(?:goes )?here)"
)
_CLOSES = rf"[ \t.)\]]{{0,8}}(?:{_DOTS})?(?:\*/\}}?|-->)?[ \t]*$"
_ELIDED = (
    rf"(?i){_OPENS}(?:(?:{_DOTS}[(\[]?(?:the )?(?:rest of|existing|remaining|previous|unchanged|same as"
    rf"|keep)\b"
    rf"|{_DOTS}[(\[]?(?:other {_CODE}|{_CODE} {_SAME})).{{0,80}}"
    rf"|.{{0,60}}\bomitted for brevity{_CLOSES}"
    rf"|(?:{_DOTS})?[(\[]?(?:keep )?(?:the |all )?(?:rest(?: of(?: \w+){{1,3}})?"
    rf"|(?:existing|remaining|previous|other(?! fields| columns)) (?:\w+ )?{_CODE}"
    rf"|everything else) {_SAME}{_CLOSES}"
    rf"|(?:rest of (?:the |your )?|existing ){_CODE} ?{_DOTS}{_CLOSES}|rest of (?:the |your )?code{_CLOSES})"
)
_ABSTRACT = r"@(?:abc\.)?abstract\w+\s+(?:async )?def (?s:(?!\bdef ).)*\Z"
_UNDONE = r"(?i:not (?:yet )?implemented|unimplemented|todo\b|implement me|stub\b)"
_IN_CONFLICT = r"^<{7}(?: |$)(?s:(?!^>{7}).)*\Z"
_SWALLOW = (
    r":[ \t]*(?:#.*)?(?:\n[ \t]*(?:#.*)?){0,3}"
    r"(?:pass|\.\.\.|continue|return(?: None| False| True| 0| \"\"| ''| \[\]| \{\})?)[ \t]*(?:#.*)?$"
)
_NOTHING = r"\{(?:\s|//.*+|/\*.{0,200}?\*/){0,200}+\}"

RULES = (
    Rule(
        "conflict-marker",
        "high",
        N_("Conflict marker"),
        N_("A merge conflict was left unresolved."),
        (
            Pattern("any", "<<<<<<<", r"^<{7}(?: .*)?$", ANYWHERE),
            Pattern("any", ">>>>>>>", r"^>{7} .*", ANYWHERE, unless=_IN_CONFLICT),
            Pattern("source", "=======", r"^={7}$", unless=_IN_CONFLICT),
        ),
    ),
    Rule(
        "placeholder",
        "high",
        N_("Placeholder in place of code"),
        N_("This comment stands for code that is not here. Check that none was lost."),
        (
            Pattern(
                "source config json",
                "rest existing remaining previous unchanged same other everything keep brevity",
                _ELIDED,
                COMMENT,
            ),
            Pattern("prose", "<!--", _ELIDED.replace(_OPENS, "<!-- ?"), ANYWHERE),
        ),
    ),
    Rule(
        "stub",
        "medium",
        N_("Stub left in place of code"),
        N_("This says that the work is not done."),
        (
            Pattern(
                "python", "notimplementederror", r"\braise NotImplementedError\b", unless=f"{_ABSTRACT}|{PYTHON_BRANCH}"
            ),
            Pattern(
                "js java c", "throw", rf"""\bthrow new \w+\(["'`].{{0,40}}?{_UNDONE}|\bthrow new NotImplemented\w+"""
            ),
            Pattern(
                "java",
                "todo unsupportedoperationexception",
                r"\bTODO\(|\bthrow new UnsupportedOperationException\(\)",
                severity="low",
            ),
            Pattern("go", "panic errors errorf", rf'\b(?:panic|errors\.New|fmt\.Errorf)\("{_UNDONE}'),
            Pattern("rust", "todo unimplemented panic", rf'\b(?:todo|unimplemented)!\(|\bpanic!\("{_UNDONE}'),
            Pattern("python", "raise", rf"""\braise (?:Exception|RuntimeError)\(["']{_UNDONE}"""),
            Pattern(
                "source",
                "now",
                rf"(?i){_OPENS}for now,? (?:just |we'll )?(?:return|use)s? (?:an? )?"
                r"(?:hard-?coded|mock|dummy|fake|(?<=just return )(?:true|false|empty))",
                COMMENT,
            ),
            Pattern(
                "source",
                "todo fixme",
                rf"(?i){_OPENS}(?:todo|fixme)\b[:\s-]{{0,4}}(?:actually |properly )?(?:implement|fill in"
                rf"|auto-generated method stub"
                rf"|replace (?:this )?with (?:the |an? )?(?:real|actual)"
                rf"|add (?:the )?(?:real |actual )?(?:implementation|logic))\b",
                COMMENT,
            ),
            Pattern(
                "source",
                "real production",
                rf"(?i){_OPENS}.{{0,60}}?\bin (?:a (?:real(?:-world)?|production) "
                r"(?:implementation|app|application|system|scenario)|production,? (?:this|you|we) would)\b",
                COMMENT,
            ),
            Pattern(
                "source",
                "placeholder stub dummy mock here",
                rf"(?i){_OPENS}(?:(?:placeholder|stub|dummy|mock) (?:implementation|for now)"
                rf"|(?:your code|implementation) (?:goes )?here)\b",
                COMMENT,
            ),
            Pattern("source", "placeholder stub", r"\breturn\b.{0,80} (?:#|//) ?(?i:placeholder|stub)$"),
            Pattern(
                "python",
                "pass ...",
                r"\bdef \w+\(.{0,200}:\n[ \t]+(?:pass|\.\.\.)$",
                replaces=r"^[ \t]++(?:return \S|[\w.]+(?: = |\())",
            ),
            Pattern(
                "source", "todo fixme", r"(?:\bpass|\.\.\.|\breturn(?: None| null| nil)?;?) +(?:#|//) ?(?:TODO|FIXME)\b"
            ),
        ),
        in_tests="low",
    ),
    Rule(
        "swallowed-error",
        "medium",
        N_("Error swallowed"),
        N_("A failure here would go unnoticed."),
        (
            Pattern("python", "except", rf"\bexcept(?: \(?(?:Base)?Exception\)?(?: as \w+)?)?{_SWALLOW}"),
            Pattern("python", "except", r"\bexcept [\w., ()]{1,200}:[ \t]*(?:\n[ \t]*)?pass\b", severity="low"),
            Pattern("python", "suppress", r"\bsuppress\((?:Base)?Exception\)"),
            Pattern(
                "js java c", "catch", r"\bcatch ?(?:\((?!.{0,80}\b(?:ignored?|expected)\))[^()\n]{0,200}\) ?)?\{\s*\}"
            ),
            Pattern("js java c", "catch", rf"\bcatch ?(?:\([^()\n]{{0,200}}\) ?)?{_NOTHING}", severity="low"),
            Pattern(
                "js",
                "catch",
                r"\.catch\((?:async )?(?:(?:\(\w*\)|\w+) ?=> ?(?:\{ ?\}|null|undefined)|function ?\(\w*\) ?\{ ?\})\)",
            ),
            Pattern("js", "catch", rf"\.catch\((?:\(\w*\)|\w+) ?=> ?(?:\[\]|false|{_NOTHING})\)", severity="low"),
            Pattern(
                "go",
                "err",
                r"\bif (?:[^\n]{0,200}; )?err != nil \{(?:\s|//.*+){0,200}+(?:return nil(?:, nil)?\s*)?\}(?! else)",
            ),
            Pattern(
                "js java c",
                "catch",
                r"\bcatch ?(?:\([^()\n]{0,200}\) ?)?\{\s*return(?: null| undefined| false| \[\])?;?\s*\}",
                severity="low",
            ),
            Pattern("java", "printstacktrace", r"\bcatch ?\([^()\n]{0,200}\) ?\{\s*\w+\.printStackTrace\(\);\s*\}"),
            Pattern("go", "recover", r"\bfunc\(\) \{[ \t\n]*(?:_ = )?recover\(\)\s*\}"),
            Pattern("go !test", "_", r"^[ \t]*+\w+, _ :?= \w+\.[A-Z]\w*\(", severity="low"),
            Pattern("go", "err recover", r"(?<![\w,] )\b_ = (?:err|recover\(\))$"),
            Pattern("rust", "err", r"\bErr\(_\w*\) => (?:\{\s*\}|\(\))|\bif let Err\(_\w*\) = [^\n]{0,200} \{\s*\}"),
            Pattern("go !test", "_", r"^[ \t]*+(?:_, )?_ = [\w.]+\(", severity="low"),
            Pattern("rust !test", "let", r"\blet _ = [\w:.]+\(", severity="low"),
            Pattern(
                "rust", "ok", r"^[ \t]*+(?!let |return )[\w:.]+\([^=]{0,200}?\)(?:\.await)?\.ok\(\);", severity="low"
            ),
            Pattern("sql", "others", r"(?i)\bWHEN\s+OTHERS\s+THEN[ \t\n]+NULL\b", ANYWHERE),
        ),
        in_tests="low",
    ),
    Rule(
        "suppression",
        "low",
        N_("Check suppressed"),
        N_("A linter, type checker or CI step was silenced rather than satisfied."),
        (
            Pattern(
                "python",
                "ignore noqa nosec",
                r"# ?(?:(?:type|pyright|ty): ?ignore(?:\[[\w, -]*\])?|noqa(?:: ?[\w, ]+)?|nosec\b)",
                COMMENT,
            ),
            Pattern("python", "pylint pragma", r"# ?(?:pylint: ?disable[\w=, -]*|pragma: no cover)", COMMENT),
            Pattern(
                "python",
                "mypy ruff flake8 pylint",
                r"# ?(?:mypy: ?ignore-errors|(?:ruff|flake8): ?noqa$|pylint: ?skip-file)",
                COMMENT,
                "medium",
            ),
            Pattern(
                "js",
                "ts eslint ignore",
                r"(?://|/\*) ?(?:@ts-(?:ignore|expect-error)|eslint-disable[\w@/, -]*|(?:biome-|istanbul |c8 )ignore)",
                COMMENT,
            ),
            Pattern("js", "nocheck eslint", r"// ?@ts-nocheck|/\* ?eslint-disable ?\*/", COMMENT, "medium"),
            Pattern("js", "any unknown", r"\bas (?:any|unknown as)\b"),
            Pattern(
                "js",
                "ignorebuilderrors ignoreduringbuilds",
                r"\bignore(?:BuildErrors|DuringBuilds): ?true",
                severity="medium",
            ),
            Pattern(
                "python", "filterwarnings simplefilter", r"""\b(?:filterwarnings|simplefilter)\(["']ignore["']\)"""
            ),
            Pattern("json", "true", r'"(?:test|lint|typecheck|build)[\w:]*": ".{0,200}\|\| true"', severity="medium"),
            Pattern("go", "nolint nosec lint", r"// ?(?:nolint[\w:,]*|#nosec|lint:(?:file-)?ignore)", COMMENT),
            Pattern("rust", "allow expect", r"#!?\[(?:allow|expect)\([\w:, ]*"),
            Pattern("java", "suppresswarnings suppress suppressfbwarnings", r"@Suppress(?:(?:FB)?Warnings)?\(.{0,80}"),
            Pattern(
                "source",
                "nosonar nolint nopmd nosemgrep shellcheck noqa",
                r"(?:#|//|--) ?(?:NOSONAR|NOLINT|NOPMD|nosemgrep|shellcheck disable|(?<=-- )noqa)",
                COMMENT,
            ),
            Pattern("json", "false", r'"(?:strict|strictNullChecks|noImplicitAny)": ?false', severity="medium"),
            Pattern("config", "errors", r"^ignore_errors ?= ?[Tt]rue", severity="medium"),
            Pattern("ci", "true", r"\b(?:continue-on-error|allow_failure): true|\|\| true\b", severity="medium"),
        ),
    ),
    Rule(
        "debug-leftover",
        "medium",
        N_("Debugging code left in"),
        N_("This looks like it was meant to be removed."),
        (
            Pattern(
                "python",
                "breakpoint trace",
                r"(?<![\w.])(?<!def )(?:breakpoint|(?:import \w+; ?)?(?:i?pdb|pudb)\.set_trace)\(\)",
                fix="",
            ),
            Pattern(
                "python",
                "print",
                r"""(?i)(?<![\w.])print\(f?["'](?:\W{0,4}(?:debug|dbg|here|xxx)\b|>>>|\{\w+ ?= ?\})""",
                severity="low",
            ),
            Pattern("python", "pdb ipdb pudb", r"\bimport (?:i?pdb|pudb)$", severity="low"),
            Pattern("js", "debugger", r"(?<![\w.$])debugger(?:;|(?=\r?$))", fix=""),
            Pattern("js", "console", r"\bconsole\.(?:log|debug|dir|trace)\(", severity="low"),
            Pattern(
                "go",
                "println printf spew",
                r'(?i:\b(?:fmt|log)\.Print(?:ln|f)\("\W{0,4}(?:debug|dbg|here|xxx)\b)|\bspew\.Dump\(|(?<![\w.])println\(',
                severity="low",
            ),
            Pattern("rust", "dbg", r"\bdbg!\("),
            Pattern("rust", "println eprintln", r'(?i)\be?println!\("\W{0,4}(?:debug|dbg|here|xxx)\b', severity="low"),
            Pattern(
                "java", "system printstacktrace", r"\bSystem\.(?:out|err)\.print|\.printStackTrace\(\)", severity="low"
            ),
            Pattern("ruby", "binding byebug", r"\bbinding\.(?:pry|irb)\b|\bbyebug\b"),
        ),
        in_tests="low",
    ),
)
