import json
import re

import config_page
import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MAY_INCLUDE = {
    "models/core/": ("models/core/",),
    "models/memory/": ("models/core/", "models/memory/"),
    "models/": ("models/",),
    "sim/": ("models/", "sim/", "generated/"),
    "tools/": ("models/", "sim/", "tools/"),
}


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_includes_point_down(folder):
    for path in [*(ROOT / folder).rglob("*.h"), *(ROOT / folder).rglob("*.cpp")]:
        for included in re.findall(r'^#include "(.*/.*)"', path.read_text(), re.MULTILINE):
            assert included.startswith(MAY_INCLUDE[folder]), f"{path} includes {included}"


@pytest.mark.parametrize("path", sorted((ROOT / "traces").glob("*.trace")), ids=lambda path: path.name)
def test_every_example_runs_without_a_finding(tmasim, path):
    machine = re.search(r"^# tmasim run.* --config (\S+)", path.read_text(), re.MULTILINE)
    done = tmasim("run", path, "--config", machine[1] if machine else "h100", "--json", "-", "--warnings-as-errors")
    assert done.returncode == 0, done.stderr or json.loads(done.stdout)["findings"]


def test_the_manual_has_every_instruction_with_its_keys():
    manual = (ROOT / "docs/traces.md").read_text()
    tables = "".join((ROOT / f"sim/trace/{kind}_instructions.cpp").read_text() for kind in ("copy", "sync", "lane"))
    rows = re.findall(r'^    \{"([\w.]+)", "([^"]*)",', tables, re.MULTILINE)
    assert len(rows) > 40
    assert [name for name, form in rows if f"`{name} {form}".strip() + "`" not in manual] == []


def test_the_page_of_config_keys_is_current(program):
    assert config_page.page(program) == config_page.PAGE.read_text(), "run tools/calibrate/config_page.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
