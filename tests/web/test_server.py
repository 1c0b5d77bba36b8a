import json
import os
import re
import time

import pytest

from review_lsp.core.changes.hunks import FileChange
from review_lsp.core.changes.versions import FILE, Version
from review_lsp.core.errors import StaleHunk
from review_lsp.web import drawn, rendering
from tests.repo import numbered

SECRET = "ghp_" + "aB3dE5fG7h" * 4
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def served(repo, serve):
    repo.commit({"a.txt": numbered(30), "b.txt": "b\n"})
    repo.write("a.txt", numbered(30, l3="first", l20="second"))
    repo.write("b.txt", "changed\n")
    return serve()


def test_only_our_own_page_with_the_token_gets_in(served, repo):
    accept = served.link("/do/accept"), f'{{"path": "b.txt", "hunk": "{repo.hunks("b.txt")[0]["id"]}"}}'
    refused = [
        *(served.request(address) for address in ("/", "/events", "/runs", "/?token=wrong", "/?token=%C3%A9")),
        served.request("/do/accept", accept[1]),
        served.request(served.url, Host=f"other.invalid:{served.port}"),
        served.request("/", Host="127.0.0.1:1"),
        served.request("/static/page.js", Host="other.invalid"),
        *(served.request(*accept, Origin=origin) for origin in ("http://other.invalid", "http://127.0.0.1:1", "null")),
    ]
    assert {response.status for response in refused} == {403}
    assert served.request(accept[0]).status == 405
    assert "changed" in repo.added()
    assert served.request(served.url, Host=f"localhost:{served.port}").status == 200
    forwarded = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}  # as ssh -L passes them on
    assert served.request(served.link("/part/bar"), "{}", **forwarded).status == 200
    response = served.request(*accept, Origin=served.origin)
    assert (response.status, response.getheader("Set-Cookie")) == (200, None)
    policy = served.request(served.url).getheader("Content-Security-Policy")
    assert "default-src 'none'" in policy and "unsafe" not in policy


def test_the_browser_is_given_an_address_that_works_once(repo, serve, tmp_path):
    repo.write(repo.bin / "browser", f'#!/bin/sh\necho "$1" > {tmp_path}/new && mv {tmp_path}/new {tmp_path}/opened\n')
    (repo.bin / "browser").chmod(0o755)
    served = serve("--port", "0", BROWSER="browser")
    for _try in range(600):
        if (tmp_path / "opened").exists():
            break
        time.sleep(0.05)
    opened = (tmp_path / "opened").read_text().strip()
    assert served.token not in opened
    assert served.request(opened).getheader("Location") == served.url
    assert served.request(opened).status == 403


def test_a_port_in_use_and_a_bad_scope_are_explained(served, repo):
    assert "--port" in repo.refused("web", "--no-open", "--port", str(served.port))
    assert "not a scope" in repo.refused("web", "--no-open", "--scope", "what", code=2)
    assert "nowhere" in repo.refused("web", "--no-open", "--scope", "branch:nowhere")


def test_ctrl_c_ends_it_cleanly_with_a_page_listening(served):
    events = served.request(served.link("/events"))
    assert events.readline() == b"data: changed\n"
    served.stop()
    assert served.process.returncode == 0


def test_looking_at_the_review_is_no_change_to_it(served):
    addresses = ("/", "/part/bar", "/queue", "/timeline", "/comments", "/findings", "/runs")
    events = served.request(served.link("/events"))

    def next_event():
        return events.readline() + events.readline()

    # The first look records a few things. If each did, the page would refresh itself for ever.
    for _look in range(5):
        for address in addresses:
            served.get(address)
        if next_event() == b"data: pulse\n\n":
            return
    pytest.fail("Each look was announced as a change.")


def test_a_folder_too_full_to_list_is_shown_as_such(repo, serve):
    (repo.root / "modules").mkdir()
    for n in range(10_001):
        (repo.root / f"modules/{n}").touch()
    assert "10001 untracked files" in serve().get("/part/file", path="modules")


def test_markup_secrets_and_direction_marks_reach_no_page(repo, serve):
    name = f"{MARKUP}\u202e\"'.py"
    repo.commit({"old.py": f"token = '{SECRET}'\n"})
    repo.git("switch", "-qc", "<i>branch")
    repo.write("old.py", f"token = '{SECRET}'\nmore = 1\n")
    repo.write(name, f"eval(x, '{MARKUP}\u202e', '{SECRET}')\n")
    repo.comment(f"{name}:1", f"{MARKUP}\u202e `{MARKUP}` {SECRET}\n```\n{MARKUP}\n```")
    repo.run("submit", "--print", "-m", MARKUP)
    served = serve()
    pages = [served.get("/part/file", path=path) for path in (name, MARKUP)]
    pages += [served.get("/"), served.get("/part/search", text="eval")]
    assert SECRET[4:] not in served.get("/part/file", path="old.py") + served.get("/part/search", text=SECRET)
    pages += [served.get(address) for address in ("/comments", "/findings", "/queue", "/timeline", "/part/bar")]
    pages.append(served.get("/timeline/" + repo.json("batch", "list")["batches"][0]["id"]))
    for page in pages:
        assert "&lt;i" in page
        assert not re.search(f"<img|<i>branch|\u202e|{SECRET[4:]}", page)


def test_accepting_a_file_covers_what_was_seen_of_it(served, repo):
    served.see("a.txt")
    repo.write("a.txt", numbered(30, l3="first", l12="later", l20="second"))
    served.drawn("a.txt")  # a repaint is no look
    assert "1 hunk that you have not seen" in served.do("accept_file", path="a.txt")
    assert repo.added("a.txt") == ["later"]


def test_what_was_seen_on_the_page_counts_in_the_terminal(served, repo):
    served.see("a.txt")
    repo.run("approve")
    assert repo.added() == ["changed"]


def test_a_rejected_hunk_that_is_written_again_is_unseen(served, repo):
    before, key = repo.read("b.txt"), repo.json("status", "b.txt")["files"][0]["hunks"][0]["id"]
    served.see("b.txt")
    served.do("reject", path="b.txt", hunk=key)
    repo.write("b.txt", before)
    assert f'data-unseen="{key}"' in served.get("/part/file", path="b.txt")
    served.do("approve")
    assert repo.added("b.txt") == ["changed"]


def test_approving_covers_only_the_files_that_were_opened(served, repo):
    assert "3 hunks that you have not seen" in served.do("approve")
    served.see("a.txt")
    served.do("approve", note="Good.")
    assert repo.added() == ["changed"]
    assert [comment["text"] for comment in repo.comments()] == ["Good."]
    assert "web" in [entry["front_end"] for entry in repo.json("log")["entries"] if entry["verb"] == "approve"]


def test_approving_the_rest_stops_at_what_the_dialog_counted(served, repo):
    rest = re.search(r"checkbox. data-with='(.*?)'", served.get("/part/approve"))[1]
    repo.write("c.txt", "later\n")
    served.do("approve", **json.loads(rest))
    assert repo.added() == ["later"]


def test_a_very_long_change_is_unseen_until_it_is_unfolded(repo, serve):
    repo.write("long.txt", numbered(6000))
    served = serve()
    assert served.drawn("long.txt") == ""
    assert "line 6000" in served.get("/part/file", path="long.txt", unfold=True)


def test_a_comment_lands_on_the_line_that_was_shown(served, repo):
    drawn = served.drawn("a.txt")
    repo.write("a.txt", "new\nlines\n" + repo.read("a.txt"))
    served.do("comment", path="a.txt", drawn=drawn, line=20, text="This one.")
    assert [(comment["line"], comment["excerpt"]) for comment in repo.comments()] == [(22, ["second"])]


def test_everything_shows_what_undoes_accepted_text(repo, serve):
    repo.commit({"a.txt": numbered(30)})
    repo.write("a.txt", numbered(30, l3="kept", l10="approved", l20="also approved"))
    repo.run("approve", "--unseen")
    repo.write("a.txt", numbered(30, l3="kept", l20="edited again"))
    page = serve().get("/part/file", path="a.txt", everything=True)
    assert re.findall(r'id="hunk-(\w+)" class="hunk open stop"', page) == [hunk["id"] for hunk in repo.hunks()]
    assert page.count('class="hunk accepted"') == 2
    assert {"kept", "approved", "also approved", "edited again"} <= {
        re.sub("<[^>]*>", "", code) for code in re.findall("<code>(.*?)</code>", page)
    }


def test_every_kind_of_change_can_be_shown_and_accepted(repo, serve):
    repo.commit({"gone": "x\n", "moved": numbered(9), "mode": "m\n", "to-link": "t\n", "uv.lock": "1\n", "dir/f": "f"})
    repo.sh("rm -r gone to-link dir; mv moved renamed; chmod +x mode; ln -s mode to-link; touch empty; git init -q sub")
    repo.at("sub").commit()
    odd = os.fsdecode(b"caf\xe9 #?&%+\n.txt")
    for path, data in {"binary": b"\0", "uv.lock": "2\n", "big": b"x\n" * 3_000_000, odd: b"\xff", "dir": "d"}.items():
        repo.write(path, data)
    served, files = serve(), repo.files()
    for path, file in files.items():
        page = served.get("/part/file", path=path)
        assert re.findall(r'id="hunk-(\w+)"', page) == [hunk["id"] for hunk in file["hunks"]]
    for path in files:
        served.see(path)
    served.do("approve")
    assert not repo.hunks()


def test_files_that_git_does_not_see_are_not_shown(repo, serve, tmp_path):
    repo.commit({".gitignore": ".env\n"})
    for path in (".env", tmp_path / "outside"):
        repo.write(path, "private words\n")
    (repo.root / "up").symlink_to(tmp_path)
    served = serve()
    for path in (".env", "../outside", tmp_path / "outside", "up/outside", ".git/config", "a\0b", "."):
        response = served.request(served.link("/part/file", path=path))
        assert response.status < 500
        assert not re.search(b"private words|repositoryformat", response.read())


def test_bad_requests_are_explained(served, repo):
    assert "malformed" in served.do("accept", 400, path=3)
    assert "empty" in served.do("comment", 400, text=" ")
    assert "no line 99" in served.do("comment", 409, path="a.txt", line=99, text="x")
    assert "outside" in served.do("comment", 400, path="../env/bin/review-lsp", text="x")
    assert "Reload" in served.do("comment", 409, path="a.txt", drawn="forgotten", line=1, text="x")
    assert "HTTP" in served.do("preview", 400, url="javascript:alert(1)")
    assert "no run" in served.get("/runs/r1", 409)
    assert served.request(served.link("/do/comment"), b"\xff{").status == 400
    assert not repo.comments()


def test_an_error_is_never_a_clean_review(served, repo):
    repo.git("branch", "other")
    served.do("scope", scope="branch:other")
    repo.git("branch", "-D", "other")
    page = served.get("/", 409)
    assert "other" in page and "Nothing left" not in page
    assert "branch:other" in served.get("/part/settings")
    served.do("scope", scope="auto")
    assert "3 unreviewed hunks" in served.get("/")


def test_a_page_that_an_agent_started_decides_nothing(served, repo, serve):
    driven = serve(REVIEW_LSP_AGENT="1")
    assert "Only the person" in driven.do("approve", 409)
    assert "Only the person" in driven.do("submit", 409, note="Go")


def test_the_files_that_were_drawn_longest_ago_are_forgotten(monkeypatch):
    monkeypatch.setattr(drawn, "MOST_BYTES", 26_000)
    kept = drawn.DrawnFiles()
    keys = [kept.keep(FileChange(path, path, None, Version(FILE, b"x" * 10_000), ())) for path in "abac"]
    assert [kept.find(key).path for key in keys[2:]] == ["a", "c"]
    with pytest.raises(StaleHunk):
        kept.find(keys[1])


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("zh-CN,zh;q=0.9,en;q=0.8", "zh_CN"),
        ("fr, ZH;q=0.5", "zh_CN"),
        ("en-GB,zh;q=0.5", "en"),
        ("en;q=0.2, zh", "zh_CN"),
        ("zh;q=0", "en"),
        ("../x;q=what", "en"),
        ("", "en"),
    ],
)
def test_the_language_is_the_browsers_first_that_we_speak(header, language):
    assert rendering.language_for(header) == language


def test_secrets_are_revealed_on_request(served, repo):
    repo.write(".env", "WORD=swordfish\n")
    masked = served.get("/part/file", path=".env")
    assert "swordfish" not in masked and "Reveal secrets" in masked
    assert "swordfish" in served.get("/part/file", path=".env", reveal="true")
    assert "Reveal secrets" not in served.get("/part/file", path="b.txt")


@pytest.mark.parametrize("scope", ["staged", "working", "commit:HEAD", "branch:main"])
def test_approved_files_stay_listed_in_every_scope(repo, serve, scope):
    repo.commit({"a.txt": "old\n"})
    repo.git("switch", "-qc", "work")
    repo.write("a.txt", "new\n")
    repo.git("add", ".")
    repo.run("approve", "--unseen")
    if ":" in scope:
        repo.git("commit", "-qm", "Work")
    served = serve("--no-open", "--scope", scope)
    assert re.search("path=a.txt.*data-done", served.get("/part/files"), re.S)
    assert "hunk accepted" in served.get("/part/file", path="a.txt", everything=True)
