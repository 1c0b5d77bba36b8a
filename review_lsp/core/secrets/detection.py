"""Finding credentials by what they look like, or by what they are called.

Every pattern starts with a literal, and runs only on text that holds it, so ordinary text costs a few plain searches.
A secret never includes a line end.
"""

from review_lsp.core.secrets.secret import Secret


def find(data: bytes, *, program: bool = False, whole: bool = False) -> list[Secret]:
    """The secrets in `data`, in order and apart.

    In a `program`, a value outside strings and comments is code. In a `whole` file, every key has its header.
    """
    # Imported here, because a listing that comes from the cache needs no patterns.
    from review_lsp.core.secrets.assignments import find_assigned
    from review_lsp.core.secrets.private_keys import find_keys
    from review_lsp.core.secrets.tokens import find_tokens

    found = [*find_tokens(data), *find_keys(data, whole), *find_assigned(data, program)]
    secrets: list[Secret] = []
    for secret in sorted(found, key=lambda each: each.start):
        if not secrets or secret.start >= secrets[-1].end:
            secrets.append(secret)
            continue
        last = secrets[-1]
        kind = last.kind if last.kind in ("token", "key") or secret.kind == "fragment" else secret.kind
        secrets[-1] = Secret(last.start, max(last.end, secret.end), kind)
    return secrets
