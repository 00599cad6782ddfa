import csv
import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy
import pytest
from support import LOAD, journalled, wait_until

import tmasim
from tmasim.sweeps import local, tasks


def write_sweep(text):
    Path("load.trace").write_text(LOAD)
    Path("sweep.yaml").write_text("input: load.trace\n" + text)
    return "sweep.yaml"


def read_csv(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_every_row_is_what_a_single_run_gives():
    grid = {"rows": numpy.array([4, 64]), "config": ["h100", "h200"], "tma.request_cycles": [1.0, 2.5]}
    results = tmasim.Sweep(LOAD, grid=grid, set={"width": 16}).run()
    assert len(results) == 8
    for row in results:
        settings = {"width": 16, "rows": row["rows"], "tma.request_cycles": row["tma.request_cycles"]}
        single = tmasim.run(LOAD, config=row["config"], set=settings)
        assert (row["cycles"], row["region.fetch"]) == (single.cycles, single.regions["fetch"])


def test_lists_grids_ranges_and_constraints_combine():
    sweep = tmasim.load_sweep(
        write_sweep(
            "set: {turns: 3}\npoints: [{width: 8, swizzle: 32B}, {width: 32, swizzle: none}]\n"
            "grid:\n  rows: {from: 2, to: 16, times: 2}\n  tma.batch: {from: 1, to: 3, step: 2}\n"
            "where:\n  - rows * width * sizeof(f32) <= 1 KiB\n  - swizzle == none || rows > 2 * turns\n"
        )
    )
    sweep.where = [*sweep.where, "tma.batch > 1", lambda point: point["rows"] != 4]
    assert [(row["width"], row["rows"]) for row in sweep.run()] == [(8, 8), (8, 16), (32, 2), (32, 8)]


def test_a_failing_point_is_a_row_with_its_reason():
    points = [{"swizzle": "64X"}, {"rows": 300}, {}, {"tma.batch": 0}, {"turns": 10**6}, {"input": "missing.trace"}]
    rows = tmasim.Sweep(LOAD, points=points, max_steps=1000).run().rows
    assert [row["status"] for row in rows] == ["invalid", "error", "ok", "invalid", "error", "invalid"]
    for row, reason in zip(rows, ["64X", "box[1] is 300", "", "tma.batch is 0", "step-budget", "missing"], strict=True):
        assert reason in row["reason"]


def test_a_point_that_kills_its_process_is_a_row_and_is_tried_again(monkeypatch):
    def perform(task, file_sets):
        if ("rows", "2") in task.job.settings:
            os.kill(os.getpid(), signal.SIGKILL)
        return tasks.perform(task, file_sets)

    sweep = tmasim.Sweep(LOAD, grid={"rows": [1, 2, 3]})
    with monkeypatch.context() as patch:
        patch.setattr(local, "perform", perform)
        assert [row["status"] for row in sweep.run("out.csv", jobs=1)] == ["ok", "crashed", "ok"]
    again = sweep.run("out.csv")
    assert (again.reused, len(again.ranked())) == (2, 3)


@pytest.mark.parametrize("goal", [{"minimise": "cycles"}, {"maximise": "gigabytes_per_second"}])
def test_the_front_holds_exactly_the_points_that_none_beats(traces, goal):
    grid = {"rows": [16, 64, 256], "stages": [1, 2, 4, 8]}
    results = tmasim.Sweep(traces / "stream.trace", grid=grid, set={"side": 256}, **goal).run()
    sign = -1 if "maximise" in goal else 1

    def places(rows):
        return [(row["shared_bytes"], sign * row[results.objective]) for row in rows if row["status"] == "ok"]

    every = set(places(results))
    unbeaten = [a for a in every if not any(b != a and b[0] <= a[0] and b[1] <= a[1] for b in every)]
    assert places(results.pareto()) == sorted(unbeaten) == sorted(places(row for row in results if row["pareto"]))
    assert 1 < len(unbeaten) < len(every)
    assert places(results.best(1))[0][1] == min(score for _, score in every)


def test_a_result_is_reused_only_while_all_that_it_depends_on_is_unchanged(monkeypatch):
    Path("load.trace").write_text(LOAD.replace("size=64KiB", 'size=64KiB fill=file("data.bin")'))
    Path("data.bin").write_bytes(b"one")
    Path("base.yaml").write_text("extends: h100\n")
    Path("mine.yaml").write_text("extends: base.yaml\n")
    sweep = tmasim.Sweep("load.trace", config="mine.yaml", grid={"rows": [1, 2]})
    changes = [
        lambda: None,
        lambda: Path("load.trace").write_text(Path("load.trace").read_text().replace("width = 32", "width = 16")),
        lambda: Path("data.bin").write_bytes(b"two"),
        lambda: Path("base.yaml").write_text("extends: h200\n"),
        lambda: setattr(sweep, "check", False),
        lambda: setattr(sweep, "set", {"turns": 1}),
        lambda: monkeypatch.setattr(tasks, "BUILD", "another"),
    ]
    for change in changes:
        change()
        assert [sweep.run("out.csv").reused for _ in range(2)] == [0, 2]
    sweep.grid = {"rows": [3, 2, 1]}
    assert sweep.run("out.csv").reused == 2


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_an_interrupted_sweep_resumes_and_loses_nothing(program, command, ending, status):
    sweep = write_sweep("set: {turns: 200000}\ngrid: {rows: {from: 1, to: 60}}\n")
    with subprocess.Popen([program, "sweep", sweep, "-j", "2"], stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: journalled("sweep.csv") >= 3)
        process.send_signal(ending)
        # The pipe closes only when the workers have gone too.
        assert "Traceback" not in process.communicate(timeout=120)[1]
    done = journalled("sweep.csv")
    assert (process.returncode, Path("sweep.csv").exists(), done < 60) == (status, False, True)
    with open("sweep.csv.journal", "a") as journal:
        journal.write('["cut sho')
    assert f"60 ok; {done} from the journal" in command("sweep", sweep).stdout
    assert [row["rows"] for row in read_csv("sweep.csv")] == [str(rows) for rows in range(1, 61)]
    assert journalled("sweep.csv") == 60


def test_the_command_writes_json_lines_and_a_plot(command, traces):
    done = command("sweep", traces / "engine.sweep.yaml", "--set", "stages=2", "-o", "e.jsonl", "--plot", "e.svg")
    assert done.returncode == 0, done.stderr
    rows = [json.loads(line) for line in Path("e.jsonl").read_text().splitlines()]
    assert [row["tma.request_cycles"] for row in rows] == [2, 1, 0.5, 0.25] * 2
    assert rows[0]["cycles"] > rows[3]["cycles"]
    assert "Best by gigabytes_per_second" in done.stdout
    assert "tma.request_cycles = 0.25" in Path("e.svg").read_text()


def test_the_users_names_stay_text():
    names = ['=1+1,"$a^$".trace', "@b\n.trace"]
    Path(names[0]).write_text("param cycles = 1\nwarp w {\ndelay cycles=cycles\n}\n")
    tmasim.Sweep(grid={"input": names, "cycles": [500]}).run("out.csv", plot="out.png")
    rows = read_csv("out.csv")
    assert [row["input"] for row in rows] == ["'" + name for name in names]
    assert int(rows[0]["cycles"]) >= int(rows[0]["param.cycles"]) == 500


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("gird: {}", [], "sweep.yaml:2:1: unknown key 'gird'; did you mean 'grid'?"),
        ("grid: {rows: [1], rows: [2]}", [], "duplicate key"),
        ("grid: {row: {from: 1, to: 9999}}", [], "did you mean 'rows'?"),
        ("grid: {rows: {from: 1, to: 9, step: 0}}", [], "sweep.yaml:2:14: the range never gets beyond 1"),
        ("grid: {rows: {from: 1, to: 9999}, turns: {from: 1, to: 9999}}", [], "the limit is 1,000,000"),
        ("grid: {swizzle: [none]}\nwhere: swizle == none", [], "sweep.yaml:3:8: 'swizle' is no key"),
        ("grid: {rows: [1]}\nwhere: rows > 1", [], "rule out all 1 points"),
        ("grid: {rows: [1]}\nwhere: rows = 1", [], "cannot evaluate"),
        ("points: [{rows: 1}, {}]\nwhere: rows > 1", [], "not every point gives 'rows'"),
        ("grid: {rows: [1]}\nwhere: rows > 1 and rows < 9", [], "write &&"),
        ("grid:\n  rows: 16, 32", [], "sweep.yaml:3:9: write several values as [1, 2, 4]"),
        ("grid:\n  rows: 16..32", [], "or as {from: 1, to: 4}"),
        ("max_steps: -1", [], "max_steps is -1"),
        ("config: 1", [], "unknown machine '1'"),
        ("minimise: cycle", [], "did you mean 'cycles'?"),
        ("minimise: region.fetc", [], "did you mean 'region.fetch'?"),
        ("", ["-o", "sweep.yaml"], "must end in .csv or .jsonl"),
        ("", ["-o", "nowhere/a.csv"], "cannot write"),
        ("", ["--plot", "a.gif"], "must end in one of"),
        ("", ["-j", "0"], "jobs is 0"),
    ],
)
def test_an_unusable_sweep_is_refused_with_its_cause(command, text, words, message):
    done = command("sweep", write_sweep(text), *words)
    assert done.returncode == 2
    assert message in done.stderr


def test_no_file_of_the_users_is_overwritten():
    Path("data.csv").write_text("mine")
    Path("out.csv.journal").write_text("mine")
    sweep = tmasim.Sweep('global A size=16 fill=file("data.csv")\n')
    for output, message in [("data.csv", "also an input"), ("out.csv", "in the way")]:
        with pytest.raises(tmasim.InputError, match=message):
            sweep.run(output)
    assert Path("data.csv").read_text() == Path("out.csv.journal").read_text() == "mine"
    Path(write_sweep("")).rename("sweep.csv")
    with pytest.raises(tmasim.InputError, match="also an input"):
        tmasim.load_sweep("sweep.csv").run("sweep.csv")


def test_the_command_says_what_is_missing(command, program):
    assert "needs Python" in command("sweep", "a.yaml", env={"TMASIM_PYTHON": "./none"}).stderr
    Path("alone").write_bytes(program.read_bytes())
    Path("alone").chmod(0o755)
    done = subprocess.run(["./alone", "sweep", "a.yaml"], env={}, capture_output=True, text=True)
    assert done.returncode == 2
    assert "-DTMASIM_PYTHON=ON" in done.stderr


def test_launches_can_be_compared(traces):
    inputs = [traces / "kernels" / name for name in ("copy.yaml", "copy_hangs.yaml")]
    good, hung = tmasim.Sweep(grid={"input": inputs}).run()
    assert good["cycles"] == tmasim.run(inputs[0]).cycles
    assert (hung["status"], hung["cycles"]) == ("error", None)


def test_an_mlir_functions_arguments_can_be_swept(program):
    if not (program.parent / "libtmasim_mlir.so").exists():
        pytest.skip("this build has no MLIR")
    Path("sub").mkdir()
    Path("sub/read.mlir").write_text(
        "func.func @main(%a: memref<?xi32>, %at: index) {\n%v = memref.load %a[%at] : memref<?xi32>\nreturn\n}\n"
    )
    numpy.save("sub/a.npy", numpy.arange(4, dtype=numpy.int32))
    Path("sub/sweep.yaml").write_text("input: read.mlir\nargs: {0: '8, a.npy'}\ngrid: {arg1: [7, 8]}\n")
    assert [row["status"] for row in tmasim.load_sweep("sub/sweep.yaml").run()] == ["ok", "error"]


def test_config_keys_may_be_nested():
    sweep = tmasim.load_sweep(write_sweep("set: {l2: {size: 25MiB}}\ngrid: {tma: {batch: {from: 1, to: 2}}}\n"))
    assert (sweep.set, sweep.grid) == ({"l2.size": "25MiB"}, {"tma.batch": [1, 2]})


def test_a_sweep_saved_on_windows_reads_like_a_clean_one():
    text = "# größe\ngrid:\n  rows: [ 1, 2, ]\nwhere: rows > 1\n"
    clean = tmasim.load_sweep(write_sweep(text)).run().rows
    Path("sweep.yaml").write_text(Path("sweep.yaml").read_text().rstrip(), encoding="utf-8-sig", newline="\r\n")
    assert tmasim.load_sweep("sweep.yaml").run().rows == clean


def test_a_full_disk_ends_a_sweep_and_spoils_no_earlier_result(command):
    def run_with_room_for(size):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        return command("sweep", sweep, "--plot", "plot.svg", preexec_fn=limit)

    sweep = write_sweep("grid: {rows: {from: 1, to: 8}}\n")
    Path("sweep.csv").write_text("earlier")
    Path("plot.svg").write_text("earlier")
    done = run_with_room_for(1500)
    assert (done.returncode, Path("sweep.csv").read_text()) == (2, "earlier")
    assert "cannot write 'sweep.csv.journal'" in done.stderr
    done = run_with_room_for(8000)
    assert (done.returncode, Path("plot.svg").read_text(), len(read_csv("sweep.csv"))) == (2, "earlier", 8)
    assert "cannot write 'plot.svg'" in done.stderr
    assert not list(Path().glob("*.part"))


def test_a_closed_pipe_gives_one_line_and_keeps_the_results(program):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([program, "sweep", write_sweep("")], stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, done.stderr.count("\n"), len(read_csv("sweep.csv"))) == (2, 1, 1)
