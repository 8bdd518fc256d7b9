"""The HTML report in a real browser."""

import shutil

import pytest

import lexaudit
from lexaudit.report.page.render import render_html
from lexaudit.report.store.folder import write_report
from tests.report.samples import finding, flipped, hostile_report, make_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        # No name resolves, which also keeps the browser's own background requests at home.
        flags = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]
        yield driver.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def show(browser, tmp_path):
    pages, errors, requests = [], [], []

    def show(report, **settings):
        path = tmp_path / "report.html"
        path.write_text(render_html(report), encoding="utf-8")
        page = browser.new_page(**settings)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield show
    for page in pages:
        page.close()
    assert errors == []
    assert len(set(requests)) == 1, "the page must load nothing but itself"


def added(page):
    return [text.strip() for text in page.locator("#flip-list ins").all_text_contents()]


def test_flips_are_word_differences_that_can_be_filtered(show):
    page = show(make_report(findings=(finding(),)))
    assert page.inner_text("#verdict") == "Failed"
    assert (page.inner_text(".written"), page.inner_text(".read")) == ("a good film", "a bad film")
    first = page.locator(".flip").first
    assert first.locator(".text").text_content() == "🎬 A finepassable film, and short."
    assert first.locator(".decision").all_text_contents() == ["pos98%", "neg71%"]
    assert added(page) == ["passable", "affordable", "It came on Monday."]
    page.select_option("[name=meaning]", "changed")
    assert added(page) == ["lively"]
    page.select_option("[name=meaning]", "")
    page.fill("[name=search]", "CHEAP")
    assert added(page) == ["affordable"]
    page.click(".matrix a[data-from=pos]")
    assert added(page) == ["passable"]
    page.click(".matrix a[data-from=neg]")
    page.click("a[data-search]")
    assert added(page) == ["passable"]
    assert page.locator(".curve circle").count() == 3


def test_markup_in_any_field_stays_text(show):
    # With the page's own policy set aside, so that the escaping alone is tested.
    page = show(hostile_report(), bypass_csp=True)
    assert page.evaluate("[window.hit, document.images.length, document.scripts.length]") == [
        None,
        0,
        2,
    ]
    for place in ("h1", ".written", "#flip-list .text", ".matrix", ".classes"):
        assert "<script>window.hit=1</script>" in page.text_content(place)


def test_ten_thousand_flips_draw_one_page(show):
    rows = [
        flipped(n, f"Review n{n}x is fine.", "fine", "passable", f"class {n % 77}")
        for n in range(10_000)
    ]
    page = show(make_report(rows))
    assert page.inner_text("#flip-count") == "1–10 of 10,000"
    assert page.evaluate("document.querySelectorAll('*').length") < 2000
    page.click("#next")
    assert "n10x" in page.inner_text(".flip")
    page.fill("[name=search]", "n9876x")
    assert page.inner_text("#flip-count") == "1–1 of 1 · 9,999 filtered out"


def luminance(colour):
    channels = [int(part) / 255 for part in colour[4:-1].split(",")]
    red, green, blue = (((channel + 0.055) / 1.055) ** 2.4 for channel in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_readable_in_both_schemes_and_on_a_phone(show, scheme):
    report = make_report(findings=(finding("long" * 50),))
    page = show(report, color_scheme=scheme, viewport={"width": 380, "height": 800})

    def shade(selector, name):
        return luminance(page.eval_on_selector(selector, f"node => getComputedStyle(node).{name}"))

    card = shade(".card", "backgroundColor")
    assert (card > 0.5) == (scheme == "light")
    for selector in ("h1", "#verdict", ".soft", "del", "ins", ".brand"):
        ink = shade(selector, "color")
        assert max(ink, card) / min(ink, card) >= 4.5
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_flips_are_marked_from_the_keyboard_and_saved_for_review(show, tmp_path):
    report = make_report(
        [flipped(n, f"Review {n} is fine.", "fine", "passable") for n in range(12)]
    )
    page = show(report)
    page.fill("[name=search]", "")
    page.keyboard.type("rj")
    assert page.input_value("[name=search]") == "rj"
    page.fill("[name=search]", "")
    page.click("h1")
    page.keyboard.type("j" + "r" * 10 + "a" + "kku")
    page.reload()
    assert page.inner_text("#mark-count").startswith("10 of 12 marked")
    with page.expect_download() as saved:
        page.keyboard.press("s")
    saved.value.save_as(tmp_path / "verdicts.csv")
    write_report(report, tmp_path)
    reviewed = lexaudit.review(tmp_path, tmp_path / "verdicts.csv")
    assert [row.review for row in reviewed.examples] == [*["reject"] * 9, None, "accept", None]


def test_a_raw_rate_that_repeats_the_headline_gets_no_card(show):
    assert show(make_report()).locator(".tile").count() == 4
    assert (
        show(make_report([flipped(0, "A fine film.", "fine", "ok")])).locator(".tile").count() == 3
    )
