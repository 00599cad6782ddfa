"""What the Python tests share. They take the package from PYTHONPATH, and the command from the same build."""

import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

import tmasim


@pytest.fixture(scope="session")
def traces() -> Path:
    return Path(__file__).parents[1] / "traces"


@pytest.fixture(scope="session")
def program() -> Path:
    return Path(tmasim.__file__).parents[2] / "tmasim"


@pytest.fixture
def command(program: Path) -> Callable[..., subprocess.CompletedProcess[str]]:
    return lambda *words, **options: subprocess.run(
        [program, *map(str, words)], capture_output=True, text=True, timeout=300, **options
    )


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
