"""Every output appears whole or not at all, and never in place of an input."""

import os
import pty
import resource
import select
import shutil
import signal
import subprocess
import time

import pytest
from conftest import ROOT

RUN = ["run", "in.trace", "--config", "in.yaml"]
EXPLAIN = ["explain", "map.txt", "--config", "in.yaml"]
# Each command line ends in its output's name, and comes with the files that it reads.
WRITERS = {
    "--json": ([*RUN, "--json", "{}"], ["in.trace", "in.yaml", "in.bin"]),
    "--dump": ([*RUN, "--dump", "A={}"], ["in.trace", "in.yaml", "in.bin"]),
    "--html": ([*RUN, "--html", "{}"], ["in.trace"]),
    "--timeline": ([*RUN, "--timeline", "{}"], ["in.trace"]),
    "--vcd": ([*RUN, "--vcd", "{}"], ["in.trace"]),
    "a launch": (["run", "copy.yaml", "--json", "{}"], ["copy.yaml", "copy.ptx", "copy.cu"]),
    "export": (["export", "cuda", *RUN[1:], "--output", "{}"], ["in.trace", "in.yaml", "in.bin"]),
    "explain": ([*EXPLAIN, "--svg", "{}"], ["map.txt", "in.yaml"]),
    "init": (["init", "copy.ptx", "--kernel", "copy", "--force", "--output", "{}"], ["copy.ptx"]),
}
ENDLESS = "warp w {\nfor i in 0..1 << 60 {\ndelay cycles=1\n}\n}"
NO_BUDGET = ["--max-steps", str(1 << 62)]

each_writer = pytest.mark.parametrize("writer", WRITERS)


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    (tmp_path / "in.trace").write_text('global A size=4KiB fill=file("in.bin")\nwarp w {\ndelay cycles=1\n}')
    (tmp_path / "in.yaml").write_text("extends: h100")
    (tmp_path / "in.bin").write_text("data")
    (tmp_path / "map.txt").write_text("dtype=u8 box=[16, 4]")
    (tmp_path / "endless.trace").write_text(ENDLESS)
    (tmp_path / "out").write_text("earlier")
    for suffix in ("yaml", "ptx", "cu"):
        shutil.copy(ROOT / f"traces/kernels/copy.{suffix}", tmp_path)


@pytest.fixture
def start(program, tmp_path):
    def run(arguments, output="out", **options):
        words = [program, *(word.format(output) for word in arguments)]
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE} | options
        return subprocess.Popen(words, cwd=tmp_path, text=True, **options)

    return run


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_fails(process, complaint, status=2):
    try:
        errors = process.communicate(timeout=60)[1]
    finally:
        process.kill()
    assert (process.returncode, complaint in errors) == (status, True), errors


@each_writer
def test_an_output_that_is_also_an_input_is_refused(start, tmp_path, writer):
    arguments, read = WRITERS[writer]
    before = contents(tmp_path)
    for name in read:
        assert_fails(start(arguments, f"./{name}"), "is also an input")
    assert contents(tmp_path) == before


def test_a_link_to_an_input_or_the_file_on_standard_input_is_refused_too(start, tmp_path):
    (tmp_path / "link").symlink_to("in.trace")
    assert_fails(start(WRITERS["--json"][0], "link"), "is also an input")
    with (tmp_path / "in.trace").open() as trace:
        assert_fails(start(["run", "-", "--json", "in.trace"], stdin=trace), "is also an input")


# Waveforms pass through a scratch file, which would meet the limit first.
@pytest.mark.parametrize("writer", [writer for writer in WRITERS if writer != "--vcd"])
def test_a_write_that_fails_halfway_leaves_the_earlier_result(start, tmp_path, writer):
    before = contents(tmp_path)
    process = start(WRITERS[writer][0], preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16)))
    assert_fails(process, "cannot write 'out': File too large")
    assert contents(tmp_path) == before


@each_writer
def test_a_full_disk_is_named(start, writer):
    assert_fails(start(WRITERS[writer][0], "/dev/full"), "No space left on device")


@pytest.mark.parametrize("arguments", [*(words for words, _ in WRITERS.values()), ["config"], ["--help"]], ids=" ".join)
def test_a_closed_pipe_is_an_error_not_a_crash(start, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    assert_fails(start(arguments, "-", stdout=writer), "Broken pipe")
    os.close(writer)


@pytest.mark.parametrize(("output", "complaint"), [("absent/x", "No such file"), (".", "Is a directory")])
def test_an_output_that_cannot_be_written_is_refused_before_the_run(start, output, complaint):
    assert_fails(start(["run", "endless.trace", *NO_BUDGET, "--json", output]), complaint)


def test_a_replaced_file_keeps_its_permissions_and_the_links_to_it(start, tmp_path):
    (tmp_path / "out").chmod(0o600)
    for link, target in [("link", "out"), ("dangling", "new")]:
        (tmp_path / link).symlink_to(target)
        assert start(WRITERS["--json"][0], link).wait() == 0
        assert (tmp_path / target).read_text().startswith("{")
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o600


def test_a_log_behind_dev_stdout_is_appended_to(start, tmp_path):
    with (tmp_path / "out").open("a") as log:
        assert start(WRITERS["--json"][0], "/dev/stdout", stdout=log).wait() == 0
    assert (tmp_path / "out").read_text().startswith("earlier")
    assert '"schema"' in (tmp_path / "out").read_text()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
def test_a_signal_during_a_write_leaves_the_earlier_result(start, tmp_path, stop):
    (tmp_path / "large.trace").write_text("global A size=8GiB fill=random(1)")
    before = contents(tmp_path)
    process = start(["run", "large.trace", "--dump", "A=out"], stdout=subprocess.PIPE)
    process.stdout.readline()  # the report comes before the dump
    while process.poll() is None and not list(tmp_path.glob("*.part")):
        time.sleep(0.001)
    process.send_signal(stop)
    assert_fails(process, "interrupted", 128 + stop)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("command", [["run", "--json"], ["export", "cuda", "--output"]], ids=lambda words: words[0])
def test_a_long_run_shows_progress_on_a_terminal_until_ctrl_c(start, tmp_path, command):
    before = contents(tmp_path)
    screen, terminal = pty.openpty()
    process = start([*command, "out", "endless.trace", *NO_BUDGET], stderr=terminal)
    os.close(terminal)
    try:
        assert select.select([screen], [], [], 60)[0]
        assert b"1 of 1 CTAs started" in os.read(screen, 4096)
    finally:
        process.send_signal(signal.SIGINT)
    assert process.wait(timeout=60) == 130
    os.close(screen)
    assert contents(tmp_path) == before
