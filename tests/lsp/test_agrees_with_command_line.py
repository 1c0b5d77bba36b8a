"""Whatever happens around a running server, it sees the review that a fresh command sees."""

import asyncio
import json
from itertools import count

from click.testing import CliRunner
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from pygls.exceptions import JsonRpcException

from review_lsp.cli.main import cli
from tests.lsp.editor import Editor, lines, until
from tests.machines import run_machine
from tests.repo import Repo, numbered

FILES = ["a", "b", "src/c", "src/d"]
# $F and $G are files, and $N is a new number. Each script may fail, as when its file is gone.
FILE_SCRIPTS = [
    "echo edit$N >> $F",
    'sed -i "2s/.*/changed$N/" $F',
    "sed -i '1i above' $F",
    "rm $F",
    "mv $F $G",
    "chmod +x $F",
    "mkdir -p new$N/deep; cp $F new$N/deep/copy",
    "rm -r src; echo now a file > src",
    "rm -rf src; mkdir src; seq 30 > src/c",
    "mv src moved$N",
]
GIT_SCRIPTS = [
    "git add -A",
    "git commit -qam step",
    "git mv -f $F $G",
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
]
REFUSED = -32803
files = st.sampled_from(FILES)


def scripts(choices):
    return st.lists(st.tuples(st.sampled_from(choices), st.permutations(FILES)), min_size=1, max_size=3)


def command(*args):
    return CliRunner().invoke(cli, args, catch_exceptions=False)


class RunningServer(RuleBasedStateMachine):
    def __init__(self, repo):
        super().__init__()
        self.repo, self.serial = repo, count()
        repo.commit({name: f"{name}\n{numbered(30)}" for name in FILES})
        repo.commit()
        repo.write("b", f"b\n{numbered(30, l9='ninth')}")
        command("comment", "add", "a:5", "Why?")
        self.runner = asyncio.Runner()
        self.editor = self.runner.run(self.start())

    async def start(self):
        return await Editor(self.repo).start()

    def teardown(self):
        self.runner.run(self.editor.stop())
        self.runner.close()

    def exists(self, path):
        return (self.repo.root / path).is_file()

    def run_scripts(self, steps):
        for script, (first, second, *_others) in steps:
            self.repo.sh(f"N={next(self.serial)} F={first} G={second}; ({script}) || true")

    @rule(steps=scripts(FILE_SCRIPTS))
    def change_files(self, steps):
        self.run_scripts(steps)

    @rule(steps=scripts(GIT_SCRIPTS + FILE_SCRIPTS))
    def use_git(self, steps):
        self.run_scripts(steps)

    @rule(path=files, words=st.sampled_from(["accept {}", "reject {}", "comment add {}:2 why", "undo", "redo"]))
    def run_a_command(self, path, words):
        command("diff")
        assert command(*words.format(path).split()).exit_code in (0, 3)

    @rule(scope=st.sampled_from(["working", "staged", "auto"]))
    def change_the_scope(self, scope):
        assert command("scope", scope).exit_code == 0

    @rule(path=files, verb=st.sampled_from(["acceptFile", "rejectFile", "comment", "approve", "undo"]))
    def run_a_command_in_the_editor(self, path, verb):
        self.runner.run(self.execute(path, verb))

    async def execute(self, path, verb):
        if path in self.editor.texts:
            await self.editor.lenses(path)
        before = dict(self.editor.texts)
        try:
            await self.editor.do(verb, path, **({"range": lines(2), "text": "Why?"} if verb == "comment" else {}))
        except JsonRpcException as error:
            if error.code != REFUSED or "unexpectedly" in error.message:
                raise
        for edited in (each for each, text in before.items() if self.editor.texts[each] != text):
            self.editor.save(edited)

    @rule(path=files)
    def open_or_close(self, path):
        self.runner.run(self.toggle(path))

    async def toggle(self, path):
        if path in self.editor.texts:
            self.editor.close(path)
        elif self.exists(path):
            self.editor.open(path)

    @precondition(lambda self: self.editor.texts)
    @rule(choice=st.integers(0, 3), save=st.booleans())
    def type_then_save_or_discard(self, choice, save):
        self.runner.run(self.type_in(sorted(self.editor.texts)[choice % len(self.editor.texts)], save))

    async def type_in(self, path, save):
        self.editor.type(path, f"typed {next(self.serial)}\n{self.editor.texts[path]}")
        await self.editor.lenses(path)
        if save:
            self.editor.save(path)
        else:
            self.editor.close(path)

    @invariant()
    def the_server_agrees(self):
        self.runner.run(self.compare())

    async def compare(self):
        for path, text in list(self.editor.texts.items()):  # as an editor does when files change under it
            if not self.exists(path):
                self.editor.close(path)
            elif text != self.repo.read(path):
                self.editor.type(path, self.repo.read(path))
        # The server is asked first, so that it cannot lean on what the command stores.
        assert await self.editor.ask("diff") == json.loads(command("diff", "--json").stdout)
        comments = json.loads(command("comment", "list", "--json").stdout)["comments"]
        await until(self.published_comments, sorted((self.editor.uri(each["path"]), each["id"]) for each in comments))

    def published_comments(self):
        published = self.editor.client.diagnostics
        return sorted(
            (uri, each.code) for uri in published for each in published[uri] if each.data["kind"] == "comment"
        )


def test_a_running_server_agrees_with_the_command_line(repo, in_process, monkeypatch):
    numbers = count()

    def new_server():
        fresh = Repo.create(repo.root.parent / f"repo{next(numbers)}", repo.env)
        monkeypatch.chdir(fresh.root)
        return RunningServer(fresh)

    run_machine(new_server, examples=6, steps=20)
