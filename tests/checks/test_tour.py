from tests.core.test_rules import TOKEN


def test_a_tour_orders_the_hunks_and_those_that_it_leaves_out_come_last(ai):
    ai.repo.write("notes.md", "Read me.\n")
    ai.repo.write("z.py", "z = 1\n")
    steps = [
        {"title": "Start\nhere", "note": f"\x1b[2J {TOKEN}", "hunks": [3, 3, 99]},
        {"title": "Z", "hunks": ["2", 3]},
    ]
    ai.answers({"purpose": "A test.", "steps": steps})
    shown = ai.repo.run("tour")
    assert "3. notes.md:1 (+1 -0)" in ai.fake.prompts[0]
    assert "│ Start here\n│ \\x1b[2J" in shown and TOKEN not in shown
    assert list(ai.repo.files()) == ["notes.md", "z.py", "cart.py"]
    ai.repo.write("z.py", "z = 2\n")
    again = ai.repo.json("diff", "--since", "tour")
    assert [(step["title"], len(step["hunks"])) for step in again["steps"][1:]] == [
        ("Start here", 1),
        ("Not in the tour", 2),
    ]


def test_a_reply_that_names_no_hunk_is_no_tour(ai):
    ai.answers({"steps": [{"title": "All fine", "hunks": []}]})
    assert "names a hunk" in ai.repo.refused("tour")
    assert "no tour" in ai.repo.refused("diff", "--since", "tour")
