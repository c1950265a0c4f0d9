from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.pages import PAGES, ROOT, anchors, links


def targets(page):
    for link in map(urlsplit, links(page)):
        if not link.scheme:
            path = (page.parent / unquote(link.path)).resolve() if link.path else page
            yield path, unquote(link.fragment)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "fixtures" / "README.md"], ids=lambda p: p.name)
def test_every_link_leads_somewhere(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in targets(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert not broken


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= {path for path, _ in targets(PAGES[0])}


def test_every_picture_is_shown():
    shown = {path for page in PAGES for path, _ in targets(page)}
    assert set((ROOT / "docs").glob("*.png")) <= shown
