import pytest

from tests.checks.conftest import ai as ai
from tests.lsp.conftest import start as start
from tests.web.conftest import serve as serve


@pytest.fixture
def shop(repo):
    """cart.py has a hunk that a rule finds fault with, and new.py is added."""
    repo.commit(
        {"cart.py": "def total(cart):\n    return sum(cart)\n", "test_cart.py": "def test_total():\n    pass\n"}
    )
    repo.write("cart.py", "def total(cart):\n    breakpoint()\n    return sum(cart)\n")
    repo.write("test_cart.py", "")
    repo.write("new.py", "x = 1\n")
    return repo
