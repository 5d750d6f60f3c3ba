"""The site's links, size, layout, downloads and language switch."""

import re
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from selenium.webdriver import ActionChains, Keys

from least_squares_course.notebook_format.handed_out import remove_course_calls
from tests.site.browser import DESKTOP, EDITIONS, LESSON, PHONE
from tests.site.hosting import ROOT, run_build

CLOSE_BUTTON = ".enlarged .enlarge"
NOTEBOOK_ONLY_PHRASE = re.compile(
    r"run (the|this|that) cell|double-click|in this folder|双击|运行(这个|该|下面的)?单元格",
    re.IGNORECASE,
)
READ_PAGE = """
const prose = document.querySelector("article").cloneNode(true);
prose.querySelectorAll("pre, code, style").forEach(element => element.remove());
const requests = [...performance.getEntriesByType("navigation"),
                  ...performance.getEntriesByType("resource")];
return {
    prose: prose.textContent,
    alternatives: [...document.querySelectorAll("article img")].map(image => image.alt),
    links: [...document.querySelectorAll("a[href]")].map(link => link.href),
    ids: [...document.querySelectorAll("[id]")].map(element => element.id),
    width: Math.max(document.documentElement.scrollWidth, document.body.scrollWidth),
    urls: requests.map(request => request.name).filter(url => !url.startsWith("data:")),
};
"""


def count_bytes(site_directory, paths):
    return sum((site_directory / path).stat().st_size for path in paths)


def test_every_link_leads_to_a_small_page_that_fits_a_phone(site_directory, server, page):
    def split_url(url):
        return urlsplit(url.removeprefix(server.url))

    pages, queue = {}, {"index.html", "search.html"}
    while queue:
        page.open(server.url + (path := queue.pop()))
        content = pages[path] = page.evaluate(READ_PAGE)
        assert all(url.startswith(server.url) for url in content["urls"]), path
        assert count_bytes(site_directory, {split_url(url).path for url in content["urls"]}) < 2e6
        assert content["width"] <= PHONE["width"], path
        assert not re.search(r"\$|\\[a-zA-Z]|\*\*", content["prose"]), path
        assert all(
            re.search("[ 。]", text) and "<" not in text[0] for text in content["alternatives"]
        )
        assert "docs/" in path or not NOTEBOOK_ONLY_PHRASE.search(content["prose"]), path
        links = [split_url(link) for link in content["links"] if link.startswith(server.url)]
        content["links"] = links
        queue |= {link.path for link in links if link.path.endswith(".html")} - pages.keys()
    for path, content in pages.items():
        for link in content["links"]:
            assert (site_directory / link.path).is_file(), (path, link)
            assert not link.fragment or unquote(link.fragment) in pages[link.path]["ids"], link
        translation = path.removeprefix("zh/") if path.startswith("zh/") else f"zh/{path}"
        assert translation in {link.path for link in content["links"]}
        section_ids = {name for name in content["ids"] if name.startswith("section-")}
        assert section_ids <= set(pages[translation]["ids"]), path
    for notebook in [*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("notebooks/homework/*.ipynb")]:
        assert notebook.relative_to(ROOT).with_suffix(".html").as_posix() in pages


def test_the_site_is_small_and_has_no_solutions(site_directory):
    paths = [path for path in site_directory.rglob("*") if path.is_file()]
    assert count_bytes(site_directory, paths) < 60e6
    with_solutions = {path.stem for path in paths if b"BEGIN SOLUTION" in path.read_bytes()}
    assert with_solutions <= {"teaching", "contributing", "searchindex"}  # which explain the marker


def test_a_nonempty_output_directory_is_refused(site_directory):
    process = run_build(site_directory)
    assert process.returncode == 2 and "new or empty" in process.stderr


@pytest.mark.parametrize(
    ("page_name", "notebook_directory", "expected_name"),
    [
        (LESSON, "", "06_rfm_helmholtz.ipynb"),
        (f"zh/{LESSON}", "zh", "06_rfm_helmholtz_zh.ipynb"),
        ("notebooks/homework/03_qr", "homework", "03_qr_homework.ipynb"),
        ("zh/notebooks/homework/03_qr", "zh/homework", "03_qr_zh_homework.ipynb"),
    ],
)
def test_download_saves_the_notebook_from_disk(
    site_directory, page, page_name, notebook_directory, expected_name
):
    path = site_directory / f"{page_name}.html"
    page.open(path.as_uri())
    page.find_element(".download button").click()
    saved = page.download_directory / expected_name
    page.wait_until(lambda: saved.exists() and saved.stat().st_size)
    original = ROOT / "notebooks" / notebook_directory / f"{path.stem}.ipynb"
    assert saved.read_bytes() == original.read_bytes()


def test_a_failed_download_is_reported(server, page):
    page.open(f"{server.url}{LESSON}.html")
    server.failing_suffixes = (".ipynb.js",)
    page.find_element(".download button").click()
    page.wait_until(page.find_element(".download [role=alert]").is_displayed)


def click_language_switch(page):
    """Click the switch where it is, with no scrolling, and wait for the other edition."""
    old_url = page.driver.current_url
    link = page.evaluate("""return [...document.querySelectorAll(".language")].find(link => {
        const box = link.getBoundingClientRect();
        return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) === link;
    })""")
    assert link, "no language switch is in the viewport"
    link.click()
    page.wait_until(lambda: page.driver.current_url != old_url)
    page.wait_until(lambda: page.evaluate("return document.readyState") == "complete")


@pytest.mark.parametrize("viewport", [PHONE, {"width": 1100, "height": 700}])
def test_the_language_switch_is_visible_and_keeps_the_section(site_directory, page, viewport):
    def find_heading(number):
        headings = page.find_elements("article h2")
        return next(heading for heading in headings if heading.text.startswith(f"{number}."))

    page.set_viewport(viewport)
    page.open(f"{site_directory.as_uri()}/{LESSON}.html")
    for number, expected_language in [(4, "zh-CN"), (2, "en")]:
        page.evaluate(
            """arguments[0].scrollIntoView();
            scrollBy(0, 200);
            return new Promise(resolve => addEventListener("scroll", () => resolve()))""",
            find_heading(number),
        )
        click_language_switch(page)
        assert page.evaluate("return document.documentElement.lang") == expected_language
        assert 0 <= page.get_top(find_heading(number)) < 150


@pytest.mark.parametrize("edition", EDITIONS)
def test_the_language_switch_keeps_the_search(server, page, edition):
    page.open(f"{server.url}{edition}search.html?q=Bratu")
    click_language_switch(page)
    assert ("/zh/" in page.driver.current_url) != bool(edition)
    assert page.find_element(".search-form input").get_property("value") == "Bratu"
    assert page.find_elements("#results li")


def is_enlarged(page):
    return bool(page.find_elements(".enlarged"))


@pytest.mark.parametrize(
    ("is_from_disk", "figure_selector"), [(True, ".picture"), (False, ".slider")]
)
def test_an_enlarged_figure_is_one_history_entry(
    site_directory, server, page, is_from_disk, figure_selector
):
    def navigate_history(offset):
        page.evaluate("history.go(arguments[0])", offset)

    def press_escape():
        ActionChains(page.driver).send_keys(Keys.ESCAPE).perform()

    def click_close_twice():
        page.evaluate("arguments[0].click(); arguments[0].click()", page.find_element(CLOSE_BUTTON))

    root_url = f"{site_directory.as_uri()}/" if is_from_disk else server.url
    page.open(f"{root_url}search.html")
    page.open(f"{root_url}zh/notebooks/03_qr.html")
    button = page.scroll_to(f"{figure_selector} .enlarge")
    expected_top = pytest.approx(page.get_top(button), abs=2)
    for close_figure in (lambda: navigate_history(-1), press_escape, click_close_twice):
        button.click()
        assert is_enlarged(page) and button.text == "关闭"
        close_figure()
        page.wait_until(lambda: not is_enlarged(page) and page.get_top(button) == expected_top)
        assert button.text == "放大"
    navigate_history(1)
    page.wait_until(lambda: is_enlarged(page))
    page.driver.refresh()
    page.find_element(f"{figure_selector}{CLOSE_BUTTON}").click()
    page.wait_until(lambda: not is_enlarged(page))
    assert page.driver.current_url.endswith("03_qr.html")
    navigate_history(-1)
    page.wait_until(lambda: page.driver.current_url.endswith("search.html"))


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_sheet_has_a_notice_in_place_of_each_output(server, page, edition):
    name = "06_rfm_helmholtz"
    solution = nbformat.read(ROOT / f"notebooks/solutions/{name}.ipynb", 4)
    expected_count = sum(
        bool(cell.get("outputs")) and bool(remove_course_calls(cell.source))
        for cell in solution.cells
    )
    page.open(f"{server.url}{edition}notebooks/homework/{name}.html")
    notices = page.find_elements(".cell_output .missing-output")
    assert len(notices) == expected_count > 0 and all(notice.is_displayed() for notice in notices)


def test_a_figure_can_be_enlarged_and_text_grows_on_a_projector(server, page):
    page.open(f"{server.url}{LESSON}.html")
    figure = page.scroll_to(".picture img")
    figure.click()
    assert figure.rect["width"] >= 900
    page.find_element(CLOSE_BUTTON).click()
    page.wait_until(lambda: figure.rect["width"] < PHONE["width"])
    page.set_viewport(DESKTOP)
    font_size = page.find_element("article section p").value_of_css_property("font-size")
    assert float(font_size.removesuffix("px")) > 22
