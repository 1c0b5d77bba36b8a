import pytest

from review_lsp.core.errors import ReviewError
from review_lsp.core.remarks.findings import Claim, Match
from review_lsp.core.remarks.fixes import with_fix
from review_lsp.core.text import Span
from review_lsp.review.listing.changes import file_change
from review_lsp.review.opening import open_review
from review_lsp.review.remarks import findings, triage
from tests.actors import PERSON
from tests.core.test_rules import TOKEN
from tests.repo import numbered

PAY = "def pay(order):\n    total = price(order)\n    rate = eval(order.rate)\n    return total * rate\n"


@pytest.fixture
def repo(repo, in_process):
    repo.commit({"a.py": numbered(40), "b.py": numbered(3)})
    repo.write("a.py", PAY + numbered(40))
    return repo


def opened(repo):
    return open_review(str(repo.root))


def listed(repo):
    return findings.list_findings(opened(repo))


def places(repo):
    return [(finding.path, finding.span.start + 1) for finding in listed(repo)]


def in_editor(repo, path):
    review = opened(repo)
    return findings.findings_in(review, [file_change(review, path)], [path])


def claimed(repo, title, line=2, severity="medium", source="ai", path="a.py", fix=None):
    match = Match(Claim(source, "bugs", severity, title, fix=fix), Span(line - 1, line))
    return findings.record(opened(repo), path, [match], b"", repo.read(path).encode())[0]


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "top\n" + PAY + numbered(40)},
        {"a.py": numbered(40) + PAY},
        {"a.py": numbered(40) + "    rate = eval(order.rate)\n"},
        {"a.py": "class Till:\n    " + PAY.replace("\n ", "\n     ") + numbered(40)},
        {"a.py": (PAY + numbered(40)).replace("\n", "\r\n")},
        {"a.py": PAY.replace("total", "net") + numbered(40)},
        {"a.py": numbered(40), "b.py": numbered(3) + PAY},
    ],
    ids=["shifted", "moved", "moved alone", "indented", "CRLF", "neighbours edited", "in another file"],
)
def test_a_dismissed_finding_stays_dismissed_wherever_its_text_goes(repo, files):
    triage.dismiss(opened(repo), PERSON, listed(repo)[0])
    for path, text in files.items():
        repo.write(path, text)
    assert listed(repo) == in_editor(repo, "a.py") == in_editor(repo, "b.py") == []


def test_a_dismissal_lasts_through_a_commit_and_a_renaming(repo):
    triage.dismiss(opened(repo), PERSON, listed(repo)[0])
    repo.commit()
    repo.git("mv", "a.py", "c.py")
    assert listed(repo) == in_editor(repo, "c.py") == []


def test_a_dismissal_ends_when_its_text_changes(repo):
    triage.dismiss(opened(repo), PERSON, listed(repo)[0])
    repo.write("a.py", PAY.replace("order.rate", "input()") + numbered(40))
    assert places(repo) == [("a.py", 3)]


def test_a_dismissal_does_not_cover_the_same_text_elsewhere(repo):
    twin = "x = 1\n    rate = eval(order.rate)\n"
    repo.write("a.py", PAY + numbered(40) + twin)
    triage.dismiss(opened(repo), PERSON, listed(repo)[0])
    repo.write("b.py", PAY)
    assert places(repo) == [("a.py", 46), ("b.py", 3)]
    repo.write("b.py", numbered(3))
    repo.write("a.py", numbered(40) + twin)
    assert places(repo) == [("a.py", 42)]
    triage.dismiss(opened(repo), PERSON, listed(repo)[0])
    assert places(repo) == []


def test_a_dismissal_of_removed_code_ends_when_more_is_removed(repo):
    repo.commit({"a.py": "x\ndef pay(): ...\ndef ship(): ...\n"})
    repo.run("approve", "--unseen")
    repo.write("a.py", "x\ndef ship(): ...\n")
    triage.dismiss(opened(repo), PERSON, listed(repo)[0])
    assert listed(repo) == []
    repo.write("a.py", "x\n")
    assert "pay, ship" in listed(repo)[0].claim.detail


def test_a_later_run_brings_back_a_dismissed_claim_only_if_it_is_graver(repo):
    triage.dismiss(opened(repo), PERSON, claimed(repo, "The price may be None"))
    repo.write("a.py", numbered(40))
    repo.write("b.py", "top\n" + PAY)
    assert claimed(repo, "price() can return nothing", 3, path="b.py").dismissed
    assert not claimed(repo, "Charges twice", 3, "critical", path="b.py").dismissed


@pytest.mark.parametrize("source", ["ai", "imported"])
def test_dismissing_one_claim_leaves_another_on_the_same_line(repo, source):
    first, second = claimed(repo, "One", source=source), claimed(repo, "Another", source=source)
    triage.dismiss(opened(repo), PERSON, first)
    assert claimed(repo, "Another", source=source) == second
    assert [finding for finding in listed(repo) if finding.claim.source == source] == [second]


def test_a_dismissal_can_be_taken_back(repo):
    claimed(repo, "One")
    before = listed(repo)
    for finding in before:
        repo.run("finding", "dismiss", finding.id)
    assert len(repo.json("finding", "list", "--dismissed")["findings"]) == 2
    for finding in before:
        repo.run("finding", "restore", finding.id)
    assert listed(repo) == before


def test_a_conflict_in_a_lock_file_is_found(repo):
    repo.write("yarn.lock", "a\n<<<<<<< HEAD\n")
    assert ("yarn.lock", 2) in places(repo)


@pytest.mark.parametrize("verb", ["dismiss", "promote", "fix"])
def test_an_agent_cannot_close_a_finding(repo, verb):
    assert "Only the person" in repo.refused("finding", verb, listed(repo)[0].id, env={"REVIEW_LSP_AGENT": "1"})


def test_a_promoted_finding_is_a_comment_without_secrets(repo):
    triage.promote(opened(repo), PERSON, claimed(repo, f"Leaks {TOKEN}"))
    assert [(each["line"], each["text"].partition("[")[0]) for each in repo.comments()] == [(2, "Leaks ghp_********")]
    assert [finding.claim.source for finding in listed(repo)] == ["rule"]


def test_a_rules_fix_keeps_the_files_other_bytes_and_can_be_undone(repo):
    repo.write("a.py", before := "\ufeffget(url, verify=False)\r\nend")
    repo.run("finding", "fix", listed(repo)[0].id)
    assert (repo.read("a.py"), listed(repo)) == (before.replace("False", "True"), [])
    repo.run("undo")
    assert repo.read("a.py") == before


def test_a_fix_is_refused_once_its_lines_have_changed(repo):
    finding = claimed(repo, "Wrong", fix="    total = 0\n")
    repo.write("a.py", repo.read("a.py").replace("price(order)", "price(order, tax)"))
    assert "has changed since" in repo.refused("finding", "fix", finding.id)


@pytest.mark.parametrize("old", [f'key = "{TOKEN}"\n'.encode(), b'caf\xe9 = "********"\n'])
def test_a_fix_never_overwrites_what_its_author_could_not_see(old):
    with pytest.raises(ReviewError, match="could overwrite"):
        with_fix(old, Span(0, 1), 'KEY = "ghp_********"')


@pytest.mark.parametrize(
    "switch", ['[rules]\noff = ["eval"]', '[rules.ignore]\neval = ["a.*"]\n"*" = ["docs/**", "!a.py"]']
)
def test_a_switch_in_the_repository_counts_once_it_is_accepted(repo, switch):
    repo.write(".review-lsp/config.toml", switch)
    assert places(repo) == [("a.py", 3)]
    repo.run("accept", ".review-lsp", "--unseen")
    assert places(repo) == []


@pytest.mark.parametrize(
    ("switch", "words"),
    [
        ('[rules]\n# evil\noff = ["eval",\n"evil"]', "line 4: There is no rule evil"),
        ('[rules.ignore]\nevil = ["a"]', "line 2: There is no rule evil"),
        ('[rules.ignore]\n\neval = ["src/[a"]', "line 3: The glob 'src/[a' is broken"),
    ],
)
def test_a_broken_switch_is_named_with_its_line(repo, switch, words):
    repo.configure(switch)
    assert words in repo.refused("finding", "list")


def test_a_dismissed_skip_goes_with_its_test_but_not_to_another(repo):
    one, two, skip = "def test_one():\n    one()\n\n", "def test_two():\n    two()\n\n", "@pytest.mark.skip\n"
    repo.commit({"test_a.py": "import pytest\n" + one + two})
    repo.write("test_a.py", "import pytest\n" + skip + one + two)
    repo.run("finding", "dismiss", repo.json("finding", "list")["findings"][0]["id"])
    for text, found in [(two + skip + one, []), (one + skip + two, ["test-skipped"])]:
        repo.write("test_a.py", "import pytest\n" + text)
        assert [each["rule"] for each in repo.json("finding", "list")["findings"]] == found
