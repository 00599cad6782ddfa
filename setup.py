"""Builds the wheel with CMake. CMAKE_ARGS adds options, and TMASIM_BUILD_DIR names a build folder to reuse."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
# Apart from CMake's usual `build`, which setuptools would otherwise share.
SCRATCH = "build-wheel"


class BuildWithCMake(build_ext):
    def run(self) -> None:
        folder = os.environ.get("TMASIM_BUILD_DIR", SCRATCH)
        # Not a virtual environment's Python, which pip may delete before this folder is next used.
        python = os.path.realpath(sys.executable)
        options = ["-DTMASIM_PYTHON=ON", f"-DPython_EXECUTABLE={python}", *shlex.split(os.getenv("CMAKE_ARGS", ""))]
        jobs = os.getenv("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
        for arguments in (
            ["-S", str(ROOT), "-B", folder, *options],
            ["--build", folder, "--target", "tmasim", "tmasim_record", "--parallel", jobs],
            ["--install", folder, "--component", "wheel", "--strip", "--prefix", os.path.abspath(self.build_lib)],
        ):
            subprocess.run(["cmake", *arguments], check=True)


setup(
    version=re.findall(r"project\(tmasim VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
    package_dir={"": "tools/python"},
    packages=find_packages("tools/python"),
    package_data={"tmasim": ["py.typed", "*.pyi"]},
    scripts=["tools/python/scripts/tmasim"],
    ext_modules=[Extension("tmasim._core", sources=[])],
    cmdclass={"build_ext": BuildWithCMake},
    options={"build": {"build_base": SCRATCH}},
)
