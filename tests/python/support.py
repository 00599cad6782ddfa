import time
from collections.abc import Callable
from pathlib import Path

# One load, with `turns` statements of busy work after it.
LOAD = """\
param rows = 8
param width = 32
param swizzle = none
param turns = 0
global A size=64KiB
tensormap m base=A dtype=f32 dims=[64, 256] strides=[256] box=[width, rows] swizzle=swizzle
shared tile size=rows*width*4
mbarrier full count=1
warp main {
  region fetch {
    mbarrier.arrive full expect_tx=bytes(m)
    tma.load m coords=[0, 0] dst=tile mbar=full
    mbarrier.wait full parity=0
  }
  for i in 0..turns {
    delay cycles=1
  }
}
"""


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def journalled(output: str) -> int:
    journal = Path(f"{output}.journal")
    return journal.read_bytes().count(b"}]\n") if journal.exists() else 0
