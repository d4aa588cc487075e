"""One report with many segments and numbers of every size, on a phone and on paper."""

import base64
import re

import numpy as np
import pandas as pd
import pytest
from in_process import run_notebook, write_files

PHONE, SHEET = 390, 688  # pixels; the second is A4 within the page's margins
SEGMENTS = 9


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder, random, group = tmp_path_factory.mktemp("wide"), np.random.default_rng(0), np.arange(270) % SEGMENTS
    sizes = {"年間購入金額の合計": 1e7, "Total outstanding loan balance at month end": 1e4, "x" * 50: 1e-3}
    sizes |= {f"measure {letter}": 10.0**power for power, letter in enumerate("abcd")}
    values = np.exp(
        random.normal(size=(SEGMENTS, len(sizes)))[group] + random.normal(0, 0.2, (270, len(sizes)))
    )
    frame = pd.DataFrame(values * list(sizes.values()), columns=list(sizes))
    frame = frame.assign(
        plan=np.array(["Basic", "Plus", "Family"])[group % 3], churn=random.random(270) < group / 9
    )
    write_files(frame, {"fit": {"k": SEGMENTS, "method": "kmeans"}, "sweep": {"k_max": SEGMENTS}}, folder)
    run_notebook(folder)
    return folder / "report.html"


@pytest.fixture(scope="module")
def shared_page(path, browser):
    page = browser.new_page()
    page.goto(path.as_uri())
    return page


@pytest.fixture
def view(shared_page):
    def viewed(width, media="screen", unfold=False):
        shared_page.set_viewport_size({"width": width, "height": 800})
        shared_page.emulate_media(media=media)
        shared_page.evaluate("open => document.querySelectorAll('details').forEach(d => d.open = open)", unfold)
        assert shared_page.evaluate("document.documentElement.scrollWidth") <= width
        return shared_page

    return viewed


def test_the_evidence_is_folded_and_the_segments_are_not(view):
    page = view(1280)
    assert page.locator("table.profile").first.is_visible() and page.locator("table.rules").is_visible()
    curves = page.get_by_text("The silhouette is highest")
    assert not curves.is_visible() and not page.locator("table.roles").is_visible()
    page.locator("summary", has_text="The evidence").dispatch_event("click")
    assert curves.is_visible()


@pytest.mark.parametrize("width", [PHONE, 1280])
def test_a_cue_stands_over_what_scrolls_and_over_nothing_else(view, width):
    found = (
        view(width, unfold=True)
        .locator(".scroll:visible")
        .evaluate_all(
            "all => all.map(s => [s.scrollWidth > s.clientWidth + 1, "
            "s.querySelector('.cue').offsetHeight > 15])"
        )
    )
    assert all(scrolls == cued for scrolls, cued in found)
    assert not all(cued for _, cued in found) and (width > PHONE or any(cued for _, cued in found))


def test_on_a_phone_every_segment_comes_into_view_beside_the_names(view):
    section = view(PHONE).locator("section:has(label:text-is('Means'))")
    assert section.locator(".legend .named:visible").count() == SEGMENTS
    line = section.locator(".scroll:visible tbody tr").first
    cells = line.locator("td").all()
    assert len(cells) == SEGMENTS + 1
    for cell in cells:
        cell.evaluate("cell => cell.scrollIntoView({inline: 'end'})")
        name, box = line.locator("th").bounding_box(), cell.bounding_box()
        assert name["x"] >= 0 and name["width"] > 80
        assert name["x"] + name["width"] - 2 <= box["x"] <= PHONE - box["width"]


def test_no_printed_text_is_under_8_points(view):
    page = view(SHEET, "print")
    points = page.evaluate(
        """[...document.querySelectorAll('main *')]
            .filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim()))
            .map(e => 0.75 * parseFloat(getComputedStyle(e).fontSize) * e.currentCSSZoom)"""
    )
    assert min(points) >= 8
    figures = page.locator("figure img, svg.panel").evaluate_all(
        """all => all.map(e => [
            e.getBoundingClientRect().width,
            e.getAttribute('viewBox'),
            e.src || e.closest('div').querySelector('image').getAttribute('href'),
        ])"""
    )
    assert len(figures) > 10
    for pixels, window, source in figures:
        svg = base64.b64decode(source.split(",")[1]).decode()
        width = float((window or re.search('viewBox="(.*?)"', svg)[1]).split()[2])
        assert min(map(float, re.findall(r"([\d.]+)px", svg))) * 0.75 * pixels / width >= 8


def test_print_has_every_segment_and_every_fold_and_names_the_other_tabs(view):
    page = view(SHEET, "print")
    section = page.locator("section:has(label:text-is('Means'))")
    assert section.locator("table:visible").count() > 1
    assert section.locator("thead .chip:visible").all_inner_texts() == [str(n + 1) for n in range(SEGMENTS)]
    assert page.locator("table.roles").is_visible()
    for tabs in page.locator(".tabs").all():
        assert all(
            label in tabs.inner_text() for label in tabs.locator("label:nth-of-type(n+2)").all_text_contents()
        )


def test_no_words_in_a_figure_overprint(path, browser):
    sources = re.findall(r'svg\+xml;base64,([^"]*)', path.read_text(encoding="utf-8"))
    page = browser.new_page()
    page.set_content("".join(base64.b64decode(source).decode() for source in sources))
    # A text's box is taller than its letters, by about a quarter.
    touching = page.evaluate(
        """[...document.querySelectorAll('svg')].flatMap(svg => {
            const texts = [...svg.querySelectorAll('text')].map(t => [t.innerHTML, t.getBoundingClientRect()]);
            const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
            return texts.flatMap(([one, a], place) => texts.slice(0, place)
                .filter(([, b]) => shared(a, b, 'left', 'right') > 3 && shared(a, b, 'top', 'bottom') > 3)
                .map(([other]) => [one, other]));
        })"""
    )
    assert len(sources) > 5 and touching == []
