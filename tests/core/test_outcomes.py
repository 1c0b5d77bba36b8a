import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from review_lsp.core.handover.outcomes import Outcome, read_outcomes
from review_lsp.core.handover.prompt import CommentEntry, compose

IDS = ["c1", "c2", "c12"]


def read(reply, **options):
    return read_outcomes(reply, IDS, **options)


@pytest.mark.parametrize(
    "heading",
    [
        "COMMENT OUTCOMES",
        "## Comment outcomes",
        "**COMMENT OUTCOMES:**",
        "### **Comment Outcomes** (batch b1)",
        "`COMMENT OUTCOMES`",
        "## Comment outcome for batch b1",
        "Here are the comment outcomes:",
        "\ufeffCOMMENT OUTCOMES\r\n----------------\r\n",
        "COMMENT OUTCOMES\n\n| ID | Outcome | Detail |\n|---|:--|---|",
    ],
)
def test_any_heading(heading):
    assert read(f"{heading}\n- c1 | COMPLETED | Renamed.") == {"c1": Outcome("completed", "Renamed.")}


@pytest.mark.parametrize(
    "line",
    [
        "- c1 | COMPLETED | Used `a | b`.",
        "- c1 | \x1b[1;32mCOMPLETED\x1b[0m | Used `a | b`.",
        "* `c1` | **Completed** | Used `a | b`.",
        "\u2022 C1|completed|Used `a | b`.",
        "1. **c1** | \u2705 COMPLETED | Used `a | b`.",
        "2) __c1__ | __COMPLETED__ | Used `a | b`.",
        "- **c1** (`cart.py:3`): COMPLETED \u2014 Used `a | b`.",
        "| 1 | c1 | cart.py:3 | COMPLETED | Used `a | b`. |",
        "\u2502 c1 \u2502 COMPLETED \u2502 Used `a | b`. \u2502",
        "- c1: Completed. Used `a | b`.",
        "- [x] c1 | COMPLETED | Used `a | b`.",
        "| c1 | COMPLETED | Used `a | b`. |",
        "- `c1 | COMPLETED | Used `a | b`.`",
        "- **c1 | COMPLETED | Used `a | b`.**",
        "- Comment c1: COMPLETED \u2014 Used `a | b`.",
        "- **c1:** **COMPLETED:** Used `a | b`.",
        "  - [c1] - COMPLETED - Used `a | b`.\r",
        "```\n- c1 | COMPLETED | Used `a | b`.\n```\nAnything else?",
    ],
)
def test_any_line(line):
    assert read(f"Done.\n\nCOMMENT OUTCOMES\n{line}\n") == {"c1": Outcome("completed", "Used `a | b`.")}


def test_each_comment_has_its_own_result():
    reply = "```\nCOMMENT OUTCOMES\n- c1 | STALE\n- c12 | FAILED | No\n  network.\n- c2 | UNRESOLVED | Which?\n```\n"
    assert read(reply) == {
        "c1": Outcome("stale", ""),
        "c12": Outcome("failed", "No\nnetwork."),
        "c2": Outcome("unresolved", "Which?"),
    }


@pytest.mark.parametrize(
    "reply",
    [
        "- c1 | COMPLETED | no heading",
        "- c1 | COMPLETED | before the heading\nCOMMENT OUTCOMES",
        "COMMENT OUTCOMES\n- c1 | COMPLETED | yes\n- c1 | FAILED | no",
        "COMMENT OUTCOMES\n- c1 | FAILED | no\n\nCOMMENT OUTCOMES\n- c1 | COMPLETED | yes",
        "COMMENT OUTCOMES\n- c1 | COMPLETED | yes\n- c1 | FAILED (tests) | no",
        "COMMENT OUTCOMES\n- c1 | COMPLETED | yes\n- c1 | NOT COMPLETED | no",
        "COMMENT OUTCOMES\n- c7 | COMPLETED | foreign, unlike c1",
        "COMMENT OUTCOMES\n- ID | COMPLETED | detail",
        "COMMENT OUTCOMES\n> - c1 | COMPLETED | quoted",
        "> COMMENT OUTCOMES\n- c1 | COMPLETED | under a quoted heading",
        "I was to write\n```\nCOMMENT OUTCOMES\n- c1 | COMPLETED | example\n```\nbut I did nothing.",
        "COMMENT OUTCOMES\n- c1 | NOT COMPLETED | no",
        "COMMENT OUTCOMES\n- c1 | ~~COMPLETED~~ | no",
        "COMMENT OUTCOMES\n- c1 | COMPLETED? | perhaps",
        "COMMENT OUTCOMES\n- c1 | COMPLETED or FAILED | either",
        "COMMENT OUTCOMES\n- c1: completed nothing",
        "COMMENT OUTCOMES\nI cannot say c1 | COMPLETED | yet",
        "COMMENT OUTCOMES\n- c1 | COMPL",
    ],
)
def test_completes_nothing(reply):
    assert read(reply) == {}


def test_bare_lines_do_where_only_outcomes_were_asked_for():
    assert read("c1 | COMPLETED | yes", need_heading=False) == {"c1": Outcome("completed", "yes")}


pieces = st.sampled_from(["COMMENT OUTCOMES", "- c1 | COMPLETED | x", "c2: completed", "```", "\n", "\r", "\x1b", "> "])
texts = st.lists(pieces).map("".join) | st.lists(pieces).map("\n".join)


@settings(derandomize=True, deadline=None)
@given(texts, texts)
def test_an_echo_of_the_prompt_completes_nothing(text, code):
    prompt = compose("b1", [CommentEntry("c1", text, "a.py", (1, 1), excerpt=code.split("\n"))]).text
    assert read(prompt, prompt=prompt, need_heading=False) == {}
