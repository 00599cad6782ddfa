import json
import os
import subprocess
from pathlib import Path

import pytest
from accuracy import regressions
from recordings import ROOT, CalibrationError, Simulator, load

TMASIM = Path(os.environ["TMASIM"])


def test_a_refit_recovers_a_changed_latency(tmp_path):
    cases = [case for case in load([ROOT / "tests/accuracy/h100-fitted.jsonl.xz"]) if case.family == "bulk_load"]
    for case in cases:
        cycles = Simulator("h100", TMASIM).predict(case, {"dram.latency_ns": 260})
        record = {"name": case.name, "trace": case.trace, "cycles": 1, "regions": {"measured": {"cycles": cycles}}}
        (tmp_path / f"{case.name}.json").write_text(json.dumps(record))
    command = [ROOT / "tools/calibrate/refit.py", tmp_path, "--keys", "dram.latency_ns", "--tmasim", TMASIM]
    config = tmp_path / "card.yaml"
    config.write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
    assert max(map(abs, Simulator(str(config), TMASIM).errors(load([tmp_path])))) < 0.005


def test_a_damaged_recording_is_refused_with_its_line(tmp_path):
    path = tmp_path / "all.jsonl"
    path.write_text('{"name": "a", "trace": "", "cycles": 5}\n{"name": "b", "cycles": 5}\n')
    with pytest.raises(CalibrationError, match=r"all\.jsonl:2: the recording has no 'trace'"):
        load([path])


def test_the_check_fails_only_when_a_family_gets_worse():
    page = "### H100\n\n| gemm | 3 | {}% | +0.0% | +1.0% |\n"
    assert not regressions(page.format(2.0), page.format(1.0))
    assert regressions(page.format(2.0), page.format(2.3))
    assert regressions("", page.format(2.0))
