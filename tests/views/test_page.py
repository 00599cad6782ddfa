"""The HTML report in a real browser. TMASIM_SCREENSHOTS names a folder in which to keep a picture of each page."""

import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

import tmasim

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
COLOURS = """
const { width, height } = arguments[0];
const pixels = new Uint32Array(arguments[0].getContext("2d").getImageData(0, 0, width, height).data.buffer);
return [...new Set(pixels)].map((abgr) => "#" + [0, 8, 16].map((at) => (abgr >> at & 255).toString(16)).join(""));
"""


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for flag in ["--headless", "--disable-gpu", "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND", *OFFLINE]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    driver = shutil.which("chromedriver")
    assert driver, "these tests need chromium and chromedriver"
    with webdriver.Chrome(service=Service(driver), options=options) as chrome:
        chrome.set_window_size(1280, 2400)
        yield chrome


@pytest.fixture
def show(browser, request):
    def load(source, **options):
        result = tmasim.run(source, views="html", **options)
        Path("page.html").write_text(result.views["html"])
        browser.get(Path("page.html").resolve().as_uri())
        return result, lambda selector: browser.find_elements(By.CSS_SELECTOR, selector)

    yield load
    if folder := os.getenv("TMASIM_SCREENSHOTS"):
        browser.save_screenshot(f"{folder}/{request.node.name}.png")
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_the_timeline_of_132_ctas_can_be_explored(browser, show, traces):
    result, find = show(traces / "gemm.trace", set={"steps": 24})
    summary = find("#summary")[0].text
    assert f"{result.cycles:,}" in summary
    assert result.report["bottleneck"] in summary
    (overview,), (detail,), ctas = find("#overview"), find("#detail"), Select(find("#cta")[0])
    assert find("#cta")[0].get_property("length") == 132
    assert {"#3a9d63", "#2f6fbd", "#f2b85c"} <= set(browser.execute_script(COLOURS, detail))
    assert len(browser.execute_script(COLOURS, overview)) > 20

    ActionChains(browser).move_to_element_with_offset(overview, 0, overview.size["height"] // 2 - 2).click().perform()
    assert ctas.first_selected_option.text.endswith("on SM 131")

    def window():
        return float(detail.get_attribute("data-from")), float(detail.get_attribute("data-to"))

    start, end = window()
    find("#zoom-in")[0].click()
    zoomed = window()
    assert zoomed[1] - zoomed[0] == pytest.approx((end - start) / 2)
    ActionChains(browser).drag_and_drop_by_offset(detail, -100, 0).perform()
    assert window()[0] > zoomed[0]

    top = browser.execute_script("return 24 - arguments[0].clientHeight / 2", detail)
    tips = set()
    for x in range(0, 200, 40):
        ActionChains(browser, duration=0).move_to_element_with_offset(detail, x, top).perform()
        tips.add(find("#tip")[0].text)
    assert any("tma.load" in tip and "16 KiB" in tip for tip in tips)
    assert any("tma.load" in panel.text and "p99" in panel.text for panel in find("#latency .panel"))


def test_conflicts_show_in_the_source_and_the_heat_map(show, traces):
    result, find = show(traces / "transpose.trace", set={"swizzle": "none", "size": 256})
    line = next(line for line in result.lines if line.source.startswith("ldmatrix"))
    row = find(f"#f0-{line.line}")[0].text
    assert f"{line.bank_conflicts:,}" in row
    assert next(finding.message for finding in result.findings if line.line in finding.lines) in row
    cells = [cell.text for cell in find(".heat tr:nth-child(2) td")]
    assert cells == ["32", "28", *["16"] * 8, *[""] * 24]
    Select(find("#bank-view")[0]).select_by_value("total")
    assert find(".heat tr:nth-child(2) td:last-child")[0].get_attribute("title") == "1,024 words"
    Select(find("#bank-view")[0]).select_by_index(0)


def test_the_users_words_stay_text_in_a_run_that_deadlocks(browser, show):
    words = "</script><!--<script><img src=x onerror=alert(1)> /*run*/ \u2028 &amp;"
    _, find = show(f"mbarrier b count=1\nwarp w {{\n  mbarrier.wait b parity=0 # {words}\n}}\n", name=words)
    assert find("img") == []
    assert words in find("h1")[0].get_property("textContent")
    assert words in find("#f0-3")[0].get_property("textContent")
    assert "deadlock" in find("#findings")[0].text


def test_a_launch_shows_its_ptx(show, traces):
    launch = next(path for path in sorted(traces.rglob("*.yaml")) if "\nptx:" in "\n" + path.read_text())
    result, find = show(launch)
    line = next(line for line in result.lines if line.bytes)
    row = find(f"#f1-{line.line}")[0].get_property("textContent")
    assert row.startswith(f"{line.count:,}")
    assert "cp.async.bulk" in row


@pytest.mark.parametrize(
    ("config", "source", "banks"),
    [
        ("h100", "global A size=16\n", 0),
        ("h100", "warp w {\n" + "delay cycles=1\n" * 9000 + "}\n", 0),
        ("pvc", "shared s size=1KiB fill=zero\nwarp w {\nld.shared addr=s + lane*4 bytes=4 if=lane<16\n}\n", 16),
    ],
    ids=["empty", "long", "xe"],
)
def test_other_kinds_of_run_have_a_page(show, config, source, banks):
    _, find = show(source, config=config)
    assert 1 < len(find(".source tr")) <= 4001
    assert len(find(".heat tr:nth-child(2) td")[2:]) == banks
