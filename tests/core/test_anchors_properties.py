from hypothesis import given, settings
from hypothesis import strategies as st

from review_lsp.core.anchors import Neighbour, place
from review_lsp.core.text import BOM, Span, count_lines, readable, split_lines

CODE = [
    *(b"", b"}", b"{", b")", b"} else {", b"return null;", b"// why", b"send(", b"first,", b"\xff\xfe", b"_"),
    *(b"if (queue.isEmpty() && !closed) {", b"total = price * quantity + shipping;", b"send(first, second);"),
    *(b"total = price * amount + shipping;", b"def handle_request(request, response):"),
]
lines = st.builds(bytes.__add__, st.sampled_from([b"", b"  ", b"    ", b"\t"]), st.sampled_from(CODE))
quick = settings(max_examples=150, derandomize=True, deadline=None)


def joined(some):
    return b"".join(line + b"\n" for line in some)


@st.composite
def histories(draw):
    """A text, spans of it, and two texts made of its pieces and of new lines."""
    old = draw(st.lists(lines, min_size=1, max_size=40))
    spans = st.integers(0, len(old) - 1).flatmap(lambda n: st.builds(Span, st.just(n), st.integers(n + 1, len(old))))
    pieces = st.lists(spans.map(lambda span: old[span.start : span.end]) | st.lists(lines, max_size=3), max_size=5)
    new, other = (joined(line for piece in draw(pieces) for line in piece) for _ in range(2))
    single = [Span(n, n + 1) for n in range(len(old))]
    return joined(old), single + draw(st.lists(spans, max_size=4)), new, other


def placed(old, spans, new, other):
    return place("own", old, spans, new, lambda: [Neighbour.of("other", b"", other)])


def text(data, span):
    return [readable(line) for line in split_lines(data)[span.start : span.end]]


@quick
@given(histories())
def test_places_are_in_their_file_and_exact_means_the_same_text(history):
    old, spans, new, other = history
    files = {"own": new, "other": other}
    for span, placement in zip(spans, placed(*history), strict=True):
        for path, (start, end) in (placement.location, *placement.candidates):
            assert 0 <= start < end <= count_lines(files[path]) or (start, end, files[path]) == (0, 0, b"")
        assert (placement.state == "ambiguous") == (len(set(placement.candidates)) > 1)
        if placement.state in ("exact", "edited"):
            same = text(files[placement.location.path], placement.location.span) == text(old, span)
            assert same == (placement.state == "exact")


@quick
@given(histories())
def test_no_placement_depends_on_the_other_comments(history):
    old, spans, new, other = history
    assert placed(*history) == [placed(old, [span], new, other)[0] for span in spans]


@quick
@given(histories())
def test_line_ends_and_a_bom_change_nothing(history):
    old, spans, new, other = history
    resaved = (BOM + text.replace(b"\n", b"\r\n") if text else text for text in (new, other))
    assert placed(old, spans, *resaved) == placed(*history)


@quick
@given(histories(), st.integers(0, 40))
def test_an_unrelated_line_only_shifts_the_others(history, at):
    old = split_lines(history[0])
    new = b"".join([*old[:at], b"log.debug(clock)\n", *old[at:]])
    placements = place("own", history[0], [Span(n, n + 1) for n in range(len(old))], new, list)
    assert [(p.state, p.location.span.start) for p in placements] == [("exact", n + (n >= at)) for n in range(len(old))]
