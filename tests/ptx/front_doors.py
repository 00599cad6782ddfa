"""The recorder, the Triton helper and `tmasim init` make launch files that run. Takes the build folder."""

import array
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop(1))


def load_helper():
    spec = importlib.util.spec_from_file_location("triton_launch", ROOT / "tools/python/tmasim/triton_launch.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def tensor(start, size, offset=0):
    storage = SimpleNamespace(data_ptr=lambda: start, nbytes=lambda: size)
    return SimpleNamespace(data_ptr=lambda: start + offset, untyped_storage=lambda: storage)


class FrontDoors(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def tmasim(self, *arguments, status=0):
        done = subprocess.run(
            [BUILD / "tmasim", *arguments], cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout

    def record(self, **settings):
        environment = {
            "LD_PRELOAD": str(BUILD / "libtmasim_record.so"),
            "LD_LIBRARY_PATH": str(BUILD / "tests/ptx"),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
            "TMASIM_RECORD_PTX": str(ROOT / "traces/kernels/copy.ptx"),
        }
        client = BUILD / "recorded_client"
        return subprocess.run(
            client, cwd=self.folder, env=os.environ | environment | settings, capture_output=True, check=True
        ).stderr

    def test_a_recorded_launch_runs_on_the_programs_own_data(self):
        self.record()
        self.tmasim("run", "launches/0/launch.yaml", "--dump", "buffer1=out.bin")
        self.assertEqual(
            list(array.array("i", (self.folder / "out.bin").read_bytes())), [*range(1024), *range(1025, 2049)]
        )

    def test_the_recorder_keeps_earlier_launches_and_skips_other_kernels(self):
        self.record()
        self.record()
        self.record(TMASIM_RECORD_KERNEL="gemm")
        self.assertEqual(sorted(os.listdir(self.folder / "launches")), ["0", "1"])

    def test_a_recording_that_fails_leaves_the_program_running(self):
        (self.folder / "launches").touch()
        self.assertIn(b"not recorded", self.record())

    def test_the_triton_helper_expands_descriptors_as_triton_does(self):
        layout = {"swizzle": 3, "elem_size": 4, "elem_type": 3, "block_size": [16, 32], "fp4_padded": False}
        metadata = SimpleNamespace(
            name="k_accumulate",
            num_ctas=1,
            num_warps=4,
            shared=2056,
            tensordesc_meta=[layout, layout],
            global_scratch_size=0,
            profile_scratch_size=0,
        )
        compiled = SimpleNamespace(
            src=SimpleNamespace(
                signature={"A": "tensordesc<i32[16, 32]>", "C": "tensordesc<i32[16, 32]>", "BM": "constexpr"}
            ),
            metadata=metadata,
            asm={"ptx": (ROOT / "tests/ptx/data/accumulate.ptx").read_text()},
        )
        a, c = (
            SimpleNamespace(base=tensor(4096, 16384, at), shape=[64, 32], strides=[32, 1], padding="zero")
            for at in (0, 8192)
        )
        write_launch = load_helper().write_launch
        launch = write_launch(self.folder, compiled, (1, 4), a, C=c, save_up_to=0)
        self.assertIn("base: A + 8192, dtype: s32, dims: [32, 64], strides: [128], box: [32, 16]", launch.read_text())
        self.assertEqual(json.loads(self.tmasim("run", launch, "--json", "-"))["tma"]["bytes"], 2 * 8192)
        with self.assertRaisesRegex(TypeError, "also takes C"):
            write_launch(self.folder, compiled, (1, 4), a)

    def test_init_keeps_an_existing_file_unless_forced(self):
        (self.folder / "k.ptx").write_text(".version 8.0 .entry k() {}")
        (self.folder / "launch.yaml").write_text("mine")
        self.tmasim("init", "k.ptx", status=2)
        self.assertEqual((self.folder / "launch.yaml").read_text(), "mine")
        self.tmasim("init", "k.ptx", "--force")
        self.assertIn('ptx: "k.ptx"', (self.folder / "launch.yaml").read_text())


unittest.main()
