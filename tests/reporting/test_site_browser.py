"""The site in headless Chromium, opened from a folder with a space in its name."""

import json

import numpy as np
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from pdecore.archive.study import load_study
from pdecore.numerics.basis import field_at
from pdecore.reporting.site.build import write_site
from tests.reporting import site_support
from tests.reporting.site_support import HOSTILE_NAME, SHOWN, hostile_log, open_site, results_of
from tests.support import PUBLISHED, write_json

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (site_support.BROWSER and site_support.DRIVER), reason="needs chromium and chromedriver"
    ),
]

FAILED = {"arm": "GPT-5.4", "difficulty": "hard", "seed": 1}
LOGGED = {"arm": HOSTILE_NAME, "difficulty": "easy", "seed": 1}
PAGES = [
    ("leaderboard", {}),
    ("runs", {"search": "easy seed 1"}),
    ("run", FAILED),
    ("run", LOGGED),
    ("compare", {"left": "GPT-5.4", "right": HOSTILE_NAME}),
    ("design", {}),
]
WORST_CONTRAST = """
const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((v) => v / 255)
  .map((v) => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
  .reduce((sum, v, k) => sum + v * [0.2126, 0.7152, 0.0722][k], 0.05);
const behind = (node) => {
  const colour = getComputedStyle(node).backgroundColor;
  return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
};
return Math.min(...[...document.body.querySelectorAll("*")]
  .filter((node) => [...node.childNodes].some((c) => c.nodeType === 3 && c.data.trim()))
  .map((node) => light(getComputedStyle(node).color) / light(behind(node)))
  .map((ratio) => Math.max(ratio, 1 / ratio)));
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    log = write_json(tmp_path_factory.mktemp("logs") / "run.json", hostile_log())
    runs = load_study([log], published=PUBLISHED).runs
    return results_of(runs), runs, [log]


@pytest.fixture(scope="module")
def visitor(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("my site")
    write_site(folder, *study)
    (folder / "data/run-0.js").unlink()
    with open_site(folder) as visitor:
        yield visitor


@pytest.mark.parametrize(("page", "parameters"), PAGES)
def test_a_page_fits_a_phone_is_legible_and_asks_only_for_files(visitor, page, parameters):
    driver = visitor.driver
    driver.get_log("browser"), driver.get_log("performance")
    visitor.resize(320, 640)
    visitor.visit(page, **parameters)
    overflow = driver.execute_script(
        "const root = document.documentElement; return root.scrollWidth - root.clientWidth"
    )
    visitor.resize(1200, 900)
    assert overflow == 0
    assert visitor.texts("h1") != ["Nothing to show"]
    assert driver.execute_script(WORST_CONTRAST) >= 4.5
    assert driver.execute_script("return [window.ran, document.images.length]") == [None, 0]
    assert driver.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in driver.get_log("performance")]
    urls = [e["params"]["request"]["url"] for e in events if e["method"].endswith("WillBeSent")]
    assert {url.partition(":")[0] for url in urls} - {"data"} == {"file"}
    assert sum("/data/run-" in url for url in urls) == {"run": 1, "compare": 2}.get(page, 0)


def test_the_leaderboard_shows_the_tables_scores_and_ranks_by_either(visitor, study):
    table = study[0].table("rescoring").iloc[:6]
    for column, kind in ((3, "logged"), (4, "exact")):
        visitor.visit(by=kind)
        best = table.sort_values(f"{kind}_successes", ascending=False, kind="stable")
        assert visitor.texts(".ranked th") == list(best["arm"])
        counts = visitor.texts(f".ranked td:nth-child({column}) span:not(.bounds)")
        assert counts == [f"{successes}/30" for successes in best[f"{kind}_successes"]]
    assert visitor.texts(".unranked .arm") == [f"{HOSTILE_NAME} scripted"]
    assert len(visitor.texts(".controls .rate")) == 6


def test_runs_filter_and_sort_by_keyboard_and_the_address_restores_them(visitor, study):
    visitor.visit("runs", search="hard, seed 3")
    assert visitor.texts("td.task") == ["Hard, seed 3"] * 6
    visitor.visit("runs")
    assert (len(visitor.texts("tbody tr")), visitor.texts(".count")) == (50, ["181 of 181 runs"])
    visitor.find("#next").click()
    assert "Page 2 of 4" in visitor.texts(".pager")[0]
    Select(visitor.find("#outcome")).select_by_value("failure")
    visitor.find("#search").send_keys("HARD")
    visitor.press(Keys.TAB * 5 + Keys.ENTER)
    visitor.press(Keys.ENTER)
    runs = study[0].runs
    errors = runs["error"][~runs["success"] & (runs["difficulty"] == "hard")]
    shown = visitor.texts("tbody td:nth-child(4)")
    numbers = [float(text.replace("−", "-")) for text in shown]
    assert numbers == pytest.approx(sorted(errors, reverse=True), rel=5e-3)
    visitor.driver.refresh()
    visitor.settle()
    assert visitor.texts("tbody td:nth-child(4)") == shown

    visitor.find("tbody a").send_keys(Keys.ENTER)
    visitor.settle()
    assert visitor.driver.switch_to.active_element.tag_name == "h1"
    assert visitor.texts(".tiles dd")[0] == shown[0]
    visitor.driver.back()
    visitor.settle()
    assert visitor.texts("tbody td:nth-child(4)") == shown


def test_a_run_from_the_tables_has_commands_and_says_that_its_fields_are_replayed(visitor):
    visitor.visit("run", **FAILED)
    assert "is not below the threshold" in visitor.texts(".verdict")[0]
    assert "fields are replayed" in visitor.find("main").text
    queries = [text for text in visitor.texts(".commands code") if text.startswith("QUERY ")]
    assert len(queries) >= int(visitor.texts(".tiles dd")[2]) > 0
    assert len(visitor.texts(".chart polyline")) == 2 + 4 * 3
    coefficients = [0.3, -1.0, 2.0, 0.7, -0.4]
    drawn = visitor.driver.execute_script("return Site.fieldAt(arguments[0], 0.2)", coefficients)
    assert drawn == pytest.approx(field_at(np.array(coefficients), np.array([0.2]))[0])


def test_a_models_text_stays_text_and_the_policy_blocks_inline_scripts(visitor):
    visitor.visit("run", **LOGGED)
    assert sum(SHOWN in text for text in visitor.texts("pre")) == 5
    assert "unread" in visitor.texts(".transcript h3")[-1]
    inline = "document.head.append(Site.el('script', {}, 'window.ran = 1')); return window.ran"
    assert visitor.driver.execute_script(inline) is None


def test_two_runs_stand_side_by_side_on_one_scale(visitor):
    visitor.visit("compare", difficulty="hard", seed=2, left="GPT-5.4")
    visitor.find("#seed").send_keys(Keys.DOWN)
    visitor.settle()
    assert "seed=3" in visitor.driver.current_url
    assert visitor.driver.switch_to.active_element.get_attribute("id") == "seed"
    first, second, *_ = visitor.texts(".owner")
    assert first == "GPT-5.4" != second
    assert visitor.find(".pair > :first-child").rect["y"] == visitor.find(".pair > * + *").rect["y"]
    left, right = visitor.texts(".padded > .chart")
    assert left == right


def test_the_design_page_sets_a_scripted_player_beside_the_policies(visitor, study):
    visitor.visit("design")
    table = study[0].table("design")
    held_out = table[(table["kind"] == "reference") & (table["family"] == "smooth")]
    rates = visitor.texts("section:first-of-type tbody:last-child strong")
    assert rates == [f"{rate:.0%}" for rate in sorted(held_out["success_rate"], reverse=True)]
    assert visitor.texts(".design .arm") == ["mock scripted"]


def test_a_wrong_address_or_a_missing_file_is_explained(visitor, study):
    first = {"arm": study[0].runs["arm"][0], "difficulty": "easy", "seed": 1}
    for page, parameters, words in (
        ("constructor", {}, "no page"),
        ("run", FAILED | {"seed": 99}, "no such run"),
        ("run", first, "run-0.js is missing"),
    ):
        visitor.visit(page, **parameters)
        assert words in visitor.texts(".lead")[0]
