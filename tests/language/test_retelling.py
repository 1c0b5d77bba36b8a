import pytest

from review_lsp.core.language import _, sentences, speaking
from review_lsp.core.retelling import retold

STORED = [
    lambda: _("review-lsp stopped before sending."),
    lambda: _("{agent} said nothing for {seconds:.0f} seconds and was stopped.").format(agent="codex", seconds=90),
    lambda: _("The agent gave no outcome. It ended with: {words}").format(words="Done. 好。 Cancel {words}"),
    lambda: sentences(
        _("{agent} failed ({said}).").format(agent="claude", said="Bad (very). Try later."),
        _("Run {agent} in a terminal to see whether it works there.").format(agent="claude"),
    ),
    lambda: "Not ours. 不是我们的。",
]


@pytest.mark.parametrize("say", STORED)
@pytest.mark.parametrize(("writer", "reader"), [("en", "zh_CN"), ("zh_CN", "en"), ("en", "en"), ("zh_CN", "zh_CN")])
def test_a_stored_message_reads_as_if_it_was_written_for_the_reader(say, writer, reader):
    with speaking(writer):
        stored = say()
    with speaking(reader):
        assert retold(stored) == say()
