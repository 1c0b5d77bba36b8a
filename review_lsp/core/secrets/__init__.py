"""Finding credentials, and hiding them.

Code leaves through `masked_lines` or `masked_part`, which know its file. `mask` is for all other text.
"""

from review_lsp.core.secrets.code import masked_lines, masked_part, plain_lines, suspects
from review_lsp.core.secrets.detection import find
from review_lsp.core.secrets.masks import MASK, use_key
from review_lsp.core.secrets.prose import mask, mask_about
from review_lsp.core.secrets.secret_files import is_secret_file

__all__ = [
    "MASK",
    "find",
    "is_secret_file",
    "mask",
    "mask_about",
    "masked_lines",
    "masked_part",
    "plain_lines",
    "suspects",
    "use_key",
]
