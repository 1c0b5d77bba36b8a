"""What kinds of file a path is: its language, and its part in the project."""

import re
from functools import lru_cache

from review_lsp.core.lexing import LANGUAGES, language_of

_PARTS = {
    "test": r"/(?:tests?|testing|__tests__|specs?|testdata|e2e|fixtures)/|/(?:test_[^/]*|conftest|tests?)\.\w+$"
    r"|[._-](?:tests?|spec|cy)\.\w+$|[a-z](?:Tests?|IT)\.\w+$",
    "example": r"/(?:docs?|examples?|samples?|bench(?:es|marks?)?)/|\.(?:example|sample)$",
    "script": r"/(?:scripts?|bin|tools|cli|cmd|commands)/|/(?:cli|main|__main__|setup|manage|build)\.\w+$",
    "package": r"/__init__\.pyi?$",
    "prose": r"\.(?:md|mdx|rst|txt|adoc)$",
    "translation": r"\.(?:pot?|xlf|xliff|arb|ftl|strings)$|/(?:locales?|i18n|l10n|translations)/.*\.(?:json|ya?ml)$",
    "minified": r"[.-]min\.\w+$|\.map$",
    "json": r"\.jsonc?$",
    "migration": r"/(?:migrations?|migrate|alembic/versions|db/changelog)/(?!__init__)|/V\d[\d_.]*__[^/]*\.sql$",
    "auth": r"/(?:auth[nz]?|authentication|authorization|permissions)(?:/.*)?\.(?:py|[jt]sx?|go|rs|java|kt|rb)$",
    "ci": r"^/(?:\.github/(?:workflows|actions)|\.circleci|\.buildkite|\.ci)/|/Jenkinsfile$"
    r"|/(?:\.gitlab-ci|\.travis|\.drone|azure-pipelines|bitbucket-pipelines|\.pre-commit-config)\.ya?ml$",
}
# The languages in which programs are written, as opposed to configured.
_SOURCE = {"python", "js", "go", "rust", "java", "c", "sql", "ruby", "shell"}
ASIDE = ("test", "example", "prose")
KINDS = frozenset({*LANGUAGES, *_PARTS, "source", "any"})


@lru_cache(maxsize=4096)
def kinds_of(path: str) -> tuple[str, frozenset[str]]:
    """The file's language, if known, and all of its kinds."""
    kinds = {"any", *(part for part, pattern in _PARTS.items() if re.search(pattern, "/" + path))}
    language = "" if "minified" in kinds else language_of(path)
    if language:
        kinds |= {language, "source"} if language in _SOURCE else {language}
    return language, frozenset(kinds)


def is_aside(path: str) -> bool:
    """Whether it is a test, an example or documentation."""
    return not kinds_of(path)[1].isdisjoint(ASIDE)
