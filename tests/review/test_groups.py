"""Groups and lines, from the terminal."""

import json

import pytest

from tests.repo import COMMAND

FUNCTION = """\
def send(path, size):
    header = make_header(path)
    body = read_body(path, size)
    check_limits(header, body)
    log_transfer(path, size)
    return header + body
"""


def caller(name, number):
    return f"def view{number}():\n    first = {number}\n    second = first + 1\n    return {name}(second)\n"


@pytest.fixture
def renamed(repo, person):
    """`render` became `draw` in four files, and stays in a fifth."""
    repo.commit({f"v{number}.py": caller("render", number) for number in range(5)})
    for number in range(4):
        repo.write(f"v{number}.py", caller("draw", number))
    (group,) = json.loads(person("diff", "--json"))["groups"]
    return group


def test_a_rename_is_shown_once_with_the_place_that_kept_the_old_name(renamed, person):
    assert renamed["title"] == "`render` → `draw`, 4 places in 4 files; 1 place keeps the old name"
    shown = person("diff")
    assert shown.count("return draw") == 1 and "v4.py:4" in shown
    assert person("diff", "--no-groups").count("return draw") == 4
    assert person("groups", renamed["id"]).count("return draw") == 4


def test_accepting_a_group_leaves_the_other_edit_on_its_line(renamed, repo, person):
    repo.write("v0.py", caller("draw", 0).replace("(second)", "(first)"))
    person("diff")
    person("accept", renamed["id"])
    assert person.lines() == ["-    return draw(second)", "+    return draw(first)"]
    person("undo")
    assert len(person.hunks()) == 4


def test_rejecting_a_group_is_one_action_that_keeps_other_edits(renamed, repo, person):
    repo.write("v0.py", caller("draw", 0) + "extra = 1\n")
    person("diff")
    person("reject", renamed["id"])
    assert person.lines() == ["+extra = 1"]
    person("undo")
    assert repo.read("v3.py") == caller("draw", 3)


def test_a_group_leaves_out_a_commented_place_and_one_that_landed_since(renamed, repo, person):
    person("comment", "add", "v1.py:4", "Not here.")
    repo.write("v4.py", caller("draw", 4))
    said = person("accept", renamed["id"])
    assert "1 place that changed after you looked" in said and "1 place that has a comment" in said
    assert list(repo.files()) == ["v1.py", "v4.py"]


def test_a_comment_on_a_group_names_the_group(renamed, person):
    person("comment", "group", renamed["id"], "Keep the old name.")
    (text,) = person.comments()
    assert text.startswith("Keep the old name.") and "`render` → `draw`" in text


def test_moved_code_shows_only_what_differs(repo, person):
    stays = caller("other", 1) + "\n\n" + caller("other", 2)
    repo.commit({"a.py": f"{stays}\n\n{FUNCTION}", "b.py": caller("third", 3)})
    repo.write("a.py", stays)
    repo.write("b.py", caller("third", 3) + "\n\n" + FUNCTION.replace("header + body", "body"))
    shown = person("diff")
    assert "`send` moved from a.py to b.py, 1 line differs" in shown
    assert "+    return body" in shown and "check_limits" not in shown
    assert "a.py  modified" not in shown and "moved here from a.py" in shown and "+\n" not in shown
    person("accept", repo.json("groups")["groups"][0]["id"])
    assert person.lines() == ["-    return header + body", "+    return body"]


def test_changed_words_and_the_header_are_in_the_json(renamed, person):
    (hunk,) = person.hunks("v0.py")
    assert hunk["header"] == "view0"
    assert hunk["changed"] == [
        {"side": "old", "line": 4, "start": 11, "end": 17},
        {"side": "new", "line": 4, "start": 11, "end": 15},
    ]


def test_rejecting_lines_of_a_new_file_keeps_the_rest(repo, person):
    repo.commit()
    repo.write("new.py", "one\ntwo\nthree\nfour\n")
    person("accept", "new.py:1")
    person("reject", "new.py:3-4")
    assert (repo.read("new.py"), person.lines()) == ("one\ntwo\n", ["+two"])


def test_lines_are_refused_once_the_file_has_changed(repo, person):
    repo.commit()
    repo.write("new.py", "one\ntwo\n")
    person("diff")
    repo.write("new.py", "unseen\none\ntwo\n")
    assert "changed since you looked" in person("accept", "new.py:1", code=3)


def test_what_a_rejected_group_leaves_of_a_seen_file_stays_seen(renamed, repo, person):
    repo.write("v0.py", caller("draw", 0).replace("(second)", "(first)"))
    person("diff")
    person("reject", renamed["id"])
    person("accept", ".")
    assert repo.files() == {}


@pytest.mark.parametrize(("path", "line"), [("f{}.py", 'DB_PASSWORD = "{}"\n'), (".env.{}", "COLOUR={}\n")])
def test_a_secret_that_changed_everywhere_is_in_no_title(repo, person, path, line):
    repo.commit({path.format(number): line.format("s3cr3tvalue1") for number in range(3)})
    for number in range(3):
        repo.write(path.format(number), line.format("s3cr3tvalue2"))
    assert len(repo.files()) == 3
    assert "s3cr3t" not in person("diff", "--json") + person("diff") + person("groups")


def test_secret_files_that_were_renamed_give_away_nothing(repo, person):
    def values(last):
        return "".join(f"KEY{number}=s3cr3t{number}\n" for number in range(9)) + f"A={last}\nB={last}\nC={last}\n"

    repo.commit({".env": values("s3cr3told")})
    repo.git("mv", ".env", "notes.txt")
    repo.write("notes.txt", values("s3cr3tnew"))
    assert "s3cr3t" not in person("diff", "--json") + person("diff") + person("groups")


def test_a_comment_follows_code_that_was_moved_renamed_and_laid_out_anew(repo, person):
    def function(a, b, gap):
        calls = "".join(f"    {a}({gap}{b}, {number}, {b}{gap})\n" for number in range(3))
        return f"def send({gap}{b}{gap}):\n{calls}    return f({gap}a, b, c,{gap} d, e, f,{gap} g, h, i{gap})\n"

    repo.commit(
        {"a.py": FUNCTION.replace("send", "stay") + "\n\n" + function("transmit_one_packet", "payload_bytes", "")}
    )
    person("comment", "add", "a.py:11", "Why?")
    repo.write("a.py", FUNCTION.replace("send", "stay"))
    repo.write("b.py", function("put", "x", "\n"))
    (comment,) = repo.comments()
    assert (comment["path"], comment["line"], comment["end_line"]) == ("b.py", 7, 8)


def test_the_demo_has_a_rename_and_a_move_that_hides_an_edit(repo, tmp_path):
    shown = repo.run("demo", "--print", str(tmp_path / "demo"))
    assert "`money` → `format_price`, 4 places in 1 file" in shown
    assert "`tax` moved from shop/receipt.py to shop/taxes.py, 1 line differs" in shown


def test_a_repeated_listing_loads_no_parser(renamed, repo):
    repo.run("diff", "--json")
    loaded = repo.process(*COMMAND, "diff", "--json", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "review_lsp.core.groups.model" in loaded
    assert not any(module in loaded for module in ("ast_grep_py", "core.groups.finding", "core.syntax"))


def test_each_group_has_its_own_places_that_keep_the_old_name(repo, person):
    def calls(first, second):
        return "".join(f"{first}({number})\n{second}({number}, 0)\n" for number in range(3))

    repo.commit({"a.py": calls("load", "save"), "b.py": "load()\n", "c.py": "save()\nsave()\n"})
    repo.write("a.py", calls("read", "write"))
    kept = {group["title"][1:5]: group["kept"] for group in json.loads(person("diff", "--json"))["groups"]}
    assert {name: [place["path"] for place in places] for name, places in kept.items()} == {
        "load": ["b.py"],
        "save": ["c.py", "c.py"],
    }
