import json
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbclient
import nbformat
import numpy
import pytest
from support import LOAD

import tmasim


def test_a_run_gives_what_the_command_gives(command, traces):
    result = tmasim.run(traces / "stream.trace", config="h200", set={"stages": 2, "tma.batch": 4})
    words = ["run", traces / "stream.trace", "--config", "h200", "--set", "stages=2", "--set", "tma.batch=4"]
    assert result.report == json.loads(command(*words, "--json", "-").stdout)
    assert str(result) == command(*words).stdout
    assert result.ok


def test_arrays_go_in_and_come_out():
    matrix = numpy.arange(256 * 64, dtype=">f4").reshape(64, 256).T
    result = tmasim.run(LOAD, inputs={"A": matrix}, outputs=["tile", "A"])
    assert (result.outputs["tile"].view(numpy.float32).reshape(8, 32) == matrix[:8, :32]).all()
    assert (result.outputs["A"] == matrix).all()
    assert tmasim.run(LOAD, inputs={"A": b"\0\0\x80\x3f"}, outputs="A").outputs["A"][:2].tolist() == [1.0, 0.0]
    result.outputs["A"][0, 0] = 1  # it is the caller's to change


def test_a_launch_runs(traces):
    launch = next(path for path in sorted(traces.rglob("*.yaml")) if "\nptx:" in "\n" + path.read_text())
    assert tmasim.run(launch).report["tma"]["bytes"] > 0


def test_findings_and_lines_are_data():
    result = tmasim.run(LOAD, set={"swizzle": "32B"}, outputs="tile")
    (finding,) = result.findings
    assert (finding.kind, finding.lines, result.ok, result.outputs) == ("descriptor", [6], False, {})
    good = pickle.loads(pickle.dumps(tmasim.run(LOAD)))
    assert tmasim.to_frame(good.lines).set_index("line").bytes[12] == 1024
    assert tmasim.to_frame(result.findings).rule.tolist() == ["illegal-tensor-map"]
    frame = tmasim.to_frame([good, result])
    assert frame.status.tolist() == ["ok", "error"]
    assert frame["region.fetch"][0] == good.regions["fetch"]
    assert frame.cycles.isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"set": {"row": 1}}, "did you mean 'rows'"),
        ({"config": "h10"}, "unknown machine"),
        ({"inputs": {"A": bytes(65537)}}, "has 65537 bytes"),
        ({"inputs": {"A": [None]}}, "must be numbers or bytes"),
        ({"outputs": "tiles"}, "did you mean 'tile'"),
        ({"views": "htm"}, "did you mean 'html'"),
    ],
)
def test_unusable_input_raises_with_its_cause(options, message):
    with pytest.raises(tmasim.InputError, match=message):
        tmasim.run(LOAD, **options)


def test_bytes_that_are_not_utf8_reach_python_as_text():
    Path("odd.trace").write_bytes(b"# \xff\n\xfe oops\n")
    with pytest.raises(tmasim.InputError, match=r"odd\.trace:2"):
        tmasim.run("odd.trace")


def test_a_config_is_a_dictionary():
    assert "h100" in tmasim.machines()
    assert tmasim.config("h100", {"l2.size": "40MiB"})["l2.size"] == 40 << 20


def test_ctrl_c_ends_a_run_and_the_next_one_works():
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        tmasim.run("warp w {\nfor i in 0..1<<30 {\nfor j in 0..1<<30 {\ndelay cycles=1\n}\n}\n}\n", max_steps=1 << 62)
    assert tmasim.run(LOAD).ok


def test_threads_take_turns():
    def cycles(turns):
        return tmasim.run(LOAD, set={"turns": turns}).cycles

    amounts = range(20_000, 20_016)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(cycles, amounts)) == [cycles(turns) for turns in amounts]


def test_thousands_of_runs_do_not_grow_the_process():
    def resident_after(rounds):
        for _ in range(rounds):
            tmasim.run(LOAD, outputs="tile")
            tmasim.run(LOAD, set={"swizzle": "32B"})
            tmasim.run(LOAD.replace("bytes(m)", "4096"))
            with pytest.raises(tmasim.InputError):
                tmasim.run(LOAD + "}")
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    before = resident_after(100)
    assert resident_after(750) - before < 512 << 10


def test_runs_sweeps_and_plots_work_in_a_notebook():
    sources = [
        f"import tmasim\ntrace = {LOAD!r}\ntmasim.run(trace)",
        "results = tmasim.Sweep(trace, grid={'rows': [1, 2]}).run()\nresults.to_frame()",
        "results.plot()",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    # Sockets in the file system, so that the kernel opens no port.
    client = nbclient.NotebookClient(notebook, kernel_name="python3", timeout=200)
    client.km = client.create_kernel_manager()
    client.km.transport = "ipc"
    client.execute(cleanup_kc=True)
    report, table, plot = (cell.outputs for cell in notebook.cells)
    assert "no findings" in report[-1].data["text/plain"]
    assert "2 of 2 points" in "".join(output.get("text", "") for output in table)
    assert "<table" in table[-1].data["text/html"]
    assert "image/png" in plot[-1].data
