from tests.review.clones import accept_elsewhere


async def test_sync_shows_who_accepted_and_offers_the_persons_own_verdicts(changed, editor):
    changed.git("config", "user.email", "ada@example.invalid")
    accept_elsewhere(changed, "a.py", "ada@example.invalid")
    await editor.do("sync")
    assert [lens["title"] for lens in await editor.lenses("a.py", "diff")] == ["+1 -1, accepted by Ada"] * 2
    editor.answer = "Accept them here too"
    await editor.do("sync")
    assert await editor.hunk_lines("a.py") == []
