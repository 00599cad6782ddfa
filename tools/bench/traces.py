"""The traces that the benchmark times. A `scale` multiplies the work."""

CTAS = 132


def load_stream(tensor: str, coords: str, steps: int, size: str, state: str = "cold", extra: str = "") -> str:
    return f"""grid ctas={CTAS}
global A size={size} fill=random(1) l2={state}
tensormap m base=A {tensor}
shared tile size=4*bytes(m)
mbarrier full[4] count=1
warp main {{
  for k in 0..{steps} + 4 {{
    if k >= 4 {{ mbarrier.wait full[k%4] parity=(k/4 + 1)%2 }}
    if k < {steps} {{
      mbarrier.arrive full[k%4] expect_tx=bytes(m)
      tma.load m coords={coords} dst=tile + k%4*bytes(m) mbar=full[k%4] {extra}
    }}
  }}
}}"""


def rows(width: int, height: int, steps: int, state: str = "cold", wrap: int = 1 << 20) -> str:
    """Tiles of a byte matrix whose rows are 2 KiB apart; `wrap` bands of rows for each CTA are then read again."""
    across = 2048 // width
    bands = min(-(-steps // across), wrap)
    tensor = f"dtype=u8 dims=[2048, ctas*{bands * height}] strides=[2048] box=[{width}, {height}]"
    coords = f"[k%{across}*{width}, (cta*{bands} + k/{across}%{bands})*{height}]"
    return load_stream(tensor, coords, steps, f"ctas*{bands * height}*2048", state)


def store_stream(instruction: str, steps: int) -> str:
    return f"""grid ctas={CTAS}
global C size=ctas*{steps}*8KiB
tensormap m base=C dtype=f32 dims=[512, ctas*{steps}*4] strides=[2048] box=[32, 64] swizzle=128B
shared tile size=32KiB fill=random(1)
warp main {{
  for k in 0..{steps} {{
    bulk.wait.read pending=3
    {instruction} coords=[k%16*32, (cta*{steps // 16} + k/16)*64] src=tile + k%4*8KiB
    bulk.commit
  }}
  bulk.wait pending=0
}}"""


def im2col(scale: int) -> str:
    tensor = (
        f"dtype=f16 dims=[64, 56, 56, ctas*{scale}] strides=[128, 7168, 401408] lower=[-1, -1] upper=[-1, -1] "
        "channels=64 pixels=112 swizzle=128B"
    )
    coords = f"[0, -1, k/3%24*2 - 1, cta*{scale} + k/72]"
    return load_stream(tensor, coords, 72 * scale, f"ctas*{scale}*401408", extra="offsets=[k%3, 1]")


def rank_five(scale: int) -> str:
    tensor = (
        f"dtype=u8 dims=[512, 8, 8, 4, ctas*{scale}*4] strides=[512, 4096, 32768, 131072] "
        "box=[128, 4, 4, 2, 2] swizzle=128B"
    )
    coords = f"[k%4*128, k/4%2*4, k/8%2*4, k/16%2*2, (cta*{scale}*2 + k/32)*2]"
    return load_stream(tensor, coords, 64 * scale, f"ctas*{scale}*512KiB")


def sparse(scale: int) -> str:
    tensor = "dtype=u8 dims=[1MiB, 65536] strides=[1MiB] box=[128, 64]"
    return load_stream(tensor, "[k*7919%8192*128, (cta*7 + k%7)*64]", 96 * scale, "64GiB")


def many_ctas(scale: int) -> str:
    return f"""grid ctas={10_000 * scale}
global A size=ctas*4KiB
global C size=ctas*4KiB
shared tile size=4KiB
mbarrier full count=1
warp main {{
  mbarrier.arrive full expect_tx=4KiB
  bulk.load src=A + cta*4KiB dst=tile size=4KiB mbar=full
  mbarrier.wait full parity=0
  bulk.store src=tile dst=C + cta*4KiB size=4KiB
  bulk.commit
  bulk.wait.read pending=0
}}"""


def many_lines(count: int) -> str:
    turn = "mbarrier.arrive b expect_tx=512\nbulk.load src=A + {} dst=tile size=512 mbar=b\nmbarrier.wait b parity={}\n"
    body = "".join(turn.format(index * 512, index % 2) for index in range(count // 3))
    return f"global A size=1GiB\nshared tile size=512\nmbarrier b count=1\nwarp main {{\n{body}}}"


def xe_blocks(scale: int) -> str:
    return f"""grid ctas=128
global A size=ctas*{scale}MiB
registers r size=8KiB
warp main count=16 {{
  for i in 0..{64 * scale} {{
    xe.load2d base=A + cta*{scale}MiB dtype=f16 width=1024 height={1024 * scale} pitch=1024 \
coords=[warp*32, i*16] block=[16, 16] count=2 dst=r + i%8*1KiB
  }}
}}"""


def xe_gathers(scale: int) -> str:
    return f"""grid ctas=128
global A size=64MiB
shared S size=16KiB
registers r size=1KiB
warp main count=16 {{
  for i in 0..{10 * scale} {{
    xe.gather addr=A + (cta*7919 + warp*613 + i*97 + lane*5)%1MiB*64 dtype=u32 dst=r
    xe.scatter addr=S + warp*1KiB + lane*4 dtype=u32 src=r
  }}
}}"""


def amx_copy(scale: int) -> str:
    return f"""grid ctas=8
global A size=ctas*{scale}*8MiB
global C size=ctas*{scale}*8MiB
warp main {{
  amx.config rows=[16, 16] bytes=[64, 64]
  for i in 0..{4096 * scale} {{
    let at = cta*{scale}*8MiB + i/17*16*1088 + i%17*64
    amx.load tile=i%2 src=A + at stride=1088
    amx.store tile=i%2 dst=C + at stride=1088
  }}
}}"""
