"""A comment is on the lines between « and ». In the later text, they mark where it is shown."""

import pytest

from review_lsp.core.anchors import Location, Neighbour, place
from review_lsp.core.anchors.gained import GainedLines
from review_lsp.core.text import Span

TOTAL = """\
def total(cart):
    amount = 0
    for item in cart.items:
        «amount += item.price * item.quantity»
    return round(amount, 2)

"""
SHIP = """\
def ship(order):
    label = carrier.book(order.address)
    order.notify(label.tracking_number)
    return label

"""
REFUND = """\
def refund(payment):
    receipt = gateway.reverse(payment.reference)
    ledger.record(receipt)
    return receipt

"""


def plain(text):
    return text.replace("«", "").replace("»", "")


def marked(text):
    return Span(text.count("\n", 0, text.index("«")), text.count("\n", 0, text.index("»")) + 1)


def placed(before, after, **others):
    """`others` gives other files as their text today, or as (at the base, today)."""
    pairs = {path: texts if isinstance(texts, tuple) else ("", texts) for path, texts in others.items()}
    neighbours = [Neighbour.of(path, was.encode(), plain(now).encode()) for path, (was, now) in pairs.items()]
    now = None if after is None else plain(after).encode()
    return place("cart", plain(before).encode(), [marked(before)], now, lambda: neighbours)[0]


def check(before, after, state, **others):
    texts = {"cart": after or ""} | {path: t[1] if isinstance(t, tuple) else t for path, t in others.items()}
    ((path, text),) = [(path, text) for path, text in texts.items() if "«" in text]
    placement = placed(before, after, **others)
    assert (placement.state, placement.location) == (state, Location(path, marked(text)))


def test_comment_follows_its_line_down():
    check(TOTAL, SHIP + TOTAL, "exact")


@pytest.mark.parametrize("resave", [lambda t: t.replace("\n", "\r\n"), "\ufeff".__add__, str.rstrip])
@pytest.mark.parametrize("text", [TOTAL, "«pay()»\nship()\n", "ship()\n«pay()»\n"])
def test_line_ends_and_a_bom_are_no_edit(resave, text):
    check(text, resave(text), "exact")
    check(resave(text), text, "exact")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("item.quantity", "item.quantity * rate"),
        ("amount", "subtotal"),
        ("    ", "\t"),
        ("quantity»", "quantity »"),
        ("«amount += ", "«# amount += "),
    ],
)
def test_any_other_change_to_the_line_is_an_edit(old, new):
    check(TOTAL, TOTAL.replace(old, new), "edited")


def test_edits_in_other_scripts_are_followed():
    text = "# 概要\n\n«この関数は合計金額を計算して返します。»\n\n使い方は次のとおりです。\n"
    check(text, text.replace("返します", "画面に表示します"), "edited")


def test_wrapping_and_joining():
    joined = "start()\n«send(recipient, 'Your order', body, retries=3)»\nstop()\n"
    wrapped = 'start()\n«send(\n    recipient,\n    "Your order",\n    body,\n    retries=3,\n)»\nstop()\n'
    check(joined, wrapped, "edited")
    check(wrapped, joined, "edited")
    check(plain(wrapped).replace("body,", "«body,»"), joined, "edited")


@pytest.mark.parametrize("line", ["Price price = catalog.lookup(sku);", "return price.withTax(region);"])
def test_both_of_two_merged_statements_go_to_the_result(line):
    before = "Price quote(Sku sku) {\n  Price price = catalog.lookup(sku);\n  return price.withTax(region);\n}\n"
    after = "Price quote(Sku sku) {\n  «return catalog.lookup(sku).withTax(region);»\n}\n"
    check(before.replace(line, f"«{line}»"), after, "edited")


def test_similar_lines_that_change_places_keep_their_own_comments():
    before = "setup();\n«int left = box.getLeft() + margin;»\nint right = box.getRight() - margin;\ndraw();\n"
    after = "setup();\nlong right = box.getRight() - gap;\n«long left = box.getLeft() + gap;»\ndraw();\n"
    check(before, after, "edited")


def test_a_brace_goes_with_the_line_that_it_closes():
    before = "void run() {\n  if (ready) {\n    start();\n  «}»\n}\n"
    after = "void run() {\n  try {\n    if (ready) {\n      start();\n    «}»\n  } finally {\n    stop();\n  }\n}\n"
    check(before, after, "edited")


def test_moves_within_the_file():
    check(TOTAL + SHIP + REFUND, SHIP + REFUND + TOTAL, "exact")
    check(TOTAL + SHIP + REFUND, SHIP + REFUND + TOTAL.replace("amount", "due"), "edited")


@pytest.mark.parametrize("heading", ["def total_again(cart):", "def total(cart, coupon):"])
def test_comment_stays_with_the_original_when_a_twin_is_added(heading):
    twin = plain(TOTAL).replace("def total(cart):", heading)
    check(SHIP + TOTAL + REFUND, SHIP + twin + TOTAL + REFUND, "exact")
    check(SHIP + TOTAL + REFUND, SHIP + TOTAL + twin + REFUND, "exact")


def test_a_new_block_that_starts_the_same_way_does_not_take_the_comment():
    old, new = "«@cached»\n" + SHIP, "@cached\n" + REFUND
    check(plain(TOTAL) + old, plain(TOTAL) + new + old, "exact")


def test_an_edited_original_wins_over_a_copy_of_its_line_elsewhere():
    copy = SHIP.replace("    return", "        amount += item.price * item.quantity\n    return")
    check(TOTAL + REFUND + SHIP, TOTAL.replace("quantity", "quantity * rate") + REFUND + copy, "edited")


@pytest.mark.parametrize(
    ("after", "lines"),
    [
        (TOTAL + TOTAL + SHIP + REFUND, [3, 9]),
        (SHIP + REFUND + TOTAL + "rate = 2\n" + TOTAL, [13, 20]),
        (TOTAL.replace("»", "\n        amount += item.price * item.quantity") + SHIP + REFUND, [3, 4]),
    ],
)
def test_equal_candidates_are_ambiguous(after, lines):
    placement = placed(TOTAL + SHIP + REFUND, after)
    assert (placement.state, placement.candidates) == ("ambiguous", tuple(("cart", (n, n + 1)) for n in lines))


def test_deleted_code_is_outdated_where_it_was():
    check(SHIP + TOTAL + REFUND, SHIP + "«»" + REFUND, "outdated")


def test_replaced_code_is_outdated_on_its_replacement():
    check(TOTAL, TOTAL.replace("amount += item.price * item.quantity", "raise NotImplementedError"), "outdated")


def test_comment_does_not_jump_to_a_twin_that_was_there_all_along():
    twin = plain(TOTAL).replace("total", "estimate")
    assert placed(SHIP + TOTAL + twin, SHIP + twin).state == "outdated"
    assert placed(SHIP + twin + TOTAL, SHIP + twin).state == "outdated"


def test_a_common_line_does_not_jump_to_new_code():
    before = "Node find(Key key) {\n  if (tree.isEmpty())\n    «return null;»\n  return tree.search(key);\n}\n"
    new = "String title() {\n  for (Page page : pages)\n    visit(page);\n  return null;\n}\n"
    rest = (SHIP + REFUND) * 5
    assert placed(before + rest, rest + new).state == "outdated"


@pytest.mark.parametrize("after", [None, ""])
def test_a_file_that_is_gone_or_empty(after):
    placement = placed(TOTAL, after)
    assert (placement.state, placement.location) == ("outdated", ("cart", (0, 0)))


def test_a_range_grows_and_shrinks_with_its_code():
    before = "«" + SHIP.replace("return label", "return label»") + REFUND
    check(before, before.replace("    order.n", "    audit(order)\n    order.n"), "edited")
    check(before, before.replace("    order.notify(label.tracking_number)\n", ""), "edited")
    check(before, before.replace(")\n    return label»", ")»"), "edited")
    check(before, before.replace("return label»", "yield from parcels()»"), "edited")


def test_a_range_that_is_torn_apart_goes_with_its_larger_part():
    before = "«limit = 5\n" + SHIP.replace("return label", "return label»") + REFUND + plain(TOTAL)
    check(before, "«" + SHIP.replace("return label", "return label»") + REFUND + plain(TOTAL) + "limit = 5\n", "edited")


def test_a_range_of_which_only_a_brace_is_left_is_outdated():
    before = "«if (customer.isBlocked()) {\n  throw new Refusal(customer.reason());\n}»\n"
    assert placed(before, "while (busy) {\n  sleep();\n}\n").state == "outdated"


def test_a_blank_line_goes_with_the_code_around_it():
    check(SHIP[:-1] + "«»\n" + REFUND, plain(TOTAL) + SHIP[:-1] + "«»\n" + REFUND, "exact")


def test_moves_to_another_file():
    check(SHIP + TOTAL, SHIP, "exact", sums=TOTAL)
    check(SHIP + TOTAL, SHIP, "exact", sums=(REFUND, REFUND + TOTAL))
    check(SHIP + TOTAL, SHIP, "edited", sums=(REFUND, TOTAL.replace("    ", "  ").replace("2", "4") + REFUND))
    check("«MAX_RETRIES = 5»\n" + SHIP, SHIP, "exact", settings=("DEBUG = 0\n", "DEBUG = 0\n«MAX_RETRIES = 5»\n"))


def test_follows_a_renamed_file():
    check(SHIP + TOTAL, None, "exact", basket=SHIP + TOTAL, unrelated=REFUND)
    check("«go()»\n", None, "exact", basket="«go()»\n")


def test_moves_into_a_long_file():
    filler = "".join(f"entry_{n} = {n}\n" for n in range(3000))
    check(SHIP + TOTAL, SHIP, "exact", sums=filler + TOTAL + filler)
    check(SHIP + TOTAL, SHIP, "exact", sums=(filler, filler + TOTAL))
    twice = placed(SHIP + TOTAL, SHIP, sums=filler + TOTAL + filler + TOTAL + filler)
    assert twice.candidates == (("sums", (3003, 3004)), ("sums", (6009, 6010)))


def test_only_a_little_of_a_long_file_is_searched():
    gains = GainedLines(Neighbour.of("long", b"", b"".join(b"line %d\n}\n" % n for n in range(50_000))))
    for sought in ([b"line7000", b"}"], [b"}"]):
        assert 0 < len(gains.around(sought)[1]) < 200


def test_code_that_another_file_had_already_has_not_moved_there():
    assert placed(SHIP + TOTAL, SHIP, sums=(plain(TOTAL), TOTAL + REFUND)).state == "outdated"


def test_a_common_line_in_another_file_is_no_move():
    assert placed("«import os»\n" + SHIP, SHIP, other="import os\n" + REFUND).state == "outdated"


def test_a_copy_of_the_whole_file_is_no_move():
    rest = "".join(SHIP.replace("label", f"label{n}") for n in range(5))
    assert placed(rest + TOTAL, rest, vendored=rest + TOTAL).state == "outdated"


def test_a_move_to_two_files_is_ambiguous():
    placement = placed(SHIP + TOTAL, SHIP, one=TOTAL, two=REFUND + TOTAL)
    assert (placement.state, placement.location.path) == ("ambiguous", "cart")
    assert placement.candidates == (("one", (3, 4)), ("two", (8, 9)))


def test_other_files_are_not_read_while_the_code_is_in_its_own():
    origin = plain(TOTAL).encode()
    (placement,) = place("cart", origin, [marked(TOTAL)], origin.replace(b"price", b"cost"), pytest.fail)
    assert placement.state == "edited"


def test_thousands_of_shuffled_lines():
    lines = [b"setting_%d = load(%d)\n" % (n, n % 7) for n in range(3000)]
    order = [n * 1201 % 3000 for n in range(3000)]
    spans = [Span(n, n + 1) for n in order]
    placements = place("cart", b"".join(lines), spans, b"".join(lines[n] for n in order), list)
    assert [(p.state, p.location.span.start) for p in placements] == [("exact", n) for n in range(3000)]


def test_a_repetitive_file():
    check("0,\n" * 5000 + "«0,»\n" + "0,\n" * 5000, "1,\n" + "0,\n" * 5000 + "«0,»\n" + "0,\n" * 5000, "exact")


def test_a_minified_file():
    text = "«" + ";".join(f"a{n}=f({n})" for n in range(20000)) + "»"
    check(text, "// built\n" + text.replace("a777=", "b777="), "edited")


def test_a_candidate_never_reaches_past_the_end():
    placement = placed("«}\n{»\n", "}\n}\n")
    assert max(location.span.end for location in (placement.location, *placement.candidates)) == 2


def test_a_wrapped_line_starts_at_its_head_though_most_of_it_comes_later():
    before = "start()\n«x = [(s, 1) for s in machinery.SOURCE_SUFFIXES if allowed(s)]»\nstop()\n"
    check(before, before.replace("[(s, 1)", "[(\n    s,\n    1,\n)"), "edited")
