"""Server-sent events. They carry no data: a page that hears one asks again for what it shows."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

PULSE = 5  # seconds. A process that is killed tells nobody, so pages that watch one look again this often.
PAUSE = 0.15  # seconds between events, so that a stream of changes leaves time for the person's requests


class Events:
    def __init__(self) -> None:
        self._listeners: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}
        self._closed = False

    def announce(self) -> None:
        """From any thread."""
        for changed, loop in list(self._listeners.items()):
            loop.call_soon_threadsafe(changed.set)

    def close(self) -> None:
        self._closed = True
        self.announce()

    async def stream(self) -> AsyncIterator[str]:
        changed = asyncio.Event()
        self._listeners[changed] = asyncio.get_running_loop()
        changed.set()  # for what happened between the page's loading and its listening
        try:
            while not self._closed:
                news = "changed" if changed.is_set() else "pulse"
                changed.clear()
                yield f"data: {news}\n\n"
                await asyncio.sleep(PAUSE)
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), PULSE)
        finally:
            del self._listeners[changed]
