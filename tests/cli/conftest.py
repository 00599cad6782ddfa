import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def program():
    return Path(os.environ["TMASIM"])


@pytest.fixture
def tmasim(program, tmp_path):
    """Runs the program in an empty folder that has the examples."""
    (tmp_path / "traces").symlink_to(ROOT / "traces")

    def run(*arguments, stdin=""):
        return subprocess.run([program, *arguments], input=stdin, cwd=tmp_path, capture_output=True, text=True)

    return run
