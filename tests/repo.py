"""A real git repository in a scrubbed environment, and the real command run in it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "review_lsp"]
# The product looks for agents on PATH, so tests get a PATH with these programs and no others.
PROGRAMS = [
    "git",
    "git-lfs",
    "git-upload-pack",
    "git-receive-pack",
    "sh",
    "bash",
    "env",
    "cat",
    "sed",
    "seq",
    "tr",
    "sleep",
    "chmod",
    "ln",
    "mv",
    "cp",
    "rm",
    "mkdir",
    "touch",
    "true",
    "false",
    "uname",
    "dirname",
    "basename",
    "grep",
    "head",
    "tail",
    "ls",
]
TOOLS = Path(__file__).parents[1] / ".tools"  # where the scripts in .ci install
MACHINE_PATH = os.environ["PATH"]


def scratch_environment(folder):
    """The whole environment for a test's processes: a scratch HOME, and a PATH of its own."""
    home, programs = folder / "home", folder / "bin"
    home.mkdir(parents=True)
    programs.mkdir()
    for name in PROGRAMS:
        if found := shutil.which(name, path=f"{MACHINE_PATH}{os.pathsep}{TOOLS}/git/bin"):
            (programs / name).symlink_to(found)
    (programs / "review-lsp").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m review_lsp "$@"\n')
    (programs / "review-lsp").chmod(0o755)
    return {
        "HOME": str(home),
        "PATH": str(programs),
        "XDG_CONFIG_HOME": str(home / ".config"),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        **{f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{who}_EMAIL": "test@example.invalid" for who in ("AUTHOR", "COMMITTER")},
    }


def missing(what):
    """Skip for want of an outside program, except in CI, where all must run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def numbered(count, **changed):
    """Lines "line 1" to "line N"; `l3="x"` replaces the third."""
    return "".join(changed.get(f"l{n}", f"line {n}") + "\n" for n in range(1, count + 1))


class Repo:
    patience = 120  # seconds for one command

    def __init__(self, root, env):
        self.root = Path(root)
        self.env = env
        self.bin = Path(env["PATH"])  # put an agent or another program here

    @classmethod
    def create(cls, root, env, *options):
        Path(root).mkdir(parents=True)
        repo = cls(root, env)
        repo.git("init", "-q", "-b", "main", *options)
        return repo

    def at(self, path):
        """Another folder, worktree or clone, in the same environment."""
        return Repo((self.root / path).resolve(), self.env)

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def configure(self, toml):
        """Write the user's configuration."""
        self.write(Path(self.env["XDG_CONFIG_HOME"], "review-lsp", "config.toml"), toml)

    def process(self, *argv, code=0, stdin="", env=None):
        done = subprocess.run(
            argv,
            cwd=self.root,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=self.patience,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert code is None or done.returncode == code, (
            f"{argv} exited with {done.returncode}: {done.stdout}{done.stderr}"
        )
        return done

    def sh(self, script):
        return self.process("bash", "-ec", script).stdout

    def git(self, *args, code=0):
        return self.process("git", *args, code=code).stdout

    def commit(self, files=None, message="Commit"):
        for path, content in (files or {}).items():
            self.write(path, content)
        self.git("add", "-A")
        self.git("commit", "-qm", message, "--allow-empty")

    def run(self, *args, **options):
        """Run `review-lsp`, and return what it printed."""
        return self.process(*COMMAND, *args, **options).stdout

    def refused(self, *args, code=3, **options):
        """Run `review-lsp`, expecting a refusal, and return its words."""
        return self.process(*COMMAND, *args, code=code, **options).stderr

    def json(self, *args):
        return json.loads(self.run(*args, "--json"))

    def files(self, *args):
        return {file["path"]: file for file in self.json("diff", *args)["files"]}

    def hunks(self, *args):
        return [hunk for file in self.files(*args).values() for hunk in file["hunks"]]

    def added(self, *args):
        """The added lines of all unreviewed hunks."""
        return [line for hunk in self.hunks(*args) for line in hunk["added"]]

    def comment(self, place, text="Why?", *args):
        return self.run("comment", "add", place, text, *args).strip()

    def comments(self, *args):
        return self.json("comment", "list", *args)["comments"]
