"""Results are masked, unless the person asks."""


async def test_removed_lines_can_be_seen_unmasked(editor, repo):
    repo.write(".env", "WORD=herring\n")
    repo.run("accept", ".env")
    repo.write(".env", "WORD=swordfish\n")
    uri = editor.uri(".env")
    assert "herring" not in str(await editor.ask("diff", uri=uri))
    revealed = await editor.ask("diff", uri=uri, reveal=True)
    assert revealed["files"][0]["hunks"][0]["removed"] == ["WORD=herring"]
    assert "-WORD=herring" in (await editor.do("diff", uri=uri, reveal=True))["text"]
    assert (await editor.ask("text", uri=uri))["text"] == "WORD=herring\n"
