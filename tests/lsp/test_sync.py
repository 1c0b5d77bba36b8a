from tests.review.clones import accept_elsewhere


async def test_sync_shows_who_accepted_and_offers_the_persons_own_verdicts(changed, editor):
    changed.git("config", "user.email", "ada@example.invalid")
    accept_elsewhere(changed, "a.py", "ada@example.invalid")
    await editor.do("sync")
    assert [lens["title"] for lens in await editor.lenses("a.py", "diff")] == ["+1 -1, accepted by Ada"] * 2
    (file,) = (await editor.ask("changes", "a.py"))["chapters"][0]["files"]
    assert [section["label"] for section in file["sections"]] == ["+1 -1, accepted by Ada"] * 2
    assert "accepted by Ada" in await editor.hover("a.py", file["sections"][0]["line"])
    assert "accepted by Ada" in (await editor.do("diff", "a.py"))["text"]
    assert "accepted by Ada" in changed.run("diff", "--since", "baseline")
    editor.answer = "Accept them here too"
    await editor.do("sync")
    assert await editor.hunk_lines("a.py") == []
