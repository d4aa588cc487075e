import pytest
from support import Project


@pytest.fixture
def project(tmp_path):
    (tmp_path / "a {odd} folder").mkdir()
    return Project(tmp_path / "a {odd} folder")


@pytest.fixture(scope="module")
def open_page(browser):
    """Opens a file at phone width, and checks what every page of ours promises."""

    def opened(path):
        page, problems = browser.new_page(viewport={"width": 390, "height": 800}), []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda found: problems.append(found))
        page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(found => found.open = true)")
        assert problems == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")
        assert page.locator("svg:not([aria-label], [aria-hidden]), script").count() == 0
        return page

    return opened
