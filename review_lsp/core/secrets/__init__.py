"""Finding credentials, and hiding them.

Code leaves through `masked_lines` or `masked_part`, which know its file. `mask` is for all other text.
"""

from review_lsp.core.secrets.code import masked_lines, masked_part, plain_lines, suspects, unguessable
from review_lsp.core.secrets.copies import SecretFiles, masking_key, use_secret_files
from review_lsp.core.secrets.detection import find
from review_lsp.core.secrets.masks import MASK, use_key
from review_lsp.core.secrets.prose import mask
from review_lsp.core.secrets.quotable import distinctive_values_of, values_of
from review_lsp.core.secrets.secret_files import is_secret_file

__all__ = [
    "MASK",
    "SecretFiles",
    "distinctive_values_of",
    "find",
    "is_secret_file",
    "mask",
    "masked_lines",
    "masked_part",
    "masking_key",
    "plain_lines",
    "suspects",
    "unguessable",
    "use_key",
    "use_secret_files",
    "values_of",
]
