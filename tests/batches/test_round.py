from tests.repo import numbered

FIX = {"write": "a.py", "text": numbered(30, l5="FIVE", l25="twenty-five")}


def test_a_round(work, fake):
    one, two = work.comment("a.py:5", "Shout."), work.comment("a.py:25", "Whisper.")
    fake.script([FIX, {"write": "new.py", "text": "x\n"}, {"outcomes": "COMPLETED"}])
    said = work.run("submit", "-m", "Be brief.")
    assert all(words in fake.prompts[0] for words in (f"{one} on a.py:5", "five", "Shout.", "Be brief."))
    assert [(c["status"], c["code_changed"], c["replies"][0]["text"]) for c in work.comments()] == [
        ("addressed", True, "Did as asked."),
        ("addressed", False, "Did as asked."),
    ]
    assert f"did not change: {two}" in said and "1 change is at no comment's code" in said
    shown = work.json("batch", "show")
    assert [hunk["added"] for hunk in shown["at_comments"][one][0]["hunks"]] == [["FIVE"]]
    assert [file["path"] for file in shown["unasked"]] == ["new.py"]
    assert "+FIVE" in work.run("batch", "show")
    assert "fake  2 completed  120 tokens  0.2500 USD" in work.run("batch", "list")
