"""Search, with the site opened from disk."""

import re
from urllib.parse import urlencode

import pytest
from selenium.webdriver import Keys

from tests.site.browser import EDITIONS


def open_search(page, site_directory, edition, query):
    page.open(f"{site_directory.as_uri()}/{edition}search.html?{urlencode({'q': query})}")


# By query, the start of the first result's URL. These hold in both editions.
BILINGUAL_RESULTS = {
    "Bratu's": "notebooks/10",
    "L-curve": "notebooks/04",
    "Helmholtz方程": "notebooks/06",
    "梯度下降法": "notebooks/07",
    "lesson 6": "notebooks/06",
    "第6课": "notebooks/06",
    "第六课": "notebooks/06",
    "第十一课": "notebooks/11",
    "homework 6": "notebooks/homework/06",
    "作业6": "notebooks/homework/06",
    "作业一": "notebooks/homework/01",
    "法方程": "notebooks/02",
    "豪斯霍尔德": "notebooks/03",
    "亥姆霍兹": "notebooks/06",
    "least squares": "notebooks/01",
    "最小二乘": "notebooks/01",
    "非线性最小二乘": "notebooks/10",
}
FIRST_RESULTS = {
    "": {
        "Bratu’s equation": "notebooks/10",
        "the Householder reflections": "notebooks/03",
        "how do I hand in my homework": ("index", "notebooks/00"),
        "why doesn’t 'pinv' work": ("notebooks/02", "notebooks/06"),
        "why does k=100 fail": "notebooks/06",
    },
    "zh/": {
        "谱偏置": "notebooks/07",
        "奇异值分解": "notebooks/04",
        "ＱＲ分解": "notebooks/03",
        "施密特正交化": "notebooks/03",
        "怎么交作业": ("index", "notebooks/00"),
        "条件数太大怎么办": ("notebooks/02", "notebooks/06"),
    },
}


@pytest.mark.parametrize("edition", EDITIONS)
def test_the_first_result_is_the_expected_page_with_an_excerpt(
    site_directory, page, subtests, edition
):
    for query, expected_prefix in (BILINGUAL_RESULTS | FIRST_RESULTS[edition]).items():
        with subtests.test(query=query):
            open_search(page, site_directory, edition, query)
            url, excerpt, mark_count = page.evaluate("""
                const item = document.querySelector("#results li");
                return [item.firstChild.getAttribute("href"), item.lastChild.textContent,
                        item.querySelectorAll("mark").length];""")
            assert url.startswith(expected_prefix) and 20 < len(excerpt) < 200 and mark_count


@pytest.mark.parametrize("edition", EDITIONS)
def test_the_index_has_no_latex_source(site_directory, edition):
    index = (site_directory / edition / "searchindex.js").read_text(encoding="utf-8")
    assert not re.findall(r".{9}(?:bmatrix|frac\d|sqrt\{|mathrm| gt ).{9}", index)


def test_a_synonym_is_highlighted_in_the_page_found(site_directory, page):
    open_search(page, site_directory, "zh/", "法方程")
    page.find_element("#results a").click()
    assert page.find_element("h1 mark").text == "正规方程"


@pytest.mark.parametrize(("edition", "query"), [("", "resonance"), ("zh/", "共振"), ("zh/", "秩")])
def test_a_result_opens_at_its_highlighted_section(site_directory, page, edition, query):
    open_search(page, site_directory, edition, "")
    page.find_element(".search-form input").send_keys(query, Keys.ENTER)
    link = page.find_element("#results a")
    section_title = link.text.split(" › ")[1]
    link.click()
    heading = page.find_element("section > :target ~ :is(h2, h3)")
    page.wait_until(lambda: 0 <= page.get_top(heading) < 150)
    assert heading.text == section_title
    page.wait_until(lambda: page.find_elements("section:has(> :target) mark"))


def test_highlighting_leaves_formulas_intact(site_directory, page):
    """Sphinx's highlighter throws `getBBox is not a function` on a match inside an SVG."""
    url = f"{site_directory.as_uri()}/notebooks/06_rfm_helmholtz.html"
    page.open(f"{url}?q=x+k+svg&highlight=x+k+svg")
    assert page.find_elements("article mark") and not page.find_elements("svg mark, style mark")
    assert page.evaluate("return typeof SphinxHighlight") == "undefined"


@pytest.mark.parametrize(
    "query",
    ["zzqqzz", "鲸鱼座", "([*\\", "<b>zzqqzz</b>", "今天天气怎么样", "傅里叶变换", "怎么办"],
)
def test_a_query_with_no_result_is_reported(site_directory, page, query):
    open_search(page, site_directory, "zh/", query)
    assert page.find_element("#no-results").is_displayed() and not page.find_elements("#results li")
