import json
import resource
import signal
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import pytest

import tmasim


def read_vcd(text):
    """Each signal's (picoseconds, value) changes, by its dotted name."""
    head, body = text.split("$enddefinitions")
    scopes, names, changes, time = [], {}, defaultdict(list), 0
    for words in map(str.split, head.splitlines()):
        if words[:1] == ["$scope"]:
            scopes.append(words[2])
        elif words[:1] == ["$upscope"]:
            scopes.pop()
        elif words[:1] == ["$var"]:
            names[words[3]] = ".".join([*scopes[1:], words[4]])
    for line in body.splitlines():
        if line.startswith("#"):
            time = int(line[1:])
        elif line[:1] in ("b", "0", "1"):
            value, code = line[1:].split() if line[0] == "b" else (line[0], line[1:])
            changes[names[code]].append((time, int(value, 2)))
    return changes


def test_the_timeline_agrees_with_the_report_and_no_slices_overlap(traces):
    result = tmasim.run(traces / "gemm.trace", set={"steps": 6}, views="timeline")
    events = json.loads(result.views["timeline"])["traceEvents"]
    slices = [event for event in events if event["ph"] == "X"]
    assert len({event["pid"] for event in slices}) == 132
    assert sum(event["args"].get("bytes", 0) for event in slices) == result.report["tma"]["bytes"]
    assert sum(event["cat"] != "copy" for event in slices) == sum(line.count for line in result.lines)
    assert sum(event["name"] == "full[1]" for event in events) == 2 * 132
    threads = defaultdict(list)
    for event in slices:
        threads[event["tid"]].append((round(event["ts"] * 1000), round((event["ts"] + event["dur"]) * 1000)))
    assert threads.keys() <= {event["tid"] for event in events if event["name"] == "thread_name"}
    assert all(first[1] <= second[0] for spans in threads.values() for first, second in pairwise(spans))


def test_the_waveforms_follow_the_pipeline(command, traces):
    settings = {"side": 256, "stages": 3}
    result = tmasim.run(traces / "stream.trace", set=settings)
    done = command("run", traces / "stream.trace", "--set", "side=256", "--set", "stages=3", "--vcd", "-")
    assert (done.stdout[:5], done.stderr) == ("$date", "")
    signals = read_vcd(done.stdout)
    assert max(value for _, value in signals["cta0.tma.copies_in_flight"]) == 3
    assert signals["cta0.tma.bytes_in_flight"][-1][1] == 0
    assert [signals[f"cta0.phases.full_{stage}"][-1][1] for stage in range(3)] == [6, 5, 5]
    assert {value for _, value in signals["cta0.warp0_producer.line"]} == {0, 23, 24, 25}
    assert signals["cta0.resident"][-1] == (pytest.approx(result.report["microseconds"] * 1e6, rel=0.02), 0)


def test_waveforms_that_did_not_fit_the_disk_are_not_passed_off_as_whole(command, traces):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    done = command("run", traces / "stream.trace", "--vcd", "run.vcd", preexec_fn=limit, restore_signals=False)
    assert (done.returncode, Path("run.vcd").exists(), "TMPDIR" in done.stderr) == (2, False, True)


@pytest.mark.parametrize(
    ("words", "ctas", "note"),
    [
        (["--cta", "7", "--cta", "131"], 2, ""),
        (["--max-spans", "5000"], 17, "17 of 132 CTAs"),
        (["--max-spans", "50"], 1, "CTA 0 up to cycle"),
    ],
)
def test_a_recording_keeps_to_its_limits_and_says_so(command, traces, words, ctas, note):
    done = command("run", traces / "gemm.trace", "--set", "steps=4", "--timeline", "-", *words)
    timeline = json.loads(done.stdout)
    assert len({event["pid"] for event in timeline["traceEvents"]}) == ctas
    assert note in timeline["otherData"]["omissions"]
    assert note in done.stderr
    assert bool(note) == bool(done.stderr)


def test_pictures_do_not_change_the_run(traces):
    path = traces / "transpose.trace"
    assert tmasim.run(path, views=["html", "timeline", "vcd"]).report == tmasim.run(path).report


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--html", "a.trace"], "also an input"),
        (["--html", "x", "--vcd", "x"], "both named"),
        (["--html", "x", "--cta", "1"], "there is no CTA 1"),
        (["--cta", "0"], "--cta needs"),
    ],
)
def test_unusable_options_are_refused_before_the_run(command, words, message):
    Path("a.trace").write_text("warp w {\n}\n")
    done = command("run", "a.trace", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_explain_takes_bare_lists_and_writes_svg(command):
    done = command("explain", "dtype=bf16", "box=64,8", "swizzle=128B", "--svg", "tile.svg")
    assert (done.returncode, "1024 bytes: 8 rows of 128" in done.stdout) == (0, True)
    assert Path("tile.svg").read_text().count("<rect x=") == 64
    assert command("explain", "-", input="dtype=bf16 box=[128, 8] swizzle=128B").returncode == 1
