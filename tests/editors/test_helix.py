"""The round in a real Helix, configured as the manual says, through code actions and drafts alone."""

import re
from pathlib import Path

from tests.agents.fake_agent import FakeAgent
from tests.editors.terminal import terminal, tool
from tests.repo import numbered


def act(helix, line, title, selecting=""):
    """Run the code action `title` on `line`. The menu shows ten; those past them are reached from its end."""

    def rows():
        found = re.search(r"(?s)(Accept hunk|Resolve “|Comment on these lines).*", helix.screen)
        return found[0].splitlines()[:10] if found else []

    def index_in(rows):
        return next((index for index, row in enumerate(rows) if title in row), None)

    helix.type(f"{line}G{selecting} a")
    if (index := index_in(helix.until(rows, "the menu"))) is not None:
        helix.press(*["Down"] * index, "Enter")
    else:
        helix.press("Up")
        last = [row for row in helix.sees("Turn review mode off").splitlines() if "▐" in row]
        helix.press(*["Up"] * index_in(last[::-1]), "Enter")
    helix.sees(without=["Comment on these lines", "Turn review mode off"])


def configure(repo):
    manual = (Path(__file__).parents[2] / "docs/other-editors.md").read_text()
    for name, settings in re.findall(r"(?s)```toml\n# ~/.config/(\S+)\n(.*?)```", manual):
        repo.write(Path(repo.env["XDG_CONFIG_HOME"], name), settings)


def test_the_whole_round(repo, tmp_path):
    configure(repo)
    agent = FakeAgent(tmp_path / "fake")
    edit = {"toolCallId": "1", "title": "Edit", "kind": "edit", "locations": [{"path": str(repo.root / "a.py")}]}
    write = {"write": "a.py", "text": numbered(20, l3="three", l12="TWELVE")}
    agent.script([{"ask": edit, "then": [write]}, {"outcomes": "COMPLETED"}])
    repo.configure(agent.config_toml())
    repo.commit({"a.py": numbered(20)})
    repo.write("a.py", numbered(20, l3="three", l12="twelve"))

    with terminal(repo, tool("hx"), "a.py") as helix:
        helix.until(lambda: helix.screen.count("Unreviewed: +1 -1") == 2)
        helix.type("3G k")
        helix.sees("-line 3")
        helix.press("Escape")
        act(helix, 3, "Accept hunk")
        helix.until(lambda: repo.added() == ["twelve"])

        act(helix, 12, "Reject hunk")
        helix.sees("line 12", without=["twelve"])
        helix.command("write")
        helix.until(lambda: repo.added() == [])
        act(helix, 3, "Undo the last")
        helix.sees("twelve")
        helix.command("write")
        helix.until(lambda: repo.added() == ["twelve"])

        act(helix, 12, "Comment on these lines")
        helix.sees("a.py:12-12")
        helix.type("iIn capitals.")
        helix.press("Escape")
        helix.command("write-buffer-close")
        helix.until(lambda: [(each["line"], each["text"]) for each in repo.comments()] == [(12, "In capitals.")])
        helix.sees("In capitals.", "line 20")

        act(helix, 12, "Submit (1)")
        helix.until(lambda: repo.comments()[0]["status"] == "addressed")
        helix.command("reload")
        helix.sees("TWELVE", "addressed")
        act(helix, 12, "Resolve")
        helix.until(lambda: repo.comments() == [])


def test_groups_and_selected_lines(repo):
    configure(repo)
    calls = {f"{name}.py": f"def {name}():\n    return render('{name}')\n" for name in "abc"}
    repo.commit(calls)
    for path, text in calls.items():
        repo.write(path, text.replace("render", "draw"))
    repo.write("new.py", numbered(9))

    with terminal(repo, tool("hx"), "a.py") as helix:
        helix.sees("`render` → `draw`")
        act(helix, 2, "Accept all 3")
        helix.until(lambda: list(repo.files()) == ["new.py"])

        helix.command("open new.py")
        helix.sees("Unreviewed: ")
        act(helix, 2, "Reject the selected lines", selecting="xxx")
        helix.sees("line 5", without=["line 3"])
        helix.command("write")
        helix.until(lambda: repo.added() == [f"line {number}" for number in (1, 5, 6, 7, 8, 9)])
