"""What every source's claims need before they become findings."""

from collections.abc import Collection, Sequence

from msgspec import structs

from review_lsp.core.changes.hunks import hunk_id
from review_lsp.core.remarks.findings import Claim
from review_lsp.core.secrets import is_secret_file, mask


def finding_id(name: str, text: bytes) -> str:
    return "f" + hunk_id(name, text)[:9]


def without_values(claim: Claim, names: Sequence[str], values: Collection[bytes]) -> Claim:
    """A claim must not quote a secret file. A fix for one always would."""
    if is_secret_file(*names):
        claim = structs.replace(claim, fix=None, reach=None, names=mask(claim.names, values))
    if not values:
        return claim
    title, detail, *command = (mask(text, values) for text in (claim.title, claim.detail, *claim.command))
    return structs.replace(claim, title=title, detail=detail, command=tuple(command))
