"""A pull request's round, from an editor with no plugin."""

import pytest

from tests.github import DEBIAN_GH, stand_in
from tests.lsp.editor import until


@pytest.fixture
def github(repo):
    with stand_in(repo, DEBIAN_GH) as github:
        repo.sh("git fetch -q origin refs/pull/7/head; git checkout -qb topic FETCH_HEAD")
        yield github


async def test_a_thread_is_fetched_queued_answered_and_published(repo, github, start):
    github.thread("f", 3, "Why?")
    editor = await start()
    editor.open("f")
    await editor.do("fetchThreads")
    (shown,) = await editor.shows("f", "comment", [3])
    assert shown.message == "[open] ada: Why?"
    (queue,) = await editor.actions("f", 3, "queueComment")
    await editor.click(queue)
    await until(lambda: [each.data["status"] for each in editor.diagnostics("f", "comment")], ["queued"])
    await editor.do("reply", id=shown.code, text="Because")

    editor.answer = "Request changes"
    assert await editor.do("publish") is None
    assert "Because" in editor.questions[-1] and github.shown()[0] == []
    editor.answer = "Publish"
    await editor.do("publish", verdict="request-changes")
    assert github.shown() == ([("CHANGES_REQUESTED", "")], [("f 3", "Why?", "Because")])


async def test_no_verdict_is_offered_on_the_persons_own_pull_request(github, start):
    github.is_own = True
    editor = await start()
    assert "Nothing to publish" in (await editor.do("publish"))["message"]
    assert not editor.questions


async def test_a_branch_is_chosen_and_opened(repo, changed, start):
    repo.git("branch", "theirs")
    editor = await start()
    editor.answer = "theirs"
    result = await editor.do("openBranch")
    assert result["uri"].rpartition("/")[2].startswith("theirs-")
