from tests.review.clones import accept_elsewhere


def test_the_page_syncs_and_shows_who_accepted(repo, serve):
    repo.commit({"a.txt": "a\n"})
    repo.write("a.txt", "changed\n")
    accept_elsewhere(repo, "a.txt", "ada@example.invalid")
    served = serve()
    served.do("sync")
    assert "+1 -1, accepted by Ada" in served.get("/part/file", path="a.txt")
    assert "+1 -1, accepted by Ada" in served.get("/since", since="baseline")
