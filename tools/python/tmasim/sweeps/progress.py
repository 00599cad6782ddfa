"""A progress bar on standard error."""

import sys
import time

_WIDTH = 30
_INTERVAL = 0.1


class ProgressBar:
    """`shown` of None means in a terminal or a notebook, but not in a log."""

    def __init__(self, total: int, shown: bool | None) -> None:
        self._shown = sys.stderr.isatty() or "ipykernel" in sys.modules if shown is None else shown
        self._total = total
        self._done = 0
        self._start = time.monotonic()
        self._drawn = 0.0

    def advance(self) -> None:
        self._done += 1
        now = time.monotonic()
        if not self._shown or (now < self._drawn + _INTERVAL and self._done < self._total):
            return
        self._drawn = now
        bar = "#" * (_WIDTH * self._done // self._total)
        minutes, seconds = divmod(round((now - self._start) * (self._total / self._done - 1)), 60)
        line = f"[{bar:{_WIDTH}}] {self._done:,} of {self._total:,} points, {minutes}:{seconds:02} left"
        print(f"\r{line}  ", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._drawn:
            print(file=sys.stderr)
