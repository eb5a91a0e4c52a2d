"""The search page, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.gateway.conftest import MARKUP
from tests.support.browser import chromium

STRATEGY = "1. exp Sepsis/\n2. neonat$.tw.\n3. Animals/\n4. (1 or 2) not 3"

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, served):
    page, errors, requested = browser.new_page(), [], []
    page.on("pageerror", errors.append)
    page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
    page.on("request", lambda request: requested.append(request.url))
    page.goto(served)
    expect(page.locator("#about")).to_contain_text("7 citations")
    yield page
    assert not errors
    assert all(url.removeprefix("blob:").startswith(served) for url in requested)
    page.close()


def search(page, strategy=STRATEGY):
    page.fill("#strategy", strategy)
    page.keyboard.press("Control+Enter")
    page.wait_for_selector("#hits li")
    return page.locator("#hits > li")


def test_results_are_ranked_with_reasons_and_lines(page, index):
    hits = search(page)
    expect(hits.locator("a")).to_have_text([f"PMID {key}" for key in index.scores(STRATEGY)])
    mice = hits.filter(has_text="Sepsis in mice")
    expect(mice.locator(".score")).to_have_text("0.24")
    expect(mice.locator(".chip")).to_have_text(
        ["Sepsis 0.80", "Against: Animals 0.70", "Binary search misses it"]
    )
    expect(hits.filter(has_text="wheezing").locator(".chip")).to_have_text(['"neonat*" in title/abstract'])
    expect(page.locator("#lines tr").nth(2).locator("td")).to_have_text(["3", "Animals/", "2", "2", "3"])
    page.fill("#known", "6")
    page.keyboard.press("Enter")
    expect(page.locator("#known-outcome")).to_contain_text("lost at line 4")


def test_markup_stays_text(page):
    hit = search(page).filter(has_text="PMID 1")
    hit.locator("summary").click()
    expect(hit.locator("h3")).to_have_text(MARKUP)
    expect(hit.locator("details > p")).to_have_text(MARKUP)
    page.fill("#strategy", '"<img src=x onerror=window.hacked=1>"/')
    expect(page.locator(".error")).to_contain_text("<img src=x")
    assert page.locator("main img, main script, main b").count() == 0
    assert page.evaluate("window.hacked") is None


def test_an_error_is_marked_in_place_and_mended_with_a_click(page):
    page.fill(
        "#strategy",
        "Search 😀 strategy:\n1  Sepsis/ (1,234)\n2  Humans/ or\n   exp Asthmma/ (56)\n3  1 or 2 (1,290)",
    )
    expect(page.locator("#backdrop mark")).to_have_text("Asthmma")
    page.get_by_role("button", name="Asthma", exact=True).click()
    expect(page.locator("#check")).to_contain_text("3 lines of Ovid")
    page.fill("#strategy", "1. Sepsis/\n2. (a or b).tw. or (c or d.tw.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".error")).to_contain_text("never closed")
    page.wait_for_function("() => strategy.value.slice(strategy.selectionStart) === '(c or d.tw.'")
    expect(page.locator("#outcome")).to_be_hidden()


@pytest.mark.parametrize(
    ("typed", "result"),
    [
        ("1. exp seps", "1. exp Sepsis/"),
        ("a[tiab] OR seps", 'a[tiab] OR "Sepsis"[mh]'),
        ("wounds", "Wounds, Stab/"),
    ],
)
def test_headings_are_completed_by_keyboard(page, typed, result):
    with page.expect_response(
        lambda reply: f'"prefix":"{typed.split()[-1]}"' in (reply.request.post_data or "")
    ):
        page.keyboard.type(typed)
    expect(page.get_by_role("option").first).to_have_text(
        result.split('"')[-2] if '"' in result else result.removeprefix("1. exp ")[:-1]
    )
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#strategy")).to_have_value(result)


def test_the_cut_is_chosen_on_the_plot_and_holds_for_the_export(page):
    hits = search(page)
    page.focus("#cut")
    page.keyboard.press("ArrowLeft")
    expect(hits).to_have_count(5)
    expect(page.locator("#summary")).to_contain_text("1 citation below the cut")
    page.locator("#plot").click(position={"x": 100, "y": 50})
    expect(hits).to_have_count(3)
    page.select_option("#form", "pmids")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    assert download.value.path().read_text().split() == ["3", "5", "7"]


def test_one_key_answers_a_question_and_one_undoes_it(page, index):
    before = index.scores("Sepsis/")
    search(page, "Sepsis/")
    page.click("#review-tab")
    page.keyboard.type("Ada\n")
    expect(page.locator("#question")).to_contain_text("Neonatal infection")
    page.keyboard.press("y")
    expect(page.locator("#question")).to_contain_text("Sepsis in mice")
    page.keyboard.press("n")
    expect(page.locator("#question h3")).to_have_text(MARKUP)
    assert index.scores("Sepsis/") == {"3": 1, "6": 1, "7": 1, "1": before["1"]}
    expect(page.locator("#summary")).to_contain_text("4 citations found")
    for title in ("Sepsis in mice", "Neonatal infection"):
        page.keyboard.press("u")
        expect(page.locator("#question")).to_contain_text(title)
    assert index.scores("Sepsis/") == before


def test_a_missing_index_is_named(page, served):
    page.goto(f"{served}/?index=absent")
    expect(page.locator("#failure")).to_contain_text("no index called absent")
