"""Runs the manual's code blocks, page by page, in a scratch folder that has the examples.

A fence may say more after its language:
  needs=WHAT     the block cannot run here, for one of the reasons in NEEDS
  file=NAME      the block is saved under that name, for the blocks after it
  fails, passes  a rule's example, which tests/check/manual_test.cpp runs
A command that exits with status 1 says so in its comment. A trace that has errors is followed by a text block.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NEEDS = {"gpu", "cluster", "install", "minutes"}
FENCE = re.compile(r"^```(\w*)(.*)\n((?s:.*?))^```$", re.MULTILINE)


def shell(command, stdin=""):
    words = ["bash", "-o", "pipefail", "-c", command]
    return subprocess.run(words, input=stdin, capture_output=True, text=True, timeout=300)


def run_command(command):
    done = shell(command)
    assert done.returncode == (1 if re.search(r"#.*status 1", command) else 0), f"{command}\n{done.stderr}"
    return done.stdout


def run_sh(text):
    for command in text.replace("\\\n", " ").splitlines():
        run_command(command)


def run_console(text):
    """`...` stands for any lines."""
    for session in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, shown = session.split("\n", 1)
        printed = run_command(command)
        for piece in shown.split("...\n"):
            assert piece in printed
            printed = printed.partition(piece)[2] if piece else printed


def run_trace(text, shows_findings):
    done = shell("tmasim run - --warnings-as-errors", stdin=text)
    assert done.returncode == (1 if shows_findings else 0), done.stdout + done.stderr


def run_page(text):
    blocks = FENCE.findall(text)
    names = {}
    for (language, words, body), (following, *_) in zip(blocks, [*blocks[1:], ("",)], strict=False):
        options = dict(word.partition("=")[::2] for word in words.split())
        if "file" in options:
            Path(options["file"]).write_text(body)
        if "needs" in options:
            assert options["needs"] in NEEDS
            continue
        if language == "sh":
            run_sh(body)
        elif language == "console":
            run_console(body)
        elif language == "python":
            exec(body, names)
        elif language == "trace" and not options.keys() & {"fails", "passes"}:
            run_trace(body, shows_findings=following == "text")


@pytest.fixture(autouse=True)
def as_a_user(program, traces, monkeypatch):
    shutil.copytree(traces, "traces")
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_code_runs_and_none_hides_outside_a_fence(program, page):
    text = page.read_text()
    assert re.findall(r"^    (?:tmasim|tools/|build/|cmake|python|nvcc|ncu).*", FENCE.sub("", text), re.MULTILINE) == []
    if re.search(r"tmasim run \S+\.mlir", text) and not (program.parent / "libtmasim_mlir.so").exists():
        pytest.skip("this build has no MLIR")
    run_page(text)


@pytest.mark.parametrize(
    "block",
    [
        "```sh\ntmasim run missing.trace\n```",
        "```sh\ntmasim --version  # exits with status 1\n```",
        "```sh needs=luck\ntrue\n```",
        "```console\n$ tmasim --version\nnot this\n```",
        "```python\nassert False\n```",
        "```trace\nmbarrier b count=1\nwarp w {\nmbarrier.wait b parity=0\n}\n```",
    ],
)
def test_a_wrong_block_is_noticed(block):
    with pytest.raises(AssertionError):
        run_page(block)
