"""Ways to make a suite pass without making the code work."""

from review_lsp.core.language import N_
from review_lsp.core.rules.rule import ANYWHERE, QUERY, Pattern, Rule

PYTHON_BRANCH = (
    r"^[ \t]*(?:(?:if|elif|else|except|case)\b(?! True:).*|(?:el)?if .*\((?:\n(?!.*:$).*)*\n.*):[ \t]*(?:#.*)?\s*\Z"
)
_BRACED_BRANCH = r"\b(?:if|else|case|default|catch)\b(?! \(?true\b).*(?:[{:]\s*|\) *)\Z"
_SKIP_CALL = r"\b(?:pytest\.(?:skip|xfail)|self\.skipTest|raise (?:unittest\.)?SkipTest)\("
_GO_SKIP = r"\b(?:t|b|tb|s\.T\(\))\.Skip(?:f|Now)?\("
_TITLE = r"""\(\s*["'`](?P<name>.{1,200}?)["'`]\s*,"""
_ANNOTATED = r"[^\n]{0,200}+(?:\n[ \t]*+(?:@|#\[|//)[^\n]{0,200}+){0,5}"

# Assertions that pin a value down.
_EXACT = (
    r"\bassert\b.{0,200}==|\bassert(?:\w{0,12}Equals?|Raises\w*|Throws|Same|_eq!)\(|\.(?:Equal\w*|Exactly|isEqualTo)\("
    r"|\.(?:to(?:Be|Equal|StrictEqual|HaveLength|HaveBeenCalledWith)|(?:deep|strict|deepStrict)Equal|equal)\("
    r"|\.toThrow\([^)]|\bassert_called(?:_once)?_with\(|\braises\((?!(?:Base)?Exception\))"
)

RULES = (
    Rule(
        "test-deleted",
        "medium",
        N_("Test deleted"),
        N_("No longer in this file: {names}."),
        (
            Pattern("python", "test", r"\bdef (?P<name>test\w*)\("),
            Pattern("js", "it test", rf"(?<![\w.$])[xf]?(?:it|test)(?:\.\w+){{0,2}}{_TITLE}"),
            Pattern("js", "each", rf"(?<![\w.$])(?:it|test)(?:\.\w+)?\.each\(.{{0,200}}?\){_TITLE}"),
            Pattern("js", "xit fit xtest", rf"(?<![\w.$])(?:xit|fit|xtest){_TITLE}"),
            Pattern("go", "func", r"^func (?:\([^)]{0,80}\) )?(?P<name>(?:Test|Fuzz)\w*)\("),
            Pattern("rust", "test", rf"#\[(?:\w+::)?test\b{_ANNOTATED}\s+(?:pub )?(?:async )?fn (?P<name>\w+)"),
            Pattern(
                "java",
                "test parameterizedtest",
                r"@(?:Parameterized)?Test\b(?:[^\n]{0,200}\n){0,5}?[^\n]{0,80}?\b(?:void|fun) (?P<name>\w+)",
            ),
        ),
        on="removed",
        renamable=True,
    ),
    Rule(
        "test-skipped",
        "high",
        N_("Test skipped"),
        N_("A skipped test cannot fail. Check that the reason is real."),
        (
            Pattern("python", "skip", r"@(?:(?:pytest\.)?mark\.|unittest\.)?skip\b(?:\(.{0,200}\))?(?![(.])", fix=""),
            Pattern("python", "skip", r"@?\b(?:pytest\.mark|unittest)\.skip\b|@skip\("),
            Pattern("python", "skipif", r"@[\w.]{0,20}\bskip[iI]f\(True\b"),
            Pattern(
                "python",
                "xfail expectedfailure",
                r"@?\b(?:pytest\.mark\.xfail|unittest\.expectedFailure)\b",
                severity="medium",
            ),
            Pattern(
                "python",
                "skipif skipunless",
                r"@?\b(?:pytest\.mark\.skipif|unittest\.skip(?:If|Unless))\(",
                severity="low",
            ),
            Pattern("python", "skip xfail skiptest", _SKIP_CALL, unless=PYTHON_BRANCH),
            Pattern("python", "skip xfail skiptest", _SKIP_CALL, severity="low"),
            Pattern(
                "js",
                "skip fixme",
                r"""\b((?:it|test|describe|suite|context)(?:\.concurrent)?)\.(?:skip|fixme)(?=\(\s*(?:["'`]|$)|\.each)""",
                fix=r"\1",
            ),
            Pattern("js", "xit xtest xdescribe", r"(?<![\w.$])x(it|test|describe)(?=\()", fix=r"\1"),
            Pattern("js", "skip", r"\b(?:it|test|describe)\(.{0,200}\bskip: true\b"),
            Pattern("js", "skip skipif todo", r"\b(?:it|test|describe|this|t)\.(?:skip|skipIf|todo)\(", severity="low"),
            Pattern("js", "failing fails", r"\b(?:it|test)\.(?:failing|fails)\(", severity="medium"),
            Pattern("js", "return", r"\b(?:it|test)\(.{0,200}\{\n([ \t]+)return;?\n\1\S"),
            Pattern("python", "collect", r"^collect_ignore(?:_glob)? \+?= \[(?!\])", severity="medium"),
            Pattern("config ci", "deselect", r"--deselect[ =]\S", QUERY, "medium"),
            Pattern("any !prose", "skiptests", r"<skipTests>true<", ANYWHERE, "medium"),
            Pattern("test", "build", r"^//go:build ignore$", ANYWHERE, "medium"),
            Pattern(
                "java", "assumetrue assumefalse", r"\b(?:assumeTrue\(false|assumeFalse\(true)[,)]", severity="medium"
            ),
            Pattern("rust", "ignore", r"#\[cfg_attr\(.{1,200}, ignore\b", severity="low"),
            Pattern("go", "skip skipf skipnow", _GO_SKIP, unless=_BRACED_BRANCH),
            Pattern("go", "skip skipf skipnow", _GO_SKIP, severity="low"),
            Pattern("test", "return", r"\bdef test\w*\(.{0,200}:\n([ \t]+)return\n\1\S"),
            Pattern("rust", "ignore", r'#\[ignore(?: = ".{0,200}")?\]', fix=""),
            Pattern(
                "java",
                "disabled ignore",
                # Room and Realm have an @Ignore for fields.
                r'@(?:org\.junit\.[\w.]{0,20})?(?:Disabled|Ignore(?!\s+private ))\b(?:\(".{0,200}"\))?(?!\()',
                fix="",
            ),
            Pattern("java", "disabled ignore enabled", r"@(?:Disabled|Ignore)\(|@Test\(.{0,80}\benabled ?= ?false"),
        ),
    ),
    Rule(
        "test-focused",
        "high",
        N_("Test focused"),
        N_("The other tests will not run while this one is focused."),
        (
            Pattern(
                "js",
                "only",
                r"\b((?:it|test|describe|suite|context)(?:\.concurrent|\.serial)?)\.only(?=[(.])",
                fix=r"\1",
            ),
            Pattern("js", "fit fdescribe", r"""(?<![\w.$])f(it|describe)(?=\(\s*["'`])""", fix=r"\1"),
            Pattern("go", "fit fdescribe fcontext", r'(?<![\w.])F(It|Describe|Context)(?=\(")', fix=r"\1"),
            Pattern("python", "only", r"@pytest\.mark\.only\b", fix=""),
        ),
    ),
    Rule(
        "test-weakened",
        "medium",
        N_("Assertion weakened"),
        N_("This assertion accepts more than a test should, or than the one that it replaces did."),
        (
            Pattern("python", "assert", r"\bassert (?:(?:True|1|1 == 1)[ \t]*(?:$|[,#])|.{1,200} or True\b)"),
            Pattern("python java", "asserttrue", r"\bassertTrue\([Tt]rue[,)]"),
            Pattern("js", "expect assert", r"\bexpect\((true|1)\)\.to(?:Be|Equal)\(\1\)|\bassert(?:\.ok)?\(true\)"),
            Pattern(
                "test",
                "approx",
                r"\bapprox\(.{0,80}\b(?:rel|abs)=(?:0?\.[1-9]|[1-9]\d*[,)])",
                replaces=r"\bapprox\((?!.*=(?:0?\.[1-9]|[1-9]\d*[,)]))|== ?[\d-]",
            ),
            Pattern("rust", "assert", r"\bassert!\(true\)"),
            Pattern("go", "true", r"\b(?:assert|require)\.True\(t, true\)"),
            Pattern(
                "test",
                "assert",
                r"\bassert (?:(?!not |.{0,200}==)[\w.]+(?:\(.{0,200}\))?$|.{1,200} (?:is not None|[<>]=? \d+|!= None)\b"
                r"|(?!.{0,200}==).{1,200} (?:in [(\[{]\d|!= \d)|isinstance\()",
                replaces=_EXACT,
            ),
            Pattern(
                "test rust",
                "asserttrue assertisnotnone assertnotnull assertisinstance assertgreater assertgreaterequal assertin"
                " isnotnull notnil notempty assert raises",
                r"\bassert(?:True|IsNotNone|NotNull|IsInstance|Greater(?:Equal)?)\(|\bassertIn\([\w.]+, [(\[{]"
                r"|\.(?:isNotNull|NotNil|NotEmpty)\(|\bassert\.ok\(|\bassert!\(.{0,200} >=? \d"
                r"|\bassert!\(.{0,200}\.is_(?:ok|some|err)\(\)|\.assert_called(?:_once)?\(|\braises\(Exception\)",
                replaces=_EXACT,
            ),
            Pattern(
                "js",
                "tobegreaterthanorequal tobeundefined anything tocontain",
                r"\.(?:toBeGreaterThanOrEqual\(0|not\.toBeUndefined\(|toEqual\(expect\.anything\()\)"
                r"|\bexpect\(\[.{0,200}\]\)\.toContain\(",
                replaces=rf"(?:{_EXACT})(?!expect\.anything)",
            ),
            Pattern("js", "any", r"\.toEqual\(expect\.any\(", replaces=rf"(?:{_EXACT})(?!expect\.any)"),
            Pattern(
                "js",
                "tobedefined tobetruthy tobegreaterthan tohavebeencalled tothrow tobenull",
                r"\.(?:toBeDefined|toBeTruthy|toBeGreaterThan|toHaveBeenCalled|not\.toBeNull|toThrow)\(0?\)",
                replaces=_EXACT,
            ),
        ),
        once=True,
    ),
    Rule(
        "assertion-removed",
        "medium",
        N_("Assertion removed"),
        N_("Less is checked than before."),
        (
            Pattern(
                "test !prose json",
                "",
                r"\b(?:assert\w*|(?<!\)\.)(?<!\w\.)expect|raises|require(?=\.[A-Z]))(?:!?\(|\.\w+\("
                r"|(?<=assert) (?!from\b)[\w(\[])",
            ),
            Pattern("test", "t", r"\bt\.(?:Errorf?|Fatalf?|equal|same|ok|is|deepEqual|throws)\("),
            Pattern("test", "verify", r"(?<![\w.])verify\(\w.{0,80}\)\.\w+\("),
            Pattern("rust", "assert", r"\bassert(?:_eq|_ne)?!\("),
        ),
        on="removed",
        once=True,
        counted=True,
        yields_to="test-deleted test-weakened",
    ),
)
