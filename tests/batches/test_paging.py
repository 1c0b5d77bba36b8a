"""No agent cuts an answer short."""

import json
import re

from hypothesis import given
from hypothesis import strategies as st

from review_lsp.core.handover.paging import ANSWER_LIMIT, json_pages, text_page
from tests.agents.fake_agent import comment_ids
from tests.batches.test_mcp import call, connect


@given(st.text("a\n中😀"), st.integers(4, 20))
def test_the_pages_of_a_text_fit_and_add_up_to_it(text, size):
    pages, offset = [], 0
    while offset is not None:
        page, offset = text_page(text, offset, size)
        pages.append(page)
    assert "".join(pages) == text
    assert all(len(page.encode()) <= size for page in pages)


@given(st.lists(st.lists(st.integers(0, 3000), max_size=4), max_size=4))
def test_json_pages_fit_and_lose_no_character(lengths):
    files = [{"path": f"{n}.py", "added": ["中" * length for length in lines]} for n, lines in enumerate(lengths)]
    pages = json_pages({"files": files}, 4000)
    assert all(len(json.dumps(page, ensure_ascii=False, separators=",:").encode()) <= 4000 for page in pages)
    for file in files:
        pieces = [piece for page in pages for piece in page["files"] if piece["path"] == file["path"]]
        assert "".join(line for piece in pieces for line in piece["added"]) == "".join(file["added"])


def test_only_the_comments_in_the_answer_are_sent_and_the_rest_come_next(work):
    keys = {work.comment(f"a.py:{line}", "请改。" * 1000) for line in range(1, 5)}
    first = work.run("batch", "take")
    assert len(first.encode()) <= ANSWER_LIMIT and "more did not fit" in first
    assert {comment["id"] for comment in work.comments() if comment["status"] == "sent"} == set(comment_ids(first))
    (work.root / ".git/reply").write_text("".join(f"- {key} | COMPLETED | Done.\n" for key in comment_ids(first)))
    work.run("batch", "report", ".git/reply")
    assert sorted(comment_ids(first + work.run("batch", "take", "--timeout", "1"))) == sorted(keys)


async def test_a_long_comment_and_a_long_diff_come_in_pages(work):
    work.comment("a.py:5", "请改。" * 4000 + "THE END")
    lines = [f"number {number} " * 5 for number in range(1000)]
    work.write("new.txt", "\n".join(lines) + "\n")
    async with connect(work) as client:
        answers = [await call(client, "take_batch")]
        while rest := re.search(r"offset=(\d+)", answers[-1]):
            answers.append(await call(client, "read_batch", offset=int(rest[1])))
        assert "THE END" in answers[-1]
        added, page = [], 1
        while page:
            answers.append(await call(client, "read_diff", paths=["new.txt"], page=page))
            diff = json.loads(answers[-1])
            added += [line for file in diff["files"] for hunk in file["hunks"] for line in hunk["added"]]
            page = diff.get("next_page")
        assert added == lines
        answers.append(await call(client, "list_comments"))
    assert max(len(answer.encode()) for answer in answers) <= ANSWER_LIMIT
