"""The HTML report in a real browser."""

import random
import shlex
import shutil

import pytest

import lexaudit
from lexaudit.gate.sample import sampled_flip
from tests.gate.test_estimate import report_of, reviewed, with_variation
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
    """Saves a report and opens its page. The pages of one test share the browser's storage."""
    contexts, errors, requests = [], [], []

    def show(report=None, name="report", **settings):
        if report is not None:
            report.save(tmp_path / name)
        if not contexts:
            contexts.append(browser.new_context(**settings))
        page = contexts[0].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / name / "report.html").as_uri())
        return page

    yield show
    contexts[0].close()
    assert errors == []
    assert all("/report.html" in url for url in requests), "the page must load nothing but itself"


@pytest.fixture
def save(tmp_path):
    def save(page):
        with page.expect_download() as saved:
            page.keyboard.press("s")
        path = tmp_path / "Downloads" / saved.value.suggested_filename
        saved.value.save_as(path)
        return path

    return save


def added(page):
    return [text.strip() for text in page.locator("#flip-list ins").all_text_contents()]


def rows_listed(page):
    facts = page.locator("#flip-list .chance").locator("..").all_text_contents()
    return [int(one.split("Row ")[1].split()[0]) for one in facts]


def marks_in(path):
    return [tuple(line.split(",")[:2]) for line in sorted(path.read_text().splitlines()[1:])]


def numbered(rows=12, chance=None, **fields):
    flips = [
        flipped(n, f"Review {n} is fine.", "fine", f"w{n}", chance=chance) for n in range(rows)
    ]
    return make_report(flips, **fields)


def test_the_top_gives_the_verdict_the_rate_the_causes_and_a_command_that_runs(show, cli):
    report = with_variation(report_of([], rows=100, settings={"data": "a.csv"}), "upper-case", 25)
    page = show(report, "my report", viewport={"width": 1280, "height": 720})
    assert page.inner_text("#verdict") == "Not judged"
    assert "a.csv (100 rows)" in page.inner_text(".subject")
    assert page.inner_text(".number") == f"{report.attack.flip_rate.value:.1%}"
    assert "A flip is an edit that changes" in page.inner_text("#rate")
    assert page.inner_text("#main-causes").startswith("The main causes: upper-case")
    for part in ("#main-causes", "#steps li >> nth=0"):
        assert page.locator(part).bounding_box()["y"] < 700
    result = cli(*shlex.split(page.locator("#steps pre").last.inner_text())[1:])
    assert (result.returncode, "PASSED" in result.stdout) == (0, True)


def test_flips_are_word_differences_with_their_chance_source_and_reason(show):
    row = flipped(0, "🎬 A fine film.", "fine", "passable", chance=0.8)
    page = show(make_report([row], findings=(finding(),)))
    assert page.inner_text("#verdict") == "Failed"
    assert (page.inner_text(".written"), page.inner_text(".read")) == ("a good film", "a bad film")
    assert page.text_content(".flip .text") == "🎬 A finepassable film."
    assert page.text_content(".change") == "frompos98%toneg71%"
    assert "80% likely to be real, by the built-in rating: a reason" in page.inner_text(".flip")


def test_markup_in_any_field_stays_text(show):
    # With the page's own policy set aside, so that the escaping alone is tested.
    page = show(hostile_report(chance=0.6), bypass_csp=True)
    page.click("#steps .start-review")
    counts = page.evaluate("[window.hit, document.images.length, document.scripts.length]")
    assert counts == [None, 0, 2]
    for place in ("h1", ".written", ".flip .text", "#moves", ".classes", ".causes", "#asking"):
        assert "<script>window.hit=1</script>" in page.text_content(place)


def test_ten_thousand_flips_draw_one_page(show):
    rows = [
        flipped(n, f"Review n{n}x is fine.", "fine", "passable", f"class {n % 77}")
        for n in range(10_000)
    ]
    page = show(make_report(rows))
    assert page.inner_text("#flip-count") == "1–10 of 10,000"
    assert page.evaluate("document.querySelectorAll('*').length") < 2000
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


def test_the_review_asks_about_the_sample_in_order_and_hides_the_judge_s_view(show, save, cli):
    long = "It was long. " * 60
    rows = [flipped(n, f"{long}Film {n} is fine.", "fine", "ok", chance=0.37) for n in range(40)]
    page, sample = show(report := make_report(rows), "it's here"), report.attack.review_sample
    page.click("#steps .start-review")
    for at, index in enumerate(sample[:4]):
        assert page.text_content("#review-edited") == sampled_flip(rows[index]).adversarial
        assert "37" not in page.inner_text("#asking").replace(f"{index}", "")
        assert "should still be pos, and might a person" in page.inner_text("#question")
        page.click("#review .accept" if at else "#review .reject")
    page.keyboard.type("ku")
    page.reload()
    page.click("#steps .start-review")
    assert page.inner_text("#review-place") == "Flip 4 of 30"
    page.keyboard.type("a" * 28)
    assert page.inner_text("#review-place") == "You marked 30 of 30"
    downloads = str(save(page).parent)
    command = shlex.split(page.inner_text("#review-end code").replace("~/Downloads", downloads))
    assert "1 flip was marked as not real and 29 as real" in " ".join(
        cli(*command[1:]).stdout.split()
    )


def mixed(word="decent"):
    draw = random.Random(0)
    report = report_of([round(draw.uniform(0.05, 0.95), 2) for _ in range(120)], 200, word)
    rows = list(report.examples)
    # A second method finds the same edit of some rows, and another edit of others.
    for at in range(0, 120, 5):
        other = flipped(at, rows[at].text, "fine", "ok", chance=0.3) if at % 2 else rows[at]
        rows[at] = rows[at].model_copy(update={"other_methods": {"sentence": other.own_attempt()}})
    return make_report(rows)


@pytest.mark.parametrize("keys", ["araaraaara" * 3, "r" * 30, "aarajaraaajr", "jjjjjjaaa", "a"])
@pytest.mark.parametrize("earlier", [False, True], ids=["first review", "after another model's"])
def test_the_page_s_estimate_is_the_gate_s(show, save, tmp_path, keys, earlier):
    report = mixed()
    if earlier:
        reviewed(mixed("passable"), lambda at: at % 4).save(tmp_path / "earlier")
        report = lexaudit.review(report, tmp_path / "earlier" / "review.json")
        assert report.attack.correcting_marks == 30
    page = show(report)
    page.click("#steps .start-review")
    page.keyboard.type(keys)
    shown = page.evaluate("rate")
    rate = lexaudit.review(report, save(page)).attack.flip_rate
    assert shown["value"] == pytest.approx(rate.value, abs=0.0005)
    assert [shown["low"], shown["high"]] == pytest.approx([rate.low, rate.high], abs=0.015)
    assert f"is {shown['value']:.1%}" in page.inner_text("#estimate")


def test_the_review_passes_over_an_excluded_cause(show, save):
    page = show(report := report_of([0.5] * 150))
    page.click("tr:has(a:text-is('added phrase')) button")
    page.click("#steps .start-review")
    page.keyboard.type("aaar" * 5)
    assert page.inner_text("#review-place") == "You marked 20 of 20"
    attack = lexaudit.review(report, save(page)).attack
    assert attack.correcting_marks == 20
    assert page.evaluate("rate.value") == pytest.approx(attack.flip_rate.value, abs=0.0005)


def test_a_whole_cause_is_excluded_and_included_again(show, save, tmp_path):
    page = show(with_variation(report_of([0.7] * 40, rows=100), "upper-case", 25))
    for excluded in (("upper-case",), ()):
        page.locator("tr", has=page.get_by_role("link", name="upper-case")).get_by_role(
            "button"
        ).click()
        shown = page.evaluate("rate.value")
        report = lexaudit.review(tmp_path / "report", save(page))
        assert report.marks.excluded_causes == excluded
        assert shown == pytest.approx(report.attack.flip_rate.value, abs=0.0005)
        page.reload()
        assert ("excluded 1 cause in review: upper-case" in page.inner_text(".verdict")) == bool(
            excluded
        )


@pytest.mark.parametrize("reloads", [True, False])
def test_a_mark_that_was_taken_back_does_not_return(show, save, tmp_path, reloads):
    page = show(numbered(1))
    page.keyboard.type("jr")
    assert lexaudit.review(tmp_path / "report", save(page)).examples[0].review == "reject"
    if reloads:
        page.reload()
    page.keyboard.type("ju")
    assert lexaudit.review(tmp_path / "report", save(page)).examples[0].review is None
    page.reload()
    assert page.locator("#flip-list [aria-pressed=true]").count() == 0
    assert page.is_hidden("#pending")


def test_marks_stay_in_their_own_report(show, save):
    show(numbered(), "first").keyboard.type("jr")
    second = show(numbered(), "second")
    assert second.is_hidden("#pending")
    second.keyboard.type("jja")
    assert marks_in(save(second)) == [("1", "accept")]


def test_a_second_tab_saves_the_first_tab_s_marks_too(show, save):
    first, second = show(numbered()), show()
    first.keyboard.type("jr")
    second.wait_for_selector("#pending")
    second.keyboard.type("jja")
    assert marks_in(save(second)) == [("0", "reject"), ("1", "accept")]


def test_a_mark_undone_before_saving_erases_nobody_else_s(show, save, tmp_path):
    page = show(numbered())
    page.keyboard.type("jrkuja")
    lexaudit.review(tmp_path / "report", [{"index": 0, "verdict": "reject"}])
    report = lexaudit.review(tmp_path / "report", save(page))
    assert [row.review for row in report.examples[:3]] == ["reject", "accept", None]


def test_after_a_review_the_list_and_the_tables_follow_the_marks(show):
    report = numbered(6, chance=0.0)
    page = show(reviewed(report, lambda at: True, [3, 4, 5]))
    assert "3 of 6 rows" in page.inner_text("#rate")
    assert page.inner_text("#moves td:last-child") == "3"
    page.click("#moves a")
    page.wait_for_selector("#flip-count:has-text('of 3')")
    assert rows_listed(page) == [3, 4, 5]


def test_rejecting_the_one_likely_flip_does_not_say_that_there_are_none(show):
    rows = [flipped(n, f"{n} fine", "fine", "ok", chance=0.2 if n else 0.9) for n in range(27)]
    page = show(reviewed(make_report(rows), lambda at: False, [0]))
    assert page.title().startswith("Not judged")
    assert (page.inner_text("#flip-count"), page.is_visible("#steps .start-review")) == (
        "1–10 of 27",
        True,
    )


def test_back_restores_the_menus_and_the_list_together(show):
    page = show(make_report())
    page.select_option("[name=show]", "unreal")
    page.click("#moves a:has-text('neg → pos')")
    page.wait_for_selector(".flip:has-text('affordable')")
    page.go_back()
    page.wait_for_selector(".flip:has-text('lively')")
    assert (page.input_value("[name=show]"), page.input_value("[name=from]")) == ("unreal", "")
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("[name=show]"), added(page)) == ("unreal", ["lively"])


def test_search_reads_whole_texts_class_names_and_unlikely_flips(show):
    rows = [
        flipped(0, "fine " + "so " * 500 + "Needle " + "so " * 500, "fine", "ok"),
        flipped(1, "A fine card.", "fine", "good", "card_not_working"),
        flipped(2, "A fine haystack.", "fine", "poor", kept=False),
    ]
    page = show(make_report(rows))
    for index, search in enumerate(["needle", "NOT_working", "poor haystack"]):
        page.fill("[name=search]", search)
        assert rows_listed(page) == [index]


def test_next_goes_to_the_top_of_the_new_page(show):
    page = show(numbered(25), viewport={"width": 1200, "height": 500})
    page.click("#next")
    assert rows_listed(page)[0] == 10
    assert 0 < page.locator(".flip").first.bounding_box()["y"] < 250


def test_keys_work_in_a_menu_and_type_in_the_search_box(show, save):
    page = show(numbered())
    page.focus("[name=search]")
    page.keyboard.type("rj")
    assert page.input_value("[name=search]") == "rj"
    page.fill("[name=search]", "")
    page.focus("[name=order]")
    page.keyboard.type("r")  # A menu would choose Row.
    page.focus("[name=order]")
    page.keyboard.type("r" * 10 + "a")
    assert page.input_value("[name=order]") == ""
    assert dict(marks_in(save(page))) == {**{str(n): "reject" for n in range(10)}, "10": "accept"}


def test_class_names_are_links_that_break_between_words_and_rare_classes_are_pooled(show):
    name = "balance_not_updated_after_cheque_or_cash_deposit"
    labels = [name] * 6 + [f"class_{n}" for n in range(76)]
    rows = [flipped(n, f"{n} fine", "fine", "ok", label) for n, label in enumerate(labels)]
    page = show(make_report(rows), viewport={"width": 380, "height": 800})
    assert "1 of 1" not in page.inner_text("#by-class")
    assert "76 of the 77 classes have fewer than 5" in page.inner_text("#by-class")
    lines_of_each_word = """link => [...link.childNodes].filter(node => node.data).map(node => {
        const span = new Range(); span.selectNode(node); return span.getClientRects().length })"""
    for link in (".flip .change a", "#by-class a", "#moves a"):
        assert set(page.eval_on_selector(link, lines_of_each_word)) == {1}
    page.click("#by-class a")
    page.wait_for_selector("#flip-count:has-text('of 6 ')")


def test_a_character_edit_is_named_and_shown_as_a_person_sees_it(show):
    page = show(make_report([flipped(0, "A good film.", "oo", "о\u200bo", kind="look-alike")]))
    assert added(page) == ["g<U+043E><U+200B>od"]
    assert page.text_content(".seen") == "A gо\u200bod film."
    names = "U+043E is cyrillic small letter o; U+200B is zero width space"
    assert page.inner_text(".characters") == names


def test_review_takes_the_page_s_own_path(show, save, cli, tmp_path):
    page = show(numbered())
    page.keyboard.type("jr")
    result = cli("review", tmp_path / "report" / "report.html", "--verdicts", save(page))
    assert (result.returncode, "Errno" in result.stderr) == (0, False)
    assert lexaudit.read_report(tmp_path / "report" / "report.html").examples[0].review == "reject"
