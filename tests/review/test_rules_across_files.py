import pytest

from review_lsp.core.errors import ReviewError
from review_lsp.core.rules.custom import read_rules
from tests.review.test_findings import in_editor, listed

TOTAL = """def total_price(items, discount):
    amount = 0
    for item in items:
        if item.quantity > 0:
            amount += item.unit_price * item.quantity
    return round(amount * (1 - discount), 2)
"""
CART = "class Cart:\n    def pay(self, order):\n        rate = eval(order.rate)\n        return rate * order.total\n"
NO_SLEEP = "id: no-sleep\nlanguage: Python\nseverity: error\nmessage: Poll instead\nrule:\n  pattern: time.sleep($$$)\n"


@pytest.fixture(autouse=True)
def _in_process(in_process):
    pass


def found(repo, before, after, rule=None):
    repo.commit(before)
    for path, text in after.items():
        repo.write(path, text)
    return [(each.claim.rule, each.path, each.claim.names) for each in listed(repo) if rule in (None, each.claim.rule)]


STALE = [
    ("shop/cart.py", "def pay(a): ...\n", "def charge(a): ...\n", "app.py", "from shop.cart import pay\n"),
    ("cart.py", "def pay(a): ...\n", "def pay(a, b): ...\n", "app.py", "import cart as c; c.pay(1)\n"),
    (
        "cart.py",
        "def pay(\n    a,\n    b=1,\n): ...\n",
        "def pay(\n    a,\n): ...\n",
        "b.py",
        "from cart import pay; pay(1, b=2)\n",
    ),
    ("cart.py", "def pay(a, b): ...\n", "def pay(b, a): ...\n", "b.py", "from cart import pay; pay(1, 2)\n"),
    ("cart.py", "def pay(): ...\n", "async def pay(): ...\n", "b.py", "from cart import pay; pay()\n"),
    ("cart.py", "LIMIT = 3\n", "MOST = 3\n", "b.py", "from cart import LIMIT\n"),
    (
        "cart.py",
        "class Cart:\n    def add(self): ...\n",
        "class Cart:\n    def put(self): ...\n",
        "b.py",
        "c = Cart(); c.add()\n",
    ),
    (
        "cart.py",
        "class Cart:\n    def __init__(self): ...\n",
        "class Cart:\n    def __init__(self, a): ...\n",
        "b.py",
        "from cart import Cart; Cart()\n",
    ),
    (
        "cart.ts",
        "export const pay = (a) => a\n",
        "export const pay = (a, b) => a\n",
        "b.ts",
        "import { pay } from './cart'; pay(1)\n",
    ),
    ("cart.js", "function pay() {}\n", "function charge() {}\n", "b.js", "const { pay } = require('./cart')\n"),
    ("cart/a.go", "func Pay(a int) {}\n", "func Pay(a, b int) {}\n", "cart/b.go", "func f() { Pay(1) }\n"),
    ("cart/a.go", "func Pay() {}\n", "func Charge() {}\n", "main.go", "func f() { cart.Pay() }\n"),
    ("src/cart.rs", "pub fn pay() {}\n", "pub fn charge() {}\n", "src/b.rs", "use crate::cart::pay;\n"),
    (
        "Cart.java",
        "class Cart {\n  void pay(int a) {\n  }\n}\n",
        "class Cart {\n  void pay(int a, int b) {\n  }\n}\n",
        "B.java",
        "class B { void f(Cart c) { c.pay(1); } }\n",
    ),
]
FINE = [
    ("cart.py", "def pay(a): ...\n", "def pay(a, b=1): ...\n", "b.py", "from cart import pay; pay(1)\n"),
    ("cart.py", "def pay(a): ...\n", "from bank import pay\n", "b.py", "from cart import pay\n"),
    ("cart.py", "def pay(a): ...\n", "x = 1\n", "b.py", "from bank import pay  # not cart.pay\npay('cart.pay')\n"),
    ("cart.py", "class Cart:\n    def get(self): ...\n", "class Cart: ...\n", "b.py", "Cart(options.get('a'))\n"),
    ("cart.py", "def pay(a): ...\n", "def pay(a, b): ...\n", "b.py", "from cart import pay; pay(*both)\n"),
]


@pytest.mark.parametrize("case", STALE + FINE)
def test_a_definition_that_unchanged_code_uses_the_old_way(repo, case):
    path, before, after, user, text = case
    expected = [("stale-reference", path, f"{user}:1")] if case in STALE else []
    assert found(repo, {path: before, user: text}, {path: after}, "stale-reference") == expected


def test_a_new_function_that_nearly_copies_one_in_another_file(repo):
    copy = TOTAL.replace("total_price", "basket_sum").replace("amount", "result").replace(", 2)", ", 3)")
    assert found(repo, {"cart.py": TOTAL}, {"basket.py": copy}) == [
        ("near-copy", "basket.py", "total_price (cart.py:1)")
    ]


def test_moved_code_raises_nothing_in_a_listing_or_afterwards_in_an_editor(repo):
    assert (
        found(
            repo, {"a.py": f"x = 1\n\n\n{CART}", "b.py": "y = 1\n"}, {"a.py": "x = 1\n", "b.py": f"y = 1\n\n\n{CART}"}
        )
        == []
    )
    repo.write("b.py", f"y = 12\n\n\n{CART}")
    assert in_editor(repo, "b.py") == []


def test_an_edit_inside_moved_code_is_found(repo):
    edited = CART.replace("        return", "        breakpoint()\n        return")
    files = {"a.py": "x = 1\n", "b.py": edited}
    assert found(repo, {"a.py": f"x = 1\n\n\n{CART}"}, files) == [("debug-leftover", "b.py", "")]


def test_a_repositorys_rule_counts_once_accepted(repo):
    files = {".review-lsp/rules/sleep.yml": NO_SLEEP, "a.py": "time.sleep(\n    1,\n)\ntime.sleep(2)\n"}
    assert found(repo, {"a.py": "time.sleep(1)\n"}, files) == []
    repo.run("accept", ".review-lsp/rules/sleep.yml")
    repo.write(".review-lsp/rules/sleep.yml", "")
    [finding] = listed(repo)
    assert (finding.claim.title, finding.claim.severity, finding.span.start) == ("Poll instead", "high", 3)


def test_a_repositorys_rule_can_be_switched_off(repo):
    files = {".review-lsp/rules/sleep.yml": NO_SLEEP, ".review-lsp/config.toml": '[rules.ignore]\nno-sleep = ["b.py"]'}
    sleeps = dict.fromkeys(["a.py", "b.py"], "time.sleep(1)\n")
    assert found(repo, files, sleeps) == [("no-sleep", "a.py", "")]
    repo.configure('[rules]\noff = ["no-sleep", "of-another-repository"]')
    assert listed(repo) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id: [", "line 1"),
        (NO_SLEEP.replace("Python", "cobol"), "language must be"),
        (NO_SLEEP.replace("no-sleep", "eval"), "built-in"),
        (NO_SLEEP.replace("pattern: time.sleep($$$)", "kind: nope"), "`nope` is invalid"),
        (NO_SLEEP.replace("rule:", "rul:"), "rul"),
        (NO_SLEEP + "  matches: a\nutils:\n  a: {has: {inside: {matches: a}}}\n", "refers to itself"),
        (NO_SLEEP.replace("$$$", "(" * 5000 + ")" * 5000), "longer than"),
        (NO_SLEEP + "metadata: " + "[" * 5000 + "]" * 5000, "nested"),
        (NO_SLEEP + "metadata: [&a [1], *a]", "aliases"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_bad_rule_file_is_named_with_its_cause(text, cause):
    with pytest.raises(ReviewError) as error:
        read_rules("rules/a.yml", text.encode())
    assert "rules/a.yml" in error.value.message
    assert cause in error.value.message
    assert "backtrace" not in error.value.message


def test_a_bad_rule_that_was_accepted_is_an_error_until_its_fix_is(repo):
    path = ".review-lsp/rules/sleep.yml"
    repo.commit({path: "id: ["})
    repo.write(path, NO_SLEEP)
    with pytest.raises(ReviewError, match=path):
        listed(repo)
    repo.run("accept", path)
    repo.write("a.py", "time.sleep(1)\n")
    assert [finding.claim.rule for finding in listed(repo)] == ["no-sleep"]
