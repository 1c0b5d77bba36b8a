"""Nothing wrong in itself, but worth a closer look. Each needs a real call or statement, never a bare keyword."""

from review_lsp.core.language import N_
from review_lsp.core.rules.rule import ANYWHERE, QUERY, Pattern, Rule

_ANY_LINE = r"^[ \t]*+(?![#]|//|--)\S.*"
_DESTROYS = (
    r"\b(?:DROP (?:TABLE|DATABASE|SCHEMA|COLUMN)\b.{0,80}|TRUNCATE TABLE\b.{0,80}"
    r"""|(?:DELETE FROM [\w.`"]{1,80}+|UPDATE [\w.`"]{1,80} SET (?:(?!WHERE)[^;"`\n]){1,200}+)(?:;|(?<=\w)["'`]\)"""
    r"""|(?<=")\)))"""
)
_DESTROYS_WORDS = "drop truncate delete update"

# dependencies.py does the matching: a line's meaning in a manifest depends on its section.
NEW_DEPENDENCY = Rule(
    "new-dependency",
    "info",
    N_("New dependency"),
    N_("Check that {names} is the package that was meant, and that it is needed."),
    (),
)

RULES = (
    NEW_DEPENDENCY,
    Rule(
        "destructive-sql",
        "medium",
        N_("Destructive SQL"),
        N_("This destroys data. Check that it is meant, and that there is a way back."),
        (
            Pattern("sql", _DESTROYS_WORDS, rf"(?i){_DESTROYS}|\bTRUNCATE \w.{{0,80}}"),
            Pattern("sql", "delete", r"(?i)\bDELETE[ \t\n]+FROM [\w.]++(?:\s+WHERE (?:1 ?= ?1|true))?(?:\s*;|\n?\Z)"),
            Pattern("sql", "update", r"(?i)\bUPDATE [\w.]++[ \t\n]+SET\b(?:(?!WHERE)[^;]){1,400}+;"),
            Pattern("source", "delete", r'\bDELETE FROM [\w.]++;?[ \t]*\n\s*(?:"""|`)', ("string",)),
            Pattern("sql", "drop", r"(?i)\bALTER TABLE [\w.]+ DROP (?:IF EXISTS )?\w+[;,]"),
            Pattern("python", "drop", r"\b(?:metadata|db)\.drop_all\("),
            Pattern("sql", "drop", r"(?i)\bDROP (?:INDEX|VIEW|CONSTRAINT|TRIGGER)\b.{0,80}", severity="low"),
            Pattern("source", _DESTROYS_WORDS, _DESTROYS, QUERY),
            Pattern("source", _DESTROYS_WORDS, rf"""(?<=\(["'`])(?i:{_DESTROYS})""", QUERY),
            Pattern(
                "migration",
                "drop removefield deletemodel droptable dropcolumn remove",
                r"\b(?:drop_(?:table|column)|remove_column|migrations\.(?:RemoveField|DeleteModel)"
                r"|drop(?:Table|Column))\b.{0,80}",
            ),
        ),
        in_tests="off",
    ),
    Rule(
        "migration",
        "info",
        N_("Migration changed"),
        N_("Check that it suits the data in production, and that it can be undone."),
        (
            Pattern("migration", "", _ANY_LINE, ANYWHERE),
            Pattern("sql", "alter", r"(?i)\bALTER TABLE\b.{0,200}"),
        ),
        on="changed",
        in_tests="off",
        once=True,
        yields_to="destructive-sql",
    ),
    Rule(
        "public-name-removed",
        "low",
        N_("Public name removed"),
        N_("Other code may still use {names}."),
        (
            Pattern(
                "python",
                "def class",
                r"^(?:(?:async )?def|class|    (?:async )?def(?= \w+\((?:self|cls)\b|.*\($)) (?P<name>[A-Za-z]\w*)",
            ),
            Pattern(
                "js",
                "export exports",
                r"^(?:export (?:default |declare |abstract |async ){0,3}(?:function\*?|class|const|let|var|interface"
                r"|type|enum) |(?:module\.)?exports\.(?=\w+ =))(?P<name>[\w$]+)",
            ),
            Pattern(
                "go",
                "func type var const",
                r"^(?:func(?: \((?:\w+ )?\*?[A-Z][^)]{0,80}\))?|type|var|const) (?P<name>[A-Z]\w*)",
            ),
            Pattern(
                "rust",
                "pub",
                r"\bpub (?:(?:async |unsafe |const ){0,3}fn|struct|enum|trait|type|const|static|mod) (?P<name>\w+)",
            ),
            Pattern(
                "java",
                "public",
                r"\bpublic (?:[\w<>\[\],.?]{1,80} ){0,6}?(?:(?:class|interface|enum|record) |(?=\w+\())(?P<name>\w+)",
            ),
        ),
        on="removed",
        in_tests="off",
        once=True,
        yields_to="test-deleted",
    ),
    Rule(
        "auth-change",
        "info",
        N_("Access control changed"),
        N_("Check who can now do what."),
        (
            Pattern(
                "source",
                "required preauthorize secured rolesallowed permitall useguards authorize exempt",
                r"@(?:(?:login|permission|staff_member|jwt|auth|admin|roles?)_required|csrf_exempt|PreAuthorize"
                r"|Secured|RolesAllowed|PermitAll|UseGuards)\b.{0,200}",
            ),
            Pattern(
                "source",
                "authenticate authorize permission permissions perm role checkpermission requirepermission checkrole "
                "password checkpassword verifypassword verifytoken token haspermission hasrole requireauth requirerole "
                "permitall",
                r"\b(?:[aA]uthenticate|[aA]uthorize|(?:[hH]as|[cC]heck|[rR]equire)_?(?:[pP]erm(?:issions?)?|[rR]ole)"
                r"|(?:[cC]heck|[vV]erify)_?(?:[pP]assword|[tT]oken)|permitAll)\(.{0,200}",
            ),
            Pattern(
                "source",
                "jwt authenticated isauthenticated admin isadmin superuser permission requireauth csrf",
                r"(?:\bjwt\.(?:decode|encode|sign|verify|Parse\w*)\(|\.is_?(?:[aA]uthenticated|[aA]dmin|superuser)\b"
                r"|\bpermission_classes ?=|\brequireAuth[,()]|\.csrf\().{0,200}",
            ),
            Pattern(
                "source",
                "authmiddleware middleware depends",
                r"\b[aA]uth_?[mM]iddleware[,()]|\bDepends\((?:get_current_|require_|verify_)\w+",
            ),
            Pattern(
                "source", "login logout signin", r"\b(?:def|function|func|fn) (?:[lL]og(?:in|out)|[sS]ignIn)\(.{0,200}"
            ),
            Pattern("auth", "", r"^[ \t]*+(?![#\"']|//|/\*|import |from |use )\S.*"),
            Pattern(
                "sql",
                "grant revoke policy security",
                r"(?i)\b(?:(?:GRANT|REVOKE) \w|(?:CREATE|ALTER|DROP) POLICY|ROW LEVEL SECURITY).{0,200}",
            ),
        ),
        on="changed",
        in_tests="off",
        once=True,
    ),
    Rule(
        "crypto-change",
        "info",
        N_("Cryptography changed"),
        N_("Check the algorithm, and where keys and random values come from."),
        (
            Pattern(
                "python",
                "hashlib hmac secrets bcrypt fernet cipher aes rsa cryptography crypto",
                r"(?:\b(?:hashlib|hmac|bcrypt|AES|rsa)\.\w+\(|\bsecrets\.(?:token_\w+|compare_digest)\("
                r"|\b(?:Fernet|Cipher)\(|^from (?:cryptography|Crypto)\b).{0,200}",
            ),
            Pattern(
                "js",
                "crypto bcrypt argon2 createhash createhmac createcipheriv",
                r"(?:\b(?:crypto(?:\.subtle)?|bcrypt|argon2)\.(?!randomUUID)\w+"
                r"|\bcreate(?:Hash|Hmac|Cipheriv))\(.{0,200}",
            ),
            Pattern(
                "go",
                "md5 sha1 sha256 sha512 hmac aes cipher rsa ecdsa ed25519 bcrypt subtle",
                r"\b(?:md5|sha1|sha256|sha512|hmac|aes|cipher|rsa|ecdsa|ed25519|bcrypt|subtle)\.[A-Z]\w*\(.{0,200}",
            ),
            Pattern(
                "rust",
                "md5 sha1 sha256 sha512 hmac aes256gcm argon2 ring bcrypt",
                r"\b(?:[mM]d5|Sha(?:1|256|512)|Hmac|Aes256Gcm|Argon2|bcrypt"
                r"|ring(?=::(?:aead|digest|hmac|signature)))::.{0,200}",
            ),
            Pattern(
                "java",
                "cipher messagedigest mac keygenerator secretkeyfactory secretkeyspec securerandom",
                r"(?:\b(?:Cipher|MessageDigest|Mac|KeyGenerator|SecretKeyFactory)\.getInstance"
                r"|\bnew (?:SecretKeySpec|SecureRandom))\(.{0,200}",
            ),
        ),
        on="changed",
        in_tests="off",
        once=True,
    ),
    Rule(
        "locking-change",
        "info",
        N_("Locking changed"),
        N_("Check for races and deadlocks."),
        (
            Pattern(
                "python",
                "lock rlock semaphore acquire flock update",
                r"\b(?:R?Lock|Semaphore|flock|select_for_update)\(|\.acquire\(|\bwith (?:[\w.]{0,80}[._])?lock:",
            ),
            Pattern(
                "js",
                "mutex semaphore atomics runexclusive",
                r"\bnew (?:Mutex|Semaphore)\(|\bAtomics\.\w+\(|\.runExclusive\(|\bmutex\.\w+\(",
            ),
            Pattern("go", "lock rlock unlock runlock mutex rwmutex", r"\.R?(?:Lock|Unlock)\(\)|\bsync\.(?:RW)?Mutex\b"),
            Pattern(
                "rust",
                "mutex rwlock lock",
                r"\b(?:Mutex|RwLock)(?:::new\(|<)|(?<!stdin\(\))(?<!stdout\(\))(?<!stderr\(\))\.(?:try_)?lock\(\)",
            ),
            Pattern(
                "java",
                "synchronized reentrantlock lock unlock",
                r"\bsynchronized\b|\bnew ReentrantLock\(|\.(?:lock|unlock)\(\)",
            ),
            Pattern("source", "update lock advisory", r"\bFOR UPDATE\b|\bLOCK TABLES?\b|\bpg_advisory_\w+", QUERY),
        ),
        on="changed",
        in_tests="off",
        once=True,
    ),
    Rule(
        "ci-change",
        "info",
        N_("CI changed"),
        N_("This changes what is checked, or what runs with the project's credentials."),
        (Pattern("ci", "", _ANY_LINE, ANYWHERE),),
        on="changed",
        once=True,
    ),
)
