"""Opens the report and the class page in Chromium."""

import pytest
from reports import samples
from reports.samples import MARKUP, check, exercise, student
from reports.slips import wrong_models

from grader.reports.html import class_page, inline_report, student_report
from grader.reports.summary import summarise

sync_api = pytest.importorskip("playwright.sync_api")

UNBROKEN = "w" * 200


def class_saying(text):
    first = summarise(samples.saying(text)).model_copy(update={"student": "s1"})
    return class_page([first], samples.findings(text))


def report_saying(text):
    return student_report(samples.saying(text))


PAGES = {
    "report": lambda: student_report(samples.mixed()),
    "differences": lambda: student_report(student(wrong_models())),
    "figures": lambda: student_report(student(exercise("W1", [], figures=samples.awkward_figures()))),
    "report with long words": lambda: report_saying(UNBROKEN),
    "class": lambda: class_page(samples.cohort(30, 25), samples.findings()),
    "class with long words": lambda: class_saying(UNBROKEN),
}


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page from a file, and fails the test if it asks for anything else or logs an error."""
    page, problems = browser.new_page(offline=True), []
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
    page.on("pageerror", lambda error: problems.append(error.message))
    page.on("console", lambda message: problems.append(message.text))

    def show(html):
        (tmp_path / "index.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "index.html").as_uri())
        return page

    yield show
    page.close()
    assert problems == []


def column(page, number):
    return page.locator(f"#marks tbody tr:not([hidden]) > :nth-child({number})").all_text_contents()


@pytest.mark.parametrize("name", PAGES)
def test_nothing_overflows_sideways(show, name):
    page = show(PAGES[name]())
    for width in (320, 768, 1280):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("render", [report_saying, class_saying])
def test_text_stays_text(show, render):
    shape = "[...document.querySelectorAll('*')].map(e => e.tagName + e.getAttributeNames())"
    plain = show(render("plain")).evaluate(shape)
    page = show(render(f"</title></pre><img src=x>{MARKUP}\x1b["))
    assert page.evaluate(shape) == plain
    assert "<img src=x><b>x</b>\"'&amp;" in page.inner_text("main")
    assert "\u202e" not in page.content()


def test_dark_mode_is_for_screens_and_print_opens_what_is_folded(show):
    page = show(student_report(samples.mixed()))
    background = "getComputedStyle(document.body).backgroundColor"
    folded = "document.querySelector('details table').checkVisibility()"
    page.emulate_media(color_scheme="dark")
    assert (page.evaluate(background), page.evaluate(folded)) == ("rgb(20, 24, 23)", False)
    page.emulate_media(media="print")
    assert (page.evaluate(background), page.evaluate(folded)) == ("rgb(255, 255, 255)", True)


def test_what_agrees_is_folded_away_and_what_differs_is_not(show):
    page = show(student_report(student(wrong_models())))
    assert not page.get_by_text("single_model is the stated model").is_visible()
    assert page.get_by_text("multilevel_model is the stated model").is_visible()
    assert page.get_by_text("probit(p[i]) = a[tank[i]]").is_visible()


def test_every_picture_has_text(show):
    page = show(student_report(samples.mixed()))
    assert page.locator("figure [role=img][aria-label]").count() == 3
    assert page.locator("svg:not([role=img], [role=img] *, [aria-hidden])").count() == 0


def test_an_inline_report_leaves_the_notebook_around_it_alone(show):
    notebook = "<!doctype html><meta charset=utf-8><h1>Mine</h1>"
    style = "['font', 'color', 'margin'].map(p => getComputedStyle(document.querySelector('h1'))[p])"
    alone = show(notebook).evaluate(style)
    page = show(notebook + inline_report(samples.mixed()))
    assert page.evaluate(style) == alone
    assert page.locator("[id], a").count() == 0


def test_a_large_class_sorts_by_number_and_by_name_and_can_be_searched(show):
    students = samples.cohort(1000, 3)
    page = show(class_page(students, samples.findings()))
    scores = sorted(one.score for one in students)
    for expected in (scores, scores[::-1]):
        page.click("#marks th:nth-child(2) button")
        assert list(map(float, column(page, 2))) == expected
    page.click("#marks th:first-child button")
    assert column(page, 1) == [f"s{i}" for i in range(1, 1001)]
    page.fill("#marks input", "S100")
    assert column(page, 1) == ["s100", "s1000"]


def test_a_students_link_opens_their_report(show, tmp_path):
    result = student(exercise("W1", [check("A")]), id="Élève #1 100%")
    (folder := tmp_path / "students" / result.student).mkdir(parents=True)
    (folder / "report.html").write_text(student_report(result), encoding="utf-8")
    page = show(class_page([summarise(result)], samples.findings()))
    page.click("#marks tbody a")
    sync_api.expect(page.locator("h1")).to_have_text(result.student)


def named(tmp_path, names):
    """Summarises students with these names and one wrong model each, and writes their reports."""
    results = [student(wrong_models(), id=f"s{at}", name=name) for at, name in enumerate(names, 1)]
    for result in results:
        (folder := tmp_path / "students" / result.student).mkdir(parents=True)
        (folder / "report.html").write_text(student_report(result), encoding="utf-8")
    return [summarise(result) for result in results]


def on_a_dark_tablet(page):
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 768, "height": 1024})
    return page


def test_search_ignores_accents_and_order_and_back_keeps_the_view(show, tmp_path):
    students = named(tmp_path, ["Élève, Première", "Første Elev", "Student Two", "Two, Student"])
    page = on_a_dark_tablet(show(class_page(students, samples.findings())))
    for typed, found in [("premiere eleve", 1), ("ELEV forste", 1), ("nobody", 0), ("two student", 2)]:
        page.fill("#marks input", typed)
        assert len(column(page, 1)) == found
        assert ("No student matches" in page.inner_text("#marks")) == (found == 0)
    assert "Student Two (s3)" in page.inner_text("#mistakes")
    for _ in range(2):
        page.click("#marks th:first-child button")
    page.locator("#mistakes summary").first.click()
    page.locator("#marks tbody tr:not([hidden]) a").first.click()
    page.go_back()
    assert column(page, 1) == ["Two, Student s4", "Student Two s3"]
    assert page.locator("#mistakes details").first.get_attribute("open") is None


def test_a_mistake_leads_to_each_students_line(show, tmp_path):
    page = on_a_dark_tablet(show(class_page(named(tmp_path, ["Student One"]), samples.findings())))
    row = page.locator("#mistakes .rows > li", has_text="the link of").locator(".lines li")
    code = row.locator("code").inner_text()
    row.locator("a.quiet").click()
    assert code and code in page.inner_text(".line.failed > :target")


def test_a_similar_pair_stands_side_by_side(show):
    page = on_a_dark_tablet(show(class_page(samples.cohort(3, 1), samples.findings())))
    left, right = (page.locator("#similar pre").nth(at) for at in (0, 1))
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert left.locator("mark").count() == right.locator("mark").count() == 1


def test_the_focus_never_hides_under_the_header(show):
    page = on_a_dark_tablet(show(class_page(samples.cohort(60, 3), samples.findings())))
    page.locator("#marks tbody a").last.focus()
    gap = "document.activeElement.getBoundingClientRect().top - document.querySelector('#marks thead').getBoundingClientRect().bottom"  # noqa: E501
    for _ in range(59):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(gap) >= 0
