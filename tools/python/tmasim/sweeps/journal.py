"""Results on disk as they arrive, one line each, so that a sweep can be stopped in any way and taken up again."""

import contextlib
import json
from pathlib import Path

from tmasim import _core
from tmasim.result import Row

_HEADER = b'{"tmasim_journal": 1}\n'


class Journal:
    """Without a path it only remembers."""

    def __init__(self, path: Path | None) -> None:
        self.rows: dict[str, Row] = {}
        self._path = path
        self._file = None
        if path is None:
            return
        earlier = path.read_bytes() if path.exists() else b""
        if not _HEADER.startswith(earlier[: len(_HEADER)]):
            raise _core.InputError(f"'{path}' is in the way of the sweep's journal; move it, or choose another name")
        for line in earlier.splitlines()[1:]:
            # A line may have been cut short by the end of the process, or of the disk.
            with contextlib.suppress(ValueError, TypeError):
                key, row = json.loads(line)
                self.rows[key] = row
        self._file = path.open("ab", buffering=0)
        self._append(_HEADER[len(earlier) :] or (b"" if earlier.endswith(b"\n") else b"\n"))

    def _append(self, line: bytes) -> None:
        if self._file is None:
            return
        try:
            # A write is cut short without an error when the disk fills.
            while line:
                line = line[self._file.write(line) :]
        except OSError as error:
            cause = f"cannot write '{self._path}': {error.strerror}; the same command resumes the sweep"
            raise _core.InputError(cause) from None

    def add(self, key: str, row: Row) -> None:
        self.rows[key] = row
        # A crash may be the host's fault, so that point is tried again next time.
        if row["status"] != "crashed":
            self._append(json.dumps([key, row]).encode() + b"\n")

    def close(self) -> None:
        if self._file:
            self._file.close()
