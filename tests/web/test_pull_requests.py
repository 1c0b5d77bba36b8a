"""Publishing from the page, whose questions are answered by repeating the request."""

import json
import re

from tests.github import DEBIAN_GH, stand_in


def test_an_answer_publishes_only_the_preview_that_it_was_given_to(repo, serve):
    with stand_in(repo, DEBIAN_GH) as github:
        repo.sh("git fetch -q origin refs/pull/7/head; git checkout -qb topic FETCH_HEAD")
        repo.comment("f:3", "First <b>")
        served, answers = serve(), {}

        def answer_next():
            body = json.dumps({"verdict": "approve", "answers": answers})
            question = json.load(served.request(served.link("/do/publish"), body))["question"]
            answers[re.search(r'data-question="(\w+)"', question)[1]] = 0
            return question

        assert "First &lt;b&gt;" in answer_next()
        repo.comment("f:4", "Second")
        assert "Second" in answer_next()
        assert github.shown() == ([], [])
        assert "Published" in served.do("publish", verdict="approve", answers=answers)
        assert github.shown() == ([("APPROVED", "")], [("f 3", "First <b>"), ("f 4", "Second")])
