"""Code that puts the program or its owner at risk."""

from review_lsp.core.language import N_
from review_lsp.core.rules.rule import ANYWHERE, QUERY, Pattern, Rule

# core/secrets does the matching, so that what is reported is also what is masked.
SECRET_PATTERNS = {
    "token": Pattern("", "", "", ANYWHERE, "critical"),
    "key": Pattern("", "", "", ANYWHERE),
    "named": Pattern("", "", "", ANYWHERE),
    "doubtful": Pattern("", "", "", ANYWHERE, "medium"),
}
SECRET = Rule(
    "secret",
    "high",
    N_("Secret in the code"),
    N_("This looks like a credential. If it is real, take it out and replace it."),
    (),
    in_tests="low",
)

_BIDI = r"(?:\xe2\x80[\xaa-\xae]|\xe2\x81[\xa6-\xa9])"
_ARGUMENT = r"(?:[^()]|\([^()]{0,200}\)){0,300}?"
_PYTHON_BUILT = rf"""\((?=\s*+(?:f["']|{_ARGUMENT}(?:["'] ?[%+]|\+ ?["']|["']\.format\()))"""
_JS_BUILT = r"""\(\s*+(?:`[^`]{0,300}\$\{|["'].{0,200}["'] ?\+ ?\w)"""
_VERB = r"(?:SELECT .{0,200}?\bFROM|INSERT INTO|UPDATE \S{1,80} SET|DELETE FROM)\b"
_CLAUSE = r"\b(?:WHERE|AND|OR) [\w.]+ ?(?:=|I?LIKE) ?"

RULES = (
    SECRET,
    Rule(
        "hidden-character",
        "high",
        N_("Hidden character"),
        N_("An invisible character can make this line read differently to you than to a compiler or a model."),
        (
            Pattern("any !translation", "\xe2", _BIDI, ANYWHERE, fix=""),
            Pattern("translation", "\xe2", _BIDI, ANYWHERE, "info"),
            # Tag characters spell hidden text, except in a flag.
            Pattern(
                "any", "\xf3\xa0", r"(?<!\xf0\x9f\x8f\xb4)(?<!\xf3\xa0..)(?:\xf3\xa0[\x80\x81].)+", ANYWHERE, fix=""
            ),
            Pattern("source", "\xe2", r"(?:\xe2\x80[\x8b\x8e\x8f]|\xe2\x81\xa0)+", ANYWHERE, "low", fix=""),
        ),
    ),
    Rule(
        "tls-disabled",
        "high",
        N_("Certificate check switched off"),
        N_("Anyone on the network path could read or change this traffic."),
        (
            Pattern(
                "python",
                "verify",
                r"\b(verify(?:_ssl|_certs)?|ssl_verify)( ?= ?)False\b",
                fix=r"\1\2True",
                unless=r"\b(?:def \w+|decode)\([^()]*\Z",
            ),
            Pattern(
                "python",
                "hostname cert unverified",
                r"\bcheck_hostname ?= ?False|(?<![=!])= ?(?:ssl\.)?CERT_NONE\b|\b_create_unverified_context\b",
            ),
            Pattern(
                "js",
                "rejectunauthorized strictssl",
                r"""(["']?\b(?:rejectUnauthorized|strictSSL)["']? ?[:=] ?)false\b""",
                fix=r"\1true",
            ),
            Pattern(
                "python",
                "ssl",
                r"(?:\bTCPConnector|\bsession\.(?:get|post|put|patch|delete|request))\(.{0,80}\bssl=False\b",
            ),
            Pattern("python", "verify", r"""["']verify["'](?::|\] =) False\b""", severity="medium"),
            Pattern("python", "reqs", r"""cert_reqs=["']CERT_NONE"""),
            Pattern("go", "insecureignorehostkey", r"\bssh\.InsecureIgnoreHostKey\("),
            Pattern(
                "source config json",
                "unauthorized",
                r"""\bNODE_TLS_REJECT_UNAUTHORIZED["'\]]{0,2} ?[=:] ?["']?0""",
                QUERY,
            ),
            Pattern("go", "insecureskipverify", r"\b(InsecureSkipVerify(?::| =) +)true\b", fix=r"\1false"),
            Pattern(
                "rust",
                "danger sslverifymode",
                r"\.danger_accept_invalid_(?:certs|hostnames)\(true\)|\bset_verify\(SslVerifyMode::NONE",
            ),
            Pattern(
                "java",
                "noophostnameverifier allow trustallstrategy insecuretrustmanagerfactory",
                r"\b(?:new NoopHostnameVerifier|(?:NoopHostnameVerifier|TrustAllStrategy"
                r"|InsecureTrustManagerFactory)\.INSTANCE|ALLOW_ALL_HOSTNAME_VERIFIER)\b",
            ),
            Pattern(
                "java",
                "hostnameverifier sethostnameverifier setdefaulthostnameverifier",
                r"[hH]ostnameVerifier\(\(\w+, ?\w+\) ?-> ?true",
            ),
            Pattern("java", "checkservertrusted", r"\bvoid checkServerTrusted\([^(){}]{0,200}\)[\w \n]{0,80}\{\s*\}"),
            Pattern(
                "shell config",
                "curl wget sslverify",
                r"\bcurl\b[^|;&]{0,200}? (?:-[sSLf]{0,4}k[sSLf]{0,4}|--insecure)\b|--no-check-certificate"
                r"|\bhttp\.sslVerify[ =]false",
                QUERY,
            ),
        ),
        in_tests="low",
    ),
    Rule(
        "eval",
        "medium",
        N_("Text run as code"),
        N_("Whoever controls this text controls the program."),
        (
            Pattern("python", "eval exec", r"(?<![\w.])(?<!def )(?:eval|exec)\((?!\)).{0,200}"),
            Pattern(
                "python",
                "pickle yaml",
                r"\b(?:pickle\.loads?|yaml\.unsafe_load)\(|\byaml\.load\((?!.{0,200}Loader)",
                severity="low",
            ),
            Pattern("js", "eval function", r"(?:(?<![\w.$])(?:window\.|globalThis\.)?eval|\bnew Function)\(.{0,200}"),
            Pattern("js", "vm", r"\bvm\.runIn(?:New|This)?Context\(.{0,200}"),
            Pattern("java", "eval", r"\b\w{0,40}[eE]ngine\.eval\(.{0,200}"),
            Pattern("shell", "eval", r"""\beval ["']?\$(?!\().{0,200}"""),
        ),
        in_tests="low",
    ),
    Rule(
        "shell-string",
        "medium",
        N_("Command run through a shell"),
        N_("A value in this string could run another command. Pass a program and its arguments instead."),
        (
            Pattern("python", "system popen", rf"\bos\.(?:system|popen){_PYTHON_BUILT}.{{0,200}}", severity="high"),
            Pattern(
                "python",
                "shell",
                rf"\b(?:run|call|check_call|check_output|Popen){_PYTHON_BUILT}.{{0,200}}\bshell ?= ?True",
                severity="high",
            ),
            Pattern(
                "python",
                "shell system popen getoutput",
                r"\bshell ?= ?True\b|\b(?:os\.(?:system|popen)|subprocess\.getoutput"
                r"|create_subprocess_shell)\(.{0,200}",
            ),
            Pattern(
                "js",
                "exec execsync execasync",
                rf"(?:(?<![\w.$])|\b(?:child_process|childProcess|cp)\.|(?<=child_process.\)\.))exec(?:Sync"
                rf"|Async)?{_JS_BUILT}.{{0,200}}",
                severity="high",
            ),
            Pattern(
                "js", "shell execsync exec", r"""\bshell: ?true\b|\b(?:execSync|child_process\.exec)\(\w.{0,200}"""
            ),
            Pattern(
                "go",
                "command commandcontext",
                r'\bexec\.Command(?:Context)?\((?:\w+, )?"(?:/bin/)?(?:ba|z)?sh", "-c".{0,200}',
            ),
            Pattern("python js", "sh bash", r"""[(\[]["'](?:/bin/)?(?:ba)?sh["'], \[?["']-c["'].{0,200}"""),
            Pattern("js", "exec", r"(?<![\w.$])exec\((?:cmd|command)\b(?!:|.{0,80}\) \{).{0,200}"),
            Pattern("rust", "command", r'\bCommand::new\("(?:/bin/)?(?:ba|z)?sh"\)[ \t\n]*\.args?\(&?\[?"-c"'),
            Pattern(
                "java",
                "getruntime processbuilder",
                r"\bgetRuntime\(\)\.exec\((?!new String\[).{0,200}"
                r'|\bProcessBuilder\("(?:/bin/)?(?:ba)?sh", "-c".{0,200}',
            ),
            Pattern("shell config", "curl wget", r"\b(?:curl|wget) [^|]{1,200}\| ?(?:sudo )?(?:ba|z)?sh\b", QUERY),
        ),
        in_tests="low",
    ),
    Rule(
        "sql-string",
        "medium",
        N_("SQL built from a string"),
        N_("A value in this string could change the query. Pass it as a parameter instead."),
        (
            Pattern(
                "source",
                "select insert update delete",
                rf"""\b{_VERB}.{{0,200}}?(?:[=<>(]|LIKE) ?(?:'%?(?:\$?\{{\w|%[sv]')|'?%?" ?\+ ?\w)""",
                ("string",),
            ),
            Pattern("python", "select insert update delete", rf"""\bf["']{_VERB}.{{0,200}}?[=<>] ?\{{\w"""),
            Pattern(
                "python go java",
                "select insert update delete",
                rf"""(?:(?<=printf\()|(?<=format\()|(?=".{{0,200}}" ?% ?[\w(]))"{_VERB}.{{0,200}}?[=<>] ?%[sv]""",
            ),
            Pattern("python", "select delete", rf"""\bf["'](?i:{_VERB}.{{0,200}}? where ).{{0,200}}?[=<>] ?'?\{{\w"""),
            # A clause on a line of its own, or added to a query later.
            Pattern("source", "where and or", rf"""{_CLAUSE}(?:'%?(?:\$?\{{\w|%[sv]')|'%?" ?\+ ?\w)""", ("string",)),
            Pattern("python", "where and or", rf"{_CLAUSE}\{{\w", ("string",), unless=r"(?s)\A(?!.*\bf[\"'])"),
            Pattern("js", "where and or", rf"{_CLAUSE}\$\{{", ("string",), unless=r"[\w>]`[^`]*\Z"),  # a tag escapes
            Pattern(
                "python rust",
                "format",
                rf"""(?:\bformat!\("|"(?=.{{0,200}}"\.format\()){_VERB}.{{0,200}}?[=<>] ?'?\{{""",
            ),
            Pattern("js", "select insert update delete", rf"(?<=[( ])`{_VERB}.{{0,200}}?[=<>] ?\$\{{"),
        ),
        in_tests="off",
    ),
)
