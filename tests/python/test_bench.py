"""The benchmark's cases must keep running. No time is judged here."""

import re
from pathlib import Path

import pytest

BENCH = Path(__file__).parents[2] / "tools/bench"


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(BENCH)
    import run

    return run


def test_every_case_runs_without_an_error_at_its_small_scale(bench, program):
    tables = bench.cases.TMA_TRACES | bench.cases.INPUTS | bench.cases.OUTPUTS
    commands = bench.cases.START_UP | {name: case(bench.SMALL) for name, case in tables.items()}
    timer = bench.Bench(program.parent, 1, re.compile(""))
    for name, command in commands.items():
        if "MLIR" not in name or (program.parent / "libtmasim_mlir.so").exists():
            assert timer.run_once(command).megabytes > 1


def test_a_name_selects_its_rows(bench, program, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["run.py", "--build", str(program.parent), "--repeats", "1", "EXPLAIN"])
    bench.main()
    rows = [line.split(" | ")[0] for line in capsys.readouterr().out.splitlines() if line.endswith("MB |")]
    assert rows == ["| explain a tensor map", "| explain 15,000 elements as SVG"]
