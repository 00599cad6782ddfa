import json
import os
import signal
import subprocess
import time

import jsonschema
import numpy as np
import pytest
from conftest import ROOT

HANG = "mbarrier b count=1\nwarp w {\nmbarrier.wait b parity=0\n}"
SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())


def test_json_on_standard_output_stands_alone_and_fits_the_schema(tmasim):
    done = tmasim("run", "traces/transpose.trace", "--set", "swizzle=none", "--json", "-")
    report = json.loads(done.stdout)
    jsonschema.validate(report, SCHEMA)
    assert set(report) == set(SCHEMA["properties"])
    assert done.returncode == 0
    assert report["tma"]["bytes"] == 4 << 20
    assert report["shared_memory"]["bank_conflicts"] == report["shared_memory"]["wavefronts"] * 7 // 8


def test_an_error_in_the_program_is_status_1_with_a_report(tmasim, tmp_path):
    done = tmasim("run", "-", "--json", "report.json", stdin=HANG)
    assert done.returncode == 1
    assert "deadlock" in done.stdout
    assert "\x1b" not in done.stdout
    jsonschema.validate(json.loads((tmp_path / "report.json").read_text()), SCHEMA)


def test_warnings_fail_only_on_request(tmasim):
    arguments = ["run", "traces/ragged_edge.trace", "--set", "columns=99"]
    assert tmasim(*arguments).returncode == 0
    assert tmasim(*arguments, "--warnings-as-errors").returncode == 1


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["run", "absent.trace"], "cannot read 'absent.trace'"),
        (["run", "traces"], "Is a directory"),
        (["rnu"], "did you mean 'run'?"),
        (["run", "traces/gemm.trace", "--confg", "h200"], "did you mean '--config'?"),
        (["run", "traces/gemm.trace", "--set", "stages"], "--set takes KEY=VALUE"),
        (["run", "traces/gemm.trace", "--dump", "a_tile=x"], "did you mean 'a_tiles'?"),
        (["run", "traces/ragged_edge.trace", "--json", "x", "--dump", "tile=./x"], "two outputs"),
        (["run", "traces/ragged_edge.trace", "--json", "/dev/full"], "No space left on device"),
        (["run", "traces/ragged_edge.trace", "--json", "absent/x"], "cannot write 'absent/x'"),
    ],
)
def test_unusable_input_is_status_2_with_the_cause(tmasim, arguments, complaint):
    done = tmasim(*arguments)
    assert done.returncode == 2
    assert complaint in done.stderr


def test_an_output_never_replaces_an_input(tmasim, tmp_path):
    (tmp_path / "hang.trace").write_text(HANG)
    assert "is also an input" in tmasim("run", "hang.trace", "--json", "./hang.trace").stderr
    assert (tmp_path / "hang.trace").read_text() == HANG


def test_a_dump_opens_in_numpy_with_the_maps_type(tmasim, tmp_path):
    assert tmasim("run", "traces/ragged_edge.trace", "--dump", "Out=out.npy").returncode == 0
    out = np.load(tmp_path / "out.npy")
    expected = np.zeros((70, 100), np.uint32)
    expected[64:, 96:] = np.arange(7000).reshape(70, 100)[64:, 96:]
    assert out.dtype == np.float32
    assert (out.view(np.uint32) == expected.ravel()).all()


def test_a_closed_pipe_is_an_error_not_a_crash(program):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([program, "config", "h100"], stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, "Broken pipe" in done.stderr) == (2, True)


def test_ctrl_c_leaves_an_earlier_result_intact(program, tmp_path):
    (tmp_path / "long.trace").write_text("warp w {\nfor i in 0..1 << 60 {\ndelay cycles=1\n}\n}")
    (tmp_path / "report.json").write_text("earlier")
    process = subprocess.Popen([program, "run", "long.trace", "--json", "report.json"], cwd=tmp_path)
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=30) in (130, -signal.SIGINT)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["long.trace", "report.json"]
    assert (tmp_path / "report.json").read_text() == "earlier"
