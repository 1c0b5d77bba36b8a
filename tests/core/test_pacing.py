import pytest

from review_lsp.core import pacing


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        self.meanwhile()

    def meanwhile(self):
        pass


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(pacing, "time", clock := Clock())
    monkeypatch.setattr(pacing, "_held_until", 0.0)
    token = pacing.is_background.set(True)
    yield clock
    pacing.is_background.reset(token)


def test_only_background_work_waits(clock):
    pacing.hold_background(1)
    pacing.is_background.set(False)
    pacing.give_way()
    assert clock.now == 0


def test_keys_that_keep_coming_hold_the_work_only_once(clock):
    pacing.hold_background(1)
    clock.meanwhile = lambda: pacing.hold_background(1)
    pacing.give_way()
    assert clock.now == pytest.approx(1)


def test_work_goes_on_as_soon_as_the_hold_ends(clock):
    pacing.hold_background(1)
    clock.meanwhile = pacing.release_background
    pacing.give_way()
    assert 0 < clock.now < 0.1
