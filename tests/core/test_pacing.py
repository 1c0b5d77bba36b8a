from contextvars import copy_context

from review_lsp.core import pacing


def test_only_background_work_waits_for_a_keystroke(monkeypatch):
    slept = []
    monkeypatch.setattr(pacing.time, "monotonic", lambda: 0.0)
    monkeypatch.setattr(pacing.time, "sleep", slept.append)
    monkeypatch.setattr(pacing, "_held_until", 0.0)
    background = copy_context()
    background.run(pacing.is_background.set, True)
    background.run(pacing.give_way)
    pacing.hold_background()
    pacing.give_way()
    assert slept == []
    background.run(pacing.give_way)
    assert len(slept) == 1
