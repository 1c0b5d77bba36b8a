"""Typing, outside writes, git, commands and requests reach one server at once, each with its own file to check."""

import asyncio
import random

import pytest

from tests.lsp.editor import until
from tests.machines import LONG_RUN
from tests.repo import numbered

ROUNDS = 8
LINES = [4 * number + 2 for number in range(ROUNDS)]  # far enough apart to be one hunk each
ORIGINAL = numbered(4 * ROUNDS)
FILES = ["typed", "written", "accepted", "rejected", "rejected_open", "commented", "accepted_outside"]


def edited(rows):
    return numbered(4 * ROUNDS, **{f"l{row}": f"changed {row}" for row in rows})


@pytest.mark.parametrize("seed", range(LONG_RUN or 2))
async def test_concurrent_work_is_neither_lost_nor_mixed_up(repo, start, seed):
    chance = random.Random(seed)
    repo.commit(dict.fromkeys(FILES, ORIGINAL))
    for path in ("accepted", "rejected", "rejected_open", "accepted_outside"):
        repo.write(path, edited(LINES))
    ids = {path: [hunk["id"] for hunk in file["hunks"]] for path, file in repo.files().items()}
    editor = await start()
    for path in ("typed", "accepted", "rejected_open"):
        editor.open(path)

    async def pause():
        await asyncio.sleep(chance.uniform(0, 0.05))

    async def type_and_read_lenses():
        for done in range(1, ROUNDS + 1):
            await pause()
            editor.type("typed", edited(LINES[:done]))
            assert await editor.hunk_lines("typed") == LINES[:done]
        editor.save("typed")

    async def write_from_outside():
        for done in range(1, ROUNDS + 1):
            await pause()
            repo.write("written", edited(LINES[:done]))
            (file,) = (await editor.ask("diff", "written"))["files"]
            assert len(file["hunks"]) == done

    async def decide(verb, path):
        async def one(key):
            await pause()
            await editor.do(verb, path, id=key)

        await asyncio.gather(*map(one, ids[path][1:]))

    async def comment():
        for line in LINES:
            await pause()
            await editor.comment("commented", line, f"On {line}.")

    async def use_git_and_the_command_line():
        await asyncio.to_thread(repo.run, "accept", *ids["accepted_outside"][1:])
        await asyncio.to_thread(repo.git, "commit", "-qm", "Unrelated", "--allow-empty")

    async def read():
        for name in ["status", "files", "comments", "findings", "queue", "log"] * 2:
            await pause()
            assert (await editor.ask(name)).get("error") is None

    await asyncio.gather(
        type_and_read_lenses(),
        write_from_outside(),
        decide("accept", "accepted"),
        decide("reject", "rejected"),
        decide("reject", "rejected_open"),
        comment(),
        use_git_and_the_command_line(),
        read(),
    )

    assert repo.read("rejected") == editor.texts["rejected_open"] == edited(LINES[:1])
    editor.save("rejected_open")
    listing = await editor.ask("diff")
    assert listing == repo.json("diff")
    assert {file["path"]: [hunk["new_start"] for hunk in file["hunks"]] for file in listing["files"]} == {
        "typed": LINES,
        "written": LINES,
        **dict.fromkeys(ids, LINES[:1]),
    }
    assert [(each["line"], each["text"]) for each in repo.comments()] == [(line, f"On {line}.") for line in LINES]
    await until(lambda: sorted(each.range.start.line + 1 for each in editor.diagnostics("commented")), LINES)
    verdicts = [entry for entry in (await editor.ask("log"))["entries"] if entry["verb"] in ("accept", "reject")]
    assert [entry["state"] for entry in verdicts] == ["done"] * (3 * (ROUNDS - 1) + 1)
