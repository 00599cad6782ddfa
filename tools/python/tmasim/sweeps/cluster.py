"""Runs tasks on a Dask cluster. The files travel in the task graph, so Dask can replace whatever a lost worker held."""

import pickle
import sys
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from typing import Any

from tmasim import _core
from tmasim.job import BUILD, require
from tmasim.result import Row
from tmasim.sweeps.tasks import Files, Task, crashed, perform

_CONNECT_SECONDS = 10
_LARGEST_BATCH = 16


def _perform_batch(batch: Sequence[Task], file_sets: Sequence[Files], build: str) -> list[Row]:
    if build != BUILD:
        raise _core.InputError(f"a worker has tmasim {BUILD}, but this is {build}; install the same wheel everywhere")
    return [perform(task, file_sets) for task in batch]


def _connect(distributed: Any, address: str) -> Any:
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise _core.InputError(f"cannot reach a Dask scheduler at '{address}': {error}") from None
    if not client.nthreads():
        print(f"tmasim: waiting for a worker to join {address}", file=sys.stderr)
    return client


def run_on_cluster(
    tasks: Sequence[Task], file_sets: Sequence[Files], address: str
) -> Generator[tuple[Task, Row], None, None]:
    distributed = require("distributed", "a scheduler")
    with _connect(distributed, address) as client:
        files = client.submit(pickle.loads, pickle.dumps(file_sets))
        batches: dict[Any, Sequence[Task]] = {}
        finished = distributed.as_completed(loop=client.loop)

        def submit(some: Sequence[Task], size: int) -> None:
            pieces = [some[start : start + size] for start in range(0, len(some), size)]
            futures = client.map(_perform_batch, pieces, file_sets=files, build=BUILD, pure=False)
            batches.update(zip(futures, pieces, strict=True))
            finished.update(futures)

        # Batches spare the scheduler, but every worker should get several.
        submit(tasks, min(len(tasks) // (8 * max(len(client.nthreads()), 1)) + 1, _LARGEST_BATCH))
        for future in finished:
            batch = batches.pop(future)
            try:
                yield from zip(batch, future.result(), strict=True)
            except (CancelledError, OSError):  # it can go while a batch waits, or while its result is fetched
                raise ConnectionError(f"the scheduler at {address} was lost; run the sweep again to resume") from None
            except ModuleNotFoundError as error:
                raise _core.InputError(f"a worker cannot import {error.name}; install the same wheel there") from None
            except distributed.KilledWorker:
                if len(batch) > 1:
                    submit(batch, 1)
                else:
                    yield batch[0], crashed("every worker that took it died")
