"""Input of hostile size is refused by name, under a cap on memory and CPU time."""

import resource
import subprocess

import pytest

PTX = ".version 8.7\n.entry k() {{ .reg .b32 %r; {} }}\n"
LAUNCH = "ptx: k.ptx\ngrid: 1\nblock: 1\n"
ENDLESS_TRACE = "warp w {\nfor i in 0..1 << 62 {\ndelay cycles=1\n}\n}"


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.fixture
def capped(program, tmp_path):
    def run(files, *arguments):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return subprocess.run([program, *arguments], cwd=tmp_path, capture_output=True, text=True, preexec_fn=cap)

    return run


def doubling_aliases(leaf):
    return f"a0: &a0 {leaf}\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def doubling_calls(leaf):
    functions = "".join(f".func f{n + 1}() {{ call f{n}; call f{n}; }}\n" for n in range(40))
    return PTX.format("call f40;") + f".func f0() {{ .reg .b32 %r; {leaf} }}\n" + functions


TRACES = {
    "nested more than 200 deep": "let n = " + "(" * 1_000_000,
    "the expression is nested more than 200": "let n = 1" + " + 1" * 1_000_000,
    "blocks are nested more than 64 deep": "warp w {\n" + "if 1 {\n" * 100_000,
    "from 1 to 16777216": "grid ctas=1 << 40",
    "from 1 to 274877906944": "global A size=1 << 60",
    "add up to more than 256 GiB": "global A size=200GiB\nglobal B size=200GiB",
    "at most 4096 buffers": "".join(f"global a{n} size=1\n" for n in range(5000)),
    "from 1 to 32768": "mbarrier b[1 << 40]",
    "from 1 to 1024": "warp w count=1 << 40 {\n}",
    "room for 65536 variables": "warp w {\n" + "".join(f"var a{n} = 0\n" for n in range(70_000)),
    "named lists hold more than": f"let a = [{'0,' * 100_000}]\n" + "".join(f"let a{n} = a\n" for n in range(100_000)),
    "x.trace:1:9: error: overflow": "let n = 1 << 62 << 1",
    "x.trace:2:1: error: division of 1 by zero": "warp w {\ndelay cycles=1/warp\n}",
}
LAUNCHES = {
    "from 1 to 16777216": LAUNCH.replace("grid: 1", "grid: 2000000000"),
    "must be at most 1024": LAUNCH.replace("block: 1", "block: [1024, 1024]"),
    "add up to more than 256 GiB": LAUNCH + "buffers: {A: {size: 200GiB}, B: {size: 200GiB}}",
    "at most 10000 buffers": LAUNCH + "buffers:\n" + "".join(f"  a{n}: {{size: 1}}\n" for n in range(10_001)),
    "may add up to 1 GiB": LAUNCH + "buffers: {A: {size: 2147483647, fields: [{offset: 0, value: A}]}}",
    "at most 8 MiB": LAUNCH + "#" * (9 << 20),
    "larger than the limit of 256 MiB": LAUNCH.replace("k.ptx", "/dev/zero"),
}
KERNELS = {
    "brackets nest more than 200 deep": PTX.format("{" * 1_000_000),
    "more than 1000000 statements": doubling_calls("add.u32 %r, %r, 1;"),
    "more than 16000000 operands": doubling_calls(".reg .b32 " + ", ".join(f"%a{n}" for n in range(1000)) + ";"),
    "too many modifiers": PTX.format("ld" + ".L2::x" * 1_000_000 + " %r, [0];"),
    "bytes of local memory; the limit is 65536": PTX.format(".local .b8 a[1000000000];"),
}
CONFIGS = {
    "nested more than 64 deep": "a: " + "[" * 100_000,
    "more than 1000000 values": doubling_aliases("x"),
    "aliases stand for more than 64 MiB": doubling_aliases("x" * 1_000_000),
    "nothing can start with this character": "{extends: h100},",
    "unknown key 'xxx": "extends: h100\n? "
    + "x" * 1_000_000
    + "\n: {"
    + "".join(f"a{n}: 1, " for n in range(9999))
    + "}",
    "extends itself": "extends: ./c.yaml",
}


def assert_refused(done, complaint):
    assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr[:300]


@pytest.mark.parametrize("complaint", TRACES)
def test_a_trace_past_a_limit_is_refused(capped, complaint):
    assert_refused(capped({"x.trace": TRACES[complaint]}, "run", "x.trace"), complaint)


@pytest.mark.parametrize("complaint", LAUNCHES)
def test_a_launch_past_a_limit_is_refused(capped, complaint):
    assert_refused(capped({"k.yaml": LAUNCHES[complaint], "k.ptx": PTX.format("")}, "run", "k.yaml"), complaint)


@pytest.mark.parametrize("complaint", KERNELS)
def test_a_kernel_past_a_limit_is_refused(capped, complaint):
    assert_refused(capped({"k.yaml": LAUNCH, "k.ptx": KERNELS[complaint]}, "run", "k.yaml"), complaint)


@pytest.mark.parametrize("complaint", CONFIGS)
def test_a_config_past_a_limit_is_refused(capped, complaint):
    assert_refused(capped({"c.yaml": CONFIGS[complaint]}, "config", "c.yaml"), complaint)


def test_sixteen_configs_may_extend_each_other_but_no_more(capped):
    files = {"0.yaml": "extends: h100"} | {f"{n + 1}.yaml": f"extends: {n}.yaml" for n in range(15)}
    assert capped(files, "config", "14.yaml").returncode == 0
    assert_refused(capped({}, "config", "15.yaml"), "more than 16 deep")


def test_a_huge_file_is_refused_unread(capped, tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(17 << 30)
    assert_refused(capped({}, "run", "huge"), "limit of 256 MiB")
    assert_refused(capped({"x.trace": 'global A size=64GiB fill=file("huge")'}, "run", "x.trace"), "limit of 16384 MiB")


def test_a_long_list_may_be_indexed_often(capped):
    uses = "".join(f"delay cycles=table[warp + {n}]\n" for n in range(50_000))
    assert capped({"x.trace": f"let table = [{'1,' * 100_000}]\nwarp w {{\n{uses}}}"}, "run", "x.trace").returncode == 0


def test_a_long_kernel_may_be_on_one_line(capped):
    files = {"k.yaml": LAUNCH, "k.ptx": PTX.format("add.u32 %r, %r, 1; " * 200_000)}
    assert capped(files, "run", "k.yaml").returncode == 0


@pytest.mark.parametrize(("name", "place"), [("x.trace", "x.trace:3:1"), ("k.yaml", "k.ptx:3:")])
def test_an_endless_loop_ends_at_the_budget_and_says_where(capped, name, place):
    files = {"x.trace": ENDLESS_TRACE, "k.yaml": LAUNCH, "k.ptx": PTX.format("\nL: bra L;")}
    done = capped(files, "run", name, "--max-steps", "1000000")
    assert done.returncode == 1
    assert place in done.stdout
    assert "--max-steps" in done.stdout
