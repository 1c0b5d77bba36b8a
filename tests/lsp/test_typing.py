"""What a plugin attests that the person typed counts as accepted."""

import pytest

from tests.lsp.editor import PLUGIN, lines, until
from tests.repo import numbered

ATTESTS = {"plugin": PLUGIN["plugin"] | {"attests": True}}


@pytest.fixture
async def typist(repo, start):
    """a.py has an agent's hunk on line 3."""
    repo.commit({"a.py": numbered(20)})
    repo.write("a.py", numbered(20, l3="agent"))
    editor = await start(options=ATTESTS)
    editor.open("a.py")
    return editor


def type_in(editor, text, path="a.py", *, late=False):
    attestation = {"uri": editor.uri(path), "since": editor.versions[path], "version": editor.versions[path] + 1}
    if late:
        editor.type(path, text)
    editor.client.protocol.notify("review-lsp/typed", attestation)
    if not late:
        editor.type(path, text)


async def saved(editor, path="a.py"):
    editor.save(path)
    await editor.do("status")  # commands queue behind the save


@pytest.mark.parametrize("late", [False, True])
async def test_typing_gets_no_lens_and_survives_reject_file(typist, repo, late):
    for word in ("m", "mine"):
        type_in(typist, numbered(20, l3="agent", l12=word), late=late)
        assert await typist.hunk_lines("a.py") == [3]
        await saved(typist)
    assert repo.added() == ["agent"]
    repo.run("reject", "a.py")
    assert repo.read("a.py") == numbered(20, l12="mine")


async def test_typing_that_is_not_saved_is_not_stored(typist, repo):
    type_in(typist, numbered(20, l3="agent", l12="mine"))
    await typist.hunk_lines("a.py")
    typist.close("a.py")
    await typist.do("status")
    assert [hunk["new_start"] for hunk in repo.hunks()] == [3]


async def test_typing_inside_an_agents_hunk_accepts_nothing(typist, repo):
    type_in(typist, numbered(20, l3="agent, and mine"))
    await saved(typist)
    assert repo.added() == ["agent, and mine"]


async def test_what_else_changes_the_buffer_stays_unreviewed(typist, repo):
    type_in(typist, numbered(20, l3="agent", l8="mine", l12="mine too"))
    typist.type("a.py", numbered(20, l3="agent", l8="mine", l12="formatted", l17="inserted"))
    await saved(typist)
    assert repo.added() == ["agent", "formatted", "inserted"]


async def test_an_agents_revert_of_typing_shows(typist, repo):
    type_in(typist, numbered(20, l3="agent", l12="mine"))
    await saved(typist)
    repo.write("a.py", numbered(20, l3="agent"))
    assert repo.added() == ["agent", "line 12"]


async def test_undo_reaches_an_accept_from_before_the_typing(typist, repo):
    await typist.do("accept", "a.py", range=lines(3))
    type_in(typist, numbered(20, l3="agent", l12="mine"))
    await saved(typist)
    await typist.do("undo")
    assert repo.added() == ["agent"]
    await typist.do("redo")
    assert repo.added() == []


async def test_a_new_file_that_was_typed_is_accepted(typist, repo):
    typist.open("new.py", "")
    type_in(typist, "mine\n", "new.py")
    await saved(typist, "new.py")
    assert list(repo.files()) == ["a.py"]


async def test_a_plugin_gets_few_actions(typist):
    assert len(await typist.actions("a.py", 3)) == 4
    assert await typist.actions("a.py", 12) == []


async def test_review_mode_can_start_off_and_still_counts_what_others_wrote(repo, start):
    repo.commit({"a.py": "one\n"})
    editor = await start(options=ATTESTS | {"settings": {"review_mode": False}})
    editor.open("a.py")
    assert (await editor.ask("status"))["short"] == ""
    repo.write("b.py", "agent\n")
    await until(lambda: [each["short"] for each in editor.notices["statusChanged"][-1:]], ["review off, 1 waiting"])
    assert await editor.lenses("b.py") == []
