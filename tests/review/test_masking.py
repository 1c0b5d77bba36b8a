"""What leaves a review holds no secret, and the person can still see it."""

import base64
import json
import random
import re
import textwrap

import pytest

from review_lsp.core.settings.agent_config import DRIVEN

BEFORE = 'MODE=plain-old\nA=1\nB=2\nTEXT="plain-first\nplain_inner=plain-second\nplain-last"\n'
AFTER = BEFORE.replace("plain-old", "plain-new").replace("plain-second", "plain-changed")


@pytest.fixture
def changed(repo):
    repo.commit({".env": BEFORE})
    repo.write(".env", AFTER)
    return repo


def outputs(repo):
    commands = ("diff", "diff --json", "export", "submit --print", "finding list --json")
    return {command: repo.run(*command.split()) for command in commands}


def test_comments_findings_and_rejections_hold_no_value(changed):
    place = {"physicalLocation": {"artifactLocation": {"uri": ".env"}, "region": {"startLine": 1}}}
    result = {"ruleId": "weak", "message": {"text": "plain-new is weak"}, "locations": [place]}
    log = {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [result]}]}
    changed.run("import", "-", stdin=json.dumps(log))
    changed.comment(".env:5", "Why?")
    changed.comment(".env:1", "Why?", "--old")
    said = outputs(changed)
    assert "is weak" in said["export"] and "+MODE=********[" in said["diff"]
    assert "plain" not in "".join(said.values())


def test_a_rejection_names_the_setting_and_a_comment_does_not_quote_it(changed):
    changed.comment(".env:1", "Not plain-new.")
    changed.run("reject", *(hunk["id"] for hunk in changed.hunks()))
    for text in (changed.run("export"), changed.run("submit", "--print")):
        assert "-MODE=********[" in text and "+MODE=********[" in text
        assert "plain" not in text


@pytest.mark.parametrize("with_the_rename", [False, True])
def test_a_renamed_file_stays_secret(changed, with_the_rename):
    changed.git("mv", ".env", "notes.txt")
    changed.write("notes.txt", BEFORE.replace("plain-old", "plain-new"))
    changed.comment("notes.txt:1")
    changed.comment("notes.txt:1", "Why?", "--old")
    shown = changed.run("diff")
    hunk = next(hunk["id"] for hunk in changed.hunks() if hunk["kind"] == "text")
    changed.run("reject", "notes.txt" if with_the_rename else hunk)
    assert "plain" not in shown + "".join(outputs(changed).values())


def test_fingerprints_differ_by_text_and_by_machine_but_not_by_process(changed, tmp_path):
    first = changed.hunks()[0]
    assert first["removed"] != first["added"]
    assert changed.hunks()[0] == first
    assert first["added"][0] not in changed.run("diff", env={"XDG_DATA_HOME": str(tmp_path / "elsewhere")})


def test_a_findings_id_is_no_plain_hash_of_its_secret(repo, tmp_path):
    repo.commit({"b.py": ""})
    repo.write("a.py", 'password = "hunter2"\n')
    repo.sh("cp -r . ../twin; cp -r . ../stranger")
    here = repo.json("finding", "list")["findings"][0]["id"]
    assert here in repo.at("../twin").run("finding", "list")
    elsewhere = repo.at("../stranger").run("finding", "list", env={"XDG_DATA_HOME": str(tmp_path / "other")})
    assert "Secret in the code" in elsewhere and here not in elsewhere


def test_a_value_of_an_ignored_file_is_masked_wherever_it_is_quoted(repo):
    repo.commit({".gitignore": ".env\n", "a.py": "a\n"})
    repo.write(".env", "MODE=production\nPIN=blue7&green\n")
    repo.comment("a.py:1", "It prints blue7&green in production.")
    for text in (repo.run("export"), repo.run("submit", "--print")):
        assert re.search(r"It prints \*{8}\[\w{8}\] in production", text)


@pytest.mark.parametrize(
    ("setting", "value"),
    [("DB={}", "Zq8vLr2mXw91Kd"), ("DB_PASSWORD='{}'", "Winter2031!"), ("URL=postgres://u:{}@db/shop", "blue7green")],
)
def test_a_credential_that_is_copied_into_code_is_masked_there(repo, setting, value):
    repo.commit({".gitignore": ".env\n", "a.py": "a\n"})
    repo.write("a.py", f'connect("eu-west-1", "{value}")\n')
    repo.comment("a.py:1")
    assert value in repo.run("diff")  # and so it is in the cache
    repo.write(".env", f"REGION=eu-west-1\n{setting.format(value)}\n")
    for command in ("diff", "diff --json", "comment list --json", "export", "submit --print"):
        shown = repo.run(*command.split())
        assert value not in shown and "eu-west-1" in shown
    assert value in repo.run("diff", "--reveal")


def test_the_person_can_reveal_and_an_agent_cannot(changed):
    changed.comment(".env:1")
    assert "+MODE=plain-new" in changed.run("diff", "--reveal")
    assert changed.hunks("--reveal")[0]["removed"] == ["MODE=plain-old"]
    assert changed.comments("--reveal")[0]["excerpt"] == ["MODE=plain-new"]
    for command in ("diff", "status", "batch show", "comment list", "finding list"):
        assert "Only the person" in changed.refused(*command.split(), "--reveal", env={DRIVEN: "1"})


def test_a_turns_evidence_is_masked_until_revealed(changed):
    changed.comment(".env:1")
    changed.run("submit", "--print")
    changed.write(".env", AFTER.replace("plain-new", "plain-newest"))
    changed.run("batch", "report", "-", stdin=f"COMMENT OUTCOMES\n- {changed.comments()[0]['id']} | COMPLETED | Done")
    shown = changed.run("batch", "show") + changed.run("diff", "--since-batch")
    assert shown.count("+MODE=********[") == 2 and "plain" not in shown
    assert "+MODE=plain-newest" in changed.run("batch", "show", "--reveal")


def test_an_outcome_does_not_quote_a_value(repo):
    repo.commit({".gitignore": "/.env\n", "app/.env": BEFORE})
    repo.write(".env", "PIN=blue7&green\n")
    repo.comment("app/.env:1")
    repo.run("submit", "--print")
    report = f"COMMENT OUTCOMES\n- {repo.comments()[0]['id']} | UNRESOLVED | Is it plain-old or blue7&green?"
    repo.run("batch", "report", "-", stdin=report)
    for shown in (repo.run("batch", "show"), repo.run("batch", "list", "--json")):
        assert re.search(r"Is it \*{8}\[\w{8}\] or \*{8}\[\w{8}\]", shown)


def test_a_hunk_is_masked_by_what_surrounds_it(repo):
    def manifest(seed):
        key = textwrap.wrap(base64.b64encode(random.Random(seed).randbytes(240)).decode(), 64)
        pem = ["-----BEGIN PRIVATE " + "KEY-----", *key, "-----END PRIVATE " + "KEY-----"]
        return "\n".join(["- name: DB_PASSWORD", f"  value: s3cr3tvalue{seed}", "", "", "", *pem, ""])

    repo.commit({"pod.yml": manifest(1)})
    repo.write("pod.yml", manifest(2))
    assert all(re.fullmatch(r"(  value: )?\*{8}\[\w{8}\]", line) for line in repo.added())
    assert len(repo.added()) == 6


def test_a_prompt_masks_a_line_before_it_cuts_it_and_leaves_code_alone(repo):
    token, packed = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6", base64.b64encode(random.Random(3).randbytes(48))
    code = f'exec(unpack("{packed.decode()}"))'
    repo.commit({"b.py": ""})
    repo.write("a.py", f"{' ' * 220}{token}\n{code}\n")
    repo.comment("a.py:1-2", f"Remove {token}")
    assert code in repo.run("diff") and code in repo.run("export")
    prompt = repo.run("submit", "--print")
    assert token[8:16] not in prompt and code in prompt
