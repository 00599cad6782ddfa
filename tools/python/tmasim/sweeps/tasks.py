"""A point as a worker gets it: a job, and a copy of every file that it reads. So a worker needs no file system, and an
edit made during a sweep cannot reach it."""

import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tmasim import _core
from tmasim.job import BUILD, NATIVE_LOCK, Job
from tmasim.result import Row, summarise

Files = dict[str, bytes]

# If this many points in a row fail to load with one message, the mistake is not in the points.
_ENOUGH_FAILURES = 64


@dataclass(frozen=True, slots=True)
class Task:
    job: Job
    files: int  # which of the sweep's sets of files
    key: str  # a digest of everything that the result depends on


def _sources(job: Job) -> tuple[object, ...]:
    """What decides the files that a job reads."""
    files = tuple(value for _, value in job.arguments if ".npy" in value or "file(" in value)
    return job.path, job.text, job.config, files


def _gather(jobs: Sequence[Job]) -> tuple[Files, str | None]:
    """The files that jobs of one input and config read, and why none of them loads if that is so."""
    files: Files = {}
    failures: list[str] = []
    for job in [jobs[0], *random.Random(0).sample(jobs[1:], len(jobs) - 1)]:
        with NATIVE_LOCK:
            read, failure = _core.gather_files(job)
        files |= read
        if failure is None:
            return files, None
        failures.append(failure)
        if len(failures) == _ENOUGH_FAILURES and len(set(failures)) == 1:
            break
    return files, failures[0]


def prepare(jobs: Sequence[Job]) -> tuple[list[Task], list[Files]]:
    """Raises InputError if no job loads at all."""
    groups = defaultdict(list)
    for job in jobs:
        groups[_sources(job)].append(job)
    file_sets, failures = zip(*map(_gather, groups.values()), strict=True)
    if all(failures):
        raise _core.InputError(failures[0])
    numbers = {group: number for number, group in enumerate(groups)}
    digests = [sorted(hashlib.sha256(data).hexdigest() + path for path, data in each.items()) for each in file_sets]
    tasks = []
    for job in jobs:
        number = numbers[_sources(job)]
        tasks.append(Task(job, number, hashlib.sha256(ascii((BUILD, job, digests[number])).encode()).hexdigest()[:32]))
    return tasks, list(file_sets)


def crashed(reason: str) -> Row:
    return {"status": "crashed", "reason": reason}


def perform(task: Task, file_sets: Sequence[Files]) -> Row:
    try:
        with NATIVE_LOCK:
            return summarise(json.loads(_core.simulate_from(task.job, file_sets[task.files])))
    except _core.InputError as error:
        return {"status": "invalid", "reason": str(error)}
    except Exception as error:
        return crashed(f"{type(error).__name__}: {error}")
