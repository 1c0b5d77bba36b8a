from hypothesis import given
from hypothesis import strategies as st

from review_lsp.core.changes.versions import FILE, Version
from review_lsp.core.history.reverting import revert
from review_lsp.core.text import split_lines


def version(lines):
    return Version(FILE, b"".join(lines))


def edited(data, lines, author):
    """Some lines replaced, removed or inserted. No new line exists anywhere else."""
    result = []
    for number, line in enumerate(lines):
        new = f"{author} {number}\n".encode()
        result += data.draw(st.sampled_from([[line], [line], [line], [new], [], [new, line]]))
    return result


@given(st.data())
def test_reverting_takes_out_all_of_our_lines_and_restores_all_that_we_removed(data):
    old = [f"line {number}\n".encode() for number in range(8)]
    made = edited(data, old, "ours")
    tip = edited(data, made, "theirs")
    result = split_lines(revert(version(made), version(old), version(tip), version(tip)).data)
    assert not [line for line in result if line.startswith(b"ours")]
    assert set(old) - set(made) <= set(result)
    assert len(result) == len(set(result))
    if all(line in tip for line in made if line.startswith(b"ours")):
        assert {line for line in tip if line.startswith(b"theirs")} <= set(result)


def test_a_file_that_we_created_keeps_only_what_others_added():
    made, tip = version([b"ours\n"]), version([b"ours\n", b"theirs\n"])
    assert revert(made, None, tip, tip) == version([b"theirs\n"])
