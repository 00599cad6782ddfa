"""Runs tasks on this machine's cores. A worker holds one task at a time, so its death costs just that point."""

import contextlib
import multiprocessing
import signal
from collections.abc import Generator, Sequence
from multiprocessing.connection import Connection, wait

from tmasim.result import Row
from tmasim.sweeps.tasks import Files, Task, crashed, perform


class _Worker:
    # Forking needs no `if __name__ == "__main__"` in the user's script, and works in a notebook.
    def __init__(self, tasks: Sequence[Task], file_sets: Sequence[Files]) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        self.index = 0
        self._process = multiprocessing.get_context("fork").Process(
            target=self._serve, args=(theirs, tasks, file_sets), daemon=True
        )
        self._process.start()
        theirs.close()

    def _serve(self, pipe: Connection, tasks: Sequence[Task], file_sets: Sequence[Files]) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        self.pipe.close()
        with contextlib.suppress(EOFError, ConnectionError):
            while True:
                pipe.send(perform(tasks[pipe.recv()], file_sets))

    def assign(self, index: int) -> None:
        self.index = index
        # A worker that has died is noticed when its answer is read.
        with contextlib.suppress(ConnectionError):
            self.pipe.send(index)

    def answer(self) -> Row:
        try:
            row: Row = self.pipe.recv()
        except (EOFError, ConnectionError):
            self.stop()
            code = self._process.exitcode or 0
            return crashed(f"its process ended: {signal.strsignal(-code) if code < 0 else f'status {code}'}")
        return row

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def run_locally(
    tasks: Sequence[Task], file_sets: Sequence[Files], processes: int
) -> Generator[tuple[Task, Row], None, None]:
    waiting = list(reversed(range(len(tasks))))
    idle: list[_Worker] = []
    busy: dict[object, _Worker] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < processes:
                worker = idle.pop() if idle else _Worker(tasks, file_sets)
                busy[worker.pipe] = worker
                worker.assign(waiting.pop())
            for pipe in wait([worker.pipe for worker in busy.values()]):
                worker = busy[pipe]
                yield tasks[worker.index], worker.answer()
                del busy[pipe]
                if not worker.pipe.closed:
                    idle.append(worker)
    finally:
        for worker in [*idle, *busy.values()]:
            worker.stop()
