"""How the server's work grows with ten times the input: `python -m tests.benchmarks.server_growth`."""

import json
import os
import statistics
import tempfile
from pathlib import Path

from tests.benchmarks.server import Editor, span, timed
from tests.repo import Repo, numbered, scratch_environment

# Lines and hunks in the open file, and comments: a hundredth of them in that file, the rest ten to a file.
CASES = {"lines": (10_000, 100, 100), "hunks": (2_000, 500, 100), "comments": (2_000, 100, 1_000)}
GROWS = {"lines": (10, 1, 1), "hunks": (10, 10, 1), "comments": (1, 1, 10)}


def build(folder, lines, hunks, comments):
    repo = Repo.create(folder / "repo", scratch_environment(folder / "env"))
    others = [f"file{number}.py" for number in range(comments // 10)]
    repo.commit({"hot.py": numbered(lines)} | {name: f"# {name}\n{numbered(50)}" for name in others})
    repo.write("hot.py", numbered(lines, **{f"l{n}": f"edited {n}" for n in range(2, lines, lines // hunks)}))
    places = [("hot.py", 1 + 7 * n) for n in range(comments // 100)]
    places += [(name, 1 + 5 * n) for name in others for n in range(10)]
    repo.run("comment", "import", "-", stdin=json.dumps([{"path": p, "line": n, "text": "Why?"} for p, n in places]))
    for name in others:
        repo.write(name, "moved down\n" + repo.read(name))
    return repo


def measure(repo):
    os.environ.update(repo.env)
    editor = Editor(repo.root)
    times = {"first lenses": timed(editor.open)}
    editor.settle()
    times["CPU until idle"] = editor.cpu()
    hunks = [hunk["id"] for hunk in repo.hunks("hot.py")]
    document, at = {"textDocument": {"uri": editor.hot}}, span(1, 0, 1, 0)
    steps = {
        "keystroke": lambda: editor.keystroke(1),
        "hover": lambda: editor.ask("textDocument/hover", document | {"position": at["start"]}),
        "code actions": lambda: editor.ask(
            "textDocument/codeAction", document | {"range": at, "context": {"diagnostics": []}}
        ),
        "accept": lambda: editor.do("accept", uri=editor.hot, id=hunks.pop()),
        "reject": lambda: editor.do("reject", uri=editor.hot, id=hunks.pop()),
        "undo": lambda: editor.do("undo"),
        "comment": lambda: editor.do("comment", uri=editor.hot, range=at, text="Why?"),
        **{name: lambda name=name: editor.ask(f"review-lsp/{name}", {}) for name in ("files", "comments", "next")},
    }
    for name, step in steps.items():
        editor.settle()
        times[name] = statistics.median(timed(step) for _round in range(5))
    editor.close()
    return times


def main():
    for name, usual in CASES.items():
        sizes = usual, [size * factor for size, factor in zip(usual, GROWS[name], strict=True)]
        with tempfile.TemporaryDirectory() as folder:
            small, large = (measure(build(Path(folder, str(n)), *size)) for n, size in enumerate(sizes))
        print("Ten times the {}: {} lines, {} hunks, {} comments".format(name, *sizes[1]))
        for step in small:
            before, after = small[step] * 1000, large[step] * 1000
            print(f"  {step:16} {before:8.1f} → {after:8.1f} ms  {after / before:5.1f}x")


if __name__ == "__main__":
    main()
