"""The language server and the web page."""

import html

import pytest

from tests.lsp.editor import PLUGIN, refusal, until

DEBUGGING = {True: "遗留的调试代码（", False: "Debugging code left in ("}


@pytest.mark.parametrize(
    ("system", "locale", "configured", "setting", "chinese"),
    [
        ("C.UTF-8", "zh-cn", "", "", True),
        ("C.UTF-8", "zh-CN", "", "", True),
        ("C.UTF-8", "zh-Hans", "", "", True),
        ("C.UTF-8", "zh", "", "", True),
        ("zh_CN.UTF-8", None, "", "", True),
        ("zh_CN.UTF-8", "en", "", "", False),
        ("zh_CN.UTF-8", "zh-cn", "en", "", False),
        ("C.UTF-8", "en", "zh-CN", "", True),
        ("C.UTF-8", "en", "en", "zh-CN", True),
    ],
)
async def test_the_editor_chooses_unless_a_language_is_configured(
    shop, start, system, locale, configured, setting, chinese
):
    shop.env["LANG"] = system
    shop.configure(configured and f'language = "{configured}"')
    editor = await start(locale=locale, options={"settings": {"language": setting}} if setting else None)
    editor.open("new.py")
    assert [lens["title"] for lens in await editor.lenses("new.py", "accept")] == ["接受" if chinese else "Accept"]
    (unopened,) = await editor.shows("cart.py", "finding", [2])  # from the thread that surveys the tree
    assert unopened.message.startswith(DEBUGGING[chinese])
    assert unopened.code in [finding["id"] for finding in shop.json("finding", "list")["findings"]]
    outside = await refusal(editor.do("approve", uri=shop.root.parent.as_uri()))
    assert ("不在 git 工作树中" if chinese else "not inside a git worktree") in outside
    pairs = await editor.client.protocol.send_request_async("review-lsp/messages", {})
    assert ("选择智能体" in repr(pairs)) == chinese  # one of the Neovim plugin's


async def test_what_a_change_on_disk_sets_off_is_in_the_editors_language(shop, start):
    editor = await start(locale="zh-cn", options=PLUGIN)
    editor.open("new.py")
    await editor.shows("cart.py", "finding", [2])
    shop.write("new.py", "x = 1\nbreakpoint()\n")
    editor.type("new.py", shop.read("new.py"))
    shop.write("more.py", "y = 2\n")
    statuses = editor.notices["statusChanged"]
    await until(lambda: any("4 个文件" in status["summary"] for status in statuses), True)
    assert not any("hunk" in status["summary"] for status in statuses)
    await until(lambda: "遗留的调试代码" in repr(editor.notices["fileChanged"]), True)


def read(served, address, accepted, **query):
    return html.unescape(served.request(served.link(address, **query), Accept_Language=accepted).read().decode())


def test_each_browser_gets_its_own_language(shop, serve):
    served = serve(LANG="zh_CN.UTF-8")
    for accepted, tag, title in [
        ("zh-CN,zh;q=0.9", "zh-CN", "遗留的调试代码"),
        ("en,zh", "en", "Debugging code left in"),
    ] * 2:
        page = read(served, "/findings", accepted)
        assert f'<html lang="{tag}">' in page
        assert title in page
        assert title in read(served, "/part/file", accepted, path="cart.py")
    assert "按 Ctrl-C 停止页面" in served.stop()


@pytest.mark.parametrize(("configured", "accepted", "words"), [("zh", "en", "时间线"), ("en", "zh-CN", "Timeline")])
def test_a_configured_language_wins_over_the_browser(shop, serve, configured, accepted, words):
    shop.configure(f'language = "{configured}"')
    assert words in read(serve(), "/", accepted)
