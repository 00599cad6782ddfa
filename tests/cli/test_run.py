import json
import re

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
        (["run", "traces/engine.sweep.yaml"], "use `tmasim sweep`"),
        (["run", ROOT / "configs/h200.yaml"], "pass it with --config"),
        (["rnu"], "did you mean 'run'?"),
        (["run", "traces/gemm.trace", "--confg", "h200"], "did you mean '--config'?"),
        (["run", "traces/gemm.trace", "--set", "stages"], "--set takes KEY=VALUE"),
        (["run", "traces/gemm.trace", "--dump", "a_tile=x"], "did you mean 'a_tiles'?"),
        (["run", "traces/ragged_edge.trace", "--json", "x", "--dump", "tile=./x"], "two outputs"),
        (["run", "traces/gemm.trace", "--max-steps", "1e9"], "--max-steps takes a whole number"),
        (["run", "traces/gemm.trace", "--max-steps", "0"], "at least 1"),
        (["run", "x" * 5000], "File name too long"),
        (["config", "x" * 5000], "unknown machine"),
    ],
)
def test_unusable_input_is_status_2_with_the_cause(tmasim, arguments, complaint):
    done = tmasim(*arguments)
    assert done.returncode == 2
    assert complaint in done.stderr


def test_a_dump_opens_in_numpy_with_the_maps_type(tmasim, tmp_path):
    assert tmasim("run", "traces/ragged_edge.trace", "--dump", "Out=out.npy").returncode == 0
    out = np.load(tmp_path / "out.npy")
    expected = np.zeros((70, 100), np.uint32)
    expected[64:, 96:] = np.arange(7000).reshape(70, 100)[64:, 96:]
    assert out.dtype == np.float32
    assert (out.view(np.uint32) == expected.ravel()).all()


@pytest.mark.parametrize("command", ["run", "explain", "sweep", "init", "export", "compare", "config"])
def test_each_command_is_listed_and_its_help_has_examples(tmasim, command):
    assert f"\n  {command} " in tmasim("--help").stdout
    assert f"Examples:\n  tmasim {command} " in tmasim(command, "--help").stdout


def test_the_version_is_the_projects(tmasim):
    version = re.search(r"project\(tmasim VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert tmasim("--version").stdout == f"tmasim {version}\n"
