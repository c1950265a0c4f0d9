"""The manual's pages, as blocks, links and headings."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str
    mark: str
    """The HTML comment right above it, which readers do not see."""


def blocks(page):
    mark = ""
    for token in _tokens(page):
        if token.type in ("fence", "code_block"):
            yield Block(f"{page.name}:{token.map[0] + 1}", token.info, token.content, mark)
        comment = token.type == "html_block" and re.match(r"<!--(.*)-->", token.content)
        mark = comment[1].strip() if comment else ""


def links(page):
    inline = (child for token in _tokens(page) for child in token.children or ())
    return [each.attrs.get("href") or each.attrs["src"] for each in inline if _is_link(each)]


def anchors(page):
    """The ids that GitHub gives the headings."""
    tokens, found = _tokens(page), []
    for opening, title in itertools.pairwise(tokens):
        if opening.type == "heading_open":
            words = "".join(child.content for child in title.children)
            found.append(re.sub(r"[^\w\- ]", "", words.casefold()).replace(" ", "-"))
    repeats = (found[:place].count(anchor) for place, anchor in enumerate(found))
    return {f"{a}-{n}" if n else a for a, n in zip(found, repeats, strict=True)}


def _is_link(token):
    return token.type in ("link_open", "image")


def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))
