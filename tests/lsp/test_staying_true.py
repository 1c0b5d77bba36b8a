"""Whatever happens around a running server, it sees the review that a fresh process sees."""

import os
import random

import pytest

from tests.lsp.editor import until
from tests.repo import numbered

STEPS = [
    "echo edit$N >> $F",
    "sed -i '2s/.*/changed$N/' $F",
    "sed -i '1i above' $F",
    "rm $F",
    "mv $F $G",
    "git mv -f $F $G",
    "chmod +x $F",
    "mkdir -p new$N/deep; cp $F new$N/deep/copy",
    "rm -r src; echo now a file > src",
    "rm -rf src; mkdir src; seq 30 > src/c",
    "mv src moved$N",
    "git add -A",
    "git commit -qam step",
    "git checkout -q -- $F",
    "git stash -qu",
    "git stash pop -q",
    "git switch -qc topic$N",
    "git switch -q main",
    "git reset -q --hard HEAD~",
    "echo 'new*' > .gitignore",
    "rm .gitignore",
    "echo '* text eol=crlf' > .gitattributes",
    "echo 'a linguist-generated' > .gitattributes",
    "review-lsp accept $F",
    "review-lsp reject $F",
    "review-lsp undo",
    "review-lsp comment add $F:2 why",
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("REVIEW_LSP_SEEDS", "1"))))
async def test_a_running_server_agrees_with_the_command_line(repo, start, seed):
    chance, files = random.Random(seed), ["a", "b", "src/c", "src/d"]
    repo.commit({name: f"{name}\n{numbered(30)}" for name in files})
    repo.commit()
    repo.comment("a:5")
    editor = await start()
    await editor.shows("a", "comment", [5])
    for number in range(12):
        steps = chance.sample(STEPS, 3)
        for step in steps:
            source, target = chance.sample(files, 2)
            repo.sh(f"N={number} F={source} G={target}; ({step}) || true")
        assert await editor.ask("diff") == repo.json("diff"), steps
    wanted = sorted((editor.uri(each["path"]), each["id"]) for each in repo.comments())
    published = editor.client.diagnostics
    await until(lambda: sorted((uri, each.code) for uri in published for each in published[uri]), wanted)
