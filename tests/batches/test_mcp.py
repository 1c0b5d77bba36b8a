import asyncio
import json

from mcp import Client, StdioServerParameters

from tests.checks.conftest import ai  # noqa: F401
from tests.repo import COMMAND


def connect(repo):
    return Client(StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=repo.env, cwd=repo.root))


async def call(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result.content
    return result.content[0].text


async def test_a_waiting_agent_gets_what_the_person_submits(work):
    async with connect(work) as client:
        assert "No batch yet" in await call(client, "take_batch", wait_seconds=0.1)
        waiting = asyncio.create_task(call(client, "take_batch", wait_seconds=60))
        one, two = [await asyncio.to_thread(work.comment, f"a.py:{line}") for line in (5, 25)]
        assert not waiting.done()
        await asyncio.to_thread(work.run, "submit", "-m", "Be brief.")
        prompt = await waiting
        assert one in prompt and two in prompt and "Be brief." in prompt
        assert "no report yet" in await call(client, "take_batch", fails=True)
        assert await call(client, "read_batch") in prompt
        outcomes = [
            {"id": key, "outcome": word} for key, word in [(one, "COMPLETED"), (two, "completed"), (two, "stale")]
        ]
        assert "Report once more" in await call(client, "report_outcomes", outcomes=outcomes)
        await call(client, "report_outcomes", outcomes=[{"id": two, "outcome": "unresolved", "detail": "Which?"}])
    assert [comment["status"] for comment in work.comments()] == ["addressed", "queued"]


async def test_a_batch_that_nobody_pulled_goes_with_the_next_submit(work, fake):
    async with connect(work) as client:
        await call(client, "take_batch", wait_seconds=0.1)
        work.comment("a.py:5")
        work.run("submit", "-m", "Be brief.")
    assert fake.prompts == []
    work.run("submit")
    assert "Be brief." in fake.prompts[0] and work.comments()[0]["status"] == "addressed"


async def test_an_agent_reads_replies_and_points_but_cannot_decide(work):
    key = work.comment("a.py:5")
    async with connect(work) as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
        assert not [n for n in names for verb in ("accept", "approve", "reject", "resolve", "delete") if verb in n]
        assert "take_batch" in (await client.get_prompt("review")).messages[0].content.text
        assert json.loads(await call(client, "read_diff"))["files"][0]["hunks"][0]["added"] == ["five"]
        await call(client, "reply", comment=key, text="Which?")
        assert json.loads(await call(client, "list_comments"))["comments"][0]["replies"][0]["author"] == "agent"
        good = {"path": "a.py", "line": 25, "title": "Odd"}
        for bad, words in [({"line": 99}, "no line 99"), ({"path": "../x"}, "outside"), ({"path": "x"}, "no file")]:
            assert words in await call(client, "add_findings", found=[good, good | bad], fails=True)
        assert work.json("finding", "list")["findings"] == []
        await call(client, "add_findings", found=[good])
    assert [(f["source"], f["line"]) for f in work.json("finding", "list")["findings"]] == [("ai", 25)]


async def test_an_agent_starts_a_check_and_reads_it(ai):  # noqa: F811
    ai.answers(ai.report(ai.finding()))
    async with connect(ai.repo) as client:
        run = json.loads(await call(client, "start_check"))["run"]
        result = json.loads(await call(client, "read_check", run=run, wait_seconds=50))
    assert result["complete"] and "By zero" in [finding["title"] for finding in result["findings"]]


async def test_outside_a_repository_the_server_says_so_and_stays(repo):
    async with connect(repo.at("..")) as client:
        for tool in ("take_batch", "start_check"):
            assert "not inside a git worktree" in await call(client, tool, fails=True)


async def test_an_agent_gets_no_secret_from_a_comment_and_no_clean_review_from_a_typo(work):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    work.comment("a.py:5", f"Remove {token}")
    async with connect(work) as client:
        assert "Remove ghp_********" in await call(client, "list_comments")
        for tool in ("read_diff", "start_check"):
            assert "There is no typo.py" in await call(client, tool, paths=["typo.py"], fails=True)
