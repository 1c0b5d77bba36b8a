import json
import re
from unicodedata import east_asian_width

import pytest
from mcp import Client, StdioServerParameters

from tests.repo import COMMAND

CHINESE = {"LANG": "zh_CN.UTF-8"}


@pytest.mark.parametrize(
    ("system", "configured", "chinese"),
    [
        (CHINESE, "", True),
        ({"LANG": "zh_SG"}, "", True),
        ({"LC_ALL": "zh_CN.UTF-8"}, "", True),
        ({"LC_MESSAGES": "zh_CN.UTF-8"}, "", True),
        ({"LANGUAGE": "fr:zh_CN:en"}, "", True),
        (CHINESE | {"LANGUAGE": "en_US:zh_CN"}, "", False),
        (CHINESE | {"LC_ALL": "de_DE.UTF-8"}, "", False),
        ({"LANGUAGE": "zh_CN", "LC_ALL": "C"}, "", False),
        (CHINESE | {"LANGUAGE": "zh_CN", "LC_ALL": "zh_CN.UTF-8"}, 'language = "en"', False),
        ({"LANGUAGE": "en", "LC_ALL": "en_US.UTF-8"}, 'language = "zh-CN"', True),
        ({}, '\ufeff\r\nlanguage = "ZH-hans"\r\n', True),
    ],
)
def test_the_system_chooses_unless_a_language_is_configured(shop, system, configured, chinese):
    shop.configure(configured)
    status = shop.run("status", env=system)
    assert ("3 个文件中有 3 个未审查的改动块" if chinese else "3 unreviewed hunks in 3 files") in status
    outside = shop.at("..").refused("status", code=None, env=system)
    assert ("不在 git 工作树中。请进入" if chinese else "not inside a git worktree. Go to") in outside


def test_a_mistake_in_the_configuration_is_reported_in_its_language(shop):
    shop.configure('language = "zh-CN"\ntrunc = "main"')
    assert "config.toml 有误" in shop.refused("status")


def test_a_language_that_we_lack_is_refused(shop):
    shop.configure('language = "Chinese"')
    assert "must be en or zh-CN, not “Chinese”" in shop.refused("status")


def test_columns_line_up_beside_wide_characters(shop):
    rows = [row for row in shop.run("status", env=CHINESE).splitlines() if re.match(r"  \S.*\.py$", row)]
    assert {row.split()[0] for row in rows} == {"已修改", "新增"}
    assert len({sum(1 + (east_asian_width(c) == "W") for c in row.rpartition(" ")[0]) for row in rows}) == 1


def test_json_is_the_same_in_either_language(shop):
    shop.commit({".review-lsp/config.toml": 'agent = "mine"\n'})  # for a warning
    shop.comment("cart.py:2")
    for command in (
        "status --json",
        "status --all-worktrees --json",
        "diff --json",
        "finding list --json",
        "comment list --json",
        "check --no-ai --format json",
        "check --no-ai --format SARIF",
        "criteria list --json",
        "doctor --json",
    ):
        english = shop.run(*command.split(), code=None)
        assert json.loads(english)
        assert shop.run(*command.split(), code=None, env=CHINESE) == english, command


def test_the_journal_is_read_in_the_readers_language(shop):
    assert shop.run("accept", "new.py", env=CHINESE) == "已接受 new.py 中的 1 个改动块。\n"
    assert shop.run("undo") == "Undid: Accepted 1 hunk in new.py.\n"
    assert shop.run("redo", env=CHINESE) == "已重做：已接受 new.py 中的 1 个改动块。\n"
    assert shop.run("log", env=CHINESE).count("已接受 new.py") == 3
    entries = json.loads(shop.run("log", "--json", env=CHINESE))["entries"]
    assert [entry["summary"] for entry in entries] == ["Accepted 1 hunk in new.py."] * 3


@pytest.mark.parametrize("dismisser", [CHINESE, {}])
def test_a_dismissal_holds_in_either_language(shop, dismisser):
    findings = shop.json("finding", "list")["findings"]
    assert any("test_total" in finding["detail"] for finding in findings)
    for finding in findings:
        assert finding["id"] in shop.run("finding", "list", env=CHINESE)
        shop.run("finding", "dismiss", finding["id"], env=dismisser)
    assert shop.run("finding", "list") == "No open findings.\n"
    assert shop.run("finding", "list", env=CHINESE) == "没有待处理的发现。\n"
    dismissed = shop.json("finding", "list", "--dismissed")["findings"]
    assert {(one["id"], one["title"], one["detail"]) for one in dismissed} == {
        (one["id"], one["title"], one["detail"]) for one in findings
    }
    assert "此文件中不再有：test_total。" in shop.run("finding", "list", "--dismissed", env=CHINESE)


def has_chinese(text):
    return re.search("[\u3000-\u9fff\uff00-\uffef]", text)


def test_the_prompt_stays_english(shop):
    shop.configure('language = "zh"\n[verify.tests]\ncommand = ["false"]')
    finding = shop.json("finding", "list")["findings"][0]
    shop.run("finding", "promote", finding["id"])
    shop.run("verify", "tests", "--confirm", "false", "--queue", code=None)
    shop.run("reject", "new.py")
    prompt = shop.run("submit", "--print")
    assert finding["title"] in prompt
    assert "`false` failed" in prompt
    assert not has_chinese(prompt)


def test_a_reviewer_is_asked_in_english_and_the_person_is_told_in_chinese(ai):
    ai.answers(ai.report(ai.finding()))
    assert "完成的任务：1/1" in ai.repo.run("check", code=None, env=CHINESE)
    assert not has_chinese(ai.fake.prompts[0])
    assert not has_chinese(ai.repo.run("runs", "show", "--json", env=CHINESE))


def test_what_went_wrong_is_read_in_the_readers_language(ai):
    ai.answers("No report")
    ai.repo.run("check", code=None, env=CHINESE)
    assert not has_chinese(ai.repo.run("runs", "show", "--json", code=None))
    ai.repo.comment(".")
    ai.repo.run("submit", code=None, env=CHINESE)
    assert "The agent gave no outcome" in ai.repo.run("batch", "show")


async def test_an_agent_hears_english_over_mcp(shop):
    shop.configure('language = "zh-CN"')
    server = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=shop.env | CHINESE, cwd=shop.root
    )
    async with Client(server) as client:
        replied = await client.call_tool("reply", {"comment": "c9", "text": "Done."})
        checked = await client.call_tool("start_check", {})  # it fails on a thread of its own
    assert "This review has no comment c9." in replied.content[0].text
    assert "No coding agent that speaks ACP is installed." in checked.content[0].text
